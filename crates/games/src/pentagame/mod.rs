//! Jan Suchanek's Pentagame for two: a race of five pieces each across a pentagram, past movable
//! blocks.
//!
//! A turn can be played in over 100,000 ways, so it is split into phases, each a decision of the
//! same player: move a piece, put back any black block that it took, and set a grey block for each
//! piece that has gone out. Three pieces out win, once the round is complete. The game is drawn if
//! both get there, or after 500 turns.

#[doc(hidden)]
pub mod board;
mod diagram;
mod encoding;
mod picture;
mod playable;
mod players;
mod position;
mod rules;
#[cfg(test)]
mod tests;

pub use position::{COLOURS, Move, Phase, Position};
pub use rules::Pentagame;
