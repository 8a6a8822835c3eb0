//! Chess, on the move generator of cozy-chess.
//!
//! Draws need no claim: stalemate, 100 plies without a capture or a pawn move, the third occurrence
//! of a position, and too little material to mate. Checkmate outranks them all. Only a game from a
//! file may go on past a draw that its players did not claim.

mod encoding;
mod engine_process;
mod notation;
mod pgn;
mod players;
mod position;
#[cfg(test)]
mod tests;
mod uci;

use std::sync::Arc;

use cozy_chess::{Color, File, Piece, Rank, Square, util};
pub use position::Position;
use tdlab_core::Result;
use tdlab_core::game::{Baseline, Encoder, Game, Launcher, Playable, Side, Transcript, Turn};

use crate::sides::first_if;

/// The rules of chess.
#[derive(Clone, Copy, Debug, Default)]
pub struct Chess;

/// A move. Castling is held as the king taking its own rook.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Move(#[doc(hidden)] pub cozy_chess::Move);

pub fn side_of(colour: Color) -> Side {
    first_if(colour == Color::White)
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

impl Playable for Chess {
    const NAME: &'static str = "chess";
    const IS_BUILT_IN: bool = true;
    const SIDES: [&'static str; 2] = ["White", "Black"];
    const DEFAULTS: &'static str = include_str!("defaults.toml");
    const MATCH_GAMES: u64 = 200;
    const FILE_EXTENSION: Option<&'static str> = Some("pgn");

    fn encoders(&self) -> Vec<(&'static str, Arc<dyn Encoder<Self>>)> {
        vec![("pieces", Arc::new(encoding::Pieces))]
    }

    fn baselines(&self) -> Vec<Baseline<Self>> {
        players::all()
    }

    fn programs(&self) -> Vec<(&'static str, Launcher<Self>)> {
        vec![
            ("stockfish", uci::launch_stockfish),
            ("uci", uci::launch_any),
        ]
    }

    fn champion(&self) -> Option<&'static [u8]> {
        Some(include_bytes!("champion.safetensors"))
    }

    fn write_move(&self, position: &Position, mv: Move) -> String {
        util::display_san_move(&position.board, mv.0).to_string()
    }

    fn read_move(&self, position: &Position, text: &str) -> Result<Move> {
        notation::read_move(position, text)
    }

    fn write_start(&self, position: &Position) -> Option<String> {
        Some(position.written()).filter(|text| *text != self.start().written())
    }

    fn read_start(&self, text: &str) -> Result<Position> {
        Position::from_written(text)
    }

    /// White's pieces are capitals.
    fn diagram(&self, Position { board, .. }: &Position) -> String {
        let letter = |square| match (board.piece_on(square), board.color_on(square)) {
            (Some(piece), Some(Color::White)) => format!(" {piece}").to_uppercase(),
            (Some(piece), _) => format!(" {piece}"),
            _ => " .".into(),
        };
        let row = |&rank: &Rank| {
            let letters = File::ALL.map(|file| letter(Square::new(file, rank)));
            format!("{rank} {}\n", letters.concat())
        };
        Rank::ALL.iter().rev().map(row).collect::<String>() + "   a b c d e f g h"
    }

    fn import(&self, text: &str) -> Vec<Transcript<Self>> {
        pgn::read(text)
    }

    fn export(&self, games: &[Transcript<Self>]) -> Option<String> {
        Some(games.iter().map(pgn::write).collect())
    }
}
