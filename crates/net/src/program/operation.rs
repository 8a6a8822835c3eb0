//! What one operation of a program must do, and what it is given.
//!
//! A *delta* is the derivative of the wanted quantity by one of the program's numbers. Padding is
//! zero in all values, deltas and weights, and every operation leaves it so.

use std::ops::Range;

use fearless_simd::Level;
use tdlab_core::game::{InputRows, Positions};

use crate::kernels::blocks::{Block, Rows};
use crate::vectors::vector::Revision;
use crate::{Matrix, Place, Vector};

/// With fewer rows than this, going through them one by one is quicker than a product of matrices.
pub const MANY_ROWS: usize = 16;

pub trait Operation: Send + Sync {
    /// Fills in its results.
    fn forward(&self, context: &mut Context, weights: Stores, out: &mut [Block]);

    /// Adds to its operands' deltas what follows from its own, which it may use up if it has no
    /// weights.
    fn backward(&self, context: &mut Context, weights: Stores, delta: &mut [Block], deltas: Deltas);

    /// Adds `factor` times the gradient of its trained weights to `target`. It is not given the
    /// weights, since they may have moved.
    fn add_gradient(&self, _: &mut Context, _delta: &[Block], _factor: f32, _target: &mut Vector) {}

    /// Whether it is a sum over the sparse inputs.
    fn is_sparse(&self) -> bool {
        false
    }
}

/// Where an operation's results lie. For each position they are a small matrix, most often one row.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Slot {
    /// How many blocks a position has in the slots before this one.
    pub first: usize,
    pub rows: usize,
    pub columns: usize,
    /// Blocks in a row.
    pub width: usize,
    /// Whether the results depend on trained weights, and so need deltas.
    pub is_learnt: bool,
}

impl Slot {
    /// For one position.
    #[inline(always)]
    pub fn blocks(self) -> usize {
        self.rows * self.width
    }
}

/// Some of the positions in a list of blocks. Each slot there has all of its positions together, so
/// that element-wise work is one loop.
#[derive(Clone, Copy)]
pub struct Window {
    pub all: usize,
    pub first: usize,
    pub count: usize,
}

impl Window {
    #[inline(always)]
    pub fn whole(count: usize) -> Self {
        Self {
            all: count,
            first: 0,
            count,
        }
    }

    #[inline(always)]
    pub fn of(self, slot: Slot) -> Range<usize> {
        let start = slot.first * self.all + self.first * slot.blocks();
        start..start + self.count * slot.blocks()
    }
}

#[derive(Clone, Copy)]
pub struct Values<'a> {
    pub blocks: &'a [Block],
    pub window: Window,
}

impl<'a> Values<'a> {
    #[inline(always)]
    pub fn of(self, slot: Slot) -> &'a [Block] {
        &self.blocks[self.window.of(slot)]
    }

    #[inline(always)]
    pub fn rows(self, slot: Slot) -> Rows<'a> {
        Rows::new(self.of(slot), slot.width)
    }
}

pub struct Deltas<'a> {
    pub blocks: &'a mut [Block],
    pub window: Window,
}

impl Deltas<'_> {
    #[inline(always)]
    pub fn of(&mut self, slot: Slot) -> &mut [Block] {
        &mut self.blocks[self.window.of(slot)]
    }
}

/// The trained weights, and the frozen ones with the constants.
#[derive(Clone, Copy)]
pub struct Stores<'a> {
    pub trained: &'a Vector,
    pub fixed: &'a [Block],
}

impl<'a> Stores<'a> {
    #[inline(always)]
    pub fn holding(self, place: Place) -> &'a [Block] {
        if place.is_trained {
            &self.trained.blocks
        } else {
            self.fixed
        }
    }

    #[inline(always)]
    pub fn of(self, place: Place) -> &'a [Block] {
        &self.holding(place)[place.blocks()]
    }

    #[inline(always)]
    pub fn rows(self, place: Place) -> Rows<'a> {
        Rows::new(self.of(place), place.form.width())
    }
}

pub struct Context<'a> {
    pub batch: &'a Batch<'a>,
    /// In a forward pass, only those of earlier steps.
    pub values: Values<'a>,
    pub out: Slot,
    pub scratch: &'a mut Scratch,
}

impl Context<'_> {
    /// How many rows the results have, over all the positions.
    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.values.window.count * self.out.rows
    }
}

/// The positions that go through a program together.
pub struct Batch<'a> {
    pub level: Level,
    pub positions: Positions<'a>,
    /// For a decision's moves, whose inputs are changes: the sums of the inputs that they share.
    pub shared: Option<Values<'a>>,
    /// Whether the first step, a sigmoid layer, applies a rough sigmoid itself.
    pub is_rough: bool,
}

impl<'a> Batch<'a> {
    #[inline]
    pub fn new(level: Level, positions: Positions<'a>) -> Self {
        Self {
            level,
            positions,
            shared: None,
            is_rough: false,
        }
    }
}

#[derive(Clone, Default)]
pub struct Scratch {
    pub live_units: Vec<u32>,
    pub positions_by_input: InputRows,
    /// Some layers' weights, transposed, and the revision that they are of.
    pub transposed: Vec<(Place, Matrix)>,
    pub revision: Option<Revision>,
}
