//! The legal plays of a roll: the same ones as `tdlab_games::backgammon` lists, and in the same
//! order.
//!
//! The order decides ties and exploratory moves, so one lane lists them all.

use cubecl::prelude::*;

use super::board::{BAR, Board, Checkers, OFF, landing, moved, new_step, occupied, rearmost};

#[derive(CubeType)]
struct List {
    plays: SliceMut<u32>,
    count: u32,
    /// The steps in each of the plays so far, for a double.
    most_steps: u32,
    /// Points from which one checker has played both dice, without a hit on the way.
    journeys: u32,
    has_two_off: bool,
}

/// Writes the plays, and gives their number.
#[cube]
pub fn list_plays(board: &Board, high: u32, low: u32, plays: SliceMut<u32>) -> u32 {
    let mut list = List {
        plays,
        count: 0,
        most_steps: 0,
        journeys: 0,
        has_two_off: false,
    };
    if high == low {
        list.extend_double(board.own, board.open(), high, 0, BAR, 0u32);
    } else {
        list.play_both_dice(board, high, low);
        // Failing both dice, the larger must be played if it can be, and then the smaller.
        if list.count == 0 {
            let die = select(sources(board.own, board.open(), high) != 0, high, low);
            let mut waiting = sources(board.own, board.open(), die);
            while waiting != 0 {
                list.push(new_step(take_lowest(&mut waiting), die));
            }
        }
        if list.count == 0 {
            list.push(0);
        }
    }
    list.count
}

/// Where a checker can play `die` from.
#[cube]
fn sources(own: Checkers, open: u32, die: u32) -> u32 {
    let points = occupied(own);
    let movable = select(points >> BAR == 0, points, 1u32 << BAR);
    // A die bears off from its own point or, when no checker stands that far back, from the
    // rearmost.
    let bearing_off = select(
        points < 128,
        points & (1 << u32::min(rearmost(points), die)),
        0u32,
    );
    (movable & (open << die)) | bearing_off
}

#[cube]
pub fn take_lowest(points: &mut u32) -> u32 {
    let lowest = u32::trailing_zeros(*points);
    *points &= *points - 1;
    lowest
}

#[cube]
impl List {
    fn push(&mut self, play: u32) {
        self.plays[self.count as usize] = play;
        self.count += 1;
    }

    fn play_both_dice(&mut self, board: &Board, high: u32, low: u32) {
        let open = board.open();
        for order in 0..2u32 {
            let first_die = select(order == 0, high, low);
            let second_die = high + low - first_die;
            // With the smaller die first, a second step that could have come first gives nothing
            // new.
            let done = select(order == 0, 0u32, sources(board.own, open, high));
            let mut firsts = sources(board.own, open, first_die);
            while firsts != 0 {
                let from = take_lowest(&mut firsts);
                let first = new_step(from, first_die);
                let hits = board.is_hit_on(landing(first));
                let mut seconds = sources(moved(board.own, from, landing(first)), open, second_die);
                seconds ^= seconds & done;
                while seconds != 0 {
                    let next_from = take_lowest(&mut seconds);
                    let second = new_step(next_from, second_die);
                    // Two pairs of steps reach one position if one checker takes both, or if both
                    // bear off.
                    let are_both_off = landing(first) == OFF && landing(second) == OFF;
                    let journey = u32::cast_from(landing(first) == next_from && !hits) << from
                        | u32::cast_from(landing(second) == from) << next_from;
                    if select(
                        are_both_off,
                        !self.has_two_off,
                        self.journeys & journey == 0,
                    ) {
                        self.push(first | second << 8);
                    }
                    self.has_two_off = self.has_two_off || are_both_off;
                    self.journeys |= journey;
                }
            }
        }
    }

    /// Plays a double from the back forwards, which reaches every result once. The recursion
    /// unrolls into four loops.
    fn extend_double(
        &mut self,
        own: Checkers,
        open: u32,
        die: u32,
        play: u32,
        last_source: u32,
        #[comptime] taken: u32,
    ) {
        let mut waiting = sources(own, open, die) & ((2 << last_source) - 1);
        let steps = u32::cast_from(waiting != 0) + taken;
        if steps > self.most_steps {
            self.most_steps = steps;
            self.count = 0;
        }
        if waiting == 0 && self.most_steps == taken {
            self.push(play);
        }
        while waiting != 0 {
            let from = take_lowest(&mut waiting);
            let step = new_step(from, die);
            let longer = play | step << (8 * taken);
            if comptime![taken == 3] {
                self.push(longer);
            } else {
                self.extend_double(
                    moved(own, from, landing(step)),
                    open,
                    die,
                    longer,
                    from,
                    comptime![taken + 1],
                );
            }
        }
    }
}
