//! A group's learning curve over its seeds. Nothing is smoothed.

use std::collections::BTreeMap;

use tdlab_core::stats::{Interval, RunScore, Sample, Scores};
use tdlab_experiment::{Column, StoredRun};

use super::group::Group;

/// One checkpoint, over the seeds that have reached it or diverged before it.
#[derive(Clone, Copy)]
pub struct Point {
    pub games: f64,
    /// The mean of those that have reached it.
    pub cpu_seconds: f64,
    pub scores: Sample,
    /// The 95% interval of their mean.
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

        let (worst, bounds) = (self.worst(metric), self.bounds(metric));
        let point = |(games, (scores, cpu_seconds)): (u64, (Scores, Sample))| {
            let scores = scores.counted(worst);
            // A diagnostic that is the same in every seed, as no saturation at all often is, gets
            // no width.
            let band = match metric.opponent() {
                Some(_) => bounds.interval_over_runs(&scores),
                None => scores.interval().map(|interval| bounds.clip(interval)),
            };
            (scores.count() > 0).then(|| Point {
                games: games as f64,
                cpu_seconds: cpu_seconds.mean(),
                scores,
                band,
            })
        };
        checkpoints.into_iter().filter_map(point).collect()
    }
}

/// Every so many of the items, with the last among them.
pub fn thinned<T>(items: Vec<T>, most: usize) -> Vec<T> {
    let stride = items.len().div_ceil(most.max(1)).max(1);
    let mut kept: Vec<T> = items.into_iter().rev().step_by(stride).collect();
    kept.reverse();
    kept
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
