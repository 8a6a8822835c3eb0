//! `status.json`: how far a run has come, and what it was made with.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tdlab_core::sketch::Sketch;
use tdlab_learn::Behaviour;
use tdlab_net::run_files::Newest;

use super::measures::Measures;
use super::metrics::Progress;
use crate::config::experiment::Stage;
use crate::config::run_config::Contents;

/// The version of the run folder as a whole.
pub(crate) const FORMAT: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// Under way, stopped or killed. The same command carries on.
    #[default]
    Unfinished,
    /// At a rung of successive halving. It carries on only if its setting is kept.
    Paused,
    Finished,
    /// Its weights stopped being finite.
    Diverged,
    /// Anything else went wrong, such as a full disk.
    Failed,
}

/// The checkpoint that `start_from` names, known by its content and not by its path.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Parent {
    /// The checkpoint's fingerprint.
    pub weights: String,
    /// What all the seeds of the child's configuration share: those weights or, if each seed
    /// continues its own parent, the parents' settings.
    pub lineage: String,
    /// The weights that all those seeds descend from, if there are such. Their luck is then in
    /// every seed alike.
    pub common_ancestor: Option<String>,
}

impl Parent {
    /// The parent of all of a configuration's seeds, from its fingerprint.
    pub(crate) fn of_all_seeds(weights: String) -> Self {
        Self {
            lineage: weights.clone(),
            common_ancestor: Some(weights.clone()),
            weights,
        }
    }
}

#[derive(Clone, PartialEq, Debug, Default, Serialize, Deserialize)]
pub struct Status {
    pub(crate) format: u32,
    pub stage: Stage,
    pub state: State,
    #[serde(flatten)]
    pub progress: Progress,
    /// Elapsed while making its checkpoints.
    #[serde(default)]
    pub evaluation_seconds: f64,
    pub error: Option<String>,
    /// One entry for each build and device that has trained the run.
    pub provenance: Vec<Provenance>,
    /// Stands for the seed and all else that decides the weights, so that another run's files are
    /// noticed.
    pub key: Option<String>,
    pub parent: Option<Parent>,
    #[serde(default, skip_serializing_if = "Contents::is_empty")]
    pub(crate) contents: Contents,
    pub checkpoint: Option<Newest>,
    #[serde(default)]
    pub measures: Measures,
    /// The looks that its verdicts were to be corrected for, in case the experiment's record is
    /// lost.
    #[serde(default)]
    pub looks: usize,
    /// The lengths at which it had finished before `games` was raised. Other runs may have started
    /// from there.
    #[serde(default)]
    pub earlier_ends: Vec<u64>,
    /// What its parts did. Formats 1 and 2 have none.
    pub behaviour: Option<Behaviour>,
    /// The same for the code behind its matches against each opponent.
    #[serde(default)]
    pub matches: BTreeMap<String, Sketch>,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub struct Provenance {
    pub version: String,
    pub commit: String,
    pub device: String,
    pub hardware: String,
    /// A GPU's number for `--adapter`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adapter: Option<usize>,
    /// Whether it trained in a fleet.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fleet: bool,
    /// A fingerprint of the program's file, if it was a lab with parts of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lab: Option<String>,
}

impl Status {
    pub(crate) fn new(stage: Stage) -> Self {
        Self {
            format: FORMAT,
            stage,
            ..Self::default()
        }
    }

    /// Its games, if it has finished.
    pub(crate) fn finished_after(&self) -> Option<u64> {
        (self.state == State::Finished).then_some(self.progress.games)
    }

    /// Whether it has finished, and `games` has been raised since.
    pub(crate) fn has_finished_before(&self, games: u64) -> bool {
        self.state == State::Finished && self.progress.games < games
    }

    /// Such a run's times depend on the other runs, and say little of its own cost.
    pub fn was_in_a_fleet(&self) -> bool {
        self.provenance.iter().any(|made| made.fleet)
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.state, State::Diverged | State::Failed)
    }
}
