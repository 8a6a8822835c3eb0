//! The inputs of many positions, stored end to end so that encoding them allocates nothing.

#![allow(clippy::len_without_is_empty, reason = "nothing asks")]

use std::ops::Range;

use crate::game::Input;

#[derive(Clone, Debug)]
pub struct InputRows {
    /// Whatever follows the last row is spare room.
    inputs: Vec<Input>,
    /// Row `i` is `inputs[bounds[i]..bounds[i + 1]]`.
    bounds: Vec<usize>,
}

impl Default for InputRows {
    fn default() -> Self {
        Self {
            inputs: Vec::new(),
            bounds: vec![0],
        }
    }
}

impl InputRows {
    #[inline]
    pub fn push(&mut self, fill: impl FnOnce(&mut Vec<Input>)) {
        self.inputs.truncate(self.end());
        fill(&mut self.inputs);
        self.bounds.push(self.inputs.len());
    }

    #[inline]
    fn end(&self) -> usize {
        self.bounds[self.len()]
    }

    /// Adds `count` rows. `fill` writes each at the start of an array and gives its length, which
    /// spares the innermost loop a list's bookkeeping.
    #[inline(always)]
    pub fn push_each<const LONGEST: usize>(
        &mut self,
        count: usize,
        mut fill: impl FnMut(usize, &mut [Input; LONGEST]) -> usize,
    ) {
        let (mut end, rows) = (self.end(), self.bounds.len());
        let room = self.inputs.len().max(end + count * LONGEST);
        self.inputs.resize(room, Input::new(0, 0.0));
        self.bounds.resize(rows + count, 0);
        let inputs = &mut self.inputs[..];
        for (number, bound) in self.bounds[rows..].iter_mut().enumerate() {
            let room = inputs[end..].first_chunk_mut();
            end += fill(number, room.expect("there is room for the longest rows"));
            *bound = end;
        }
    }

    /// Replaces the rows with one for each of `count` inputs. It lists the positions that have the
    /// input, with its value.
    pub fn transpose(&mut self, positions: Positions<'_>, count: usize) {
        // A counting sort, in which each row's bound starts at its beginning and moves to its end.
        self.bounds.clear();
        self.bounds.resize(count + 2, 0);
        for input in positions.iter().flatten() {
            self.bounds[input.index as usize + 2] += 1;
        }
        for row in 2..count + 2 {
            self.bounds[row] += self.bounds[row - 1];
        }
        let total = self.bounds[count + 1];
        self.inputs.resize(total, Input::new(0, 0.0));
        for (position, inputs) in positions.iter().enumerate() {
            for input in inputs {
                let place = &mut self.bounds[input.index as usize + 1];
                self.inputs[*place] = Input::new(position, input.value);
                *place += 1;
            }
        }
        self.bounds.pop();
    }

    pub fn clear(&mut self) {
        self.bounds.truncate(1);
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[Input] {
        &self.inputs[self.bounds[row]..self.bounds[row + 1]]
    }

    #[inline]
    pub fn slice(&self, rows: Range<usize>) -> Positions<'_> {
        Positions {
            inputs: &self.inputs,
            bounds: &self.bounds[rows.start..=rows.end],
        }
    }

    /// False if a filler has shortened the list since this row began.
    pub fn grows_from(&self, row: usize) -> bool {
        self.bounds[row..].is_sorted()
    }

    pub fn all(&self) -> Positions<'_> {
        self.slice(0..self.len())
    }
}

/// Consecutive rows of an [`InputRows`].
#[derive(Clone, Copy)]
pub struct Positions<'a> {
    inputs: &'a [Input],
    bounds: &'a [usize],
}

impl<'a> Positions<'a> {
    pub fn len(self) -> usize {
        self.bounds.len() - 1
    }

    #[inline]
    pub fn row(self, row: usize) -> &'a [Input] {
        &self.inputs[self.bounds[row]..self.bounds[row + 1]]
    }

    /// The inputs of all the rows.
    #[inline]
    pub fn end_to_end(self) -> &'a [Input] {
        &self.inputs[self.bounds[0]..self.bounds[self.len()]]
    }

    #[inline]
    pub fn one(self, row: usize) -> Self {
        self.slice(row..row + 1)
    }

    #[inline]
    pub fn slice(self, rows: Range<usize>) -> Self {
        let bounds = &self.bounds[rows.start..=rows.end];
        Self { bounds, ..self }
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = &'a [Input]> {
        let rows = self.bounds.windows(2);
        rows.map(move |bounds| &self.inputs[bounds[0]..bounds[1]])
    }
}
