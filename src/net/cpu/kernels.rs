//! Vector arithmetic on rows of a matrix, compiled once for each instruction set.
//!
//! Everything here must be inlined into the caller's `dispatch!`, or it is compiled for the baseline
//! processor instead.

use std::ops::Range;

use fearless_simd::{f32x4, f32x16, prelude::*};

use super::activation::Finish;
use super::matrix::{Block, LANES, Matrix, floats};
use crate::game::{Input, Positions};
use crate::net::Activation;

/// Covers a row with tiles of up to five blocks, as many as AVX2 can keep in registers. `$body` sees the
/// tile's first block as `$at`, and its size as the constant `$size`.
macro_rules! for_each_tile {
    ($width:expr, |$at:ident, $size:ident| $body:expr) => {
        let mut $at = 0;
        while $at < $width {
            $at += match $width - $at {
                1 => for_each_tile!(@one $size = 1, $body),
                2 | 3 => for_each_tile!(@one $size = 2, $body),
                left if left % 5 == 0 => for_each_tile!(@one $size = 5, $body),
                _ => for_each_tile!(@one $size = 4, $body),
            };
        }
    };
    (@one $size:ident = $blocks:literal, $body:expr) => {{
        const $size: usize = $blocks;
        $body;
        $size
    }};
}

#[inline(always)]
fn load_tile<S: Simd, const N: usize>(simd: S, blocks: &[Block]) -> [f32x16<S>; N] {
    let mut tile = [f32x16::splat(simd, 0.0); N];
    for (vector, block) in tile.iter_mut().zip(&blocks[..N]) {
        *vector = block.load(simd);
    }
    tile
}

#[inline(always)]
fn add_to_tile<S: Simd, const N: usize>(simd: S, tile: &mut [f32x16<S>; N], factor: f32, blocks: &[Block]) {
    for (sum, block) in tile.iter_mut().zip(&blocks[..N]) {
        *sum = block.load(simd).mul_add(factor, *sum);
    }
}

#[inline(always)]
fn store_tile<S: Simd, const N: usize>(tile: [f32x16<S>; N], blocks: &mut [Block]) {
    for (block, vector) in blocks[..N].iter_mut().zip(tile) {
        block.store(vector);
    }
}

/// Sparse positions whose sums all begin from the same row, such as the biases.
#[derive(Clone, Copy)]
pub struct SparseRows<'a> {
    pub start: &'a [Block],
    pub positions: Positions<'a>,
}

/// `finish(start + Σ value · row)` for each position, over the rows that its inputs name. The results lie `stride` blocks
/// apart in `out`. Going tile by tile keeps the rows that the positions share in the cache.
#[inline(always)]
pub fn gather<S: Simd>(
    simd: S,
    matrix: &Matrix,
    rows: SparseRows<'_>,
    finish: Finish,
    out: &mut [Block],
    stride: usize,
) {
    let SparseRows { start, positions } = rows;
    let width = matrix.width;
    for_each_tile!(width, |at, N| {
        let (start, column) = (&start[at..][..N], &matrix.blocks[at..]);
        for (number, inputs) in positions.iter().enumerate() {
            let mut sums = load_tile::<S, N>(simd, start);
            for input in inputs {
                let first = input.index as usize * width;
                add_to_tile(simd, &mut sums, input.value, &column[first..first + N]);
            }
            finish.apply(&mut sums);
            store_tile(sums, &mut out[number * stride + at..]);
        }
    });
}

/// How many positions [`multiply`] takes: one block of sums for each fills ten of AVX2's registers.
pub const GROUP: usize = 5;

/// A unit that is not zero in some position of a group: where its row of weights starts, and its value in each position.
#[derive(Clone, Copy, Default)]
pub struct LiveUnit {
    row_start: u32,
    values: [f32; GROUP],
}

