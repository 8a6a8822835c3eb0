//! A product of the sparse inputs with weights: a first layer, a convolution of the board, a table.
//!
//! A backgammon position sets about 27 of its inputs and a play changes about six of them, so
//! ranking a play costs a few row additions.

use fearless_simd::Level;
use fearless_simd::prelude::*;
use tdlab_core::game::{Input, Positions};

use super::operation::{Batch, MANY_ROWS, Scratch, Slot, Stores, Window};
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
    #[inline(always)]
    pub fn forward<S: Simd>(
        &self,
        simd: S,
        batch: Batch,
        slot: &Slot,
        weights: Stores,
        out: &mut [Block],
    ) {
        let start = match batch.shared {
            Some(sums) => &sums[Window::whole(1).of(*slot)],
            None => weights.of(self.bias),
        };
        let (table, positions) = (
            Rows::new(weights.of(self.weights), slot.width),
            batch.positions,
        );
        if !self.is_plain() {
            fill_rows(out, start);
            self.add_by_routes(simd.level(), table, positions, out, slot.blocks());
        } else if batch.is_rough {
            // The hottest loop of all. The sigmoid fills the waits that lists of uneven length
            // cause.
            gather::<S, true>(simd, table, start, positions, out);
        } else {
            gather::<S, false>(simd, table, start, positions, out);
        }
    }

    /// `deltas` has a row for each position.
    #[inline(always)]
    pub fn add_gradient<S: Simd>(
        &self,
        simd: S,
        positions: Positions,
        deltas: Rows,
        factor: f32,
        target: &mut Vector,
        scratch: &mut Scratch,
    ) {
        if self.bias.is_trained {
            add_each_row(
                simd,
                &mut target.blocks[self.bias.blocks()],
                factor,
                deltas.blocks,
            );
        }
        if !self.weights.is_trained {
            return;
        }
        if !self.is_plain() {
            return self.add_gradient_by_routes(simd.level(), positions, deltas, factor, target);
        }
        let (inputs, rows) = (positions.end_to_end(), self.weights.form.rows);
        target.note_rows(
            self.weights,
            inputs.iter().map(|input| input.index as usize),
        );
        let table = &mut target.blocks[self.weights.blocks()];
        if positions.len() >= MANY_ROWS && inputs.len() > rows {
            let lists = &mut scratch.positions_by_input;
            lists.transpose(positions, rows);
            let level = simd.level();
            dispatch!(level, simd => add_gathered(simd, table, lists.all(), factor, deltas));
        } else {
            for (position, inputs) in positions.iter().enumerate() {
                scatter(
                    simd,
                    table,
                    inputs.iter().copied(),
                    factor,
                    deltas.row(position),
                );
            }
        }
    }

    /// Whether it is the usual first layer, whose sums can stay in the registers.
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        self.routes.is_none() && !self.is_packed()
    }

    /// Whether a "row" of the weights is one number.
    #[inline(always)]
    fn is_packed(&self) -> bool {
        self.weights.form.rows == 1
    }

    /// Visits the value, `row` and `to` of each route of each input.
    #[inline(always)]
    fn for_each_route(&self, inputs: &[Input], mut visit: impl FnMut(f32, usize, usize)) {
        for input in inputs {
            match &self.routes {
                None => visit(input.value, input.index as usize, 0),
                Some(routes) => {
                    for route in routes.of(input) {
                        visit(input.value, route.row as usize, route.to as usize);
                    }
                }
            }
        }
    }

    /// Each position has `stride` blocks of `out`.
    #[inline(never)]
    fn add_by_routes(
        &self,
        level: Level,
        table: Rows,
        positions: Positions,
        out: &mut [Block],
        stride: usize,
    ) {
        for (inputs, out) in positions.iter().zip(out.chunks_exact_mut(stride)) {
            let numbers = floats(table.blocks);
            if self.routes.is_none() {
                let term = |input: &Input| input.value * numbers[input.index as usize];
                out[0].0[0] += inputs.iter().map(term).sum::<f32>();
            } else if self.is_packed() {
                self.for_each_route(inputs, |value, row, to| {
                    floats_mut(out)[to] += value * numbers[row]
                });
            } else {
                dispatch!(level, simd => self.for_each_route(
                    inputs,
                    #[inline(always)]
                    |value, row, to| add_scaled(simd, &mut out[to / LANES..], value, table.row(row)),
                ));
            }
        }
    }

    #[inline(never)]
    fn add_gradient_by_routes(
        &self,
        level: Level,
        positions: Positions,
        deltas: Rows,
        factor: f32,
        target: &mut Vector,
    ) {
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
        let (table, width) = (
            &mut target.blocks[self.weights.blocks()],
            self.weights.form.width(),
        );
        for (position, inputs) in positions.iter().enumerate() {
            let delta = deltas.row(position);
            if self.is_packed() {
                let (table, delta) = (floats_mut(table), floats(delta));
                self.for_each_route(inputs, |value, row, to| {
                    table[row] += factor * value * delta[to]
                });
            } else {
                dispatch!(level, simd => self.for_each_route(
                    inputs,
                    #[inline(always)]
                    |value, row, to| {
                        let delta = &delta[to / LANES..][..width];
                        add_scaled(simd, &mut table[row * width..], factor * value, delta);
                    },
                ));
            }
        }
    }
}

/// `start + Σ value · row` for each position, over the rows that its inputs name. Going tile by
/// tile keeps the rows that the positions share in the cache.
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
