//! What a match comes to. Each pair of games is one observation.

use tdlab_core::game::Side;
use tdlab_core::stats::Sample;

use super::table::Course;
use crate::{Contested, Luck};

/// The first player's results, with one observation for each pair of games.
#[derive(Clone, Copy, Default, PartialEq, Debug)]
pub struct Score {
    /// The share of games won.
    pub wins: Sample,
    /// The share of games won, with a draw as a half.
    pub score: Sample,
    /// Points a game.
    pub points: Sample,
}

/// How a match went for its first player.
#[derive(Clone, Copy, Default, PartialEq, Debug)]
#[non_exhaustive]
pub struct MatchResult {
    /// The games that count, on which all the other figures rest.
    pub games: u64,
    /// Games that do not count, since players that use no chance had played them before.
    pub repeats: u64,
    /// Games that nobody won.
    pub draws: u64,
    /// Those of the draws that had not ended by
    /// [`Game::LONGEST_GAME`](tdlab_core::game::Game::LONGEST_GAME).
    pub endless: u64,
    /// What happened.
    pub raw: Score,
    /// The same with the luck of the dice subtracted, if the match had a judge.
    pub luck_adjusted: Option<Score>,
}

/// One of a pair's two contests, for the first player.
#[derive(Default)]
pub(super) struct Played {
    pub points: i32,
    pub luck: Luck,
    pub course: Course,
}

impl Played {
    /// `contested` is for `First`, and the player sat on `seat`.
    pub fn new(seat: Side, contested: Contested, course: &Course) -> Self {
        let sign = f64::from(seat.sign());
        let (wins, points) = (sign * contested.luck.wins, sign * contested.luck.points);
        Self {
            points: contested.points * i32::from(seat.sign()),
            luck: Luck { wins, points },
            course: course.clone(),
        }
    }
}

impl MatchResult {
    /// From the first player's points in each game of whole pairs.
    #[doc(hidden)]
    pub fn of_games(points: &[i8]) -> Self {
        let mut result = Self::default();
        for pair in points.as_chunks::<2>().0 {
            result.add(&pair.map(|points| Played {
                points: points.into(),
                ..Played::default()
            }));
        }
        result
    }

    pub(super) fn add(&mut self, pair: &[Played; 2]) {
        let mean = |of: &dyn Fn(&Played) -> f64| (of(&pair[0]) + of(&pair[1])) / 2.0;
        let wins = mean(&|game| f64::from(game.points > 0));
        let points = mean(&|game| game.points.into());
        let score = mean(&|game| f64::from(game.points.signum() + 1) / 2.0);
        for game in pair {
            self.games += 1;
            self.draws += u64::from(game.points == 0);
            self.endless += u64::from(game.course.was_endless);
        }
        self.raw.wins.add(wins);
        self.raw.score.add(score);
        self.raw.points.add(points);
        if let Some(adjusted) = &mut self.luck_adjusted {
            adjusted.wins.add(wins - mean(&|game| game.luck.wins));
            adjusted.score.add(score - mean(&|game| game.luck.wins));
            adjusted.points.add(points - mean(&|game| game.luck.points));
        }
    }

    /// All the games that were played, the repeats included.
    pub fn played(&self) -> u64 {
        self.games + self.repeats
    }

    /// The share of games that nobody won.
    pub fn draw_rate(&self) -> f64 {
        self.draws as f64 / self.games as f64
    }
}
