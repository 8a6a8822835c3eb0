//! Tesauro's inputs, as `tdlab_games::backgammon::Encoding` has them. The bias counts as one more
//! input, which is always 1.

use cubecl::prelude::*;

use super::board::{BAR, Board, Checkers, OFF, POINTS, count_on, with_at_least};
use crate::layout::LANES;

const PER_SIDE: u32 = 98;
const BAR_INPUT: u32 = 96;
const OFF_INPUT: u32 = 97;

/// The input that a checker raises by joining that many others, among those of its side.
#[cube]
pub fn input_of(point: u32, others: u32) -> u32 {
    select(
        point == OFF,
        OFF_INPUT,
        select(point == BAR, BAR_INPUT, 4 * point - 4 + u32::min(others, 3)),
    )
}

/// By how much a checker raises that input.
#[cube]
pub fn amount_of(input: u32) -> f32 {
    select(
        input == OFF_INPUT,
        1.0f32 / 15.0,
        select(input == BAR_INPUT || input % 4 == 3, 0.5f32, 1.0f32),
    )
}

/// The value of a point's input, if it has that many checkers. The bar and the tray have only their
/// last.
#[cube]
fn value_of(point: u32, level: u32, count: u32) -> f32 {
    let is_last = level == 3 || point == OFF || point == BAR;
    let checkers = select(
        is_last,
        count - u32::min(count, level),
        u32::cast_from(count > level),
    );
    f32::cast_from(checkers) * amount_of(input_of(point, level))
}

/// How many inputs that are not zero a side has on these points.
#[cube]
fn inputs_on(checkers: Checkers, points: u32) -> u32 {
    u32::count_ones(with_at_least(checkers, 1u32) & points)
        + u32::count_ones(with_at_least(checkers, 2u32) & points & POINTS)
        + u32::count_ones(with_at_least(checkers, 3u32) & points & POINTS)
        + u32::count_ones(with_at_least(checkers, 4u32) & points & POINTS)
}

/// How a network sees the positions that one side has just moved to.
#[derive(CubeType)]
pub struct View {
    mover: u32,
    /// The network's inputs: 198 for `tesauro`, and 196 for `mover`.
    inputs: u32,
    /// The side that the outputs are for.
    pub viewpoint: u32,
    /// Where the inputs of the mover start, and those of its opponent.
    pub own_start: u32,
    pub opposing_start: u32,
}

#[cube]
impl View {
    pub fn new(inputs: u32, mover: u32) -> View {
        let viewpoint = select(inputs > 2 * PER_SIDE, 0u32, mover);
        let own_start = (viewpoint ^ mover) * PER_SIDE;
        View {
            mover,
            inputs,
            viewpoint,
            own_start,
            opposing_start: PER_SIDE - own_start,
        }
    }

    /// In `tesauro`, the input that says who is on roll.
    fn turn_input(&self) -> u32 {
        2 * PER_SIDE + 1 - self.mover
    }

    pub fn input(&self, board: &Board, number: u32) -> f32 {
        let within_side = number % PER_SIDE;
        let is_own = number - within_side == self.own_start;
        let point = select(within_side == OFF_INPUT, OFF, within_side / 4 + 1);
        let level = select(within_side < BAR_INPUT, within_side % 4, 0u32);
        let value = value_of(
            point,
            level,
            count_on(select(is_own, board.own, board.opposing), point),
        );
        select(
            number < 2 * PER_SIDE,
            value,
            f32::cast_from(number == self.inputs || number == self.turn_input()),
        )
    }
}

/// The inputs of one position that are not zero. Thirty checkers, the turn and the bias make at
/// most one for each lane.
#[derive(CubeType)]
pub struct SparseInputs {
    pub numbers: SharedMemory<u32>,
    pub values: SharedMemory<f32>,
    pub count: u32,
}

#[cube]
impl SparseInputs {
    pub fn new() -> SparseInputs {
        SparseInputs {
            numbers: SharedMemory::<u32>::new(comptime![LANES as usize]),
            values: SharedMemory::<f32>::new(comptime![LANES as usize]),
            count: 0,
        }
    }

    /// Each lane lists one point. The list can be read after the next barrier.
    pub fn list(&mut self, view: &View, board: &Board) {
        self.count = 1 + u32::cast_from(view.inputs > 2 * PER_SIDE);
        if UNIT_POS == 0 {
            self.set(0, view.inputs, 1.0);
            if self.count > 1 {
                self.set(1, view.turn_input(), 1.0);
            }
        }
        self.add_side(board.own, view.own_start);
        self.add_side(board.opposing, view.opposing_start);
    }

    fn add_side(&mut self, checkers: Checkers, start: u32) {
        let point = UNIT_POS;
        let place = self.count + inputs_on(checkers, (1 << point) - 1);
        for level in 0..inputs_on(checkers, 1 << point) {
            self.set(
                place + level,
                start + input_of(point, level),
                value_of(point, level, count_on(checkers, point)),
            );
        }
        self.count += inputs_on(checkers, 0xffff_ffffu32);
    }

    fn set(&mut self, place: u32, number: u32, value: f32) {
        self.numbers[place as usize] = number;
        self.values[place as usize] = value;
    }
}
