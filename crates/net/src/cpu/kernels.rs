//! Vector arithmetic on rows of a matrix, compiled once for each instruction set.
//!
//! Everything here must be inlined into the caller's `dispatch!`, or it is compiled for the
//! baseline processor instead.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16};
use tdlab_core::game::{Input, Positions};

use super::activation::Finish;
use super::matrix::{Block, Matrix, Rows};
use super::tiles::{
    add_to_tile, for_each_tile, load_tile, narrow_tile_size, store_tile, tile_size,
};
use crate::Activation;

/// Sparse positions whose sums all begin from the same row, such as the biases.
#[derive(Clone, Copy)]
pub struct SparseRows<'a> {
    pub start: &'a [Block],
    pub positions: Positions<'a>,
}

/// `finish(start + Σ value · row)` for each position, over the rows that its inputs name. The
/// results lie `stride` blocks apart in `out`. Going tile by tile keeps the rows that the positions
/// share in the cache.
#[inline(always)]
pub fn gather<S: Simd>(
    simd: S,
    matrix: &Matrix,
    rows: SparseRows<'_>,
    finish: Finish,
    out: &mut [Block],
    stride: usize,
) {
    // The ranking of a small network's moves is the hottest loop of all, so it gets one with no
    // other case in it.
    match finish {
        Finish::RoughSigmoid => gather_tiles(simd, matrix, rows, Finish::RoughSigmoid, out, stride),
        _ => gather_tiles(simd, matrix, rows, finish, out, stride),
    }
}

#[inline(always)]
fn gather_tiles<S: Simd>(
    simd: S,
    matrix: &Matrix,
    rows: SparseRows<'_>,
    finish: Finish,
    out: &mut [Block],
    stride: usize,
) {
    let SparseRows { start, positions } = rows;
    for_each_tile!(matrix.width, |at, N| {
        let (start, column) = (&start[at..][..N], matrix.rows_from(at));
        for (number, inputs) in positions.iter().enumerate() {
            let mut sums = load_tile::<S, N>(simd, start);
            for input in inputs {
                add_to_tile(simd, &mut sums, input.value, column.tile::<N>(input.index));
            }
            finish.apply(&mut sums);
            store_tile(sums, &mut out[number * stride + at..]);
        }
    });
}

/// Adds `Σ value · rows[index]` to each row of the matrix, over the entries of that row's list.
#[inline(always)]
pub fn add_gathered<S: Simd>(simd: S, matrix: &mut Matrix, lists: Positions<'_>, rows: Rows<'_>) {
    for_each_tile!(matrix.width, |at, N| {
        for row in 0..lists.len() {
            let list = lists.row(row);
            if list.is_empty() {
                continue;
            }
            let blocks = &mut matrix.row_mut(row)[at..];
            let mut sums = load_tile::<S, N>(simd, blocks);
            for entry in list {
                let tile = rows.from(at).tile::<N>(entry.index);
                add_to_tile(simd, &mut sums, entry.value, tile);
            }
            store_tile(sums, blocks);
        }
    });
}

/// `row += factor · value · delta`, for the rows that `inputs` name.
#[inline(always)]
pub fn scatter<S: Simd>(
    simd: S,
    matrix: &mut Matrix,
    inputs: impl Iterator<Item = Input> + Clone,
    factor: f32,
    delta: &[Block],
) {
    let (width, blocks) = (matrix.width, &mut matrix.blocks[..]);
    for_each_tile!(width, |at, N| {
        let mut delta = load_tile::<S, N>(simd, &delta[at..]);
        for vector in &mut delta {
            *vector *= factor;
        }
        for Input { index, value } in inputs.clone() {
            let first = index as usize * width + at;
            for (block, delta) in blocks[first..first + N].iter_mut().zip(&delta) {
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
            let tile = &matrix.blocks[row * matrix.width + at..];
            add_to_tile(simd, &mut sums, factor, tile);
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

/// `out[row] += matrix[row] · x`, for each of `rows`.
#[inline(always)]
pub fn add_dots<S: Simd>(
    simd: S,
    matrix: &Matrix,
    rows: impl Iterator<Item = usize> + Clone,
    x: &[Block],
    out: &mut [f32],
) {
    for_each_tile!(matrix.width, narrow_tile_size, [1, 2, 4, 5], |at, N| {
        let (x, column) = (load_tile::<S, N>(simd, &x[at..]), matrix.rows_from(at));
        for row in rows.clone() {
            let mut sum = f32x16::splat(simd, 0.0);
            for (block, &x) in column.tile::<N>(row as u32).iter().zip(&x) {
                sum = block.load(simd).mul_add(x, sum);
            }
            out[row] += quarter(sum).reduce_sum();
        }
    });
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

/// Each position's logits: the biases, plus the dot products of its units with the five rows.
#[inline(always)]
pub fn five_dots<S: Simd>(
    simd: S,
    matrix: &Matrix,
    biases: [f32; 5],
    units: Rows<'_>,
    logits: &mut [[f32; 5]],
) {
    for_each_tile!(matrix.width, narrow_tile_size, [1, 2, 4, 5], |at, N| {
        let mut rows = [&matrix.blocks[..N]; 5];
        for (k, row) in rows.iter_mut().enumerate() {
            *row = &matrix.blocks[k * matrix.width + at..][..N];
        }
        for (number, logits) in logits.iter_mut().enumerate() {
            let mut sums = [f32x16::splat(simd, 0.0); 5];
            for (block, x) in units.from(at).tile::<N>(number as u32).iter().enumerate() {
                for (sum, row) in sums.iter_mut().zip(rows) {
                    *sum = row[block].load(simd).mul_add(x.load(simd), *sum);
                }
            }
            // Four of the sums share their shuffles.
            let [a, b, c, d, last] = sums;
            let [a, b, c, d] = [quarter(a), quarter(b), quarter(c), quarter(d)];
            let so_far = if at == 0 { biases } else { *logits };
            let four =
                add_pairs(add_pairs(a, b), add_pairs(c, d)) + f32x4::from_slice(simd, &so_far[..4]);
            four.store_slice(&mut logits[..4]);
            logits[4] = so_far[4] + quarter(last).reduce_sum();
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
