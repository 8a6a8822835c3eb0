//! Adam with decoupled weight decay: `w ← w + α · (m̂ / (√v̂ + ε) − decay · w)`.

use fearless_simd::dispatch;

use super::Vector;
use super::cpu::matrix::{floats, floats_mut};

const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.998;
const EPSILON: f32 = 1e-8;

/// The moments are held as `M`: vectors during training, and plain weights for a file.
#[derive(Clone, PartialEq, Debug)]
pub(crate) struct Adam<M> {
    pub weight_decay: f32,
    pub steps: u64,
    /// The running mean of the summed gradient.
    pub mean: M,
    /// The running mean of its square.
    pub square: M,
}

impl<M> Adam<M> {
    pub fn convert<N>(&self, convert: impl Fn(&M) -> N) -> Adam<N> {
        let Self { weight_decay, steps, mean, square } = self;
        Adam { weight_decay: *weight_decay, steps: *steps, mean: convert(mean), square: convert(square) }
    }
}

impl Adam<Vector> {
    /// Counts a step, and replaces a summed gradient with the direction in which Adam moves the weights.
    pub fn adapt(&mut self, gradient_sum: &mut Vector, weights: &Vector) {
        self.steps += 1;
        // Both moments start at zero, and these factors undo that bias.
        let unbias = |decay: f32| (1.0 - f64::from(decay).powf(self.steps as f64)).recip() as f32;
        let (unbias_mean, unbias_square) = (unbias(MEAN_DECAY), unbias(SQUARE_DECAY));
        let weight_decay = self.weight_decay;
        dispatch!(weights.level, _simd => {
            for (at, matrix) in gradient_sum.matrices.iter_mut().enumerate() {
                let gradients = floats_mut(&mut matrix.blocks).iter_mut();
                let weights = floats(&weights.matrices[at].blocks);
                let means = floats_mut(&mut self.mean.matrices[at].blocks).iter_mut();
                let squares = floats_mut(&mut self.square.matrices[at].blocks);
                for ((g, w), (m, v)) in gradients.zip(weights).zip(means.zip(squares)) {
                    *m = flush(*m * MEAN_DECAY + *g * (1.0 - MEAN_DECAY));
                    *v = flush(*v * SQUARE_DECAY + *g * *g * (1.0 - SQUARE_DECAY));
                    *g = *m * unbias_mean / ((*v * unbias_square).sqrt() + EPSILON) - w * weight_decay;
                }
            }
        });
        gradient_sum.note_change_everywhere();
    }
}

/// The moments of a unit that never fires would otherwise sink into slow subnormal numbers.
#[inline(always)]
fn flush(moment: f32) -> f32 {
    if moment.abs() < 1e-30 { 0.0 } else { moment }
}
