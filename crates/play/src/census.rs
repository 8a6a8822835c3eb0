//! How long a game's random games are, and how many choices their turns offer.

use rayon::prelude::*;
use tdlab_core::Result;
use tdlab_core::game::{Playable, Turn};
use tdlab_core::stats::Tally;

use super::{Table, load_player};

#[derive(Default)]
pub struct Census {
    /// For each game.
    pub turns: Tally,
    /// A round is one turn for each side.
    pub rounds: Tally,
    /// For each turn, the complete moves to choose from.
    pub branching: Tally,
    /// Games won by `First`, won by `Second` and drawn.
    pub results: [u64; 3],
}

impl Census {
    /// Has the game's `random` play itself.
    pub fn take<G: Playable>(
        game: &G,
        games: u64,
        seed: u64,
        after_each_game: impl Fn() + Sync,
    ) -> Result<Self> {
        let random = load_player(game, "random")?;
        let count = |census: Result<Self>, number| {
            let (mut census, mut moves, mut turns) = (census?, Vec::new(), 0u64);
            let points = Table {
                opening: 0,
                ..Table::new(game, [&*random; 2])
            }
            .play(seed, number, |state, _| {
                if let Turn::Decide(_) = game.turn(state) {
                    game.moves(state, &mut moves);
                    game.branching(state, &moves).inspect(|&ways| {
                        census.branching.add(ways);
                        turns += 1;
                    });
                }
            })?;
            after_each_game();
            census.turns.add(turns);
            census.rounds.add(turns.div_ceil(2));
            census.results[if points == 0 {
                2
            } else {
                usize::from(points < 0)
            }] += 1;
            Ok(census)
        };
        (0..games)
            .into_par_iter()
            .fold(|| Ok(Self::default()), count)
            .try_reduce(Self::default, |a, b| Ok(a.merge(b)))
    }

    fn merge(self, other: Self) -> Self {
        Self {
            turns: self.turns.merge(other.turns),
            rounds: self.rounds.merge(other.rounds),
            branching: self.branching.merge(other.branching),
            results: std::array::from_fn(|at| self.results[at] + other.results[at]),
        }
    }
}
