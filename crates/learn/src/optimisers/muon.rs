//! `muon`, after Keller Jordan and others (2024): an inner layer's step is its momentum, made
//! nearly orthogonal. The other weights go by Adam.
//!
//! A gradient has a few strong directions and many weak ones. Giving them all one length lets the
//! weak ones learn too.

use serde::{Deserialize, Serialize};
use tdlab_net::Matrix;

use super::adam::Adam;
use crate::{Optimiser, Update, Vector};

/// `a`, `b` and `c` in `X ← X·(a + b·XᵀX + c·(XᵀX)²)`, which drives every singular value to between
/// 0.7 and 1.2.
const NEWTON_SCHULZ: [f32; 3] = [3.4445, -4.7750, 2.0315];
const MOST_ITERATIONS: u32 = 50;
/// The root mean square of a step. Adam's is about the same, so that one step size serves both.
const STEP_SIZE: f32 = 0.2;

#[derive(Serialize, Deserialize)]
pub struct Muon {
    beta1: f32,
    beta2: f32,
    epsilon: f32,
    iterations: u32,
    /// Whether the first layer is treated as an inner one.
    first_layer: bool,
}

impl Default for Muon {
    fn default() -> Self {
        let Adam {
            beta1,
            beta2,
            epsilon,
        } = Adam::default();
        Self {
            beta1,
            beta2,
            epsilon,
            iterations: 5,
            first_layer: false,
        }
    }
}

impl Optimiser for Muon {
    type State = (Vector, Vector);
    const NEEDS_INNER_LAYERS: bool = true;
    const KEEPS_MOMENTS: bool = true;

    fn direction(&self, update: &Update, gradient: &mut Vector, moments: &mut Self::State) {
        let mut directions = Vec::new();
        let first = update.first_layer.filter(|_| self.first_layer);
        for &layer in first.iter().chain(update.inner_layers) {
            // Nesterov's momentum: the mean as it would be if this gradient came twice.
            let (mut momentum, kept) = (moments.0.matrix(layer), self.beta1.powi(2));
            momentum.scale(kept);
            momentum.add_scaled(1.0 - kept, &gradient.matrix(layer));
            directions.push((layer, self.orthogonalised(without_specks(momentum))));
        }
        self.adam().direction(update, gradient, moments);
        for (layer, direction) in directions {
            gradient.set_matrix(layer, &direction);
        }
    }

    fn check(&self) -> Result<(), String> {
        if !(1..=MOST_ITERATIONS).contains(&self.iterations) {
            return Err(format!(
                "`learner.optimiser_options.iterations` must be 1 to {MOST_ITERATIONS}"
            ));
        }
        self.adam().check()
    }
}

impl Muon {
    fn adam(&self) -> Adam {
        let Self {
            beta1,
            beta2,
            epsilon,
            ..
        } = *self;
        Adam {
            beta1,
            beta2,
            epsilon,
        }
    }

    fn orthogonalised(&self, mut x: Matrix) -> Matrix {
        let (rows, columns) = x.shape();
        if rows < columns {
            return self.orthogonalised(x.transposed()).transposed();
        }
        let [a, b, c] = NEWTON_SCHULZ;
        x.scale((x.norm() + 1e-12).recip());
        for _ in 0..self.iterations {
            let gram = x.transposed().product(&x);
            let mut polynomial = gram.product(&gram);
            polynomial.scale(c);
            polynomial.add_scaled(b, &gram);
            for row in 0..columns {
                polynomial.row_mut(row)[row] += a;
            }
            x = x.product(&polynomial);
        }
        x.scale(STEP_SIZE * (rows as f32).sqrt());
        x
    }
}

/// Products of tiny numbers would be subnormal, and so slow.
fn without_specks(mut matrix: Matrix) -> Matrix {
    for row in 0..matrix.shape().0 {
        for number in matrix.row_mut(row) {
            *number = if number.abs() < 1e-12 { 0.0 } else { *number };
        }
    }
    matrix
}
