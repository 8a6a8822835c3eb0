//! Where the games of a training begin, and who has the other side.

use std::sync::Arc;

use tdlab_core::error::Invalid;
use tdlab_core::fault;
use tdlab_core::game::{Game, Playable, Player, Side};
use tdlab_play::load_player;

use super::board::Board;
use super::starts;
use crate::{LearnerConfig, Opponent};

pub struct Setup<G: Game> {
    /// `None` in self-play.
    pub opponent: Option<Box<dyn Player<G>>>,
    starts: Arc<[G::State]>,
    /// The share of games that begin at one of those.
    start_share: f64,
}

/// Self-play from the game's own start.
impl<G: Game> Default for Setup<G> {
    fn default() -> Self {
        Self {
            opponent: None,
            starts: Arc::default(),
            start_share: 0.0,
        }
    }
}

impl<G: Game> Clone for Setup<G> {
    fn clone(&self) -> Self {
        Self {
            opponent: self.opponent.as_ref().map(|player| player.fork()),
            starts: self.starts.clone(),
            start_share: self.start_share,
        }
    }
}

impl<G: Playable> Setup<G> {
    /// Opens what the settings name. A past network is for the training to bring.
    pub fn open(game: &G, config: &LearnerConfig) -> Result<Self, Invalid> {
        let mut setup = Self::default();
        if let Opponent::Player(name) = config.opponent() {
            let unusable = |cause| {
                let problem = format!("is not `self` or `past`, and cannot be used: {cause}");
                Invalid::new("learner.opponent", problem)
            };
            let player = load_player(game, name).map_err(unusable)?;
            if player.remembers() {
                let problem = format!("must be a fixed player, and `{name}` learns from its games");
                return Err(Invalid::new("learner.opponent", problem));
            }
            setup.opponent = Some(player);
        }
        if let Some(path) = &config.starts {
            let states = starts::read(game, path).map_err(Invalid::unusable("learner.starts"))?;
            setup.starts = states.into();
            setup.start_share = config.start_share;
        }
        Ok(setup)
    }
}

impl<G: Game> Setup<G> {
    /// Draws a new board's start, and the opponent's side. Plain self-play leaves its dice alone.
    pub fn prepare(&self, game: &G, board: &mut Board<G>) {
        if self.start_share > 0.0 && board.dice.fraction() < self.start_share {
            board.state = self.starts[board.dice.below(self.starts.len())].clone();
            // Random moves would lead away from what the position is there to teach.
            board.random_opening = 0;
        }
        if let Some(opponent) = &self.opponent {
            let side = Side::BOTH[board.dice.below(2)];
            board.opponents_side = Some(side);
            if let Some(handicap) = opponent.handicap(side) {
                game.apply(&mut board.state, handicap);
            }
        }
    }

    /// The opponent's choice among the board's moves.
    pub fn opponents_move(&mut self, board: &mut Board<G>) -> G::Move {
        let index = match (&mut self.opponent, board.moves.len()) {
            (Some(opponent), 2..) => opponent.choose(&board.state, &board.moves, &mut board.dice),
            _ => Ok(0),
        };
        board.moves[fault::or_raise(index)]
    }
}
