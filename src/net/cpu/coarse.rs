//! A 16-bit copy of a network with one hidden layer of sigmoids. It is quick, and good enough to rule out all but the
//! best move of most decisions. Everything here must be inlined into the caller's `dispatch!`.

use fearless_simd::{Level, f32x4, i16x16, i32x4, i32x8, prelude::*};

use super::fixed_point::{
    SUM_SCALE, ShortBlock, UNIT_SCALE, centred_sigmoid, load_tile, rounded, splat_value, store_tile, times,
};
use super::matrix::{Block, Matrix, floats};
use super::tiles::{for_each_tile, narrow_tile_size};
use super::{instruction_set, kernels};
use crate::game::Positions;
use crate::net::{Activation, MAX_OUTPUTS, Outputs, Shape, Vector};

/// With more inputs, making the copy for every game would cost more than it saves.
const MOST_INPUTS: usize = 256;
/// With more units, the output weights would be rounded too much.
const MOST_UNITS: usize = 1024;
/// Each change to the inputs rounds the sums, so a move may have this many on average.
const MOST_MEAN_CHANGES: usize = 16;
/// How far a move may take a unit's sum either way. One that was cut off at ±32 then stays where the sigmoid is flat.
const WIDEST_SWING: i16 = 16 * SUM_SCALE as i16;
/// How far rounding may move two logits apart, over the Euclidean norm of their output weights. It is not a bound, but
/// the units' errors mostly cancel: in backgammon self-play, about one decision in a million goes another way.
const RELATIVE_MARGIN: f32 = 6e-4;

#[derive(Clone, Default)]
pub struct CoarseCopy {
    /// The revision of the weights that were copied.
    revision: Option<u64>,
    /// Whether every one of them fits in 16 bits.
    weights_fit: bool,
    first_layer: Tiled<MOST_INPUTS>,
    output_layer: Tiled<MAX_OUTPUTS>,
    /// What 1 in a product of the units and the output layer adds to a logit.
    logit_step: f32,
    /// The logits when every unit is at a half.
    centres: Outputs,
    /// How far rounding may move two logits apart.
    pub logit_margin: f32,
    /// One tile of each move's sums, and then of its units.
    units: Vec<ShortBlock>,
}

impl CoarseCopy {
    /// Only AVX2 gains by it: AVX-512 holds as many 32-bit numbers, and [`times`] is slow with the other sets.
    pub fn is_quicker(shape: &Shape, level: Level) -> bool {
        instruction_set(level) == "AVX2"
            && matches!(shape.hidden[..], [..=MOST_UNITS])
            && shape.activation == Activation::Sigmoid
            && shape.inputs <= MOST_INPUTS
    }

    /// Brings the copy up to date, and says whether it can be trusted with these changes.
    #[inline(always)]
    pub fn prepare<S: Simd>(&mut self, simd: S, weights: &Vector, changes: Positions<'_>) -> bool {
        let inputs = changes.end_to_end();
        let inputs_fit = inputs.len() <= MOST_MEAN_CHANGES * changes.len()
            && inputs.iter().fold(true, |all_fit, input| all_fit & (input.value.abs() <= 1.0));
        if inputs_fit && self.revision != Some(weights.revision) {
            self.copy(simd, weights);
        }
        inputs_fit && self.weights_fit
    }

    #[inline(always)]
    fn copy<S: Simd>(&mut self, simd: S, weights: &Vector) {
        let [first, output, biases] = &weights.matrices[..] else { unreachable!("it has one hidden layer") };
        let (mut longest, mut largest_sum) = (0.0_f32, 1.0_f32);
        for (k, bias) in floats(&biases.blocks)[..output.rows].iter().enumerate() {
            let row = output.row(k);
            self.centres[k] = bias + floats(row).iter().sum::<f32>() / 2.0;
            longest = longest.max(kernels::dot(simd, row, row).sqrt());
            largest_sum = largest_sum.max(kernels::absolute_sum(simd, row));
        }
        // No output weight then overflows 16 bits, and no logit 32.
        let scale = (32_000.0 / longest).min(i32::MAX as f32 / UNIT_SCALE / largest_sum);
        self.weights_fit = self.first_layer.copy(simd, first, first.rows - 1, SUM_SCALE)
            && self.output_layer.copy(simd, output, output.rows, scale);
        self.logit_step = (scale * UNIT_SCALE).recip();
        self.logit_margin = RELATIVE_MARGIN * longest;
        self.revision = Some(weights.revision);
    }

    /// Fills in the logits of one decision's moves, and says whether their sums stayed in range. Each loop is short, so
    /// that the processor can work on several moves at once.
    #[inline(always)]
    pub fn forward<S: Simd>(
        &mut self,
        simd: S,
        shape: &Shape,
        shared_sums: &[Block],
        changes: Positions<'_>,
        logits: &mut [Outputs],
    ) -> bool {
        let mut sums_fit = true;
        logits.fill(self.centres);
        for_each_tile!(shared_sums.len(), narrow_tile_size, [1, 2, 4, 5], |at, N| {
            self.units.resize(self.units.len().max(N * changes.len()), ShortBlock::default());
            let units = &mut self.units.as_chunks_mut::<N>().0[..changes.len()];
            sums_fit &= gather(simd, self.first_layer.tile(at), &shared_sums[at..], changes, units);
            for tile in &mut *units {
                store_tile(centred_sigmoid(load_tile(simd, tile)), tile);
            }
            let rows = self.output_layer.tile(at);
            if shape.outputs == MAX_OUTPUTS {
                add_five_dots(simd, rows, self.logit_step, units, logits);
            } else {
                for (tile, logits) in units.iter().zip(&mut *logits) {
                    logits[0] += dot(simd, tile, &rows[0]).reduce_sum() as f32 * self.logit_step;
                }
            }
        });
        sums_fit
    }
}

