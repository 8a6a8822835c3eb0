//! A board with the history that the draw rules need.

use std::str::FromStr;
use std::sync::Arc;

use cozy_chess::{BitBoard, Board, Move, Piece};

use super::side_of;
use crate::{Error, Result};

/// An earlier board and the move made on it. The list goes back to the last capture or pawn move.
#[derive(Debug)]
pub(super) struct Past {
    pub board: Board,
    pub mv: Move,
    earlier: Option<Arc<Past>>,
}

/// A chess position. It parses from FEN.
#[derive(Clone, Debug)]
pub struct Position {
    pub(crate) board: Board,
    past: Option<Arc<Past>>,
    /// How often this position has occurred before.
    pub(super) repeats: u8,
    pub(super) result: Option<i8>,
}

impl PartialEq for Position {
    fn eq(&self, other: &Self) -> bool {
        (&self.board, self.repeats) == (&other.board, other.repeats)
    }
}

impl FromStr for Position {
    type Err = Error;

    fn from_str(fen: &str) -> Result<Self> {
        let board =
            fen.trim().parse().map_err(|cause| Error::Input(format!("`{fen}` is not a FEN: {cause}")))?;
        Ok(Self::new(board))
    }
}

impl Position {
    pub(super) fn new(board: Board) -> Self {
        let mut position = Self { board, past: None, repeats: 0, result: None };
        position.settle();
        position
    }

    /// Latest first.
    pub(super) fn history(&self) -> impl Iterator<Item = &Past> {
        std::iter::successors(self.past.as_deref(), |past| past.earlier.as_deref())
    }

    #[inline]
    pub(super) fn play(&mut self, mv: Move) {
        let (board, earlier) = (self.board.clone(), self.past.take());
        self.board.play_unchecked(mv);
        self.past = (self.board.halfmove_clock() > 0).then(|| Arc::new(Past { board, mv, earlier }));
        self.settle();
    }

    #[inline]
    fn settle(&mut self) {
        let board = &self.board;
        self.repeats =
            self.history().skip(3).step_by(2).filter(|past| past.board.same_position(board)).count() as u8;
        self.result = if !board.generate_moves(|_| true) {
            Some(if board.checkers().is_empty() { 0 } else { -side_of(board.side_to_move()).sign() })
        } else {
            (board.halfmove_clock() >= 100 || self.repeats >= 2 || lacks_material(board)).then_some(0)
        };
    }

    /// Why the game is drawn, if it is.
    pub fn draw(&self) -> Option<&'static str> {
        (self.result == Some(0)).then(|| match self {
            _ if self.is_stalemate() => "stalemate",
            _ if self.repeats >= 2 => "repetition",
            _ if lacks_material(&self.board) => "too little material",
            _ => "the fifty-move rule",
        })
    }

    pub(super) fn is_stalemate(&self) -> bool {
        self.result == Some(0) && !self.board.generate_moves(|_| true)
    }
}

/// Bare kings, one minor piece, or only bishops on squares of one colour.
#[inline]
fn lacks_material(board: &Board) -> bool {
    let others = board.occupied() ^ board.pieces(Piece::King);
    let bishops = board.pieces(Piece::Bishop);
    let is_lone_knight = others == board.pieces(Piece::Knight) && others.len() == 1;
    is_lone_knight
        || [BitBoard::DARK_SQUARES, BitBoard::LIGHT_SQUARES].iter().any(|&shade| others == bishops & shade)
}
