//! What a run is to learn, whatever the device, and the state that it starts from.

use std::sync::Arc;

use tdlab_core::error::Invalid;
use tdlab_net::fingerprints::Fingerprints;
use tdlab_net::{Architecture, NetworkConfig, SavedNetwork, Weights};

use crate::rule_api::rule_state::Kept;
use crate::self_play::Pruning;
use crate::state::average::Average;
use crate::state::past::Past;
use crate::state::replay::Replay;
use crate::state::trainer_state::OptimiserState;
use crate::{EncodedGame, LearnerConfig, Log, TrainerState, room};

/// Examining a model holds about this many copies of its weights.
const VECTORS_TO_EXAMINE: f64 = 12.0;

#[derive(Clone)]
pub struct Recipe {
    pub game: Arc<dyn EncodedGame>,
    /// With the defaults of its options filled in.
    pub network: NetworkConfig,
    pub architecture: Arc<Architecture>,
    pub learner: LearnerConfig,
    pub total_games: u64,
    pub seed: u64,
}

impl Recipe {
    /// Checks the settings, and that the model behaves.
    pub fn new(
        game: Arc<dyn EncodedGame>,
        network: &NetworkConfig,
        learner: &LearnerConfig,
        total_games: u64,
        seed: u64,
    ) -> Result<Self, Invalid> {
        let architecture = Architecture::new(network, game.inputs())?;
        let to_examine = VECTORS_TO_EXAMINE * architecture.vector_bytes() as f64;
        if room::require(to_examine, 0.0).is_ok() {
            architecture
                .kind
                .part()
                .vet("network.model", || architecture.examine())?;
        }
        learner.check(game.facts().chance, &architecture)?;
        let mut network = network.clone();
        network.options = architecture.options.clone();
        Ok(Self {
            game,
            network,
            architecture,
            learner: learner.clone(),
            total_games,
            seed,
        })
    }

    /// Before any game, with the random weights of its seed.
    pub fn first_state(&self) -> Result<TrainerState, Invalid> {
        let weights = Weights::initial(&self.architecture, self.seed);
        TrainerState::fresh(weights, &self.learner)
    }

    pub fn checkpoint(&self, state: TrainerState) -> SavedNetwork {
        let games = state.games;
        let weights = state.checkpoint_weights();
        SavedNetwork {
            fingerprints: Some(Fingerprints::of(&self.game.survey(), &weights)),
            ..self.network_of(weights, games)
        }
    }

    /// One that is to play, and not to be saved.
    pub(crate) fn network_of(&self, weights: Weights, games: u64) -> SavedNetwork {
        SavedNetwork {
            game: self.game.facts().name,
            config: self.network.clone(),
            games,
            fingerprints: None,
            weights,
            run_key: None,
        }
    }
}

impl TrainerState {
    /// Before any game, with these weights.
    pub fn fresh(weights: Weights, config: &LearnerConfig) -> Result<Self, Invalid> {
        let (rule, shape) = (config.rule()?, &weights.architecture.shape);
        let vectors = shape.outputs * rule.memory_vectors;
        let memory = Kept::zeros(&weights, vectors, shape.outputs * rule.memory_numbers);
        let optimiser = config.optimiser()?;
        Ok(Self {
            optimiser: OptimiserState {
                updates: 0,
                kept: Kept::zeros(&weights, optimiser.vectors, optimiser.numbers),
                keeps_moments: optimiser.keeps_moments,
            },
            average: Average::new(&weights, config),
            replay: Replay::new(config),
            past: Past::new(&weights, config),
            pruner: Pruning::first_weights(shape, config)?,
            weights,
            memory,
            log: Log::default(),
            games: 0,
            plies: 0,
        })
    }
}
