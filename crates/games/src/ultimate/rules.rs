//! The marks, the lines that they make, and where the next may go.

use tdlab_core::game::{Game, Side, Turn, members};

/// A set of a board's cells, or of the boards.
pub(super) type Set = u16;

const ALL: Set = 0o777;
const LINES: [Set; 8] = [0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124];

/// For each set, the places that make a line with two of its members.
static COMPLETIONS: [Set; 512] = {
    let mut table = [0; 512];
    let mut at = 0;
    while at < 512 * LINES.len() {
        let (set, line) = (at / LINES.len(), LINES[at % LINES.len()]);
        match (set as Set & line).count_ones() {
            2 => table[set] |= line & !(set as Set),
            3 => table[set] |= line,
            _ => {}
        }
        at += 1;
    }
    table
};

#[inline]
pub(super) fn completions(set: Set) -> Set {
    COMPLETIONS[usize::from(set & ALL)]
}

#[inline]
pub(super) fn has(set: Set, member: usize) -> bool {
    set >> member & 1 == 1
}

/// The rules of Ultimate Tic-Tac-Toe.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ultimate;

/// The marks, and where the next may go.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Position {
    pub(super) marks: [[Set; 9]; 2],
    pub(super) owned: [Set; 2],
    pub(super) closed: Set,
    /// The board that the mover has been sent to, unless it is closed.
    pub(super) forced: Option<u8>,
    pub(super) mover: Side,
}

impl Position {
    /// Whose mark is at `9 · board + cell`.
    pub fn mark(&self, place: u8) -> Option<Side> {
        let (board, cell) = (usize::from(place / 9), usize::from(place % 9));
        let has_marked = |side: &Side| has(self.marks[side.index()][board], cell);
        Side::BOTH.into_iter().find(has_marked)
    }

    /// Who has won a board.
    pub fn owner(&self, board: usize) -> Option<Side> {
        let has_won = |side: &Side| has(self.owned[side.index()], board);
        Side::BOTH.into_iter().find(has_won)
    }

    /// Whether the next mark may go in a board.
    pub fn is_playable(&self, board: usize) -> bool {
        has(self.playable(), board) && Ultimate.turn(self).result().is_none()
    }

    #[inline]
    pub(super) fn playable(&self) -> Set {
        self.forced.map_or(ALL & !self.closed, |board| 1 << board)
    }

    #[inline]
    fn empty(&self, board: usize) -> Set {
        ALL & !(self.marks[0][board] | self.marks[1][board])
    }

    /// The empty cells of a board that would give `side` a line, whether or not the board is
    /// closed.
    #[inline]
    pub(super) fn threats(&self, side: Side, board: usize) -> Set {
        completions(self.marks[side.index()][board]) & self.empty(board)
    }
}

impl Game for Ultimate {
    type State = Position;
    type Move = u8;
    const RANDOM_OPENING: u32 = 4;

    fn start(&self) -> Position {
        Position {
            marks: [[0; 9]; 2],
            owned: [0; 2],
            closed: 0,
            forced: None,
            mover: Side::First,
        }
    }

    #[inline]
    fn turn(&self, position: &Position) -> Turn {
        let last = position.mover.opponent();
        match position.owned[last.index()] {
            owned if completions(owned) & owned != 0 => Turn::Over(last.sign()),
            _ if position.closed == ALL => Turn::Over(0),
            _ => Turn::Decide(position.mover),
        }
    }

    /// In the order in which the hand-written players break ties: boards from 8 down, except at the
    /// first move.
    fn moves(&self, position: &Position, out: &mut Vec<u8>) {
        out.clear();
        let mut add = |board: usize| {
            out.extend(members(position.empty(board)).map(|cell| (9 * board + cell) as u8))
        };
        let is_open = |&board: &usize| !has(position.closed, board);
        match position.forced {
            Some(board) => add(board.into()),
            None if position.closed == 0 => (0..9).for_each(add),
            None => (0..9).rev().filter(is_open).for_each(add),
        }
    }

    #[inline]
    fn apply(&self, position: &mut Position, mv: u8) {
        let (board, cell, mover) = (usize::from(mv / 9), mv % 9, position.mover.index());
        let wins = has(position.threats(position.mover, board), cell.into());
        position.marks[mover][board] |= 1 << cell;
        position.owned[mover] |= Set::from(wins) << board;
        position.closed |= Set::from(wins || position.empty(board) == 0) << board;
        position.forced = (!has(position.closed, cell.into())).then_some(cell);
        position.mover = position.mover.opponent();
    }
}
