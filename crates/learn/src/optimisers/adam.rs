//! `adam`, after Kingma and Ba (2015).
//!
//! ```text
//! m ← β₁·m + (1 − β₁)·g
//! v ← β₂·v + (1 − β₂)·g²
//! d = m̂ / (√v̂ + ε)        the hats undo the bias of having started at zero
//! ```

use serde::{Deserialize, Serialize};

use crate::{Optimiser, Update, Vector};

#[derive(Serialize, Deserialize)]
pub struct Adam {
    pub beta1: f32,
    pub beta2: f32,
    pub epsilon: f32,
}

impl Default for Adam {
    fn default() -> Self {
        Self {
            beta1: 0.9,
            beta2: 0.998,
            epsilon: 1e-8,
        }
    }
}

impl Optimiser for Adam {
    /// `m` and `v`.
    type State = (Vector, Vector);
    const KEEPS_MOMENTS: bool = true;

    fn direction(&self, update: &Update, gradient: &mut Vector, (mean, square): &mut Self::State) {
        let Self {
            beta1,
            beta2,
            epsilon,
        } = *self;
        let unbias = |beta: f32| (1.0 - f64::from(beta).powf(update.number as f64)).recip() as f32;
        let (unbias_mean, unbias_square) = (unbias(beta1), unbias(beta2));
        gradient.set_each((mean, square), move |g, (m, v)| {
            *m = flush(beta1 * *m + (1.0 - beta1) * g);
            *v = flush(beta2 * *v + g * g * (1.0 - beta2));
            *m * unbias_mean / ((*v * unbias_square).sqrt() + epsilon)
        });
    }

    fn check(&self) -> Result<(), String> {
        for (name, beta) in [("beta1", self.beta1), ("beta2", self.beta2)] {
            if !(0.0..1.0).contains(&beta) {
                return Err(format!(
                    "`learner.optimiser_options.{name}` must be at least 0 and below 1"
                ));
            }
        }
        if self.epsilon <= 0.0 {
            return Err("`learner.optimiser_options.epsilon` must be above 0".into());
        }
        Ok(())
    }
}

/// The moments of a unit that never fires would otherwise sink into slow subnormal numbers.
#[inline(always)]
fn flush(moment: f32) -> f32 {
    if moment.abs() < 1e-30 { 0.0 } else { moment }
}
