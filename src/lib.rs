//! Learn games by TD(λ) self-play, after Tesauro's TD-Gammon, and compare configurations honestly.
//!
//! Most work needs only the `tdlab` command and an experiment file. The library is for the rest, and each of
//! these has a running example:
//!
//! | To | See |
//! |---|---|
//! | train from code | [`learn::Trainer`] |
//! | load a checkpoint and evaluate it | [`net::Checkpoint`], [`play::Match`] |
//! | add a player | [`play::Player`] |
//! | add an encoder | [`learn::Trainer::with_encoder`] |
//! | add a game | [`game::Game`], and `examples/own_game.rs` |
//!
//! Each module imports only from those listed before it in `docs/architecture.md`.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod error;
mod files;
#[cfg(test)]
mod fuzz;
mod random;

#[doc(hidden)]
pub mod cli;
mod experiment;
pub mod game;
pub mod learn;
#[cfg(feature = "viewer")]
mod library;
pub mod net;
pub mod play;
mod report;
mod stats;
#[cfg(feature = "viewer")]
mod viewer;

pub use error::{Error, Result};
pub use random::Stream;
pub use stats::{Interval, Sample};
