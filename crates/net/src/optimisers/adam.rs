//! Adam with decoupled weight decay: `w ← w + α · (m̂ / (√v̂ + ε) − decay · w)`.
//!
//! Two options replace `m̂ / (√v̂ + ε)` for some weights: Muon, and the revival of units that have
//! fallen silent.

use super::muon;
use crate::cpu::dispatch::dispatch;
use crate::cpu::matrix::{Matrix, floats, floats_mut};
use crate::{Layout, Place, Vector};

const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.998;
const EPSILON: f32 = 1e-8;
/// After some thirty updates with no gradient, the mean has faded to this share of the root mean
/// square.
const FADED: f32 = 0.01;

#[derive(Clone, Copy, PartialEq, Debug, Default)]
pub struct AdamSettings {
    pub weight_decay: f32,
    /// Whether the inner layers' weights move as Muon says.
    pub has_muon: bool,
    /// Whether the bias of a unit that has stopped firing rises until it fires again.
    pub revives: bool,
}

/// The moments are held as `M`: vectors during training, and plain weights for a file.
#[derive(Clone, PartialEq, Debug)]
pub struct Adam<M> {
    pub settings: AdamSettings,
    pub steps: u64,
    /// The running mean of the summed gradient.
    pub mean: M,
    /// The running mean of its square.
    pub square: M,
}

impl<M: Clone> Adam<M> {
    pub fn new(settings: AdamSettings, zeros: M) -> Self {
        Self {
            settings,
            steps: 0,
            mean: zeros.clone(),
            square: zeros,
        }
    }

    pub fn convert<N>(&self, convert: impl Fn(&M) -> N) -> Adam<N> {
        Adam {
            settings: self.settings,
            steps: self.steps,
            mean: convert(&self.mean),
            square: convert(&self.square),
        }
    }
}

impl Adam<Vector> {
    /// Counts a step, and replaces a summed gradient with the direction in which the weights move.
    pub fn adapt(&mut self, gradient_sum: &mut Vector, weights: &Vector, layout: &Layout) {
        let mut replacements = Vec::new();
        if self.settings.has_muon {
            for &place in &layout.inner_weights {
                let momentum = self.momentum(place, gradient_sum);
                replacements.push((place, muon::direction(momentum, weights.level)));
            }
        }
        let silent_units = if self.settings.revives {
            self.silent_units(gradient_sum, layout)
        } else {
            Vec::new()
        };

        self.adapt_each_weight(gradient_sum, weights);
        for (place, direction) in replacements {
            for row in 0..place.rows {
                let directions = floats(direction.row(row)).iter();
                let terms = directions.zip(place.row(weights, row));
                let numbers = place.row_mut(gradient_sum, row);
                for (number, (direction, weight)) in numbers.iter_mut().zip(terms) {
                    *number = direction - weight * self.settings.weight_decay;
                }
            }
        }
        for (biases, unit) in silent_units {
            biases.row_mut(gradient_sum, 0)[unit] = 1.0;
        }
        gradient_sum.note_change_everywhere();
    }

    fn adapt_each_weight(&mut self, gradient_sum: &mut Vector, weights: &Vector) {
        self.steps += 1;
        // Both moments start at zero, and these factors undo that bias.
        let unbias = |decay: f32| (1.0 - f64::from(decay).powf(self.steps as f64)).recip() as f32;
        let (unbias_mean, unbias_square) = (unbias(MEAN_DECAY), unbias(SQUARE_DECAY));
        let weight_decay = self.settings.weight_decay;
        dispatch!(weights.level, _simd => {
            for (at, matrix) in gradient_sum.matrices.iter_mut().enumerate() {
                let gradients = floats_mut(&mut matrix.blocks).iter_mut();
                let weights = floats(&weights.matrices[at].blocks);
                let means = floats_mut(&mut self.mean.matrices[at].blocks).iter_mut();
                let squares = floats_mut(&mut self.square.matrices[at].blocks);
                for ((g, w), (m, v)) in gradients.zip(weights).zip(means.zip(squares)) {
                    *m = flush(next_mean(*m, *g));
                    *v = flush(*v * SQUARE_DECAY + *g * *g * (1.0 - SQUARE_DECAY));
                    let step = *m * unbias_mean / ((*v * unbias_square).sqrt() + EPSILON);
                    *g = step - w * weight_decay;
                }
            }
        });
    }

    /// Nesterov's momentum: the mean as it would be if this gradient came twice.
    fn momentum(&self, place: Place, gradient_sum: &Vector) -> Matrix {
        let mut momentum = Matrix::zeros(place.rows, place.columns);
        for row in 0..place.rows {
            let means = place.row(&self.mean, row);
            let terms = means.iter().zip(place.row(gradient_sum, row));
            for (number, (&m, &g)) in floats_mut(momentum.row_mut(row)).iter_mut().zip(terms) {
                let next = next_mean(next_mean(m, g), g);
                // Products of smaller numbers would be subnormal.
                *number = if next.abs() < 1e-12 { 0.0 } else { next };
            }
        }
        momentum
    }

    /// A ReLU that does not fire passes no gradient to its bias.
    fn silent_units(&self, gradient_sum: &Vector, layout: &Layout) -> Vec<(Place, usize)> {
        let mut silent = Vec::new();
        for &biases in &layout.hidden_biases {
            let gradient = biases.row(gradient_sum, 0);
            let (mean, square) = (biases.row(&self.mean, 0), biases.row(&self.square, 0));
            for unit in 0..biases.columns {
                if gradient[unit] == 0.0 && mean[unit].abs() <= FADED * square[unit].sqrt() {
                    silent.push((biases, unit));
                }
            }
        }
        silent
    }
}

#[inline(always)]
fn next_mean(mean: f32, gradient: f32) -> f32 {
    mean * MEAN_DECAY + gradient * (1.0 - MEAN_DECAY)
}

/// The moments of a unit that never fires would otherwise sink into slow subnormal numbers.
#[inline(always)]
fn flush(moment: f32) -> f32 {
    if moment.abs() < 1e-30 { 0.0 } else { moment }
}
