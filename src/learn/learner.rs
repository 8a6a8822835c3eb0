//! What self-play tells a learner.

use super::lambda_return::LambdaReturnLearner;
use super::schedule::Rates;
use super::traces::TraceLearner;
use super::{LearnerConfig, Method};
use crate::game::{InputRows, Side};
use crate::net::{Engine, Evaluator, Head, Outputs};

/// How a game got from `S_t` to `S_t+1`. In plain self-play both fields stay at their defaults.
#[derive(Clone, Copy, Default)]
pub(super) struct Transition {
    /// The value that `S_t` should learn from, less `V(S_t+1)`: it undoes the luck of a roll or the harm of a random
    /// move.
    pub correction: Outputs,
    /// The move was not the best, so what follows says nothing about what went before.
    pub is_cut: bool,
}

/// One move in every game of a wave that was still going. Games are numbered within the wave.
#[derive(Default)]
pub(super) struct Ply {
    /// The games that go on, in rising order. The next four fields have an entry for each.
    pub games: Vec<usize>,
    pub transitions: Vec<Transition>,
    /// The positions after the moves.
    pub positions: InputRows,
    pub viewpoints: Vec<Side>,
    /// Their values for `First`. Empty unless the learner [`Learner::needs_values`].
    pub values: Vec<Outputs>,
    /// The games that ended, with their results as targets for `First`.
    pub endings: Vec<(usize, Transition, Outputs)>,
}

impl Ply {
    pub fn clear(&mut self) {
        self.games.clear();
        self.transitions.clear();
        self.positions.clear();
        self.viewpoints.clear();
        self.values.clear();
        self.endings.clear();
    }
}

/// Games that are played in lock step.
pub(super) trait Wave: Send {
    fn games(&self) -> usize;
    /// Makes a move in every game that is still going; `None` once all have ended.
    fn next_ply(&mut self, net: &mut dyn Evaluator) -> Option<&Ply>;
}

/// Changes a network as it watches games.
pub(super) trait Learner: Send {
    /// Whether [`Ply::values`] must be filled in, which costs an evaluation of forced moves too.
    fn needs_values(&self) -> bool;
    /// Into how many waves, which need not wait for each other, to divide a batch of this many games.
    fn parts(&self, engine: &dyn Engine, games: usize) -> usize;
    /// Plays one batch to its end, and learns from it.
    fn learn(&mut self, engine: &mut dyn Engine, parts: &mut [&mut dyn Wave], rates: Rates);
}

pub(super) fn new_learner(config: &LearnerConfig, head: Head) -> Box<dyn Learner> {
    match config.method {
        Method::Traces => Box::new(TraceLearner::new(config, head)),
        Method::LambdaReturn => Box::new(LambdaReturnLearner::new(config, head)),
    }
}
