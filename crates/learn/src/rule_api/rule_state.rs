//! What a rule or an optimiser may keep between steps: vectors and numbers, which tdlab can set to
//! zero and save.

use tdlab_net::{Network, Vector, Weights};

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

    /// A run must carry on from these just as it would from a file of them.
    fn normalise(&mut self) {
        self.visit(&mut |slot| {
            if let Slot::Vector(vector) = slot {
                vector.normalise();
            }
        });
    }
}

/// Some [`RuleState`]s, one after another, as they are saved.
#[derive(Clone, PartialEq, Debug, Default)]
pub struct Kept {
    pub vectors: Vec<Weights>,
    pub numbers: Vec<f32>,
}

impl Kept {
    pub(crate) fn zeros(like: &Weights, vectors: usize, numbers: usize) -> Self {
        Self {
            vectors: (0..vectors)
                .map(|_| Weights::zeros(&like.architecture))
                .collect(),
            numbers: vec![0.0; numbers],
        }
    }

    pub(crate) fn of(states: &[impl Slots], network: &Network) -> Self {
        let mut kept = Self::default();
        for mut state in states.iter().cloned() {
            state.visit(&mut |slot| match slot {
                Slot::Vector(vector) => kept.vectors.push(network.to_weights(vector)),
                Slot::Number(number) => kept.numbers.push(*number),
            });
        }
        kept
    }

    /// The inverse of [`Kept::of`].
    pub(crate) fn restore(&self, states: &mut [impl Slots], network: &Network) {
        let mut vectors = self.vectors.iter().map(|it| network.to_vector(it));
        let mut numbers = self.numbers.iter().copied();
        for state in states {
            state.visit(&mut |slot| match slot {
                Slot::Vector(vector) => *vector = vectors.next().expect("they are of these states"),
                Slot::Number(number) => *number = numbers.next().expect("they are of these states"),
            });
        }
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.vectors.iter().all(Weights::is_finite) && self.numbers.iter().all(|it| it.is_finite())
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
