//! Products of several rows of numbers with a matrix: an inner layer's sums, and Muon's matrix products.
//!
//! Most ReLUs are at zero, so a product goes by a list of the *live* units, those that are not.

use std::ops::Range;

use fearless_simd::{f32x16, prelude::*, u32x16};

use super::activation::Finish;
use super::matrix::{Block, LANES, Matrix, floats};
use super::tiles::{for_each_tile, has_wide_registers, load_tile, store_tile};

/// How many rows share each load of the matrix. With more, their sums would not fit in the registers.
pub const GROUP: usize = 3;

/// The size of a group's next tile, when this many blocks of a row are left.
#[inline(always)]
fn group_tile_size<S: Simd>(left: usize) -> usize {
    match left {
        8.. if has_wide_registers::<S>() => 8,
        6.. if has_wide_registers::<S>() => 6,
        4.. if has_wide_registers::<S>() => 4,
        2.. => 2,
        _ => 1,
    }
}

/// Lists the units that are not zero in some of the rows. `list` needs a place for every unit.
#[inline(always)]
pub fn live_units<'a, S: Simd, const ROWS: usize>(
    simd: S,
    rows: [&[Block]; ROWS],
    list: &'a mut [u32],
) -> &'a [u32] {
    let mut units = u32x16::from_fn(simd, |lane| lane as u32);
    let mut count = 0;
    for at in 0..rows[0].len() {
        let mut largest = f32x16::splat(simd, 0.0);
        for row in rows {
            largest = largest.max(row[at].load(simd).abs());
        }
        let is_live = largest.simd_gt(0.0);
        units.compress(is_live).store_slice(&mut list[count..count + LANES]);
        count += is_live.to_bitmask().count_ones() as usize;
        units += LANES as u32;
    }
    &list[..count]
}

/// One tile of `start + Σ row[unit] · matrix[unit]`, for each of the rows.
#[inline(always)]
fn tile_products<S: Simd, const ROWS: usize, const N: usize>(
    simd: S,
    rows: [&[f32]; ROWS],
    units: impl Iterator<Item = usize>,
    matrix: &Matrix,
    at: usize,
    start: [f32x16<S>; N],
) -> [[f32x16<S>; N]; ROWS] {
    let (width, column) = (matrix.small_width(), &matrix.blocks[at..]);
    let mut sums = [start; ROWS];
    for unit in units {
        let mut values = [0.0; ROWS];
        for (value, row) in values.iter_mut().zip(rows) {
            *value = row[unit];
        }
        for (block, weights) in column[unit * width..unit * width + N].iter().enumerate() {
            let weights = weights.load(simd);
            for (sums, value) in sums.iter_mut().zip(values) {
                sums[block] = weights.mul_add(value, sums[block]);
            }
        }
    }
    sums
}

/// Where an inner layer finds its inputs among a position's blocks. Its own units follow them.
#[derive(Clone)]
pub struct InnerLayer<'a> {
    pub matrix: &'a Matrix,
    pub inputs: Range<usize>,
    pub finish: Finish,
}

/// Fills in the layer's units for `ROWS` positions, which divide `group` evenly.
#[inline(always)]
pub fn multiply<S: Simd, const ROWS: usize>(
    simd: S,
    layer: &InnerLayer,
    group: &mut [Block],
    list: &mut [u32],
) {
    let InnerLayer { matrix, inputs, finish } = layer.clone();
    let stride = group.len() / ROWS;
    let mut blocks = [&group[..0]; ROWS];
    for (position, blocks) in blocks.iter_mut().enumerate() {
        *blocks = &group[position * stride + inputs.start..][..inputs.len()];
    }
    let live = live_units(simd, blocks, list);
    for_each_tile!(matrix.width, group_tile_size::<S>, [1, 2, 4, 6, 8], |at, N| {
        let mut rows = [&[0.0][..]; ROWS];
        for (position, row) in rows.iter_mut().enumerate() {
            *row = floats(&group[position * stride + inputs.start..][..inputs.len()]);
        }
        let biases = load_tile::<S, N>(simd, &matrix.last_row()[at..]);
        let sums = tile_products(simd, rows, live.iter().map(|&unit| unit as usize), matrix, at, biases);
        for (position, mut sums) in sums.into_iter().enumerate() {
            finish.apply(&mut sums);
            store_tile(sums, &mut group[position * stride + inputs.end + at..]);
        }
    });
}

/// `out = left · right`.
#[inline(always)]
pub fn product<S: Simd>(simd: S, left: &Matrix, right: &Matrix, out: &mut Matrix) {
    for_each_tile!(right.width, group_tile_size::<S>, [1, 2, 4, 6, 8], |at, N| {
        for first in (0..left.rows).step_by(GROUP) {
            // A short group repeats its last row.
            let row = |member: usize| (first + member).min(left.rows - 1);
            let mut rows = [&[0.0][..]; GROUP];
            for (member, numbers) in rows.iter_mut().enumerate() {
                *numbers = &floats(left.row(row(member)))[..right.rows];
            }
            let sums = tile_products(simd, rows, 0..right.rows, right, at, [f32x16::splat(simd, 0.0); N]);
            for (member, sums) in sums.into_iter().enumerate() {
                store_tile(sums, &mut out.row_mut(row(member))[at..]);
            }
        }
    });
}
