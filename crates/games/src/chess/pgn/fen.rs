//! The tag `FEN`, as programs and people write it.

use cozy_chess::{Color, File, Rank, Square};
use tdlab_core::Result;

use crate::chess::Position;

/// Files leave out the later fields, give counters that no position could have, and keep castling
/// rights or an en passant square that the board no longer allows. Such rights are dropped.
pub fn read(fen: &str) -> Result<Position> {
    let fields: Vec<&str> = fen.split_whitespace().collect();
    let field = |at: usize, usual| fields.get(at).copied().unwrap_or(usual);
    let (board, side) = (field(0, ""), field(1, "w").to_lowercase());
    let (castling, passant) = (field(2, "-"), field(3, "-"));
    let counter = |at| field(at, "0").parse::<u16>().unwrap_or(0);
    let with = |castling: &str, passant: &str| {
        let (plies, moves) = (counter(4).min(100), counter(5).max(1));
        format!("{board} {side} {castling} {passant} {plies} {moves}").parse::<Position>()
    };

    let is_right = |right: char| "kqabcdefgh-".contains(right.to_ascii_lowercase());
    let is_square = passant == "-" || passant.parse::<Square>().is_ok();
    let is_well_formed = castling.chars().all(is_right) && is_square;
    let (Ok(bare), true) = (with("-", "-"), is_well_formed) else {
        // The error should quote the file.
        return fen.parse();
    };

    let mut rights = String::new();
    // Some programs name a right by its rook's file.
    for (colour, right, rooks_file) in [
        (Color::White, "K", 'H'),
        (Color::White, "Q", 'A'),
        (Color::Black, "k", 'h'),
        (Color::Black, "q", 'a'),
    ] {
        let is_claimed = castling.contains(right) || castling.contains(rooks_file);
        let is_king_at_home =
            bare.board.king(colour) == Square::new(File::E, Rank::First.relative_to(colour));
        if is_claimed && is_king_at_home && with(right, "-").is_ok() {
            rights += right;
        }
    }
    let rights = if rights.is_empty() { "-" } else { &rights };
    with(rights, passant).or_else(|_| with(rights, "-"))
}
