//! What self-play tells a learner.

use super::lambda_return::LambdaReturnLearner;
use super::traces::TraceLearner;
use super::{LearnerConfig, Method};
use crate::game::{InputRows, Side};
use crate::net::{Engine, Head, Outputs};

/// One move in every game of a wave that was still going. Games are numbered within the wave.
#[derive(Default)]
pub(super) struct Ply {
    /// The games that go on, in rising order. The next three fields have an entry for each.
    pub games: Vec<usize>,
    /// The positions after the moves.
    pub positions: InputRows,
    pub viewpoints: Vec<Side>,
    /// Their values for `First`. Empty unless the learner [`Learner::needs_values`].
    pub values: Vec<Outputs>,
    /// The games that ended, with their results as targets for `First`.
    pub endings: Vec<(usize, Outputs)>,
}

impl Ply {
    pub fn clear(&mut self) {
        self.games.clear();
        self.positions.clear();
        self.viewpoints.clear();
        self.values.clear();
        self.endings.clear();
    }
}

/// Changes a network as it watches a wave of games, played in lock step.
pub(super) trait Learner: Send {
    /// Whether [`Ply::values`] must be filled in, which costs an evaluation of forced moves too.
    fn needs_values(&self) -> bool;
    fn begin_wave(&mut self, engine: &mut dyn Engine, games: usize);
    fn observe(&mut self, engine: &mut dyn Engine, ply: &Ply, alpha: f32);
    fn end_wave(&mut self, engine: &mut dyn Engine, alpha: f32);
}

pub(super) fn new_learner(config: &LearnerConfig, head: Head) -> Box<dyn Learner> {
    match config.method {
        Method::Traces => Box::new(TraceLearner::new(config, head)),
        Method::LambdaReturn => Box::new(LambdaReturnLearner::new(config, head)),
    }
}
