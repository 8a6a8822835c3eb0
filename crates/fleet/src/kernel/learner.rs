//! Learning from one position, by the equations of the rules in `tdlab_learn`.
//!
//! The first lanes each work out one output's error. Then every lane updates its own columns of the
//! weights.

use cubecl::prelude::*;

use super::board::Board;
use super::encoding::View;
use super::history::History;
use super::network::{
    Four, MAX_OUTPUTS, Network, activate, counterpart, reoriented, sigmoid, zero_outputs,
};
use crate::layout::{LANES, MAX_ROWS};

/// A row of a trace is dropped once it has decayed to this share of its newest gradient.
const SPENT: f32 = 1e-6;
const ROWS_AT_ONCE: usize = 4;

/// The settings of the game under way.
#[derive(CubeType)]
pub struct Rates {
    pub alpha: f32,
    pub lambda: f32,
    pub gamma: f32,
}

#[derive(CubeType)]
pub struct Learner {
    has_traces: bool,
    is_loss_squared: bool,
    /// For each of `First`'s outputs, a trace that is laid out like the weights.
    traces: SliceMut<Four>,
    /// For each row of the first layer, what is left of its newest gradient. A row with nothing
    /// left is all zeros.
    freshness: SliceMut<u32>,
    /// For each of `First`'s outputs: the step size times its error, and its derivative by its
    /// logit.
    scaled_errors: SharedMemory<f32>,
    slopes: SharedMemory<f32>,
    /// The rows whose traces are not spent, in no order, each with its input and its decay.
    live_count: SharedMemory<Atomic<u32>>,
    live_rows: SharedMemory<u32>,
    live_inputs: SliceMut<f32>,
    live_decays: SliceMut<f32>,
}

#[cube]
impl Learner {
    pub fn new(
        has_traces: bool,
        is_loss_squared: bool,
        traces: SliceMut<Four>,
        freshness: SliceMut<u32>,
        spare: &mut SharedMemory<f32>,
    ) -> Learner {
        let rows = comptime![MAX_ROWS as usize];
        Learner {
            has_traces,
            is_loss_squared,
            traces,
            freshness,
            scaled_errors: SharedMemory::<f32>::new(comptime![MAX_OUTPUTS as usize]),
            slopes: SharedMemory::<f32>::new(comptime![MAX_OUTPUTS as usize]),
            live_count: SharedMemory::<Atomic<u32>>::new(1usize),
            live_rows: SharedMemory::<u32>::new(rows),
            live_inputs: spare.slice_mut(0, rows),
            live_decays: spare.slice_mut(rows, 2 * rows),
        }
    }

    pub fn learn(&mut self, net: &mut Network, history: &mut History, time: u32, rates: &Rates) {
        let board = history.board(time);
        let view = View::new(net.inputs, history.mover(time));
        let is_cut = history.is_cut(time);
        let decay = select(is_cut || time == 0, 0.0f32, rates.gamma * rates.lambda);
        net.position.list(&view, &board);
        if UNIT_POS == 0 {
            self.live_count[0].store(0u32);
        }
        sync_cube();

        forward(net);
        if self.has_traces {
            self.list_live_rows(net, &view, &board, decay);
        }
        sync_cube();

        let output = UNIT_POS;
        if output < net.outputs {
            let seen = sigmoid(logit(net, counterpart(output, view.viewpoint)));
            let value = reoriented(seen, output, view.viewpoint);
            // A discount shrinks a value towards a draw, which is not zero for the chance of a win.
            let draw = select(output == 0, 0.5f32, 0.0f32);
            let error = rates.gamma * history.next_value(time + 1, output)
                + (1.0 - rates.gamma) * draw
                - value;
            let sign = select(output == 0 && view.viewpoint == 1, -1.0f32, 1.0f32);
            self.scaled_errors[output as usize] = rates.alpha * error;
            self.slopes[output as usize] =
                sign * select(self.is_loss_squared, seen * (1.0 - seen), 1.0f32);
            if !self.has_traces {
                // G_t−1 = γ·(V(S_t) + λ·(G_t − V(S_t))). So far the history has only the
                // correction.
                let carried = select(is_cut, 0.0f32, rates.lambda * error);
                history.set_next_value(
                    time,
                    output,
                    history.next_value(time, output) + value + carried,
                );
            }
        }
        // One lane has read a bias that another is about to write.
        sync_storage();
        sync_cube();

        if self.has_traces {
            self.step_along_traces(net, view.viewpoint, decay);
        } else {
            self.step_along_gradient(net, view.viewpoint);
        }
    }

    /// `w ← w + α·(G − V)·∇V`.
    fn step_along_gradient(&self, net: &mut Network, viewpoint: u32) {
        for column in range_stepped(UNIT_POS, net.columns, LANES) {
            let units = net.hidden[column as usize];
            let mut deltas = Four::new(0.0f32);
            for output in 0..net.outputs {
                let gradient =
                    Four::new(self.scaled_errors[output as usize] * self.slopes[output as usize]);
                let place = net.output_place(counterpart(output, viewpoint), column);
                let weights = net.weights[place];
                deltas += gradient * weights;
                net.weights[place] = weights + gradient * units;
            }
            deltas *= net.slopes(units);
            for at in 0..net.position.count as usize {
                let place = net.input_place(net.position.numbers[at], column);
                net.add(place, Four::new(net.position.values[at]) * deltas);
            }
        }
        let output = UNIT_POS;
        if output < net.outputs {
            let place = net.bias_place(counterpart(output, viewpoint));
            net.add(
                place,
                Four::new(self.scaled_errors[output as usize] * self.slopes[output as usize]),
            );
        }
    }

