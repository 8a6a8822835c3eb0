//! Backgammon for points: 1 for a win, 2 for a gammon and 3 for a backgammon. The cube multiplies
//! them.
//!
//! Each side counts the points from its own side: it moves from 24 towards 1, enters from [`BAR`]
//! and bears off to [`OFF`]. A move is a whole play, one for each distinct result, and a blocked
//! roll is an explicit pass. The opening roll is never a double, and its higher die picks who
//! starts.

#[doc(hidden)]
pub mod cube;
#[doc(hidden)]
pub mod formats;
mod inputs;
#[doc(hidden)]
pub mod match_play;
mod playable;
mod players;
mod reference;
mod rules;
#[doc(hidden)]
pub mod samples;
#[cfg(test)]
mod tests;

#[doc(hidden)]
pub use cube::Chances;
pub use inputs::encoding::Encoding;
#[doc(hidden)]
pub use players::optimised::{as_oracle, roll_out};
#[doc(hidden)]
pub use players::pubeval::terms as pubeval_terms;
#[doc(hidden)]
pub use rules::Terms;
pub use rules::{BAR, Backgammon, Cube, Dice, Move, OFF, Play, Position, Step};
