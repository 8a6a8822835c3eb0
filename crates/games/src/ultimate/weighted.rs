//! The four players of the UltiMATE project (Hexanome 4405), which add up weights for each move.

use tdlab_core::game::{Baseline, Side};

use super::rules::{Position, Set, Ultimate, completions, has};

// Each weight is a power of two, so a player is the sum of those that it heeds. The two lowest bits
// rate the cell.
const CELL: u16 = 3;
const SENDS_TO_UNMARKED: u16 = 4;
const KEEPS_OWN_THREATS: u16 = 8;
const WINS_BOARD: u16 = 16;
const BLOCKS: u16 = 32;
const SENDS_TO_OPEN: u16 = 64;
const SENDS_TO_NO_THREAT: u16 = 128;
const SENDS_TO_OWN_KEY: u16 = 256;
const SENDS_TO_SAFETY: u16 = 512;
const WINS_GAME: u16 = 1024;

const LOCAL: u16 = CELL | WINS_BOARD | BLOCKS;
const AGGRESSIVE: u16 = CELL | WINS_BOARD | SENDS_TO_OWN_KEY | WINS_GAME;
const DEFENSIVE: u16 = SENDS_TO_UNMARKED
    | KEEPS_OWN_THREATS
    | BLOCKS
    | SENDS_TO_OPEN
    | SENDS_TO_NO_THREAT
    | SENDS_TO_SAFETY;
const HYBRID: u16 = AGGRESSIVE | DEFENSIVE;

pub fn players() -> Vec<Baseline<Ultimate>> {
    vec![
        Baseline::new("local", total::<LOCAL>),
        Baseline::new("aggressive", total::<AGGRESSIVE>),
        Baseline::new("defensive", total::<DEFENSIVE>),
        Baseline::new("hybrid", total::<HYBRID>),
    ]
}

/// The open boards that would win `side` the game.
fn keys(position: &Position, side: Side) -> Set {
    completions(position.owned[side.index()]) & !position.closed
}

/// Every test looks at the position before the move.
fn total<const HEEDED: u16>(_: &Ultimate, position: &Position, mv: u8) -> f32 {
    let (board, cell) = (usize::from(mv / 9), usize::from(mv % 9));
    let (mover, opponent) = (position.mover, position.mover.opponent());
    let wins_board = has(position.threats(mover, board), cell);
    let is_closed = has(position.closed, cell);
    let is_harmless = !has(completions(position.owned[opponent.index()]), cell);
    let is_unmarked = position.marks[opponent.index()][cell] == 0;
    let is_safe = is_harmless || is_closed && keys(position, opponent) == 0;
    let tests = [
        (SENDS_TO_UNMARKED, is_unmarked),
        (KEEPS_OWN_THREATS, position.threats(mover, cell) == 0),
        (WINS_BOARD, wins_board),
        (BLOCKS, has(position.threats(opponent, board), cell)),
        (SENDS_TO_OPEN, !is_closed),
        (SENDS_TO_NO_THREAT, position.threats(opponent, cell) == 0),
        (SENDS_TO_OWN_KEY, has(keys(position, mover), cell)),
        (SENDS_TO_SAFETY, is_safe),
        (WINS_GAME, wins_board && has(keys(position, mover), board)),
    ];
    let award = |&(weight, holds): &(u16, bool)| weight * u16::from(holds);
    let awarded: u16 = tests.iter().map(award).sum();
    ((awarded + [3, 2, 3, 2, 1, 2, 3, 2, 3][cell]) & HEEDED).into()
}
