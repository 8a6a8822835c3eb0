//! The pieces and blocks, and the phases of a turn.

use tdlab_core::game::{Side, members};

use super::board;
use super::board::{Routes, Stops, goal};

/// Where a piece is once it has left the board.
pub(super) const OUT: u8 = board::STOPS;
const GREY_BLOCKS: u32 = 5;
const WINNING_EXITS: usize = 3;
const LAST_TURN: u16 = 500;

/// What the mover has to do next.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Phase {
    /// Start a turn by moving a piece.
    Piece,
    /// Put back the black block that the piece has taken.
    Black,
    /// Pick a grey block to move, since the supply is empty, or decline.
    Lift,
    /// Set a grey block: the one on this stop, or else one from the supply.
    Grey(Option<u8>),
}

/// The pieces' colours, clockwise.
pub const COLOURS: [&str; 5] = ["white", "blue", "red", "yellow", "green"];

/// One phase's decision. Colours are numbered as in [`COLOURS`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Move {
    /// The mover's piece of this colour goes to a stop that is empty or holds a block.
    Go { colour: u8, to: u8 },
    /// The mover's piece of this colour changes places with `side`'s piece of the `other` colour.
    Swap { colour: u8, side: Side, other: u8 },
    /// A piece that the opponent has swapped onto its goal leaves the board.
    Exit { colour: u8 },
    /// The block in hand goes on this stop.
    Place(u8),
    /// The grey block on this stop is to move.
    Lift(u8),
    /// The grey blocks stay as they are.
    Leave,
}

const REMEMBERED_TURNS: usize = 16;

/// A Pentagame position, which may be in the middle of a turn.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Position {
    pub(super) pieces: [[u8; 5]; 2],
    pub(super) black: Stops,
    pub(super) grey: Stops,
    pub(super) mover: Side,
    pub(super) phase: Phase,
    /// Grey blocks still to be set in this turn.
    pub(super) owed: u8,
    /// Each side's last move and its two stops, if it was a swap, for the Ko rule.
    pub(super) last_swaps: [Option<(Move, [u8; 2])>; 2],
    pub(super) turns: u16,
    /// Hashes of the board after each of the latest turns, in a ring. They are no part of the
    /// rules.
    pub(super) recent_boards: [u32; REMEMBERED_TURNS],
    pub(super) result: Option<i8>,
}

impl Position {
    pub(super) fn start() -> Self {
        Self {
            pieces: [[0, 1, 2, 3, 4]; 2],
            black: 0b1_1111 << goal(0),
            grey: 0,
            mover: Side::First,
            phase: Phase::Piece,
            owed: 0,
            last_swaps: [None; 2],
            turns: 0,
            recent_boards: [0; REMEMBERED_TURNS],
            result: None,
        }
    }

    /// The stop that a piece is on, unless it is out.
    pub fn piece(&self, side: Side, colour: usize) -> Option<u8> {
        Some(self.pieces[side.index()][colour]).filter(|&stop| stop != OUT)
    }

    /// The stops with black blocks, and those with grey ones.
    pub fn blocks(&self) -> [Vec<u8>; 2] {
        [self.black, self.grey].map(|stops| members(stops).map(|stop| stop as u8).collect())
    }

    /// What the mover has to do next.
    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// How many of a side's pieces are out.
    pub fn exits(&self, side: Side) -> usize {
        let own = &self.pieces[side.index()];
        own.iter().filter(|&&stop| stop == OUT).count()
    }

    /// The side that made the latest decision.
    #[inline]
    pub(super) fn last_mover(&self) -> Side {
        match self.phase {
            Phase::Piece => self.mover.opponent(),
            _ => self.mover,
        }
    }

    #[inline]
    fn piece_stops(&self) -> Stops {
        let pieces = self.pieces.as_flattened();
        pieces.iter().fold(0, |stops, &stop| stops | 1 << stop) & board::ALL
    }

    #[inline]
    fn occupied(&self) -> Stops {
        self.piece_stops() | self.black | self.grey
    }

    /// For each side and colour: 0 if the piece is out, or else 1 more than the occupied stops on
    /// its best route.
    #[inline]
    pub(super) fn costs(&self) -> [[u8; 5]; 2] {
        let routes = Routes::new(self.occupied());
        let cost = |stop: u8, colour| match stop {
            OUT => 0,
            _ => 1 + routes.obstacles(stop, colour),
        };
        let mut costs = self.pieces;
        for side in &mut costs {
            for (colour, stop) in side.iter_mut().enumerate() {
                *stop = cost(*stop, colour);
            }
        }
        costs
    }

    pub(super) fn list_moves(&self, out: &mut Vec<Move>) {
        match self.phase {
            Phase::Piece => self.list_piece_moves(out),
            Phase::Lift => {
                out.extend(members(self.grey).map(|stop| Move::Lift(stop as u8)));
                out.push(Move::Leave);
            }
            Phase::Black | Phase::Grey(_) => {
                let empty = board::ALL & !self.occupied();
                out.extend(members(empty).map(|stop| Move::Place(stop as u8)));
            }
        }
    }

