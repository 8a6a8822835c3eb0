//! A running mean of the weights, which smooths away the noise of a constant step size.
//!
//! ```text
//! mean ← mean + min(1, 1 / (average · n)) · (w − mean)      after batch n
//! ```
//!
//! The share depends on the batches so far alone, so the mean is the same whatever the run's
//! length.

use tdlab_net::Weights;

use super::LearnerConfig;

/// Below this batch, a pass over all the weights after every batch would slow training noticeably.
const LEAST_BATCH_FOR_SAMPLING_EACH: usize = 8;
/// Such a batch is sampled about this often instead, and each sample counts for the batches since
/// the last.
const GAMES_BETWEEN_SAMPLES: usize = 64;

#[derive(Clone, PartialEq, Debug)]
pub struct Average {
    /// As of the latest sample.
    pub mean: Weights,
    span: f64,
    batch: u64,
    batches_between_samples: u64,
}

impl Average {
    /// `None` unless the configuration asks for a mean.
    pub fn new(weights: &Weights, config: &LearnerConfig) -> Option<Self> {
        let waves = if config.batch < LEAST_BATCH_FOR_SAMPLING_EACH {
            GAMES_BETWEEN_SAMPLES / config.batch
        } else {
            1
        };
        (config.average > 0.0).then(|| Self {
            mean: weights.clone(),
            span: config.average,
            batch: config.batch as u64,
            batches_between_samples: waves as u64,
        })
    }

    /// Takes a sample of the weights if one is due after this many games.
    pub fn after_batch(&mut self, games: u64, weights: impl FnOnce() -> Weights) {
        if let Some(share) = self.share_after(games) {
            move_towards(&mut self.mean, &weights(), share);
        }
    }

    /// How far the mean moves towards the weights after this many games, if a sample is due.
    pub fn share_after(&self, games: u64) -> Option<f32> {
        let waves = games.div_ceil(self.batch);
        waves
            .is_multiple_of(self.batches_between_samples)
            .then(|| self.share(self.batches_between_samples, waves))
    }

    /// The mean after this many games. It takes in the batches since the latest sample, but keeps
    /// no trace of having been read, so checkpoints cannot change later ones.
    pub fn read(&self, games: u64, weights: &Weights) -> Weights {
        let waves = games.div_ceil(self.batch);
        let unsampled = waves % self.batches_between_samples;
        let mut mean = self.mean.clone();
        if unsampled > 0 {
            move_towards(&mut mean, weights, self.share(unsampled, waves));
        }
        mean
    }

    /// The part of the mean that the latest few of all the batches make up.
    fn share(&self, latest_batches: u64, all_batches: u64) -> f32 {
        (latest_batches as f64 / (self.span * all_batches as f64)).min(1.0) as f32
    }
}

fn move_towards(mean: &mut Weights, weights: &Weights, share: f32) {
    for (mean, &weight) in mean.values.iter_mut().zip(&weights.values) {
        *mean = if share < 1.0 {
            *mean + share * (weight - *mean)
        } else {
            weight
        };
    }
}

#[cfg(test)]
mod tests {
    use tdlab_games::backgammon::Backgammon;
    use tdlab_net::reference::assert_close;
    use tdlab_net::{Device, NetworkConfig, Weights};

    use crate::{LearnerConfig, Trainer};

    /// The checkpoint after each batch.
    fn checkpoints(batch: usize, average: f64, games: u64) -> Vec<Weights> {
        let network = NetworkConfig {
            hidden: vec![4],
            ..Default::default()
        };
        let config = LearnerConfig {
            batch,
            average,
            ..Default::default()
        };
        let mut trainer =
            Trainer::new(&Backgammon, &network, &config, games, 1, Device::Cpu).unwrap();
        let wave = |_| {
            trainer.play_wave().unwrap();
            trainer.checkpoint().unwrap().saved.weights
        };
        (0..games / batch as u64).map(wave).collect()
    }

    fn weighted_sum(terms: &[(f32, &Weights)]) -> Weights {
        terms.iter().fold(
            Weights::zeros(&terms[0].1.architecture),
            |sum, (share, weights)| sum.plus(*share, weights),
        )
    }

    #[test]
    fn a_span_of_a_half_weights_each_batch_by_its_number_less_one() {
        // The shares 1, 1, 2/3 and 2/4 leave the batches with 0, 1/6, 2/6 and 3/6. Self-play must
        // not see the mean.
        let (raw, averaged) = (checkpoints(8, 0.0, 32), checkpoints(8, 0.5, 32));
        let expected = weighted_sum(&[
            (1.0 / 6.0, &raw[1]),
            (2.0 / 6.0, &raw[2]),
            (3.0 / 6.0, &raw[3]),
        ]);
        assert_close(
            &averaged[3].plus(-1.0, &raw[3]),
            &expected.plus(-1.0, &raw[3]),
            1e-3,
        );
    }

    #[test]
    fn at_batch_1_each_sample_counts_for_the_games_since_the_last() {
        let (raw, averaged) = (checkpoints(1, 0.0, 160), checkpoints(1, 1.0, 160));
        let expected = weighted_sum(&[(0.4, &raw[63]), (0.4, &raw[127]), (0.2, &raw[159])]);
        assert_close(
            &averaged[159].plus(-1.0, &raw[159]),
            &expected.plus(-1.0, &raw[159]),
            1e-3,
        );
    }
}
