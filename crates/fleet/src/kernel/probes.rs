//! Small kernels that show the pieces of the large one which have an exact answer.

use cubecl::prelude::*;

use super::board::Board;
use super::dice::{Draw, row};
use super::legal_plays::list_plays;
use crate::layout::MAX_PLAYS;

/// A question is a board, two dice, and where its results go and end. The number of its plays is
/// written after them.
pub const QUESTION_WORDS: usize = 13;

/// Writes the board after each legal play.
#[cube(launch)]
pub fn list_results(questions: &mut Array<u32>, plays: &mut Array<u32>, results: &mut Array<u32>) {
    let start = CUBE_POS_X as usize * QUESTION_WORDS;
    let mut question = questions.slice_mut(start, start + QUESTION_WORDS);
    let board = Board::load(&question, 0);
    let first = (CUBE_POS_X * MAX_PLAYS) as usize;
    let plays = plays.slice_mut(first, first + MAX_PLAYS as usize);
    let count = list_plays(&board, question[8], question[9], plays);
    for number in 0..u32::min(count, (question[11] - question[10]) / 8) {
        board
            .after(plays[number as usize])
            .save(&mut results.to_slice_mut(), question[10] + 8 * number);
    }
    question[12] = count;
}

/// Replaces each bound with the stream's next number below it.
#[cube(launch)]
pub fn draw_below(key: &Array<u32>, bounds: &mut Array<u32>) {
    let draw = Draw::new(
        row(key[0], key[1], key[2], 0),
        row(key[3], key[4], 0, 0),
        CUBE_POS_X,
    );
    bounds[CUBE_POS_X as usize] = draw.below(bounds[CUBE_POS_X as usize]);
}
