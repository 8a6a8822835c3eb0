//! The library of games: one SQLite file in the user's data folder, with a row for each game and
//! for each move.

mod card;
mod import;
mod schema;
mod store;

pub use card::{Card, HUMAN, Saved, Setup, clock};
pub use import::{Import, Imported};
pub use store::{Library, data_folder};
