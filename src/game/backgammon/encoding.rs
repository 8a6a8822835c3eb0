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
/// A point's fourth input, for each number of checkers on it.
const FOURTH_INPUT: [f32; 16] =
    [0.0, 0.0, 0.0, 0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 5.5, 6.0];
const UNUSED: Input = Input { index: 0, value: 0.0 };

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

/// One side's inputs. The table is small, so that it stays in the first-level cache beside the weights.
struct Half {
    /// For each point, what its first, second, third and every further checker add.
    checkers: [[Input; 4]; 32],
}

impl Half {
    const fn new(offset: u32) -> Self {
        let mut checkers = [[UNUSED; 4]; 32];
        checkers[OFF as usize] = [Input { index: offset + OFF_INPUT, value: 1.0 / CHECKERS as f32 }; 4];
        checkers[BAR as usize] = [Input { index: offset + BAR_INPUT, value: 0.5 }; 4];
        let mut point = 1;
        while point < BAR as usize {
            let first = offset + 4 * (point as u32 - 1);
            checkers[point] = [
                Input { index: first, value: 1.0 },
                Input { index: first + 1, value: 1.0 },
                Input { index: first + 2, value: 1.0 },
                Input { index: first + 3, value: 0.5 },
            ];
            point += 1;
        }
        Self { checkers }
    }

    /// What a checker adds by joining that many others. The mask spares the hot loops a bounds check.
    #[inline]
    fn joining(&self, point: u8, others: u8) -> Input {
        self.checkers[usize::from(point & 31)][usize::from(others.min(3))]
    }

    /// What a checker takes away by leaving that many others.
    #[inline]
    fn leaving(&self, point: u8, others: u8) -> Input {
        let Input { index, value } = self.joining(point, others);
        Input { index, value: -value }
    }

    #[inline]
    fn encode(&self, checkers: &Checkers, out: &mut Vec<Input>) {
        // Writing all of a point's inputs and keeping as many as it needs avoids unpredictable branches.
        // Fifteen checkers need at most fifteen inputs, so the masks change nothing but spare bounds checks.
        let start = out.len();
        out.extend_from_slice(&[UNUSED; 15 + 4]);
        let (inputs, mut count) = (&mut out[start..][..15 + 4], 0);
        for point in points_in(checkers.with_at_least(1) & !(1 << BAR)) {
            let stack = usize::from(checkers[point] & 15);
            let four = &mut inputs[count & 15..][..4];
            four.copy_from_slice(&self.checkers[usize::from(point)]);
            four[3].value = FOURTH_INPUT[stack];
            count += stack.min(4);
        }
        for point in [BAR, OFF] {
            let Input { index, value } = self.joining(point, 0);
            inputs[count & 15] = Input { index, value: value * f32::from(checkers[point]) };
            count += usize::from(checkers[point] > 0);
        }
        out.truncate(start + count);
    }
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
                        own.leaving(step.from, checkers[step.from]),
                        own.joining(step.to, checkers[step.to]),
                    ]);
                    checkers[step.to] += 1;
                    if step.hits {
                        changes.extend([opposing.leaving(mirror(step.to), 0), opposing.joining(BAR, 0)]);
                    }
                }
            });
        }
    }
}
