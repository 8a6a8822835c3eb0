//! Going through several vectors at once, one weight at a time.

use super::gradient::Gradient;
use super::row_set::members;
use super::vector::Vector;
use crate::kernels::blocks::{LANES, floats, floats_mut};
use crate::kernels::dispatch::dispatch;

/// The vectors that a function sees alongside another, one weight at a time.
///
/// | Give | The function gets |
/// |---|---|
/// | `&Vector` or `&Gradient` | `f32` |
/// | `&mut Vector` | `&mut f32` |
/// | a tuple of up to four of these, which may be nested | a tuple of those |
/// | `()` | `()` |
pub trait Alongside {
    /// What the function gets of them at one weight.
    type Numbers<'n>;
    #[doc(hidden)]
    type Opened;

    /// For a visit to the weights where `guide` may be non-zero, or to all.
    #[doc(hidden)]
    fn open(self, guide: Option<&Vector>) -> Self::Opened;

    #[doc(hidden)]
    fn at(opened: &mut Self::Opened, index: usize) -> Self::Numbers<'_>;
}

impl Vector {
    /// Calls `function(own, others')` for each weight at which this vector is not zero. For a trace
    /// or a gradient, it costs what the inputs that were on cost, however many there are in all.
    #[inline]
    pub fn for_each_nonzero<A: Alongside>(
        &self,
        others: A,
        mut function: impl FnMut(f32, A::Numbers<'_>),
    ) {
        if self.is_zero() {
            return;
        }
        let (mut others, scale) = (others.open(Some(self)), self.scale);
        self.for_each_span_also_in(self, |span| {
            for (at, block) in span.clone().zip(&self.blocks[span]) {
                let mut nonzero = 0_u16;
                for (lane, &number) in block.0.iter().enumerate() {
                    nonzero |= u16::from(number != 0.0) << lane;
                }
                for lane in members(0, nonzero.into()) {
                    let own = scale * block.0[lane % LANES];
                    function(own, A::at(&mut others, at * LANES + lane));
                }
            }
        });
    }

    /// Sets each number to `function(own, others')`. It visits every weight, as most optimisers
    /// must.
    #[inline]
    pub fn set_each<A: Alongside>(
        &mut self,
        others: A,
        mut function: impl FnMut(f32, A::Numbers<'_>) -> f32,
    ) {
        let others = others.open(None);
        let scale = std::mem::replace(&mut self.scale, 1.0);
        self.note_change_everywhere();
        dispatch!(self.level, _simd => {
            // As locals, they are seen not to move, and the loop becomes vector code.
            let (numbers, mut others) = (floats_mut(&mut self.blocks), others);
            for span in &self.layout.unpadded {
                for index in span.clone() {
                    numbers[index] = function(scale * numbers[index], A::at(&mut others, index));
                }
            }
        });
    }

    /// [`Vector::set_each`] with one other vector.
    pub fn combine(&mut self, other: &Self, function: impl Fn(f32, f32) -> f32) {
        self.set_each(other, function);
    }
}

impl<'a> Alongside for &'a Vector {
    type Numbers<'n> = f32;
    type Opened = (&'a [f32], f32);

    #[inline]
    fn open(self, _: Option<&Vector>) -> Self::Opened {
        (floats(&self.blocks), self.scale)
    }

    #[inline(always)]
    fn at((numbers, scale): &mut Self::Opened, index: usize) -> f32 {
        *scale * numbers[index]
    }
}

impl<'a> Alongside for &'a Gradient<'_> {
    type Numbers<'n> = f32;
    type Opened = (&'a [f32], f32);

    #[inline]
    fn open(self, guide: Option<&Vector>) -> Self::Opened {
        <&Vector>::open(self, guide)
    }

    #[inline(always)]
    fn at(opened: &mut Self::Opened, index: usize) -> f32 {
        <&Vector>::at(opened, index)
    }
}

impl<'a> Alongside for &'a mut Vector {
    type Numbers<'n> = &'n mut f32;
    type Opened = &'a mut [f32];

    #[inline]
    fn open(self, guide: Option<&Vector>) -> Self::Opened {
        self.normalise();
        match guide {
            Some(guide) => self.note_change_like(guide),
            None => self.note_change_everywhere(),
        }
        floats_mut(&mut self.blocks)
    }

    #[inline(always)]
    fn at(numbers: &mut Self::Opened, index: usize) -> &mut f32 {
        &mut numbers[index]
    }
}

impl Alongside for () {
    type Numbers<'n> = ();
    type Opened = ();

    fn open(self, _: Option<&Vector>) {}

    #[inline(always)]
    fn at(_: &mut (), _: usize) {}
}

macro_rules! alongside_for_tuple {
    ($($member:ident . $index:tt),+) => {
        impl<$($member: Alongside),+> Alongside for ($($member,)+) {
            type Numbers<'n> = ($($member::Numbers<'n>,)+);
            type Opened = ($($member::Opened,)+);

            #[inline]
            fn open(self, guide: Option<&Vector>) -> Self::Opened {
                ($(self.$index.open(guide),)+)
            }

            #[inline(always)]
            fn at(opened: &mut Self::Opened, index: usize) -> Self::Numbers<'_> {
                ($($member::at(&mut opened.$index, index),)+)
            }
        }
    };
}

alongside_for_tuple!(A.0, B.1);
alongside_for_tuple!(A.0, B.1, C.2);
alongside_for_tuple!(A.0, B.1, C.2, D.3);
