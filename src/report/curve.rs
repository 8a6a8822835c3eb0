//! A group's learning curve over its seeds. Nothing is smoothed.

use std::collections::BTreeMap;

use super::Group;
use crate::experiment::Column;
use crate::stats::Sample;

/// A figure has no room for more, so a longer curve shows every so many checkpoints, and its last.
const MOST_POINTS: usize = 500;

/// One checkpoint, over the seeds that have reached it.
#[derive(Clone, Copy, Default)]
pub struct Point {
    pub games: f64,
    pub cpu_seconds: Sample,
    pub scores: Sample,
}

impl Group {
    pub(super) fn curve(&self, metric: &Column) -> Vec<Point> {
        let mut points: BTreeMap<u64, Point> = BTreeMap::new();
        for run in self.healthy() {
            for (games, score) in run.metrics.curve("games", &metric.name) {
                let point = points.entry(games as u64).or_insert(Point { games, ..Point::default() });
                point.scores.add(score);
                if let Some(seconds) = run.metrics.get(games as u64, "cpu_seconds") {
                    point.cpu_seconds.add(seconds);
                }
            }
        }
        let stride = points.len().div_ceil(MOST_POINTS).max(1);
        let mut shown: Vec<Point> = points.into_values().rev().step_by(stride).collect();
        shown.reverse();
        shown
    }
}
