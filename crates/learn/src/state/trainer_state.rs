//! All that changes during a run.

use tdlab_net::{Adam, Weights};

use super::average::Average;
use super::replay::Replay;
use crate::{LearnerConfig, Log};

/// Between two batches of games, this is enough to carry on exactly.
#[derive(Clone, PartialEq, Debug)]
pub struct TrainerState {
    pub weights: Weights,
    /// `None` for plain gradient steps.
    pub adam: Option<Adam<Weights>>,
    pub average: Option<Average>,
    pub replay: Option<Replay>,
    /// The weights of the pruning network, which makes shortlists.
    pub pruner: Option<Weights>,
    pub memory: RuleMemory,
    /// What the rule has logged since the last checkpoint.
    pub log: Log,
    pub games: u64,
    pub plies: u64,
}

/// The rule's [`Memory`](crate::Rule::Memory), output after output.
#[derive(Clone, PartialEq, Debug, Default)]
pub struct RuleMemory {
    pub vectors: Vec<Weights>,
    pub numbers: Vec<f32>,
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
        let mut all = vec![&self.weights];
        all.extend(self.adam.iter().flat_map(|adam| [&adam.mean, &adam.square]));
        all.extend(self.average.iter().map(|average| &average.mean));
        all.extend(self.pruner.iter().chain(&self.memory.vectors));
        all.into_iter().all(Weights::is_finite)
            && self.memory.numbers.iter().all(|number| number.is_finite())
    }
}