/// An inner layer's units for up to [`GROUP`] positions, whose units lie `stride` blocks apart. It reads the blocks
/// `below` and writes those after them. Each row is loaded once for the group, and only if its unit is live in it.
#[inline(always)]
pub fn multiply<S: Simd>(
    simd: S,
    matrix: &Matrix,
    group: &mut [Block],
    stride: usize,
    below: Range<usize>,
    finish: Finish,
    scratch: &mut [LiveUnit],
) {
    // A short group repeats its last position.
    let starts: [usize; GROUP] = std::array::from_fn(|member| (member * stride).min(group.len() - stride));
    let xs = starts.map(|start| &group[start + below.start..][..below.len()]);
    let mut count = 0;
    for (word, first) in (0..below.len()).step_by(64 / LANES).enumerate() {
        let mut set = 0u64;
        for at in first..below.len().min(first + 64 / LANES) {
            let mut any = f32x16::splat(simd, 0.0);
            for x in xs {
                any = any.max(x[at].load(simd).abs());
            }
            set |= any.simd_gt(0.0).to_bitmask() << (LANES * (at - first));
        }
        for unit in members(word, set) {
            let values = xs.map(|x| x[unit / LANES].0[unit % LANES]);
            scratch[count] = LiveUnit { row_start: (unit * matrix.width) as u32, values };
            count += 1;
        }
    }
    for (at, bias) in matrix.last_row().iter().enumerate() {
        let (column, mut sums) = (&matrix.blocks[at..], [bias.load(simd); GROUP]);
        for unit in &scratch[..count] {
            let weights = column[unit.row_start as usize].load(simd);
            for (sum, value) in sums.iter_mut().zip(unit.values) {
                *sum = weights.mul_add(value, *sum);
            }
        }
        finish.apply(&mut sums);
        for (sum, start) in sums.into_iter().zip(starts) {
            group[start + below.end + at].store(sum);
        }
    }
}

/// `row += factor · value · delta`, for the rows that `inputs` name.
#[inline(always)]
pub fn scatter<S: Simd>(simd: S, matrix: &mut Matrix, inputs: &[Input], factor: f32, delta: &[Block]) {
    let (width, blocks) = (matrix.width, &mut matrix.blocks[..]);
    for_each_tile!(width, |at, N| {
        let mut delta = load_tile::<S, N>(simd, &delta[at..]);
        for vector in &mut delta {
            *vector *= factor;
        }
        for &Input { index, value } in inputs {
            let first = index as usize * width + at;
            for (block, delta) in blocks[first..first + N].iter_mut().zip(delta) {
                block.store(delta.mul_add(value, block.load(simd)));
            }
        }
    });
}

/// `out = Σ factor · row`, over all the rows.
#[inline(always)]
pub fn combine_rows<S: Simd>(simd: S, matrix: &Matrix, factors: &[f32], out: &mut [Block]) {
    for_each_tile!(matrix.width, |at, N| {
        let mut sums = [f32x16::splat(simd, 0.0); N];
        for (row, &factor) in factors[..matrix.rows].iter().enumerate() {
            add_to_tile(simd, &mut sums, factor, &matrix.blocks[row * matrix.width + at..]);
        }
        store_tile(sums, &mut out[at..]);
    });
}

/// `y += factor · x`.
#[inline(always)]
pub fn add_scaled<S: Simd>(simd: S, y: &mut [Block], factor: f32, x: &[Block]) {
    for (y, x) in y.iter_mut().zip(x) {
        y.store(x.load(simd).mul_add(factor, y.load(simd)));
    }
}

/// `y += factor · x`, for the rows in a bit set.
#[inline(always)]
pub fn add_rows_scaled<S: Simd>(simd: S, y: &mut Matrix, factor: f32, x: &Matrix, rows: &[u64]) {
    let (width, y, x) = (y.width, &mut y.blocks[..], &x.blocks[..]);
    for_each_tile!(width, |at, N| {
        for (word, &bits) in rows.iter().enumerate() {
            for row in members(word, bits) {
                let first = row * width + at;
                add_scaled(simd, &mut y[first..first + N], factor, &x[first..first + N]);
            }
        }
    });
}

/// The members that one word of a bit set holds.
#[inline(always)]
pub fn members(word: usize, mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let member = (bits != 0).then(|| 64 * word + bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        member
    })
}

