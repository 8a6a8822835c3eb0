//! A board with the history that the draw rules need.

use std::str::FromStr;
use std::sync::Arc;

use cozy_chess::{BitBoard, Board, Color, Move, Piece};
use tdlab_core::error::refuse;
use tdlab_core::game::Side;
use tdlab_core::{Error, Result};

use crate::sides::first_if;

const DRAWS_NEED_CLAIMS: &str = ", draws need claims";

/// White is the first side.
pub fn side_of(colour: Color) -> Side {
    first_if(colour == Color::White)
}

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
    #[doc(hidden)]
    pub board: Board,
    past: Option<Arc<Past>>,
    /// How often this position has occurred before.
    pub(super) repeats: u8,
    pub(super) result: Option<i8>,
    /// Whether play goes on past a third repetition or fifty moves, as it does between people
    /// unless one claims the draw.
    draws_need_claims: bool,
}

impl PartialEq for Position {
    fn eq(&self, other: &Self) -> bool {
        (&self.board, self.repeats) == (&other.board, other.repeats)
    }
}

impl FromStr for Position {
    type Err = Error;

    fn from_str(fen: &str) -> Result<Self> {
        if fen.matches('/').count() != 7 {
            refuse!("`{fen}` is not a FEN: its board must have eight ranks");
        }
        match fen.trim().parse() {
            Ok(board) => Ok(Self::new(board)),
            Err(cause) => refuse!("`{fen}` is not a FEN: {cause}"),
        }
    }
}

impl Position {
    pub(super) fn new(board: Board) -> Self {
        let mut position = Self {
            board,
            past: None,
            repeats: 0,
            result: None,
            draws_need_claims: false,
        };
        position.settle();
        position
    }

    /// Latest first.
    pub(super) fn history(&self) -> impl Iterator<Item = &Past> {
        std::iter::successors(self.past.as_deref(), |past| past.earlier.as_deref())
    }

    /// The board that the history starts from.
    pub(super) fn earliest_board(&self) -> &Board {
        let earliest = self.history().last();
        earliest.map_or(&self.board, |past| &past.board)
    }

    #[inline]
    pub(super) fn play(&mut self, mv: Move) {
        let (board, earlier) = (self.board.clone(), self.past.take());
        self.board.play_unchecked(mv);
        self.past =
            (self.board.halfmove_clock() > 0).then(|| Arc::new(Past { board, mv, earlier }));
        self.settle();
    }

    #[inline]
    fn settle(&mut self) {
        let board = &self.board;
        let same_mover = self.history().skip(3).step_by(2);
        let repeats = same_mover.filter(|past| past.board.same_position(board));
        self.repeats = repeats.count() as u8;
        self.result = if !board.generate_moves(|_| true) {
            let winner = side_of(!board.side_to_move());
            let is_mate = !board.checkers().is_empty();
            Some(if is_mate { winner.sign() } else { 0 })
        } else {
            let is_drawn =
                self.may_claim_draw() && (!self.draws_need_claims || self.is_drawn_unclaimed());
            (is_drawn || lacks_material(board)).then_some(0)
        };
    }

    #[inline]
    pub(super) fn may_claim_draw(&self) -> bool {
        self.board.halfmove_clock() >= 100 || self.repeats >= 2
    }

    /// By a fifth repetition, or 75 moves. The board's own count of plies stops at 100.
    fn is_drawn_unclaimed(&self) -> bool {
        let before_history = self.earliest_board().halfmove_clock();
        self.repeats >= 4 || usize::from(before_history) + self.history().count() >= 150
    }

    pub(super) fn with_draws_needing_claims(mut self) -> Self {
        self.draws_need_claims = true;
        self.settle();
        self
    }

    /// As a game's start: its FEN, and the rule for draws if that is not the usual one.
    pub(super) fn written(&self) -> String {
        if self.draws_need_claims {
            format!("{}{DRAWS_NEED_CLAIMS}", self.board)
        } else {
            self.board.to_string()
        }
    }

    pub(super) fn from_written(text: &str) -> Result<Self> {
        match text.strip_suffix(DRAWS_NEED_CLAIMS) {
            Some(fen) => fen.parse().map(Self::with_draws_needing_claims),
            None => text.parse(),
        }
    }

    /// Why the game is drawn, if it is.
    pub fn draw(&self) -> Option<&'static str> {
        (self.result == Some(0)).then(|| match self {
            _ if self.is_stalemate() => "stalemate",
            _ if self.repeats >= if self.draws_need_claims { 4 } else { 2 } => "repetition",
            _ if lacks_material(&self.board) => "too little material",
            _ if self.draws_need_claims => "the 75-move rule",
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
        || others == bishops & BitBoard::DARK_SQUARES
        || others == bishops & BitBoard::LIGHT_SQUARES
}
