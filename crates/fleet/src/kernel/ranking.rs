//! Finding the best play. The plays are taken 32 at a time, and each lane scores one. A tie goes to
//! the first in the list.

use cubecl::prelude::*;

use super::afterstates::Afterstates;
use super::board::Board;
use super::encoding::View;
use super::network::{MAX_OUTPUTS, Network, counterpart, reoriented, target};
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
    afterstates: Afterstates,
}

#[cube]
impl Leaders {
    pub fn new(afterstates: Afterstates) -> Leaders {
        Leaders {
            scores: SharedMemory::<f32>::new(comptime![LANES as usize]),
            plays: SharedMemory::<u32>::new(comptime![LANES as usize]),
            afterstates,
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

        let mut top = WORST.runtime();
        let mut best = UNIT_POS;
        let mut first = 0u32;
        loop {
            let number = first + UNIT_POS;
            let mut points_won = 0u32;
            if number < decision.count {
                points_won = self
                    .afterstates
                    .enter(board, decision.plays[number as usize]);
            }
            sync_cube();

            let count = u32::min(decision.count - first, LANES);
            self.afterstates
                .evaluate(net, activation, &decision.view, count);
            sync_cube();

            if number < decision.count {
                let mut outputs = self.afterstates.outputs(net);
                let score = score_of(&mut outputs, points_won, decision.is_mover_viewpoint);
                if score > top || first == 0 {
                    top = score;
                    best = number;
                    keep(net, UNIT_POS, &outputs);
                }
                if number == decision.exploratory {
                    keep(net, LANES, &outputs);
                }
            }
            first += LANES;
            if first >= decision.count {
                break;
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

/// What a play is worth to its mover. One that wins at once has its outputs made exact.
#[cube]
fn score_of(outputs: &mut Array<f32>, points_won: u32, is_mover_viewpoint: bool) -> f32 {
    let points = 2.0 * outputs[0] - 1.0 + (outputs[1] + outputs[2]) - (outputs[3] + outputs[4]);
    let mut score = select(is_mover_viewpoint, points, -points);
    if points_won > 0 {
        score = CERTAINTY + f32::cast_from(points_won);
        #[unroll]
        for output in 0..MAX_OUTPUTS {
            outputs[output as usize] = target(output, points_won, is_mover_viewpoint);
        }
    }
    score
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
