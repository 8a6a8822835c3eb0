//! Vectors with a number for each parameter of a network, and the arithmetic that learning rules do
//! on them.
//!
//! Two savings are hidden here. A position touches few rows of a first layer, so a vector notes
//! which of those rows may be non-zero and skips the rest. And a vector has a common factor, so
//! that scaling it is one multiplication.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x16};

use super::layout::{Layout, Table};
use super::place::Place;
use super::row_set::RowSet;
use crate::kernels::blocks::{Block, floats, floats_mut};
use crate::kernels::dispatch::dispatch;
use crate::kernels::rows;
use crate::kernels::tiles::{for_each_tile, tile_size};

/// Outside this range the common factor is multiplied in, before the stored numbers can overflow.
const USUAL_SCALES: std::ops::RangeInclusive<f32> = 1e-6..=1e6;
/// A trace that has decayed below this cannot move any weight. It is dropped, since subnormal
/// numbers are slow.
const NEGLIGIBLE: f32 = 1e-12;

/// A number for each parameter of a network, such as an eligibility trace.
#[derive(Clone)]
pub struct Vector {
    pub(crate) blocks: Vec<Block>,
    /// Each true number is this times the stored one.
    pub(crate) scale: f32,
    pub(crate) layout: Arc<Layout>,
    /// For each of the layout's tables, the rows that may be non-zero.
    live: Vec<RowSet>,
    is_zero: bool,
    identity: Identity,
    changes: u64,
    pub(crate) level: Level,
}

/// Which vector, after how many changes. It tells a device when its copy is out of date.
pub(crate) type Revision = [u64; 2];

/// A number that no other vector has, not even a clone.
struct Identity(u64);

impl Identity {
    fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl Clone for Identity {
    fn clone(&self) -> Self {
        Self::new()
    }
}

impl Vector {
    /// `self ← factor · self`. Numbers that fall below 10⁻¹² may become zero.
    #[inline]
    pub fn scale(&mut self, factor: f32) {
        self.scale *= factor;
        self.changes += 1;
        if self.scale == 0.0 {
            self.clear();
        } else if !USUAL_SCALES.contains(&self.scale.abs()) {
            self.multiply_in(NEGLIGIBLE);
        }
    }

    /// The dot product.
    pub fn dot(&self, other: &Self) -> f32 {
        let sum = dispatch!(self.level, simd => {
            let mut sum = f32x16::splat(simd, 0.0);
            self.for_each_span_also_in(other, #[inline(always)] |span| {
                sum += rows::dot_lanes(simd, &self.blocks[span.clone()], &other.blocks[span]);
            });
            rows::total(sum)
        });
        sum * self.scale * other.scale
    }

    /// The Euclidean length, ‖x‖₂.
    pub fn norm(&self) -> f32 {
        self.dot(self).sqrt()
    }

