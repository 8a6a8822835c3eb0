//! All that changes during a run.

use tdlab_net::Weights;

use super::average::Average;
use super::past::Past;
use super::replay::Replay;
use crate::rule_api::rule_state::Kept;
use crate::{LearnerConfig, Log};

/// Between two batches of games, this is enough to carry on exactly.
#[derive(Clone, PartialEq, Debug)]
pub struct TrainerState {
    pub weights: Weights,
    pub optimiser: OptimiserState,
    pub average: Option<Average>,
    pub replay: Option<Replay>,
    pub past: Option<Past>,
    /// The weights of the pruning network, which makes shortlists.
    pub pruner: Option<Weights>,
    /// The rule's [`Memory`](crate::Rule::Memory), output after output.
    pub memory: Kept,
    /// What the rule has logged since the last checkpoint.
    pub log: Log,
    pub games: u64,
    pub plies: u64,
}

#[derive(Clone, PartialEq, Debug)]
pub struct OptimiserState {
    /// Plain steps are not counted.
    pub updates: u64,
    /// Its [`State`](crate::Optimiser::State).
    pub kept: Kept,
    /// Whether that is Adam's two moments, which files have names for.
    pub keeps_moments: bool,
}

impl TrainerState {
    pub fn forget_replay(&mut self, config: &LearnerConfig) {
        self.replay = Replay::new(config);
    }

    /// What a checkpoint holds: the weights, or their running mean if there is one.
    pub fn checkpoint_weights(self) -> Weights {
        match self.average {
            Some(average) => average.read(self.games, &self.weights),
            None => self.weights,
        }
    }

    pub fn is_finite(&self) -> bool {
        let mean = self.average.as_ref().map(|average| &average.mean);
        let mut all = [&self.weights].into_iter().chain(mean).chain(&self.pruner);
        all.all(Weights::is_finite) && self.memory.is_finite() && self.optimiser.kept.is_finite()
    }
}
