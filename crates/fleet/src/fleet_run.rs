//! One run's training, as a task.

use std::sync::Arc;
use std::time::Duration;

use tdlab_core::random::Purpose;
use tdlab_learn::{Average, LearnerConfig, Loss, TrainerState};

use super::image::{Image, Record, Results, Work, scratch_words};
use super::layout::*;
use super::weights::{Size, pack, unpack};

/// Each game's settings are sent ahead, and this bounds how many.
const MOST_GAMES_IN_A_ROUND: u64 = 2048;
/// The plies that a λ-return's history holds at first. It doubles whenever a game outgrows it.
const FIRST_HISTORY_LENGTH: u32 = 512;

pub struct FleetRun {
    learner: LearnerConfig,
    average: Option<Average>,
    size: Size,
    /// [`TRACES`] or [`LAMBDA_RETURN`].
    kind: u32,
    total_games: u64,
    seed: u64,
    /// As of the end of its latest round.
    pub(super) games: u64,
    plies: u64,
    /// The weights and any running mean, as they were last read back.
    packed: Arc<[f32]>,
    /// Where the round before has newer ones, until those are read back too.
    on_device: Option<u32>,
    /// It trains no further than this for now.
    pub(super) until: u64,
    pub(super) history_length: u32,
}

/// How far a training has come.
pub struct Update {
    pub games: u64,
    plies: u64,
    packed: Arc<[f32]>,
    /// Its share of the device's time since the last update. A round's time is divided equally
    /// among its tasks.
    pub share: Duration,
}

impl Update {
    /// This is left to the run's own thread, so that the dispatcher can go on feeding the device.
    pub fn apply_to(&self, state: &mut TrainerState) {
        unpack(&self.packed, &mut state.weights);
        if let Some(average) = &mut state.average {
            unpack(&self.packed[self.packed.len() / 2..], &mut average.mean);
        }
        (state.games, state.plies) = (self.games, self.plies);
    }
}

impl FleetRun {
    pub fn new(state: &TrainerState, learner: &LearnerConfig, total_games: u64, seed: u64) -> Self {
        let (kind, history_length) = match learner.method.as_str() {
            "traces" => (TRACES, 2),
            _ => (LAMBDA_RETURN, FIRST_HISTORY_LENGTH),
        };
        let mut packed = pack(&state.weights);
        if let Some(average) = &state.average {
            packed.extend(pack(&average.mean));
        }
        Self {
            learner: learner.clone(),
            average: state.average.clone(),
            size: Size::of(&state.weights),
            kind,
            total_games,
            seed,
            games: state.games,
            plies: state.plies,
            packed: packed.into(),
            on_device: None,
            until: total_games,
            history_length,
        }
    }

    fn trace_numbers(&self) -> usize {
        match self.kind {
            TRACES => self.size.outputs * self.size.numbers(),
            _ => 0,
        }
    }

    /// The host works the schedules out, in the same precision as for every other device.
    fn settings_of_game(&self, played: u64) -> [u32; GAME_WORDS as usize] {
        let rates = self.learner.rates(played, self.total_games);
        let average = self.average.as_ref();
        let mean_share = average.and_then(|average| average.share_after(played + 1));
        let mut words = [0; GAME_WORDS as usize];
        words[ALPHA as usize] = (rates.alpha as f32).to_bits();
        words[LAMBDA as usize] = (rates.lambda as f32).to_bits();
        words[EXPLORATION as usize] = (rates.exploration * f64::from(1u32 << 31)).ceil() as u32;
        words[MEAN_SHARE as usize] = mean_share.map_or(0, f32::to_bits);
        words
    }

    /// Notes how far its task has come in a round. That must be between two games.
    pub(super) fn follow(&mut self, record: &Record) {
        self.games += u64::from(record[Field::Played]);
        self.plies += u64::from(record[Field::Plies]);
        self.on_device = Some(record[Field::WeightsAt]);
        if record[Field::Phase] == OUT_OF_HISTORY {
            self.history_length *= 2;
        }
    }

    /// Takes the weights that it had at the end of that round.
    pub(super) fn unload(&mut self, record: &Record, results: &Results, share: Duration) -> Update {
        self.packed = results.weights[&record[Field::WeightsAt]].clone();
        self.on_device = None;
        Update {
            games: self.games,
            plies: self.plies,
            packed: self.packed.clone(),
            share,
        }
    }
}

impl Work for FleetRun {
    fn tasks(&self) -> usize {
        1
    }

    fn bytes(&self) -> usize {
        let games = MOST_GAMES_IN_A_ROUND as usize * GAME_WORDS as usize;
        4 * (self.packed.len() + self.trace_numbers() + scratch_words(self.history_length) + games)
    }

    fn load(&self, image: &mut Image) {
        let learner = &self.learner;
        let games = self.games..self.until.min(self.games + MOST_GAMES_IN_A_ROUND);
        let mut record = Record::new(self.kind, self.size);
        record.set_dice(self.seed, Purpose::TrainingDice, games.start);
        record[Field::Games] = (games.end - games.start) as u32;
        record[Field::IsLossSquared] = u32::from(learner.loss == Loss::Squared);
        record[Field::Discount] = (learner.discount as f32).to_bits();
        record[Field::RandomOpening] = learner.random_opening;
        record[Field::HistoryLength] = self.history_length;
        match self.on_device {
            Some(place) => image.carry_weights_over(&mut record, place, self.packed.len()),
            None => image.upload_weights(&mut record, &self.packed),
        }
        let settings = games.flat_map(|played| self.settings_of_game(played));
        image.add_task(record, settings, self.trace_numbers());
    }
}
