//! Vector arithmetic on rows of a matrix, compiled once for each instruction set.
//!
//! Everything here must be inlined into the caller's `dispatch!`, or it is compiled for the baseline
//! processor instead.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x16, prelude::*};

use crate::game::Input;
use crate::net::Activation;

pub const LANES: usize = 16;

/// One cache line of numbers. Rows are padded with zeros to whole blocks.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Block(pub [f32; LANES]);

impl Block {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, vector: f32x16<S>) {
        vector.store_array(&mut self.0);
    }
}

#[inline(always)]
pub fn floats(blocks: &[Block]) -> &[f32] {
    bytemuck::cast_slice(blocks)
}

#[inline(always)]
pub fn floats_mut(blocks: &mut [Block]) -> &mut [f32] {
    bytemuck::cast_slice_mut(blocks)
}

#[derive(Clone)]
pub struct Matrix {
    pub blocks: Vec<Block>,
    /// Blocks in a row.
    pub width: usize,
    /// Numbers in a row, without the padding.
    pub columns: usize,
    pub rows: usize,
}

impl Matrix {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let width = columns.div_ceil(LANES);
        Self { blocks: vec![Block::default(); rows * width], width, columns, rows }
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[Block] {
        &self.blocks[row * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [Block] {
        &mut self.blocks[row * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn last_row(&self) -> &[Block] {
        self.row(self.rows - 1)
    }
}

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

/// `start + Σ value · row`, over one tile of the rows that `inputs` name.
#[inline(always)]
fn gather_tile<S: Simd, const N: usize>(
    simd: S,
    matrix: &Matrix,
    start: &[Block],
    inputs: &[Input],
    at: usize,
) -> [f32x16<S>; N] {
    let (mut sums, width, column) =
        (load_tile::<S, N>(simd, &start[at..]), matrix.width, &matrix.blocks[at..]);
    for input in inputs {
        for (sum, block) in sums.iter_mut().zip(&column[input.index as usize * width..][..N]) {
            *sum = block.load(simd).mul_add(input.value, *sum);
        }
    }
    sums
}

/// `out = start + Σ value · row`, over the rows that `inputs` name.
#[inline(always)]
pub fn gather<S: Simd>(simd: S, matrix: &Matrix, start: &[Block], inputs: &[Input], out: &mut [Block]) {
    for_each_tile!(matrix.width, |at, N| {
        for (block, sum) in
            out[at..at + N].iter_mut().zip(gather_tile::<S, N>(simd, matrix, start, inputs, at))
        {
            block.store(sum);
        }
    });
}

/// The `K` logits, less their biases, of a network with one hidden layer of [`rough_sigmoid`]s. No unit leaves the
/// registers.
#[inline(always)]
pub fn gather_through<S: Simd, const K: usize>(
    simd: S,
    [matrix, output]: [&Matrix; 2],
    start: &[Block],
    inputs: &[Input],
) -> [f32; K] {
    let mut totals = [0.0; K];
    for_each_tile!(matrix.width, |at, N| {
        let mut units = gather_tile::<S, N>(simd, matrix, start, inputs, at);
        for unit in &mut units {
            *unit = rough_sigmoid(*unit);
        }
        for (k, total) in totals.iter_mut().enumerate() {
            let mut sum = f32x16::splat(simd, 0.0);
            for (unit, weights) in units.iter().zip(&output.blocks[k * matrix.width + at..][..N]) {
                sum = unit.mul_add(weights.load(simd), sum);
            }
            let (low, high) = sum.split();
            *total += (low + high).reduce_sum();
        }
    });
    totals
}

/// How many positions [`multiply`] takes: one block of sums for each fills ten of AVX2's registers.
pub const GROUP: usize = 5;

/// A unit that fires in some position of a group: where its row of weights starts, and its value in each position.
#[derive(Clone, Copy, Default)]
pub struct LiveUnit {
    row_start: u32,
    values: [f32; GROUP],
}

/// An inner layer's sums for up to [`GROUP`] positions, whose units lie `stride` blocks apart. It reads the blocks
/// `below` and writes those after them. Each row is loaded once for the group, and only if its unit fires in it.
#[inline(always)]
pub fn multiply<S: Simd>(
    simd: S,
    matrix: &Matrix,
    group: &mut [Block],
    stride: usize,
    below: Range<usize>,
    room: &mut [LiveUnit],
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
                any = any.max(x[at].load(simd));
            }
            set |= any.simd_gt(0.0).to_bitmask() << (LANES * (at - first));
        }
        for unit in members(word, set) {
            let values = xs.map(|x| x[unit / LANES].0[unit % LANES]);
            room[count] = LiveUnit { row_start: (unit * matrix.width) as u32, values };
            count += 1;
        }
    }
    for (at, bias) in matrix.last_row().iter().enumerate() {
        let (column, mut sums) = (&matrix.blocks[at..], [bias.load(simd); GROUP]);
        for unit in &room[..count] {
            let weights = column[unit.row_start as usize].load(simd);
            for (sum, value) in sums.iter_mut().zip(unit.values) {
                *sum = weights.mul_add(value, *sum);
            }
        }
        for (sum, start) in sums.into_iter().zip(starts) {
            group[start + below.end + at].store(sum);
        }
    }
}

/// Turns a layer's sums into the values of its `units` units.
#[inline(always)]
pub fn activate<S: Simd>(simd: S, activation: Activation, layer: &mut [Block], units: usize) {
    if activation == Activation::Relu {
        for block in layer {
            block.store(block.load(simd).max(0.0));
        }
        return;
    }
    for block in &mut *layer {
        block.store(sigmoid(block.load(simd)));
    }
    // A padding lane's sum is zero, but its sigmoid is a half, which would train weights that do not exist.
    if !units.is_multiple_of(LANES) {
        floats_mut(layer)[units..].fill(0.0);
    }
}

/// `row += value · delta`, for the rows that `inputs` name.
#[inline(always)]
pub fn scatter<S: Simd>(simd: S, matrix: &mut Matrix, inputs: &[Input], delta: &[Block]) {
    let (width, blocks) = (matrix.width, &mut matrix.blocks[..]);
    for_each_tile!(width, |at, N| {
        let delta = load_tile::<S, N>(simd, &delta[at..]);
        for &Input { index, value } in inputs {
            let first = index as usize * width + at;
            for (block, delta) in blocks[first..first + N].iter_mut().zip(delta) {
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

/// The dot products of `x` with the first `K` rows of `rows`.
#[inline(always)]
pub fn dots<S: Simd, const K: usize>(simd: S, rows: &[Block], x: &[Block]) -> [f32; K] {
    let mut row_starts = [rows; K];
    for (k, row) in row_starts.iter_mut().enumerate() {
        *row = &rows[k * x.len()..][..x.len()];
    }
    let mut sums = [f32x16::splat(simd, 0.0); K];
    for (at, x) in x.iter().enumerate() {
        for (sum, row) in sums.iter_mut().zip(row_starts) {
            *sum = row[at].load(simd).mul_add(x.load(simd), *sum);
        }
    }
    let mut totals = [0.0; K];
    for (total, sum) in totals.iter_mut().zip(sums) {
        let (low, high) = sum.split();
        *total = (low + high).reduce_sum();
    }
    totals
}

/// Lists the non-zero numbers of `x` as the next layer's inputs. `room` needs a place for each.
#[inline(always)]
pub fn non_zero<'a, S: Simd>(simd: S, x: &[Block], room: &'a mut [Input]) -> &'a [Input] {
    let mut count = 0;
    for (word, blocks) in x.chunks(64 / LANES).enumerate() {
        let mut set = 0u64;
        for (at, block) in blocks.iter().enumerate() {
            set |= block.load(simd).simd_gt(0.0).to_bitmask() << (LANES * at);
        }
        for index in members(word, set) {
            room[count] = Input { index: index as u32, value: floats(x)[index] };
            count += 1;
        }
    }
    &room[..count]
}

/// Multiplies `delta` by the activation's slope at the units' values `h`.
#[inline(always)]
pub fn apply_slope<S: Simd>(simd: S, activation: Activation, h: &[Block], delta: &mut [Block]) {
    for (delta, h) in delta.iter_mut().zip(h) {
        let (d, h) = (delta.load(simd), h.load(simd));
        delta.store(match activation {
            Activation::Sigmoid => d * (-h).mul_add(h, h),
            Activation::Relu => h.simd_gt(0.0).select(d, f32x16::splat(simd, 0.0)),
        });
    }
}

/// Applies the sigmoid to any number of values.
#[inline(always)]
pub fn sigmoid_in_place<S: Simd>(simd: S, values: &mut [f32]) {
    let (whole, rest) = values.as_chunks_mut::<LANES>();
    for chunk in whole {
        sigmoid(f32x16::load_array_ref(simd, chunk)).store_array(chunk);
    }
    let mut padded = Block::default();
    padded.0[..rest.len()].copy_from_slice(rest);
    rest.copy_from_slice(&sigmoid(padded.load(simd)).as_slice()[..rest.len()]);
}

/// `1 / (1 + exp(-x))` to within 1e-6, from `exp(-x) = 2^whole · 2^fraction`.
#[inline(always)]
fn sigmoid<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    /// Adding this rounds to a whole number, and leaves that number in the lowest bits.
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    /// A minimax fit of `2^f` for `f` within ±0.5, from the highest power down.
    const EXP2: [f32; 4] = [0.055_906_877, 0.240_241_04, 0.693_124_1, 1.0];
    const EXP2_LEADING: f32 = 0.009_582_701;
    // The bound keeps the exponent in range, and products of slopes clear of subnormal numbers.
    let x = x.max(-30.0).min(30.0);
    let rounded = x.mul_add(-std::f32::consts::LOG2_E, ROUNDER);
    let fraction = x.mul_sub(-std::f32::consts::LOG2_E, rounded - ROUNDER);
    let mut power = f32x16::splat(x.simd, EXP2_LEADING);
    for coefficient in EXP2 {
        power = power.mul_add(fraction, coefficient);
    }
    let exp = f32x16::from_bits(power.to_bits() + (rounded.to_bits() << 23));
    f32x16::splat(x.simd, 1.0) / (exp + 1.0)
}

/// The sigmoid to within 3e-5, which is enough to rank moves, from a minimax ratio of polynomials.
#[inline(always)]
fn rough_sigmoid<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let x = x.max(-10.0).min(10.0);
    let square = x * x;
    let above = square.mul_add(0.012_954_936, 8.048_113).mul_add(square, 316.407_56) * x;
    above / (square + 137.506_9).mul_add(square, 1_265.870_5) + 0.5
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn the_rough_sigmoid_is_within_its_bound() {
        for x in (-4000..=4000).map(|i| i as f32 / 97.0) {
            let y = dispatch!(Level::new(), simd => rough_sigmoid(f32x16::splat(simd, x))[0]);
            assert!((y - 1.0 / (1.0 + (-x).exp())).abs() < 3e-5, "{x}: {y}");
        }
    }

    #[test]
    fn the_sigmoid_is_within_a_millionth() {
        let xs: Vec<f32> = (-4000..=4000).map(|i| i as f32 / 97.0).chain([f32::MAX, f32::MIN]).collect();
        for level in [Level::new(), Level::baseline()] {
            let mut ys = xs.clone();
            dispatch!(level, simd => sigmoid_in_place(simd, &mut ys));
            for (&x, y) in xs.iter().zip(ys) {
                assert!((f64::from(y) - 1.0 / (1.0 + f64::from(-x).exp())).abs() < 1e-6, "{x}: {y}");
            }
        }
    }
}
