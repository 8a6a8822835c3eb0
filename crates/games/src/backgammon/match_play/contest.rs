//! A match to so many points, with the cube and the Crawford rule.

use tdlab_core::Result;
use tdlab_play::{Contest, Contested, Luck, NetPlayer, Table};

use crate::backgammon::{Backgammon, Move, Position, Terms, luck};

/// More than any match has, so that each game of each match has dice of its own.
const MOST_GAMES: u64 = 2 * Terms::LONGEST_JUDGED_MATCH as u64;

pub struct MatchTo {
    pub length: u8,
}

impl Contest<Backgammon> for MatchTo {
    /// The match counts as one point, whatever its final score.
    fn play(
        &self,
        table: &mut Table<Backgammon>,
        mut judge: Option<&mut NetPlayer<Backgammon>>,
        seed: u64,
        number: u64,
    ) -> Result<Contested> {
        let mut terms = Terms::match_to(self.length);
        let mut dice = number * MOST_GAMES;
        let mut luck = 0.0;
        table.has_cube = true;
        loop {
            table.start = Position::start().under(terms);
            let points = table.play(seed, dice, |position, mv| {
                if let (Some(judge), Move::Roll(..)) = (judge.as_deref_mut(), mv) {
                    luck += f64::from(luck::of_roll(judge, position, mv));
                }
            })?;
            let Some(next) = terms.after(points) else {
                return Ok(Contested {
                    points: points.signum(),
                    luck: Luck {
                        wins: luck / 2.0,
                        points: luck,
                    },
                });
            };
            (terms, dice) = (next, dice + 1);
        }
    }
}
