//! Adding arithmetic to a graph, with the usual sequences of Burn's small operations made one.
//!
//! A sequence that is missed here still gives the right logits, only more slowly.

use std::f32::consts::SQRT_2;
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use super::graph::{Graph, Id, Normalisation, Op, Product};
use crate::kernels::curves::SIGMOID_BOUND;
use crate::kernels::function::{Comparison, Function};
use crate::program::elementwise::Arithmetic;
use crate::program::reduce::Reduction;

const PLUS_ONE: Function = Function::affine(1.0, 1.0);
const EXP_MINUS_ONE: [Function; 2] = [Function::affine(1.0, -1.0), Function::Exp];

/// Or the negative of one.
fn is_power_of_two(number: f32) -> bool {
    number.is_normal() && number.to_bits() << 9 == 0
}

impl Graph {
    pub fn map(&mut self, function: Function, input: Id) -> Id {
        if function == Function::affine(1.0, 0.0) {
            return input;
        }
        if let Op::Constant(numbers) = &self.ops[input] {
            return self.constant(function.of_each(numbers));
        }
        if let Function::Quotient(divisor) = function
            && is_power_of_two(divisor)
        {
            return self.map(Function::affine(divisor.recip(), 0.0), input);
        }
        // Two become one only where that rounds alike.
        if let Function::Affine { scale, shift } = function
            && let Op::Map(Function::Affine { scale: a, shift: b }, x) = self.ops[input]
            && (is_power_of_two(scale) && (b == 0.0 || shift == 0.0)
                || is_power_of_two(a) && b == 0.0)
        {
            return self.map(Function::affine(scale * a, scale * b + shift), x);
        }
        let node = self.add(Op::Map(function, input), self.lens[input]);

        if let Some(x) = self.argument(node, &[Function::Log, PLUS_ONE, Function::Exp]) {
            return self.map(Function::Softplus, x);
        }
        // Burn's sigmoid is exp(−ln(1 + exp(−x))), and most people's is 1 / (1 + exp(−x)).
        let burns = self.argument(
            node,
            &[Function::Exp, Function::NEGATION, Function::Softplus],
        );
        if let Some(mut negated) =
            burns.or(self.argument(node, &[Function::Recip, PLUS_ONE, Function::Exp]))
        {
            if let Op::Map(Function::Clamp { min, max }, unclamped) = self.ops[negated]
                && max.min(-min) >= SIGMOID_BOUND
            {
                negated = unclamped;
            }
            let x = self.map(Function::NEGATION, negated);
            return self.map(Function::Sigmoid, x);
        }
        let tanh = [
            Function::affine(2.0, -1.0),
            Function::Sigmoid,
            Function::affine(2.0, 0.0),
        ];
        match self.argument(node, &tanh) {
            Some(x) => self.map(Function::Tanh, x),
            None => node,
        }
    }

    pub fn zip(&mut self, arithmetic: Arithmetic, left: Id, right: Id) -> Id {
        let known = match arithmetic {
            Arithmetic::Add => self
                .shifted(left, right)
                .or_else(|| self.shifted(right, left)),
            Arithmetic::Multiply => self.gated(left, right).or_else(|| self.gated(right, left)),
            Arithmetic::Divide => self.normalised(left, right),
            Arithmetic::Subtract => None,
        };
        known.unwrap_or_else(|| self.add(Op::Zip(arithmetic, left, right), self.lens[left]))
    }

    pub fn choose(&mut self, mask: Id, yes: Id, no: Id) -> Id {
        if let Some((selu, x)) = self.selu(mask, yes, no) {
            return self.map(selu, x);
        }
        match self.kinked(mask, yes, no) {
            Some(function) => self.map(function, no),
            None => self.add(Op::Choose { mask, yes, no }, self.lens[mask]),
        }
    }

    /// The `x` of a node that is `f(g(…x))`, for the functions `[f, g, …]`.
    fn argument(&self, mut node: Id, functions: &[Function]) -> Option<Id> {
        for expected in functions {
            node = match self.ops[node] {
                Op::Map(function, input) if function == *expected => input,
                _ => return None,
            };
        }
        Some(node)
    }

