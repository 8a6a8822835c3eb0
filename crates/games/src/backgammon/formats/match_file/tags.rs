//! A recorded game's tags and terms, which both the reader and the writer consult.

use tdlab_core::game::{Tag, Transcript};

use crate::backgammon::rules::{Backgammon, Terms};

pub type Record = Transcript<Backgammon>;

/// The tags that become a game's place, event and date.
pub const DETAIL_TAGS: [&str; 3] = ["Site", "Event", "EventDate"];
// An export has these where its games would otherwise read back differently.
pub const POST_CRAWFORD_TAG: &str = "PostCrawford";
pub const UNFINISHED_TAG: &str = "Unfinished";

pub fn tag<'a>(tags: &'a [Tag], name: &str) -> Option<&'a str> {
    let found = tags.iter().find(|(own, _)| own.eq_ignore_ascii_case(name));
    found.map(|(_, value)| value.as_str())
}

pub fn has_tag(tags: &[Tag], name: &str, value: &str) -> bool {
    tag(tags, name).is_some_and(|own| own.eq_ignore_ascii_case(value))
}

pub fn terms_of(game: &Record) -> Terms {
    game.start(&Backgammon).terms
}
