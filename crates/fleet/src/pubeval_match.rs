//! A network's match against pubeval, as a few tasks that share its games.

use std::ops::Range;

use tdlab_core::random::Purpose;
use tdlab_net::Weights;

use super::image::{Image, Record, Results, Work, scratch_words};
use super::layout::{Field, MATCH};
use super::weights::{Size, pack};

/// The one opponent that the device can play.
pub const OPPONENT: &str = "pubeval";

const MOST_TASKS: usize = 16;
const LEAST_GAMES_IN_A_TASK: usize = 64;
const MOST_GAMES_IN_A_ROUND: usize = 2048;

/// It has the seats and the dice of a `tdlab_play::Match` with the same seed.
pub struct PubevalMatch {
    size: Size,
    packed: Vec<f32>,
    seed: u64,
    /// Each task's games that are still to be played.
    unplayed: Vec<Range<usize>>,
    /// The network's points in each game.
    pub points: Vec<i8>,
}

impl PubevalMatch {
    /// The games are rounded up to whole pairs.
    pub fn new(weights: &Weights, seed: u64, games: u64) -> Self {
        let games = games.next_multiple_of(2) as usize;
        let tasks = (games / LEAST_GAMES_IN_A_TASK).clamp(1, MOST_TASKS);
        let share = games.div_ceil(tasks).max(1);
        let firsts = (0..games).step_by(share);
        let unplayed = firsts.map(|first| first..games.min(first + share));
        Self {
            size: Size::of(weights),
            packed: pack(weights),
            seed,
            unplayed: unplayed.collect(),
            points: vec![0; games],
        }
    }

    /// Notes how far its tasks have come in a round.
    pub(super) fn follow(&mut self, records: &[Record]) {
        for (games, record) in self.unplayed.iter_mut().zip(records) {
            games.start += record[Field::Played] as usize;
        }
        self.unplayed.retain(|games| !games.is_empty());
    }

    /// Takes the points of that round's games.
    pub(super) fn unload(&mut self, records: &[Record], results: &Results) {
        for record in records {
            let found = &results.points[record[Field::PointsAt] as usize..];
            let own = &mut self.points[record[Field::FirstGameLow] as usize..];
            for game in 0..record[Field::Played] as usize {
                own[game] = found[game] as i8;
            }
        }
    }
}

impl Work for PubevalMatch {
    fn tasks(&self) -> usize {
        self.unplayed.len()
    }

    fn bytes(&self) -> usize {
        let of_a_task = scratch_words(0) + MOST_GAMES_IN_A_ROUND;
        4 * (self.packed.len() + self.tasks() * of_a_task)
    }

    fn load(&self, image: &mut Image) {
        let mut record = Record::new(MATCH, self.size);
        image.upload_weights(&mut record, &self.packed);
        for games in &self.unplayed {
            let count = games.len().min(MOST_GAMES_IN_A_ROUND);
            record.set_dice(self.seed, Purpose::MatchDice, games.start as u64);
            record[Field::Games] = count as u32;
            image.add_task(record, [], 0);
            record[Field::WeightsToFetch] = 0;
        }
    }
}
