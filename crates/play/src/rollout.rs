//! Playing a position out many times, to settle what a network can only estimate.

use rayon::prelude::*;
use tdlab_core::Result;
use tdlab_core::game::{Game, Player, Side};
use tdlab_core::stats::Sample;

use super::{NetPlayer, Table};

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
        let &Self {
            game,
            player,
            judge,
            games,
        } = self;
        let seat = || {
            (
                Table {
                    start: state.clone(),
                    opening: 0,
                    ..Table::new(game, [player; 2])
                },
                judge.clone(),
            )
        };
        let play = |(table, judge): &mut (Table<G>, NetPlayer<G>), number| {
            let mut luck = 0.0;
            let points = table.play(SEED, number, &mut |state, mv| {
                luck += judge.luck(state, mv).points
            })?;
            after_each_game();
            Ok((f64::from(points) - luck) * f64::from(side.sign()))
        };
        let results: Vec<f64> = (0..games)
            .into_par_iter()
            .map_init(seat, play)
            .collect::<Result<_>>()?;
        Ok(results.into_iter().collect())
    }
}

#[cfg(test)]
mod tests {
    use tdlab_games::backgammon::{Backgammon, Position};

    use super::*;
    use crate::load_net;

    #[test]
    fn a_bear_off_rolls_out_to_the_tables_value() {
        let net = load_net(&Backgammon, "champion").unwrap();
        let position = Position::from_id("2wYAAGy7AQAAAA").unwrap();
        let expected = 2.0 * f64::from(Backgammon.known_chance(&position).unwrap()) - 1.0;
        let rollout = Rollout {
            game: &Backgammon,
            player: &net,
            judge: &net,
            games: 400,
        };
        let found = rollout.play(&position, Side::First, || ()).unwrap();
        assert!(
            expected.abs() < 0.99 && (found.mean() - expected).abs() < 0.01,
            "{found:?} for {expected}"
        );
    }
}