    fn list_piece_moves(&self, out: &mut Vec<Move>) {
        let own = self.pieces[self.mover.index()];
        if let Some(colour) = (0..5).find(|&colour| own[colour] == goal(colour)) {
            let colour = colour as u8;
            return out.push(Move::Exit { colour });
        }
        let (occupied, piece_stops) = (self.occupied(), self.piece_stops());
        for (colour, from) in (0..).zip(own).filter(|&(_, from)| from != OUT) {
            let reach = board::reach(from, occupied);
            let free = members(reach & !piece_stops).map(|to| to as u8);
            out.extend(free.map(|to| Move::Go { colour, to }));
            for side in Side::BOTH {
                let others = (0..).zip(self.pieces[side.index()]);
                for (other, to) in others.filter(|&(_, to)| reach >> to & 1 == 1) {
                    let swap = Move::Swap {
                        colour,
                        side,
                        other,
                    };
                    let is_listed = side == self.mover && other < colour;
                    let is_ko = side != self.mover
                        && self.last_swaps[self.mover.index()] == Some((swap, [from, to]));
                    out.extend((!is_listed && !is_ko).then_some(swap));
                }
            }
        }
    }

    #[inline]
    pub(super) fn play(&mut self, mv: Move) {
        let own = self.mover.index();
        match mv {
            Move::Go { colour, to } => {
                let takes_black = self.black >> to & 1 == 1;
                self.pieces[own][usize::from(colour)] = to;
                self.black &= !(1 << to);
                self.grey &= !(1 << to);
                self.take_out(None);
                if takes_black {
                    self.phase = Phase::Black;
                    return;
                }
            }
            Move::Swap {
                colour,
                side,
                other,
            } => {
                let ours = 5 * own + usize::from(colour);
                let theirs = 5 * side.index() + usize::from(other);
                let pieces = self.pieces.as_flattened_mut();
                let stops = [pieces[ours], pieces[theirs]];
                pieces.swap(ours, theirs);
                self.take_out(Some((mv, stops)));
            }
            Move::Exit { .. } => self.take_out(None),
            Move::Lift(stop) => {
                self.phase = Phase::Grey(Some(stop));
                return;
            }
            Move::Place(stop) => match self.phase {
                Phase::Grey(lifted) => {
                    self.grey ^= 1 << stop | lifted.map_or(0, |from| 1 << from);
                    self.owed -= 1;
                }
                _ => self.black |= 1 << stop,
            },
            Move::Leave => self.owed -= 1,
        }
        match self.owed {
            0 => self.end_turn(),
            _ if self.grey.count_ones() < GREY_BLOCKS => self.phase = Phase::Grey(None),
            _ => self.phase = Phase::Lift,
        }
    }

    /// Finishes a piece's move: the mover's pieces that stand on their goals go out.
    #[inline]
    fn take_out(&mut self, swap: Option<(Move, [u8; 2])>) {
        self.last_swaps[self.mover.index()] = swap;
        for (colour, stop) in self.pieces[self.mover.index()].iter_mut().enumerate() {
            if *stop == goal(colour) {
                *stop = OUT;
                self.owed += 1;
            }
        }
    }

    #[inline]
    fn end_turn(&mut self) {
        self.phase = Phase::Piece;
        self.mover = self.mover.opponent();
        self.turns += 1;
        self.recent_boards[usize::from(self.turns) % REMEMBERED_TURNS] = self.board_hash();
        if self.mover == Side::First {
            let [first, second] = Side::BOTH.map(|side| self.exits(side) >= WINNING_EXITS);
            self.result = (first || second || self.turns >= LAST_TURN)
                .then(|| i8::from(first) - i8::from(second));
        }
    }

    #[inline]
    fn board_hash(&self) -> u32 {
        let mut pieces = [self.mover as u8; 16];
        pieces[..10].copy_from_slice(self.pieces.as_flattened());
        let mix = |hash: u128, word: u128| {
            (hash.rotate_left(64) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15_F39C_C060_5CED_C835)
        };
        let words = [u128::from_le_bytes(pieces), self.black, self.grey];
        (words.into_iter().fold(0, mix) >> 96) as u32
    }

    /// How often the latest turns have left the board as it is now, with the same side to move.
    pub(super) fn occurrences(&self) -> usize {
        let (now, recent) = (self.board_hash(), &self.recent_boards);
        recent.iter().filter(|&&board| board == now).count()
    }

    /// In how many ways the turn under way can be finished; 1 between turns.
    pub(super) fn completions(&self) -> u64 {
        fn greys(owed: u8, supply: u32, empty: u64) -> u64 {
            match (owed, supply) {
                (0, _) => 1,
                (_, 0) => (u64::from(GREY_BLOCKS) * empty + 1) * greys(owed - 1, 0, empty),
                _ => empty * greys(owed - 1, supply - 1, empty - 1),
            }
        }
        let supply = GREY_BLOCKS - self.grey.count_ones();
        let empty = (board::ALL & !self.occupied()).count_ones().into();
        match self.phase {
            Phase::Black => empty * greys(self.owed, supply, empty - 1),
            Phase::Grey(Some(_)) => empty * greys(self.owed - 1, 0, empty),
            Phase::Piece | Phase::Lift | Phase::Grey(None) => greys(self.owed, supply, empty),
        }
    }
}
