//! Products of several rows of numbers with a matrix: an inner layer's sums, and Muon's matrix
//! products.
//!
//! Most ReLUs are at zero, so a product goes by a list of the *live* units, those that are not.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

use super::activation::Finish;
use super::matrix::{Block, LANES, Matrix, Rows, floats};
use super::tiles::{for_each_tile, has_wide_registers, load_tile, store_tile};

/// How many sums share each load of the matrix: enough for the second-level cache to keep up with
/// the arithmetic.
pub const GROUP: usize = 6;

/// The size of the next tile for this many sums, which must all fit in the registers, when `left`
/// blocks of a row are left.
#[inline(always)]
fn group_tile_size<S: Simd, const SUMS: usize>(left: usize) -> usize {
    let registers = if has_wide_registers::<S>() { 24 } else { 6 };
    let most = registers / SUMS;
    match left {
        8.. if most >= 8 && left != 12 => 8,
        6.. if most >= 6 => 6,
        4.. if most >= 4 && left != 6 => 4,
        3.. if most >= 3 => 3,
        2.. if most >= 2 => 2,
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
        units
            .compress(is_live)
            .store_slice(&mut list[count..count + LANES]);
        count += is_live.to_bitmask().count_ones() as usize;
        units += LANES as u32;
    }
    &list[..count]
}

/// One tile of `start + Σ factor · row` for each of several sums. A term is a row's number, and its
/// factor in each sum.
#[inline(always)]
fn tile_products<S: Simd, const SUMS: usize, const N: usize>(
    simd: S,
    terms: impl Iterator<Item = (u32, [f32; SUMS])>,
    rows: Rows<'_>,
    mut sums: [[f32x16<S>; N]; SUMS],
) -> [[f32x16<S>; N]; SUMS] {
    for (row, factors) in terms {
        for (at, block) in rows.tile::<N>(row).iter().enumerate() {
            let block = block.load(simd);
            for (sums, factor) in sums.iter_mut().zip(factors) {
                sums[at] = block.mul_add(factor, sums[at]);
            }
        }
    }
    sums
}

/// The number at one place in each of several lists.
#[inline(always)]
fn column<const LISTS: usize>(lists: [&[f32]; LISTS], place: usize) -> [f32; LISTS] {
    let mut numbers = [0.0; LISTS];
    for (number, list) in numbers.iter_mut().zip(lists) {
        *number = list[place];
    }
    numbers
}

/// The blocks of one layer, in each of the `SIZE` positions that `group` holds.
#[inline(always)]
fn layer_of_each<const SIZE: usize>(group: &[Block], layer: Range<usize>) -> [&[Block]; SIZE] {
    let mut layers = [&group[..0]; SIZE];
    for (position, blocks) in layers.iter_mut().enumerate() {
        *blocks = &group[position * (group.len() / SIZE) + layer.start..][..layer.len()];
    }
    layers
}

/// One tile of `start + layer · matrix`, for each position of a group.
#[inline(always)]
fn layer_products<S: Simd, const SIZE: usize, const N: usize>(
    simd: S,
    layers: [&[Block]; SIZE],
    live: &[u32],
    rows: Rows<'_>,
    start: [f32x16<S>; N],
) -> [[f32x16<S>; N]; SIZE] {
    let mut lists = [&[0.0][..]; SIZE];
    for (list, blocks) in lists.iter_mut().zip(layers) {
        *list = floats(blocks);
    }
    let terms = live.iter().map(
        #[inline(always)]
        |&unit| (unit, column(lists, unit as usize)),
    );
    tile_products(simd, terms, rows, [start; SIZE])
}

/// Where an inner layer finds its inputs among a position's blocks. Its own units follow them.
#[derive(Clone)]
pub struct InnerLayer<'a> {
    pub matrix: &'a Matrix,
    pub inputs: Range<usize>,
    pub finish: Finish,
}

/// Fills in the layer's units for the `SIZE` positions that `group` holds.
#[inline(always)]
fn multiply<S: Simd, const SIZE: usize>(
    simd: S,
    layer: &InnerLayer,
    group: &mut [Block],
    list: &mut [u32],
) {
    let InnerLayer {
        matrix,
        inputs,
        finish,
    } = layer.clone();
    let stride = group.len() / SIZE;
    let live = live_units(simd, layer_of_each::<SIZE>(group, inputs.clone()), list);
    for_each_tile!(
        matrix.width,
        group_tile_size::<S, SIZE>,
        [1, 2, 3, 4, 6, 8],
        |at, N| {
            let biases = load_tile::<S, N>(simd, &matrix.last_row()[at..]);
            let layers = layer_of_each::<SIZE>(group, inputs.clone());
            let mut sums = layer_products(simd, layers, live, matrix.rows_from(at), biases);
            for (position, sums) in sums.iter_mut().enumerate() {
                finish.apply(sums);
                store_tile(*sums, &mut group[position * stride + inputs.end + at..]);
            }
        }
    );
}

