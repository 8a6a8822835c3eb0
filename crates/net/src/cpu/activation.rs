//! The activation functions on vectors. As with the kernels, everything must be inlined into the
//! caller's `dispatch!`.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use crate::Activation;

/// Adding this rounds to a whole number, and leaves that number in the lowest bits.
const ROUNDER: f32 = 1.5 * (1 << 23) as f32;

/// What becomes of a layer's sums.
#[derive(Clone, Copy)]
pub enum Finish {
    Nothing,
    Relu,
    Tanh,
    Sigmoid,
    /// Good enough to rank moves.
    RoughSigmoid,
}

impl From<Activation> for Finish {
    fn from(activation: Activation) -> Self {
        match activation {
            Activation::Sigmoid => Self::Sigmoid,
            Activation::Relu => Self::Relu,
            Activation::Tanh => Self::Tanh,
        }
    }
}

impl Finish {
    #[inline(always)]
    pub fn apply<S: Simd, const N: usize>(self, sums: &mut [f32x16<S>; N]) {
        match self {
            Self::Nothing => {}
            Self::Relu => {
                for sum in sums {
                    *sum = sum.max(0.0)
                }
            }
            Self::Tanh => {
                for sum in sums {
                    *sum = sigmoid(*sum + *sum).mul_add(2.0, -1.0)
                }
            }
            Self::Sigmoid => {
                for sum in sums {
                    *sum = sigmoid(*sum)
                }
            }
            Self::RoughSigmoid => {
                for sum in sums {
                    *sum = rough_sigmoid(*sum)
                }
            }
        }
    }
}

#[inline(always)]
pub fn sigmoid_in_place<S: Simd>(simd: S, values: &mut [[f32; 16]]) {
    for chunk in values {
        sigmoid(f32x16::load_array_ref(simd, chunk)).store_array(chunk);
    }
}

/// `1 / (1 + exp(-x))` to within 1e-6, from `exp(-x) = 2^whole · 2^fraction`.
#[inline(always)]
fn sigmoid<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    /// A minimax fit of `2^f` for `f` within ±0.5, from the highest power down.
    const EXP2: [f32; 4] = [0.055_906_877, 0.240_241_04, 0.693_124_1, 1.0];
    const EXP2_LEADING: f32 = 0.009_582_701;
    // The bound keeps the exponent in range, and products of slopes clear of subnormal numbers.
    let x = x.max(-30.0).min(30.0);
    let rounded = x.mul_add(-std::f32::consts::LOG2_E, ROUNDER);
    let fraction = x.mul_sub(-std::f32::consts::LOG2_E, rounded - ROUNDER);
    let mut power = f32x16::splat(x.simd, EXP2_LEADING);
    for coefficient in EXP2 {
        power = power.mul_add(fraction, coefficient);
    }
    let exp = f32x16::from_bits(power.to_bits() + (rounded.to_bits() << 23));
    f32x16::splat(x.simd, 1.0) / (exp + 1.0)
}

/// The sigmoid to within 3e-5, which is enough to rank moves, from a minimax ratio of polynomials.
#[inline(always)]
fn rough_sigmoid<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let x = x.max(-10.0).min(10.0);
    // Both polynomials are written in `x² + 47.9`, which takes the fewest operations.
    let shifted = x.mul_add(x, 47.873_257);
    let ratio = shifted / (shifted + 41.760_387).mul_add(shifted, -3_025.183_8);
    ratio.mul_add(6.266_72, 0.012_954_936).mul_add(x, 0.5)
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;

    use super::*;
    use crate::cpu::dispatch::dispatch;

    #[test]
    fn the_rough_sigmoid_is_within_its_bound() {
        for x in (-4000..=4000).map(|i| i as f32 / 97.0) {
            let y = dispatch!(Level::new(), simd => rough_sigmoid(f32x16::splat(simd, x))[0]);
            assert!((y - 1.0 / (1.0 + (-x).exp())).abs() < 3e-5, "{x}: {y}");
        }
    }

    #[test]
    fn the_sigmoid_is_within_a_millionth() {
        let usual = (-3999..3999).map(|i| i as f32 / 97.0);
        let xs: Vec<f32> = usual.chain([f32::MAX, f32::MIN]).collect();
        for level in [Level::new(), Level::baseline()] {
            let mut ys = xs.clone();
            dispatch!(level, simd => sigmoid_in_place(simd, ys.as_chunks_mut().0));
            for (&x, y) in xs.iter().zip(ys) {
                let expected = 1.0 / (1.0 + f64::from(-x).exp());
                assert!((f64::from(y) - expected).abs() < 1e-6, "{x}: {y}");
            }
        }
    }
}
