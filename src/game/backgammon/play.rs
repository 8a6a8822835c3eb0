//! Dice, the steps of single checkers, and whole plays.

use std::fmt;
use std::str::FromStr;

use super::position::Checkers;
use crate::error::refuse;
use crate::{Error, Result};

/// A roll of two dice. It prints and parses as two digits, such as `31`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Dice {
    high: u8,
    low: u8,
}

impl Dice {
    /// The 21 distinct rolls.
    pub const ALL: [Self; 21] = {
        let mut all = [Self { high: 1, low: 1 }; 21];
        let mut i = 1;
        while i < all.len() {
            let Self { high, low } = all[i - 1];
            all[i] = if low < high { Self { high, low: low + 1 } } else { Self { high: high + 1, low: 1 } };
            i += 1;
        }
        all
    };

    /// The larger die.
    pub fn high(self) -> u8 {
        self.high
    }

    /// The smaller die.
    pub fn low(self) -> u8 {
        self.low
    }

    /// Whether both dice show the same number, which gives four steps.
    pub fn is_double(self) -> bool {
        self.high == self.low
    }

    /// In how many of 36 ways this roll comes up.
    pub fn ways(self) -> u32 {
        if self.is_double() { 1 } else { 2 }
    }
}

impl fmt::Display for Dice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.high, self.low)
    }
}

impl FromStr for Dice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let digits: Vec<u8> = text.trim().bytes().filter(|byte| !b"-, ".contains(byte)).collect();
        let [a @ b'1'..=b'6', b @ b'1'..=b'6'] = digits[..] else {
            refuse!("`{text}` is not a roll: write two dice from 1 to 6, such as 31");
        };
        Ok(Self { high: a.max(b) - b'0', low: a.min(b) - b'0' })
    }
}

/// One checker moved by one die, in the mover's numbering.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Step {
    /// A point, or [`BAR`](super::BAR).
    pub from: u8,
    /// A point, or [`OFF`](super::OFF).
    pub to: u8,
    /// The die used, which can exceed the distance when bearing off.
    pub die: u8,
    /// Whether an opposing blot goes to the bar.
    pub hits: bool,
}

/// How many other checkers of its own side a step leaves behind, and how many it joins.
#[derive(Clone, Copy)]
pub(super) struct Crowd {
    pub left: u8,
    pub joined: u8,
}

/// Up to four steps, in an order in which they can be played.
///
/// They are packed 16 bits each, first step lowest, so that the generator builds plays in a register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Play(u64);

impl Play {
    /// The only play when the roll is blocked.
    pub const PASS: Self = Self(0);

    /// This play of `taken` steps, and one more.
    #[inline]
    pub(super) fn then(self, taken: usize, step: Step) -> Self {
        let Step { from, to, die, hits } = step;
        let bits = u64::from(from) | u64::from(to) << 5 | u64::from(die) << 10 | u64::from(hits) << 13;
        Self(self.0 | bits << (16 * taken))
    }

    /// The steps, first to last.
    #[inline]
    pub fn steps(self) -> impl Iterator<Item = Step> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let step = (rest != 0).then(|| unpack(rest));
            rest >>= 16;
            step
        })
    }

    /// Shows `visit` each step with its crowd, as the play is made on these checkers.
    ///
    /// Earlier steps are allowed for by comparing points. Moving the checkers in memory is slower, since the processor
    /// cannot guess which steps share a point.
    #[inline(always)]
    pub(super) fn for_each_step(self, own: &Checkers, mut visit: impl FnMut(Step, Crowd)) {
        let steps = [unpack(self.0), unpack(self.0 >> 16), unpack(self.0 >> 32), unpack(self.0 >> 48)];
        macro_rules! visit_step {
            ($taken:literal) => {
                if self.0 >> (16 * $taken) == 0 {
                    return;
                }
                let step = steps[$taken];
                let mut crowd = Crowd { left: own[step.from].wrapping_sub(1), joined: own[step.to] };
                for earlier in &steps[..$taken] {
                    let change =
                        |point| u8::from(earlier.to == point).wrapping_sub(u8::from(earlier.from == point));
                    crowd.left = crowd.left.wrapping_add(change(step.from));
                    crowd.joined = crowd.joined.wrapping_add(change(step.to));
                }
                visit(step, crowd);
            };
        }
        visit_step!(0);
        visit_step!(1);
        visit_step!(2);
        visit_step!(3);
    }
}

/// The step in the lowest 16 bits.
#[inline(always)]
fn unpack(bits: u64) -> Step {
    let field = |shift: u32, mask: u64| (bits >> shift & mask) as u8;
    Step { from: field(0, 31), to: field(5, 31), die: field(10, 7), hits: field(13, 1) == 1 }
}

impl fmt::Debug for Play {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.steps()).finish()
    }
}
