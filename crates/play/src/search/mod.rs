//! Looking ahead: alpha-beta without dice, expectimax with them, and UCT for any game.

pub mod alpha_beta;
pub mod expectimax;
mod history;
pub mod move_filter;
pub mod uct;
