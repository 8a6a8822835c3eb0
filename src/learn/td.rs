//! The mathematics of TD(λ), after Sutton and Barto's *Reinforcement Learning*, chapter 12.
//!
//! There is no reward before the end, and the value after the last move is the result itself.
//! Values are from `First`'s viewpoint unless a name says otherwise. `_t` and `_tp1` mean times t and t + 1.

use std::array::from_fn;

use super::Loss;
use crate::game::Side;
use crate::net::{Head, Outputs};

/// `δ_t = target − V(S_t)`, where the target is `γ·V(S_t+1)` or `G_t`.
#[inline]
pub fn td_error(value_t: &Outputs, target: &Outputs) -> Outputs {
    from_fn(|k| target[k] - value_t[k])
}

/// `G_t = γ·((1 − λ)·V(S_t+1) + λ·G_t+1)`, before the discount. The return after the last move is the result.
#[inline]
pub fn lambda_return(lambda: f32, value_tp1: &Outputs, return_tp1: &Outputs) -> Outputs {
    from_fn(|k| (1.0 - lambda) * value_tp1[k] + lambda * return_tp1[k])
}

/// `γ·(later + correction)`, for outputs whose zero is a draw.
#[inline]
pub fn discounted(gamma: f32, head: Head, later: &Outputs, correction: &Outputs) -> Outputs {
    let draw = head.targets(0);
    from_fn(|k| gamma * (later[k] + correction[k]) + (1.0 - gamma) * draw[k])
}

/// The weights on the logits whose gradient is `Σ error · ∇V`, at a position where the network gave `own_outputs`
/// from `viewpoint`. Cross-entropy cancels the slope of the output's squashing function.
#[inline]
pub fn seed(loss: Loss, head: Head, viewpoint: Side, own_outputs: &Outputs, error: Outputs) -> Outputs {
    let own_error = head.reorient_change(error, viewpoint);
    match loss {
        Loss::Squared => from_fn(|k| own_error[k] * head.slope(own_outputs[k])),
        Loss::CrossEntropy => own_error,
    }
}
