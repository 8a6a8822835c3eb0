//! The CubeCL kernel. Each workgroup carries one task on from where the last launch left it.

// CubeCL has neither `div_ceil` nor `Default`.
#![allow(clippy::manual_div_ceil, clippy::new_without_default)]

mod afterstates;
mod board;
mod dice;
mod encoding;
mod history;
mod learner;
mod legal_plays;
mod network;
pub mod probes;
mod pubeval;
mod ranking;
mod task;
#[cfg(test)]
mod wgpu_tests;

use cubecl::prelude::*;
use network::Four;
use task::{Record, Task};

use super::layout::{Field, LANES};

/// Begins a round: each task fetches its weights, from the host's upload or from the round before.
#[cube(launch)]
pub fn fetch_weights(
    records: &mut Array<u32>,
    weights: &mut Array<Four>,
    uploaded: &Array<Four>,
    earlier: &Array<Four>,
) {
    let mut record = Record::own(records);
    let is_carried_over = record.get(Field::IsCarriedOver) != 0;
    let from = record.get(Field::WeightsFrom);
    let to = record.get(Field::WeightsAt);
    for at in range_stepped(UNIT_POS, record.get(Field::WeightsToFetch), LANES) {
        if is_carried_over {
            weights[(to + at) as usize] = earlier[(from + at) as usize];
        } else {
            weights[(to + at) as usize] = uploaded[(from + at) as usize];
        }
    }
    sync_storage();
    record.count_launch();
}

/// Every task takes steps until its loops have turned about `budget` times.
#[cube(launch)]
#[allow(clippy::too_many_arguments)]
pub fn advance(
    records: &mut Array<u32>,
    weights: &mut Array<Four>,
    traces: &mut Array<Four>,
    scratch: &mut Array<u32>,
    points: &mut Array<u32>,
    game_settings: &Array<u32>,
    tables: &Array<u32>,
    budget: u32,
    may_start_games: u32,
) {
    let record = Record::own(records);
    let mut task = Task::load(
        record,
        weights,
        traces,
        scratch,
        points,
        game_settings,
        tables,
    );
    while task.work < budget && task.has_work(may_start_games != 0) {
        task.step(budget);
    }
    // No lane may save the record before all have loaded it.
    sync_storage();
    if UNIT_POS == 0 {
        task.save();
    }
    if !loops_still_turn(budget) {
        task.record.set(Field::WasCutShort, 1);
    }
    task.record.count_launch();
}

/// Mesa's software adapter allows a launch 65,535 turns of its loops. After that it silently ends
/// each after one.
#[cube]
fn loops_still_turn(budget: u32) -> bool {
    // With a count that the compiler cannot know, it has to keep the loop.
    let wanted = budget + 2;
    let mut sum = 0u32;
    let mut rest = wanted << 1 | 1;
    while rest != 0 {
        sum += rest & 1;
        rest >>= 1;
    }
    sum == u32::count_ones(wanted) + 1
}
