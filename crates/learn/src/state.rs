//! All that changes during a run.

use tdlab_core::error::Invalid;
use tdlab_net::{Adam, AdamSettings, Weights};

use super::average::Average;
use super::replay::Replay;
use super::{LearnerConfig, Log, Optimiser, pruner};

/// Between two batches of games, this is enough to carry on exactly.
#[derive(Clone, PartialEq, Debug)]
pub struct TrainerState {
    pub weights: Weights,
    /// `None` for plain gradient steps.
    pub adam: Option<Adam<Weights>>,
    pub average: Option<Average>,
    pub replay: Option<Replay>,
    /// The weights of the network that makes shortlists.
    pub pruner: Option<Weights>,
    pub memory: RuleMemory,
    /// What the rule has logged since the last checkpoint.
    pub log: Log,
    pub games: u64,
    pub plies: u64,
}

/// The rule's [`Memory`](super::Rule::Memory), output after output.
#[derive(Clone, PartialEq, Debug, Default)]
pub struct RuleMemory {
    pub vectors: Vec<Weights>,
    pub numbers: Vec<f32>,
}

impl TrainerState {
    pub fn fresh(weights: Weights, config: &LearnerConfig) -> Result<Self, Invalid> {
        let zeros = || Weights::zeros(&weights.architecture);
        let adam = |has_muon| Adam {
            settings: AdamSettings {
                weight_decay: config.weight_decay as f32,
                has_muon,
                revives: config.revive,
            },
            steps: 0,
            mean: zeros(),
            square: zeros(),
        };
        let adam = match config.optimiser {
            Optimiser::Sgd => None,
            Optimiser::Adam => Some(adam(false)),
            Optimiser::Muon => Some(adam(true)),
        };
        let rule = config.rule()?;
        let outputs = weights.architecture.shape.outputs;
        let memory = RuleMemory {
            vectors: (0..outputs * rule.memory_vectors)
                .map(|_| zeros())
                .collect(),
            numbers: vec![0.0; outputs * rule.memory_numbers],
        };
        let average = Average::new(&weights, config);
        let replay = Replay::new(config);
        let pruner = pruner::first_weights(&weights.architecture.shape, config)?;
        Ok(Self {
            weights,
            adam,
            average,
            replay,
            pruner,
            memory,
            log: Log::default(),
            games: 0,
            plies: 0,
        })
    }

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
        let moments = self.adam.iter().flat_map(|adam| [&adam.mean, &adam.square]);
        let mean = self.average.iter().map(|average| &average.mean);
        moments
            .chain(mean)
            .chain(&self.pruner)
            .chain(&self.memory.vectors)
            .chain([&self.weights])
            .all(Weights::is_finite)
            && self.memory.numbers.iter().all(|number| number.is_finite())
    }
}
