//! A network's inputs are sparse, so they are listed by index.

use crate::game::members;

/// One non-zero input, or a change to one.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Input {
    /// Which input, below [`Encoder::inputs`](crate::game::Encoder::inputs).
    pub index: u32,
    /// Its value. Entries with the same index add up.
    pub value: f32,
}

impl Input {
    /// An input that is simply on.
    #[inline]
    pub fn on(index: usize) -> Self {
        Self::new(index, 1.0)
    }

    /// An input with any value.
    #[inline]
    pub fn new(index: usize, value: f32) -> Self {
        let index = index as u32;
        Self { index, value }
    }
}

/// Appends what turns the inputs that are on in `before` into those in `after`. Bit 0 is input
/// `first`.
#[inline]
pub fn switch<T: Into<u128>>(first: usize, before: T, after: T, out: &mut Vec<Input>) {
    let after = after.into();
    let change =
        |bit: usize| Input::new(first + bit, if after >> bit & 1 == 1 { 1.0 } else { -1.0 });
    out.extend(members(before.into() ^ after).map(change));
}
