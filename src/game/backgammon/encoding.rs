//! Tesauro's network inputs.
//!
//! Each side has 98. For each of its points from 1 to 24, with `n` checkers: `n ≥ 1`, `n ≥ 2`, `n ≥ 3`, and
//! `(n − 3) / 2` when `n > 3`. Then its checkers on the bar ÷ 2, and those borne off ÷ 15.

use super::position::{CHECKERS, Checkers, mirror, points_in};
use super::{BAR, Backgammon, Move, OFF, Position};
use crate::game::{Candidate, Candidates, Encoder, Game, Input, Side, Turn, encode_each};

const PER_SIDE: u32 = 98;
const BAR_INPUT: u32 = 96;
const OFF_INPUT: u32 = 97;

/// Whose inputs come first.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Encoding {
    /// 198 inputs: White's, Black's, then whether White or Black is on roll. It predicts for White.
    Tesauro,
    /// 196 inputs: those of the side that just moved, then its opponent's. It predicts for the former.
    Mover,
}

/// `UNITS[point][n]` is what a checker adds to its side's inputs by joining `n` others on `point`.
static UNITS: [[Input; 16]; 32] = {
    let mut units = [[Input { index: 0, value: 0.0 }; 16]; 32];
    let mut cell = 0;
    while cell < (BAR as usize + 1) * 16 {
        let (point, others) = (cell / 16, cell % 16);
        units[point][others] = match point as u8 {
            OFF => Input { index: OFF_INPUT, value: 1.0 / CHECKERS as f32 },
            BAR => Input { index: BAR_INPUT, value: 0.5 },
            _ if others < 3 => Input { index: (4 * (point - 1) + others) as u32, value: 1.0 },
            _ => Input { index: 4 * (point as u32 - 1) + 3, value: 0.5 },
        };
        cell += 1;
    }
    units
};

#[inline]
fn joining(offset: u32, point: u8, others: u8) -> Input {
    let unit = UNITS[usize::from(point & 31)][usize::from(others & 15)];
    Input { index: offset + unit.index, value: unit.value }
}

#[inline]
fn leaving(offset: u32, point: u8, others: u8) -> Input {
    let unit = joining(offset, point, others);
    Input { value: -unit.value, ..unit }
}

#[inline]
fn encode_side(checkers: &Checkers, offset: u32, out: &mut Vec<Input>) {
    // Writing all four of a point's inputs and keeping as many as it needs avoids unpredictable branches.
    let mut inputs = [Input { index: 0, value: 0.0 }; 20];
    let mut used = 0;
    for point in points_in(checkers.with_at_least(1) & !(1 << BAR)) {
        let (count, first) = (checkers[point], offset + 4 * u32::from(point - 1));
        let values = [1.0, 1.0, 1.0, (f32::from(count) - 3.0) / 2.0];
        for ((input, index), value) in inputs[used..used + 4].iter_mut().zip(first..).zip(values) {
            *input = Input { index, value };
        }
        used += usize::from(count.min(4));
    }
    for point in [BAR, OFF] {
        let unit = joining(offset, point, 0);
        inputs[used] = Input { value: unit.value * f32::from(checkers[point]), ..unit };
        used += usize::from(checkers[point] > 0);
    }
    out.extend_from_slice(&inputs[..used]);
}

impl Encoding {
    fn viewpoint_after(self, mover: Side) -> Side {
        match self {
            Self::Tesauro => Side::First,
            Self::Mover => mover,
        }
    }

    /// Encodes the checkers as if `mover` had just moved.
    fn encode_after(self, position: &Position, mover: Side, out: &mut Vec<Input>) {
        let viewpoint = self.viewpoint_after(mover);
        encode_side(&position.sides[viewpoint.index()], 0, out);
        encode_side(&position.sides[viewpoint.opponent().index()], PER_SIDE, out);
        if self == Self::Tesauro {
            out.push(Input { index: 2 * PER_SIDE + mover.opponent().index() as u32, value: 1.0 });
        }
    }
}

impl Encoder<Backgammon> for Encoding {
    fn inputs(&self) -> usize {
        2 * PER_SIDE as usize + if *self == Self::Tesauro { 2 } else { 0 }
    }

    fn viewpoint(&self, _: &Backgammon, position: &Position) -> Side {
        self.viewpoint_after(position.on_roll.opponent())
    }

    fn encode(&self, _: &Backgammon, position: &Position, out: &mut Vec<Input>) {
        self.encode_after(position, position.on_roll.opponent(), out);
    }

    fn encode_moves(&self, game: &Backgammon, position: &Position, moves: &[Move], out: &mut Candidates) {
        if position.dice().is_none() {
            return encode_each(self, game, position, moves, out);
        }
        let mover = position.on_roll;
        let viewpoint = self.viewpoint_after(mover);
        let (own, opposing) = if viewpoint == mover { (0, PER_SIDE) } else { (PER_SIDE, 0) };
        let may_finish = position.own()[OFF] + 4 >= CHECKERS;
        out.begin_decision(|shared| self.encode_after(position, mover, shared));
        for &mv in moves {
            let Move::Play(play) = mv else { continue };
            if may_finish && let Turn::Over(points) = game.turn(&game.after(position, mv)) {
                out.push(Candidate::Over(points), |_| ());
                continue;
            }
            out.push(Candidate::Open(viewpoint), |changes| {
                let mut checkers = *position.own();
                for step in play.steps() {
                    checkers[step.from] -= 1;
                    changes.extend([
                        leaving(own, step.from, checkers[step.from]),
                        joining(own, step.to, checkers[step.to]),
                    ]);
                    checkers[step.to] += 1;
                    if step.hits {
                        changes.extend([leaving(opposing, mirror(step.to), 0), joining(opposing, BAR, 0)]);
                    }
                }
            });
        }
    }
}
