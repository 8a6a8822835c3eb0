//! The functions that a program can apply to each of some numbers, and their slopes.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x16, mask32x16};

use super::blocks::{Block, LANES, clear_padding, each_block, floats, floats_mut};
use super::curves::{bounded_exp, clamp, erf, exp, log, mish_gate, sigmoid, softplus, tanh};
use super::dispatch::dispatch;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Function {
    /// `scale · x + shift`, rounded twice as in Burn.
    Affine {
        scale: f32,
        shift: f32,
    },
    /// `x` over this. Multiplying by its inverse would round otherwise, which a comparison can
    /// show.
    Quotient(f32),
    Square,
    Recip,
    Sqrt,
    Power(f32),
    Abs,
    Exp,
    Log,
    Erf,
    Sin,
    Cos,
    Trunc,
    Clamp {
        min: f32,
        max: f32,
    },
    /// 1 where `x` stands so to the number, and otherwise 0.
    Compare(Comparison, f32),
    Relu,
    /// With this slope below zero, which is positive.
    LeakyRelu(f32),
    Sigmoid,
    Tanh,
    Gelu,
    Silu,
    Softplus,
    Mish,
    /// With this limit of its size below zero, which is positive.
    Elu(f32),
    /// `above · x` from zero up, and otherwise `below · (eˣ − 1)`. Both are positive.
    Selu {
        above: f32,
        below: f32,
    },
    /// GELU's approximation by a tanh.
    TanhGelu,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Comparison {
    Below,
    AtMost,
    Equal,
    AtLeast,
    Above,
}

impl Function {
    pub const NEGATION: Self = Self::affine(-1.0, 0.0);

    pub const fn affine(scale: f32, shift: f32) -> Self {
        Self::Affine { scale, shift }
    }

    /// Whether it is one of those that hidden units usually have.
    pub fn is_activation(self) -> bool {
        use Function::*;
        matches!(
            self,
            Relu | LeakyRelu(_)
                | Sigmoid
                | Tanh
                | Gelu
                | TanhGelu
                | Silu
                | Softplus
                | Mish
                | Elu(_)
                | Selu { .. }
        )
    }

    /// Whether its slope follows from its result, which can then overwrite its argument.
    pub fn can_work_in_place(self) -> bool {
        matches!(
            self,
            Self::Relu
                | Self::LeakyRelu(_)
                | Self::Elu(_)
                | Self::Selu { .. }
                | Self::Sigmoid
                | Self::Tanh
        )
    }

    /// Whether its slope is zero everywhere.
    pub fn is_flat(self) -> bool {
        matches!(self, Self::Trunc | Self::Compare(..))
    }

    /// Whether a modest argument can give NaN or infinity, as its result or its slope.
    #[inline]
    pub fn can_give_nan(self) -> bool {
        match self {
            Self::Recip | Self::Sqrt | Self::Power(_) | Self::Exp | Self::Log => true,
            Self::Affine { scale, shift } => !(scale + shift).is_finite(),
            Self::Quotient(divisor) => !divisor.recip().is_finite(),
            _ => false,
        }
    }

    pub fn of_each(self, numbers: &[f32]) -> Vec<f32> {
        let mut row = vec![Block::default(); numbers.len().div_ceil(LANES)];
        floats_mut(&mut row)[..numbers.len()].copy_from_slice(numbers);
        self.apply(Level::baseline(), None, &mut row, numbers.len());
        floats(&row)[..numbers.len()].to_vec()
    }

    /// Sets `out`, which has rows of `columns` numbers, to this function of `input` or of itself.
    #[inline(never)]
    pub fn apply(self, level: Level, input: Option<&[Block]>, out: &mut [Block], columns: usize) {
        dispatch!(level, simd => self.apply_with(simd, input, out, columns));
    }

    #[inline(always)]
    pub fn apply_with<S: Simd>(
        self,
        simd: S,
        input: Option<&[Block]>,
        out: &mut [Block],
        columns: usize,
    ) {
        // Each function gets a loop of its own, with no branch in it.
        macro_rules! each {
            (|$x:ident| $y:expr) => {
                for (at, block) in out.iter_mut().enumerate() {
                    let $x = input.map_or(&*block, |input| &input[at]).load(simd);
                    block.store($y);
                }
            };
        }
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        match self {
            Self::Affine { scale, shift } => each!(|x| x * scale + shift),
            Self::Quotient(divisor) => each!(|x| x / divisor),
            Self::Square => each!(|x| x * x),
            Self::Recip => each!(|x| one / x),
            Self::Sqrt => each!(|x| x.sqrt()),
            Self::Power(power) => each!(|x| each_lane(x, &|x| x.powf(power))),
            Self::Abs => each!(|x| x.abs()),
            Self::Exp => each!(|x| exp(x)),
            Self::Log => each!(|x| log(x)),
            Self::Erf => each!(|x| erf(x)),
            Self::Sin => each!(|x| each_lane(x, &f32::sin)),
            Self::Cos => each!(|x| each_lane(x, &f32::cos)),
            Self::Trunc => each!(|x| x.trunc()),
            Self::Clamp { min, max } => each!(|x| clamp(x, min, max)),
            Self::Compare(how, to) => each!(|x| how.holds(x, to).select(one, zero)),
            Self::Relu => each!(|x| zero.max(x)),
            Self::LeakyRelu(slope) => each!(|x| x.simd_lt(0.0).select(x * slope, x)),
            Self::Sigmoid => each!(|x| sigmoid(x)),
            Self::Tanh => each!(|x| tanh(x)),
            Self::Gelu => each!(|x| x * erf(x * FRAC_1_SQRT_2).mul_add(0.5, 0.5)),
            Self::Silu => each!(|x| x * sigmoid(x)),
            Self::Selu { above, below } => each!(|x| x
                .simd_ge(0.0)
                .select(x * above, bounded_exp(x, 1.0).mul_sub(below, below))),
            Self::TanhGelu => {
                each!(|x| x * sigmoid(x * (x * x).mul_add(0.071_354_8, 1.595_769)))
            }
            Self::Softplus => each!(|x| softplus(x)),
            Self::Mish => each!(|x| x * mish_gate(x)),
            Self::Elu(size) => each!(|x| x
                .simd_gt(0.0)
                .select(x, bounded_exp(x, 1.0).mul_sub(size, size))),
        }
        clear_padding(simd, out, columns);
    }

    /// Multiplies `delta` by the slope where this function took `x` to `y`. At a kink, the slope is
    /// the one that Burn takes.
    #[inline(never)]
    pub fn apply_slope(
        self,
        level: Level,
        ends: [&[Block]; 2],
        delta: &mut [Block],
        columns: usize,
    ) {
        dispatch!(level, simd => self.apply_slope_with(simd, ends, delta, columns));
    }

    #[inline(always)]
    pub fn apply_slope_with<S: Simd>(
        self,
        simd: S,
        [x, y]: [&[Block]; 2],
        delta: &mut [Block],
        columns: usize,
    ) {
        macro_rules! slope {
            (|$at:ident| $slope:expr) => {
                each_block!(simd, delta, $at => delta * $slope)
            };
        }
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        match self {
            Self::Affine { scale, .. } => each_block!(simd, delta => delta * scale),
            Self::Quotient(divisor) => each_block!(simd, delta => delta / divisor),
            Self::Square => slope!(|x| x + x),
            Self::Recip => slope!(|y| -y * y),
            Self::Sqrt => slope!(|y| one / (y + y)),
            Self::Power(power) => slope!(|x| each_lane(x, &|x| power * x.powf(power - 1.0))),
            Self::Abs => slope!(|x| x.simd_eq(0.0).select(zero, one.copysign(x))),
            Self::Exp => slope!(|y| y),
            Self::Log => slope!(|x| one / x),
            Self::Erf => slope!(|x| exp(-x * x) * FRAC_2_SQRT_PI),
            Self::Sin => slope!(|x| each_lane(x, &f32::cos)),
            Self::Cos => slope!(|x| -each_lane(x, &f32::sin)),
            Self::Trunc | Self::Compare(..) => delta.fill(Block::default()),
            Self::Clamp { .. } => {
                each_block!(simd, delta, x, y => x.simd_eq(y).select(delta, zero))
            }
            Self::Relu => each_block!(simd, delta, y => y.simd_gt(0.0).select(delta, zero)),
            Self::LeakyRelu(slope) => slope!(|y| y.simd_lt(0.0).select(one * slope, one)),
            Self::Sigmoid => slope!(|y| (-y).mul_add(y, y)),
            Self::Tanh => slope!(|y| (-y).mul_add(y, 1.0)),
            Self::Selu { above, below } => {
                slope!(|y| y.simd_ge(0.0).select(one * above, y + below))
            }
            Self::Gelu | Self::TanhGelu => slope!(|x| gelu_slope(x)),
            Self::Silu => slope!(|x| silu_slope(x)),
            Self::Softplus => slope!(|x| sigmoid(x)),
            Self::Mish => slope!(|x| mish_slope(x)),
            Self::Elu(size) => slope!(|y| y.simd_gt(0.0).select(one, y + size)),
        }
        if self.can_give_nan() {
            clear_padding(simd, delta, columns);
        }
    }
}

impl Comparison {
    #[inline(always)]
    fn holds<S: Simd>(self, x: f32x16<S>, to: f32) -> mask32x16<S> {
        match self {
            Self::Below => x.simd_lt(to),
            Self::AtMost => x.simd_le(to),
            Self::Equal => x.simd_eq(to),
            Self::AtLeast => x.simd_ge(to),
            Self::Above => x.simd_gt(to),
        }
    }
}

/// For the functions that are too rare to have vector code.
#[inline(always)]
fn each_lane<S: Simd>(x: f32x16<S>, function: &dyn Fn(f32) -> f32) -> f32x16<S> {
    let mut block = Block::default();
    block.store(x);
    for number in &mut block.0 {
        *number = function(*number);
    }
    block.load(x.simd)
}

/// Burn takes the slope of GELU's approximation by a tanh, and every device must learn alike.
#[inline(always)]
fn gelu_slope<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let square = x * x;
    let t = tanh(x * square.mul_add(0.035_677_4, 0.797_885));
    let rise = x * square.mul_add(0.053_516_1, 0.398_942);
    rise.mul_add((-t).mul_add(t, 1.0), t.mul_add(0.5, 0.5))
}

