//! The hand-written players. Attacks here ignore pins and captures in passing.

use cozy_chess::{
    BitBoard, Board, Color, Piece, Square, get_bishop_moves, get_king_moves, get_knight_moves,
    get_pawn_attacks, get_rook_moves,
};
use tdlab_core::game::{Baseline, Game, Pick};

use super::{Chess, Move, Position, side_of};

/// Each outweighs all those below it.
const MATE: f32 = 1e6;
const DRAWISH: f32 = -1e5;
const ATTACKED: f32 = -1e4;
/// More pawns' worth than a side can ever have, so that no lead ranks with a win.
const OVERWHELMING: f32 = 110.0;

pub fn all() -> Vec<Baseline<Chess>> {
    let players = [
        Baseline::new("heuristic", heuristic),
        Baseline::new("finishing", finishing),
        Baseline::new("material", material).searching(1),
    ];
    players.map(|player| player.picking(Pick::AnyBest)).into()
}

/// In pawns.
fn worth(piece: Piece) -> i32 {
    [1, 3, 3, 5, 9, 0][piece as usize]
}

impl Position {
    /// A colour's lead in material, in pawns.
    #[doc(hidden)]
    pub fn lead(&self, colour: Color) -> i32 {
        let count = |colour, piece| self.board.colored_pieces(colour, piece).len() as i32;
        let lead = |piece| worth(piece) * (count(colour, piece) - count(!colour, piece));
        Piece::ALL.into_iter().map(lead).sum()
    }
}

fn attacks(piece: Piece, colour: Color, from: Square, occupied: BitBoard) -> BitBoard {
    match piece {
        Piece::Pawn => get_pawn_attacks(from, colour),
        Piece::Knight => get_knight_moves(from),
        Piece::Bishop => get_bishop_moves(from, occupied),
        Piece::Rook => get_rook_moves(from, occupied),
        Piece::Queen => get_bishop_moves(from, occupied) | get_rook_moves(from, occupied),
        Piece::King => get_king_moves(from),
    }
}

fn attacked_by(board: &Board, colour: Color) -> BitBoard {
    let mut attacked = BitBoard::EMPTY;
    for piece in Piece::ALL {
        for from in board.colored_pieces(colour, piece) {
            attacked |= attacks(piece, colour, from, board.occupied());
        }
    }
    attacked
}

fn dearest(board: &Board, squares: BitBoard) -> i32 {
    let pieces = squares.into_iter().filter_map(|at| board.piece_on(at));
    pieces.map(worth).max().unwrap_or(0)
}

/// No search: it shuns attacked squares, and likes captures, checks, threats and room.
fn heuristic(game: &Chess, position: &Position, mv: Move) -> f32 {
    let (next, mover) = (game.after(position, mv), position.board.side_to_move());
    let (board, to) = (&next.board, mv.destination(&position.board));
    let piece = board.piece_on(to).expect("the piece has just landed there");
    let own = board.colors(mover);
    let in_danger = attacked_by(board, !mover);
    let king = board.king(!mover);
    let reach = attacks(piece, mover, to, board.occupied()) & !own;

    let was_in_danger = attacked_by(&position.board, !mover) & position.board.colors(mover);
    let exposed = own & in_danger & !was_in_danger & !to.bitboard();
    let checking_squares = attacks(piece, mover, king, board.occupied() & !to.bitboard());
    let can_check = reach.has(king)
        || !matches!(piece, Piece::Pawn | Piece::King) && !reach.is_disjoint(checking_squares);
    let score = 100 * (next.lead(mover) - position.lead(mover)) - 50 * dearest(board, exposed)
        + 30 * i32::from(can_check)
        + 10 * dearest(board, reach)
        + reach.len() as i32;
    score as f32 + if in_danger.has(to) { ATTACKED } else { 0.0 }
}

/// The same, but it mates in one, and avoids stalemate and repetition.
fn finishing(game: &Chess, position: &Position, mv: Move) -> f32 {
    let next = game.after(position, mv);
    let outcome = match next.result {
        Some(1 | -1) => MATE,
        _ if next.repeats > 0 || next.is_stalemate() => DRAWISH,
        _ => 0.0,
    };
    outcome + heuristic(game, position, mv)
}

fn material(game: &Chess, position: &Position, mv: Move) -> f32 {
    let (next, mover) = (game.after(position, mv), position.board.side_to_move());
    match next.result {
        Some(points) => (points * side_of(mover).sign()).into(),
        None => next.lead(mover) as f32 / OVERWHELMING,
    }
}
