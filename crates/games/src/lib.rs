//! The built-in games, each in a folder with its encoders and its hand-written players.
//!
//! `ultimate` is the shortest to start with, and `kind` lists them all.

pub mod backgammon;
pub mod chess;
mod kind;
pub mod pentagame;
pub mod pong;
mod programs;
mod sides;
#[cfg(test)]
mod testing;
pub mod ultimate;

pub use kind::{GameKind, load, load_player};