#[inline(always)]
fn silu_slope<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let gate = sigmoid(x);
    x.mul_add((-gate).mul_add(gate, gate), gate)
}

#[inline(always)]
fn mish_slope<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let gate = mish_gate(x);
    (x * sigmoid(x)).mul_add((-gate).mul_add(gate, 1.0), gate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_curve_is_within_its_bound() {
        // The function, what it should be, and its error as a part of that and on top of it.
        type Case = (Function, fn(f64) -> f64, f64, f64);
        let cases: [Case; 6] = [
            (
                Function::Softplus,
                |x| x.max(0.0) + (-x.abs()).exp().ln_1p(),
                1e-6,
                3e-6,
            ),
            (Function::Sigmoid, |x| 1.0 / (1.0 + (-x).exp()), 0.0, 1e-6),
            (Function::Tanh, f64::tanh, 0.0, 2e-6),
            (Function::Exp, f64::exp, 1e-5, 1e-26),
            (Function::Log, f64::ln, 1e-6, 1e-7),
            (Function::Erf, statrs::function::erf::erf, 0.0, 2e-6),
        ];
        let usual = (-9999..9999).map(|i| i as f32 / 97.0);
        let unusual = [1e-30, f32::MAX, f32::MIN, f32::INFINITY, f32::NEG_INFINITY];
        let xs: Vec<f32> = usual.chain(unusual).collect();
        for (function, exact, part, extra) in cases {
            for (&x, y) in xs.iter().zip(function.of_each(&xs)) {
                let expected = exact(x.into());
                let is_close = (f64::from(y) - expected).abs() < part * expected.abs() + extra;
                let is_same = y == expected as f32 || y.is_nan() && expected.is_nan();
                assert!(is_close || is_same, "{function:?} of {x} is {y}");
            }
        }
    }

    #[test]
    fn no_activation_hides_a_nan() {
        use Function::*;
        let clamp = Clamp { min: 0.0, max: 1.0 };
        for function in [
            Relu,
            LeakyRelu(0.1),
            Sigmoid,
            Tanh,
            Gelu,
            Silu,
            Mish,
            Softplus,
            Elu(1.0),
            Exp,
            Log,
            Erf,
            clamp,
        ] {
            for level in [Level::new(), Level::baseline()] {
                let mut row = [Block([f32::NAN; LANES])];
                function.apply(level, None, &mut row, LANES);
                assert!(row[0].0[0].is_nan(), "{function:?}");
            }
        }
    }
}
