//! What self-play tells the learner.

use tdlab_core::game::{InputRows, Side};
use tdlab_net::Outputs;

use crate::rule_api::valuer::EncodedPosition;

/// How a game got from `S_t` to `S_t+1`. In plain self-play both fields stay at their defaults.
#[derive(Clone, Copy, Default)]
pub struct Transition {
    /// What is added to `V(S_t+1)` in the target of `S_t`. It undoes the luck of a roll or the harm
    /// of a random move.
    pub correction: Outputs,
    /// The move was not the best, so what follows says nothing about what went before.
    pub is_cut: bool,
}

impl Transition {
    /// Shifts the previous position's target by `wanted − actual`.
    pub fn shift_target(&mut self, wanted: &Outputs, actual: &Outputs) {
        for (output, correction) in self.correction.iter_mut().enumerate() {
            *correction += wanted[output] - actual[output];
        }
    }
}

/// A game that has just ended.
#[derive(Clone, Copy)]
pub struct Ending {
    pub game: usize,
    pub transition: Transition,
    /// As targets for `First`.
    pub result: Outputs,
}

/// One move in every game of a batch that was still going. Games are numbered within the batch.
#[derive(Default)]
pub struct Ply {
    /// The games that go on, in rising order. The next four fields have an entry for each.
    pub games: Vec<usize>,
    pub transitions: Vec<Transition>,
    /// The positions after the moves.
    pub positions: InputRows,
    pub viewpoints: Vec<Side>,
    /// Their values for `First`, with [`Values::AfterEveryMove`].
    pub values: Vec<Outputs>,
    pub endings: Vec<Ending>,
}

impl Ply {
    #[inline]
    pub fn clear(&mut self) {
        self.games.clear();
        self.transitions.clear();
        self.positions.clear();
        self.viewpoints.clear();
        self.values.clear();
        self.endings.clear();
    }

    pub fn position(&self, at: usize) -> EncodedPosition<'_> {
        EncodedPosition {
            inputs: self.positions.row(at),
            viewpoint: self.viewpoints[at],
        }
    }

    #[inline]
    pub fn add_ending(&mut self, game: usize, transition: Transition, result: Outputs) {
        self.endings.push(Ending {
            game,
            transition,
            result,
        });
    }
}

/// Whether [`Ply::values`] is filled in, which costs an evaluation of forced moves too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Values {
    AfterEveryMove,
    NotNeeded,
}
