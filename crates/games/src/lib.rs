//! The built-in games, each in a folder with its encoders and its hand-written players.

pub mod backgammon;
pub mod chess;
pub mod pentagame;
pub mod pong;
pub mod ultimate;

mod programs;

mod kind;

pub use kind::{GameKind, load, load_player};
