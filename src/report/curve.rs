//! A group's learning curve over its seeds, and reading values off curves. Nothing is smoothed.

use std::collections::BTreeMap;

use super::Group;
use crate::experiment::Metric;
use crate::stats::Sample;

/// One checkpoint, over the seeds that have reached it.
#[derive(Clone, Copy, Default)]
pub struct Point {
    pub games: f64,
    pub cpu_seconds: Sample,
    pub scores: Sample,
}

impl Group {
    pub(super) fn curve(&self, metric: &Metric) -> Vec<Point> {
        let mut points: BTreeMap<u64, Point> = BTreeMap::new();
        for run in self.healthy() {
            let costs = run.metrics.curve("cpu_seconds", &metric.name);
            for ((games, score), (seconds, _)) in
                run.metrics.curve("games", &metric.name).into_iter().zip(costs)
            {
                let point = points.entry(games as u64).or_insert(Point { games, ..Point::default() });
                point.cpu_seconds.add(seconds);
                point.scores.add(score);
            }
        }
        points.into_values().collect()
    }

    /// The finished runs' mean cost.
    pub(super) fn cpu_seconds(&self) -> Option<f64> {
        let costs: Sample = self.finished().map(|run| run.status.progress.cpu_seconds).collect();
        (costs.count() > 0).then(|| costs.mean())
    }

    /// The finished runs' scores after the games that this configuration plays in `seconds`.
    pub(super) fn scores_after(&self, seconds: f64, metric: &Metric) -> Sample {
        let share = self.cpu_seconds().map_or(1.0, |cost| (seconds / cost).min(1.0));
        let score = |run: &crate::experiment::StoredRun| {
            value_at(&run.metrics.curve("games", &metric.name), share * run.config.games as f64)
        };
        self.finished().filter_map(score).collect()
    }
}

/// The curve's height at `x`, along straight lines between its points.
fn value_at(curve: &[(f64, f64)], x: f64) -> Option<f64> {
    let next = curve.iter().position(|&(at, _)| at >= x)?;
    let ((x0, y0), (x1, y1)) = (curve[next.saturating_sub(1)], curve[next]);
    Some(if x1 > x0 { y0 + (y1 - y0) * (x - x0) / (x1 - x0) } else { y1 })
}

/// Where the curve first gets as good as `level`.
pub fn first_reaches(curve: &[(f64, f64)], level: f64, metric: &Metric) -> Option<f64> {
    let turned: Vec<_> = curve.iter().map(|&(x, y)| (metric.sign() * y, x)).collect();
    value_at(&turned, metric.sign() * level)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_level_is_reached_where_the_curve_first_crosses_it() {
        let curve = [(0.0, 0.0), (10.0, 4.0), (20.0, 2.0), (30.0, 8.0)];
        let reached = |level| first_reaches(&curve, level, &Metric::points("pubeval"));
        assert_eq!([-1.0, 3.0, 5.0, 9.0].map(reached), [Some(0.0), Some(7.5), Some(25.0), None]);
        assert_eq!(
            first_reaches(&[(0.0, 50.0), (10.0, 30.0)], 40.0, &Metric::new(Metric::REFERENCE_ERROR)),
            Some(5.0)
        );
    }
}
