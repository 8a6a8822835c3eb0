//! A product of the sparse inputs with weights: a first layer, a convolution of the board, a table.
//!
//! A backgammon position sets about 27 of its inputs and a play changes about six of them, so
//! ranking a play costs a few row additions.

use fearless_simd::prelude::*;
use tdlab_core::game::{Input, Positions};

use super::operation::{Context, Deltas, MANY_ROWS, Operation, Stores};
use crate::kernels::blocks::{Block, LANES, Rows, fill_rows, floats, floats_mut};
use crate::kernels::curves::rough_sigmoid;
use crate::kernels::dispatch::dispatch;
use crate::kernels::rows::{add_each_row, add_scaled, scatter};
use crate::kernels::tiles::{add_to_tile, for_each_tile, load_tile, store_tile, tile_size};
use crate::{Place, Vector};

pub struct Sparse {
    /// A row for each input. If each input has a single weight, they are all in one row.
    pub weights: Place,
    pub bias: Place,
    /// `None` if input `i` simply adds row `i` to the one row of results.
    pub routes: Option<Routes>,
}

/// An input adds its value times one row of the weights to the results, from the number `to` on.
#[derive(Clone, Copy)]
pub struct Route {
    pub input: u32,
    pub row: u32,
    pub to: u32,
}

pub struct Routes {
    routes: Vec<Route>,
    /// Where each input's routes begin, and then where the last one's end.
    starts: Vec<u32>,
}

impl Routes {
    pub fn new(mut routes: Vec<Route>, inputs: usize) -> Self {
        routes.sort_by_key(|route| route.input);
        let mut starts = vec![0; inputs + 1];
        for route in &routes {
            starts[route.input as usize + 1] += 1;
        }
        for input in 0..inputs {
            starts[input + 1] += starts[input];
        }
        Self { routes, starts }
    }

    #[inline(always)]
    fn of(&self, input: &Input) -> &[Route] {
        let at = input.index as usize;
        &self.routes[self.starts[at] as usize..self.starts[at + 1] as usize]
    }
}

impl Sparse {
    /// Whether a "row" of the weights is one number.
    #[inline(always)]
    fn is_packed(&self) -> bool {
        self.weights.form.rows == 1
    }
}

impl Operation for Sparse {
    fn forward(&self, context: &mut Context, weights: Stores, out: &mut [Block]) {
        let (batch, slot, table) = (context.batch, context.out, weights.rows(self.weights));
        let start = match batch.shared {
            Some(shared) => shared.of(slot),
            None => weights.of(self.bias),
        };
        let positions = batch.positions;
        match &self.routes {
            None if self.is_packed() => {
                let table = floats(table.blocks);
                for (inputs, out) in positions.iter().zip(out) {
                    let term = |input: &Input| input.value * table[input.index as usize];
                    *out = start[0];
                    out.0[0] += inputs.iter().map(term).sum::<f32>();
                }
            }
            // The ranking of a small network's moves is the hottest loop of all.
            None if batch.is_rough => {
                dispatch!(batch.level, simd => gather::<_, true>(simd, table, start, positions, out))
            }
            None => {
                dispatch!(batch.level, simd => gather::<_, false>(simd, table, start, positions, out))
            }
            Some(routes) => dispatch!(batch.level, simd => {
                fill_rows(out, start);
                for (inputs, out) in positions.iter().zip(out.chunks_exact_mut(slot.blocks())) {
                    for input in inputs {
                        for route in routes.of(input) {
                            let (row, to) = (route.row as usize, route.to as usize);
                            if self.is_packed() {
                                floats_mut(out)[to] += input.value * floats(table.blocks)[row];
                            } else {
                                add_scaled(simd, &mut out[to / LANES..], input.value, table.row(row));
                            }
                        }
                    }
                }
            }),
        }
    }

    fn is_sparse(&self) -> bool {
        true
    }

    fn backward(&self, _: &mut Context, _: Stores, _: &mut [Block], _: Deltas) {}

