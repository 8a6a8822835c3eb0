//! What a game is played for: points, money with the cube, or a match at some score.

use std::fmt;
use std::str::FromStr;

use tdlab_core::error::refuse;
use tdlab_core::game::Side;
use tdlab_core::{Error, Result};

use super::{Cube, match_equity};

/// The default is what self-play trains on: points, with no thought for the cube.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Terms {
    /// Whether the players reckon with the cube when they move their checkers.
    pub has_cube: bool,
    /// For money: gammons count only once the cube has been turned.
    pub has_jacoby_rule: bool,
    /// The points that win the match, or 0 for money.
    pub length: u8,
    /// Each side's points before this game. Both are less than `length`, or 0 for money.
    pub score: [u8; 2],
    /// The game after a side first comes within a point of winning, in which nobody may double.
    pub is_crawford_game: bool,
    /// How often the cube may be doubled, if an ID or a file says. Like `allows_beavers`, it is not
    /// written in records.
    pub cube_limit: Option<u8>,
    /// For money: a side that is doubled may turn the cube again, and keep it.
    pub allows_beavers: bool,
}

/// GNU Backgammon's limit, 4096.
const USUAL_CUBE_LIMIT: u8 = 12;
/// Some programs write an endless session as a match of 999 points, or of 9,999.
const ENDLESS: u32 = 999;

impl Terms {
    pub const MONEY: Self = Self {
        has_cube: true,
        has_jacoby_rule: false,
        length: 0,
        score: [0; 2],
        is_crawford_game: false,
        cube_limit: None,
        allows_beavers: false,
    };
    pub const LONGEST_JUDGED_MATCH: u8 = match_equity::REACH;

    /// A match's first game.
    pub fn match_to(length: u8) -> Self {
        Self {
            length,
            ..Self::MONEY
        }
    }

    /// From a file or an ID.
    pub fn stated(length: u32, score: [u32; 2], is_crawford_game: bool) -> Result<Self, String> {
        let is_far_from_end = length.saturating_sub(score[0].max(score[1])) > u8::MAX.into();
        if length == 0 || length >= ENDLESS && is_far_from_end {
            return Ok(Self::MONEY);
        }
        let short_length = u8::try_from(length)
            .map_err(|_| format!("a match to {length} is over the limit of 255 points"))?;
        let [white, black] = score;
        if white.max(black) >= length {
            return Err(format!("a match to {length} is over at {white}–{black}"));
        }
        let mut terms = Self::match_to(short_length);
        terms.score = [white as u8, black as u8];
        terms.is_crawford_game = is_crawford_game && terms.is_match_point_for_one_side();
        Ok(terms)
    }

    pub fn is_match(self) -> bool {
        self.length > 0
    }

    /// The points that a side still needs.
    pub fn away(self, side: Side) -> i32 {
        i32::from(self.length) - i32::from(self.score[side.index()])
    }

    fn most_away(self) -> i32 {
        self.away(Side::First).max(self.away(Side::Second))
    }

    fn is_match_point(self) -> bool {
        Side::BOTH.iter().any(|&side| self.away(side) == 1)
    }

    pub fn is_match_point_for_one_side(self) -> bool {
        self.is_match_point() && self.score[0] != self.score[1]
    }

    /// The score once White has won `points`, or Black has if they are negative.
    pub fn score_after(self, points: i32) -> [u32; 2] {
        let [white, black] = self.score.map(u32::from);
        let won = points.unsigned_abs();
        if points > 0 {
            [white + won, black]
        } else {
            [white, black + won]
        }
    }

    /// The terms of the match's next game, if it has one.
    pub fn after(self, points: i32) -> Option<Self> {
        let (length, score) = (self.length.into(), self.score_after(points));
        let mut next = Self::stated(length, score, !self.is_match_point()).ok()?;
        next.has_cube = self.has_cube;
        next.cube_limit = self.cube_limit;
        self.is_match().then_some(next)
    }

    /// Whether the match equity table reaches this score.
    pub fn is_judged_by_score(self) -> bool {
        self.is_match() && self.most_away() <= match_equity::REACH.into()
    }

    /// No advice may be given at a score that the match equity table does not reach.
    pub fn check_can_be_judged(self) -> Result<()> {
        if self.is_match() && !self.is_judged_by_score() {
            let (away, reach) = (self.most_away(), match_equity::REACH);
            refuse!(
                "a side needs {away} more points, and the match equity table ends at {reach} away"
            );
        }
        Ok(())
    }

