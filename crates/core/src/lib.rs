//! What every other crate stands on: errors, files, random streams and statistics, and the traits
//! that say what a game is.
//!
//! Start at `game/rules.rs`.

pub mod error;
pub mod fault;
pub mod files;
pub mod game;
pub mod options;
pub mod random;
pub mod registry;
pub mod sketch;
pub mod stats;
pub mod stop;

pub use error::{Error, Result};
pub use options::Options;
pub use random::Stream;
pub use stats::{Interval, Sample};
