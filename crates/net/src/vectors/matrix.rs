//! One layer's numbers as a matrix, for an optimiser that treats them as one.

use fearless_simd::Level;

use super::place::Place;
use super::vector::Vector;
use crate::kernels::blocks::{Block, LANES, Rows, floats, floats_mut};
use crate::kernels::dispatch::dispatch;
use crate::kernels::products::add_product;
use crate::kernels::rows;

/// A matrix of numbers, from [`Vector::matrix`].
#[derive(Clone)]
pub struct Matrix {
    blocks: Vec<Block>,
    rows: usize,
    columns: usize,
    level: Level,
}

impl Vector {
    /// A copy of one layer's numbers. It may be the transpose of the module's tensor.
    pub fn matrix(&self, layer: Place) -> Matrix {
        let mut matrix = Matrix::copied(&self.blocks, layer, self.level);
        matrix.scale(self.scale);
        matrix
    }

    /// The inverse of [`Vector::matrix`].
    ///
    /// # Panics
    ///
    /// If the matrix has another shape.
    pub fn set_matrix(&mut self, layer: Place, matrix: &Matrix) {
        let shape = (layer.form.rows, layer.form.columns);
        assert_eq!(matrix.shape(), shape, "the matrix must fit the layer");
        self.normalise();
        self.note_change_everywhere();
        self.blocks[layer.blocks()].copy_from_slice(&matrix.blocks);
    }
}

impl Matrix {
    pub(crate) fn copied(blocks: &[Block], place: Place, level: Level) -> Self {
        Self {
            blocks: blocks[place.blocks()].to_vec(),
            rows: place.form.rows,
            columns: place.form.columns,
            level,
        }
    }

    fn zeros(&self, rows: usize, columns: usize) -> Self {
        Self {
            blocks: vec![Block::default(); rows * columns.div_ceil(LANES)],
            rows,
            columns,
            level: self.level,
        }
    }

    fn width(&self) -> usize {
        self.columns.div_ceil(LANES)
    }

    pub(crate) fn as_rows(&self) -> Rows<'_> {
        Rows::new(&self.blocks, self.width())
    }

    /// How many rows and columns it has.
    pub fn shape(&self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    /// The numbers of one row.
    pub fn row(&self, row: usize) -> &[f32] {
        &floats(self.as_rows().row(row))[..self.columns]
    }

    /// The same, to be changed.
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        let first = row * self.width();
        &mut floats_mut(&mut self.blocks[first..])[..self.columns]
    }

    /// `selfᵀ`.
    pub fn transposed(&self) -> Self {
        let mut transposed = self.zeros(self.columns, self.rows);
        let (width, new_width) = (self.width(), transposed.width());
        // Going square by square keeps both matrices' cache lines in use.
        for (at, rows) in self.blocks.chunks(LANES * width).enumerate() {
            for column in 0..self.columns {
                let block = &mut transposed.blocks[column * new_width + at];
                for (number, row) in block.0.iter_mut().zip(rows.chunks_exact(width)) {
                    *number = row[column / LANES].0[column % LANES];
                }
            }
        }
        transposed
    }

    /// `self · right`.
    ///
    /// # Panics
    ///
    /// Unless `right` has a row for each of this one's columns.
    pub fn product(&self, right: &Self) -> Self {
        assert_eq!(self.columns, right.rows, "the matrices must fit each other");
        let mut product = self.zeros(self.rows, right.columns);
        let (left, right, list) = (self.as_rows(), right.as_rows(), &mut Vec::new());
        add_product(
            self.level,
            &mut product.blocks,
            left,
            right,
            self.rows,
            list,
        );
        product
    }

    /// `self ← factor · self`.
    pub fn scale(&mut self, factor: f32) {
        for number in floats_mut(&mut self.blocks) {
            *number *= factor;
        }
    }

    /// `self ← self + factor · other`.
    ///
    /// # Panics
    ///
    /// If their shapes differ.
    pub fn add_scaled(&mut self, factor: f32, other: &Self) {
        assert_eq!(
            self.shape(),
            other.shape(),
            "the matrices must be of one shape"
        );
        dispatch!(self.level, simd => rows::add_scaled(simd, &mut self.blocks, factor, &other.blocks));
    }

    /// The root of the sum of the squares.
    pub fn norm(&self) -> f32 {
        dispatch!(self.level, simd => rows::dot(simd, &self.blocks, &self.blocks)).sqrt()
    }
}