    /// A ReLU, a leaky one, an ELU, or a clamp.
    fn kinked(&self, mask: Id, yes: Id, x: Id) -> Option<Function> {
        let Op::Map(Function::Compare(comparison, bound), compared) = self.ops[mask] else {
            return None;
        };
        let is_bound =
            matches!(&self.ops[yes], Op::Constant(all) if all.iter().all(|&y| y == bound));
        let clamp = |min, max| Some(Function::Clamp { min, max });
        match (comparison, &self.ops[yes]) {
            _ if compared != x => None,
            (Comparison::AtMost, _) if is_bound && bound == 0.0 => Some(Function::Relu),
            (Comparison::Below, _) if is_bound => clamp(bound, f32::INFINITY),
            (Comparison::Above, _) if is_bound => clamp(f32::NEG_INFINITY, bound),
            (Comparison::Below, &Op::Map(Function::Affine { scale, shift: 0.0 }, scaled)) => {
                (scaled == x && bound == 0.0 && scale > 0.0).then_some(Function::LeakyRelu(scale))
            }
            (Comparison::AtMost, &Op::Map(Function::Affine { scale, shift }, exp)) => {
                let is_elu = shift == -scale && self.argument(exp, &[Function::Exp]) == Some(x)
                    || shift == 0.0 && self.argument(exp, &EXP_MINUS_ONE) == Some(x);
                (is_elu && bound == 0.0 && scale > 0.0).then_some(Function::Elu(scale))
            }
            _ => None,
        }
    }

    /// SELU, and its argument.
    fn selu(&self, mask: Id, yes: Id, no: Id) -> Option<(Function, Id)> {
        let x = self.argument(mask, &[Function::Compare(Comparison::AtLeast, 0.0)])?;
        let [(above, linear), (below, curved)] = [self.scaled(yes)?, self.scaled(no)?];
        let is_it = linear == x && self.argument(curved, &EXP_MINUS_ONE) == Some(x);
        is_it.then_some((Function::Selu { above, below }, x))
    }

    /// A positive factor, and the node that it multiplies.
    fn scaled(&self, node: Id) -> Option<(f32, Id)> {
        match self.ops[node] {
            Op::Map(Function::Affine { scale, shift: 0.0 }, x) if scale > 0.0 => Some((scale, x)),
            _ => None,
        }
    }

    /// Whether a gate is `1 + tanh(√(2/π) · (x + 0.044715 · x³))`.
    fn is_gate_of_tanh_gelu(&self, gate: Id, x: Id) -> bool {
        let scale = Function::affine((FRAC_2_SQRT_PI * FRAC_1_SQRT_2) as f32, 0.0);
        let sum = self.argument(gate, &[PLUS_ONE, Function::Tanh, scale]);
        let Some(&Op::Zip(Arithmetic::Add, first, term)) = sum.map(|sum| &self.ops[sum]) else {
            return false;
        };
        let cube = self.argument(term, &[Function::affine(0.044_715, 0.0)]);
        let Some(&Op::Zip(Arithmetic::Multiply, square, last)) = cube.map(|cube| &self.ops[cube])
        else {
            return false;
        };
        [
            Some(first),
            Some(last),
            self.argument(square, &[Function::Square]),
        ] == [Some(x); 3]
    }

    /// A product with its bias, or a normalisation with its shift.
    fn shifted(&mut self, x: Id, shift: Id) -> Option<Id> {
        let op = match self.ops[x] {
            Op::Product(product @ Product { bias: None, .. }) => Op::Product(Product {
                bias: Some(self.row_of_weights(shift, product.fan_out)?),
                ..product
            }),
            Op::Normalisation(plain @ Normalisation { shift: None, .. }) => {
                Op::Normalisation(Normalisation {
                    shift: Some(self.row_of_weights(shift, plain.columns)?),
                    ..plain
                })
            }
            _ => return None,
        };
        Some(self.add(op, self.lens[x]))
    }

