//! What a run is to learn, whatever the device.

use std::sync::Arc;

use tdlab_core::error::Invalid;
use tdlab_net::fingerprints::Fingerprints;
use tdlab_net::{Architecture, NetworkConfig, SavedNetwork, Weights};

use crate::config::LearnerConfig;
use crate::encoded_game::EncodedGame;
use crate::state::TrainerState;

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
        learner.check(game.facts().chance, &architecture)?;
        let network = NetworkConfig {
            options: architecture.options.clone(),
            ..network.clone()
        };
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
        TrainerState::fresh(
            Weights::initial(&self.architecture, self.seed),
            &self.learner,
        )
    }

    pub fn checkpoint(&self, state: TrainerState) -> SavedNetwork {
        let games = state.games;
        let weights = state.checkpoint_weights();
        SavedNetwork {
            game: self.game.facts().name,
            config: self.network.clone(),
            games,
            fingerprints: Some(Fingerprints::of(&self.game.survey(), &weights)),
            weights,
            run_key: None,
        }
    }
}
