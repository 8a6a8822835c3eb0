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
pub use welch::{Difference, holm};

/// A number with its sign. One that rounds to zero is never negative.
pub fn signed(number: impl Into<f64>, decimals: usize) -> String {
    let text = format!("{:+.decimals$}", number.into());
    match text.parse() {
        Ok(0.0) => text.replace('-', "+"),
        _ => text,
    }
}

#[cfg(test)]
#[test]
fn a_rounded_zero_has_no_minus() {
    let written = [-0.0004, -0.0, -0.0006, 1.0].map(|number| signed(number, 3));
    assert_eq!(written, ["+0.000", "+0.000", "-0.001", "+1.000"]);
}
