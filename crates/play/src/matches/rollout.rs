//! Playing a position out many times, to settle what a network can only estimate.

use rayon::prelude::*;
use tdlab_core::Result;
use tdlab_core::game::{Game, Player, Side};
use tdlab_core::stats::Sample;

use crate::{NetPlayer, Table};

/// The dice of every rollout, so that the plays of one roll are compared on the same ones.
const SEED: u64 = 1;

/// Games in which `player` plays both sides, less the luck that `judge` sees.
pub struct Rollout<'a, G: Game> {
    pub game: &'a G,
    pub player: &'a dyn Player<G>,
    pub judge: &'a NetPlayer<G>,
    pub games: u64,
}

impl<G: Game> Rollout<'_, G> {
    /// `side`'s points from `state`.
    pub fn play(
        &self,
        state: &G::State,
        side: Side,
        after_each_game: impl Fn() + Sync,
    ) -> Result<Sample> {
        let seat = || {
            let mut table = Table::new(self.game, [self.player; 2]);
            table.start = state.clone();
            table.opening = 0;
            (table, self.judge.clone())
        };
        let play = |(table, judge): &mut (Table<G>, NetPlayer<G>), number| {
            let mut luck = 0.0;
            let points = table.play(SEED, number, &mut |state, mv| {
                luck += judge.luck(state, mv).points
            })?;
            after_each_game();
            Ok((f64::from(points) - luck) * f64::from(side.sign()))
        };
        let games = (0..self.games).into_par_iter().map_init(seat, play);
        let results: Vec<f64> = games.collect::<Result<_>>()?;
        Ok(results.into_iter().collect())
    }
}
