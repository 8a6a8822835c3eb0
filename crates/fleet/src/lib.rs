//! Many backgammon runs on one GPU at once: their dice, plays, learning, and matches against
//! pubeval.
#![cfg_attr(not(feature = "gpu"), allow(dead_code))]

#[cfg_attr(not(feature = "gpu"), path = "no_buffers.rs")]
mod buffers;
mod client;
mod dispatcher;
mod evaluation;
mod image;
mod job;
#[cfg(feature = "gpu")]
mod kernel;
mod layout;
mod needs;
mod round;
mod speed;
#[cfg(all(test, feature = "gpu"))]
mod tests;
mod training;
mod weights;

pub use client::{Fleet, Ticket};
pub use evaluation::Evaluation;
pub use job::{Stops, Update};
pub use needs::unmet_needs;
pub use speed::plies_a_second;
pub use training::Training;

/// The one opponent that the device can play.
pub const OPPONENT: &str = "pubeval";
