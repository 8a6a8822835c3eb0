//! `status.json`: how far a run has come, and what it was made with.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tdlab_core::sketch::Sketch;
use tdlab_learn::Behaviour;
use tdlab_net::run_files::Newest;

use super::measures::Measures;
use super::parent::Parent;

/// The version of the run folder as a whole.
pub(super) const FORMAT: u32 = 3;

/// What a run's score may be used for.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// Choosing a winner, which biases the winner's score upwards.
    Tuning,
    /// Claims.
    Final,
}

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

/// How far a run has come, and what that took.
#[derive(Clone, Copy, PartialEq, Debug, Default, Serialize, Deserialize)]
pub struct Progress {
    pub games: u64,
    pub plies: u64,
    /// Elapsed, less evaluation and saving. In a fleet those overlap the training, and nothing is
    /// taken off.
    pub train_seconds: f64,
    /// The processor's time over the same spans; elapsed time for a GPU, and in a fleet the run's
    /// share of that.
    pub cpu_seconds: f64,
}

impl Progress {
    /// Moves on to these totals, which took this much more time.
    pub(super) fn add(&mut self, games: u64, plies: u64, elapsed: Duration, cost: Duration) {
        self.games = games;
        self.plies = plies;
        self.train_seconds += elapsed.as_secs_f64();
        self.cpu_seconds += cost.as_secs_f64();
    }
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Status {
    pub(super) format: u32,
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
    pub(super) fn new(stage: Stage) -> Self {
        Self {
            format: FORMAT,
            stage,
            state: State::Unfinished,
            progress: Progress::default(),
            evaluation_seconds: 0.0,
            error: None,
            provenance: Vec::new(),
            key: None,
            parent: None,
            checkpoint: None,
            measures: Measures::default(),
            looks: 0,
            earlier_ends: Vec::new(),
            behaviour: None,
            matches: BTreeMap::new(),
        }
    }

    /// Such a run's times depend on the other runs, and say little of its own cost.
    pub fn was_in_a_fleet(&self) -> bool {
        self.provenance.iter().any(|made| made.fleet)
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.state, State::Diverged | State::Failed)
    }
}
