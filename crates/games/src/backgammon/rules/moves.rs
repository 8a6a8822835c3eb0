//! The moves: rolls of the dice, plays with the steps of their checkers, and cube actions.

use std::fmt;
use std::str::FromStr;

use tdlab_core::error::refuse;
use tdlab_core::game::Side;
use tdlab_core::{Error, Result};

/// A roll, a play or a cube action.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Move {
    /// This side rolls these dice. Before the opening roll, either side may turn out to be the
    /// roller.
    Roll(Side, Dice),
    /// The side on roll plays its dice.
    Play(Play),
    /// The side that is about to roll offers the cube.
    Double,
    /// Its opponent plays on for twice the stake, and owns the cube.
    Take,
    /// Its opponent gives up the stake as it stands.
    Drop,
    /// Only in recorded games: its opponent takes, turns the cube again and keeps it.
    Beaver,
    /// Only in recorded games: the doubler answers a beaver by turning the cube once more. The
    /// taker still keeps it.
    Raccoon,
}

impl Move {
    /// Anything but a play moves no checker, like a pass.
    #[inline(always)]
    pub(crate) fn as_play(self) -> Play {
        match self {
            Self::Play(play) => play,
            _ => Play::PASS,
        }
    }
}

/// A roll of two dice. It prints and parses as two digits, such as `31`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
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
            all[i] = all[i - 1];
            if all[i].low == all[i].high {
                all[i].high += 1;
                all[i].low = 0;
            }
            all[i].low += 1;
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
        let digits = text.trim().replace(['-', ',', ' '], "");
        let [a @ b'1'..=b'6', b @ b'1'..=b'6'] = *digits.as_bytes() else {
            refuse!("`{text}` is not a roll: write two dice from 1 to 6, such as 31");
        };
        let (high, low) = (a.max(b) - b'0', a.min(b) - b'0');
        Ok(Self { high, low })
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

/// Up to four steps, in an order in which they can be played.
///
/// They are packed 16 bits each, first step lowest, so that the generator builds plays in a
/// register. A step's low byte has its source and its die, and its high byte its destination and
/// whether it hits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Play(u64);

impl Play {
    /// The only play when the roll is blocked.
    pub const PASS: Self = Self(0);

    /// This play of `taken` steps, and one more.
    #[inline]
    pub(super) fn then(self, taken: usize, step: Step) -> Self {
        let bits = u64::from(step.from)
            | u64::from(step.die) << 5
            | u64::from(step.to) << 8
            | u64::from(step.hits) << 13;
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

    /// Whether there is a step after `taken` others.
    #[inline(always)]
    pub(crate) fn has_step(self, taken: usize) -> bool {
        self.0 >> (16 * taken) != 0
    }

    /// How many checkers that step hits.
    #[inline(always)]
    pub(crate) fn hits_in_step(self, taken: usize) -> usize {
        (self.0 >> (16 * taken + 13) & 1) as usize
    }

    /// Each step's source and then its destination, a byte each.
    #[inline(always)]
    pub(crate) fn points(self) -> u64 {
        self.0 & u64::from_ne_bytes([31; 8])
    }
}

/// The step in the lowest 16 bits.
#[inline(always)]
fn unpack(bits: u64) -> Step {
    let field = |shift: u32, mask: u64| (bits >> shift & mask) as u8;
    Step {
        from: field(0, 31),
        die: field(5, 7),
        to: field(8, 31),
        hits: field(13, 1) == 1,
    }
}

impl fmt::Debug for Play {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.steps()).finish()
    }
}
