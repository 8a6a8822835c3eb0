//! From each row to one number.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::operation::{Context, Deltas, Operation, Slot, Stores};
use crate::kernels::blocks::{Block, clear_padding, each_block, floats, floats_mut, used_lanes};
use crate::kernels::dispatch::dispatch;
use crate::kernels::rows::sum;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Reduction {
    Sum,
    Mean,
    Max,
}

pub struct Reduce {
    pub reduction: Reduction,
    pub input: Slot,
}

impl Reduce {
    /// Each number's share in a sum or a mean.
    fn share(&self) -> f32 {
        match self.reduction {
            Reduction::Mean => (self.input.columns as f32).recip(),
            Reduction::Sum | Reduction::Max => 1.0,
        }
    }
}

impl Operation for Reduce {
    fn forward(&self, context: Context, _: Stores, out: &mut [Block]) {
        let (rows, share) = (context.values.rows(self.input), self.share());
        dispatch!(context.level, simd => for (row, out) in out.iter_mut().enumerate() {
            *out = Block::default();
            out.0[0] = match self.reduction {
                Reduction::Sum | Reduction::Mean => share * sum(simd, rows.row(row)),
                Reduction::Max => largest(simd, rows.row(row), self.input.columns),
            };
        });
    }

    fn backward(&self, context: Context, _: Stores, delta: &mut [Block], mut deltas: Deltas) {
        let (rows, results) = (
            context.values.rows(self.input),
            context.values.of(*context.out),
        );
        let (columns, share) = (self.input.columns, self.share());
        let all_below = deltas.of(self.input).chunks_exact_mut(self.input.width);
        dispatch!(context.level, simd => for (row, below) in all_below.enumerate() {
            let delta = share * delta[row].0[0];
            if self.reduction == Reduction::Max {
                let mut numbers = floats(rows.row(row))[..columns].iter();
                let first = numbers.position(|&number| number == results[row].0[0]);
                floats_mut(below)[first.unwrap_or(0)] += delta;
            } else {
                each_block!(simd, below => below + delta);
                clear_padding(simd, below, columns);
            }
        });
    }
}

/// NaN if any number is.
#[inline(always)]
fn largest<S: Simd>(simd: S, row: &[Block], columns: usize) -> f32 {
    let (last, whole) = row.split_last().expect("a row has a block");
    let least = f32x16::splat(simd, f32::NEG_INFINITY);
    let mut largest = used_lanes(simd, columns).select(last.load(simd), least);
    let mut is_nan = largest.simd_ne(largest);
    for block in whole {
        let block = block.load(simd);
        largest = largest.max(block);
        is_nan |= block.simd_ne(block);
    }
    if is_nan.any_true() {
        f32::NAN
    } else {
        largest.reduce_max()
    }
}
