//! Players, and the games, matches and tournaments between them.

mod alpha_beta;
mod baselines;
pub mod census;
mod cube;
mod expectimax;
mod further_rolls;
pub mod grading;
mod luck;
mod matches;
pub mod names;
mod net_player;
mod player;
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
pub use luck::{Luck, LuckMeter};
pub use matches::{Contest, Contested, Match, MatchResult, Score};
pub use names::{CHAMPION, load_net, load_player, looking_ahead};
pub use net_player::NetPlayer;
pub(crate) use player::Judgement;
pub use player::{Player, judged_moves, ranked_moves};
pub use table::Table;
