//! The comparison at equal CPU time, where one can fairly be made.

use tdlab_core::stats::{Comparison, Rules, Scores};
use tdlab_experiment::Column;

use super::obstacles::Obstacles;
use crate::runs::group::Group;

/// Costs closer than this ratio need no second comparison.
pub const EQUAL_COST: f64 = 1.15;
/// The checkpoints that are compared must be closer than this.
const EQUAL_CHECKPOINTS: f64 = 1.1;

pub enum EqualTime {
    /// The costs are alike, or the runs were given their own lengths on purpose.
    NotNeeded,
    /// Why there can be no verdict.
    Withheld(String),
    Compared(Compared),
}

pub struct Compared {
    /// No run had used more than this at the checkpoint that stands for it.
    pub cpu_seconds: f64,
    /// For each group that has scores, that checkpoint.
    pub readings: Vec<Option<Reading>>,
    pub comparisons: Vec<Comparison>,
}

/// A checkpoint that all of a group's finished runs have a score at.
#[derive(Clone, Copy)]
pub struct Reading {
    pub games: u64,
    pub mean_seconds: f64,
    most_seconds: f64,
    scores: Scores,
}

impl EqualTime {
    /// Only timings choose the checkpoints, and nothing is read between them.
    pub fn find(groups: &[Group], metric: &Column, rules: &Rules, obstacles: &Obstacles) -> Self {
        let withheld = |reason: &str| Self::Withheld(reason.into());
        let scored = Vec::from_iter(groups.iter().filter(|group| group.has_score(metric)));
        if scored.len() > 1 && scored.iter().any(|group| group.was_in_a_fleet()) {
            return withheld("runs in a fleet share the GPU, so none has a time of its own");
        }
        let costs = || scored.iter().filter_map(|group| group.cpu_seconds());
        let cheapest = costs().fold(f64::MAX, f64::min);
        let dearest = costs().fold(0.0, f64::max);
        let has_own_length = |group: &&Group| group.games() != scored[0].games();
        if dearest <= EQUAL_COST * cheapest || scored.iter().any(has_own_length) {
            return Self::NotNeeded;
        }
        let parent = |group: &&Group| group.runs[0].contents().remove("start_from");
        if scored.iter().any(|it| parent(it) != parent(&scored[0])) {
            return withheld("the runs differ in `start_from`, whose training time is not counted");
        }
        if metric.is_mean() {
            return withheld("a mean over the run would be taken over different numbers of games");
        }
        let runs = scored.iter().flat_map(|group| group.finished());
        let builds = runs.flat_map(|run| &run.status.provenance);
        let machines = Vec::from_iter(builds.map(|build| (&build.device, &build.hardware)));
        if machines.iter().any(|machine| *machine != machines[0]) {
            return withheld("the runs trained on different devices or hardware");
        }
        let candidates = Vec::from_iter(groups.iter().map(|group| readings(group, metric)));
        if candidates.iter().filter(|own| !own.is_empty()).count() < scored.len() {
            return withheld("some runs have no timings");
        }
        let readings = match latest_of_equal_cost(candidates) {
            Ok(readings) => readings,
            Err(group) => return Self::Withheld(why_not(&groups[group])),
        };

        let mut scores = Vec::new();
        for (group, reading) in groups.iter().zip(&readings) {
            scores.push(reading.map_or_else(|| group.scores(metric), |own| own.scores));
        }
        let costs = readings.iter().flatten().map(|own| own.most_seconds);
        Self::Compared(Compared {
            cpu_seconds: costs.fold(0.0, f64::max),
            readings,
            comparisons: Comparison::all_unless(&scores, rules, &|pair| obstacles.by_scores(pair)),
        })
    }

    pub fn compared(&self) -> Option<&Compared> {
        match self {
            Self::Compared(compared) => Some(compared),
            _ => None,
        }
    }

    pub fn comparisons(&self) -> &[Comparison] {
        self.compared().map_or(&[], |own| &own.comparisons)
    }
}

/// Each group's latest reading at which all cost about the same. The error is the number of a group
/// that has none so cheap.
fn latest_of_equal_cost(mut candidates: Vec<Vec<Reading>>) -> Result<Vec<Option<Reading>>, usize> {
    loop {
        let latest = Vec::from_iter(candidates.iter().map(|own| own.last().copied()));
        let costs = || latest.iter().flatten().map(|own| own.mean_seconds);
        let limit = EQUAL_CHECKPOINTS * costs().fold(f64::MAX, f64::min);
        if costs().all(|cost| cost <= limit) {
            return Ok(latest);
        }
        for (group, readings) in candidates.iter_mut().enumerate() {
            let cheap_enough = readings.partition_point(|own| own.mean_seconds <= limit);
            if cheap_enough == 0 && !readings.is_empty() {
                return Err(group);
            }
            readings.truncate(cheap_enough);
        }
    }
}

/// The trained checkpoints that stand for a whole run of their length, in order.
fn readings(group: &Group, metric: &Column) -> Vec<Reading> {
    if !group.has_score(metric) {
        return Vec::new();
    }
    let runs = Vec::from_iter(group.finished().filter(|run| metric.score(run).is_some()));
    let at_the_end = group.scores(metric);
    let reading = |games: u64| {
        let (mut seconds, mut measured) = (Vec::new(), Vec::new());
        for run in &runs {
            seconds.push(run.metrics.get(games, "cpu_seconds")?);
            measured.push(metric.score_at(&run.config, &run.metrics, games)?);
        }
        Some(Reading {
            games,
            mean_seconds: seconds.iter().sum::<f64>() / seconds.len() as f64,
            most_seconds: seconds.iter().copied().fold(0.0, f64::max),
            scores: Scores {
                measured: measured.into_iter().collect(),
                ..at_the_end
            },
        })
    };
    let is_scheduled = runs[0].config.learner.scheduled_key().is_some();
    let is_whole = |&games: &u64| games > 0 && (!is_scheduled || games == group.games());
    let checkpoints = runs[0].metrics.games().filter(is_whole);
    checkpoints.filter_map(reading).collect()
}

fn why_not(group: &Group) -> String {
    match group.schedule() {
        Some(key) => format!(
            "{} would be read before its schedule (`{key}`) has ended. Give it a shorter run of \
             its own, or use `learner.schedule = \"constant\"` with `learner.average`",
            group.label
        ),
        None if group.has_log_spacing() => {
            "the configurations have no scored checkpoints that cost the same. Even \
             `evaluation.spacing` gives more of the late ones"
                .into()
        }
        None => "the configurations have no scored checkpoints that cost the same. A smaller \
                 `evaluation.every` gives more"
            .into(),
    }
}
