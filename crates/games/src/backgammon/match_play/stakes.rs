//! Playing with the cube: for money, or in matches to so many points with the Crawford rule.

use tdlab_any_game::{AnyPlayer, MatchRules};
use tdlab_core::Result;
use tdlab_play::{Contest, Contested, Luck, MatchResult, NetPlayer, Table};

use crate::backgammon::cube::luck;
use crate::backgammon::rules::{Backgammon, Move, Position, Terms};

/// More than any match has, so that each game of each match has dice of its own.
const MOST_GAMES: u64 = 2 * Terms::LONGEST_JUDGED_MATCH as u64;

/// What a game is played for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stakes {
    NoCube,
    Money,
    MatchTo(u8),
}

impl Stakes {
    /// [`AnyGame::play`](tdlab_any_game::AnyGame::play) for these stakes. A whole match counts as
    /// one of its games.
    pub fn play(
        self,
        players: [&AnyPlayer; 2],
        rules: MatchRules,
        go_on: &mut dyn FnMut(u64) -> bool,
    ) -> Result<MatchResult> {
        let series = rules.between(&Backgammon, players);
        let with_cube = Position::start().with_cube();
        match self {
            Self::NoCube => series.play_while(go_on),
            Self::Money => series.starting_from(with_cube).play_while(go_on),
            Self::MatchTo(length) => series.contest(&MatchTo { length }).play_while(go_on),
        }
    }
}

pub(super) struct MatchTo {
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

        loop {
            table.start = Position::start().under(terms);
            let points = table.play(seed, dice, &mut |position, mv| {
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
            terms = next;
            dice += 1;
        }
    }
}
