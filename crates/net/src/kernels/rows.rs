//! Sums of rows, and dot products.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16};
use tdlab_core::game::Input;

use super::blocks::{Block, Rows};
use super::tiles::{for_each_tile, load_tile, narrow_tile_size, tile_size};

/// `row += factor · value · delta`, for the rows of `matrix` that `inputs` name. They are as long as
/// `delta`.
#[inline(always)]
pub fn scatter<S: Simd>(
    simd: S,
    matrix: &mut [Block],
    inputs: impl Iterator<Item = Input> + Clone,
    factor: f32,
    delta: &[Block],
) {
    let width = delta.len();
    for_each_tile!(width, |at, N| {
        let mut delta = load_tile::<S, N>(simd, &delta[at..]);
        for vector in &mut delta {
            *vector *= factor;
        }
        for Input { index, value } in inputs.clone() {
            let first = index as usize * width + at;
            for (block, delta) in matrix[first..first + N].iter_mut().zip(&delta) {
                block.store(delta.mul_add(value, block.load(simd)));
            }
        }
    });
}

/// `y += factor · x`.
#[inline(always)]
pub fn add_scaled<S: Simd>(simd: S, y: &mut [Block], factor: f32, x: &[Block]) {
    for (y, x) in y.iter_mut().zip(x) {
        y.store(x.load(simd).mul_add(factor, y.load(simd)));
    }
}

/// `sum += factor · row`, for each of `count` rows.
#[inline(always)]
pub fn add_each_row<S: Simd>(
    simd: S,
    sum: &mut [Block],
    factor: f32,
    rows: &[Block],
    count: usize,
) {
    let rows = Rows::new(rows, sum.len());
    for row in 0..count {
        add_scaled(simd, sum, factor, rows.row(row));
    }
}

/// Sixteen numbers whose sum is the dot product of two rows.
#[inline(always)]
pub fn dot_lanes<S: Simd>(simd: S, a: &[Block], b: &[Block]) -> f32x16<S> {
    let mut sum = f32x16::splat(simd, 0.0);
    for (a, b) in a.iter().zip(b) {
        sum = a.load(simd).mul_add(b.load(simd), sum);
    }
    sum
}

#[inline(always)]
pub fn dot<S: Simd>(simd: S, a: &[Block], b: &[Block]) -> f32 {
    total(dot_lanes(simd, a, b))
}

#[inline(always)]
pub fn sum<S: Simd>(simd: S, row: &[Block]) -> f32 {
    let mut sum = f32x16::splat(simd, 0.0);
    for block in row {
        sum += block.load(simd);
    }
    total(sum)
}

#[inline(always)]
pub fn total<S: Simd>(lanes: f32x16<S>) -> f32 {
    quarter(lanes).reduce_sum()
}

/// `out[row] += matrix[row] · x`, for each of `rows`.
#[inline(always)]
pub fn add_dots<S: Simd>(
    simd: S,
    matrix: Rows<'_>,
    rows: impl Iterator<Item = usize> + Clone,
    x: &[Block],
    out: &mut [f32],
) {
    for_each_tile!(x.len(), narrow_tile_size, [1, 2, 4, 5], |at, N| {
        let (x, column) = (load_tile::<S, N>(simd, &x[at..]), matrix.from(at));
        for row in rows.clone() {
            let mut sum = f32x16::splat(simd, 0.0);
            for (block, &x) in column.tile::<N>(row as u32).iter().zip(&x) {
                sum = block.load(simd).mul_add(x, sum);
            }
            out[row] += total(sum);
        }
    });
}

/// Sets each block of `out` to the biases, plus the dot products of a row of `units` with the
/// matrix's five rows.
#[inline(always)]
pub fn five_dots<S: Simd>(
    simd: S,
    matrix: Rows<'_>,
    biases: &Block,
    units: Rows<'_>,
    out: &mut [Block],
) {
    for_each_tile!(matrix.stride, narrow_tile_size, [1, 2, 4, 5], |at, N| {
        let mut rows = [&matrix.blocks[..N]; 5];
        for (k, row) in rows.iter_mut().enumerate() {
            *row = matrix.from(at).tile::<N>(k as u32);
        }
        for (number, out) in out.iter_mut().enumerate() {
            let mut sums = [f32x16::splat(simd, 0.0); 5];
            for (block, x) in units.from(at).tile::<N>(number as u32).iter().enumerate() {
                for (sum, row) in sums.iter_mut().zip(rows) {
                    *sum = row[block].load(simd).mul_add(x.load(simd), *sum);
                }
            }
            if at == 0 {
                *out = *biases;
            }
            // Four of the sums share their shuffles.
            let [a, b, c, d, last] = sums;
            let [a, b, c, d] = [quarter(a), quarter(b), quarter(c), quarter(d)];
            let so_far = f32x4::from_slice(simd, &out.0[..4]);
            (add_pairs(add_pairs(a, b), add_pairs(c, d)) + so_far).store_slice(&mut out.0[..4]);
            out.0[4] += total(last);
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
