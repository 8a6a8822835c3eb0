//! The backward pass of many positions at once, as products of matrices.
//!
//! Position by position, every weight would be loaded for one multiplication. Here a load serves a
//! group of positions, and each row of the gradient is written once.

use fearless_simd::prelude::*;
use tdlab_core::game::{InputRows, Positions};

use super::kernels;
use super::layers::Scratch;
use super::matrix::{Block, Matrix, Rows};
use super::products::{GROUP, add_transposed_product, live_units, multiply_back};
use crate::{Activation, Outputs, Vector};

/// With fewer positions, the transposed weights cost more than they save.
pub const LEAST_POSITIONS: usize = 16;
/// Few enough for a tile of all their deltas to stay in the first-level cache.
const POSITIONS_TOGETHER: usize = 6 * GROUP;

/// What a forward pass has left of some positions, and where their backward pass starts.
#[derive(Clone, Copy)]
pub struct Forwarded<'a> {
    pub weights: &'a Vector,
    pub activation: Activation,
    pub positions: Positions<'a>,
    pub units: &'a [Block],
    pub output_gradients: &'a [Outputs],
}

#[derive(Clone, Default)]
pub struct Backward {
    /// The inner layers' weights, transposed, and the revision that they are of. A pass only ever
    /// sees one network's.
    transposed: Vec<Matrix>,
    revision: Option<u64>,
    /// The derivatives by the units' sums, laid out like the units.
    deltas: Vec<Block>,
    /// For each input, the positions that have it.
    positions_by_input: InputRows,
}

impl Backward {
    /// `target ← target + factor · gradient`, for a network with inner layers.
    #[inline(always)]
    pub fn add_gradients<S: Simd>(
        &mut self,
        simd: S,
        all: Forwarded<'_>,
        factor: f32,
        target: &mut [Matrix],
        scratch: &mut Scratch,
    ) {
        let (weights, activation) = (all.weights, all.activation);
        let [hidden @ .., output, _] = &weights.matrices[..] else {
            unreachable!("there are hidden layers")
        };
        if self.revision.replace(weights.revision) != Some(weights.revision) {
            let without_biases = |matrix: &Matrix| matrix.transposed_rows(matrix.rows - 1);
            self.transposed = hidden[1..].iter().map(without_biases).collect();
        }
        let (stride, count) = (scratch.stride, all.positions.len());
        let rounds = count.div_ceil(POSITIONS_TOGETHER);
        let together = count.div_ceil(rounds).next_multiple_of(GROUP);
        for first in (0..count).step_by(together) {
            let some = first..count.min(first + together);
            let units = &all.units[some.start * stride..some.end * stride];
            // Zeros fill the last group.
            let padded = some.len().next_multiple_of(GROUP);
            self.deltas.resize(padded * stride, Block::default());
            self.deltas[units.len()..].fill(Block::default());

            let [hidden_target @ .., output_target, bias_target] = target else {
                unreachable!()
            };
            let mut layer = stride - output.width..stride;
            for (position, output_gradient) in all.output_gradients[some.clone()].iter().enumerate()
            {
                let output_gradient = output_gradient.map(|derivative| factor * derivative);
                let top = &units[position * stride..][layer.clone()];
                let delta = &mut self.deltas[position * stride..][layer.clone()];
                kernels::combine_rows(simd, output, &output_gradient, delta);
                for (k, &derivative) in output_gradient[..output.rows].iter().enumerate() {
                    kernels::add_scaled(simd, output_target.row_mut(k), derivative, top);
                    bias_target.blocks[0].0[k] += derivative;
                }
            }
            for (depth, gradient) in hidden_target.iter_mut().enumerate().rev() {
                let all_deltas = self.deltas.chunks_exact_mut(stride);
                for (units, deltas) in units.chunks_exact(stride).zip(all_deltas) {
                    let delta = &mut deltas[layer.clone()];
                    kernels::apply_slope(simd, activation, &units[layer.clone()], delta);
                    kernels::add_scaled(simd, gradient.row_mut(gradient.rows - 1), 1.0, delta);
                }
                let deltas = Rows::new(&self.deltas[layer.start..], stride);
                if depth == 0 {
                    self.positions_by_input
                        .transpose(all.positions.slice(some.clone()), gradient.rows - 1);
                    kernels::add_gathered(simd, gradient, self.positions_by_input.all(), deltas);
                    break;
                }
                let below = layer.start - hidden[depth - 1].width..layer.start;
                let inputs = Rows::new(&units[below.start..], stride);
                let list = &mut scratch.live_units;
                let live = live_anywhere(simd, inputs, below.len(), some.len(), list);
                add_transposed_product(simd, gradient, inputs, live, deltas, some.len());
                for group in self.deltas.chunks_exact_mut(GROUP * stride) {
                    let transposed = &self.transposed[depth - 1];
                    multiply_back(simd, transposed, group, layer.clone(), list);
                }
                layer = below;
            }
        }
    }
}

/// Lists the units, of the first `width` blocks, that are not zero in some of the first `count`
/// rows.
#[inline(always)]
fn live_anywhere<'a, S: Simd>(
    simd: S,
    rows: Rows<'_>,
    width: usize,
    count: usize,
    list: &'a mut [u32],
) -> &'a [u32] {
    let mut largest = vec![Block::default(); width];
    for row in 0..count {
        for (largest, block) in largest.iter_mut().zip(&rows.blocks[row * rows.stride..]) {
            largest.store(largest.load(simd).max(block.load(simd).abs()));
        }
    }
    live_units(simd, [&largest], list)
}
