//! Rows of numbers that are whole cache lines, so that the kernels need no loop for a remainder.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};

pub const LANES: usize = 16;

/// One cache line of numbers. Rows are padded with zeros to whole blocks.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Block(pub [f32; LANES]);

impl Block {
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub(crate) fn store<S: Simd>(&mut self, vector: f32x16<S>) {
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

/// Rows that start `stride` blocks apart.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub blocks: &'a [Block],
    pub stride: usize,
}

impl<'a> Rows<'a> {
    #[inline(always)]
    pub fn new(blocks: &'a [Block], stride: usize) -> Self {
        Self { blocks, stride }
    }

    #[inline(always)]
    pub fn row(self, row: usize) -> &'a [Block] {
        &self.blocks[row * self.stride..][..self.stride]
    }

    /// The same rows without their first blocks.
    #[inline(always)]
    pub fn from(self, block: usize) -> Self {
        Self::new(&self.blocks[block..], self.stride)
    }

    /// A row's first `N` blocks.
    #[inline(always)]
    pub fn tile<const N: usize>(self, row: u32) -> &'a [Block] {
        // With two small factors, the compiler needs no check for overflow.
        let first = row as usize * self.stride as u32 as usize;
        &self.blocks[first..first + N]
    }
}

/// Sets each block of the first list to `$value`, in which every list's name stands for its block.
macro_rules! each_block {
    ($simd:ident, $out:ident $(, $input:ident)* => $value:expr) => {{
        $(let $input = &$input[..$out.len()];)*
        for (_at, block) in $out.iter_mut().enumerate() {
            $(let $input = $input[_at].load($simd);)*
            #[allow(unused_variables)]
            let $out = block.load($simd);
            block.store($value);
        }
    }};
}

pub(crate) use each_block;

/// The lanes of a row's last block that are not padding.
#[inline(always)]
pub fn used_lanes<S: Simd>(simd: S, columns: usize) -> mask32x16<S> {
    let lanes = f32x16::from_fn(simd, |lane| lane as f32);
    lanes.simd_le(((columns - 1) % LANES) as f32)
}

/// For after any arithmetic that does not take 0 to 0. A padding lane with anything else in it
/// would train weights that do not exist.
#[inline(always)]
pub fn clear_padding<S: Simd>(simd: S, rows: &mut [Block], columns: usize) {
    if columns.is_multiple_of(LANES) {
        return;
    }
    let (is_used, width) = (used_lanes(simd, columns), columns.div_ceil(LANES));
    for row in rows.chunks_exact_mut(width) {
        let last = &mut row[width - 1];
        last.store(is_used.select(last.load(simd), f32x16::splat(simd, 0.0)));
    }
}

/// Fills `rows` with copies of `row`.
#[inline(always)]
pub fn fill_rows(rows: &mut [Block], row: &[Block]) {
    for (block, &first) in rows.iter_mut().zip(row.iter().cycle()) {
        *block = first;
    }
}
