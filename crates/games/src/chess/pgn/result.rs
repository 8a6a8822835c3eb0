//! The ways in which files state a result.

use crate::chess::notation::is_dash;

/// Each result with White's points.
const RESULTS: [(&str, i8); 3] = [("1-0", 1), ("0-1", -1), ("1/2-1/2", 0)];
const NO_RESULT: &str = "*";

/// What tournament programs give a game that both sides have forfeited. It has no result.
const DOUBLE_FORFEIT: &str = "0-0";

/// A result as a file states it.
#[derive(Clone, Copy, PartialEq)]
pub struct Stated {
    /// White's, or `None` for `*`.
    pub points: Option<i8>,
}

fn standardised(word: &str) -> String {
    word.replace(' ', "")
        .replace('½', "1/2")
        .replace(|c| is_dash(c) || c == ':', "-")
}

pub fn read(word: &str) -> Option<Stated> {
    if !word.starts_with(['0', '1', '½', '*']) {
        return None;
    }
    let word = standardised(word);
    let word = if word == "1/2" { "1/2-1/2" } else { &word };
    let found = RESULTS.iter().find(|(text, _)| *text == word);
    let points = found.map(|&(_, points)| points);
    (points.is_some() || word == NO_RESULT).then_some(Stated { points })
}

pub fn write(points: Option<i8>) -> &'static str {
    let sign = points.map(i8::signum);
    let found = RESULTS.iter().find(|&&(_, own)| Some(own) == sign);
    found.map_or(NO_RESULT, |(text, _)| text)
}

/// Castling is written the same way, so only the word's place can tell.
pub fn may_be_double_forfeit(word: &str) -> bool {
    word.starts_with('0') && standardised(word) == DOUBLE_FORFEIT
}

/// A word's move and its result, either of which may be missing: `e4`, `1-0` or `Qxf7#1-0`.
pub fn split(word: &str) -> (&str, Option<Stated>) {
    const LONGEST: usize = "1/2 - 1/2".len();
    let starts = word.char_indices().rev().take(LONGEST);
    // The last one found is the longest.
    let found = starts.filter_map(|(at, _)| Some((&word[..at], Some(read(&word[at..])?))));
    found.last().unwrap_or((word, None))
}
