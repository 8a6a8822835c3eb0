//! Learn games by TD(λ) self-play, after Tesauro's TD-Gammon, and compare configurations honestly.
//!
//! Most work needs only the `tdlab` command and an experiment file. The library trains from code
//! ([`learn::Trainer`]), loads checkpoints ([`net::Checkpoint`]) and plays matches ([`play::Match`]).
//!
//! Each module imports only from those listed before it in `docs/architecture.md`.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod error;
mod files;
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
