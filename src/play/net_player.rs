//! A trained network as a player.

use std::sync::Arc;

use super::{Appraisal, Player};
use crate::game::{Candidate, Encoder, Game, Side, Turn};
use crate::net::{Checkpoint, CpuEngine, Estimate, Head, Outputs, Snapshot};
use crate::{Result, Stream};

/// Plays the move whose resulting position a network likes best. Its scores are expected points.
///
/// It always runs on the `cpu` kernels, so that a checkpoint's strength does not depend on where it was trained.
#[derive(Clone)]
pub struct NetPlayer<G> {
    game: G,
    encoder: Arc<dyn Encoder<G>>,
    engine: CpuEngine,
    appraisal: Appraisal,
}

impl<G: Game> NetPlayer<G> {
    /// A player with a copy of the checkpoint's weights.
    pub fn new(game: &G, checkpoint: &Checkpoint<G>) -> Self {
        Self {
            game: game.clone(),
            encoder: checkpoint.encoder.clone(),
            engine: CpuEngine::new(&Snapshot { weights: checkpoint.weights.clone(), adam: None }),
            appraisal: Appraisal::new(checkpoint.config.outputs),
        }
    }

    /// Evaluates the moves, and returns the side to decide and its best move.
    fn appraise(&mut self, state: &G::State, moves: &[G::Move]) -> (Side, usize) {
        let Turn::Decide(mover) = self.game.turn(state) else { panic!("no side is to decide in this state") };
        self.appraisal.candidates.clear();
        self.encoder.encode_moves(&self.game, state, moves, &mut self.appraisal.candidates);
        self.appraisal.evaluate(&mut self.engine);
        (mover, self.appraisal.best(0..moves.len(), mover))
    }

    /// `First`'s prospects after each move.
    #[cfg(feature = "viewer")]
    pub(crate) fn estimates(&mut self, state: &G::State, moves: &[G::Move]) -> Vec<Estimate> {
        self.appraise(state, moves);
        (0..moves.len()).map(|index| self.appraisal.estimate(index, Side::First)).collect()
    }

    /// The move that this player would make, and the outputs after it for `First`.
    pub(crate) fn best_outputs(&mut self, state: &G::State, moves: &[G::Move]) -> (G::Move, Outputs) {
        let (_, best) = self.appraise(state, moves);
        (moves[best], self.appraisal.value(best))
    }

    /// The outputs for `First` in a state that a move has led to.
    pub(crate) fn outputs(&mut self, state: &G::State) -> Outputs {
        let candidates = &mut self.appraisal.candidates;
        candidates.clear();
        candidates.begin_decision(|inputs| self.encoder.encode(&self.game, state, inputs));
        candidates.push(Candidate::Open(self.encoder.viewpoint(&self.game, state)), |_| ());
        self.appraisal.evaluate(&mut self.engine);
        self.appraisal.value(0)
    }

    pub(crate) fn head(&self) -> Head {
        self.appraisal.head
    }

    /// `First`'s prospects after the move that this player would make.
    pub(crate) fn best_estimate(&mut self, state: &G::State, moves: &[G::Move]) -> Estimate {
        let (_, best) = self.appraise(state, moves);
        self.appraisal.estimate(best, Side::First)
    }
}

impl<G: Game> Player<G> for NetPlayer<G> {
    fn scores(&mut self, state: &G::State, moves: &[G::Move]) -> Result<Vec<f32>> {
        let (mover, best) = self.appraise(state, moves);
        let points = |index| self.appraisal.estimate(index, mover).points;
        // An estimate above an outright win is the network's error.
        Ok((0..moves.len()).map(|index| points(index).min(points(best))).collect())
    }

    fn choose(&mut self, state: &G::State, moves: &[G::Move], _: &mut Stream) -> Result<usize> {
        Ok(self.appraise(state, moves).1)
    }

    fn fork(&self) -> Box<dyn Player<G>> {
        Box::new(self.clone())
    }
}
