//! Ultimate Tic-Tac-Toe: nine small boards in a square, where each move names the board of the
//! reply.
//!
//! A board closes when it is won or full. A player who is sent to a closed board may play in any
//! open one. Boards and cells are numbered 0 to 8 in reading order, and a move is `9 · board +
//! cell`.

mod blacklist;
mod encoding;
mod playable;
mod rules;
#[cfg(test)]
mod tests;
mod weighted;

pub use rules::{Position, Ultimate};
