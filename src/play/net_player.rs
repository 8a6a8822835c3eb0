//! A trained network as a player.

use std::sync::Arc;

use super::{Appraisal, Player};
use crate::Stream;
use crate::game::{Encoder, Game, Side, Turn};
use crate::net::{Checkpoint, CpuEngine, Estimate, Snapshot};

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

    /// `First`'s prospects after the move that this player would make.
    pub(crate) fn best_estimate(&mut self, state: &G::State, moves: &[G::Move]) -> Estimate {
        let (_, best) = self.appraise(state, moves);
        self.appraisal.estimate(best, Side::First)
    }
}

impl<G: Game> Player<G> for NetPlayer<G> {
    fn scores(&mut self, state: &G::State, moves: &[G::Move]) -> Vec<f32> {
        let (mover, best) = self.appraise(state, moves);
        let points = |index| self.appraisal.estimate(index, mover).points;
        // An estimate above an outright win is the network's error.
        (0..moves.len()).map(|index| points(index).min(points(best))).collect()
    }

    fn choose(&mut self, state: &G::State, moves: &[G::Move], _: &mut Stream) -> usize {
        self.appraise(state, moves).1
    }

    fn fork(&self) -> Box<dyn Player<G>> {
        Box::new(self.clone())
    }
}
