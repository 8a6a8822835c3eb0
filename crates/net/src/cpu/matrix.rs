//! Matrices whose rows are whole cache lines, so that the kernels need no loop for a remainder.

use bytemuck::{Pod, Zeroable};
use fearless_simd::f32x16;
use fearless_simd::prelude::*;

pub const LANES: usize = 16;

/// One cache line of numbers. Rows are padded with zeros to whole blocks.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Block(pub [f32; LANES]);

impl Block {
    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub(super) fn store<S: Simd>(&mut self, vector: f32x16<S>) {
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
        Self {
            blocks: vec![Block::default(); rows * width],
            width,
            columns,
            rows,
        }
    }

    pub fn transposed(&self) -> Self {
        self.transposed_rows(self.rows)
    }

    /// The transpose of the first rows.
    pub fn transposed_rows(&self, count: usize) -> Self {
        let mut transposed = Self::zeros(self.columns, count);
        let blocks = &self.blocks[..count * self.width];
        // Going square by square keeps both matrices' cache lines in use.
        for (at, rows) in blocks.chunks(LANES * self.width).enumerate() {
            for column in 0..self.columns {
                let block = &mut transposed.blocks[column * transposed.width + at];
                for (number, row) in block.0.iter_mut().zip(rows.chunks_exact(self.width)) {
                    *number = row[column / LANES].0[column % LANES];
                }
            }
        }
        transposed
    }

    /// The rows without their first blocks.
    #[inline(always)]
    pub fn rows_from(&self, block: usize) -> Rows<'_> {
        Rows::new(&self.blocks[block..], self.width)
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
