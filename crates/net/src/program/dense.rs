//! A product of earlier results with weights: an inner layer, or the last.

use fearless_simd::prelude::*;
use tdlab_core::game::Input;

use super::operation::{Context, Deltas, MANY_ROWS, Operation, Slot, Stores};
use crate::kernels::blocks::{Block, Rows, fill_rows, floats, floats_mut};
use crate::kernels::dispatch::dispatch;
use crate::kernels::products::{add_product, add_transposed_product, live_units, make_room};
use crate::kernels::rows::{add_dots, add_each_row, add_scaled, dot, five_dots, scatter};
use crate::{MAX_OUTPUTS, Matrix, Place, Vector};

pub struct Dense {
    pub input: Slot,
    pub weights: Place,
    /// Whether the weights have a row for each result, as they do when those are too few to fill a
    /// block. Otherwise they have one for each input.
    pub is_by_output: bool,
    pub bias: Place,
    /// Whether the inputs are ReLUs, which need no delta where they are zero.
    pub follows_relu: bool,
}

impl Dense {
    fn is_narrow(&self) -> bool {
        self.is_by_output && self.weights.form.rows <= MAX_OUTPUTS
    }
}

impl Operation for Dense {
    fn forward(&self, context: &mut Context, weights: Stores, out: &mut [Block]) {
        let (level, count, slot) = (context.batch.level, context.rows(), context.out);
        let (matrix, bias) = (weights.rows(self.weights), weights.of(self.bias));
        let inputs = context.values.rows(self.input);
        if !self.is_by_output {
            fill_rows(out, bias);
            let list = &mut context.scratch.live_units;
            return add_product(level, out, inputs, matrix, count, list);
        }
        match slot.columns {
            1 => dispatch!(level, simd => for (row, out) in out.iter_mut().enumerate() {
                *out = bias[0];
                out.0[0] += dot(simd, matrix.blocks, inputs.row(row));
            }),
            MAX_OUTPUTS => dispatch!(level, simd => five_dots(simd, matrix, &bias[0], inputs, out)),
            columns => dispatch!(level, simd => {
                fill_rows(out, bias);
                for (row, out) in out.chunks_exact_mut(slot.width).enumerate() {
                    add_dots(simd, matrix, 0..columns, inputs.row(row), floats_mut(out));
                }
            }),
        }
    }

    fn backward(
        &self,
        context: &mut Context,
        weights: Stores,
        delta: &mut [Block],
        mut deltas: Deltas,
    ) {
        if !self.input.is_learnt {
            return;
        }
        let (level, count, width) = (context.batch.level, context.rows(), self.input.width);
        let (matrix, delta) = (
            weights.rows(self.weights),
            Rows::new(delta, context.out.width),
        );
        let (below, scratch) = (deltas.of(self.input), &mut *context.scratch);
        if self.is_narrow() {
            dispatch!(level, simd => for row in 0..count {
                let below = &mut below[row * width..][..width];
                for (k, &factor) in delta.row(row)[0].0[..self.weights.form.rows].iter().enumerate() {
                    add_scaled(simd, below, factor, matrix.row(k));
                }
            });
        } else if self.is_by_output {
            add_product(level, below, delta, matrix, count, &mut scratch.live_units);
        } else if count >= MANY_ROWS {
            let revision = Some(weights.trained.revision());
            if std::mem::replace(&mut scratch.revision, revision) != revision {
                scratch.transposed.clear();
            }
            let known = &mut scratch.transposed;
            let at = known.iter().position(|(place, _)| *place == self.weights);
            let at = at.unwrap_or_else(|| {
                let matrix = Matrix::copied(weights.holding(self.weights), self.weights, level);
                known.push((self.weights, matrix.transposed()));
                known.len() - 1
            });
            let transposed = known[at].1.as_rows();
            add_product(
                level,
                below,
                delta,
                transposed,
                count,
                &mut scratch.live_units,
            );
        } else {
            let (inputs, list) = (context.values.rows(self.input), &mut scratch.live_units);
            make_room(list, width);
            dispatch!(level, simd => for row in 0..count {
                let (below, delta) = (floats_mut(&mut below[row * width..]), delta.row(row));
                if self.follows_relu {
                    let live = live_units(simd, [inputs.row(row)], list);
                    add_dots(simd, matrix, live.iter().map(|&unit| unit as usize), delta, below);
                } else {
                    add_dots(simd, matrix, 0..self.input.columns, delta, below);
                }
            });
        }
    }

    fn add_gradient(
        &self,
        context: &mut Context,
        delta: &[Block],
        factor: f32,
        target: &mut Vector,
    ) {
        let (level, count) = (context.batch.level, context.rows());
        let inputs = context.values.rows(self.input);
        let deltas = Rows::new(delta, context.out.width);
        // The gradient is the sum of the outer products of these.
        let sides = if self.is_by_output {
            [deltas, inputs]
        } else {
            [inputs, deltas]
        };
        let list = &mut context.scratch.live_units;
        let is_batched = count >= MANY_ROWS && !self.is_narrow();
        if self.weights.is_trained && is_batched {
            let matrix = &mut target.blocks[self.weights.blocks()];
            add_transposed_product(level, matrix, factor, sides, count, list);
        }
        dispatch!(level, simd => {
            if self.weights.is_trained && !is_batched {
                let matrix = &mut target.blocks[self.weights.blocks()];
                for row in 0..count {
                    let sides = [sides[0].row(row), sides[1].row(row)];
                    self.add_outer_product(simd, matrix, factor, sides, list);
                }
            }
            if self.bias.is_trained {
                add_each_row(simd, &mut target.blocks[self.bias.blocks()], factor, delta, count);
            }
        });
    }
}

impl Dense {
    /// `matrix += factor · leftᵀ · right`, for one row of each.
    #[inline(always)]
    fn add_outer_product<S: Simd>(
        &self,
        simd: S,
        matrix: &mut [Block],
        factor: f32,
        [left, right]: [&[Block]; 2],
        list: &mut Vec<u32>,
    ) {
        let values = floats(left);
        if self.is_narrow() {
            for (k, value) in values[..self.weights.form.rows].iter().enumerate() {
                add_scaled(simd, &mut matrix[k * right.len()..], factor * value, right);
            }
        } else {
            make_room(list, left.len());
            let live = live_units(simd, [left], list).iter().map(|&index| Input {
                index,
                value: values[index as usize],
            });
            scatter(simd, matrix, live, factor, right);
        }
    }
}
