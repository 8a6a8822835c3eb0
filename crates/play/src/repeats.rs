//! Finding the games of a match that only repeat earlier ones.
//!
//! Players that use no chance play an opening the same way every time, so its second playing is no
//! new evidence. With dice, or a player that picks at random, a game recurs because it is likely,
//! and leaving it out would bias the mean.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hasher};

/// Enough of how a game went to tell it from any other, unless dice were rolled in it.
#[derive(Clone, Default)]
pub struct Course {
    opening: DefaultHasher,
    choices: DefaultHasher,
    has_dice: bool,
}

impl Course {
    /// Notes a start or a random move that the match has dealt, by its index.
    pub fn dealt(&mut self, index: usize) -> usize {
        self.opening.write_usize(index);
        index
    }

    /// Notes a move that a player has chosen, by its index.
    pub fn chosen(&mut self, index: usize) -> usize {
        if !self.has_dice {
            self.choices.write_usize(index);
        }
        index
    }

    pub fn note_roll(&mut self) {
        self.has_dice = true;
    }
}

/// The pairs of games that a match has had so far.
#[derive(Default)]
pub(super) struct Repeats {
    openings: HashSet<[u64; 2]>,
    pairs: HashSet<[[u64; 2]; 2]>,
    /// Such a player changes its play without using chance.
    has_player_that_remembers: bool,
    are_by_chance: bool,
}

impl Repeats {
    pub fn new(has_player_that_remembers: bool) -> Self {
        Self {
            has_player_that_remembers,
            ..Self::default()
        }
    }

    /// Notes a pair, and says whether it is the first of its kind. That means nothing once
    /// [`Repeats::are_by_chance`].
    pub fn is_new(&mut self, pair: [&Course; 2]) -> bool {
        self.are_by_chance |= pair.iter().any(|game| game.has_dice);
        if self.are_by_chance {
            return false;
        }
        let opening = pair.map(|game| game.opening.finish());
        let is_new = self
            .pairs
            .insert([opening, pair.map(|game| game.choices.finish())]);
        let is_known_opening = !self.openings.insert(opening);
        self.are_by_chance = is_new && is_known_opening && !self.has_player_that_remembers;
        is_new
    }

    /// Whether dice have been rolled, or one opening has been played in two ways.
    pub fn are_by_chance(&self) -> bool {
        self.are_by_chance
    }
}
