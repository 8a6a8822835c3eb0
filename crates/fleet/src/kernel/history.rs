//! What the learner remembers of each ply of the game under way. With traces, only the last two are
//! kept.

use cubecl::prelude::*;

use super::board::Board;
use crate::layout::HISTORY_WORDS;

// An entry starts with the board after the play.
const MOVER: u32 = 8;
const IS_CUT: u32 = 9;
const NEXT_VALUE: u32 = 10;

#[derive(CubeType)]
pub struct History {
    pub words: SliceMut<u32>,
    pub length: u32,
}

#[cube]
impl History {
    fn start(&self, time: u32) -> u32 {
        time % self.length * HISTORY_WORDS
    }

    pub fn add(&mut self, time: u32, board: &Board, mover: u32, is_cut: bool) {
        let start = self.start(time);
        board.save(&mut self.words, start);
        self.words[(start + MOVER) as usize] = mover;
        self.words[(start + IS_CUT) as usize] = u32::cast_from(is_cut);
    }

    pub fn board(&self, time: u32) -> Board {
        Board::load(&self.words, self.start(time))
    }

    pub fn mover(&self, time: u32) -> u32 {
        self.words[(self.start(time) + MOVER) as usize]
    }

    /// Whether the play was not the best, so that what follows says nothing about what went before.
    pub fn is_cut(&self, time: u32) -> bool {
        self.words[(self.start(time) + IS_CUT) as usize] != 0
    }

    /// What the position before takes for `V(S_t+1)` in its target, for one of `First`'s outputs.
    /// That is this position's value or the game's result, corrected for an exploratory play, and
    /// with λ-returns for what followed.
    pub fn next_value(&self, time: u32, output: u32) -> f32 {
        f32::reinterpret(self.words[(self.start(time) + NEXT_VALUE + output) as usize])
    }

    pub fn set_next_value(&mut self, time: u32, output: u32, value: f32) {
        let place = (self.start(time) + NEXT_VALUE + output) as usize;
        self.words[place] = u32::reinterpret(value);
    }
}