    fn list_live_rows(&mut self, net: &Network, view: &View, board: &Board, decay: f32) {
        for row in range_stepped(UNIT_POS, net.inputs + 1, LANES) {
            let input = view.input(board, row);
            let share_left = f32::reinterpret(self.freshness[row as usize]);
            if input != 0.0 || share_left > 0.0 {
                let row_decay = select(share_left * decay < SPENT, 0.0f32, decay);
                self.freshness[row as usize] =
                    u32::reinterpret(select(input != 0.0, 1.0f32, share_left * row_decay));
                let at = self.live_count[0].fetch_add(1u32) as usize;
                self.live_rows[at] = row;
                self.live_inputs[at] = input;
                self.live_decays[at] = row_decay;
            }
        }
    }

    /// `e ← γ·λ·e + ∇V`, and then `w ← w + α·δ·e`, for each output.
    fn step_along_traces(&mut self, net: &mut Network, viewpoint: u32, decay: f32) {
        let live_count = self.live_count[0].load() as usize;
        for column in range_stepped(UNIT_POS, net.columns, LANES) {
            let units = net.hidden[column as usize];
            let mut deltas = Array::<Four>::new(comptime![MAX_OUTPUTS as usize]);
            #[unroll]
            for output in 0..MAX_OUTPUTS {
                if output < net.outputs {
                    let weights =
                        net.weights[net.output_place(counterpart(output, viewpoint), column)];
                    deltas[output as usize] =
                        Four::new(self.slopes[output as usize]) * weights * net.slopes(units);
                }
            }
            for first in range_stepped(0, live_count, ROWS_AT_ONCE) {
                self.step_rows(net, first, live_count - 1, column, &deltas);
            }
            for logit in 0..net.outputs {
                let place = net.output_place(logit, column);
                self.step_output_weights(net, place, counterpart(logit, viewpoint), units, decay);
            }
        }
        let logit = UNIT_POS;
        if logit < net.outputs {
            let place = net.bias_place(logit);
            self.step_output_weights(
                net,
                place,
                counterpart(logit, viewpoint),
                Four::new(1.0f32),
                decay,
            );
        }
    }

    /// Steps one column of some live rows. A card would wait for each row that it read after a
    /// write, so all are read first. Past the end the last row repeats: each copy reads the same
    /// old numbers, and so writes the same new ones.
    fn step_rows(
        &mut self,
        net: &mut Network,
        first: usize,
        last: usize,
        column: u32,
        deltas: &Array<Four>,
    ) {
        let mut places = Sequence::<usize>::new();
        let mut weights = Array::<Four>::new(ROWS_AT_ONCE);
        #[unroll]
        for row in 0..ROWS_AT_ONCE {
            let place = net.input_place(self.live_rows[usize::min(first + row, last)], column);
            weights[row] = net.weights[place];
            places.push(place);
        }
        #[unroll]
        for output in 0..MAX_OUTPUTS {
            if output < net.outputs {
                let start = output as usize * net.size();
                let mut traces = Sequence::<Four>::new();
                #[unroll]
                for row in 0..ROWS_AT_ONCE {
                    traces.push(self.traces[start + *places.index(row)]);
                }
                #[unroll]
                for row in 0..ROWS_AT_ONCE {
                    let at = usize::min(first + row, last);
                    let gradient = Four::new(self.live_inputs[at]) * deltas[output as usize];
                    let trace = Four::new(self.live_decays[at]) * *traces.index(row) + gradient;
                    self.traces[start + *places.index(row)] = trace;
                    weights[row] += Four::new(self.scaled_errors[output as usize]) * trace;
                }
            }
        }
        #[unroll]
        for row in 0..ROWS_AT_ONCE {
            net.weights[*places.index(row)] = weights[row];
        }
    }

    /// Only `owner`, the output that their logit stands for at this ply, has a gradient by these
    /// weights.
    fn step_output_weights(
        &mut self,
        net: &mut Network,
        place: usize,
        owner: u32,
        units: Four,
        decay: f32,
    ) {
        let mut change = Four::new(0.0f32);
        for output in 0..net.outputs {
            let slope = select(output == owner, self.slopes[output as usize], 0.0f32);
            let at = output as usize * net.size() + place;
            let trace = Four::new(decay) * self.traces[at] + Four::new(slope) * units;
            self.traces[at] = trace;
            change += Four::new(self.scaled_errors[output as usize]) * trace;
        }
        net.add(place, change);
    }
}

/// Finds the hidden units of the position at hand, and each lane's share of the logits.
#[cube]
fn forward(net: &mut Network) {
    let mut logits = zero_outputs();
    for column in range_stepped(UNIT_POS, net.columns, LANES) {
        let units = activate(net.activation, net.sums(column)) * net.unit_mask(column);
        net.hidden[column as usize] = units;
        net.add_to_logits(&mut logits, units, column);
    }
    #[unroll]
    for logit in 0..MAX_OUTPUTS {
        net.by_lane[(UNIT_POS * MAX_OUTPUTS + logit) as usize] = logits[logit as usize];
    }
}

#[cube]
fn logit(net: &Network, logit: u32) -> f32 {
    let mut sum = net.bias(logit);
    for lane in 0..u32::min(net.columns, LANES) {
        sum += net.by_lane[(lane * MAX_OUTPUTS + logit) as usize];
    }
    sum
}

/// Moves the running mean of the weights this share of the way towards them.
#[cube]
pub fn update_mean(net: &mut Network, share: f32) {
    let size = net.size();
    for place in range_stepped(UNIT_POS as usize, size, LANES as usize) {
        let mean = net.weights[size + place];
        let weights = net.weights[place];
        net.weights[size + place] = select(
            share < 1.0,
            mean + Four::new(share) * (weights - mean),
            weights,
        );
    }
}
