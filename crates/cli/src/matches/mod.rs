//! The commands that have players play each other: `match`, `tournament` and `stats`.

mod entrants;
mod intervals;
mod result;
mod saving;
mod seeds;
mod series;
mod standings;
pub mod stats;
pub mod tournament;
pub mod two_players;
mod warnings;
