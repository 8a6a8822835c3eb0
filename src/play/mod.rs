//! Players, and the games, matches and tournaments between them.

mod appraisal;
mod baselines;
pub(crate) mod cube;
pub(crate) mod grading;
mod look_ahead;
mod luck;
mod matches;
mod names;
mod net_player;
mod player;
mod program;
mod record;
mod table;
#[cfg(test)]
mod tests;
pub(crate) mod tournament;

pub(crate) use appraisal::Appraisal;
pub use matches::{Match, MatchResult, Score};
pub use names::load_player;
pub(crate) use names::{CHAMPION, load_net, split_look_ahead};
pub use net_player::NetPlayer;
pub use player::Player;
pub(crate) use player::ranked_moves;
pub(crate) use record::GameRecord;
pub(crate) use table::Table;
