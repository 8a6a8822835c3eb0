//! Where one tensor is kept, as a matrix of padded rows.

use std::ops::Range;

use crate::kernels::blocks::{Block, LANES, floats, floats_mut};

/// The matrix that a tensor is kept as.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Form {
    pub rows: usize,
    pub columns: usize,
    /// Whether the tensor's numbers go down the columns, and not along the rows.
    is_transposed: bool,
}

impl Form {
    pub fn new(rows: usize, columns: usize, is_transposed: bool) -> Self {
        Self {
            rows,
            columns,
            is_transposed: is_transposed && rows > 1 && columns > 1,
        }
    }

    pub fn one_row(columns: usize) -> Self {
        Self::new(1, columns, false)
    }

    pub fn transposed(self) -> Self {
        Self::new(self.columns, self.rows, !self.is_transposed)
    }

    /// Blocks in a row.
    #[inline(always)]
    pub fn width(self) -> usize {
        self.columns.div_ceil(LANES)
    }

    /// Where the tensor's number of this index lies, counting the padding.
    #[inline]
    pub fn offset(self, index: usize) -> usize {
        let (row, column) = if self.is_transposed {
            (index % self.rows, index / self.rows)
        } else {
            (index / self.columns, index % self.columns)
        };
        row * self.width() * LANES + column
    }
}

/// Where one of a network's tensors lies in a [`Vector`](crate::Vector).
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Place {
    pub(crate) form: Form,
    /// Its first block, and the one after its last.
    pub(crate) first: usize,
    pub(crate) end: usize,
    /// Frozen weights and constants are in no vector. They lie together in a list of their own.
    pub(crate) is_trained: bool,
}

impl Place {
    #[inline(always)]
    pub(crate) fn blocks(self) -> Range<usize> {
        self.first..self.end
    }

    /// Where each of its rows lies among the numbers of its list, without the padding.
    pub(crate) fn rows(self) -> impl Iterator<Item = Range<usize>> {
        (0..self.form.rows).map(move |row| {
            let first = (self.first + row * self.form.width()) * LANES;
            first..first + self.form.columns
        })
    }

    /// Appends its numbers, in the tensor's order.
    pub(crate) fn read(self, blocks: &[Block], out: &mut Vec<f32>) {
        let (numbers, form) = (floats(blocks), self.form);
        if form.is_transposed {
            for column in 0..form.columns {
                out.extend(self.rows().map(|row| numbers[row.start + column]));
            }
        } else {
            for row in self.rows() {
                out.extend_from_slice(&numbers[row]);
            }
        }
    }

    /// The inverse of [`Place::read`].
    pub(crate) fn write(self, blocks: &mut [Block], values: &[f32]) {
        let (numbers, form) = (floats_mut(blocks), self.form);
        for (at, row) in self.rows().enumerate() {
            if form.is_transposed {
                let values = values[at..].iter().step_by(form.rows);
                for (number, &value) in numbers[row].iter_mut().zip(values) {
                    *number = value;
                }
            } else {
                numbers[row].copy_from_slice(&values[at * form.columns..][..form.columns]);
            }
        }
    }
}
