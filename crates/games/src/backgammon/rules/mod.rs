//! Positions, moves, the cube and the score, and how a game goes on.

mod bear_off;
mod cube;
mod game;
mod legal_plays;
mod match_equity;
mod moves;
mod position;
mod terms;

pub use cube::Cube;
pub use game::Backgammon;
pub(crate) use legal_plays::BOARD;
pub use moves::{Dice, Move, Play, Step};
pub use position::{BAR, OFF, Position};
pub(crate) use position::{CHECKERS, Checkers, HOME_POINTS, Phase, mirror, points_in};
pub use terms::Terms;
