//! Sums of rows, and dot products.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16};
use tdlab_core::game::Input;

use super::blocks::{Block, Rows};
use super::tiles::{
    add_to_tile, for_each_tile, has_wide_registers, load_tile, narrow_tile_size, store_tile,
    tile_size,
};

/// `row += factor · value · delta`, for the rows of `matrix` that `inputs` name. They are as long
/// as `delta`.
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

/// `out += Σ factor · row`, over the first rows of a matrix.
#[inline(always)]
pub fn add_combination<S: Simd>(simd: S, out: &mut [Block], factors: &[f32], matrix: Rows<'_>) {
    for_each_tile!(out.len(), |at, N| {
        let mut sums = load_tile::<S, N>(simd, &out[at..]);
        for (row, &factor) in factors.iter().enumerate() {
            add_to_tile(
                simd,
                &mut sums,
                factor,
                matrix.from(at).tile::<N>(row as u32),
            );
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

/// `sum += factor · row`, for each of some rows as long as it.
#[inline(always)]
pub fn add_each_row<S: Simd>(simd: S, sum: &mut [Block], factor: f32, mut rows: &[Block]) {
    while let Some(row) = rows.split_off(..sum.len()) {
        add_scaled(simd, sum, factor, row);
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
/// matrix's rows, of which there are one or five.
#[inline(always)]
pub fn few_dots<S: Simd, const ROWS: usize>(
    simd: S,
    matrix: Rows<'_>,
    biases: &Block,
    units: Rows<'_>,
    out: &mut [Block],
) {
    for_each_tile!(matrix.stride, narrow_tile_size, [1, 2, 4, 5], |at, N| {
        let mut rows = [&matrix.blocks[..N]; ROWS];
        for (k, row) in rows.iter_mut().enumerate() {
            *row = matrix.from(at).tile::<N>(k as u32);
        }
        let (biases, units) = (*biases, units.from(at));
        for (number, out) in out.iter_mut().enumerate() {
            let mut sums = [f32x16::splat(simd, 0.0); 5];
            for (block, x) in units.tile::<N>(number as u32).iter().enumerate() {
                for (sum, row) in sums.iter_mut().zip(rows) {
                    *sum = row[block].load(simd).mul_add(x.load(simd), *sum);
                }
            }
            let so_far = if at == 0 { biases } else { *out };
            out.store(so_far.load(simd) + totals::<S, ROWS>(sums));
        }
    });
}

/// The totals of the first one or five vectors, and then zeros.
#[inline(always)]
fn totals<S: Simd, const COUNT: usize>([a, b, c, d, e]: [f32x16<S>; 5]) -> f32x16<S> {
    let (simd, none) = (a.simd, f32x16::splat(a.simd, 0.0));
    if COUNT > 1 && has_wide_registers::<S>() {
        // Each round halves the numbers that stand for each vector.
        let first_four = add_wide_pairs(add_wide_pairs(a, b), add_wide_pairs(c, d));
        let last = add_wide_pairs(add_wide_pairs(e, none), none);
        return add_wide_pairs(add_wide_pairs(first_four, last), none);
    }
    let zeros = f32x4::splat(simd, 0.0);
    let alone = f32x4::from_slice(
        simd,
        &[total(if COUNT == 1 { a } else { e }), 0.0, 0.0, 0.0],
    );
    let first_eight = if COUNT == 1 {
        alone.combine(zeros)
    } else {
        // Four of the sums share their shuffles.
        let [a, b, c, d] = [quarter(a), quarter(b), quarter(c), quarter(d)];
        add_pairs(add_pairs(a, b), add_pairs(c, d)).combine(alone)
    };
    first_eight.combine(zeros.combine(zeros))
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

#[inline(always)]
fn add_wide_pairs<S: Simd>(a: f32x16<S>, b: f32x16<S>) -> f32x16<S> {
    a.unzip_low(b) + a.unzip_high(b)
}
