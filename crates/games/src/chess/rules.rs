//! The game and its moves.

use cozy_chess::{Board, File, Piece, Rank, Square};
use tdlab_core::game::{Game, Turn};

use super::position::{Position, side_of};

/// The rules of chess.
#[derive(Clone, Copy, Debug, Default)]
pub struct Chess;

/// A move. Castling is held as the king taking its own rook.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Move(#[doc(hidden)] pub cozy_chess::Move);

impl Move {
    /// Where the moved piece lands: the king's square, when castling.
    #[doc(hidden)]
    pub fn destination(self, board: &Board) -> Square {
        let cozy_chess::Move { from, to, .. } = self.0;
        if !board.colors(board.side_to_move()).has(to) {
            return to;
        }
        let is_short = to.file() > from.file();
        Square::new(if is_short { File::G } else { File::C }, from.rank())
    }
}

impl Game for Chess {
    type State = Position;
    type Move = Move;
    const HAS_FORCING_MOVES: bool = true;
    const RANDOM_OPENING: u32 = 4;

    fn start(&self) -> Position {
        Position::new(Default::default())
    }

    #[inline]
    fn turn(&self, position: &Position) -> Turn {
        let mover = side_of(position.board.side_to_move());
        position.result.map_or(Turn::Decide(mover), Turn::Over)
    }

    fn moves(&self, position: &Position, out: &mut Vec<Move>) {
        out.clear();
        position.board.generate_moves(|moves| {
            out.extend(moves.into_iter().map(Move));
            false
        });
    }

    /// Captures, and promotions to a queen.
    fn forcing_moves(&self, Position { board, .. }: &Position, out: &mut Vec<Move>) {
        out.clear();
        let mover = board.side_to_move();
        let passed = |file| Square::new(file, Rank::Sixth.relative_to(mover)).bitboard();
        let passant = board.en_passant().map(passed).unwrap_or_default();
        let opposing = board.colors(!mover);
        let for_pawns = opposing | Rank::Eighth.relative_to(mover).bitboard() | passant;
        board.generate_moves(|mut moves| {
            let is_pawn = moves.piece == Piece::Pawn;
            moves.to &= if is_pawn { for_pawns } else { opposing };
            let is_kept = |mv: &Move| mv.0.promotion.is_none_or(|piece| piece == Piece::Queen);
            out.extend(moves.into_iter().map(Move).filter(is_kept));
            false
        });
    }

    #[inline]
    fn apply(&self, position: &mut Position, mv: Move) {
        position.play(mv.0);
    }
}
