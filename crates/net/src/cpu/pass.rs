//! One thread's passes through an `mlp`, by the kernels.

use fearless_simd::{Level, Simd};
use tdlab_core::game::{Candidates, Input, Positions};

use super::activation::{Finish, sigmoid_in_place};
use super::backward::{Backward, Forwarded};
use super::dispatch::dispatch;
use super::kernels::SparseRows;
use super::layers::{Factors, Scratch, add_gradient, backpropagate};
use super::matrix::{Block, LANES, floats};
use super::products::GROUP;
use super::{backward, kernels, layers};
use crate::{
    Activation, Architecture, Head, Layout, LogitAt, MAX_OUTPUTS, MoveValues, Outputs, Pass, Shape,
    Vector, Weights,
};

/// Few enough candidates for their hidden units to share the first-level cache with the weights.
const RANKED_TOGETHER: usize = 6 * GROUP;
/// A sub-batch has at least this many games, to outweigh the cost of summing its gradient.
const GAMES_IN_A_SUB_BATCH: usize = 4;
const MOST_SUB_BATCHES: usize = 64;
/// Each has a gradient of its own, and together they may hold this many numbers.
const MOST_NUMBERS_IN_SUB_BATCHES: usize = 1 << 26;

/// For each logit, the output gradient that picks it alone.
const ONE_LOGIT: [Outputs; MAX_OUTPUTS] = [
    [1.0, 0.0, 0.0, 0.0, 0.0],
    [0.0, 1.0, 0.0, 0.0, 0.0],
    [0.0, 0.0, 1.0, 0.0, 0.0],
    [0.0, 0.0, 0.0, 1.0, 0.0],
    [0.0, 0.0, 0.0, 0.0, 1.0],
];

#[derive(Clone)]
pub struct KernelPass {
    level: Level,
    shape: Shape,
    /// The hidden units of each position of the latest forward pass.
    units: Vec<Block>,
    /// The derivatives by those units' sums: for one position, or after `differentiate` for each
    /// logit of each.
    deltas: Vec<Block>,
    /// The first layer's sums for a decision's shared inputs, then the hidden units of some
    /// candidates.
    ranking: Vec<Block>,
    backward: Backward,
    scratch: Scratch,
}

#[inline(always)]
fn squash<S: Simd>(simd: S, head: Head, logits: &mut Vec<Outputs>) {
    if head.is_signed() {
        for logits in logits {
            logits[0] = head.squash(logits[0]);
        }
        return;
    }
    // Spare entries fill the last vector.
    let count = logits.len();
    logits.extend([Outputs::default(); LANES / MAX_OUTPUTS]);
    sigmoid_in_place(simd, logits.as_flattened_mut().as_chunks_mut().0);
    logits.truncate(count);
}

impl KernelPass {
    pub fn new(shape: &Shape, level: Level) -> Self {
        let scratch = Scratch::new(shape);
        let blocks = |positions: usize| vec![Block::default(); positions * scratch.stride];
        Self {
            level,
            shape: shape.clone(),
            units: Vec::new(),
            deltas: blocks(1),
            ranking: blocks(1 + RANKED_TOGETHER),
            backward: Backward::default(),
            scratch,
        }
    }

    fn evaluate_with(
        &mut self,
        finish: Finish,
        weights: &Vector,
        candidates: &Candidates,
        outputs: &mut Vec<Outputs>,
    ) {
        let (matrices, scratch) = (&weights.matrices, &mut self.scratch);
        outputs.resize(candidates.kinds.len(), Outputs::default());
        dispatch!(self.level, simd => {
            let (first, shared) = (&matrices[0], &candidates.shared);
            let (shared_sums, units) = self.ranking.split_at_mut(first.width);
            for decision in 0..shared.len() {
                // The rolls of one position all start from the same sums.
                if decision == 0 || shared.row(decision) != shared.row(decision - 1) {
                    let positions = shared.slice(decision..decision + 1);
                    let inputs = SparseRows { start: first.last_row(), positions };
                    kernels::gather(simd, first, inputs, Finish::Nothing, shared_sums, 0);
                }
                let all = candidates.of(decision);
                for start in all.clone().step_by(RANKED_TOGETHER) {
                    let some = start..all.end.min(start + RANKED_TOGETHER);
                    let positions = candidates.changes.slice(some.clone());
                    let inputs = SparseRows { start: shared_sums, positions };
                    let logits = &mut outputs[some];
                    layers::forward(simd, matrices, finish, inputs, units, logits, scratch);
                }
            }
            squash(simd, self.shape.head, outputs);
        });
    }
}

impl Pass for KernelPass {
    fn evaluate(&mut self, weights: &Vector, candidates: &Candidates, outputs: &mut Vec<Outputs>) {
        self.evaluate_with(self.shape.activation.into(), weights, candidates, outputs);
    }

    fn choose(&mut self, weights: &Vector, move_values: &mut MoveValues) {
        let finish = match (self.shape.activation, self.shape.hidden.len()) {
            (Activation::Sigmoid, 1) => Finish::RoughSigmoid,
            (activation, _) => activation.into(),
        };
        move_values.evaluate_by(|candidates, outputs| {
            self.evaluate_with(finish, weights, candidates, outputs)
        });
    }

    fn forward(&mut self, weights: &Vector, positions: Positions<'_>, outputs: &mut Vec<Outputs>) {
        let (units, scratch) = (&mut self.units, &mut self.scratch);
        outputs.resize(positions.len(), Outputs::default());
        units.resize(positions.len() * scratch.stride, Block::default());
        dispatch!(self.level, simd => {
            let inputs = SparseRows { start: weights.matrices[0].last_row(), positions };
            let finish = self.shape.activation.into();
            layers::forward(simd, &weights.matrices, finish, inputs, units, outputs, scratch);
            squash(simd, self.shape.head, outputs);
        });
    }

