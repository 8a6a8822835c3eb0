//! What one operation of a program must do, and what it is given.
//!
//! A *delta* is the derivative of the wanted quantity by one of the program's numbers. Padding is
//! zero in all values, deltas and weights, and every operation leaves it so.

use std::ops::Range;

use fearless_simd::Level;
use tdlab_core::game::{InputRows, Positions};

use crate::kernels::blocks::{Block, Rows};
use crate::kernels::function::Function;
use crate::vectors::vector::Revision;
use crate::{Matrix, Place, Vector};

/// With fewer rows than this, going through them one by one is quicker than a product of matrices.
pub const MANY_ROWS: usize = 16;

/// Any but a product. `Sparse` and `Dense` do the same jobs through methods of their own.
pub trait Operation: Send + Sync {
    /// Fills in its results.
    fn forward(&self, context: Context, weights: Stores, out: &mut [Block]);

    /// Adds to its operands' deltas what follows from its own, which it may use up if it has no
    /// weights.
    fn backward(&self, context: Context, weights: Stores, delta: &mut [Block], deltas: Deltas);

    /// Adds `factor` times the gradient of its trained weights to `target`. It is not given the
    /// weights, since they may have moved.
    fn add_gradient(&self, _: Context, _delta: &[Block], _factor: f32, _target: &mut Vector) {}

    /// If all it does is apply a function to each number of a slot.
    fn as_function(&self) -> Option<(Function, Slot)> {
        None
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
        Self::part(count, 0..count)
    }

    #[inline(always)]
    pub fn part(all: usize, some: Range<usize>) -> Self {
        let (first, count) = (some.start, some.end - some.start);
        Self { all, first, count }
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

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub level: Level,
    /// In a forward pass, only those of earlier steps.
    pub values: Values<'a>,
    pub out: &'a Slot,
}

impl Context<'_> {
    /// How many rows the results have, over all the positions.
    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.values.window.count * self.out.rows
    }
}

/// The positions that go through a program together.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub positions: Positions<'a>,
    /// For a decision's moves, whose inputs are changes: the sums of the inputs that they share.
    pub shared: Option<&'a [Block]>,
    /// Whether the first step applies a rough sigmoid in place of its activation. Its padding is
    /// then left, and meets only zeros in the last layer.
    pub is_rough: bool,
}

impl<'a> Batch<'a> {
    #[inline]
    pub fn new(positions: Positions<'a>) -> Self {
        Self {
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
    pub transposed: Transposed,
}

/// Some layers' weights, transposed, and the revision that they are of.
#[derive(Clone, Default)]
pub struct Transposed {
    layers: Vec<(Place, Matrix)>,
    revision: Option<Revision>,
}

impl Transposed {
    pub fn of(&mut self, layer: Place, weights: Stores) -> &Matrix {
        let revision = Some(weights.trained.revision());
        if std::mem::replace(&mut self.revision, revision) != revision {
            self.layers.clear();
        }
        let at = self.layers.iter().position(|(place, _)| *place == layer);
        let at = at.unwrap_or_else(|| {
            let matrix = Matrix::copied(weights.holding(layer), layer, weights.trained.level);
            self.layers.push((layer, matrix.transposed()));
            self.layers.len() - 1
        });
        &self.layers[at].1
    }
}
