//! Runs that differ only in their seed.

use std::path::PathBuf;

use tdlab_core::stats::{Bounds, Sample, Scores};
use tdlab_experiment::{
    Column, Death, Fate, Settings, Stage, State, StoredRun, compare, differing_keys, is_option,
    label,
};
use tdlab_learn::Spacing;
use toml::Value;

use super::looks::Look;
use crate::sorting::{order, sorted, unique};

/// The one setting of the evaluation that changes what a score means, and not just its noise.
pub const LOOK_AHEAD: &str = "evaluation.look_ahead";

#[derive(Default)]
pub struct Group {
    pub label: String,
    pub(crate) labelled_keys: Vec<String>,
    pub look: Look,
    pub settings: Settings,
    /// What the tuning has decided about it.
    pub(crate) fate: Option<Fate>,
    /// The games at which it was dropped or is to wait, if it is not to train to its end.
    pub(crate) rung: Option<u64>,
    /// In order of seed.
    pub runs: Vec<StoredRun>,
    /// Other folders that hold one of those seeds again. Counting them would narrow the intervals
    /// falsely.
    pub(crate) copies: Vec<(PathBuf, u64)>,
    /// One for each run whose network is dead, once they have been [examined](Group::examined).
    pub(crate) deaths: Vec<Death>,
}

impl Group {
    /// Their [`telling_keys`].
    pub(crate) fn differences(groups: &[Self]) -> Vec<String> {
        telling_keys(&Vec::from_iter(groups.iter().map(|group| &group.settings)))
    }

    /// The groups' numbers, strongest first. Those with final scores come before those that are
    /// under way, and the last are those that have diverged and so have no score.
    pub(crate) fn ranking(groups: &[Self], metric: &Column) -> Vec<usize> {
        let standing = |group: &Self| {
            let paused = group.in_state(State::Paused);
            let rung = paused.map(|run| run.status.progress.games).max();
            let reached = if group.has_score(metric) {
                u64::MAX
            } else {
                rung.unwrap_or(0)
            };
            (
                reached,
                group
                    .latest(metric)
                    .map_or(f64::MIN, |score| metric.sign() * score),
            )
        };
        let (reached, scores): (Vec<u64>, Vec<f64>) = groups.iter().map(standing).unzip();
        let diverged = |group: usize| groups[group].scores(metric).diverged_share();
        order(groups.len(), &|a, b| {
            let by_score = scores[b].total_cmp(&scores[a]);
            let by_standing = reached[b].cmp(&reached[a]).then(by_score);
            by_standing.then_with(|| diverged(a).total_cmp(&diverged(b)))
        })
    }

    /// The length of its runs.
    pub(crate) fn games(&self) -> u64 {
        self.runs[0].config.games
    }

    pub(crate) fn has_log_spacing(&self) -> bool {
        self.runs[0].config.evaluation.spacing == Spacing::Log
    }

    pub(crate) fn is_tuning(&self) -> bool {
        self.runs[0].status.stage == Stage::Tuning
    }

    /// The key that makes its rates change over a run, if one does.
    pub(crate) fn schedule(&self) -> Option<&str> {
        self.runs[0].config.learner.scheduled_key()
    }

    /// The finished runs' mean cost.
    pub(crate) fn cpu_seconds(&self) -> Option<f64> {
        let costs = self.finished().map(|run| run.status.progress.cpu_seconds);
        mean(costs.collect())
    }

    pub fn was_in_a_fleet(&self) -> bool {
        self.runs.iter().any(|run| run.status.was_in_a_fleet())
    }

    /// Its cost, if that is its own. In a fleet it depends on the other runs.
    pub(crate) fn own_seconds(&self) -> Option<f64> {
        self.cpu_seconds().filter(|_| !self.was_in_a_fleet())
    }

    fn in_state(&self, state: State) -> impl Iterator<Item = &StoredRun> {
        self.runs
            .iter()
            .filter(move |run| run.status.state == state)
    }

    pub fn count(&self, state: State) -> usize {
        self.in_state(state).count()
    }

    pub(crate) fn failures(&self) -> usize {
        self.count(State::Diverged) + self.count(State::Failed)
    }

    pub(crate) fn has_survivors(&self) -> bool {
        self.count(State::Diverged) < self.runs.len()
    }

    pub(crate) fn finished(&self) -> impl Iterator<Item = &StoredRun> {
        self.in_state(State::Finished)
    }

    pub(crate) fn scores(&self, metric: &Column) -> Scores {
        Scores::from_iter(self.runs.iter().map(|run| metric.final_score(run)))
    }