    /// A square, SiLU, Mish, GELU, or a normalisation with its gain.
    fn gated(&mut self, x: Id, gate: Id) -> Option<Id> {
        let twice_the_normal_distribution = [PLUS_ONE, Function::Erf, Function::Quotient(SQRT_2)];
        if gate == x {
            Some(self.map(Function::Square, x))
        } else if self.argument(gate, &[Function::Sigmoid]) == Some(x) {
            Some(self.map(Function::Silu, x))
        } else if self.argument(gate, &[Function::Tanh, Function::Softplus]) == Some(x) {
            Some(self.map(Function::Mish, x))
        } else if self.argument(gate, &twice_the_normal_distribution) == Some(x) {
            let gelu = self.map(Function::Gelu, x);
            Some(self.map(Function::affine(2.0, 0.0), gelu))
        } else if self.is_gate_of_tanh_gelu(gate, x) {
            let gelu = self.map(Function::TanhGelu, x);
            Some(self.map(Function::affine(2.0, 0.0), gelu))
        } else if let Op::Normalisation(plain) = self.ops[x]
            && (plain.gain, plain.shift) == (None, None)
        {
            let gain = Some(self.row_of_weights(gate, plain.columns)?);
            Some(self.add(
                Op::Normalisation(Normalisation { gain, ..plain }),
                self.lens[x],
            ))
        } else {
            None
        }
    }

    /// `x / √(mean(x²) + ε)`, where `x` may have had its mean taken away.
    fn normalised(&mut self, x: Id, divisor: Id) -> Option<Id> {
        let (root, columns) = self.one_for_each_row(divisor)?;
        let radicand = self.argument(root, &[Function::Sqrt])?;
        let Op::Map(
            Function::Affine {
                scale: 1.0,
                shift: epsilon,
            },
            mean,
        ) = self.ops[radicand]
        else {
            return None;
        };
        let square = self.averaged(mean, columns)?;
        if self.argument(square, &[Function::Square]) != Some(x) || epsilon <= 0.0 {
            return None;
        }
        let uncentred = self.uncentred(x, columns);
        let normalisation = Normalisation {
            input: uncentred.unwrap_or(x),
            columns,
            is_centred: uncentred.is_some(),
            epsilon,
            gain: None,
            shift: None,
        };
        Some(self.add(Op::Normalisation(normalisation), self.lens[x]))
    }

    /// The `x` of `x − mean(x)`.
    fn uncentred(&self, node: Id, columns: usize) -> Option<Id> {
        let Op::Zip(Arithmetic::Subtract, x, means) = self.ops[node] else {
            return None;
        };
        let (mean, spread_over) = self.one_for_each_row(means)?;
        (spread_over == columns && self.averaged(mean, columns) == Some(x)).then_some(x)
    }

    /// The `x` of `mean(x)`, over rows of so many columns.
    fn averaged(&self, node: Id, expected: usize) -> Option<Id> {
        match self.ops[node] {
            Op::Reduce {
                reduction: Reduction::Mean,
                input,
                columns,
            } if columns == expected => Some(input),
            _ => None,
        }
    }

    /// If each row repeats one number: the node of those numbers, and the length of a row.
    fn one_for_each_row(&self, node: Id) -> Option<(Id, usize)> {
        let Op::Gather(elements) = &self.ops[node] else {
            return None;
        };
        let columns = elements.len() / self.lens[elements[0].node()];
        let source = self.source(elements, |at| at / columns.max(1))?;
        (columns * self.lens[source] == elements.len()).then_some((source, columns))
    }

    /// If every row of so many columns is one and the same tensor or constant, that.
    fn row_of_weights(&self, node: Id, columns: usize) -> Option<Id> {
        let row = match &self.ops[node] {
            Op::Gather(elements) => self.source(elements, |at| at % columns)?,
            _ => node,
        };
        (self.is_weights(row) && self.lens[row] == columns).then_some(row)
    }
}
