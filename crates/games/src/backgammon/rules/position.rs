//! Where the checkers stand, and whose turn it is.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32};
use tdlab_core::game::Side;

use super::{Cube, Dice, Step, Terms};

/// Where borne-off checkers are counted: the step after the 1 point.
pub const OFF: u8 = 0;
/// Where hit checkers wait: the step before the 24 point.
pub const BAR: u8 = 25;
pub(crate) const CHECKERS: u8 = 15;
pub(crate) const HOME_POINTS: u8 = 6;

/// What the opponent calls this point.
#[inline]
pub(crate) fn mirror(point: u8) -> u8 {
    BAR - point
}

/// One side's checkers, from [`OFF`] to [`BAR`], padded to fill a vector.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub(crate) struct Checkers([u8; 32]);

impl Checkers {
    pub fn all_off() -> Self {
        let mut checkers = Self::default();
        checkers[OFF] = CHECKERS;
        checkers
    }

    #[inline(always)]
    pub fn to_vector<S: Simd>(self, simd: S) -> u8x32<S> {
        u8x32::load_array(simd, self.0)
    }

    /// The points and the bar with at least `count` checkers, as a set in which bit `p` stands for
    /// point `p`.
    #[inline]
    pub fn with_at_least(&self, count: u8) -> u32 {
        let set =
            dispatch!(Level::baseline(), simd => self.to_vector(simd).simd_ge(count).to_bitmask());
        set as u32 & !(1 << OFF)
    }

    /// The point of the checker with the furthest to go.
    #[inline]
    pub fn rearmost(&self) -> u8 {
        let highest = self.with_at_least(1).checked_ilog2();
        highest.map_or(OFF, |point| point as u8)
    }
}

// The masks spare the hot loops their bounds checks.
impl std::ops::Index<u8> for Checkers {
    type Output = u8;

    #[inline]
    fn index(&self, point: u8) -> &u8 {
        &self.0[usize::from(point & 31)]
    }
}

impl std::ops::IndexMut<u8> for Checkers {
    #[inline]
    fn index_mut(&mut self, point: u8) -> &mut u8 {
        &mut self.0[usize::from(point & 31)]
    }
}

/// The members of a set of points, lowest first.
#[inline]
pub(crate) fn points_in(mut set: u32) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let point = (set != 0).then(|| set.trailing_zeros() as u8);
        set &= set.wrapping_sub(1);
        point
    })
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Phase {
    Opening,
    ToRoll,
    ToPlay(Dice),
    /// The side on roll has doubled, and waits for the answer.
    Doubled,
    /// With White's points.
    Over(i8),
}

/// A backgammon position: the checkers, the cube, the side on roll, its dice if it has rolled, and
/// any match's score.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Position {
    pub(crate) sides: [Checkers; 2],
    pub(crate) on_roll: Side,
    pub(crate) phase: Phase,
    pub(crate) cube: Cube,
    #[doc(hidden)]
    pub terms: Terms,
}

impl Position {
    #[doc(hidden)]
    pub fn start() -> Self {
        let mut checkers = Checkers::default();
        (checkers[24], checkers[13], checkers[8], checkers[6]) = (2, 5, 3, 5);
        Self {
            sides: [checkers; 2],
            on_roll: Side::First,
            phase: Phase::Opening,
            cube: Cube::default(),
            terms: Terms::default(),
        }
    }

    #[doc(hidden)]
    pub fn under(&self, terms: Terms) -> Self {
        Self { terms, ..*self }
    }

    /// The same position in a game with the cube. Players that can then double, and move with the
    /// cube in mind.
    #[must_use]
    pub fn with_cube(&self) -> Self {
        let mut position = *self;
        position.terms.has_cube = true;
        position
    }

    /// As self-play would see it: for points, with no thought for the cube or the score.
    #[doc(hidden)]
    pub fn cubeless(&self) -> Self {
        self.under(Terms::default())
    }

    /// With the cube put away, along with any double that is waiting for its answer.
    #[doc(hidden)]
    pub fn bare(&self) -> Self {
        let mut position = self.without_waiting_double().cubeless();
        position.cube = Cube::default();
        position
    }

    pub(crate) fn without_waiting_double(mut self) -> Self {
        if self.is_doubled() {
            self.phase = Phase::ToRoll;
        }
        self
    }

    /// Whether the cube or the score has a say in how the checkers are played.
    #[doc(hidden)]
    pub fn is_cubeful(&self) -> bool {
        self.terms != Terms::default()
    }

