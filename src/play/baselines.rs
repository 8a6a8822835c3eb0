//! The players that need no network.

use super::Player;
use crate::game::Game;
use crate::{Result, Stream};

/// Picks uniformly among the legal moves.
pub(super) struct RandomPlayer;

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
pub(super) struct BaselinePlayer<G: Game> {
    pub game: G,
    pub score: fn(&G, &G::State, G::Move) -> f32,
}

impl<G: Game> Player<G> for BaselinePlayer<G> {
    fn scores(&mut self, state: &G::State, moves: &[G::Move]) -> Result<Vec<f32>> {
        Ok(moves.iter().map(|&mv| (self.score)(&self.game, state, mv)).collect())
    }

    fn fork(&self) -> Box<dyn Player<G>> {
        Box::new(self.clone())
    }
}
