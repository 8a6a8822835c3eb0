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
    /// So far, by both sides.
    pub decisions: u32,
    /// How many of the first decisions the network makes at random.
    pub random_opening: u32,
    /// `None` in self-play.
    pub opponents_side: Option<Side>,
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
    pub fn new(game: &G, number: usize, dice: Stream, config: &LearnerConfig) -> Self {
        Self {
            number,
            state: game.start(),
            dice,
            decisions: 0,
            random_opening: config.random_opening,
            opponents_side: None,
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
        let is_due = self.decisions <= self.random_opening
            || (config.exploration > 0.0 && self.dice.fraction() < config.exploration);
        self.exploratory_move = is_due.then(|| self.dice.below(self.moves.len()));
    }
}
