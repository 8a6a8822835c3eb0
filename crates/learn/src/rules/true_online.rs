//! `true-online`: true online TD(λ), section 12.5, with the gradient `g = ∇V(S_t)` in place of the
//! features.
//!
//! ```text
//! e ← γ·λ·e + (1 − α·γ·λ·(e·g))·g
//! w ← w + α·(δ + V − V_old)·e − α·(V − V_old)·g
//! V_old ← V′
//! ```

use serde::{Deserialize, Serialize};

use crate::{Parameters, Rule, Step, Vector};

#[derive(Default, Serialize, Deserialize)]
pub struct TrueOnline;

impl Rule for TrueOnline {
    /// The dutch trace, and `V_old`.
    type Trace = (Vector, f32);
    type Memory = ();

    fn update(&self, step: &Step, kept: &mut (Vector, f32), _: &mut (), weights: &mut Parameters) {
        let (trace, old_value) = kept;
        let (alpha, gamma, lambda) = (step.alpha, step.gamma, step.lambda);
        let overlap = trace.dot(&step.gradient);
        trace.scale(gamma * lambda);
        trace.add_scaled(1.0 - alpha * gamma * lambda * overlap, &step.gradient);
        weights.add_scaled(alpha * (step.delta + step.value - *old_value), trace);
        weights.add_scaled(-alpha * (step.value - *old_value), &step.gradient);
        *old_value = step.next_value;
    }
}
