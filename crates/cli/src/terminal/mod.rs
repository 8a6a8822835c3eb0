//! What all commands share: reading arguments, and printing.

pub mod arguments;
pub mod completions;
pub mod driven;
pub mod output;
pub mod paths;
pub mod progress;
pub mod prospects;
pub mod tally;
pub mod which_game;