    /// The sum of the absolute values, ‖x‖₁.
    pub fn l1_norm(&self) -> f32 {
        let sum = dispatch!(self.level, simd => {
            let mut sum = f32x16::splat(simd, 0.0);
            self.for_each_span_also_in(self, #[inline(always)] |span| {
                let mut of_span = f32x16::splat(simd, 0.0);
                for block in &self.blocks[span] {
                    of_span += block.load(simd).abs();
                }
                sum += of_span;
            });
            rows::total(sum)
        });
        sum * self.scale.abs()
    }

    /// Sets every number to zero.
    pub fn clear(&mut self) {
        if !self.is_zero {
            for (table, live) in self.layout.tables.iter().zip(&mut self.live) {
                live.retain(|row| {
                    self.blocks[table.row(row)].fill(Block::default());
                    false
                });
            }
            for span in &self.layout.dense {
                self.blocks[span.clone()].fill(Block::default());
            }
        }
        self.scale = 1.0;
        self.is_zero = true;
        self.changes += 1;
    }

    /// `self ← other`, as for keeping a copy of the weights.
    pub fn copy_from(&mut self, other: &Self) {
        self.clear();
        self.add_vector(1.0, other);
    }

    pub(crate) fn new(layout: &Arc<Layout>, blocks: Vec<Block>, level: Level) -> Self {
        let no_rows = |table: &Table| RowSet::empty(table.rows);
        let mut vector = Self {
            blocks,
            scale: 1.0,
            layout: layout.clone(),
            live: layout.tables.iter().map(no_rows).collect(),
            is_zero: false,
            identity: Identity::new(),
            changes: 0,
            level,
        };
        vector.note_change_everywhere();
        vector
    }

    /// Zeros for the same network.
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

    /// Whether the common factor is 1, as a pass needs of its weights.
    #[doc(hidden)]
    pub fn is_normalised(&self) -> bool {
        self.scale == 1.0
    }

    /// Makes the common factor 1, as it is in a vector that has been read from a file.
    #[doc(hidden)]
    pub fn normalise(&mut self) {
        if !self.is_normalised() {
            self.multiply_in(f32::MIN_POSITIVE);
        }
    }

    /// For a vector that has been read from a file, so that its empty rows cost nothing.
    pub(crate) fn note_zero_rows(&mut self) {
        for (table, live) in self.layout.tables.iter().zip(&mut self.live) {
            live.retain(|row| {
                floats(&self.blocks[table.row(row)])
                    .iter()
                    .any(|it| it.to_bits() != 0)
            });
        }
    }

    /// `self ← self + factor · other`, and then `other ← 0`.
    #[doc(hidden)]
    pub fn absorb(&mut self, factor: f32, other: &mut Self) {
        self.add_vector(factor, other);
        other.clear();
    }

    #[inline]
    pub(crate) fn revision(&self) -> Revision {
        [self.identity.0, self.changes]
    }

    /// For whatever has written to the blocks. Rows of a table must be noted too.
    #[inline(always)]
    pub(crate) fn note_change(&mut self) {
        self.is_zero = false;
        self.changes += 1;
    }

    /// Notes these rows, if the place is a table.
    #[inline(always)]
    pub(crate) fn note_rows(&mut self, place: Place, rows: impl Iterator<Item = usize>) {
        for (table, live) in self.layout.tables.iter().zip(&mut self.live) {
            if table.first == place.first {
                return live.insert(rows);
            }
        }
    }

    /// Notes a change wherever `other` may be non-zero.
    #[inline(always)]
    pub(crate) fn note_change_like(&mut self, other: &Self) {
        for (own, others) in self.live.iter_mut().zip(&other.live) {
            own.insert_all(others);
        }
        self.note_change();
    }

    pub(crate) fn note_change_everywhere(&mut self) {
        for live in &mut self.live {
            live.fill();
        }
        self.note_change();
    }

    /// Visits the runs of blocks in which both vectors may be non-zero.
    #[inline(always)]
    pub(crate) fn for_each_span_also_in(&self, other: &Self, mut visit: impl FnMut(Range<usize>)) {
        let live = self.live.iter().zip(&other.live);
        for (table, (own, others)) in self.layout.tables.iter().zip(live) {
            own.for_each_also_in(
                others,
                #[inline(always)]
                |row| visit(table.row(row)),
            );
        }
        for span in &self.layout.dense {
            visit(span.clone());
        }
    }

    pub(crate) fn add_vector(&mut self, factor: f32, other: &Self) {
        if other.is_zero {
            return;
        }
        self.note_change_like(other);
        let factor = factor * other.scale / self.scale;
        let (own, others) = (&mut self.blocks[..], &other.blocks[..]);
        dispatch!(self.level, simd => {
            for (&table, live) in other.layout.tables.iter().zip(&other.live) {
                let (own, others) = (&mut own[table.blocks()], &others[table.blocks()]);
                add_live_rows(simd, own, factor, others, table.width, live);
            }
            for span in &other.layout.dense {
                rows::add_scaled(simd, &mut own[span.clone()], factor, &others[span.clone()]);
            }
        });
    }

    /// Multiplies the stored numbers by the common factor, and drops those that end up below
    /// `negligible`.
    fn multiply_in(&mut self, negligible: f32) {
        let factor = std::mem::replace(&mut self.scale, 1.0);
        self.changes += 1;
        dispatch!(self.level, _simd => {
            for (table, live) in self.layout.tables.iter().zip(&mut self.live) {
                live.retain(
                    #[inline(always)]
                    |row| multiply(&mut self.blocks[table.row(row)], factor, negligible),
                );
            }
            for span in &self.layout.dense {
                multiply(&mut self.blocks[span.clone()], factor, negligible);
            }
        });
    }
}

/// `y += factor · x`, for the live ones among rows of `width` blocks.
#[inline(always)]
fn add_live_rows<S: Simd>(
    simd: S,
    y: &mut [Block],
    factor: f32,
    x: &[Block],
    width: usize,
    live: &RowSet,
) {
    if live.is_full() {
        return rows::add_scaled(simd, y, factor, x);
    }
    for_each_tile!(width, |at, N| live.for_each(
        #[inline(always)]
        |row| {
            let first = row * width + at;
            rows::add_scaled(simd, &mut y[first..first + N], factor, &x[first..first + N]);
        }
    ));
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
