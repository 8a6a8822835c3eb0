//! A group's learning curve over its seeds. Nothing is smoothed.

use std::collections::BTreeMap;

use tdlab_core::stats::{Interval, RunScore, Sample, Scores};
use tdlab_experiment::{Column, Fate, StoredRun};

use super::group::Group;

/// One checkpoint, over the seeds that have reached it or diverged before it.
#[derive(Clone, Copy)]
pub struct Point {
    pub games: f64,
    /// The mean of those that have reached it.
    pub cpu_seconds: f64,
    pub scores: Sample,
    /// The 95% interval of their mean. Seeds that tie say nothing of it.
    pub band: Option<Interval>,
}

impl Group {
    pub fn curve(&self, metric: &Column) -> Vec<Point> {
        let counts_as_diverged = |run: &&StoredRun| metric.final_score(run) == RunScore::Diverged;
        let mut checkpoints: BTreeMap<u64, (Scores, Sample)> = BTreeMap::new();
        for run in &self.runs {
            if run.status.has_failed() && !counts_as_diverged(&run) {
                continue;
            }
            for (games, score) in run.metrics.curve("games", &metric.name) {
                let (scores, cpu_seconds) = checkpoints.entry(games as u64).or_default();
                scores.add(RunScore::Measured(score));
                if let Some(seconds) = run.metrics.get(games as u64, "cpu_seconds") {
                    cpu_seconds.add(seconds);
                }
            }
        }
        for run in self.runs.iter().filter(counts_as_diverged) {
            let first_missed = run.metrics.games().next_back().map_or(0, |last| last + 1);
            for (_, (scores, _)) in checkpoints.range_mut(first_missed..) {
                scores.add(RunScore::Diverged);
            }
        }

        // Its runs may have gone further for an earlier plan.
        if let Some(rung) = self.rung.filter(|_| self.fate == Some(Fate::Dropped)) {
            checkpoints.retain(|&games, _| games <= rung);
        }

        let (worst, bounds) = (self.worst(metric), self.bounds(metric));
        let point = |(games, (scores, cpu_seconds)): (u64, (Scores, Sample))| {
            let scores = scores.counted(worst);
            let band = scores.interval().filter(|ends| ends.0 < ends.1);
            (scores.count() > 0).then(|| Point {
                games: games as f64,
                cpu_seconds: cpu_seconds.mean(),
                scores,
                band: band.map(|ends| bounds.clip(ends)),
            })
        };
        checkpoints.into_iter().filter_map(point).collect()
    }
}

/// The first, the last, and every so many of those between.
pub fn thinned<T>(items: Vec<T>, most: usize) -> Vec<T> {
    let (count, stride) = (items.len(), items.len().div_ceil(most.max(1)));
    let is_kept = |at: usize| at == 0 || (count - 1 - at).is_multiple_of(stride);
    let kept = items.into_iter().enumerate().filter(|&(at, _)| is_kept(at));
    kept.map(|(_, item)| item).collect()
}

/// The untrained network is so weak that it would flatten everything after it. Short curves keep
/// it.
pub fn without_untrained(mut curves: Vec<Vec<Point>>) -> Vec<Vec<Point>> {
    if curves.iter().any(|points| points.len() > 3) {
        for points in &mut curves {
            points.retain(|point| point.games > 0.0);
        }
    }
    curves
}
