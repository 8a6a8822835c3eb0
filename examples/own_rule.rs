//! A lab with a learning rule of its own:
//!
//!     cargo run --release --example own_rule -- run examples/own_rule.toml
//!
//! The rule is ObGD, from Elsayed, Vasan and Mahmood's "Streaming Deep Reinforcement Learning
//! Finally Works" (2024). It is TD(λ) that shortens any step that might overshoot its target:
//!
//! ```text
//! e ← γ·λ·e + ∇V(S_t)
//! M = α·κ·max(|δ|, 1)·‖e‖₁
//! w ← w + (α / max(M, 1))·δ·e
//! ```

use std::process::ExitCode;

use serde::{Deserialize, Serialize};
use tdlab::Lab;
use tdlab::learn::{Parameters, Rule, Step, Vector};

/// Its fields are the keys of `learner.options`.
#[derive(Serialize, Deserialize)]
pub struct Bounded {
    /// κ: how far short of its target a step must stay.
    kappa: f32,
}

impl Default for Bounded {
    fn default() -> Self {
        Self { kappa: 2.0 }
    }
}

impl Rule for Bounded {
    /// The eligibility trace, which starts each game at zero.
    type Trace = Vector;
    /// Nothing is carried from game to game.
    type Memory = ();

    fn update(&self, step: &Step, trace: &mut Vector, _: &mut (), weights: &mut Parameters) {
        trace.scale(step.gamma * step.lambda);
        trace.add(&step.gradient);
        let bound = step.alpha * self.kappa * step.delta.abs().max(1.0) * trace.l1_norm();
        let step_size = step.alpha / bound.max(1.0);
        weights.add_scaled(step_size * step.delta, trace);

        // This becomes the column `rule/step_size` of metrics.csv, and a curve in the report.
        step.log("step_size", step_size);
    }

    fn check(&self) -> Result<(), String> {
        if self.kappa > 0.0 {
            Ok(())
        } else {
            Err("`learner.options.kappa` must be above 0".into())
        }
    }
}

fn main() -> ExitCode {
    Lab::new().rule::<Bounded>("obgd").main()
}
