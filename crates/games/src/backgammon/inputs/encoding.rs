//! Tesauro's network inputs.
//!
//! Each side has 98. For each of its points from 1 to 24, with `n` checkers: `n ≥ 1`, `n ≥ 2`,
//! `n ≥ 3`, and `(n − 3) / 2` when `n > 3`. Then its checkers on the bar ÷ 2, and those off ÷ 15.

use std::iter::repeat_n;
use std::sync::LazyLock;

use fearless_simd::{Level, Simd, dispatch};
use tdlab_core::game::{Candidate, Candidates, Encoder, Game, Input, InputRows, Side, encode_each};

use super::crowds::{Crowd, MOVES_TOGETHER, StepCrowds, crowds_of};
use crate::backgammon::rules::{BAR, Backgammon, CHECKERS, Checkers, Move, OFF, Position, mirror};

const PER_SIDE: u32 = 98;
const BAR_INPUT: u32 = 96;
const OFF_INPUT: u32 = 97;
/// Four steps that all hit.
const MOST_CHANGES: usize = 16;
/// Fifteen inputs, and the four of one more point.
const ROOM_FOR_A_SIDE: usize = 15 + 4;
/// A side seldom stands on more points. Always writing this many spares a branch that is hard to
/// predict.
const USUAL_POINTS: u8 = 8;
const UNUSED: Input = Input {
    index: 0,
    value: 0.0,
};

/// Whose inputs come first.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Encoding {
    /// 198 inputs: White's, Black's, then whether White or Black is on roll. It predicts for White.
    Tesauro,
    /// 196 inputs: those of the side that just moved, then its opponent's. It predicts for the
    /// former.
    Mover,
}

/// The inputs of the side whose own come first, and of the other.
static HALVES: LazyLock<[Half; 2]> =
    LazyLock::new(|| [Half::new(0, PER_SIDE), Half::new(PER_SIDE, 0)]);

/// One side's inputs, ready to be copied.
#[repr(align(64))]
struct Half {
    /// For each place and each number of checkers on it, its inputs. The first `min(number, 4)` of
    /// a point's are set.
    stacks: [[[Input; 4]; 16]; 32],
    /// For each [`Crowd`], what a checker takes away by leaving it.
    leaving: [Input; 256],
    /// The changes of a step that ends there: room for the leaving, then the joining, and then the
    /// two of a hit.
    steps: [[Input; 4]; 256],
}

/// What one more checker adds to a place with `others` on it, in the half that starts at `offset`.
fn next_checker(offset: u32, place: u8, others: u8) -> Input {
    let (index, value) = match (place, others) {
        (OFF, _) => (OFF_INPUT, 1.0 / f32::from(CHECKERS)),
        (BAR, _) => (BAR_INPUT, 0.5),
        (_, 0..3) => (4 * u32::from(place - 1) + u32::from(others), 1.0),
        _ => (4 * u32::from(place - 1) + 3, 0.5),
    };
    Input::new((offset + index) as usize, value)
}

fn times(factor: f32, input: Input) -> Input {
    Input::new(input.index as usize, factor * input.value)
}

impl Half {
    fn new(offset: u32, opposing_offset: u32) -> Self {
        let mut half = Self {
            stacks: [[[UNUSED; 4]; 16]; 32],
            leaving: [UNUSED; 256],
            steps: [[UNUSED; 4]; 256],
        };
        for place in OFF..=BAR {
            for (checkers, stack) in (0..).zip(&mut half.stacks[usize::from(place)]) {
                *stack = [0, 1, 2, 3].map(|others| next_checker(offset, place, others));
                match place {
                    OFF | BAR => stack[0].value *= f32::from(checkers),
                    _ => stack[3].value *= f32::from(u8::saturating_sub(checkers, 3)),
                }
            }
            let blot_leaves = times(-1.0, next_checker(opposing_offset, mirror(place), 0));
            let blot_lands = next_checker(opposing_offset, BAR, 0);
            for others in 0..=Crowd::MOST_OTHERS {
                let crowd = Crowd::new(place, others).index();
                let joining = next_checker(offset, place, others);
                half.leaving[crowd] = times(-1.0, joining);
                half.steps[crowd] = [UNUSED, joining, blot_leaves, blot_lands];
            }
        }
        half
    }

