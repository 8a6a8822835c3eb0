//! Finding the games of a match that only repeat earlier ones.
//!
//! Players that use no chance play an opening the same way every time, so its second playing is no
//! new evidence. With dice, or a player that picks at random, a game recurs because it is likely,
//! and leaving it out would bias the mean.

use std::collections::HashSet;
use std::hash::Hasher;

use super::result::{MatchResult, Played, Score};

/// The pairs of games that a match has had so far, with the repeats and without them.
#[derive(Default)]
pub struct Count {
    all: MatchResult,
    /// It means nothing once the repeats are known to be by chance.
    distinct: MatchResult,
    openings: HashSet<[u64; 2]>,
    pairs: HashSet<[[u64; 2]; 2]>,
    /// Such a player changes its play without using chance.
    has_player_that_remembers: bool,
    /// Whether dice have been rolled, or one opening has been played in two ways.
    repeats_are_by_chance: bool,
}

impl Count {
    pub fn new(has_luck_judge: bool, has_player_that_remembers: bool) -> Self {
        let empty = MatchResult {
            luck_adjusted: has_luck_judge.then(Score::default),
            ..MatchResult::default()
        };
        Self {
            all: empty,
            distinct: empty,
            has_player_that_remembers,
            ..Self::default()
        }
    }

    pub fn add(&mut self, pair: &[Played; 2]) {
        self.all.add(pair);
        let (a, b) = (&pair[0].course, &pair[1].course);
        self.repeats_are_by_chance |= a.has_dice || b.has_dice;
        if self.repeats_are_by_chance {
            return;
        }
        let opening = [a.opening.finish(), b.opening.finish()];
        let choices = [a.choices.finish(), b.choices.finish()];
        let is_known_opening = !self.openings.insert(opening);
        if self.pairs.insert([opening, choices]) {
            self.distinct.add(pair);
            self.repeats_are_by_chance = is_known_opening && !self.has_player_that_remembers;
        }
    }

    pub fn result(mut self, counts_repeats: bool) -> MatchResult {
        if counts_repeats || self.repeats_are_by_chance {
            return self.all;
        }
        self.distinct.repeats = self.all.games - self.distinct.games;
        self.distinct
    }
}
