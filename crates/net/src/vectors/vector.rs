//! Vectors with a number for each parameter of a network, and the arithmetic that learning rules do
//! on them.
//!
//! Two savings are hidden here. A position touches few rows of the first layer, so a vector notes
//! which of those rows may be non-zero and skips the rest. And a vector has a common factor, so
//! that scaling it is one multiplication.

use fearless_simd::Level;
use tdlab_core::game::Input;

use crate::cpu::dispatch::dispatch;
use crate::cpu::kernels;
use crate::cpu::kernels::members;
use crate::cpu::matrix::{Block, Matrix, floats, floats_mut};

/// Outside this range the common factor is multiplied in, before the stored numbers can overflow.
const USUAL_SCALES: std::ops::RangeInclusive<f32> = 1e-6..=1e6;
/// A trace that has decayed below this cannot move any weight. It is dropped, since subnormal
/// numbers are slow.
const NEGLIGIBLE: f32 = 1e-12;

/// A number for each parameter of a network, such as an eligibility trace.
#[derive(Clone)]
pub struct Vector {
    /// Laid out as the device's passes want them.
    pub(crate) matrices: Vec<Matrix>,
    /// Each true number is this times the stored one.
    pub(crate) scale: f32,
    /// The rows of the first matrix that may be non-zero, as a bit set.
    live_rows: Vec<u64>,
    is_zero: bool,
    /// It grows with every change, which tells a device when its copy is out of date.
    pub(crate) revision: u64,
    pub(crate) level: Level,
}

impl Vector {
    /// `self ← factor · self`. Numbers that fall below 10⁻¹² may become zero.
    #[inline]
    pub fn scale(&mut self, factor: f32) {
        self.scale *= factor;
        self.revision += 1;
        if self.scale == 0.0 {
            self.clear();
        } else if !USUAL_SCALES.contains(&self.scale.abs()) {
            self.multiply_in(NEGLIGIBLE);
        }
    }

    /// The dot product.
    pub fn dot(&self, other: &Self) -> f32 {
        let mut sum = 0.0;
        dispatch!(self.level, simd => {
            for (word, (own, others)) in self.live_rows.iter().zip(&other.live_rows).enumerate() {
                for row in members(word, own & others) {
                    let (own, others) = (self.matrices[0].row(row), other.matrices[0].row(row));
                    sum += kernels::dot(simd, own, others);
                }
            }
            for (own, others) in self.matrices.iter().zip(&other.matrices).skip(1) {
                sum += kernels::dot(simd, &own.blocks, &others.blocks);
            }
        });
        sum * self.scale * other.scale
    }

    /// The Euclidean length, ‖x‖₂.
    pub fn norm(&self) -> f32 {
        self.dot(self).sqrt()
    }

    /// The sum of the absolute values, ‖x‖₁.
    pub fn l1_norm(&self) -> f32 {
        let mut sum = 0.0;
        dispatch!(self.level, simd => {
            for (word, &rows) in self.live_rows.iter().enumerate() {
                for row in members(word, rows) {
                    sum += kernels::absolute_sum(simd, self.matrices[0].row(row));
                }
            }
            for matrix in &self.matrices[1..] {
                sum += kernels::absolute_sum(simd, &matrix.blocks);
            }
        });
        sum * self.scale.abs()
    }

    /// Sets each number to `function(own, other's)`, as replacing traces or a step size for each
    /// weight need. It visits every parameter, so it is slower than the other operations.
    pub fn combine(&mut self, other: &Self, function: impl Fn(f32, f32) -> f32) {
        for (own, others) in self.matrices.iter_mut().zip(&other.matrices) {
            for row in 0..own.rows {
                let numbers = &mut floats_mut(own.row_mut(row))[..others.columns];
                for (number, others) in numbers.iter_mut().zip(floats(others.row(row))) {
                    *number = function(self.scale * *number, other.scale * others);
                }
            }
        }
        self.scale = 1.0;
        self.note_change_everywhere();
    }

    /// Sets every number to zero.
    pub fn clear(&mut self) {
        if !self.is_zero {
            for (word, rows) in self.live_rows.iter_mut().enumerate() {
                for row in members(word, std::mem::take(rows)) {
                    self.matrices[0].row_mut(row).fill(Block::default());
                }
            }
            for matrix in &mut self.matrices[1..] {
                matrix.blocks.fill(Block::default());
            }
        }
        self.scale = 1.0;
        self.is_zero = true;
        self.revision += 1;
    }

