//! Muon, after Keller Jordan and others (2024): a matrix's step is its momentum, made nearly
//! orthogonal.
//!
//! A gradient has a few strong directions and many weak ones. Giving them all one length lets the
//! weak ones learn too.

use fearless_simd::Level;

use super::cpu::kernels;
use super::cpu::matrix::{Matrix, floats_mut};
use super::cpu::products::product;
use crate::cpu::dispatch::dispatch;

/// `a`, `b` and `c` in `X ← X·(a + b·XᵀX + c·(XᵀX)²)`, which drives every singular value to between
/// 0.7 and 1.2.
const NEWTON_SCHULZ: [f32; 3] = [3.4445, -4.7750, 2.0315];
const ITERATIONS: usize = 5;
/// The root mean square of a step. Adam's is about the same, so that one step size serves both.
const STEP_SIZE: f32 = 0.2;

/// The direction in which Muon moves a matrix that has this momentum.
pub(super) fn direction(momentum: Matrix, level: Level) -> Matrix {
    if momentum.rows < momentum.columns {
        return direction(momentum.transposed(), level).transposed();
    }
    let [a, b, c] = NEWTON_SCHULZ;
    let mut x = momentum;
    let mut next = x.clone();
    let mut gram = Matrix::zeros(x.columns, x.columns);
    let mut polynomial = gram.clone();
    let length = dispatch!(level, simd => kernels::dot(simd, &x.blocks, &x.blocks)).sqrt();
    scale(&mut x, (length + 1e-12).recip());
    for _ in 0..ITERATIONS {
        let transposed = x.transposed();
        dispatch!(level, simd => {
            product(simd, &transposed, &x, &mut gram);
            product(simd, &gram, &gram, &mut polynomial);
            scale(&mut polynomial, c);
            kernels::add_scaled(simd, &mut polynomial.blocks, b, &gram.blocks);
            for row in 0..polynomial.rows {
                floats_mut(polynomial.row_mut(row))[row] += a;
            }
            product(simd, &x, &polynomial, &mut next);
        });
        std::mem::swap(&mut x, &mut next);
    }
    let longer_side = x.rows as f32;
    scale(&mut x, STEP_SIZE * longer_side.sqrt());
    x
}

#[inline(always)]
fn scale(matrix: &mut Matrix, factor: f32) {
    for number in floats_mut(&mut matrix.blocks) {
        *number *= factor;
    }
}
