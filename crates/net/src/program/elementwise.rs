//! Operations on each number apart. Their operands are laid out like their results.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::operation::{Context, Deltas, Operation, Slot, Stores};
use crate::kernels::blocks::{Block, clear_padding, each_block};
use crate::kernels::dispatch::dispatch;
use crate::kernels::function::Function;

pub struct Map {
    pub function: Function,
    pub input: Slot,
}

impl Operation for Map {
    fn forward(&self, context: Context, _: Stores, out: &mut [Block]) {
        let (level, input) = (context.level, context.values.of(self.input));
        self.function
            .apply(level, Some(input), out, self.input.columns);
    }

    fn backward(&self, context: Context, _: Stores, delta: &mut [Block], mut deltas: Deltas) {
        let (level, values) = (context.level, context.values);
        let ends = [values.of(self.input), values.of(*context.out)];
        let below = deltas.of(self.input);
        self.function
            .apply_slope(level, ends, delta, self.input.columns);
        dispatch!(level, simd => each_block!(simd, below, delta => below + delta));
    }

    fn as_function(&self) -> Option<(Function, Slot)> {
        Some((self.function, self.input))
    }
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
}

pub struct Zip {
    pub arithmetic: Arithmetic,
    pub left: Slot,
    pub right: Slot,
}

impl Operation for Zip {
    fn forward(&self, context: Context, _: Stores, out: &mut [Block]) {
        let (a, b) = (context.values.of(self.left), context.values.of(self.right));
        dispatch!(context.level, simd => match self.arithmetic {
            Arithmetic::Add => each_block!(simd, out, a, b => a + b),
            Arithmetic::Subtract => each_block!(simd, out, a, b => a - b),
            Arithmetic::Multiply => each_block!(simd, out, a, b => a * b),
            Arithmetic::Divide => {
                each_block!(simd, out, a, b => a / b);
                clear_padding(simd, out, self.left.columns);
            }
        });
    }

    fn backward(&self, context: Context, _: Stores, delta: &mut [Block], mut deltas: Deltas) {
        let values = context.values;
        let (a, b, y) = (
            values.of(self.left),
            values.of(self.right),
            values.of(*context.out),
        );
        dispatch!(context.level, simd => {
            if self.arithmetic == Arithmetic::Divide {
                each_block!(simd, delta, b => delta / b);
                clear_padding(simd, delta, self.left.columns);
            }
            let left = deltas.of(self.left);
            match self.arithmetic {
                Arithmetic::Multiply => each_block!(simd, left, delta, b => delta.mul_add(b, left)),
                _ => each_block!(simd, left, delta => left + delta),
            }
            let right = deltas.of(self.right);
            match self.arithmetic {
                Arithmetic::Add => each_block!(simd, right, delta => right + delta),
                Arithmetic::Subtract => each_block!(simd, right, delta => right - delta),
                Arithmetic::Multiply => each_block!(simd, right, delta, a => delta.mul_add(a, right)),
                Arithmetic::Divide => each_block!(simd, right, delta, y => right - delta * y),
            }
        });
    }
}

/// `yes` where the mask is 1, and `no` where it is 0.
pub struct Choose {
    pub mask: Slot,
    pub yes: Slot,
    pub no: Slot,
}

impl Operation for Choose {
    fn forward(&self, context: Context, _: Stores, out: &mut [Block]) {
        let [mask, yes, no] = [self.mask, self.yes, self.no].map(|slot| context.values.of(slot));
        dispatch!(context.level, simd => {
            each_block!(simd, out, mask, yes, no => mask.simd_gt(0.0).select(yes, no));
        });
    }

    fn backward(&self, context: Context, _: Stores, delta: &mut [Block], mut deltas: Deltas) {
        let mask = context.values.of(self.mask);
        dispatch!(context.level, simd => {
            let zero = f32x16::splat(simd, 0.0);
            let yes = deltas.of(self.yes);
            each_block!(simd, yes, mask, delta => yes + mask.simd_gt(0.0).select(delta, zero));
            let no = deltas.of(self.no);
            each_block!(simd, no, mask, delta => no + mask.simd_gt(0.0).select(zero, delta));
        });
    }
}
