//! Training in memory, for programs of your own.

use std::sync::Arc;

use tdlab_core::game::{Encoder, Playable};
use tdlab_core::{Result, fault};
use tdlab_net::{Checkpoint, Device, NetworkConfig};

use super::recipe::Recipe;
use super::training::Training;
use crate::config::LearnerConfig;
use crate::self_play::encoded_game::Encoded;

/// Trains a network by self-play, a batch of games at a time.
pub struct Trainer<G> {
    encoder: Arc<dyn Encoder<G>>,
    training: Training,
}

impl<G: Playable> Trainer<G> {
    /// A run of `total_games` games. The seed decides the initial weights and all the dice.
    ///
    /// A GPU first has to show that it agrees with the processor, unless it has done so before.
    pub fn new(
        game: &G,
        network: &NetworkConfig,
        learner: &LearnerConfig,
        total_games: u64,
        seed: u64,
        device: Device,
    ) -> Result<Self> {
        let game = Encoded::new(game, network)?;
        let encoder = game.encoder.clone();
        let recipe = Recipe::new(Arc::new(game), network, learner, total_games, seed)?;
        let training =
            fault::catch(|| Training::resume(recipe.clone(), device, &recipe.first_state()?))?;
        if device == Device::Wgpu {
            recipe.proof_through_burn().require(&drop)?;
        }
        Ok(Self { encoder, training })
    }

    /// Plays one batch: the next `batch` games, or as many as are left, and learns from them. A
    /// fault of the model, the rule or the encoder is an error, and finishes the run.
    ///
    /// With λ-returns, the games are spread over the current rayon pool. The result does not depend
    /// on how many threads that has.
    pub fn play_wave(&mut self) -> Result<()> {
        self.training.play_batch(None)
    }

    /// Games played so far.
    pub fn games(&self) -> u64 {
        self.training.games()
    }

    /// Turns played so far, blocked ones included.
    pub fn plies(&self) -> u64 {
        self.training.plies()
    }

    /// Whether all the run's games have been played, or a fault has ended it.
    pub fn is_finished(&self) -> bool {
        self.training.is_finished()
    }

    /// The network as it is now, averaged if [`LearnerConfig::average`] says so. It is an error if
    /// the weights have stopped being finite, if a part has had a fault, or if the device has
    /// failed to do some of the work.
    pub fn checkpoint(&self) -> Result<Checkpoint<G>> {
        let saved = fault::catch(|| Ok(self.training.recipe.checkpoint(self.training.state()?)))?;
        Ok(Checkpoint {
            encoder: self.encoder.clone(),
            saved,
        })
    }
}
