//! What all commands share: reading arguments, and printing.

pub mod arguments;
pub mod completions;
pub mod output;
pub mod paths;
pub mod progress;
pub mod which_game;
