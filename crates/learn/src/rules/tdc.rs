//! `tdc`: TD with gradient correction, which is GTD(λ) of section 12.11. The gradients
//! `g = ∇V(S_t)` and `g′ = ∇V(S_t+1)` stand in for the features.
//!
//! ```text
//! e ← γ·λ·e + g
//! w ← w + α·δ·e − α·γ·(1 − λ)·(e·v)·g′
//! v ← v + β·δ·e − β·(v·g)·g
//! ```

use serde::{Deserialize, Serialize};

use crate::{Parameters, Rule, Step, Vector};

#[derive(Default, Serialize, Deserialize)]
pub struct Tdc {
    /// The step size of `v`. Without one it is a tenth of α, and follows α's schedule.
    beta: Option<f32>,
}

impl Rule for Tdc {
    type Trace = Vector;
    /// `v`, which learns to predict the TD error from the gradient.
    type Memory = Vector;
    const USES_NEXT_GRADIENT: bool = true;

    fn update(&self, step: &Step, trace: &mut Vector, v: &mut Vector, weights: &mut Parameters) {
        let (alpha, gamma, lambda, delta) = (step.alpha, step.gamma, step.lambda, step.delta);
        let beta = self.beta.unwrap_or(alpha / 10.0);
        trace.scale(gamma * lambda);
        trace.add(&step.gradient);
        weights.add_scaled(alpha * delta, trace);
        let correction = -alpha * gamma * (1.0 - lambda) * trace.dot(v);
        weights.add_scaled(correction, step.next_gradient());
        let predicted_error = v.dot(&step.gradient);
        v.add_scaled(beta * delta, trace);
        v.add_scaled(-beta * predicted_error, &step.gradient);
        step.log("predicted_error", predicted_error.abs());
    }

    fn check(&self) -> Result<(), String> {
        match self.beta {
            Some(..0.0) => Err("`learner.options.beta` must be at least 0".into()),
            _ => Ok(()),
        }
    }
}