/// The dot product of two rows.
#[inline(always)]
pub fn dot<S: Simd>(simd: S, a: &[Block], b: &[Block]) -> f32 {
    let mut sum = f32x16::splat(simd, 0.0);
    for (a, b) in a.iter().zip(b) {
        sum = a.load(simd).mul_add(b.load(simd), sum);
    }
    quarter(sum).reduce_sum()
}

/// The sum of a row's absolute values.
#[inline(always)]
pub fn absolute_sum<S: Simd>(simd: S, row: &[Block]) -> f32 {
    let mut sum = f32x16::splat(simd, 0.0);
    for block in row {
        sum += block.load(simd).abs();
    }
    quarter(sum).reduce_sum()
}

/// Adds to each position's logits the dot products of its units with the five rows. The positions' units lie `stride`
/// blocks apart.
#[inline(always)]
pub fn add_five_dots<S: Simd>(
    simd: S,
    matrix: &Matrix,
    units: &[Block],
    stride: usize,
    logits: &mut [[f32; 5]],
) {
    for_each_tile!(matrix.width, |at, N| {
        let mut rows = [&matrix.blocks[..N]; 5];
        for (k, row) in rows.iter_mut().enumerate() {
            *row = &matrix.blocks[k * matrix.width + at..][..N];
        }
        for (number, logits) in logits.iter_mut().enumerate() {
            let mut sums = [f32x16::splat(simd, 0.0); 5];
            for (block, x) in units[number * stride + at..][..N].iter().enumerate() {
                for (sum, row) in sums.iter_mut().zip(rows) {
                    *sum = row[block].load(simd).mul_add(x.load(simd), *sum);
                }
            }
            // Four of the sums share their shuffles.
            let [a, b, c, d, last] = sums;
            let (four, fifth) = logits.split_at_mut(4);
            let [a, b, c, d] = [quarter(a), quarter(b), quarter(c), quarter(d)];
            (add_pairs(add_pairs(a, b), add_pairs(c, d)) + f32x4::from_slice(simd, four)).store_slice(four);
            fifth[0] += quarter(last).reduce_sum();
        }
    });
}

/// Four numbers with the same sum as these sixteen.
#[inline(always)]
fn quarter<S: Simd>(vector: f32x16<S>) -> f32x4<S> {
    let (low, high) = vector.split();
    let (low, high) = (low + high).split();
    low + high
}

/// The sums of neighbouring numbers: those of `a`, then those of `b`.
#[inline(always)]
fn add_pairs<S: Simd>(a: f32x4<S>, b: f32x4<S>) -> f32x4<S> {
    a.unzip_low(b) + a.unzip_high(b)
}

/// Lists the non-zero numbers of `x` as the next layer's inputs. `scratch` needs a place for each.
#[inline(always)]
pub fn non_zero<'a, S: Simd>(simd: S, x: &[Block], scratch: &'a mut [Input]) -> &'a [Input] {
    let mut count = 0;
    for (word, blocks) in x.chunks(64 / LANES).enumerate() {
        let mut set = 0u64;
        for (at, block) in blocks.iter().enumerate() {
            set |= block.load(simd).abs().simd_gt(0.0).to_bitmask() << (LANES * at);
        }
        for index in members(word, set) {
            scratch[count] = Input { index: index as u32, value: floats(x)[index] };
            count += 1;
        }
    }
    &scratch[..count]
}

/// Multiplies `delta` by the activation's slope at the units' values `h`.
#[inline(always)]
pub fn apply_slope<S: Simd>(simd: S, activation: Activation, h: &[Block], delta: &mut [Block]) {
    for (delta, h) in delta.iter_mut().zip(h) {
        let (d, h) = (delta.load(simd), h.load(simd));
        delta.store(match activation {
            Activation::Sigmoid => d * (-h).mul_add(h, h),
            Activation::Tanh => d * (-h).mul_add(h, 1.0),
            Activation::Relu => h.simd_gt(0.0).select(d, f32x16::splat(simd, 0.0)),
        });
    }
}
