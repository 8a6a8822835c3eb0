//! A program: its steps, run forwards for the logits and backwards for their gradient.

use std::sync::Arc;

use super::operation::{Batch, Context, Deltas, Operation, Scratch, Slot, Stores, Values, Window};
use crate::kernels::blocks::Block;
use crate::kernels::function::Function;
use crate::vectors::layout::Layout;
use crate::{Activation, Place, Vector};

pub struct Step {
    pub operation: Box<dyn Operation>,
    pub out: Slot,
    /// It overwrites the operation's results.
    pub activation: Option<Function>,
    /// As the operation says.
    pub is_sparse: bool,
}

pub struct Program {
    /// Each reads only the results of earlier ones.
    pub steps: Vec<Step>,
    pub logits: Slot,
    /// How many blocks the results of one position take.
    pub blocks: usize,
    pub layout: Arc<Layout>,
    /// The trained biases of the layers that ReLUs follow.
    pub relu_biases: Vec<Place>,
    /// Whether modest weights can give NaN or infinity, as they can with a logarithm.
    pub is_partial: bool,
    /// Whether it is one sigmoid layer and the logits. A rough sigmoid then ranks moves well enough,
    /// where further steps could magnify its error.
    pub ranks_roughly: bool,
    pub dense_layers: Option<DenseLayers>,
}

/// A program that is nothing but dense layers with one activation between them, all trained. The
/// GPU's own kernels know only these.
#[derive(Clone, PartialEq, Debug)]
pub struct DenseLayers {
    pub hidden: Vec<usize>,
    pub activation: Activation,
    /// For each layer, the numbers of its weights and its biases among the module's tensors.
    pub tensors: Vec<[usize; 2]>,
}

impl Program {
    /// Fills in only the sums of the sparse inputs, for one position: the start that a decision's
    /// moves share.
    #[inline]
    pub fn share(&self, batch: &Batch, weights: Stores, sums: &mut [Block], scratch: &mut Scratch) {
        for step in self.steps.iter().filter(|step| step.is_sparse) {
            step.run(batch, weights, sums, scratch);
        }
    }

    /// Fills in `values`, which has room for all the positions' results.
    #[inline]
    pub fn forward(
        &self,
        batch: &Batch,
        weights: Stores,
        values: &mut [Block],
        scratch: &mut Scratch,
    ) {
        for step in &self.steps {
            let out = step.run(batch, weights, values, scratch);
            if let Some(activation) = step.activation
                && !batch.is_rough
            {
                activation.apply(batch.level, None, out, step.out.columns);
            }
        }
    }

    /// Fills in `deltas`, which are zero but for those of the logits.
    #[inline]
    pub fn backward(
        &self,
        batch: &Batch,
        weights: Stores,
        values: Values,
        deltas: &mut [Block],
        scratch: &mut Scratch,
    ) {
        let window = Window::whole(batch.positions.len());
        for step in self.steps.iter().rev().filter(|step| step.out.is_learnt) {
            let (out, own) = (step.out, window.of(step.out));
            let (blocks, delta) = deltas[..own.end].split_at_mut(own.start);
            if let Some(activation) = step.activation {
                activation.apply_slope(batch.level, [values.of(out); 2], delta, out.columns);
            }
            if !step.is_sparse {
                let context = &mut Context {
                    batch,
                    values,
                    out,
                    scratch,
                };
                step.operation
                    .backward(context, weights, delta, Deltas { blocks, window });
            }
        }
    }

    /// `target ← target + factor · gradient`, summed over the positions.
    #[inline]
    pub fn add_gradient(
        &self,
        batch: &Batch,
        [values, deltas]: [Values; 2],
        factor: f32,
        target: &mut Vector,
        scratch: &mut Scratch,
    ) {
        let factor = factor / target.scale;
        for step in self.steps.iter().filter(|step| step.out.is_learnt) {
            let out = step.out;
            let context = &mut Context {
                batch,
                values,
                out,
                scratch,
            };
            step.operation
                .add_gradient(context, deltas.of(out), factor, target);
        }
        target.note_change();
    }
}

impl Step {
    /// Runs the operation, and gives its results.
    #[inline(always)]
    fn run<'v>(
        &self,
        batch: &Batch,
        weights: Stores,
        values: &'v mut [Block],
        scratch: &mut Scratch,
    ) -> &'v mut [Block] {
        let window = Window::whole(batch.positions.len());
        let own = window.of(self.out);
        let (blocks, out) = values[..own.end].split_at_mut(own.start);
        let context = &mut Context {
            batch,
            values: Values { blocks, window },
            out: self.out,
            scratch,
        };
        self.operation.forward(context, weights, out);
        out
    }
}
