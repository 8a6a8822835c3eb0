//! The network's outputs after each of up to 32 plays. This is about half of a ply's work.
//!
//! A roll has fewer plays than there are lanes, as a rule. So each play is divided into four or
//! five *shares* of the columns, and all the lanes work through the shares. Neighbouring lanes then
//! read neighbouring weights. Every play's sums are taken in one order, so equal positions still
//! tie.

use cubecl::prelude::*;

use super::board::{BAR, Board, count_on, landing, source, step_of};
use super::encoding::{View, amount_of, input_of};
use super::network::{Four, MAX_OUTPUTS, Network, activate, sigmoid, zero_outputs};
use crate::layout::LANES;

const SHARES: u32 = LANES * 5;
/// The numbers of workgroup memory that [`Afterstates::new`] needs.
pub const SHARE_NUMBERS: u32 = SHARES * MAX_OUTPUTS;
const STEPS: u32 = 4;

// What a step changes is packed into a word: a byte for each of three inputs, and two flags.
/// The shifts for the mover's inputs that it lowers and raises, and for that of the blot it hits.
const LEFT: u32 = 0;
const JOINED: u32 = 8;
const BLOT: u32 = 16;
const IS_TAKEN: u32 = 1 << 24;
const HITS: u32 = 1 << 25;

#[derive(CubeType)]
pub struct Afterstates {
    /// For each step of each lane's play.
    changes: SharedMemory<u32>,
    /// For each logit, what each share adds to it.
    logits: SliceMut<f32>,
}

/// A step's word, unpacked into the first layer's rows. A step that is not taken has amounts of 0.
#[derive(CubeType)]
struct Change {
    left: u32,
    left_amount: f32,
    joined: u32,
    joined_amount: f32,
    hits: bool,
    blot: u32,
}

#[cube]
impl Change {
    fn unpack(word: u32, view: &View) -> Change {
        let left = (word >> LEFT) & 255;
        let joined = (word >> JOINED) & 255;
        let is_taken = word & IS_TAKEN != 0;
        Change {
            left: view.own_start + left,
            left_amount: select(is_taken, amount_of(left), 0.0f32),
            joined: view.own_start + joined,
            joined_amount: select(is_taken, amount_of(joined), 0.0f32),
            hits: word & HITS != 0,
            blot: view.opposing_start + ((word >> BLOT) & 255),
        }
    }
}

#[cube]
impl Afterstates {
    pub fn new(logits: SliceMut<f32>) -> Afterstates {
        Afterstates {
            changes: SharedMemory::<u32>::new(comptime![(LANES * STEPS) as usize]),
            logits,
        }
    }

    /// Notes what this lane's play changes in the inputs. Gives the points that it wins at once.
    pub fn enter(&mut self, before: &Board, play: u32) -> u32 {
        let mut board = Board {
            own: before.own,
            opposing: before.opposing,
        };
        #[unroll]
        for number in 0..STEPS {
            let step = step_of(play, number);
            let mut word = 0u32;
            if step != 0 {
                let from = source(step);
                let to = landing(step);
                word = input_of(from, count_on(board.own, from) - 1) << LEFT
                    | input_of(to, count_on(board.own, to)) << JOINED
                    | input_of(BAR - to, 0) << BLOT
                    | select(board.is_hit_on(to), IS_TAKEN | HITS, IS_TAKEN);
                board.take_step(step);
            }
            self.changes[(number * LANES + UNIT_POS) as usize] = word;
        }
        board.points_won()
    }

    /// Works through the plays of the first `count` lanes. `net.hidden` has the sums before them.
    pub fn evaluate(&mut self, net: &Network, activation: u32, view: &View, count: u32) {
        let shares = shares_of_a_play(net.columns);
        for share in range_stepped(UNIT_POS, count * shares, LANES) {
            let mut changes = Sequence::<Change>::new();
            #[unroll]
            for number in 0..STEPS {
                let word = self.changes[(number * LANES + share / shares) as usize];
                changes.push(Change::unpack(word, view));
            }
            let mut logits = zero_outputs();
            let mut column = share % shares;
            // Mesa's software adapter runs a loop's body once more if the test comes first.
            loop {
                let sums = sums_after(net, view, &changes, column);
                net.add_to_logits(&mut logits, activate(activation, sums), column);
                column += shares;
                if column >= net.columns {
                    break;
                }
            }
            #[unroll]
            for logit in 0..MAX_OUTPUTS {
                self.logits[(logit * SHARES + share) as usize] = logits[logit as usize];
            }
        }
    }

    /// Of this lane's play.
    pub fn outputs(&self, net: &Network) -> Array<f32> {
        let mut outputs = zero_outputs();
        let shares = shares_of_a_play(net.columns);
        for share in UNIT_POS * shares..(UNIT_POS + 1) * shares {
            #[unroll]
            for logit in 0..MAX_OUTPUTS {
                outputs[logit as usize] += self.logits[(logit * SHARES + share) as usize];
            }
        }
        #[unroll]
        for output in 0..MAX_OUTPUTS {
            if output < net.outputs {
                outputs[output as usize] = sigmoid(outputs[output as usize] + net.bias(output));
            }
        }
        outputs
    }
}

/// The usual widths then divide evenly: 20, 40 and 100 units as well as 32, 64 and 128.
#[cube]
fn shares_of_a_play(columns: u32) -> u32 {
    select(columns.is_multiple_of(5), 5u32, u32::min(columns, 4))
}

#[cube]
fn sums_after(net: &Network, view: &View, changes: &Sequence<Change>, column: u32) -> Four {
    let mut sums = net.hidden[column as usize];
    // With no branch between them, a card fetches all these rows at once.
    #[unroll]
    for number in 0..STEPS {
        let change = changes.index(number as usize);
        sums -= Four::new(change.left_amount) * net.weights[net.input_place(change.left, column)];
        sums +=
            Four::new(change.joined_amount) * net.weights[net.input_place(change.joined, column)];
    }
    let mut hits = 0.0f32;
    #[unroll]
    for number in 0..STEPS {
        let change = changes.index(number as usize);
        if change.hits {
            sums -= net.weights[net.input_place(change.blot, column)];
            hits += 1.0;
        }
    }
    if hits > 0.0 {
        let bar = input_of(BAR, 0);
        sums += Four::new(hits * amount_of(bar))
            * net.weights[net.input_place(view.opposing_start + bar, column)];
    }
    sums
}

/// How often the loops of [`Afterstates::evaluate`] turn for so many plays, in the busiest lane.
#[cube]
pub fn turns_for(count: u32, columns: u32) -> u32 {
    let shares = shares_of_a_play(columns);
    (count * shares + LANES - 1) / LANES * ((columns + shares - 1) / shares + 1)
}
