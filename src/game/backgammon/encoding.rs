//! Tesauro's network inputs.
//!
//! Each side has 98. For each of its points from 1 to 24, with `n` checkers: `n ≥ 1`, `n ≥ 2`, `n ≥ 3`, and
//! `(n − 3) / 2` when `n > 3`. Then its checkers on the bar ÷ 2, and those borne off ÷ 15.

use std::iter::repeat_n;

use fearless_simd::{Level, dispatch};

use super::position::{CHECKERS, Checkers, mirror, points_in};
use super::{BAR, Backgammon, Move, OFF, Position};
use crate::game::{Candidate, Candidates, Encoder, Game, Input, Side, encode_each};

const PER_SIDE: u32 = 98;
const BAR_INPUT: u32 = 96;
const OFF_INPUT: u32 = 97;
/// A point's fourth input, for each number of checkers on it.
const FOURTH_INPUT: [f32; 16] =
    [0.0, 0.0, 0.0, 0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 5.5, 6.0];
/// Four steps that all hit.
const MOST_CHANGES: usize = 16;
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

/// One side's inputs.
struct Half {
    /// For each place from `OFF` to `BAR`, what a checker adds by joining that many others there.
    joining: [[Input; 16]; 32],
    /// What it takes away by leaving that many.
    leaving: [[Input; 16]; 32],
}

impl Half {
    const fn new(offset: u32) -> Self {
        let mut half = Self { joining: [[UNUSED; 16]; 32], leaving: [[UNUSED; 16]; 32] };
        let mut cell = 0;
        while cell < 16 * (BAR as u32 + 1) {
            let (point, others) = (cell / 16, cell % 16);
            let (index, value) = match (point as u8, others) {
                (OFF, _) => (OFF_INPUT, 1.0 / CHECKERS as f32),
                (BAR, _) => (BAR_INPUT, 0.5),
                (_, 0..3) => (4 * (point - 1) + others, 1.0),
                _ => (4 * (point - 1) + 3, 0.5),
            };
            half.joining[point as usize][others as usize] = Input { index: offset + index, value };
            half.leaving[point as usize][others as usize] = Input { index: offset + index, value: -value };
            cell += 1;
        }
        half
    }

    // The masks spare the hot loops their bounds checks.
    #[inline]
    fn joining(&self, point: u8, others: u8) -> &Input {
        &self.joining[usize::from(point & 31)][usize::from(others & 15)]
    }

    #[inline]
    fn leaving(&self, point: u8, others: u8) -> &Input {
        &self.leaving[usize::from(point & 31)][usize::from(others & 15)]
    }

    #[inline(always)]
    fn encode(&self, checkers: &Checkers, out: &mut Vec<Input>) {
        // Writing all of a point's inputs and keeping as many as it needs avoids unpredictable branches.
        // Fifteen checkers need at most fifteen inputs, so the masks change nothing but spare bounds checks.
        let start = out.len();
        out.extend_from_slice(&[UNUSED; 15 + 4]);
        let (inputs, mut count) = (&mut out[start..][..15 + 4], 0);
        for point in points_in(checkers.with_at_least(1) & !(1 << BAR)) {
            let four = &mut inputs[count & 15..][..4];
            four.copy_from_slice(&self.joining[usize::from(point)][..4]);
            four[3].value = FOURTH_INPUT[usize::from(checkers[point] & 15)];
            count += usize::from(checkers[point].min(4));
        }
        for point in [BAR, OFF] {
            let &Input { index, value } = self.joining(point, 0);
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
        dispatch!(Level::new(), _simd => {
            HALVES[0].encode(&position.sides[viewpoint.index()], out);
            HALVES[1].encode(&position.sides[viewpoint.opponent().index()], out);
        });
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
        let encoder = PlayEncoder::begin(*self, position, out);
        let open = Candidate::Open(self.viewpoint_after(position.on_roll));
        if position.may_finish() {
            let result = |&mv| game.turn(&game.after(position, mv)).result();
            out.kinds.extend(moves.iter().map(|mv| result(mv).map_or(open, Candidate::Over)));
        } else {
            out.kinds.extend(repeat_n(open, moves.len()));
        }
        dispatch!(Level::new(), _simd => out.changes.push_each(moves, #[inline(always)] |&mv, changes| encoder.write_changes(mv, changes)));
    }
}

/// Encodes the plays of one position as changes to its inputs.
pub(super) struct PlayEncoder<'a> {
    checkers: &'a Checkers,
    own: &'static Half,
    opposing: &'static Half,
}

impl<'a> PlayEncoder<'a> {
    /// Also starts the position's decision in `out`.
    #[inline(always)]
    pub fn begin(encoding: Encoding, position: &'a Position, out: &mut Candidates) -> Self {
        let mover = position.on_roll;
        out.begin_decision(|shared| encoding.encode_after(position, mover, shared));
        let own_half = usize::from(encoding.viewpoint_after(mover) != mover);
        Self { checkers: position.own(), own: &HALVES[own_half], opposing: &HALVES[1 - own_half] }
    }

    pub fn append_changes(&self, mv: Move, out: &mut Vec<Input>) {
        let mut changes = [UNUSED; MOST_CHANGES];
        let count = self.write_changes(mv, &mut changes);
        out.extend_from_slice(&changes[..count]);
    }

    /// Gives how many there are.
    #[inline(always)]
    fn write_changes(&self, mv: Move, changes: &mut [Input; MOST_CHANGES]) -> usize {
        let Move::Play(play) = mv else { return 0 };
        let mut count = 0;
        // Copied as a slice, an input moves in one piece and not field by field.
        let mut append = |input: &Input| {
            changes[count..=count].copy_from_slice(std::slice::from_ref(input));
            count += 1;
        };
        play.for_each_step(
            self.checkers,
            #[inline(always)]
            |step, crowd| {
                append(self.own.leaving(step.from, crowd.left));
                append(self.own.joining(step.to, crowd.joined));
                if step.hits {
                    append(self.opposing.leaving(mirror(step.to), 0));
                    append(self.opposing.joining(BAR, 0));
                }
            },
        );
        count
    }
}
