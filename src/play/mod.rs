//! Players, and the games, matches and tournaments between them.

mod alpha_beta;
mod baselines;
pub(crate) mod census;
mod cube;
mod expectimax;
mod further_rolls;
pub(crate) mod grading;
mod luck;
mod matches;
pub(crate) mod names;
mod net_player;
mod player;
mod program;
pub(crate) mod record;
mod repeats;
pub(crate) mod rollout;
mod table;
#[cfg(test)]
mod tests;
pub(crate) mod tournament;
mod uct;

pub(crate) use alpha_beta::AlphaBeta;
pub(crate) use luck::{Luck, LuckMeter};
pub(crate) use matches::{Contest, Contested};
pub use matches::{Match, MatchResult, Score};
pub(crate) use names::{CHAMPION, load_net};
pub use names::{load_player, looking_ahead};
pub use net_player::NetPlayer;
pub use player::Player;
#[cfg(test)]
pub(crate) use player::ranked_moves;
pub(crate) use player::{Judgement, judged_moves};
pub(crate) use table::Table;
