//! Finding the best play. Each lane scores every 32nd, and a tie goes to the first in the list.

use cubecl::prelude::*;

use super::board::{BAR, Board, count_on, landing, source, step_of};
use super::encoding::{View, amount_of, input_of};
use super::network::{
    Four, MAX_OUTPUTS, Network, activate, counterpart, reoriented, sigmoid, target, zero_outputs,
};
use super::pubeval;
use crate::layout::LANES;

/// More than any estimate, so that a play that wins at once is never passed over.
const CERTAINTY: f32 = 100.0;
const WORST: f32 = -1e30;
/// In place of a play's number.
pub const NO_PLAY: u32 = u32::MAX;

/// The plays of one roll.
#[derive(CubeType)]
pub struct Decision {
    pub plays: SliceMut<u32>,
    pub count: u32,
    pub view: View,
    pub is_mover_viewpoint: bool,
    /// The play to make whatever the network says, or [`NO_PLAY`].
    pub exploratory: u32,
}

/// The best play that each lane has found.
#[derive(CubeType)]
pub struct Leaders {
    scores: SharedMemory<f32>,
    plays: SharedMemory<u32>,
}

#[cube]
impl Leaders {
    pub fn new() -> Leaders {
        Leaders {
            scores: SharedMemory::<f32>::new(comptime![LANES as usize]),
            plays: SharedMemory::<u32>::new(comptime![LANES as usize]),
        }
    }

    pub fn rank_by_pubeval(&mut self, tables: &Slice<u32>, board: &Board, decision: &Decision) {
        let mut top = WORST.runtime();
        let mut best = UNIT_POS;
        for number in range_stepped(UNIT_POS, decision.count, LANES) {
            let score = pubeval::score_play(tables, board, decision.plays[number as usize]);
            if score > top {
                top = score;
                best = number;
            }
        }
        self.enter(top, best);
    }

    /// The network's position at hand is the one before the plays. The outputs of each lane's
    /// leader, and of the exploratory play, stay behind for [`value_of_play`].
    pub fn rank_by_network(
        &mut self,
        net: &mut Network,
        activation: u32,
        board: &Board,
        decision: &Decision,
    ) {
        for column in range_stepped(UNIT_POS, net.columns, LANES) {
            net.hidden[column as usize] = net.sums(column);
        }
        sync_cube();

        let mut top = WORST.runtime();
        let mut best = UNIT_POS;
        for number in range_stepped(UNIT_POS, decision.count, LANES) {
            let mut outputs = zero_outputs();
            let play = decision.plays[number as usize];
            let points_won = evaluate(net, activation, board, &decision.view, play, &mut outputs);
            let points =
                2.0 * outputs[0] - 1.0 + (outputs[1] + outputs[2]) - (outputs[3] + outputs[4]);
            let mut score = select(decision.is_mover_viewpoint, points, -points);
            if points_won > 0 {
                score = CERTAINTY + f32::cast_from(points_won);
                #[unroll]
                for output in 0..MAX_OUTPUTS {
                    outputs[output as usize] =
                        target(output, points_won, decision.is_mover_viewpoint);
                }
            }
            if score > top || number == UNIT_POS {
                top = score;
                best = number;
                keep(net, UNIT_POS, &outputs);
            }
            if number == decision.exploratory {
                keep(net, LANES, &outputs);
            }
        }
        self.enter(top, best);
    }

    fn enter(&mut self, score: f32, play: u32) {
        self.scores[UNIT_POS as usize] = score;
        self.plays[UNIT_POS as usize] = play;
    }

    /// The number of the best play of all. Every lane gets the same answer.
    pub fn winner(&self, count: u32) -> u32 {
        sync_cube();
        let mut top = self.scores[0];
        let mut best = self.plays[0];
        for lane in 1..u32::min(count, LANES) as usize {
            let score = self.scores[lane];
            let play = self.plays[lane];
            if score > top || (score == top && play < best) {
                top = score;
                best = play;
            }
        }
        best
    }
}

#[cube]
fn keep(net: &mut Network, slot: u32, outputs: &Array<f32>) {
    #[unroll]
    for output in 0..MAX_OUTPUTS {
        net.by_lane[(slot * MAX_OUTPUTS + output) as usize] = outputs[output as usize];
    }
}

/// One of `First`'s outputs after the best play or the exploratory one.
#[cube]
pub fn value_of_play(net: &Network, decision: &Decision, number: u32, output: u32) -> f32 {
    let slot = select(number == decision.exploratory, LANES, number % LANES);
    let viewpoint = decision.view.viewpoint;
    reoriented(
        net.by_lane[(slot * MAX_OUTPUTS + counterpart(output, viewpoint)) as usize],
        output,
        viewpoint,
    )
}

/// What one step changes in the inputs.
#[derive(CubeType)]
struct Change {
    is_taken: bool,
    left: u32,
    left_amount: f32,
    joined: u32,
    joined_amount: f32,
    hits: bool,
    blot: u32,
}

/// Adds the network's outputs after a play to `outputs`, which are zero. Gives the points that the
/// play wins at once.
#[cube]
fn evaluate(
    net: &Network,
    activation: u32,
    before: &Board,
    view: &View,
    play: u32,
    outputs: &mut Array<f32>,
) -> u32 {
    let mut board = Board {
        own: before.own,
        opposing: before.opposing,
    };
    let mut changes = Sequence::<Change>::new();
    #[unroll]
    for number in 0..4u32 {
        let step = step_of(play, number);
        let from = source(step);
        let to = landing(step);
        let left_behind = count_on(board.own, from) - 1;
        let met = count_on(board.own, to);
        changes.push(Change {
            is_taken: step != 0,
            left: view.own_start + input_of(from, left_behind),
            left_amount: amount_of(from, left_behind),
            joined: view.own_start + input_of(to, met),
            joined_amount: amount_of(to, met),
            hits: board.is_hit_on(to),
            blot: view.opposing_start + input_of(BAR - to, 0),
        });
        if step != 0 {
            board.take_step(step);
        }
    }

    let bar = view.opposing_start + input_of(BAR, 0);
    for column in 0..net.columns {
        let mut sums = net.hidden[column as usize];
        #[unroll]
        for number in 0..4usize {
            let change = changes.index(number);
            if change.is_taken {
                sums -= Four::new(change.left_amount)
                    * net.weights[net.input_place(change.left, column)];
                sums += Four::new(change.joined_amount)
                    * net.weights[net.input_place(change.joined, column)];
                if change.hits {
                    sums -= net.weights[net.input_place(change.blot, column)];
                    sums +=
                        Four::new(amount_of(BAR, 0)) * net.weights[net.input_place(bar, column)];
                }
            }
        }
        net.add_to_logits(outputs, activate(activation, sums), column);
    }
    #[unroll]
    for output in 0..MAX_OUTPUTS {
        if output < net.outputs {
            outputs[output as usize] = sigmoid(outputs[output as usize] + net.bias(output));
        }
    }
    board.points_won()
}
