//! The sigmoid, the exponential and their kin, on vectors. NaN stays NaN in all of them.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

/// Adding this rounds to a whole number, and leaves that number in the lowest bits.
const ROUNDER: f32 = 1.5 * (1 << 23) as f32;

/// On x86, `max` and `min` give their second operand if either is NaN.
#[inline(always)]
pub fn clamp<S: Simd>(x: f32x16<S>, min: f32, max: f32) -> f32x16<S> {
    f32x16::splat(x.simd, max).min(f32x16::splat(x.simd, min).max(x))
}

/// The coefficients go from the highest power down.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: f32x16<S>, coefficients: [f32; N]) -> f32x16<S> {
    let mut sum = f32x16::splat(x.simd, coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = sum.mul_add(x, coefficient);
    }
    sum
}

/// `2^(factor · x)` as `2^whole · 2^fraction`, for a result within the range of an `f32`.
#[inline(always)]
fn exp2<S: Simd>(x: f32x16<S>, factor: f32) -> f32x16<S> {
    /// A minimax fit of `2^f` for `f` within ±0.5.
    const FIT: [f32; 5] = [0.009_582_701, 0.055_906_877, 0.240_241_04, 0.693_124_1, 1.0];
    let rounded = x.mul_add(factor, ROUNDER);
    let fraction = x.mul_sub(factor, rounded - ROUNDER);
    f32x16::from_bits(polynomial(fraction, FIT).to_bits() + (rounded.to_bits() << 23))
}

/// To within 1e-5 of itself. Below e⁻⁶⁰ it is zero, since subnormal products are slow.
#[inline(always)]
pub fn exp<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    const OVERFLOW: f32 = 88.7228;
    let beyond = x.simd_gt(0.0).select(
        f32x16::splat(x.simd, f32::INFINITY),
        f32x16::splat(x.simd, 0.0),
    );
    let is_beyond = x.simd_lt(-60.0) | x.simd_gt(OVERFLOW);
    is_beyond.select(beyond, exp2(clamp(x, -60.0, OVERFLOW), LOG2_E))
}

/// By its series, for `x` within ±⅓.
#[inline(always)]
fn twice_artanh<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    x * polynomial(x * x, [2.0 / 9.0, 2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0, 2.0])
}

/// From `x = 2^whole · m` with `m` near 1, and `ln m = 2·artanh((m − 1) / (m + 1))`.
#[inline(always)]
pub fn log<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let bits: i32x16<S> = x.bitcast();
    let whole = (bits - FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let m: f32x16<S> = (bits - (whole << 23)).bitcast();
    let series = twice_artanh((m - 1.0) / (m + 1.0));
    let usual = whole.to_float::<f32x16<S>>().mul_add(LN_2, series);

    let splat = |number| f32x16::splat(x.simd, number);
    let (of_zero, of_negative) = (splat(f32::NEG_INFINITY), splat(f32::NAN));
    let unusual = x.simd_eq(0.0).select(of_zero, of_negative);
    let positive = x.simd_lt(f32::INFINITY).select(usual, x);
    x.simd_gt(0.0).select(positive, unusual)
}

/// To within 2e-6, by formula 7.1.28 of Abramowitz and Stegun.
#[inline(always)]
pub fn erf<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    const FIT: [f32; 7] = [
        0.000_043_063_8,
        0.000_276_567_2,
        0.000_152_014_3,
        0.009_270_527,
        0.042_282_01,
        0.070_523_08,
        1.0,
    ];
    let one = f32x16::splat(x.simd, 1.0);
    let mut power = polynomial(f32x16::splat(x.simd, 5.0).min(x.abs()), FIT);
    for _ in 0..4 {
        power *= power;
    }
    (one - one / power).copysign(x)
}

/// Beyond this, the sigmoid is flat. That keeps products of slopes clear of subnormal numbers.
pub const SIGMOID_BOUND: f32 = 30.0;

/// `e^(sign · x)`, with `x` held within that bound.
#[inline(always)]
pub fn bounded_exp<S: Simd>(x: f32x16<S>, sign: f32) -> f32x16<S> {
    exp2(clamp(x, -SIGMOID_BOUND, SIGMOID_BOUND), sign * LOG2_E)
}

/// To within 1e-6.
#[inline(always)]
pub fn sigmoid<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    f32x16::splat(x.simd, 1.0) / (bounded_exp(x, -1.0) + 1.0)
}

/// `ln(1 + eˣ)`, as `max(x, 0) + ln(1 + e^−|x|)`.
#[inline(always)]
pub fn softplus<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let small = bounded_exp(x.abs(), -1.0);
    f32x16::splat(x.simd, 0.0).max(x) + twice_artanh(small / (small + 2.0))
}

/// `tanh(softplus(x))`, which Mish multiplies `x` by.
#[inline(always)]
pub fn mish_gate<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let exp = bounded_exp(x, 1.0);
    let product = exp * (exp + 2.0);
    product / (product + 2.0)
}

#[inline(always)]
pub fn tanh<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    sigmoid(x + x).mul_add(2.0, -1.0)
}

/// The sigmoid to within 3e-5, which is enough to rank moves, from a minimax ratio of polynomials.
#[inline(always)]
pub fn rough_sigmoid<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let x = clamp(x, -10.0, 10.0);
    // Both polynomials are written in `x² + 47.9`, which takes the fewest operations.
    let shifted = x.mul_add(x, 47.873_257);
    let ratio = shifted / (shifted + 41.760_387).mul_add(shifted, -3_025.183_8);
    ratio.mul_add(6.266_72, 0.012_954_936).mul_add(x, 0.5)
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;

    use super::*;
    use crate::kernels::dispatch::dispatch;

    #[test]
    fn the_rough_sigmoid_is_within_its_bound() {
        for x in (-4000..=4000).map(|i| i as f32 / 97.0) {
            let y = dispatch!(Level::new(), simd => rough_sigmoid(f32x16::splat(simd, x))[0]);
            assert!((y - 1.0 / (1.0 + (-x).exp())).abs() < 3e-5, "{x}: {y}");
        }
    }
}
