//! The hand-written evaluation that `minimax` searches: the race, the points held and the blots
//! left.

use tdlab_core::game::{Game, Side};

use crate::backgammon::rules::{BAR, Backgammon, CHECKERS, Move, OFF, Position, mirror, points_in};

/// In pips, like everything here: a win, and what holding each point from the 1 point to the 24 is
/// worth.
const WIN: f32 = 1000.0;
const POINT_WORTH: [f32; 24] = [
    1.0, 3.0, 6.0, 10.0, 12.0, 12.0, 9.0, 6.0, 5.0, 4.0, 3.0, 1.0, 3.0, 1.0, 1.0, 1.0, 2.0, 5.0,
    4.0, 8.0, 7.0, 5.0, 3.0, 2.0,
];
const BLOT_COST: f32 = 1.5;
const BAR_COST: f32 = 4.0;
/// Bearing off wastes pips, and so does a checker that is still outside the home board.
const CHECKER_COST: f32 = 3.0;
const OUTSIDE_COST: f32 = 1.5;

fn worth(position: &Position, side: Side) -> f32 {
    let own = &position.sides[side.index()];
    let opposing = &position.sides[side.opponent().index()];
    let outside: u8 = (7..=BAR).map(|point| own[point]).sum();
    let race = position.pips(side) as f32
        + CHECKER_COST * f32::from(CHECKERS - own[OFF])
        + OUTSIDE_COST * f32::from(outside);
    // A point matters only while an opposing checker still has to pass it.
    let contested = points_in(own.with_at_least(1) & !(1 << BAR))
        .filter(|&point| mirror(point) < opposing.rearmost());
    let structure = contested.map(|point| match own[point] {
        1 => -BLOT_COST,
        _ => POINT_WORTH[usize::from(point - 1)],
    });
    structure.sum::<f32>() - race - BAR_COST * f32::from(own[BAR])
}

pub fn score_move(game: &Backgammon, position: &Position, mv: Move) -> f32 {
    let (mover, after) = (position.on_roll, game.after(position, mv));
    if after.checkers(mover, OFF) == CHECKERS {
        WIN
    } else {
        worth(&after, mover) - worth(&after, mover.opponent())
    }
}
