//! How long a game's random games are, and how many choices their turns offer.

use rayon::prelude::*;
use tdlab_core::Result;
use tdlab_core::game::{Playable, Turn};
use tdlab_core::stats::Tally;

use crate::{Table, load_player};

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
        after_each_game: &(dyn Fn() + Sync),
    ) -> Result<Self> {
        let random = load_player(game, "random")?;
        Self::in_parallel(games, &|census, number| {
            let mut table = Table::new(game, [&*random; 2]);
            table.opening = 0;
            let (mut moves, mut turns) = (Vec::new(), 0u64);
            let points = table.play(seed, number, &mut |state, _| {
                let Turn::Decide(_) = game.turn(state) else {
                    return;
                };
                game.moves(state, &mut moves);
                if let Some(ways) = game.branching(state, &moves) {
                    census.branching.add(ways);
                    turns += 1;
                }
            })?;
            after_each_game();
            census.turns.add(turns);
            census.rounds.add(turns.div_ceil(2));
            match points {
                1.. => census.results[0] += 1,
                ..0 => census.results[1] += 1,
                0 => census.results[2] += 1,
            }
            Ok(())
        })
    }

    fn in_parallel(
        games: u64,
        add_game: &(dyn Fn(&mut Self, u64) -> Result<()> + Sync),
    ) -> Result<Self> {
        let add = |mut census: Self, number| add_game(&mut census, number).map(|()| census);
        let shares = (0..games).into_par_iter().try_fold(Self::default, add);
        shares.try_reduce(Self::default, |a, b| Ok(a.merge(b)))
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
