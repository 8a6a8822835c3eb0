//! Players, and the games, matches and tournaments between them.
//!
//! Start at `matches/table.rs`, which plays one game.

pub mod advice;
mod further_rolls;
pub mod grading;
mod luck;
mod matches;
pub mod names;
mod players;
pub mod record;
mod search;
#[cfg(test)]
mod tests;
pub mod valuing;

pub use luck::{Luck, LuckMeter};
pub use matches::contest::{Contest, Contested};
pub use matches::result::{MatchResult, Score};
pub use matches::series::Match;
pub use matches::table::Table;
pub use matches::{census, rollout, tournament};
pub use names::{CHAMPION, load_net, load_player, looking_ahead};
pub use players::added::AddedPlayer;
pub use players::choosing::judged_moves;
pub use players::net_player::NetPlayer;
pub use search::alpha_beta::AlphaBeta;
pub use tdlab_core::game::Player;
