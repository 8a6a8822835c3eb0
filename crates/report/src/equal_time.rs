//! The comparison at equal CPU time, where one can fairly be made.

use std::collections::HashSet;

use tdlab_core::stats::{Comparison, Rules, Scores};
use tdlab_experiment::Column;

use super::Group;
use super::obstacles::Obstacles;

/// Costs closer than this ratio need no second comparison.
pub(super) const EQUAL_COST: f64 = 1.15;
/// The checkpoints that are compared must be closer than this.
const EQUAL_CHECKPOINTS: f64 = 1.1;

pub(super) enum EqualTime {
    /// The costs are alike, or the runs were given their own lengths on purpose.
    NotNeeded,
    /// Why there can be no verdict.
    Withheld(String),
    Compared {
        /// No run had used more than this at the checkpoint that stands for it.
        cpu_seconds: f64,
        /// For each group that has scores, that checkpoint.
        readings: Vec<Option<Reading>>,
        comparisons: Vec<Comparison>,
    },
}

/// A checkpoint that all of a group's finished runs have a score at.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub games: u64,
    pub mean_seconds: f64,
    most_seconds: f64,
    scores: Scores,
}

impl EqualTime {
    /// Only timings choose the checkpoints, and nothing is read between them.
    pub fn find(groups: &[Group], metric: &Column, rules: &Rules, obstacles: &Obstacles) -> Self {
        let scored: Vec<&Group> = groups
            .iter()
            .filter(|group| group.final_scores(metric).count() > 0)
            .collect();
        if scored.len() > 1 && scored.iter().any(|group| group.was_in_a_fleet()) {
            return Self::Withheld(
                "runs in a fleet share the GPU, so none has a time of its own".into(),
            );
        }
        let costs = || scored.iter().filter_map(|group| group.cpu_seconds());
        let cheapest = costs().fold(f64::MAX, f64::min);
        let dearest = costs().fold(0.0, f64::max);
        if dearest <= EQUAL_COST * cheapest
            || scored
                .iter()
                .any(|group| group.games() != scored[0].games())
        {
            return Self::NotNeeded;
        }
        if metric.is_mean() {
            return Self::Withheld(
                "a mean over the run would be taken over different numbers of games".into(),
            );
        }
        let provenance = scored
            .iter()
            .flat_map(|group| group.finished())
            .flat_map(|run| &run.status.provenance);
        if provenance
            .map(|build| (&build.device, &build.hardware))
            .collect::<HashSet<_>>()
            .len()
            > 1
        {
            return Self::Withheld("the runs trained on different devices or hardware".into());
        }

        let mut candidates: Vec<Vec<Reading>> =
            groups.iter().map(|group| readings(group, metric)).collect();
        if candidates
            .iter()
            .filter(|readings| !readings.is_empty())
            .count()
            < scored.len()
        {
            return Self::Withheld("some runs have no timings".into());
        }
        loop {
            let latest = || candidates.iter().filter_map(|readings| readings.last());
            let limit = EQUAL_CHECKPOINTS
                * latest()
                    .map(|reading| reading.mean_seconds)
                    .fold(f64::MAX, f64::min);
            if latest().all(|reading| reading.mean_seconds <= limit) {
                let cpu_seconds = latest()
                    .map(|reading| reading.most_seconds)
                    .fold(0.0, f64::max);
                let readings: Vec<Option<Reading>> = candidates
                    .iter()
                    .map(|readings| readings.last().copied())
                    .collect();
                let scores: Vec<Scores> = (groups.iter().zip(&readings))
                    .map(|(group, reading)| {
                        reading.map_or_else(|| group.scores(metric), |own| own.scores)
                    })
                    .collect();
                return Self::Compared {
                    cpu_seconds,
                    readings,
                    comparisons: Comparison::all_unless(&scores, rules, &|pair| {
                        obstacles.by_scores(pair)
                    }),
                };
            }
            for (group, readings) in groups
                .iter()
                .zip(&mut candidates)
                .filter(|(_, readings)| !readings.is_empty())
            {
                readings
                    .truncate(readings.partition_point(|reading| reading.mean_seconds <= limit));
                if readings.is_empty() {
                    return Self::Withheld(why_not(group));
                }
            }
        }
    }

    pub fn comparisons(&self) -> &[Comparison] {
        match self {
            Self::Compared { comparisons, .. } => comparisons,
            _ => &[],
        }
    }
}

/// The trained checkpoints that stand for a whole run of their length, in order.
fn readings(group: &Group, metric: &Column) -> Vec<Reading> {
    let runs: Vec<_> = group
        .finished()
        .filter(|run| metric.score(run).is_some())
        .collect();
    if group.final_scores(metric).count() == 0 {
        return Vec::new();
    }
    let (first, at_the_end) = (runs[0], group.scores(metric));
    let is_scheduled = first.config.learner.scheduled_key().is_some();
    let reading = |games: u64| {
        let seconds: Vec<f64> = runs
            .iter()
            .map(|run| run.metrics.get(games, "cpu_seconds"))
            .collect::<Option<_>>()?;
        let measured = runs
            .iter()
            .map(|run| metric.score_at(&run.config, &run.metrics, games));
        Some(Reading {
            games,
            mean_seconds: seconds.iter().sum::<f64>() / seconds.len() as f64,
            most_seconds: seconds.iter().copied().fold(0.0, f64::max),
            scores: Scores {
                measured: measured.collect::<Option<_>>()?,
                ..at_the_end
            },
        })
    };
    first
        .metrics
        .games()
        .filter(|&games| games > 0 && (!is_scheduled || games == group.games()))
        .filter_map(reading)
        .collect()
}

fn why_not(group: &Group) -> String {
    match group.runs[0].config.learner.scheduled_key() {
        Some(key) => format!(
            "{} would be read before its schedule (`{key}`) has ended. Give it a shorter run of its own, or use \
             `learner.schedule = \"constant\"` with `learner.average`",
            group.label
        ),
        None => "the configurations have no scored checkpoints that cost the same. A smaller `evaluation.every` gives more".into(),
    }
}
