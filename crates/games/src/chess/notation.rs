//! Moves as people write them: `Nf3`, `Ng1-f3`, `g1f3`, `axb8=q`, `exd6e.p.` or `♘f3±`.

use cozy_chess::util;
use tdlab_core::Result;
use tdlab_core::error::refuse;

use super::{Move, Position};

/// The hyphen, and what word processors and typesetters put in its place.
pub fn is_dash(c: char) -> bool {
    ('\u{2010}'..='\u{2015}').contains(&c) || "-\u{2212}\u{fe63}\u{ff0d}".contains(c)
}

pub fn is_figurine(c: char) -> bool {
    ('♔'..='♟').contains(&c)
}

pub fn is_null_move(text: &str) -> bool {
    ["Z0", "0000", "@@@@", "<>"].contains(&text)
        || text.chars().all(is_dash) && text.chars().count() == 2
}

pub fn read_move(Position { board, result, .. }: &Position, text: &str) -> Result<Move> {
    if result.is_some() {
        refuse!("`{text}` comes after the end of the game");
    }
    if is_null_move(text.trim()) {
        refuse!("`{text}` is a null move, which the rules do not allow");
    }
    let standard = standardised(text);
    let mut reading = util::parse_san_move(board, &standard).ok();
    if reading.is_none() && standard.starts_with(char::is_lowercase) {
        reading = util::parse_uci_move(board, &standard.to_lowercase()).ok();
    }
    match reading.filter(|&mv| board.is_legal(mv)) {
        Some(mv) => Ok(Move(mv)),
        None => refuse!("`{text}` is not a legal move here, or fits more than one"),
    }
}

/// Without annotations, dashes or figurines, and with a promotion's piece as a capital.
fn standardised(text: &str) -> String {
    let bare = without_annotations(text.trim());
    let bare = without_annotations(bare.trim_end_matches("e.p").trim_end_matches("ep"));
    // The last two are the Greek and the Cyrillic letter.
    let is_ring = |c: char| "Oo0\u{39f}\u{41e}".contains(c);
    if bare.chars().all(|c| is_ring(c) || is_dash(c)) {
        return vec!["O"; bare.matches(is_ring).count()].join("-");
    }
    let letter = |c: char| match c {
        '♔' | '♚' => Some('K'),
        '♕' | '♛' => Some('Q'),
        '♖' | '♜' => Some('R'),
        '♗' | '♝' => Some('B'),
        '♘' | '♞' => Some('N'),
        '♙' | '♟' | ':' | '×' | '=' | '/' => None,
        dash if is_dash(dash) => None,
        other => Some(other),
    };
    let mut standard: String = bare.chars().filter_map(letter).collect();
    if let Some(last) = standard.pop() {
        standard.push(last.to_ascii_uppercase());
    }
    standard
}

fn without_annotations(text: &str) -> &str {
    text.trim_end_matches(|c: char| !(c.is_alphabetic() || c.is_ascii_digit() || is_figurine(c)))
}

#[cfg(test)]
mod tests {
    use tdlab_core::game::Playable;

    use super::*;
    use crate::chess::Chess;

    #[test]
    fn every_spelling_reads_as_its_move() {
        let position: Position = "1n2k3/P7/8/3pP3/8/8/7P/4K1NR w K d6 0 1".parse().unwrap();
        for (standard, spellings) in [
            ("h4", "h2-h4 h2—h4 h2h4 Ph4 ♙h4 h4!?"),
            ("Nf3", "Ng1-f3 Nf3± Nf3+/- ♘f3 g1f3 Nf3=∞"),
            ("axb8=Q+", "axb8=q axb8Q a7b8q a7:b8/Q+ axb8=♕"),
            ("exd6", "exd6e.p. exd6ep e5xd6 ed6"),
        ] {
            for text in spellings.split(' ') {
                let mv = read_move(&position, text).unwrap();
                assert_eq!(Chess.write_move(&position, mv), standard, "{text}");
            }
        }
        for text in ["a8", "Bg1-f3", "O-O", ""] {
            assert!(read_move(&position, text).is_err(), "{text}");
        }
    }
}
