//! The two ways in which a rule's gradients are found.

use std::cell::{Cell, RefCell};

use tdlab_core::game::Positions;
use tdlab_net::{GradientSource, LogitAt, Outputs, Pass, Vector, VectorPool};

/// All of them at once, before the rule runs. It can then move the weights without spoiling them.
pub struct Prepared<'a> {
    pass: RefCell<&'a mut dyn Pass>,
    positions: Positions<'a>,
    pool: &'a VectorPool,
}

impl<'a> Prepared<'a> {
    /// Also replaces `outputs` with those of the positions.
    #[inline]
    pub fn new(
        pass: &'a mut dyn Pass,
        weights: &Vector,
        positions: Positions<'a>,
        outputs: &mut Vec<Outputs>,
        pool: &'a VectorPool,
    ) -> Self {
        pass.differentiate(weights, positions, outputs);
        Self {
            pass: RefCell::new(pass),
            positions,
            pool,
        }
    }
}

impl GradientSource for Prepared<'_> {
    fn add_to(&self, target: &mut Vector, position: usize, logit: usize, factor: f32) {
        let at = LogitAt {
            position,
            inputs: self.positions.one(position),
            logit,
        };
        let mut pass = self.pass.borrow_mut();
        pass.add_logit_gradient(at, factor, target);
    }

    fn pool(&self) -> &VectorPool {
        self.pool
    }
}

/// Only when a rule asks. One that merely steps along the gradient never does.
pub struct OnDemand<'a> {
    pass: RefCell<&'a mut dyn Pass>,
    weights: &'a Vector,
    positions: Positions<'a>,
    /// The position whose gradients the pass holds.
    differentiated: Cell<Option<usize>>,
    pool: &'a VectorPool,
}

impl<'a> OnDemand<'a> {
    #[inline]
    pub fn new(
        pass: &'a mut dyn Pass,
        weights: &'a Vector,
        positions: Positions<'a>,
        pool: &'a VectorPool,
    ) -> Self {
        Self {
            pass: RefCell::new(pass),
            weights,
            positions,
            differentiated: Cell::new(None),
            pool,
        }
    }
}

impl GradientSource for OnDemand<'_> {
    fn add_to(&self, target: &mut Vector, position: usize, logit: usize, factor: f32) {
        let mut pass = self.pass.borrow_mut();
        if self.differentiated.replace(Some(position)) != Some(position) {
            pass.differentiate(self.weights, self.positions.one(position), &mut Vec::new());
        }
        let at = LogitAt {
            position: 0,
            inputs: self.positions.one(position),
            logit,
        };
        pass.add_logit_gradient(at, factor, target);
    }

    fn pool(&self) -> &VectorPool {
        self.pool
    }
}
