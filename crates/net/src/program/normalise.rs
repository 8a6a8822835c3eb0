//! Layer and RMS normalisation of each row, in one step where Burn takes nine.
//!
//! ```text
//! x̂ = (x − mean) / √(mean((x − mean)²) + ε)       RMS normalisation leaves the mean in
//! y = gain · x̂ + shift
//! ```

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::operation::{Context, Deltas, Operation, Slot, Stores};
use crate::kernels::blocks::{Block, Rows, clear_padding, each_block, used_lanes};
use crate::kernels::dispatch::dispatch;
use crate::kernels::rows::{add_each_row, sum, total};
use crate::{Place, Vector};

pub struct Normalise {
    pub input: Slot,
    pub is_centred: bool,
    pub epsilon: f32,
    pub gain: Place,
    pub shift: Place,
}

impl Normalise {
    fn share(&self) -> f32 {
        (self.input.columns as f32).recip()
    }

    /// The mean, and the factor that makes `x̂` of `x − mean`.
    #[inline(always)]
    fn statistics<S: Simd>(&self, simd: S, row: &[Block], share: f32) -> (f32, f32) {
        let mean = if self.is_centred {
            share * sum(simd, row)
        } else {
            0.0
        };
        let (last, whole) = row.split_last().expect("a row has a block");
        let is_used = used_lanes(simd, self.input.columns);
        let last = is_used.select(last.load(simd) - mean, f32x16::splat(simd, 0.0));
        let mut squares = last * last;
        for block in whole {
            let centred = block.load(simd) - mean;
            squares = centred.mul_add(centred, squares);
        }
        (mean, (share * total(squares) + self.epsilon).sqrt().recip())
    }
}

impl Operation for Normalise {
    fn forward(&self, context: Context, weights: Stores, out: &mut [Block]) {
        let (gain, shift) = (weights.of(self.gain), weights.of(self.shift));
        let (rows, share) = (context.values.rows(self.input), self.share());
        dispatch!(context.level, simd => {
            for (row, y) in out.chunks_exact_mut(self.input.width).enumerate() {
                let x = rows.row(row);
                let (mean, factor) = self.statistics(simd, x, share);
                each_block!(simd, y, x, gain, shift => ((x - mean) * gain).mul_add(factor, shift));
            }
        });
    }

    fn backward(&self, context: Context, weights: Stores, delta: &mut [Block], mut deltas: Deltas) {
        let (rows, share) = (context.values.rows(self.input), self.share());
        let (gain, own) = (weights.of(self.gain), Rows::new(delta, self.input.width));
        let all_below = deltas.of(self.input).chunks_exact_mut(self.input.width);
        dispatch!(context.level, simd => for (row, below) in all_below.enumerate() {
            let (x, delta) = (rows.row(row), own.row(row));
            let (mean, factor) = self.statistics(simd, x, share);
            // The normalisation undoes any part of a change that is common to all, or along x̂
            // itself.
            let (mut common, mut along) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
            for ((x, delta), gain) in x.iter().zip(delta).zip(gain) {
                let by_normalised = delta.load(simd) * gain.load(simd);
                common += by_normalised;
                along = by_normalised.mul_add(x.load(simd) - mean, along);
            }
            let common = if self.is_centred { share * total(common) } else { 0.0 };
            let along = share * total(along) * factor * factor;
            each_block!(simd, below, x, delta, gain => {
                (delta * gain - (x - mean).mul_add(along, common)).mul_add(factor, below)
            });
            clear_padding(simd, below, self.input.columns);
        });
    }

    fn add_gradient(&self, context: Context, delta: &[Block], factor: f32, target: &mut Vector) {
        let (rows, count, share) = (
            context.values.rows(self.input),
            context.rows(),
            self.share(),
        );
        dispatch!(context.level, simd => {
            if self.gain.is_trained {
                let gain = &mut target.blocks[self.gain.blocks()];
                for row in 0..count {
                    let (x, delta) = (rows.row(row), &delta[row * self.input.width..]);
                    let (mean, own_factor) = self.statistics(simd, x, share);
                    let factor = factor * own_factor;
                    each_block!(simd, gain, x, delta => ((x - mean) * delta).mul_add(factor, gain));
                }
            }
            if self.shift.is_trained {
                add_each_row(simd, &mut target.blocks[self.shift.blocks()], factor, delta);
            }
        });
    }
}
