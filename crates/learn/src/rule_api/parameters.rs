//! The network's weights, as a rule sees them.

use std::ops::Deref;

use tdlab_net::{Addend, Alongside, Outputs, Term, Vector};

/// The weights `w`. They can be read like a [`Vector`], and changed by the methods here.
///
/// A change may be held back until the other games of the batch have been seen. The
/// summed change divided by α is what an [`Optimiser`](crate::Optimiser) takes for the gradient.
pub struct Parameters<'a> {
    destination: Destination<'a>,
    /// The position whose gradient is added by one backward pass, once every output has had its
    /// say.
    deferred_position: Option<usize>,
    /// What that pass starts from.
    pub(crate) output_gradient: Outputs,
}

enum Destination<'a> {
    Weights(&'a mut Vector),
    Sum(Sum<'a>),
}

/// The changes, times `factor`, are added up in `total`.
struct Sum<'a> {
    weights: &'a Vector,
    total: &'a mut Vector,
    factor: f32,
}

impl Destination<'_> {
    /// Where a change goes, and what it is multiplied by on the way.
    #[inline(always)]
    fn target(&mut self) -> (&mut Vector, f32) {
        match self {
            Self::Weights(weights) => (weights, 1.0),
            Self::Sum(sum) => (sum.total, sum.factor),
        }
    }
}

impl Parameters<'_> {
    /// `w ← w + factor · direction`.
    #[inline(always)]
    pub fn add_scaled(&mut self, factor: f32, direction: &impl Addend) {
        let (target, scale) = self.destination.target();
        let factor = scale * factor;
        match direction.term() {
            Term::Gradient(gradient)
                if gradient.position.is_some() && gradient.position == self.deferred_position =>
            {
                self.output_gradient[gradient.logit] += factor * gradient.slope;
            }
            Term::Gradient(gradient) => gradient.add_to(target, factor),
            Term::Vector(vector) => target.add_scaled(factor, vector),
        }
    }

    /// Adds `change(trace's, others')` to each weight at which `trace` is not zero, as a step size
    /// for each weight needs. See [`Vector::for_each_nonzero`].
    #[inline]
    pub fn add_each<A: Alongside>(
        &mut self,
        trace: &Vector,
        others: A,
        mut change: impl FnMut(f32, A::Numbers<'_>) -> f32,
    ) {
        let (target, scale) = self.destination.target();
        trace.for_each_nonzero((target, others), |own, (weight, others)| {
            *weight += scale * change(own, others);
        });
    }

    /// `w ← factor · w`, as for weight decay. Remember that a rule is called for each output.
    pub fn scale(&mut self, factor: f32) {
        match &mut self.destination {
            Destination::Weights(weights) => {
                weights.scale(factor);
                weights.normalise();
            }
            Destination::Sum(sum) => sum
                .total
                .add_scaled(sum.factor * (factor - 1.0), sum.weights),
        }
    }
}

impl<'a> Parameters<'a> {
    #[inline]
    fn new(destination: Destination<'a>) -> Self {
        Self {
            destination,
            deferred_position: None,
            output_gradient: Outputs::default(),
        }
    }

    /// Changes go straight into the weights.
    #[inline]
    pub(crate) fn direct(weights: &'a mut Vector) -> Self {
        Self::new(Destination::Weights(weights))
    }

    /// Changes are added to `total`, times `factor`.
    #[inline]
    pub(crate) fn summed(weights: &'a Vector, total: &'a mut Vector, factor: f32) -> Self {
        Self::new(Destination::Sum(Sum {
            weights,
            total,
            factor,
        }))
    }

    /// Steps along this position's gradients are only noted, in `output_gradient`.
    #[inline]
    pub(crate) fn deferring(self, position: usize) -> Self {
        Self {
            deferred_position: Some(position),
            ..self
        }
    }
}

impl Deref for Parameters<'_> {
    type Target = Vector;

    fn deref(&self) -> &Vector {
        match &self.destination {
            Destination::Weights(weights) => weights,
            Destination::Sum(sum) => sum.weights,
        }
    }
}
