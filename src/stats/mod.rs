//! Intervals and ratings, as pure functions. Every interval is a 95% one.

mod ratings;
mod sample;
mod tally;
mod welch;

pub use ratings::{Pairing, bradley_terry};
pub use sample::{Interval, Sample};
pub use welch::{Difference, holm, seeds_needed};

const SIGNIFICANCE: f64 = 0.05;
pub(crate) use tally::Tally;
