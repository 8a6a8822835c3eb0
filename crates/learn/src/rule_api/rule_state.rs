//! What a rule may keep between steps: vectors and numbers, which tdlab can set to zero and save.

use tdlab_net::Vector;

/// A [`Vector`], an `f32`, `()` for nothing, or a tuple of up to four of these. Tuples may be
/// nested.
pub trait RuleState: Slots {}

impl<T: Slots> RuleState for T {}

pub enum Slot<'a> {
    Vector(&'a mut Vector),
    Number(&'a mut f32),
}

/// The private side of [`RuleState`].
pub trait Slots: Clone + Send + 'static {
    const VECTORS: usize;
    const NUMBERS: usize;

    fn zeros(like: &Vector) -> Self;

    /// Calls `visit` with each vector and number, always in the same order.
    fn visit(&mut self, visit: &mut impl FnMut(Slot));

    #[inline]
    fn reset(&mut self) {
        self.visit(&mut |slot| match slot {
            Slot::Vector(vector) => vector.clear(),
            Slot::Number(number) => *number = 0.0,
        });
    }
}

impl Slots for Vector {
    const VECTORS: usize = 1;
    const NUMBERS: usize = 0;

    fn zeros(like: &Vector) -> Self {
        like.zeros_like()
    }

    #[inline]
    fn visit(&mut self, visit: &mut impl FnMut(Slot)) {
        visit(Slot::Vector(self));
    }
}

impl Slots for f32 {
    const VECTORS: usize = 0;
    const NUMBERS: usize = 1;

    fn zeros(_: &Vector) -> Self {
        0.0
    }

    #[inline]
    fn visit(&mut self, visit: &mut impl FnMut(Slot)) {
        visit(Slot::Number(self));
    }
}

impl Slots for () {
    const VECTORS: usize = 0;
    const NUMBERS: usize = 0;

    fn zeros(_: &Vector) -> Self {}

    #[inline]
    fn visit(&mut self, _: &mut impl FnMut(Slot)) {}
}

macro_rules! slots_of_tuple {
    ($($member:ident . $index:tt),+) => {
        impl<$($member: Slots),+> Slots for ($($member,)+) {
            const VECTORS: usize = 0 $(+ $member::VECTORS)+;
            const NUMBERS: usize = 0 $(+ $member::NUMBERS)+;

            fn zeros(like: &Vector) -> Self {
                ($($member::zeros(like),)+)
            }

            #[inline]
            fn visit(&mut self, visit: &mut impl FnMut(Slot)) {
                $(self.$index.visit(visit);)+
            }
        }
    };
}

slots_of_tuple!(A.0, B.1);
slots_of_tuple!(A.0, B.1, C.2);
slots_of_tuple!(A.0, B.1, C.2, D.3);
