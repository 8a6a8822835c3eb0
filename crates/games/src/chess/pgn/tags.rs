//! The tags that mean something to tdlab.

/// The seven that every game has, in the order in which they are written.
pub const ROSTER: [&str; 7] = ["Event", "Site", "Date", "Round", "White", "Black", "Result"];
const OTHERS: [&str; 4] = ["FEN", "SetUp", "Variant", "Termination"];
pub const UNKNOWN_DATE: &str = "????.??.??";

/// Its usual spelling. These tags are known in any letter case.
pub fn known_tag(name: &str) -> Option<&'static str> {
    let mut known = ROSTER.into_iter().chain(OTHERS);
    known.find(|known| known.eq_ignore_ascii_case(name))
}