    fn backward(
        &mut self,
        weights: &Vector,
        positions: Positions<'_>,
        output_gradients: &[Outputs],
        sum: &mut Vector,
    ) {
        let (activation, units, scratch) = (self.shape.activation, &self.units, &mut self.scratch);
        sum.note_change_everywhere();
        let factor = sum.scale.recip();
        if self.shape.hidden.len() > 1 && positions.len() >= backward::LEAST_POSITIONS {
            let all = Forwarded {
                weights,
                activation,
                positions,
                units,
                output_gradients,
            };
            return dispatch!(self.level, simd => {
                self.backward.add_gradients(simd, all, factor, &mut sum.matrices, scratch)
            });
        }
        let (matrices, deltas) = (&weights.matrices, &mut self.deltas[..scratch.stride]);
        dispatch!(self.level, simd => {
            let each_position = positions.iter().zip(units.chunks_exact(scratch.stride));
            for ((inputs, units), output_gradient) in each_position.zip(output_gradients) {
                backpropagate(simd, matrices, activation, units, output_gradient, deltas, scratch);
                let gradient = Factors { inputs, units, deltas, output_gradient };
                add_gradient(simd, &mut sum.matrices, factor, gradient, scratch);
            }
        });
    }

    fn backward_into_weights(&mut self, weights: &mut Vector, inputs: &[Input], step: &Outputs) {
        let (activation, units, scratch) = (self.shape.activation, &self.units, &mut self.scratch);
        let deltas = &mut self.deltas[..scratch.stride];
        dispatch!(self.level, simd => {
            backpropagate(simd, &weights.matrices, activation, units, step, deltas, scratch);
            let gradient = Factors { inputs, units, deltas, output_gradient: step };
            add_gradient(simd, &mut weights.matrices, 1.0, gradient, scratch);
        });
        weights.note_change_everywhere();
    }

    fn differentiate(
        &mut self,
        weights: &Vector,
        positions: Positions<'_>,
        outputs: &mut Vec<Outputs>,
    ) {
        self.forward(weights, positions, outputs);
        let (activation, logits) = (self.shape.activation, self.shape.outputs);
        let (matrices, stride) = (&weights.matrices, self.scratch.stride);
        let (deltas, scratch) = (&mut self.deltas, &mut self.scratch);
        deltas.resize((self.units.len() * logits).max(stride), Block::default());
        dispatch!(self.level, simd => {
            for position in 0..positions.len() {
                let units = &self.units[position * stride..][..stride];
                for (logit, only_it) in ONE_LOGIT[..logits].iter().enumerate() {
                    let deltas = &mut deltas[(position * logits + logit) * stride..][..stride];
                    backpropagate(simd, matrices, activation, units, only_it, deltas, scratch);
                }
            }
        });
    }

    fn add_logit_gradient(&mut self, at: LogitAt<'_>, factor: f32, target: &mut Vector) {
        let stride = self.scratch.stride;
        let gradient = Factors {
            inputs: at.inputs,
            units: &self.units[at.position * stride..][..stride],
            deltas: &self.deltas[(at.position * self.shape.outputs + at.logit) * stride..]
                [..stride],
            output_gradient: &ONE_LOGIT[at.logit],
        };
        dispatch!(self.level, simd => {
            let factor = factor / target.scale;
            add_gradient(simd, &mut target.matrices, factor, gradient, &mut self.scratch);
            target.note_change(at.inputs);
        });
    }

    fn saturated_share(&mut self, weights: &Vector, positions: Positions<'_>) -> Option<f64> {
        let width = *self.shape.hidden.first()?;
        if positions.len() == 0 {
            return None;
        }
        self.forward(weights, positions, &mut Vec::new());
        let is_saturated = |&&h: &&f32| match self.shape.activation {
            Activation::Sigmoid => !(0.01..=0.99).contains(&h),
            Activation::Tanh => h.abs() > 0.98,
            Activation::Relu => h == 0.0,
        };
        let positions = self.units.chunks_exact(self.scratch.stride);
        let seen = positions.len() * width;
        let units = positions.flat_map(|blocks| &floats(blocks)[..width]);
        Some(units.filter(is_saturated).count() as f64 / seen as f64)
    }

    /// Games go in one at a time, so that their hidden units stay in the cache until the backward
    /// pass.
    fn preferred_positions(&self) -> usize {
        1
    }

    fn sub_batches(&self, games: usize) -> usize {
        let layers = self.shape.layers().into_iter();
        let parameters: usize = layers.map(|(fan_in, fan_out)| (fan_in + 1) * fan_out).sum();
        (games / GAMES_IN_A_SUB_BATCH)
            .min(MOST_NUMBERS_IN_SUB_BATCHES / parameters)
            .clamp(1, MOST_SUB_BATCHES)
    }

    fn to_vector(&self, weights: &Weights) -> Vector {
        let matrices = layers::to_matrices(&self.shape, &weights.values);
        Vector::from_matrices(matrices, self.level)
    }

    fn to_values(&self, vector: &Vector) -> Vec<f32> {
        layers::to_values(&vector.matrices)
    }

    fn layout(&self, architecture: &Architecture) -> Layout {
        Layout::of_kernels(architecture)
    }

    fn fork(&self) -> Box<dyn Pass> {
        Box::new(self.clone())
    }
}