/// A matrix of up to `ROWS` rows, stored tile after tile.
#[derive(Clone, Default)]
struct Tiled<const ROWS: usize>(Vec<ShortBlock>);

impl<const ROWS: usize> Tiled<ROWS> {
    /// Copies the first rows times `scale`, and says whether every number fits.
    #[inline(always)]
    fn copy<S: Simd>(&mut self, simd: S, matrix: &Matrix, rows: usize, scale: f32) -> bool {
        self.0.resize(ROWS * matrix.width, ShortBlock::default());
        let mut largest = i16x16::splat(simd, 0).unsigned_abs();
        for_each_tile!(matrix.width, narrow_tile_size, [1, 2, 4, 5], |at, N| {
            for (row, tile) in self.0[ROWS * at..].as_chunks_mut::<N>().0[..rows].iter_mut().enumerate() {
                for (short, block) in tile.iter_mut().zip(&matrix.row(row)[at..][..N]) {
                    let numbers = rounded(block.load(simd) * scale);
                    largest = largest.max(numbers.unsigned_abs());
                    short.store(numbers);
                }
            }
        });
        largest.reduce_max() < i16::MAX.unsigned_abs()
    }

    /// Each row's `N` blocks from block `at` on.
    #[inline(always)]
    fn tile<const N: usize>(&self, at: usize) -> &[[ShortBlock; N]; ROWS] {
        self.0[ROWS * at..].as_chunks().0.first_chunk().expect("every tile has all the rows")
    }
}

/// `shared_sums + Σ value · row` for each move, over the rows that its changes name. It says whether every move
/// keeps within [`WIDEST_SWING`].
#[inline(always)]
fn gather<S: Simd, const N: usize>(
    simd: S,
    rows: &[[ShortBlock; N]; MOST_INPUTS],
    shared_sums: &[Block],
    changes: Positions<'_>,
    out: &mut [[ShortBlock; N]],
) -> bool {
    let mut start = [i16x16::splat(simd, 0); N];
    for (sum, block) in start.iter_mut().zip(&shared_sums[..N]) {
        *sum = rounded(block.load(simd) * SUM_SCALE);
    }
    // A swing is counted from the middle of the positive numbers, so one that is too wide either way sets a sign bit.
    // It wraps round, so it is right even if it overflows on the way. Only one that ends past ±48 could pass unseen,
    // and then only if no swing of the whole decision ends between 16 and 48.
    let mut signs = i16x16::splat(simd, 0);
    for (changes, out) in changes.iter().zip(out) {
        let mut swings = [i16x16::splat(simd, WIDEST_SWING); N];
        for input in changes {
            let value = splat_value(simd, input.value);
            // The remainder changes nothing but spares a bounds check.
            for (swing, block) in swings.iter_mut().zip(&rows[input.index as usize % MOST_INPUTS]) {
                *swing += times(block.load(simd), value);
            }
        }
        for ((out, start), swing) in out.iter_mut().zip(start).zip(swings) {
            out.store(start.saturating_add(swing - WIDEST_SWING));
            signs |= swing;
        }
    }
    signs.reduce_min() >= 0
}

/// Adds to each move's logits `step` times the dot products of its units with the five rows.
#[inline(always)]
fn add_five_dots<S: Simd, const N: usize>(
    simd: S,
    rows: &[[ShortBlock; N]; MAX_OUTPUTS],
    step: f32,
    units: &[[ShortBlock; N]],
    logits: &mut [Outputs],
) {
    for (tile, logits) in units.iter().zip(logits) {
        let mut sums = [i32x4::splat(simd, 0); MAX_OUTPUTS];
        for (sum, row) in sums.iter_mut().zip(rows) {
            *sum = dot(simd, tile, row);
        }
        // Four of the sums share their shuffles.
        let [a, b, c, d, last] = sums;
        let four: f32x4<S> = fold_and_zip(fold_and_zip(a, c), fold_and_zip(b, d)).to_float();
        four.mul_add(step, f32x4::from_slice(simd, &logits[..4])).store_slice(&mut logits[..4]);
        logits[4] += last.reduce_sum() as f32 * step;
    }
}

/// Four numbers whose sum is the dot product.
#[inline(always)]
fn dot<S: Simd, const N: usize>(simd: S, a: &[ShortBlock; N], b: &[ShortBlock; N]) -> i32x4<S> {
    let mut sums = i32x8::splat(simd, 0);
    for (a, b) in a.iter().zip(b) {
        sums += a.load(simd).pairwise_dot_product(b.load(simd));
    }
    let (low, high) = sums.split();
    low + high
}

/// Adds each vector's second half to its first, and has the two results alternate.
#[inline(always)]
fn fold_and_zip<S: Simd>(a: i32x4<S>, b: i32x4<S>) -> i32x4<S> {
    a.zip_low(b) + a.zip_high(b)
}
