//! One game of self-play that is still going.

use tdlab_core::Stream;
use tdlab_core::game::{Game, Side};

use super::Transition;
use crate::LearnerConfig;

pub struct Board<G: Game> {
    /// Within the batch.
    pub number: usize,
    pub state: G::State,
    pub dice: Stream,
    decisions: u32,
    /// Its moves and events so far.
    pub length: usize,
    pub mover: Side,
    pub moves: Vec<G::Move>,
    /// The move to make whatever the network says, if it is time to explore.
    pub exploratory_move: Option<usize>,
    /// Its number among the decisions that the network values. `None` for a move that needs no
    /// value.
    pub decision: Option<usize>,
    /// What has happened since the last move.
    pub transition: Transition,
}

impl<G: Game> Board<G> {
    pub fn new(game: &G, number: usize, dice: Stream) -> Self {
        Self {
            number,
            state: game.start(),
            dice,
            decisions: 0,
            length: 0,
            mover: Side::First,
            moves: Vec::new(),
            exploratory_move: None,
            decision: None,
            transition: Transition::default(),
        }
    }

    #[inline]
    pub fn consider_exploring(&mut self, config: &LearnerConfig) {
        self.decisions += 1;
        let is_due = self.decisions <= config.random_opening
            || (config.exploration > 0.0 && self.dice.fraction() < config.exploration);
        self.exploratory_move = is_due.then(|| self.dice.below(self.moves.len()));
    }
}
