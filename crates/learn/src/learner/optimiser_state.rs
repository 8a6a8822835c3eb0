//! How a rule's summed changes reach the weights.

use tdlab_net::{Adam, Layout, Vector};

pub enum OptimiserState {
    /// As they are.
    Plain,
    /// Divided by α, they are Adam's gradient.
    Adam(Box<Adam<Vector>>, Layout),
    /// Never: they are added up here instead.
    #[cfg(test)]
    Frozen(Vector),
}

impl OptimiserState {
    /// Whether a change could just as well go straight into the weights.
    #[inline]
    pub fn is_plain(&self) -> bool {
        matches!(self, Self::Plain)
    }

    /// What a change is multiplied by on its way into the sum.
    #[inline]
    pub fn factor(&self, alpha: f32) -> f32 {
        if matches!(self, Self::Adam(..)) {
            alpha.max(f32::MIN_POSITIVE).recip()
        } else {
            1.0
        }
    }

    /// Moves the weights, and sets `sum` to zero.
    #[inline]
    pub fn step(&mut self, weights: &mut Vector, sum: &mut Vector, alpha: f32) {
        if sum.is_zero() {
            return;
        }
        match self {
            Self::Plain => weights.absorb(1.0, sum),
            Self::Adam(adam, layout) => {
                adam.adapt(sum, weights, layout);
                weights.absorb(alpha, sum);
            }
            #[cfg(test)]
            Self::Frozen(total) => total.absorb(1.0, sum),
        }
    }
}
