//! What a player is, and those that a game brings with it.

pub mod leaders;
pub mod opponents;
pub mod player;