    /// What winning `points` is worth to a side, or losing them if they are negative. For money
    /// that is the points themselves, and in a match it runs from −1 for losing the match to 1 for
    /// winning it.
    pub fn worth(self, side: Side, points: i32) -> f32 {
        if !self.is_judged_by_score() {
            return points as f32;
        }
        let away = self.away(side) - points.max(0);
        let opponent_away = self.away(side.opponent()) + points.min(0);
        2.0 * match_equity::chance(away, opponent_away, self.is_match_point()) - 1.0
    }

    /// A side's worth as an equity, on which winning the cube's value is 1 and losing it −1.
    pub fn normalise(self, side: Side, cube: Cube, worth: f32) -> f32 {
        let won = self.worth(side, cube.value());
        let lost = self.worth(side, -cube.value());
        (2.0 * worth - (won + lost)) / (won - lost)
    }

    #[inline]
    pub fn counts_gammons(self, cube: Cube) -> bool {
        !self.has_jacoby_rule || cube.owner.is_some()
    }

    /// How many more times the cube may be turned.
    pub fn doublings_left(self, cube: Cube) -> u8 {
        let limit = self.cube_limit.unwrap_or(USUAL_CUBE_LIMIT);
        limit.saturating_sub(cube.doublings)
    }

    pub fn lets_double(self, side: Side, cube: Cube) -> bool {
        cube.owner != Some(side.opponent())
            && self.doublings_left(cube) > 0
            && !self.is_crawford_game
    }

    /// Whether a side may double, and has a use for the extra points.
    pub fn is_cube_live_for(self, side: Side, cube: Cube) -> bool {
        let is_dead = self.is_match() && self.away(side) <= cube.value();
        self.has_cube && self.lets_double(side, cube) && !is_dead
    }
}

/// As game records have them: `money, Jacoby rule` or `match to 7, 6-2, Crawford game`.
impl fmt::Display for Terms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.length {
            0 => write!(f, "money")?,
            length => write!(f, "match to {length}, {}-{}", self.score[0], self.score[1])?,
        }
        let rule = |holds, words| if holds { words } else { "" };
        f.write_str(rule(self.is_crawford_game, ", Crawford game"))?;
        f.write_str(rule(self.has_jacoby_rule, ", Jacoby rule"))?;
        f.write_str(rule(!self.has_cube, ", no cube"))
    }
}

impl FromStr for Terms {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let words = text.split([' ', ',', '-']);
        let numbers: Vec<u32> = words.filter_map(|word| word.parse().ok()).collect();
        let mut terms = Self::MONEY;
        if let [length, white, black] = numbers[..] {
            let is_crawford_game = text.contains("Crawford");
            terms = Self::stated(length, [white, black], is_crawford_game).map_err(Error::Input)?;
        } else {
            terms.has_jacoby_rule = text.contains("Jacoby");
        }
        terms.has_cube = !text.contains("no cube");
        if terms.to_string() != text {
            refuse!(
                "`{text}` is not like `money, Jacoby rule` or `match to 7, 6-2, Crawford game`"
            );
        }
        Ok(terms)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_match_has_one_crawford_game_and_ends_at_its_length() {
        let mut terms = Terms::match_to(5);
        for (points, expected) in [
            (-2, "match to 5, 0-2"),
            (4, "match to 5, 4-2, Crawford game"),
            (-1, "match to 5, 4-3"),
            (-1, "match to 5, 4-4"),
        ] {
            terms = terms.after(points).unwrap();
            assert_eq!(terms.to_string(), expected);
            assert_eq!(expected.parse().ok(), Some(terms));
        }
        assert!(Terms::match_to(2).after(-1).unwrap().is_crawford_game);
        assert_eq!([terms.after(1), terms.after(-6)], [None; 2]);
        assert_eq!(Terms::MONEY.after(1), None);
    }

    #[test]
    fn a_result_is_worth_the_tables_chance_at_the_next_score() {
        let chance = |terms: &str, points| {
            (terms.parse::<Terms>().unwrap().worth(Side::Second, points) + 1.0) / 2.0
        };
        // Black reaches the Crawford game, or else has just survived it.
        assert!((chance("match to 5, 3-3", 1) - 0.67736).abs() < 1e-6);
        assert!((chance("match to 5, 4-2, Crawford game", 1) - 0.48803).abs() < 1e-6);
        assert_eq!(chance("match to 5, 3-3", 2), 1.0);
        assert_eq!(chance("match to 5, 3-3", -4), 0.0);
        assert!(Terms::match_to(25).check_can_be_judged().is_ok());
        assert!(Terms::match_to(26).check_can_be_judged().is_err());
    }

    #[test]
    fn impossible_terms_are_refused() {
        let matches = ["match to 5, 5-0", "match to 5, 0-0, Crawford game"];
        for text in matches.into_iter().chain(["money, Jacobi rule", ""]) {
            assert!(text.parse::<Terms>().is_err(), "{text}");
        }
    }
}
