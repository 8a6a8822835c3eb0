//! Chess, on the move generator of cozy-chess.
//!
//! Draws need no claim: stalemate, 100 plies without a capture or a pawn move, the third occurrence
//! of a position, and too little material to mate. Checkmate outranks them all. Only a game from a
//! file may go on past a draw that its players did not claim.

mod encoding;
mod engine_process;
mod notation;
mod pgn;
mod playable;
mod players;
mod position;
mod rules;
#[cfg(test)]
mod tests;
mod uci;

pub use position::{Position, side_of};
pub use rules::{Chess, Move};
