//! The gradient of one output at one position, and adding it or a vector to a vector.
//!
//! Written out, a gradient is as large as the network. Most rules only add it to something, which a
//! device can do straight from its backward pass. So it is written out only when a rule asks for
//! more, such as its norm.

use std::cell::{OnceCell, RefCell};
use std::ops::Deref;

use crate::Vector;

/// A device that can give the gradients of the logits at some positions.
pub trait GradientSource {
    /// `target ← target + factor · ∇logit`.
    fn add_to(&self, target: &mut Vector, position: usize, logit: usize, factor: f32);

    fn pool(&self) -> &VectorPool;
}

/// Vectors to write gradients out in, kept so that a step need not allocate.
pub struct VectorPool {
    zeros: Vector,
    spare: RefCell<Vec<Vector>>,
}

impl VectorPool {
    pub fn new(like: &Vector) -> Self {
        Self {
            zeros: like.zeros_like(),
            spare: RefCell::default(),
        }
    }

    fn take(&self) -> Vector {
        let spare = self.spare.borrow_mut().pop();
        spare.unwrap_or_else(|| self.zeros.clone())
    }
}

/// `slope · ∇logit`, not yet computed.
#[derive(Clone, Copy)]
pub struct LogitGradient<'a> {
    pub source: &'a dyn GradientSource,
    /// The position's number in the source. `None` after the game's end, where the gradient is 0.
    pub position: Option<usize>,
    pub logit: usize,
    /// The derivative of the value by the logit.
    pub slope: f32,
}

impl LogitGradient<'_> {
    #[inline]
    pub fn add_to(self, target: &mut Vector, factor: f32) {
        if let Some(position) = self.position {
            self.source
                .add_to(target, position, self.logit, factor * self.slope);
        }
    }
}

/// The gradient of a position's value by the weights. It can be added to a [`Vector`], and read
/// like one.
pub struct Gradient<'a> {
    recipe: LogitGradient<'a>,
    written_out: OnceCell<Box<Vector>>,
}

impl<'a> Gradient<'a> {
    #[inline]
    #[doc(hidden)]
    pub fn new(recipe: LogitGradient<'a>) -> Self {
        Self {
            recipe,
            written_out: OnceCell::new(),
        }
    }
}

impl Deref for Gradient<'_> {
    type Target = Vector;

    fn deref(&self) -> &Vector {
        self.written_out.get_or_init(|| {
            let mut vector = self.recipe.source.pool().take();
            self.recipe.add_to(&mut vector, 1.0);
            Box::new(vector)
        })
    }
}

impl Drop for Gradient<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(vector) = self.written_out.take() {
            give_back(self.recipe.source, vector);
        }
    }
}

/// This is kept out of `drop`, so that a gradient that is never written out can live in registers.
#[inline(never)]
#[expect(
    clippy::boxed_local,
    reason = "unboxing in `drop` would make it too large to inline"
)]
fn give_back(source: &dyn GradientSource, mut vector: Box<Vector>) {
    vector.clear();
    source.pool().spare.borrow_mut().push(*vector);
}

impl Vector {
    /// `self ← self + other`.
    #[inline]
    pub fn add(&mut self, other: &impl Addend) {
        self.add_scaled(1.0, other);
    }

    /// `self ← self + factor · other`.
    #[inline]
    pub fn add_scaled(&mut self, factor: f32, other: &impl Addend) {
        match other.term() {
            Term::Vector(other) => self.add_vector(factor, other),
            Term::Gradient(gradient) => gradient.add_to(self, factor),
        }
    }
}

/// What can be added to a [`Vector`]: another one, or a [`Gradient`].
pub trait Addend {
    #[doc(hidden)]
    fn term(&self) -> Term<'_>;
}

pub enum Term<'a> {
    Vector(&'a Vector),
    Gradient(LogitGradient<'a>),
}

impl Addend for Vector {
    #[inline]
    fn term(&self) -> Term<'_> {
        Term::Vector(self)
    }
}

impl Addend for Gradient<'_> {
    #[inline]
    fn term(&self) -> Term<'_> {
        Term::Gradient(self.recipe)
    }
}

impl<T: Addend> Addend for &T {
    #[inline]
    fn term(&self) -> Term<'_> {
        T::term(self)
    }
}

impl<T: Addend> Addend for &mut T {
    #[inline]
    fn term(&self) -> Term<'_> {
        T::term(self)
    }
}
