//! Muon, after Keller Jordan and others (2024): a matrix's step is its momentum, made nearly
//! orthogonal.
//!
//! A gradient has a few strong directions and many weak ones. Giving them all one length lets the
//! weak ones learn too.

use fearless_simd::Level;

use crate::cpu::dispatch::dispatch;
use crate::cpu::kernels;
use crate::cpu::matrix::{Matrix, floats_mut};
use crate::cpu::products::product;

/// `a`, `b` and `c` in `X ← X·(a + b·XᵀX + c·(XᵀX)²)`, which drives every singular value to between
/// 0.7 and 1.2.
const NEWTON_SCHULZ: [f32; 3] = [3.4445, -4.7750, 2.0315];
const ITERATIONS: usize = 5;
/// The root mean square of a step. Adam's is about the same, so that one step size serves both.
const STEP_SIZE: f32 = 0.2;

/// The direction in which Muon moves a matrix that has this momentum.
pub(crate) fn direction(momentum: Matrix, level: Level) -> Matrix {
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
        multiply(level, &x.transposed(), &x, &mut gram);
        multiply(level, &gram, &gram, &mut polynomial);
        dispatch!(level, simd => {
            scale(&mut polynomial, c);
            kernels::add_scaled(simd, &mut polynomial.blocks, b, &gram.blocks);
        });
        for row in 0..polynomial.rows {
            floats_mut(polynomial.row_mut(row))[row] += a;
        }
        multiply(level, &x, &polynomial, &mut next);
        std::mem::swap(&mut x, &mut next);
    }
    let longer_side = x.rows as f32;
    scale(&mut x, STEP_SIZE * longer_side.sqrt());
    x
}

/// `out = left · right`. The kernel is large, so its callers share one copy.
#[inline(never)]
fn multiply(level: Level, left: &Matrix, right: &Matrix, out: &mut Matrix) {
    dispatch!(level, simd => product(simd, left, right, out));
}

#[inline(always)]
fn scale(matrix: &mut Matrix, factor: f32) {
    for number in floats_mut(&mut matrix.blocks) {
        *number *= factor;
    }
}
