//! Which of a program's results are its hidden units, for those who study a network.

use fearless_simd::Level;

use super::operation::{Slot, Values};
use super::steps::{AnyOperation, Program, Step};
use crate::kernels::blocks::{Block, LANES, floats};
use crate::kernels::function::Function;

/// A unit is saturated below this share of its steepest slope: a sigmoid outside 0.01 to 0.99, or
/// a tanh beyond ±0.98.
const SATURATED_SLOPE: f32 = 0.0396;

impl Step {
    /// The activation that it applies, with the slot of its arguments.
    fn hidden_units(&self) -> Option<(Function, Slot)> {
        let (function, sums) = match (self.activation, &self.operation) {
            // Its slope follows from its results, which have overwritten the arguments.
            (Some(function), _) => (function, self.out),
            (None, AnyOperation::Other(operation)) => operation.as_function()?,
            (None, _) => return None,
        };
        (self.out.is_learnt && function.is_activation()).then_some((function, sums))
    }
}

impl Program {
    /// Over the first activation's units, at all the positions of a forward pass.
    pub fn saturated_share(&self, level: Level, values: Values) -> Option<f64> {
        let mut steps = self.steps.iter().filter(|step| step.out != self.logits);
        let (units, (function, sums)) = steps.find_map(|it| Some((it.out, it.hidden_units()?)))?;
        let mut slopes = vec![Block([1.0; LANES]); values.of(units).len()];
        let ends = [values.of(sums), values.of(units)];
        function.apply_slope(level, ends, &mut slopes, units.columns);

        let steepest = if function == Function::Sigmoid {
            0.25
        } else {
            1.0
        };
        let is_saturated = |slope: &&f32| slope.abs() < SATURATED_SLOPE * steepest;
        let all = rows(&slopes, units).flatten();
        Some(all.clone().filter(is_saturated).count() as f64 / all.count() as f64)
    }

    /// For each position of a forward pass, what the last dense layer reads. A linear model has no
    /// such features, and nor has one that ends in a convolution.
    pub fn features(&self, values: Values) -> Option<Vec<Vec<f32>>> {
        let input = |step: &Step| match &step.operation {
            AnyOperation::Dense(dense) if dense.input.is_learnt => Some(dense.input),
            _ => None,
        };
        let slot = self.steps.iter().rev().find_map(input)?;
        (slot.rows == 1).then(|| rows(values.of(slot), slot).map(Vec::from).collect())
    }
}

/// Without their padding.
fn rows(blocks: &[Block], slot: Slot) -> impl Iterator<Item = &[f32]> + Clone {
    let padded = blocks.chunks_exact(slot.width);
    padded.map(move |row| &floats(row)[..slot.columns])
}
