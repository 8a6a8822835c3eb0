//! One run's training, as a task.

use tdlab_core::random::Purpose;
use tdlab_learn::{LearnerConfig, Loss, TrainerState};

use super::image::{Image, Record, Work, scratch_words};
use super::layout::*;
use super::weights::{Size, unpack};

/// Each game's settings are sent ahead, and this bounds how many.
const MOST_GAMES_IN_A_ROUND: u64 = 2048;
/// The plies that a λ-return's history holds at first. It doubles whenever a game outgrows it.
const FIRST_HISTORY_LENGTH: u32 = 512;

pub struct FleetRun {
    pub state: TrainerState,
    learner: LearnerConfig,
    /// [`TRACES`] or [`LAMBDA_RETURN`].
    kind: u32,
    total_games: u64,
    seed: u64,
    /// It trains no further than this for now.
    pub(super) until: u64,
    pub(super) history_length: u32,
}

impl FleetRun {
    pub fn new(state: TrainerState, learner: &LearnerConfig, total_games: u64, seed: u64) -> Self {
        let (kind, history_length) = match learner.method.as_str() {
            "traces" => (TRACES, 2),
            _ => (LAMBDA_RETURN, FIRST_HISTORY_LENGTH),
        };
        Self {
            state,
            learner: learner.clone(),
            kind,
            total_games,
            seed,
            until: total_games,
            history_length,
        }
    }

    fn trace_numbers(&self) -> usize {
        let size = Size::of(&self.state.weights);
        match self.kind {
            TRACES => size.outputs * size.numbers(),
            _ => 0,
        }
    }

    /// The host works the schedules out, in the same precision as for every other device.
    fn settings_of_game(&self, played: u64) -> [u32; GAME_WORDS as usize] {
        let rates = self.learner.rates(played, self.total_games);
        let average = self.state.average.as_ref();
        let mean_share = average.and_then(|average| average.share_after(played + 1));
        let mut words = [0; GAME_WORDS as usize];
        words[ALPHA as usize] = (rates.alpha as f32).to_bits();
        words[LAMBDA as usize] = (rates.lambda as f32).to_bits();
        words[EXPLORATION as usize] = (rates.exploration * f64::from(1u32 << 31)).ceil() as u32;
        words[MEAN_SHARE as usize] = mean_share.map_or(0, f32::to_bits);
        words
    }

    /// Takes over what its task has done. That must be between two games.
    pub(super) fn unload(&mut self, record: &Record, image: &Image) {
        let state = &mut self.state;
        let packed = &image.weights[4 * record[Field::WeightsAt] as usize..];
        unpack(packed, &mut state.weights);
        if let Some(average) = &mut state.average {
            let start = Size::of(&state.weights).numbers();
            unpack(&packed[start..], &mut average.mean);
        }
        state.games += u64::from(record[Field::Played]);
        state.plies += u64::from(record[Field::Plies]);
        if record[Field::Phase] == OUT_OF_HISTORY {
            self.history_length *= 2;
        }
    }
}

impl Work for FleetRun {
    fn tasks(&self) -> usize {
        1
    }

    fn bytes(&self) -> usize {
        let copies = 1 + usize::from(self.state.average.is_some());
        let weights = copies * Size::of(&self.state.weights).numbers();
        let games = MOST_GAMES_IN_A_ROUND as usize * GAME_WORDS as usize;
        4 * (weights + self.trace_numbers() + scratch_words(self.history_length) + games)
    }

    fn load(&self, image: &mut Image) {
        let Self { state, learner, .. } = self;
        let games = state.games..self.until.min(state.games + MOST_GAMES_IN_A_ROUND);
        let mut record = Record::new(self.kind, &state.weights);
        record.set_dice(self.seed, Purpose::TrainingDice, games.start);
        record[Field::Games] = (games.end - games.start) as u32;
        record[Field::IsLossSquared] = u32::from(learner.loss == Loss::Squared);
        record[Field::Discount] = (learner.discount as f32).to_bits();
        record[Field::RandomOpening] = learner.random_opening;
        record[Field::HistoryLength] = self.history_length;
        record[Field::WeightsAt] = image.add_weights(&state.weights);
        if let Some(average) = &state.average {
            image.add_weights(&average.mean);
        }
        let settings = games.flat_map(|played| self.settings_of_game(played));
        image.add_task(record, settings, self.trace_numbers());
    }
}