    pub(crate) fn bounds(&self, metric: &Column) -> Bounds {
        metric.bounds(&self.runs[0].config.game)
    }

    /// What a diverged run of it counts as.
    pub(crate) fn worst(&self, metric: &Column) -> Option<f64> {
        metric.worst(&self.runs[0].config.game)
    }

    /// The score that stands for each of its diverged runs in its mean, if it has such runs and a
    /// mean.
    pub(crate) fn diverged_count_as(&self, metric: &Column) -> Option<f64> {
        let applies = self.has_score(metric) && self.count(State::Diverged) > 0;
        self.worst(metric).filter(|_| applies)
    }

    /// One score for each run that has finished or diverged; or none at all, as [`Scores::counted`]
    /// says.
    pub(crate) fn final_scores(&self, metric: &Column) -> Sample {
        self.scores(metric).counted(self.worst(metric))
    }

    /// The mean final score.
    pub(crate) fn mean(&self, metric: &Column) -> Option<f64> {
        mean(self.final_scores(metric))
    }

    pub(crate) fn has_score(&self, metric: &Column) -> bool {
        self.mean(metric).is_some()
    }

    /// The mean final score or, before any run has finished, the mean of the newest scores.
    pub fn latest(&self, metric: &Column) -> Option<f64> {
        let so_far = Scores::from_iter(self.runs.iter().map(|run| metric.score_so_far(run)));
        self.mean(metric)
            .or(mean(so_far.counted(self.worst(metric))))
    }
}

fn mean(sample: Sample) -> Option<f64> {
    (sample.count() > 0).then(|| sample.mean())
}

/// A run's score so far, unless it went on to diverge.
pub fn newest_score(run: &StoredRun, metric: &Column) -> Option<f64> {
    let has_diverged = run.status.state == State::Diverged;
    metric.score(run).filter(|_| !has_diverged)
}

pub fn runs_of(groups: &[Group]) -> impl Iterator<Item = &StoredRun> {
    groups.iter().flat_map(|group| &group.runs)
}

/// The keys that differ and can change a score. The evaluation's others count only if they are
/// needed to tell the settings apart.
pub fn telling_keys(all: &[&Settings]) -> Vec<String> {
    let precedence = |key: &str| {
        let is_of_training = key.starts_with("network.") || key.starts_with("learner.");
        (!is_of_training, is_option(key))
    };
    let keys = sorted(differing_keys(all), |a, b| {
        precedence(a).cmp(&precedence(b))
    });
    let mut telling = keys.clone();
    telling.retain(|key| !key.starts_with("evaluation.") || key == LOOK_AHEAD);
    if distinct(all, &telling) == distinct(all, &keys) {
        telling
    } else {
        keys
    }
}

/// How many different values the keys take together.
pub fn distinct(all: &[&Settings], keys: &[String]) -> usize {
    unique(all.iter().map(|it| label(it, keys)).collect()).len()
}

/// The rungs that the tuning has reached.
pub fn rungs_of(groups: &[Group]) -> Vec<u64> {
    unique(groups.iter().filter_map(|group| group.rung).collect())
}

/// The keys that differ between the groups, whether or not their labels name them.
pub fn varied_keys<'a>(groups: impl IntoIterator<Item = &'a Group>) -> Vec<String> {
    let settings = groups.into_iter().map(|group| &group.settings);
    differing_keys(&Vec::from_iter(settings))
}

/// The values that a key takes, in order.
pub fn values_of<'a>(
    groups: impl IntoIterator<Item = &'a Group>,
    key: Option<&str>,
) -> Vec<Option<Value>> {
    let values = groups
        .into_iter()
        .map(|group| group.settings.get(key?).cloned());
    let mut values = sorted(values.collect(), |a, b| compare(a.as_ref(), b.as_ref()));
    values.dedup_by(|a, b| compare(a.as_ref(), b.as_ref()).is_eq());
    values
}

/// How the groups' diverged runs are counted, if they have any.
pub fn how_diverged_runs_count(groups: &[Group], metric: &Column) -> Option<String> {
    let has_diverged = |group: &&Group| group.count(State::Diverged) > 0;
    let game = &groups.iter().find(has_diverged)?.runs[0].config.game;
    Some(
        if groups.iter().filter(has_diverged).any(Group::has_survivors) {
            metric.how_diverged_runs_count(game)
        } else {
            "A configuration whose runs all diverged has no score, and ranks last.".into()
        },
    )
}
