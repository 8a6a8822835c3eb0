//! The rules of Connect Four, and a player that searches.

use std::sync::Arc;

use tdlab::game::{Baseline, Colour, Encoder, Game, Pick, Picture, Playable, Side, Turn};

use super::tuples::Tuples;

pub const COLUMNS: usize = 7;
pub const ROWS: usize = 6;
/// Bits for a column: one for each row, and a spare one that keeps lines from wrapping round.
const STRIDE: usize = ROWS + 1;
/// The lowest cell of each column, and then every cell.
const BOTTOM: u64 = ((1 << (STRIDE * COLUMNS)) - 1) / ((1 << STRIDE) - 1);
const CELLS: u64 = BOTTOM * ((1 << ROWS) - 1);

/// The number of a cell's bit. Row 0 is the lowest.
pub fn cell(column: usize, row: usize) -> usize {
    STRIDE * column + row
}

#[derive(Clone)]
pub struct ConnectFour;

#[derive(Clone, Copy)]
pub struct Board {
    /// Each side's, as bits.
    pub discs: [u64; 2],
    pub mover: Side,
}

impl Board {
    /// The cells that a disc can be dropped into.
    pub fn open(&self) -> u64 {
        ((self.discs[0] | self.discs[1]) + BOTTOM) & CELLS
    }

    fn open_in(&self, column: usize) -> u64 {
        self.open() & (((1 << ROWS) - 1) << cell(column, 0))
    }
}

/// The cells that would make a line of four with these discs.
fn completing(discs: u64) -> u64 {
    let mut cells = 0;
    for step in [1, STRIDE - 1, STRIDE, STRIDE + 1] {
        let (before, after) = (|n| discs << (n * step), |n| discs >> (n * step));
        cells |= before(1) & before(2) & (before(3) | after(1));
        cells |= after(1) & after(2) & (after(3) | before(1));
    }
    cells
}

impl Game for ConnectFour {
    type State = Board;
    /// A column.
    type Move = usize;
    const RANDOM_OPENING: u32 = 2;

    fn start(&self) -> Board {
        Board {
            discs: [0; 2],
            mover: Side::First,
        }
    }

    fn turn(&self, board: &Board) -> Turn {
        let last = board.mover.opponent();
        let discs = board.discs[last.index()];
        if completing(discs) & discs != 0 {
            Turn::Over(last.sign())
        } else if board.open() == 0 {
            Turn::Over(0)
        } else {
            Turn::Decide(board.mover)
        }
    }

    fn moves(&self, board: &Board, out: &mut Vec<usize>) {
        out.clear();
        out.extend((0..COLUMNS).filter(|&column| board.open_in(column) != 0));
    }

    fn apply(&self, board: &mut Board, column: usize) {
        board.discs[board.mover.index()] |= board.open_in(column);
        board.mover = board.mover.opponent();
    }
}

/// The mover's prospects by alpha-beta search: ±100 or so for a forced result, and otherwise how
/// many more cells would complete its lines than the opponent's.
fn search(board: &Board, plies: i32, mut alpha: i32, beta: i32) -> i32 {
    let empty = CELLS & !(board.discs[0] | board.discs[1]);
    let threats = |side: Side| completing(board.discs[side.index()]) & empty;
    let (own, others) = (threats(board.mover), threats(board.mover.opponent()));
    if own & board.open() != 0 {
        return 100 + plies;
    }
    if plies == 0 || empty == 0 {
        return own.count_ones() as i32 - others.count_ones() as i32;
    }
    for column in [3, 2, 4, 1, 5, 0, 6] {
        if alpha < beta && board.open_in(column) != 0 {
            alpha = alpha.max(-search(
                &ConnectFour.after(board, column),
                plies - 1,
                -beta,
                -alpha,
            ));
        }
    }
    alpha
}

impl Playable for ConnectFour {
    const NAME: &'static str = "connect-four";
    const SIDES: [&'static str; 2] = ["Yellow", "Red"];
    const SIDE_COLOURS: [Colour; 2] = [[250, 204, 21], [220, 38, 38]];
    /// A hidden layer would need hundreds of millions of weights.
    const DEFAULTS: &'static str = "
        network = { hidden = [], outputs = 'equity' }
        learner = { alpha = 0.003, exploration = 0.1 }";

    fn encoders(&self) -> Vec<(&'static str, Arc<dyn Encoder<Self>>)> {
        vec![
            ("8-tuples", Arc::new(Tuples::new(8))),
            ("6-tuples", Arc::new(Tuples::new(6))),
        ]
    }

    fn write_move(&self, _: &Board, column: usize) -> String {
        (column + 1).to_string()
    }

    fn diagram(&self, board: &Board) -> String {
        let disc = |column, row| match board.discs.map(|discs| discs >> cell(column, row) & 1) {
            [1, _] => "Y ",
            [_, 1] => "R ",
            _ => ". ",
        };
        let line = |row| {
            (0..COLUMNS)
                .map(|column| disc(column, row))
                .collect::<String>()
                + "\n"
        };
        (0..ROWS).rev().map(line).collect::<String>() + "1 2 3 4 5 6 7"
    }

    fn picture(&self, board: &Board) -> Picture {
        let mut picture = Picture::board([COLUMNS as f32, ROWS as f32 + 0.5], [30, 80, 190]);
        for column in 0..COLUMNS {
            let x = column as f32 + 0.5;
            picture.text([x, ROWS as f32 + 0.2], 0.35, column + 1, [255; 3]);
            for row in 0..ROWS {
                let centre = [x, (ROWS - row) as f32 - 0.5];
                picture.spot(centre, 0.42, [14, 36, 96]);
                for (discs, colour) in board.discs.into_iter().zip(Self::SIDE_COLOURS) {
                    if discs >> cell(column, row) & 1 == 1 {
                        picture.disc(centre, 0.42, colour);
                    }
                }
            }
        }
        picture
    }

    /// It searches its own move and four more.
    fn baselines(&self) -> Vec<Baseline<Self>> {
        let searcher = |game: &Self, board: &Board, column| {
            let next = game.after(board, column);
            match game.turn(&next) {
                Turn::Over(points) => 1000.0 * f32::from(points.abs()),
                _ => -search(&next, 4, -1000, 1000) as f32,
            }
        };
        vec![Baseline::new("searcher", searcher).picking(Pick::AnyBest)]
    }
}
