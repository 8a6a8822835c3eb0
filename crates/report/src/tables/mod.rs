//! A report's tables, for a terminal and for the page alike.

mod cost;
mod details;
mod differences;
mod scores;
mod settings;
pub mod table;