    pub(crate) fn from_matrices(matrices: Vec<Matrix>, level: Level) -> Self {
        let live_rows = vec![0; matrices[0].rows.div_ceil(64)];
        let mut vector = Self {
            matrices,
            scale: 1.0,
            live_rows,
            is_zero: false,
            revision: 0,
            level,
        };
        vector.note_change_everywhere();
        vector
    }

    /// Zeros for the same network on the same device.
    #[doc(hidden)]
    pub fn zeros_like(&self) -> Self {
        let mut zeros = self.clone();
        zeros.clear();
        zeros
    }

    #[inline]
    #[doc(hidden)]
    pub fn is_zero(&self) -> bool {
        self.is_zero
    }

    /// Makes the common factor 1, as it is in a vector that has been read from a file.
    #[doc(hidden)]
    pub fn normalise(&mut self) {
        if self.scale != 1.0 {
            self.multiply_in(f32::MIN_POSITIVE);
        }
    }

    /// `self ← self + factor · other`, and then `other ← 0`.
    #[doc(hidden)]
    pub fn absorb(&mut self, factor: f32, other: &mut Self) {
        self.add_vector(factor, other);
        other.clear();
    }

    /// For a pass that has added to the rows of these inputs, to the row of biases and to the later
    /// matrices.
    #[inline(always)]
    pub(crate) fn note_change(&mut self, inputs: &[Input]) {
        let bias_row = self.matrices[0].rows - 1;
        let rows = inputs.iter().map(|input| input.index as usize);
        for row in rows.chain([bias_row]) {
            self.live_rows[row / 64] |= 1 << (row % 64);
        }
        self.is_zero = false;
        self.revision += 1;
    }

    #[inline]
    pub(crate) fn note_change_everywhere(&mut self) {
        let spare_bits = 64 * self.live_rows.len() - self.matrices[0].rows;
        if let [whole_words @ .., last] = &mut self.live_rows[..] {
            whole_words.fill(u64::MAX);
            *last = u64::MAX >> spare_bits;
        }
        self.is_zero = false;
        self.revision += 1;
    }

    pub(crate) fn add_vector(&mut self, factor: f32, other: &Self) {
        if other.is_zero {
            return;
        }
        let factor = factor * other.scale / self.scale;
        let mut live_count = 0;
        for (own, others) in self.live_rows.iter_mut().zip(&other.live_rows) {
            *own |= others;
            live_count += others.count_ones() as usize;
        }
        // With every row live, one straight pass through memory is quicker than going by the bit
        // set.
        let is_sparse = live_count < other.matrices[0].rows;
        dispatch!(self.level, simd => {
            if is_sparse {
                let (own, others) = (&mut self.matrices[0], &other.matrices[0]);
                kernels::add_rows_scaled(simd, own, factor, others, &other.live_rows);
            }
            let pairs = self.matrices.iter_mut().zip(&other.matrices);
            for (own, others) in pairs.skip(usize::from(is_sparse)) {
                kernels::add_scaled(simd, &mut own.blocks, factor, &others.blocks);
            }
        });
        self.is_zero = false;
        self.revision += 1;
    }

    /// Multiplies the stored numbers by the common factor, and drops those that end up below
    /// `negligible`.
    fn multiply_in(&mut self, negligible: f32) {
        let factor = std::mem::replace(&mut self.scale, 1.0);
        dispatch!(self.level, _simd => {
            for (word, rows) in self.live_rows.iter_mut().enumerate() {
                for row in members(word, *rows) {
                    let is_live = multiply(self.matrices[0].row_mut(row), factor, negligible);
                    *rows &= !(u64::from(!is_live) << (row % 64));
                }
            }
            for matrix in &mut self.matrices[1..] {
                multiply(&mut matrix.blocks, factor, negligible);
            }
        });
    }
}

/// Returns whether anything is left. NaN stays, so that it is noticed.
#[inline(always)]
fn multiply(blocks: &mut [Block], factor: f32, negligible: f32) -> bool {
    let mut is_live = false;
    for value in floats_mut(blocks) {
        let scaled = *value * factor;
        let is_negligible = scaled.abs() < negligible;
        *value = if is_negligible { 0.0 } else { scaled };
        is_live |= !is_negligible;
    }
    is_live
}
