//! The players that need no network.

use tdlab_core::game::{Baseline, Game, Pick, Player, Side};
use tdlab_core::{Result, Stream};

use super::choosing::pick;

/// Picks uniformly among the legal moves.
pub struct RandomPlayer;

impl<G: Game> Player<G> for RandomPlayer {
    fn scores(&mut self, _: &G::State, moves: &[G::Move]) -> Result<Vec<f32>> {
        Ok(vec![0.0; moves.len()])
    }

    fn choose(&mut self, _: &G::State, moves: &[G::Move], stream: &mut Stream) -> Result<usize> {
        Ok(stream.below(moves.len()))
    }

    fn fork(&self) -> Box<dyn Player<G>> {
        Box::new(Self)
    }
}

#[derive(Clone)]
pub struct BaselinePlayer<G: Game> {
    pub game: G,
    pub baseline: Baseline<G>,
}

impl<G: Game> Player<G> for BaselinePlayer<G> {
    fn scores(&mut self, state: &G::State, moves: &[G::Move]) -> Result<Vec<f32>> {
        let score = |&mv| (self.baseline.score)(&self.game, state, mv);
        Ok(moves.iter().map(score).collect())
    }

    fn choose(
        &mut self,
        state: &G::State,
        moves: &[G::Move],
        stream: &mut Stream,
    ) -> Result<usize> {
        if let (Some(shortcut), Pick::FirstBest) = (self.baseline.shortcut, self.baseline.pick) {
            return Ok(shortcut(&self.game, state, moves));
        }
        let scores = self.scores(state, moves)?;
        Ok(pick(self.baseline.pick, &scores, stream))
    }

    fn handicap(&self, side: Side) -> Option<G::Move> {
        self.baseline.handicap.map(|handicap| handicap(side))
    }

    fn fork(&self) -> Box<dyn Player<G>> {
        Box::new(self.clone())
    }
}
