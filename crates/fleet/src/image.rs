//! The host's copy of the device's buffers, for one round.

use std::collections::HashMap;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use tdlab_core::game::{Game, Side};
use tdlab_core::random::Purpose;
use tdlab_games::backgammon::{Backgammon, Move, pubeval_terms};
use tdlab_net::Activation;

use super::layout::*;
use super::weights::Size;

/// One task's [`Field`]s.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Record([u32; RECORD_WORDS]);

impl Index<Field> for Record {
    type Output = u32;

    fn index(&self, field: Field) -> &u32 {
        &self.0[field as usize]
    }
}

impl IndexMut<Field> for Record {
    fn index_mut(&mut self, field: Field) -> &mut u32 {
        &mut self.0[field as usize]
    }
}

impl Record {
    pub fn new(kind: u32, size: Size) -> Self {
        let activation = match size.activation {
            Activation::Sigmoid => SIGMOID,
            Activation::Tanh => TANH,
            Activation::Relu => RELU,
        };
        let mut record = Self([0; RECORD_WORDS]);
        record[Field::Kind] = kind;
        record[Field::Inputs] = size.inputs as u32;
        record[Field::Width] = size.width as u32;
        record[Field::Outputs] = size.outputs as u32;
        record[Field::Activation] = activation;
        record[Field::RankingActivation] = match activation {
            SIGMOID => ROUGH_SIGMOID,
            exact => exact,
        };
        record
    }

    pub fn set_dice(&mut self, seed: u64, purpose: Purpose, first_game: u64) {
        self[Field::SeedLow] = seed as u32;
        self[Field::SeedHigh] = (seed >> 32) as u32;
        self[Field::Purpose] = purpose as u32;
        self[Field::FirstGameLow] = first_game as u32;
        self[Field::FirstGameHigh] = (first_game >> 32) as u32;
    }

    pub fn is_in_a_game(&self) -> bool {
        !matches!(self[Field::Phase], BETWEEN_GAMES | OUT_OF_HISTORY)
    }

    pub fn has_work(&self) -> bool {
        self[Field::Phase] != OUT_OF_HISTORY && self[Field::Played] < self[Field::Games]
    }

    /// The plies so far, with those of the game under way. With λ-returns each takes two steps.
    pub fn plies_done(&self) -> f64 {
        let steps = f64::from(self[Field::Steps]);
        match self[Field::Kind] {
            LAMBDA_RETURN => steps / 2.0,
            _ => steps,
        }
    }
}

/// What the device can be given to do.
pub trait Work {
    fn tasks(&self) -> usize;

    /// The most that it takes on the device.
    fn bytes(&self) -> usize;

    /// Adds its tasks for the next round.
    fn load(&self, image: &mut Image);
}

#[derive(Default)]
pub struct Image {
    pub records: Vec<Record>,
    /// The weights that are not on the device already.
    pub uploaded: Vec<f32>,
    pub settings: Vec<u32>,
    /// The lengths of the buffers that the device fills by itself.
    pub weight_numbers: usize,
    pub trace_numbers: usize,
    pub scratch_words: usize,
    pub point_words: usize,
}

/// What a round leaves for the host.
pub struct Results {
    /// Each training's, by their place on the device.
    pub weights: HashMap<u32, Arc<[f32]>>,
    pub points: Vec<u32>,
}

impl Results {
    pub fn new(records: &[Record], weights: &[f32], points: Vec<u32>) -> Self {
        let own_weights = |record: &Record| {
            let (place, fours) = (record[Field::WeightsAt], record[Field::WeightsToFetch]);
            let own = &weights[4 * place as usize..][..4 * fours as usize];
            (place, own.into())
        };
        let trainings = records.iter().filter(|it| it[Field::Kind] != MATCH);
        Self {
            weights: trainings.map(own_weights).collect(),
            points,
        }
    }
}

impl Image {
    /// Gives a task these weights. Places among the weights are in fours.
    pub fn upload_weights(&mut self, record: &mut Record, packed: &[f32]) {
        self.place_weights(record, (self.uploaded.len() / 4) as u32, packed.len());
        self.uploaded.extend(packed);
    }

    /// Gives a task the weights at this place of the round before.
    pub fn carry_weights_over(&mut self, record: &mut Record, from: u32, numbers: usize) {
        record[Field::IsCarriedOver] = 1;
        self.place_weights(record, from, numbers);
    }

    fn place_weights(&mut self, record: &mut Record, from: u32, numbers: usize) {
        record[Field::WeightsFrom] = from;
        record[Field::WeightsToFetch] = (numbers / 4) as u32;
        record[Field::WeightsAt] = (self.weight_numbers / 4) as u32;
        self.weight_numbers += numbers;
    }

    /// Adds a task with its games' settings, and makes room for all that it writes.
    pub fn add_task(
        &mut self,
        mut record: Record,
        settings: impl IntoIterator<Item = u32>,
        trace_numbers: usize,
    ) {
        record[Field::SettingsAt] = self.settings.len() as u32;
        record[Field::TracesAt] = (self.trace_numbers / 4) as u32;
        record[Field::ScratchAt] = self.scratch_words as u32;
        record[Field::PointsAt] = self.point_words as u32;
        self.settings.extend(settings);
        self.trace_numbers += trace_numbers;
        self.scratch_words += scratch_words(record[Field::HistoryLength]);
        if record[Field::Kind] == MATCH {
            self.point_words += record[Field::Games] as usize;
        }
        self.records.push(record);
    }
}

pub fn scratch_words(history_length: u32) -> usize {
    HISTORY_AT as usize + history_length as usize * HISTORY_WORDS as usize
}

/// The rolls, in the order in which the game draws them, and pubeval's terms.
pub fn tables() -> Vec<u32> {
    let mut later = Backgammon.start();
    let (mut chances, mut plays, mut words) = (Vec::new(), Vec::new(), Vec::new());
    Backgammon.chances(&later, &mut chances);
    let openings = chances.clone();
    Backgammon.apply(&mut later, openings[0].0);
    Backgammon.moves(&later, &mut plays);
    Backgammon.apply(&mut later, plays[0]);
    Backgammon.chances(&later, &mut chances);
    for (roll, ways) in openings.into_iter().chain(chances) {
        let Move::Roll(roller, dice) = roll else {
            unreachable!("chance only rolls")
        };
        let roller = u8::from(roller == Side::Second);
        let word = u32::from_le_bytes([dice.high(), dice.low(), roller, 0]);
        words.extend(std::iter::repeat_n(word, ways as usize));
    }
    for term in pubeval_terms().as_flattened() {
        words.push(term.to_bits());
    }
    words
}
