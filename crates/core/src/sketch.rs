//! A fingerprint of many numbers that can be compared within rounding, which a hash cannot.

use serde::{Deserialize, Serialize};

use crate::random::{Purpose, Stream};

const SUMS: usize = 4;

/// A few sums of the numbers, each with random weights of its own. Two lists' sums differ by about
/// the distance between the lists.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Sketch {
    count: usize,
    /// `None` if the numbers were not all finite.
    sums: Option<[f32; SUMS]>,
    /// The distance that rounding can explain.
    slack: f32,
}

impl Sketch {
    /// `tolerance` is the share of the numbers' norm that rounding may change.
    pub fn of(numbers: &[f32], tolerance: f32) -> Self {
        Self::with_slack(numbers, tolerance * norm(numbers))
    }

    pub fn with_slack(numbers: &[f32], slack: f32) -> Self {
        let mut stream = Stream::new(0, Purpose::Fingerprint, 0);
        let mut sums = [0.0; SUMS];
        for &number in numbers {
            let bytes = (stream.below(u32::MAX as usize) as u32).to_le_bytes();
            for (sum, byte) in sums.iter_mut().zip(bytes) {
                // These weights have a mean of 0 and a variance of 1.
                *sum += f64::from(number) * (f64::from(byte) - 127.5) / 73.9;
            }
        }
        let sums = sums.map(|sum| sum as f32);
        let is_finite = sums.iter().all(|sum| sum.is_finite()) && slack.is_finite();
        Self {
            count: numbers.len(),
            sums: is_finite.then_some(sums),
            slack: if is_finite { slack } else { 0.0 },
        }
    }

    pub fn agrees_with(&self, other: &Self) -> bool {
        let are_close = match (self.sums, other.sums) {
            (Some(own), Some(theirs)) => {
                let gaps: [f32; SUMS] = std::array::from_fn(|at| own[at] - theirs[at]);
                norm(&gaps) / (SUMS as f32).sqrt() <= self.slack.max(other.slack)
            }
            (own, theirs) => own == theirs,
        };
        self.count == other.count && are_close
    }

    /// Whether two lists of sketches agree, place by place.
    pub fn all_agree(own: &[Self], theirs: &[Self]) -> bool {
        own.len() == theirs.len() && own.iter().zip(theirs).all(|(a, b)| a.agrees_with(b))
    }
}

pub fn norm(numbers: &[f32]) -> f32 {
    let squares = numbers.iter().map(|&number| f64::from(number).powi(2));
    squares.sum::<f64>().sqrt() as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_agrees_but_one_changed_number_or_a_swap_does_not() {
        let mut stream = Stream::from_seed(1);
        let numbers: Vec<f32> = (0..10_000).map(|_| stream.fraction() as f32).collect();
        let agrees =
            |other: &[f32]| Sketch::of(&numbers, 1e-6).agrees_with(&Sketch::of(other, 1e-6));
        let rounded: Vec<f32> = numbers.iter().map(|number| number / 3.0 * 3.0).collect();
        assert!(agrees(&rounded));
        for at in (0..9_999).step_by(101) {
            let (mut changed, mut swapped) = (numbers.clone(), numbers.clone());
            changed[at] += 0.01;
            swapped.swap(at, at + 1);
            assert!(!agrees(&changed) && !agrees(&swapped), "{at}");
        }
        assert!(!agrees(&[&numbers[..], &[0.0]].concat()) && !agrees(&[f32::NAN; 10_000]));
    }
}
