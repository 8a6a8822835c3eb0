//! A running mean of the weights, which smooths away the noise of a constant step size.
//!
//! ```text
//! mean ← mean + min(1, 1 / (average · n)) · (w − mean)      after batch n
//! ```
//!
//! The share depends on the batches so far alone, so the mean is the same whatever the run's
//! length.

use tdlab_net::Weights;

use crate::LearnerConfig;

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
        if config.average <= 0.0 {
            return None;
        }
        let batches_between_samples = match config.batch {
            ..LEAST_BATCH_FOR_SAMPLING_EACH => GAMES_BETWEEN_SAMPLES / config.batch,
            _ => 1,
        };
        Some(Self {
            mean: weights.clone(),
            span: config.average,
            batch: config.batch as u64,
            batches_between_samples: batches_between_samples as u64,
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
        let batches = games.div_ceil(self.batch);
        let is_due = batches.is_multiple_of(self.batches_between_samples);
        is_due.then(|| self.share(self.batches_between_samples, batches))
    }

    /// The mean after this many games. It takes in the batches since the latest sample, but keeps
    /// no trace of having been read, so checkpoints cannot change later ones.
    pub fn read(&self, games: u64, weights: &Weights) -> Weights {
        let batches = games.div_ceil(self.batch);
        let unsampled = batches % self.batches_between_samples;
        let mut mean = self.mean.clone();
        if unsampled > 0 {
            move_towards(&mut mean, weights, self.share(unsampled, batches));
        }
        mean
    }

    /// The share of the mean that the latest few of all the batches make up.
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
    use tdlab_net::{Device, Head, Weights};

    use crate::Trainer;
    use crate::tests::set_up::{classic, mlp};

    /// The checkpoint after each batch.
    fn checkpoints(batch: usize, average: f64, games: u64) -> Vec<Weights> {
        let network = mlp(&[4], "tesauro", Head::Win);
        let mut config = classic().batch(batch);
        config.average = average;
        let mut trainer =
            Trainer::new(&Backgammon, &network, &config, games, 1, Device::Cpu).unwrap();
        let next = |_| {
            trainer.play_wave().unwrap();
            trainer.checkpoint().unwrap().saved.weights
        };
        (0..games / batch as u64).map(next).collect()
    }

    /// Holds the last checkpoint to these shares of the weights after some batches.
    fn check_mean(batch: usize, average: f64, games: u64, shares: [(f32, usize); 3]) {
        let (raw, averaged) = (
            checkpoints(batch, 0.0, games),
            checkpoints(batch, average, games),
        );
        let last = raw.len() - 1;
        let mut expected = Weights::zeros(&raw[0].architecture);
        for (share, number) in shares {
            expected = expected.plus(share, &raw[number]);
        }
        let found = averaged[last].plus(-1.0, &raw[last]);
        assert_close(&found, &expected.plus(-1.0, &raw[last]), 1e-3);
    }

    #[test]
    fn a_span_of_a_half_weights_each_batch_by_its_number_less_one() {
        // The shares 1, 1, 2/3 and 2/4 leave the batches with 0, 1/6, 2/6 and 3/6. Self-play must
        // not see the mean.
        check_mean(8, 0.5, 32, [(1.0 / 6.0, 1), (2.0 / 6.0, 2), (3.0 / 6.0, 3)]);
    }

    #[test]
    fn at_batch_1_each_sample_counts_for_the_games_since_the_last() {
        check_mean(1, 1.0, 160, [(0.4, 63), (0.4, 127), (0.2, 159)]);
    }
}
