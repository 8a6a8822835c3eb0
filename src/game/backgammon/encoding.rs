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

/// The inputs of the side whose own come first, and of the other.
static HALVES: [Half; 2] = [Half::new(0), Half::new(PER_SIDE)];

/// One side's inputs, for each point and each number of checkers on it.
struct Half {
    /// What a checker adds by joining that many others.
    joining: [[Input; 16]; 32],
    /// What it takes away by leaving them.
    leaving: [[Input; 16]; 32],
    /// All the inputs of that many, followed by some that are not in use.
    stacks: [[[Input; 4]; 16]; 32],
}

impl Half {
    const fn new(offset: u32) -> Self {
        const NONE: Input = Input { index: 0, value: 0.0 };
        let mut half =
            Self { joining: [[NONE; 16]; 32], leaving: [[NONE; 16]; 32], stacks: [[[NONE; 4]; 16]; 32] };
        let mut cell = 0;
        while cell < (BAR as usize + 1) * 15 {
            let (point, others) = (cell / 15, cell % 15);
            let (first, slot, value) = match point as u8 {
                OFF => (OFF_INPUT, 0, 1.0 / CHECKERS as f32),
                BAR => (BAR_INPUT, 0, 0.5),
                point if others < 3 => (4 * (point as u32 - 1), others, 1.0),
                point => (4 * (point as u32 - 1), 3, 0.5),
            };
            let index = offset + first + slot as u32;
            half.joining[point][others] = Input { index, value };
            half.leaving[point][others] = Input { index, value: -value };
            half.stacks[point][others + 1] = half.stacks[point][others];
            half.stacks[point][others + 1][slot] = Input { index, value: value * (others + 1 - slot) as f32 };
            cell += 1;
        }
        half
    }

    #[inline]
    fn encode(&self, checkers: &Checkers, out: &mut Vec<Input>) {
        // Writing all four of a point's inputs and keeping as many as it needs avoids unpredictable branches.
        let mut write = |point: u8, most: u8| {
            let kept = out.len() + usize::from(checkers[point].min(most));
            out.extend_from_slice(entry(&self.stacks, point, checkers[point]).as_slice());
            out.truncate(kept);
        };
        for point in points_in(checkers.with_at_least(1) & !(1 << BAR)) {
            write(point, 4);
        }
        write(BAR, 1);
        write(OFF, 1);
    }
}

/// The masks spare the hot loops their bounds checks.
#[inline]
fn entry<T>(table: &[[T; 16]; 32], point: u8, checkers: u8) -> &T {
    &table[usize::from(point & 31)][usize::from(checkers & 15)]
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
        HALVES[0].encode(&position.sides[viewpoint.index()], out);
        HALVES[1].encode(&position.sides[viewpoint.opponent().index()], out);
        if self == Self::Tesauro {
            out.push(Input { index: 2 * PER_SIDE + mover.opponent().index() as u32, value: 1.0 });
        }
    }
}

impl Encoder<Backgammon> for Encoding {
    fn is_trusted(&self) -> bool {
        true
    }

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
        let own = &HALVES[usize::from(viewpoint != mover)];
        let opposing = &HALVES[usize::from(viewpoint == mover)];
        let may_finish = position.own()[OFF] + 4 >= CHECKERS;
        out.begin_decision(|shared| self.encode_after(position, mover, shared));
        for mv in moves {
            let &Move::Play(play) = mv else { continue };
            if may_finish && let Turn::Over(points) = game.turn(&game.after(position, *mv)) {
                out.push(Candidate::Over(points), |_| ());
                continue;
            }
            out.push(Candidate::Open(viewpoint), |changes| {
                let mut checkers = *position.own();
                for step in play.steps() {
                    checkers[step.from] -= 1;
                    changes.extend([
                        *entry(&own.leaving, step.from, checkers[step.from]),
                        *entry(&own.joining, step.to, checkers[step.to]),
                    ]);
                    checkers[step.to] += 1;
                    if step.hits {
                        changes.extend([
                            *entry(&opposing.leaving, mirror(step.to), 0),
                            *entry(&opposing.joining, BAR, 0),
                        ]);
                    }
                }
            });
        }
    }
}
