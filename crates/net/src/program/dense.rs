//! A product of earlier results with weights: an inner layer, or the last.

use fearless_simd::Level;
use fearless_simd::prelude::*;
use tdlab_core::game::Input;

use super::operation::{Context, Deltas, MANY_ROWS, Scratch, Slot, Stores};
use crate::kernels::blocks::{Block, Rows, fill_rows, floats, floats_mut};
use crate::kernels::dispatch::dispatch;
use crate::kernels::products::{add_product, add_transposed_product, live_units, make_room};
use crate::kernels::rows::{add_combination, add_dots, add_each_row, few_dots, scatter};
use crate::{MAX_OUTPUTS, Place, Vector};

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
    #[inline(always)]
    fn is_narrow(&self) -> bool {
        self.is_by_output && self.weights.form.rows <= MAX_OUTPUTS
    }

    #[inline(always)]
    pub fn forward<S: Simd>(
        &self,
        simd: S,
        context: Context,
        weights: Stores,
        out: &mut [Block],
        scratch: &mut Scratch,
    ) {
        let (matrix, bias) = (weights.rows(self.weights), weights.of(self.bias));
        let (inputs, Slot { columns, width, .. }) = (context.values.rows(self.input), *context.out);
        if !self.is_by_output {
            fill_rows(out, bias);
            let list = &mut scratch.live_units;
            add_product(simd.level(), out, inputs, matrix, context.rows(), list);
        } else if columns == 1 {
            few_dots::<S, 1>(simd, matrix, &bias[0], inputs, out);
        } else if columns == MAX_OUTPUTS {
            few_dots::<S, MAX_OUTPUTS>(simd, matrix, &bias[0], inputs, out);
        } else {
            fill_rows(out, bias);
            let level = simd.level();
            dispatch!(level, simd => for (row, out) in out.chunks_exact_mut(width).enumerate() {
                add_dots(simd, matrix, 0..columns, inputs.row(row), floats_mut(out));
            });
        }
    }

    #[inline(always)]
    pub fn backward<S: Simd>(
        &self,
        simd: S,
        context: Context,
        weights: Stores,
        delta: &[Block],
        mut deltas: Deltas,
        scratch: &mut Scratch,
    ) {
        if !self.input.is_learnt {
            return;
        }
        let (matrix, below) = (weights.rows(self.weights), deltas.of(self.input));
        if !self.is_narrow() {
            return self.backward_wide(context, weights, delta, below, scratch);
        }
        let width = self.input.width;
        for (row, delta) in delta.iter().enumerate() {
            let factors = &delta.0[..self.weights.form.rows];
            add_combination(simd, &mut below[row * width..][..width], factors, matrix);
        }
    }

    #[inline(never)]
    fn backward_wide(
        &self,
        context: Context,
        weights: Stores,
        delta: &[Block],
        below: &mut [Block],
        scratch: &mut Scratch,
    ) {
        let (level, count, width) = (context.level, context.rows(), self.input.width);
        let (matrix, delta) = (
            weights.rows(self.weights),
            Rows::new(delta, context.out.width),
        );
        let list = &mut scratch.live_units;
        if self.is_by_output {
            add_product(level, below, delta, matrix, count, list);
        } else if count >= MANY_ROWS {
            let transposed = scratch.transposed.of(self.weights, weights).as_rows();
            add_product(level, below, delta, transposed, count, list);
        } else {
            let inputs = context.values.rows(self.input);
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

    /// The gradient is the sum of the outer products of the inputs' rows and the deltas'.
    #[inline(always)]
    pub fn add_gradient<S: Simd>(
        &self,
        simd: S,
        context: Context,
        delta: &[Block],
        factor: f32,
        target: &mut Vector,
        scratch: &mut Scratch,
    ) {
        if self.bias.is_trained {
            add_each_row(simd, &mut target.blocks[self.bias.blocks()], factor, delta);
        }
        if !self.weights.is_trained {
            return;
        }
        let (inputs, matrix) = (
            context.values.rows(self.input),
            &mut target.blocks[self.weights.blocks()],
        );
        if self.is_narrow() {
            for (row, delta) in delta.iter().enumerate() {
                let factors = delta.0[..self.weights.form.rows].iter().enumerate();
                let factors = factors.map(|(k, &delta)| Input::new(k, delta));
                scatter(simd, matrix, factors, factor, inputs.row(row));
            }
            return;
        }
        let deltas = Rows::new(delta, context.out.width);
        let sides = if self.is_by_output {
            [deltas, inputs]
        } else {
            [inputs, deltas]
        };
        let (level, count, list) = (simd.level(), context.rows(), &mut scratch.live_units);
        if count >= MANY_ROWS {
            add_transposed_product(level, matrix, factor, sides, count, list);
        } else {
            add_outer_products(level, matrix, factor, sides, count, list);
        }
    }
}

/// [`add_transposed_product`], row by row.
#[inline(never)]
fn add_outer_products(
    level: Level,
    matrix: &mut [Block],
    factor: f32,
    [left, right]: [Rows; 2],
    count: usize,
    list: &mut Vec<u32>,
) {
    make_room(list, left.stride);
    dispatch!(level, simd => for row in 0..count {
        let values = floats(left.row(row));
        let live = live_units(simd, [left.row(row)], list).iter();
        let inputs = live.map(|&index| Input { index, value: values[index as usize] });
        scatter(simd, matrix, inputs, factor, right.row(row));
    });
}
