//! One thread's passes through an `mlp`, by the kernels.

use fearless_simd::{Level, Simd};
use tdlab_core::game::{Candidates, Input, Positions};

use super::activation::{Finish, sigmoid_in_place};
use super::backward::{Backward, Forwarded};
use super::kernels::SparseRows;
use super::layers::{Factors, Scratch};
use super::matrix::{Block, LANES, floats};
use super::products::GROUP;
use super::{backward, kernels, layers};
use crate::cpu::dispatch::dispatch;
use crate::{
    Activation, Architecture, Head, Layout, LogitAt, MAX_OUTPUTS, MoveValues, Outputs, Pass, Shape,
    Vector, Weights,
};

/// Few enough candidates for their hidden units to share the first-level cache with the weights.
const RANKED_TOGETHER: usize = 6 * GROUP;
/// A part of a batch has at least this many games, to outweigh the cost of summing its gradient.
const GAMES_IN_A_SUB_BATCH: usize = 4;
const MOST_SUB_BATCHES: usize = 64;
/// Each part has a gradient of its own, and together they may hold this many numbers.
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
        let Self {
            shape,
            ranking,
            scratch,
            ..
        } = self;
        outputs.resize(candidates.kinds.len(), Outputs::default());
        dispatch!(self.level, simd => {
            let first = &weights.matrices[0];
            let (shared_sums, units) = ranking.split_at_mut(first.width);
            for decision in 0..candidates.shared.len() {
                // The rolls of one position all start from the same sums.
                if decision == 0 || candidates.shared.row(decision) != candidates.shared.row(decision - 1) {
                    let positions = candidates.shared.slice(decision..decision + 1);
                    let shared = SparseRows { start: first.last_row(), positions };
                    kernels::gather(simd, first, shared, Finish::Nothing, shared_sums, 0);
                }
                let all = candidates.of(decision);
                for start in all.clone().step_by(RANKED_TOGETHER) {
                    let some = start..all.end.min(start + RANKED_TOGETHER);
                    let inputs = SparseRows { start: shared_sums, positions: candidates.changes.slice(some.clone()) };
                    layers::forward(simd, &weights.matrices, finish, inputs, units, &mut outputs[some], scratch);
                }
            }
            squash(simd, shape.head, outputs);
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
        let Self {
            shape,
            units,
            scratch,
            ..
        } = self;
        outputs.resize(positions.len(), Outputs::default());
        units.resize(positions.len() * scratch.stride, Block::default());
        dispatch!(self.level, simd => {
            let inputs = SparseRows { start: weights.matrices[0].last_row(), positions };
            layers::forward(simd, &weights.matrices, shape.activation.into(), inputs, units, outputs, scratch);
            squash(simd, shape.head, outputs);
        });
    }

    fn backward(
        &mut self,
        weights: &Vector,
        positions: Positions<'_>,
        output_gradients: &[Outputs],
        sum: &mut Vector,
    ) {
        let Self {
            shape,
            units,
            deltas,
            backward,
            scratch,
            ..
        } = self;
        sum.note_change_everywhere();
        if shape.hidden.len() > 1 && positions.len() >= backward::LEAST_POSITIONS {
            let all = Forwarded {
                weights,
                activation: shape.activation,
                positions,
                units,
                output_gradients,
            };
            return dispatch!(self.level, simd => {
                backward.add_gradients(simd, all, sum.scale.recip(), &mut sum.matrices, scratch)
            });
        }
        let deltas = &mut deltas[..scratch.stride];
        dispatch!(self.level, simd => {
            let each_position = positions.iter().zip(units.chunks_exact(scratch.stride));
            for ((inputs, units), output_gradient) in each_position.zip(output_gradients) {
                layers::backpropagate(simd, &weights.matrices, shape.activation, units, output_gradient, deltas, scratch);
                let gradient = Factors { inputs, units, deltas, output_gradient };
                layers::add_gradient(simd, &mut sum.matrices, sum.scale.recip(), gradient, scratch);
            }
        });
    }

    fn backward_into_weights(
        &mut self,
        weights: &mut Vector,
        inputs: &[Input],
        output_gradient: &Outputs,
    ) {
        let Self {
            shape,
            units,
            deltas,
            scratch,
            ..
        } = self;
        let deltas = &mut deltas[..scratch.stride];
        dispatch!(self.level, simd => {
            layers::backpropagate(simd, &weights.matrices, shape.activation, units, output_gradient, deltas, scratch);
            let gradient = Factors { inputs, units, deltas, output_gradient };
            layers::add_gradient(simd, &mut weights.matrices, 1.0, gradient, scratch);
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
        let Self {
            shape,
            units,
            deltas,
            scratch,
            ..
        } = self;
        let stride = scratch.stride;
        deltas.resize((units.len() * shape.outputs).max(stride), Block::default());
        dispatch!(self.level, simd => {
            for position in 0..positions.len() {
                let units = &units[position * stride..][..stride];
                for (logit, output_gradient) in ONE_LOGIT[..shape.outputs].iter().enumerate() {
                    let deltas = &mut deltas[(position * shape.outputs + logit) * stride..][..stride];
                    layers::backpropagate(simd, &weights.matrices, shape.activation, units, output_gradient, deltas, scratch);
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
            layers::add_gradient(simd, &mut target.matrices, factor / target.scale, gradient, &mut self.scratch);
            target.note_change(at.inputs);
        });
    }

    fn saturated_share(&mut self, weights: &Vector, positions: Positions<'_>) -> Option<f64> {
        let width = *self.shape.hidden.first().filter(|_| positions.len() > 0)?;
        self.forward(weights, positions, &mut Vec::new());
        let is_saturated = |&&h: &&f32| match self.shape.activation {
            Activation::Sigmoid => !(0.01..=0.99).contains(&h),
            Activation::Tanh => h.abs() > 0.98,
            Activation::Relu => h == 0.0,
        };
        let positions = self.units.chunks_exact(self.scratch.stride);
        let seen = positions.len() * width;
        let saturated = positions
            .flat_map(|blocks| &floats(blocks)[..width])
            .filter(is_saturated)
            .count();
        Some(saturated as f64 / seen as f64)
    }

    /// Games go in one at a time, so that their hidden units stay in the cache until the backward
    /// pass.
    fn preferred_positions(&self) -> usize {
        1
    }

    fn sub_batches(&self, games: usize) -> usize {
        let parameters: usize = self
            .shape
            .layers()
            .iter()
            .map(|(fan_in, fan_out)| (fan_in + 1) * fan_out)
            .sum();
        (games / GAMES_IN_A_SUB_BATCH)
            .min(MOST_NUMBERS_IN_SUB_BATCHES / parameters)
            .clamp(1, MOST_SUB_BATCHES)
    }

    fn to_vector(&self, weights: &Weights) -> Vector {
        Vector::from_matrices(
            layers::to_matrices(&self.shape, &weights.values),
            self.level,
        )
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
