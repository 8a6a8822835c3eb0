//! A group's learning curve over its seeds. Nothing is smoothed.

use std::collections::BTreeMap;

use tdlab_core::stats::{RunScore, Sample, Scores};
use tdlab_experiment::{Column, StoredRun};

use super::group::Group;

/// A figure has no room for more, so a longer curve shows every so many checkpoints, and its last.
const MOST_POINTS: usize = 500;

/// One checkpoint, over the seeds that have reached it or diverged before it.
#[derive(Clone, Copy)]
pub struct Point {
    pub games: f64,
    pub cpu_seconds: Sample,
    pub scores: Sample,
}

impl Group {
    pub(crate) fn curve(&self, metric: &Column) -> Vec<Point> {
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

        let worst = self.worst(metric);
        let mut points = Vec::new();
        for (games, (scores, cpu_seconds)) in checkpoints {
            points.push(Point {
                games: games as f64,
                cpu_seconds,
                scores: scores.counted(worst),
            });
        }
        points.retain(|point| point.scores.count() > 0);
        let stride = points.len().div_ceil(MOST_POINTS).max(1);
        let mut shown: Vec<Point> = points.into_iter().rev().step_by(stride).collect();
        shown.reverse();
        shown
    }
}
