//! The CubeCL kernel. Each workgroup carries one task on from where the last launch left it.

// CubeCL has neither `div_ceil` nor `Default`.
#![allow(clippy::manual_div_ceil, clippy::new_without_default)]

mod board;
mod dice;
mod encoding;
mod history;
mod learner;
mod legal_plays;
mod network;
mod pubeval;
mod ranking;
mod task;
#[cfg(test)]
mod wgpu_tests;

use cubecl::prelude::*;
use network::Four;
use task::{Record, Task};

use super::layout::{Field, RECORD_WORDS};

/// Every task takes steps until its loops have turned about `budget` times.
#[cube(launch)]
#[allow(clippy::too_many_arguments)]
pub fn advance(
    records: &mut Array<u32>,
    weights: &mut Array<Four>,
    traces: &mut Array<Four>,
    scratch: &mut Array<u32>,
    games: &mut Array<u32>,
    tables: &Array<u32>,
    budget: u32,
    may_start_games: u32,
) {
    let start = CUBE_POS_X as usize * RECORD_WORDS;
    let record = Record {
        words: records.slice_mut(start, start + RECORD_WORDS),
    };
    let mut task = Task::load(record, weights, traces, scratch, games, tables);
    while task.work < budget && task.has_work(may_start_games != 0) {
        task.step();
    }
    // No lane may save the record before all have loaded it.
    sync_storage();
    if UNIT_POS == 0 {
        task.save();
    }
    if !loops_still_turn(budget) {
        task.record.set(Field::WasCutShort, 1);
    }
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
