//! Positions, moves and whole matches as text, and the board as a picture.

mod diagram;
pub(super) mod match_file;
pub(super) mod notation;
mod pasted_ids;
pub mod pasted_text;
mod picture;
mod position_id;
mod written_ids;
