//! Temporal coherence learning, after Beal and Smith, in the exponential form of Thill and others.
//!
//! A weight whose changes keep pointing one way is still learning, and keeps its full step size.
//! One whose changes cancel has settled, and slows down:
//!
//! ```text
//! e ← γ·λ·e + ∇V(S_t)
//! wᵢ ← wᵢ + α·exp(β·(|Nᵢ|/Aᵢ − 1))·δ·eᵢ
//! Nᵢ ← Nᵢ + δ·eᵢ
//! Aᵢ ← Aᵢ + |δ·eᵢ|
//! ```

use serde::{Deserialize, Serialize};
use tdlab::learn::{Parameters, Rule, Step, Vector};

#[derive(Serialize, Deserialize)]
pub struct Coherence {
    /// β: a weight that has settled takes steps of e^−β times α.
    beta: f32,
    /// Whether a weight's new gradient replaces its trace, as in the paper's best runs, or is
    /// added.
    replacing: bool,
}

impl Default for Coherence {
    fn default() -> Self {
        Self {
            beta: 2.7,
            replacing: true,
        }
    }
}

impl Rule for Coherence {
    type Trace = Vector;
    /// `N` and `A`.
    type Memory = (Vector, Vector);

    fn update(
        &self,
        step: &Step,
        trace: &mut Vector,
        memory: &mut Self::Memory,
        weights: &mut Parameters,
    ) {
        trace.scale(step.gamma * step.lambda);
        if self.replacing {
            step.gradient
                .for_each_nonzero(&mut *trace, |new, old| *old = new);
        } else {
            trace.add(&step.gradient);
        }
        let (net, absolute) = memory;
        weights.add_each(trace, (net, absolute), |e, (net, absolute)| {
            let coherence = if *absolute > 0.0 {
                net.abs() / *absolute
            } else {
                1.0
            };
            let change = step.delta * e;
            *net += change;
            *absolute += change.abs();
            step.alpha * (self.beta * (coherence - 1.0)).exp() * change
        });
    }
}
