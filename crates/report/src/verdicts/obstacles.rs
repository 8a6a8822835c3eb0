//! What stands in the way of a verdict. Each reason completes "There is no verdict, since …".

use std::path::PathBuf;

use tdlab_experiment::{Column, State, StoredRun};
use tdlab_net::TensorFile;

use crate::runs::group::{Group, runs_of};
use crate::sorting::unique;

const UNEQUAL_LOOK_AHEAD: &str = "the configurations differ both in their training and in \
    `evaluation.look_ahead`, which changes a score by itself; measure them with the same";
const UNEQUAL_CHECKPOINTS: &str = "the metric is a mean over checkpoints that come after different \
    numbers of games; give the runs the same `games` and `evaluation.every`";
const SINGLE_ANCESTORS: &str = "all the seeds of one side continue one checkpoint and share its \
    luck, which makes it one run against one run; give `start_from` a configuration's folder, and \
    each seed continues its own";
const IDENTICAL_RUNS: &str =
    "both sides have trained the very same weights, so what tells them apart had no effect";

pub struct Obstacles {
    /// A reason that holds for every pair.
    of_all: Option<String>,
    groups: Vec<Conditions>,
}

/// How one configuration was trained and measured.
struct Conditions {
    /// Why some of its runs have not ended. Those that have may be the lucky ones, and to judge
    /// before the rest are in would be another look.
    not_ended: Option<String>,
    not_measured: Option<String>,
    look_ahead: u32,
    /// Every look-ahead that its training was measured with, in this configuration or another.
    look_aheads_tried: Vec<u32>,
    /// If the metric is a mean over the run: the games after which its runs have their checkpoints.
    timetables: Vec<Vec<u64>>,
    /// The checkpoint that all its seeds descend from.
    ancestor: Option<String>,
    training: String,
    /// Each run's seed, plies and score, and the first run's last checkpoint.
    results: Vec<(u64, u64, Option<f64>)>,
    checkpoint: PathBuf,
}

impl Conditions {
    /// As when a lab's model or rule ignores a setting, which no check of the file can know.
    fn repeats(&self, other: &Self) -> bool {
        let weights = |own: &Self| {
            let file = TensorFile::open(&own.checkpoint).ok()?;
            file.fingerprint("").ok()
        };
        self.results == other.results
            && self.training != other.training
            && weights(self).is_some_and(|own| Some(own) == weights(other))
    }
}

/// Such as `3 of the 22 runs have not finished`, if any run is so.
fn how_many(groups: &[Group], is_so: &dyn Fn(&StoredRun) -> bool, what: &str) -> Option<String> {
    let count = runs_of(groups).filter(|run| is_so(run)).count();
    let all = runs_of(groups).count();
    let verb = if count == 1 { "has" } else { "have" };
    (count > 0).then(|| format!("{count} of the {all} runs {verb} {what}"))
}

/// The same, of the runs in a state that is short of their end.
pub fn runs_not_ended(groups: &[Group], state: State) -> Option<String> {
    let what = match state {
        State::Failed => "failed",
        State::Unfinished => "not finished",
        State::Paused => "stopped at a rung",
        State::Finished | State::Diverged => return None,
    };
    how_many(groups, &|run| run.status.state == state, what)
}

fn timetable(run: &StoredRun) -> Vec<u64> {
    let games = run.config.games;
    let earlier = run
        .config
        .regular_checkpoints()
        .take_while(|&at| at < games);
    earlier.chain([games]).collect()
}

fn ancestor(run: &StoredRun) -> Option<String> {
    match &run.status.parent {
        Some(parent) => parent.common_ancestor.clone(),
        None => Some(run.config.start_from.as_ref()?.display().to_string()),
    }
}

impl Obstacles {
    pub fn find(groups: &[Group], metric: &Column, of_all: Option<String>) -> Self {
        let is_unmeasured =
            |run: &StoredRun| run.status.state == State::Finished && metric.score(run).is_none();
        let not_measured = how_many(groups, &is_unmeasured, &format!("no final {}", metric.name));
        let training = |group: &Group| group.runs[0].identity().to_string();
        let trainings: Vec<String> = groups.iter().map(training).collect();
        let look_ahead = |group: &Group| group.runs[0].status.measures.look_ahead;
        let result = |run: &StoredRun| (run.seed, run.status.progress.plies, metric.score(run));

        let conditions = |(group, training): (&Group, &String)| {
            let mut states = [State::Failed, State::Unfinished, State::Paused].into_iter();
            let state = states.find(|&state| group.count(state) > 0);
            let has_unmeasured = group.runs.iter().any(is_unmeasured);
            let alike = groups
                .iter()
                .zip(&trainings)
                .filter(|(_, other)| *other == training);
            let averaged = group.finished().filter(|_| metric.is_mean());
            Conditions {
                not_ended: state.and_then(|state| runs_not_ended(groups, state)),
                not_measured: not_measured.clone().filter(|_| has_unmeasured),
                look_ahead: look_ahead(group),
                look_aheads_tried: alike.map(|(other, _)| look_ahead(other)).collect(),
                timetables: unique(averaged.map(timetable).collect()),
                ancestor: ancestor(&group.runs[0]),
                training: training.clone(),
                results: group.runs.iter().map(result).collect(),
                checkpoint: group.runs[0].folder.checkpoint_path(group.games()),
            }
        };
        let groups = groups.iter().zip(&trainings).map(conditions).collect();
        Self { of_all, groups }
    }

    /// Of a verdict from two groups' matches against each other.
    pub fn head_to_head(&self, pair: [usize; 2]) -> Option<String> {
        let [a, b] = pair.map(|group| &self.groups[group]);
        let not_ended = a.not_ended.as_ref().or(b.not_ended.as_ref());
        if let Some(reason) = self.of_all.as_ref().or(not_ended) {
            return Some(reason.clone());
        }
        // A sweep that tries both look-aheads with both trainings keeps their effects apart.
        if !a.look_aheads_tried.contains(&b.look_ahead)
            || !b.look_aheads_tried.contains(&a.look_ahead)
        {
            return Some(UNEQUAL_LOOK_AHEAD.into());
        }
        if a.repeats(b) {
            return Some(IDENTICAL_RUNS.into());
        }
        (a.ancestor != b.ancestor).then(|| SINGLE_ANCESTORS.into())
    }

    /// Of a verdict from their scores.
    pub fn by_scores(&self, pair: [usize; 2]) -> Option<String> {
        let [a, b] = pair.map(|group| &self.groups[group]);
        if let Some(reason) = self.head_to_head(pair) {
            return Some(reason);
        }
        if let Some(reason) = a.not_measured.as_ref().or(b.not_measured.as_ref()) {
            return Some(reason.clone());
        }
        // A mean over early checkpoints is lower than one that leaves them out.
        let mut timetables = a.timetables.iter().chain(&b.timetables);
        let first = timetables.next()?;
        timetables
            .any(|other| other != first)
            .then(|| UNEQUAL_CHECKPOINTS.into())
    }

    /// Of a verdict on all the groups at once.
    pub fn of_the_whole(&self) -> Option<String> {
        (1..self.groups.len()).find_map(|other| self.by_scores([0, other]))
    }
}
