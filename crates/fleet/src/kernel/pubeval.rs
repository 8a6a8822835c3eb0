//! pubeval's score. Its terms are added in the same order as on the processor, since exact ties are
//! common.

use cubecl::prelude::*;

use super::board::{BAR, Board, OFF, POINTS, count_on, with_at_least};
use super::legal_plays::take_lowest;
use crate::layout::{PUBEVAL_AT, PUBEVAL_WORDS};

const FINISHED: f32 = 1000.0;

#[cube]
fn term(tables: &Slice<u32>, start: u32, row: u32, column: u32) -> f32 {
    f32::reinterpret(tables[(start + 16 * row + column) as usize])
}

#[cube]
pub fn score_play(tables: &Slice<u32>, board: &Board, play: u32) -> f32 {
    let start = PUBEVAL_AT + u32::cast_from(board.is_race()) * PUBEVAL_WORDS;
    let after = board.after(play);

    let mut stacks = 0.0f32;
    let mut points = with_at_least(after.own, 1u32) & POINTS;
    while points != 0 {
        let point = take_lowest(&mut points);
        stacks += term(tables, start, point, count_on(after.own, point));
    }
    let mut blots = 0.0f32;
    points = (with_at_least(after.opposing, 1u32) ^ with_at_least(after.opposing, 2u32)) & POINTS;
    while points != 0 {
        blots += term(tables, start, BAR - take_lowest(&mut points), 0);
    }
    let bar = term(tables, start, BAR, count_on(after.opposing, BAR));
    let off = term(tables, start, OFF, count_on(after.own, OFF));
    select(after.points_won() > 0, FINISHED, stacks + blots + bar + off)
}
