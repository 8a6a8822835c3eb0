//! The players that do not look ahead, and how scores become a choice.

pub mod added;
pub mod baselines;
pub mod choosing;
pub mod net_player;
pub mod program;
