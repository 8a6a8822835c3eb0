//! Players, and the games, matches and tournaments between them.

mod alpha_beta;
mod baselines;
pub mod census;
mod choosing;
mod expectimax;
mod further_rolls;
pub mod grading;
mod luck;
mod match_result;
mod matches;
pub mod names;
mod net_player;

mod program;
pub mod record;
mod repeats;
pub mod rollout;
mod table;
#[cfg(test)]
mod tests;
pub mod tournament;
mod uct;

pub use alpha_beta::AlphaBeta;
pub use choosing::{judged_moves, ranked_moves};
pub use luck::{Luck, LuckMeter};
pub use match_result::{MatchResult, Score};
pub use matches::{Contest, Contested, Match};
pub use names::{CHAMPION, load_net, load_player, looking_ahead};
pub use net_player::NetPlayer;
pub use table::Table;
pub use tdlab_core::game::Player;
