//! Portable Game Notation.

mod fen;
mod read;
mod result;
#[cfg(test)]
mod tests;
mod tokens;
mod write;

pub use read::read;
pub use write::write;

/// Each result with White's points.
const RESULTS: [(&str, Option<i8>); 4] = [
    ("1-0", Some(1)),
    ("0-1", Some(-1)),
    ("1/2-1/2", Some(0)),
    ("*", None),
];
const UNKNOWN_DATE: &str = "????.??.??";
/// The tags that are known in any letter case.
const KNOWN_TAGS: [&str; 11] = [
    "Event",
    "Site",
    "Date",
    "Round",
    "White",
    "Black",
    "Result",
    "FEN",
    "SetUp",
    "Variant",
    "Termination",
];

fn written_result(points: Option<i8>) -> &'static str {
    RESULTS
        .iter()
        .find(|(_, own)| *own == points.map(i8::signum))
        .map_or("*", |(text, _)| text)
}
