//! `lambda-return`: the off-line λ-return algorithm, section 12.1.
//!
//! The λ-return is `G_t = γ·((1 − λ)·V(S_t+1) + λ·G_t+1)`. Subtracting `V(S_t)` from both sides
//! gives its error as a sum of TD errors, which can be carried backwards through the game:
//!
//! ```text
//! G_t − V(S_t) = δ_t + γ·λ·(G_t+1 − V(S_t+1))
//! w ← w + α·(G_t − V(S_t))·∇V(S_t)
//! ```

use serde::{Deserialize, Serialize};

use crate::{Order, Parameters, Rule, Step};

#[derive(Default, Serialize, Deserialize)]
pub struct LambdaReturn;

impl Rule for LambdaReturn {
    /// `G_t − V(S_t)`.
    type Trace = f32;
    type Memory = ();
    const ORDER: Order = Order::LastFirst;

    #[inline]
    fn update(&self, step: &Step, error: &mut f32, _: &mut (), weights: &mut Parameters) {
        *error = step.delta + step.gamma * step.lambda * *error;
        weights.add_scaled(step.alpha * *error, &step.gradient);
    }
}
