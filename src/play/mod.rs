//! Players, and the games, matches and tournaments between them.

mod appraisal;
mod luck;
mod matches;
mod net_player;
mod player;
mod record;
mod table;
#[cfg(test)]
mod tests;
pub(crate) mod tournament;

pub(crate) use appraisal::Appraisal;
pub use matches::{Match, MatchResult, Score};
pub use net_player::NetPlayer;
pub use player::{Player, load_player};
pub(crate) use player::{load_net, ranked_moves, reference_error};
pub(crate) use record::GameRecord;
pub(crate) use table::Table;