    fn add_gradient(
        &self,
        context: &mut Context,
        delta: &[Block],
        factor: f32,
        target: &mut Vector,
    ) {
        let (positions, rows) = (context.batch.positions, context.rows());
        if self.weights.is_trained {
            let inputs = positions.end_to_end().iter();
            let shift = if self.is_packed() { LANES.ilog2() } else { 0 };
            if let Some(routes) = &self.routes {
                let routes = inputs.flat_map(|input| routes.of(input));
                target.note_rows(
                    self.weights,
                    routes.map(|route| (route.row >> shift) as usize),
                );
            } else {
                target.note_rows(
                    self.weights,
                    inputs.map(|input| (input.index >> shift) as usize),
                );
            }
        }
        dispatch!(context.batch.level, simd => {
            if self.weights.is_trained {
                let table = &mut target.blocks[self.weights.blocks()];
                self.add_to_table(simd, context, delta, factor, table);
            }
            if self.bias.is_trained {
                add_each_row(simd, &mut target.blocks[self.bias.blocks()], factor, delta, rows);
            }
        });
    }
}

impl Sparse {
    #[inline(always)]
    fn add_to_table<S: Simd>(
        &self,
        simd: S,
        context: &mut Context,
        delta: &[Block],
        factor: f32,
        table: &mut [Block],
    ) {
        let (positions, slot) = (context.batch.positions, context.out);
        let deltas = Rows::new(delta, slot.blocks());
        let are_rows_shared = positions.len() >= MANY_ROWS
            && self.routes.is_none()
            && !self.is_packed()
            && positions.end_to_end().len() > self.weights.form.rows;
        if are_rows_shared {
            let lists = &mut context.scratch.positions_by_input;
            lists.transpose(positions, self.weights.form.rows);
            return add_gathered(simd, table, lists.all(), factor, deltas);
        }
        for (position, inputs) in positions.iter().enumerate() {
            let delta = deltas.row(position);
            let Some(routes) = &self.routes else {
                if self.is_packed() {
                    let (table, step) = (floats_mut(table), factor * delta[0].0[0]);
                    for input in inputs {
                        table[input.index as usize] += step * input.value;
                    }
                } else {
                    scatter(simd, table, inputs.iter().copied(), factor, delta);
                }
                continue;
            };
            for input in inputs {
                let step = factor * input.value;
                for route in routes.of(input) {
                    let (row, to) = (route.row as usize, route.to as usize);
                    if self.is_packed() {
                        floats_mut(table)[row] += step * floats(delta)[to];
                    } else {
                        let delta = &delta[to / LANES..][..slot.width];
                        add_scaled(simd, &mut table[row * slot.width..], step, delta);
                    }
                }
            }
        }
    }
}

/// `start + Σ value · row` for each position, over the rows that its inputs name. Going tile by tile
/// keeps the rows that the positions share in the cache.
#[inline(always)]
fn gather<S: Simd, const ROUGH_SIGMOID: bool>(
    simd: S,
    table: Rows<'_>,
    start: &[Block],
    positions: Positions<'_>,
    out: &mut [Block],
) {
    let width = table.stride;
    for_each_tile!(width, |at, N| {
        let (start, column) = (&start[at..][..N], table.from(at));
        for (number, inputs) in positions.iter().enumerate() {
            let mut sums = load_tile::<S, N>(simd, start);
            for input in inputs {
                add_to_tile(simd, &mut sums, input.value, column.tile::<N>(input.index));
            }
            if ROUGH_SIGMOID {
                for sum in &mut sums {
                    *sum = rough_sigmoid(*sum);
                }
            }
            store_tile(sums, &mut out[number * width + at..]);
        }
    });
}

/// Adds `factor · Σ value · deltas[index]` to each row of the table, over that row's list. A row is
/// then written once for all the positions.
#[inline(always)]
fn add_gathered<S: Simd>(
    simd: S,
    table: &mut [Block],
    lists: Positions<'_>,
    factor: f32,
    deltas: Rows<'_>,
) {
    let width = deltas.stride;
    for_each_tile!(width, |at, N| {
        for (row, list) in lists.iter().enumerate() {
            if list.is_empty() {
                continue;
            }
            let blocks = &mut table[row * width + at..];
            let mut sums = load_tile::<S, N>(simd, blocks);
            for entry in list {
                let tile = deltas.from(at).tile::<N>(entry.index);
                add_to_tile(simd, &mut sums, factor * entry.value, tile);
            }
            store_tile(sums, blocks);
        }
    });
}
