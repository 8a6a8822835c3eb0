//! Intervals, comparisons and ratings, as pure functions. Every interval is a 95% one.

mod bounded;
mod comparison;
mod interaction;
mod ratings;
mod sample;
mod scores;
mod tally;
mod welch;

pub use bounded::Bounds;
pub use comparison::{Comparison, Rules, Test};
pub use interaction::Interaction;
pub use ratings::{Pairing, bradley_terry};
pub use sample::{Interval, Sample};
pub use scores::{RunScore, Scores};
pub use tally::Tally;
pub use welch::Difference;