    /// Writes the side's inputs at the start of `out`, and gives how many there are.
    #[inline(always)]
    fn encode(&self, checkers: &Checkers, out: &mut [Input]) -> usize {
        let out = &mut out[..ROOM_FOR_A_SIDE];
        // Writing all of a point's inputs and keeping as many as it needs avoids unpredictable
        // branches. Fifteen checkers need at most fifteen inputs, so the masks change nothing but
        // spare bounds checks.
        let (mut points, mut count) = (checkers.with_at_least(1) & !(1 << BAR), 0);
        let mut write_next_point = || {
            // When the points run out, this one is past the bar, and empty.
            let point = (points | 1 << 31).trailing_zeros() as u8;
            let number = usize::from(checkers[point] & 15);
            out[count & 15..][..4].copy_from_slice(&self.stacks[usize::from(point)][number]);
            count += number.min(4);
            points &= points.wrapping_sub(1);
            points != 0
        };
        for _ in 1..USUAL_POINTS {
            write_next_point();
        }
        while write_next_point() {}
        for place in [BAR, OFF] {
            let number = usize::from(checkers[place] & 15);
            out[count & 15..][..1].copy_from_slice(&self.stacks[usize::from(place)][number][..1]);
            count += number.min(1);
        }
        count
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
        let [first, second] = &*HALVES;
        let mut end = out.len();
        dispatch!(Level::new(), _simd => {
            out.extend_from_slice(&[UNUSED; 2 * ROOM_FOR_A_SIDE]);
            end += first.encode(&position.sides[viewpoint.index()], &mut out[end..]);
            end += second.encode(&position.sides[viewpoint.opponent().index()], &mut out[end..]);
        });
        out.truncate(end);
        if self == Self::Tesauro {
            out.push(Input::on(2 * PER_SIDE as usize + mover.opponent().index()));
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

    fn encode_moves(
        &self,
        game: &Backgammon,
        position: &Position,
        moves: &[Move],
        out: &mut Candidates,
    ) {
        if position.dice().is_none() {
            return encode_each(self, game, position, moves, out);
        }
        let encoder = PlayEncoder::begin(*self, position, out);
        let open = Candidate::Open(self.viewpoint_after(position.on_roll));
        if position.may_finish() {
            let result = |mv| game.turn(&game.after(position, mv)).result();
            let kind = |&mv| result(mv).map_or(open, Candidate::Over);
            out.kinds.extend(moves.iter().map(kind));
        } else {
            out.kinds.extend(repeat_n(open, moves.len()));
        }
        dispatch!(Level::new(), simd => encoder.push_changes(simd, moves, &mut out.changes));
    }
}

/// Encodes the plays of one position as changes to its inputs.
#[derive(Clone, Copy)]
pub struct PlayEncoder<'a> {
    checkers: &'a Checkers,
    own: &'static Half,
}

impl<'a> PlayEncoder<'a> {
    /// Also starts the position's decision in `out`.
    #[inline(always)]
    pub fn begin(encoding: Encoding, position: &'a Position, out: &mut Candidates) -> Self {
        let mover = position.on_roll;
        out.begin_decision(|shared| encoding.encode_after(position, mover, shared));
        let own_half = usize::from(encoding.viewpoint_after(mover) != mover);
        Self {
            checkers: position.own(),
            own: &HALVES[own_half],
        }
    }

    pub fn append_changes(&self, mv: Move, out: &mut Vec<Input>) {
        let [crowds, ..] = dispatch!(Level::new(), simd => crowds_of(simd, self.checkers, &[mv]));
        let mut changes = [UNUSED; MOST_CHANGES];
        let count = self.write_changes(mv, &crowds, &mut changes);
        out.extend_from_slice(&changes[..count]);
    }

    /// Adds a row for each move.
    #[inline(always)]
    fn push_changes<S: Simd>(self, simd: S, moves: &[Move], rows: &mut InputRows) {
        for moves in moves.chunks(MOVES_TOGETHER) {
            let crowds = crowds_of(simd, self.checkers, moves);
            rows.push_each(
                moves.len(),
                #[inline(always)]
                |at, changes| self.write_changes(moves[at], &crowds[at], changes),
            );
        }
    }

    /// Gives how many there are.
    #[inline(always)]
    fn write_changes(
        self,
        mv: Move,
        crowds: &[StepCrowds; 4],
        changes: &mut [Input; MOST_CHANGES],
    ) -> usize {
        let (play, mut count) = (mv.as_play(), 0);
        for (taken, crowds) in crowds.iter().enumerate() {
            if !play.has_step(taken) {
                break;
            }
            // A hit's changes are always written, and kept only if there is one. Copied as a slice,
            // an input moves in one piece and not field by field.
            let four = &mut changes[count..count + 4];
            four.copy_from_slice(&self.own.steps[crowds.joined.index()]);
            four[..1].copy_from_slice(&self.own.leaving[crowds.left.index()..][..1]);
            count += 2 + 2 * play.hits_in_step(taken);
        }
        count
    }
}
