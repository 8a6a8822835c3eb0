//! The commands that have players play each other.

pub mod command;
pub mod match_of_seeds;
pub mod match_warnings;
pub mod stats;
pub mod tournament;
pub mod unit;
