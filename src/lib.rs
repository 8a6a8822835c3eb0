//! Learn games by TD(λ) self-play, after Tesauro's TD-Gammon, and compare configurations honestly.
//!
//! Most work needs only the `tdlab` command and an experiment file. To try an idea of your own, add it to a [`Lab`],
//! which is that whole command with your parts in it:
//!
//! | To add | Implement | See |
//! |---|---|---|
//! | a network | [`net::Model`] | `examples/own_network.rs` |
//! | a learning rule | [`learn::Rule`] | `examples/own_rule.rs` |
//! | a game | [`game::Game`] and [`game::Playable`] | `examples/own_game.rs` |
//! | network inputs | [`game::Encoder`] | `examples/own_game.rs` |
//! | a metric | [`metric::Metric`] | `examples/random_walk.rs` |
//!
//! A program can also train with a [`learn::Trainer`], load a [`net::Checkpoint`], and have any [`play::Player`] play
//! a [`play::Match`].
//!
//! Each module imports only from those listed before it in `docs/architecture.md`.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod error;
mod fault;
mod files;
#[cfg(test)]
mod fuzz;
mod options;
mod random;
mod registry;
mod sketch;
mod stop;

#[doc(hidden)]
pub mod cli;
pub mod conformance;
mod experiment;
mod fleet;
pub mod game;
pub mod learn;
#[cfg(feature = "viewer")]
mod library;
mod match_play;
pub mod metric;
pub mod net;
pub mod play;
mod report;
mod stats;
#[cfg(feature = "viewer")]
mod viewer;

pub use cli::Lab;
pub use error::{Error, Result};
pub use options::Options;
pub use random::Stream;
pub use stats::{Interval, Sample};

/// The Burn that tdlab is built on. `#[derive(Module)]` needs this name in scope: `use tdlab::burn;`.
pub mod burn {
    pub use ::burn::*;
    pub use burn_nn as nn;
}

/// The tutorial's programs must compile.
#[cfg(doctest)]
#[doc = include_str!("../docs/extending.md")]
struct Tutorial;
