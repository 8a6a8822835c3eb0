//! Random streams keyed by seed, purpose and game number.
//!
//! Nothing shares a generator, so a result depends neither on thread scheduling nor on where a run
//! was cut.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// What a stream is for. The numbers are part of every stored run's identity: never change one.
#[derive(Clone, Copy, Debug)]
pub enum Purpose {
    InitialWeights = 1,
    TrainingDice = 2,
    MatchDice = 3,
    Choices = 4,
    Evaluation = 5,
    Showcase = 6,
    Search = 7,
    HeadToHead = 8,
    /// A library user's own.
    Other = 9,
    Replay = 10,
    Fingerprint = 11,
    Past = 12,
}

/// A reproducible stream of random numbers.
#[derive(Clone, Debug)]
pub struct Stream(ChaCha8Rng);

impl Stream {
    /// The stream of this seed. It is none of those that training and matches use.
    pub fn from_seed(seed: u64) -> Self {
        Self::new(seed, Purpose::Other, 0)
    }

    #[doc(hidden)]
    pub fn new(seed: u64, purpose: Purpose, number: u64) -> Self {
        let words = [seed, purpose as u64, number, 0].map(u64::to_le_bytes);
        Self(ChaCha8Rng::from_seed(bytemuck::cast(words)))
    }

    /// A seed for a whole family of further streams.
    #[doc(hidden)]
    pub fn derive_seed(seed: u64, purpose: Purpose, number: u64) -> u64 {
        Self::new(seed, purpose, number).0.next_u64()
    }

    // `rand`'s range sampling may change between releases, which would break resuming, so the two
    // conversions are spelt out.

    /// A whole number from 0 to `bound - 1`, uniform to within `bound / 2^64`.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.0.next_u64()) * bound as u128) >> 64) as usize
    }

    /// A number from 0 up to, but not including, 1.
    pub fn fraction(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }
}
