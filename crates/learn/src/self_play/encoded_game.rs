//! A game with the encoder that a network sees it through. Above this, learning knows no game's
//! type.

use std::sync::Arc;

use tdlab_core::Stream;
use tdlab_core::error::Invalid;
use tdlab_core::game::{
    Candidates, Encoder, Facts, Game, Playable, Survey, Turn, list_moves, random_game,
};
use tdlab_net::{Checkpoint, Head, NetworkConfig, Outputs, SavedNetwork};
use tdlab_play::{NetPlayer, looking_ahead, names};

use super::board::Board;
use super::lock_step::{LockStep, SelfPlay};
use super::mover::Mover;
use super::ply::Values;
use super::setup::Setup;
use crate::config::LearnerConfig;

pub trait EncodedGame: Send + Sync {
    fn facts(&self) -> Facts;

    /// How many inputs a position has.
    fn inputs(&self) -> usize;

    fn survey(&self) -> Arc<Survey>;

    /// The same game with the opponent and the starts that the settings name. Until then it is
    /// played from its own start, by the network on both sides.
    fn set_up(&self, config: &LearnerConfig) -> Result<Arc<dyn EncodedGame>, Invalid>;

    /// The same game with a network of this encoder as the opponent.
    fn against(&self, network: SavedNetwork, look_ahead: u32) -> Arc<dyn EncodedGame>;

    /// [`names::habits`].
    fn habits(&self, player: &str) -> Vec<f32>;

    fn self_play(&self, head: Head, config: &LearnerConfig, values: Values) -> Box<dyn SelfPlay>;

    /// The bytes of one game in play, without its lists.
    fn board_bytes(&self) -> usize;

    fn sizes(&self) -> GameSizes;
}

/// Means over a few random games.
#[derive(Default)]
pub struct GameSizes {
    /// Decisions in a game.
    pub length: f64,
    /// The bytes of one encoded position.
    pub position: f64,
    /// The bytes of one decision's moves, encoded and valued.
    pub decision: f64,
}

#[derive(Clone)]
pub struct Encoded<G: Game> {
    game: G,
    encoder_name: String,
    pub encoder: Arc<dyn Encoder<G>>,
    setup: Setup<G>,
}

impl<G: Playable> Encoded<G> {
    /// With the encoder that `network.inputs` names.
    pub fn new(game: &G, network: &NetworkConfig) -> Result<Self, Invalid> {
        Ok(Self {
            game: game.clone(),
            encoder_name: network.inputs.clone(),
            encoder: network.encoder(game)?,
            setup: Setup::default(),
        })
    }
}

impl<G: Playable> EncodedGame for Encoded<G> {
    fn facts(&self) -> Facts {
        Facts::of::<G>()
    }

    fn inputs(&self) -> usize {
        self.encoder.inputs()
    }

    fn survey(&self) -> Arc<Survey> {
        Survey::of(&self.game, &self.encoder_name, &*self.encoder)
    }

    fn set_up(&self, config: &LearnerConfig) -> Result<Arc<dyn EncodedGame>, Invalid> {
        let mut set_up = self.clone();
        set_up.setup = Setup::open(&self.game, config)?;
        Ok(Arc::new(set_up))
    }

    fn against(&self, saved: SavedNetwork, look_ahead: u32) -> Arc<dyn EncodedGame> {
        let encoder = self.encoder.clone();
        let network = NetPlayer::new(&self.game, &Checkpoint { encoder, saved });
        let mut set_up = self.clone();
        set_up.setup.opponent = Some(looking_ahead(&self.game, network, look_ahead));
        Arc::new(set_up)
    }

    fn habits(&self, player: &str) -> Vec<f32> {
        names::habits(&self.game, player)
    }

    fn self_play(&self, head: Head, config: &LearnerConfig, values: Values) -> Box<dyn SelfPlay> {
        let (encoder, setup) = (self.encoder.clone(), self.setup.clone());
        let mover = Mover::new(&self.game, encoder, setup, head, config, values);
        Box::new(LockStep::new(mover))
    }

    fn board_bytes(&self) -> usize {
        size_of::<Board<G>>()
    }

    fn sizes(&self) -> GameSizes {
        const GAMES: usize = 4;
        let Self { game, encoder, .. } = self;
        let mut stream = Stream::from_seed(0);
        let (mut moves, mut inputs) = (Vec::new(), Vec::new());
        let mut candidates = Candidates::default();
        let (mut decisions, mut position_bytes, mut decision_bytes) = (0, 0, 0);
        for _ in 0..GAMES {
            for (state, mv) in random_game(game, &mut stream) {
                let Turn::Decide(_) = game.turn(&state) else {
                    continue;
                };
                list_moves(game, &state, &mut moves);
                candidates.clear();
                encoder.encode_moves(game, &state, &moves, &mut candidates);
                decision_bytes += size_of_val(candidates.shared.all().end_to_end());
                decision_bytes += size_of_val(candidates.changes.all().end_to_end());
                decision_bytes += moves.len() * size_of::<(G::Move, usize, Outputs)>();

                let next = game.after(&state, mv);
                inputs.clear();
                if game.turn(&next).result().is_none() {
                    encoder.encode(game, &next, &mut inputs);
                }
                position_bytes += size_of_val(&inputs[..]) + size_of::<usize>();
                decisions += 1;
            }
        }
        let mean = |bytes: usize| bytes as f64 / decisions.max(1) as f64;
        GameSizes {
            length: decisions as f64 / GAMES as f64,
            position: mean(position_bytes),
            decision: mean(decision_bytes),
        }
    }
}
