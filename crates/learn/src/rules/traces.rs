//! `traces`: semi-gradient TD(λ) with accumulating traces, section 12.2.
//!
//! ```text
//! e ← γ·λ·e + ∇V(S_t)
//! w ← w + α·δ·e
//! ```

use serde::{Deserialize, Serialize};

use crate::{Parameters, Rule, Step, Vector};

#[derive(Default, Serialize, Deserialize)]
pub struct Traces;

impl Rule for Traces {
    type Trace = Vector;
    type Memory = ();

    #[inline]
    fn update(&self, step: &Step, trace: &mut Vector, _: &mut (), weights: &mut Parameters) {
        trace.scale(step.gamma * step.lambda);
        trace.add(&step.gradient);
        weights.add_scaled(step.alpha * step.delta, trace);
    }
}