/// [`multiply`] for any number of positions, whose units lie `stride` blocks apart.
#[inline(always)]
pub fn multiply_all<S: Simd>(
    simd: S,
    layer: &InnerLayer,
    mut units: &mut [Block],
    stride: usize,
    list: &mut [u32],
) {
    while !units.is_empty() {
        // Five go as three and two, and seven as four and three, since a position that goes alone
        // shares no loads.
        let size = match units.len() / stride {
            5 => 3,
            7 => 4,
            left => left.min(GROUP),
        };
        let (group, rest) = units.split_at_mut(size * stride);
        units = rest;
        match size {
            1 => multiply::<S, 1>(simd, layer, group, list),
            2 => multiply::<S, 2>(simd, layer, group, list),
            3 => multiply::<S, 3>(simd, layer, group, list),
            4 => multiply::<S, 4>(simd, layer, group, list),
            _ => multiply::<S, GROUP>(simd, layer, group, list),
        }
    }
}

/// The way back: fills in the blocks before `layer` with `layer · transposed`, for [`GROUP`]
/// positions.
#[inline(always)]
pub fn multiply_back<S: Simd>(
    simd: S,
    transposed: &Matrix,
    group: &mut [Block],
    layer: Range<usize>,
    list: &mut [u32],
) {
    let (stride, below) = (group.len() / GROUP, layer.start - transposed.width);
    let live = live_units(simd, layer_of_each::<GROUP>(group, layer.clone()), list);
    for_each_tile!(
        transposed.width,
        group_tile_size::<S, GROUP>,
        [1, 2, 3, 4],
        |at, N| {
            let layers = layer_of_each::<GROUP>(group, layer.clone());
            let zeros = [f32x16::splat(simd, 0.0); N];
            let sums = layer_products(simd, layers, live, transposed.rows_from(at), zeros);
            for (position, &sums) in sums.iter().enumerate() {
                store_tile(sums, &mut group[position * stride + below + at..]);
            }
        }
    );
}

/// `out += leftᵀ · right`, for the listed rows of `out`. The other two have `count` rows.
#[inline(always)]
pub fn add_transposed_product<S: Simd>(
    simd: S,
    out: &mut Matrix,
    left: Rows<'_>,
    listed: &[u32],
    right: Rows<'_>,
    count: usize,
) {
    let step = left.stride * LANES;
    for_each_tile!(
        out.width,
        group_tile_size::<S, GROUP>,
        [1, 2, 3, 4],
        |at, N| {
            for group in listed.chunks(GROUP) {
                // A short group repeats its last row.
                let row = |member: usize| group[member.min(group.len() - 1)] as usize;
                let mut lists = [&[0.0][..]; GROUP];
                // In a loop of their own, the lists are seen to be of one length, and share a
                // bounds check.
                for (member, list) in lists.iter_mut().enumerate() {
                    *list = &floats(left.blocks)[row(member)..][..(count - 1) * step + 1];
                }
                let mut sums = [[f32x16::splat(simd, 0.0); N]; GROUP];
                for (member, sums) in sums.iter_mut().enumerate() {
                    *sums = load_tile(simd, &out.row(row(member))[at..]);
                }
                let terms = (0..count).map(
                    #[inline(always)]
                    |term| (term as u32, column(lists, term * step)),
                );
                let sums = tile_products(simd, terms, right.from(at), sums);
                for (member, &sums) in sums.iter().enumerate() {
                    store_tile(sums, &mut out.row_mut(row(member))[at..]);
                }
            }
        }
    );
}

/// `out = left · right`.
#[inline(always)]
pub fn product<S: Simd>(simd: S, left: &Matrix, right: &Matrix, out: &mut Matrix) {
    for_each_tile!(
        right.width,
        group_tile_size::<S, GROUP>,
        [1, 2, 3, 4],
        |at, N| {
            for first in (0..left.rows).step_by(GROUP) {
                // A short group repeats its last row.
                let row = |member: usize| (first + member).min(left.rows - 1);
                let mut lists = [&[0.0][..]; GROUP];
                for (member, list) in lists.iter_mut().enumerate() {
                    *list = &floats(left.row(row(member)))[..right.rows];
                }
                let terms = (0..right.rows).map(
                    #[inline(always)]
                    |term| (term as u32, column(lists, term)),
                );
                let zeros = [[f32x16::splat(simd, 0.0); N]; GROUP];
                let sums = tile_products(simd, terms, right.rows_from(at), zeros);
                for (member, &sums) in sums.iter().enumerate() {
                    store_tile(sums, &mut out.row_mut(row(member))[at..]);
                }
            }
        }
    );
}
