//! Where all of a network's tensors are kept. Every device uses the same layout.

use std::ops::Range;

use super::place::{Form, Place};
use crate::MAX_OUTPUTS;
use crate::kernels::blocks::Block;
use crate::structure::shape::TensorInfo;

/// Weights that only the sparse inputs multiply, so that a position touches few of their rows.
#[derive(Clone, Copy, Debug)]
pub struct Table {
    pub first: usize,
    pub rows: usize,
    /// Blocks in a row. With one weight for each input, sixteen inputs share a row of one block.
    pub width: usize,
}

impl Table {
    #[inline(always)]
    pub fn row(self, row: usize) -> Range<usize> {
        let first = self.first + row * self.width;
        first..first + self.width
    }

    #[inline(always)]
    pub fn blocks(self) -> Range<usize> {
        self.first..self.first + self.rows * self.width
    }
}

#[derive(Debug, Default)]
pub struct Layout {
    /// In the module's order.
    pub places: Vec<Place>,
    pub tables: Vec<Table>,
    /// The blocks of a vector that belong to no table.
    pub dense: Vec<Range<usize>>,
    /// The numbers of a vector that are not padding.
    pub unpadded: Vec<Range<usize>>,
    pub trained_blocks: usize,
    fixed_blocks: usize,
    constants: Vec<(Place, Vec<f32>)>,
}

impl Layout {
    /// The trained ones among all the tensors' numbers, laid out.
    pub fn trained(&self, values: &[f32]) -> Vec<Block> {
        self.lay_out(values, true, self.trained_blocks)
    }

    /// The frozen ones, and the program's constants.
    pub fn fixed(&self, values: &[f32]) -> Vec<Block> {
        let mut blocks = self.lay_out(values, false, self.fixed_blocks);
        for (place, numbers) in &self.constants {
            place.write(&mut blocks, numbers);
        }
        blocks
    }

    fn lay_out(&self, mut values: &[f32], is_trained: bool, count: usize) -> Vec<Block> {
        let mut blocks = vec![Block::default(); count];
        for place in &self.places {
            let (own, rest) = values.split_at(place.form.rows * place.form.columns);
            values = rest;
            if place.is_trained == is_trained {
                place.write(&mut blocks, own);
            }
        }
        blocks
    }

    /// The inverse of [`Layout::trained`] and [`Layout::fixed`].
    pub fn values(&self, trained: &[Block], fixed: &[Block]) -> Vec<f32> {
        let sizes = self.places.iter().map(|it| it.form.rows * it.form.columns);
        let mut values = Vec::with_capacity(sizes.sum());
        for place in &self.places {
            place.read(if place.is_trained { trained } else { fixed }, &mut values);
        }
        values
    }
}

/// Gives each tensor its place, in the form that its first use asks for.
pub struct Placer<'a> {
    pub tensors: &'a [TensorInfo],
    places: Vec<Option<Place>>,
    /// For each tensor, whether anything but the sparse inputs multiplies it.
    is_dense: Vec<bool>,
    layout: Layout,
}

impl<'a> Placer<'a> {
    pub fn new(tensors: &'a [TensorInfo]) -> Self {
        Self {
            tensors,
            places: vec![None; tensors.len()],
            is_dense: vec![false; tensors.len()],
            layout: Layout::default(),
        }
    }

    /// A matrix has a row for each of its inputs, unless its outputs are too few to fill one.
    pub fn usual_form(&self, tensor: usize) -> Form {
        let info = &self.tensors[tensor];
        match info.dims[..] {
            [rows, columns] if columns > MAX_OUTPUTS => Form::new(rows, columns, false),
            [rows, columns] => Form::new(rows, columns, false).transposed(),
            _ => Form::one_row(info.len()),
        }
    }

    /// It has another form if it has been placed before.
    pub fn tensor(&mut self, tensor: usize, form: Form, is_sparse: bool) -> Place {
        let is_trained = self.tensors[tensor].is_trained;
        let place = self.places[tensor].unwrap_or_else(|| self.next(form, is_trained));
        self.places[tensor] = Some(place);
        self.is_dense[tensor] |= !is_sparse || place.form != form;
        place
    }

    pub fn constant(&mut self, numbers: Vec<f32>, form: Form) -> Place {
        let place = self.next(form, false);
        self.layout.constants.push((place, numbers));
        place
    }

    fn next(&mut self, form: Form, is_trained: bool) -> Place {
        let end = if is_trained {
            &mut self.layout.trained_blocks
        } else {
            &mut self.layout.fixed_blocks
        };
        let first = *end;
        *end += form.rows * form.width();
        Place {
            form,
            first,
            end: *end,
            is_trained,
        }
    }

    pub fn finish(mut self) -> Layout {
        for tensor in 0..self.tensors.len() {
            let place = match self.places[tensor] {
                Some(place) => place,
                None => self.tensor(tensor, self.usual_form(tensor), false),
            };
            self.layout.places.push(place);
        }
        let mut layout = self.layout;
        for (place, is_dense) in layout.places.iter().zip(self.is_dense) {
            if place.is_trained && !is_dense {
                let width = if place.form.rows == 1 {
                    1
                } else {
                    place.form.width()
                };
                let (first, rows) = (place.first, place.blocks().len() / width);
                layout.tables.push(Table { first, rows, width });
            }
        }
        layout.tables.sort_by_key(|table| table.first);
        let mut start = 0;
        for table in &layout.tables {
            layout.dense.push(start..table.first);
            start = table.blocks().end;
        }
        layout.dense.push(start..layout.trained_blocks);
        layout.dense.retain(|blocks| !blocks.is_empty());
        let trained = layout.places.iter().filter(|place| place.is_trained);
        for row in trained.flat_map(|place| place.rows()) {
            match layout.unpadded.last_mut() {
                Some(last) if last.end == row.start => last.end = row.end,
                _ => layout.unpadded.push(row),
            }
        }
        layout
    }
}
