//! Match files (.mat, .txt), as GNU Backgammon, eXtreme Gammon, Galaxy, Backgammon Studio and
//! OpenGammon write them.
//!
//! A file holds matches or money sessions, each with tags and a score sheet for each game. The left
//! player is White.

mod cells;
mod ending;
mod read;
mod replay;
mod sheet;
mod tags;
#[cfg(test)]
mod tests;
mod write;

pub use read::{full_terms, read};
pub use write::write;
