//! A network's match against pubeval, as a few tasks that share its games.

use std::iter::repeat_n;
use std::ops::Range;

use tdlab_core::random::Purpose;
use tdlab_net::Weights;

use super::image::{Image, Record, Work, scratch_words};
use super::layout::{Field, MATCH};
use super::weights::Size;

/// The one opponent that the device can play.
pub const OPPONENT: &str = "pubeval";

const MOST_TASKS: usize = 16;
const LEAST_GAMES_IN_A_TASK: usize = 64;
const MOST_GAMES_IN_A_ROUND: usize = 2048;

/// It has the seats and the dice of a `tdlab_play::Match` with the same seed.
pub struct PubevalMatch {
    weights: Weights,
    seed: u64,
    /// Each task's games that are still to be played.
    unplayed: Vec<Range<usize>>,
    /// The network's points in each game.
    pub points: Vec<i8>,
}

impl PubevalMatch {
    /// The games are rounded up to whole pairs.
    pub fn new(weights: Weights, seed: u64, games: u64) -> Self {
        let games = games.next_multiple_of(2) as usize;
        let tasks = (games / LEAST_GAMES_IN_A_TASK).clamp(1, MOST_TASKS);
        let share = games.div_ceil(tasks).max(1);
        let firsts = (0..games).step_by(share);
        let unplayed = firsts.map(|first| first..games.min(first + share));
        Self {
            weights,
            seed,
            unplayed: unplayed.collect(),
            points: vec![0; games],
        }
    }

    pub(super) fn unload(&mut self, records: &[Record], image: &Image) {
        for (games, record) in self.unplayed.iter_mut().zip(records) {
            let start = record[Field::GamesAt] as usize;
            let results = &image.games[start..][..record[Field::Played] as usize];
            for (points, &result) in self.points[games.start..].iter_mut().zip(results) {
                *points = result as i8;
            }
            games.start += results.len();
        }
        self.unplayed.retain(|games| !games.is_empty());
    }
}

impl Work for PubevalMatch {
    fn tasks(&self) -> usize {
        self.unplayed.len()
    }

    fn bytes(&self) -> usize {
        let of_a_task = scratch_words(0) + MOST_GAMES_IN_A_ROUND;
        4 * (Size::of(&self.weights).numbers() + self.tasks() * of_a_task)
    }

    fn load(&self, image: &mut Image) {
        let mut record = Record::new(MATCH, &self.weights);
        record[Field::WeightsAt] = image.add_weights(&self.weights);
        for games in &self.unplayed {
            let count = games.len().min(MOST_GAMES_IN_A_ROUND);
            record.set_dice(self.seed, Purpose::MatchDice, games.start as u64);
            record[Field::Games] = count as u32;
            image.add_task(record, repeat_n(0, count), 0);
        }
    }
}