    /// The side to roll or to play.
    pub fn on_roll(&self) -> Side {
        self.on_roll
    }

    /// The side on roll, unless its opponent has a double to answer.
    pub(crate) fn decider(&self) -> Side {
        match self.phase {
            Phase::Doubled => self.on_roll.opponent(),
            _ => self.on_roll,
        }
    }

    /// Whether the side that is about to roll may double instead. The game never lists the double
    /// among its moves, so that learning, search and matches without the cube pass it by.
    pub fn may_double(&self) -> bool {
        self.terms.has_cube && self.could_double()
    }

    /// The same if the game had a cube, which the oldest records do not say.
    #[doc(hidden)]
    pub fn could_double(&self) -> bool {
        self.phase == Phase::ToRoll && self.terms.lets_double(self.on_roll, self.cube)
    }

    /// Whether a double is waiting for its answer: the moves are then to take, and to drop.
    pub fn is_doubled(&self) -> bool {
        self.phase == Phase::Doubled
    }

    /// Where the cube is.
    pub fn cube(&self) -> Cube {
        self.cube
    }

    /// The number that the cube would be turned to now. A beaver turns it twice.
    #[doc(hidden)]
    pub fn raised_cube(&self) -> i32 {
        self.cube.value() * if self.phase == Phase::Doubled { 4 } else { 2 }
    }

    /// The dice waiting to be played.
    #[inline]
    pub fn dice(&self) -> Option<Dice> {
        match self.phase {
            Phase::ToPlay(dice) => Some(dice),
            _ => None,
        }
    }

    /// How many checkers a side has on one of its own points, on the [`BAR`] or [`OFF`].
    pub fn checkers(&self, side: Side, point: u8) -> u8 {
        if point <= BAR {
            self.sides[side.index()][point]
        } else {
            0
        }
    }

    /// The total distance that a side's checkers have left to travel.
    pub fn pips(&self, side: Side) -> u32 {
        (1..=BAR)
            .map(|point| u32::from(point) * u32::from(self.checkers(side, point)))
            .sum()
    }

    /// Whether the sides have passed each other, so that nothing can be hit any more.
    pub fn is_race(&self) -> bool {
        self.sides[0].rearmost() + self.sides[1].rearmost() < BAR
    }

    /// The same position with `side` as White.
    #[doc(hidden)]
    pub fn seen_by(&self, side: Side) -> Self {
        let mut seen = *self;
        if side == Side::Second {
            seen.sides.reverse();
            seen.terms.score.reverse();
            seen.on_roll = self.on_roll.opponent();
            seen.cube.owner = self.cube.owner.map(Side::opponent);
            if let Phase::Over(points) = self.phase {
                seen.phase = Phase::Over(-points);
            }
        }
        seen
    }

    /// Whether one roll could be enough to bear off the rest of the checkers on roll.
    #[inline]
    pub(crate) fn may_finish(&self) -> bool {
        self.own()[OFF] + 4 >= CHECKERS
    }

    #[inline]
    pub(crate) fn own(&self) -> &Checkers {
        &self.sides[self.on_roll.index()]
    }

    #[inline]
    pub(crate) fn opposing(&self) -> &Checkers {
        &self.sides[self.on_roll.opponent().index()]
    }

    /// Moves one checker of the side on roll, and leaves the turn with it.
    #[inline]
    #[doc(hidden)]
    pub fn take_step(&mut self, step: Step) {
        let own = &mut self.sides[self.on_roll.index()];
        own[step.from] -= 1;
        own[step.to] += 1;
        let opposing = &mut self.sides[self.on_roll.opponent().index()];
        opposing[mirror(step.to)] -= u8::from(step.hits);
        opposing[BAR] += u8::from(step.hits);
    }

    #[inline]
    pub(crate) fn end_turn(&mut self) {
        self.phase = if self.own()[OFF] == CHECKERS {
            let points = if self.terms.counts_gammons(self.cube) {
                points_lost(self.opposing())
            } else {
                1
            };
            Phase::Over(self.on_roll.sign() * points)
        } else {
            Phase::ToRoll
        };
        self.on_roll = self.on_roll.opponent();
    }
}

fn points_lost(loser: &Checkers) -> i8 {
    if loser[OFF] > 0 {
        1
    } else if loser.rearmost() < mirror(HOME_POINTS) {
        2
    } else {
        3
    }
}
