//! What a report says in sentences, and its form for a terminal.

pub mod answer;
mod caveats;
mod terminal;
mod warnings;
