//! A program: its steps, run forwards for the logits and backwards for their gradient.

use std::sync::Arc;

use fearless_simd::Simd;
use tdlab_core::game::Positions;

use super::dense::Dense;
use super::operation::{Batch, Context, Deltas, Operation, Scratch, Slot, Stores, Values, Window};
use super::sparse::Sparse;
use crate::kernels::blocks::{Block, Rows};
use crate::kernels::function::Function;
use crate::vectors::layout::Layout;
use crate::{Activation, Place, Vector};

/// Every network has products, and a small one has little else. So they are compiled into the loops
/// over the steps, and only the other operations are called.
pub enum AnyOperation {
    Sparse(Sparse),
    Dense(Dense),
    Other(Box<dyn Operation>),
}

pub struct Step {
    pub operation: AnyOperation,
    pub out: Slot,
    /// It overwrites the operation's results.
    pub activation: Option<Function>,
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
    pub can_give_nan: bool,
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
    /// Whether it is one sigmoid layer and the logits. A rough sigmoid then ranks moves well
    /// enough, where further steps could magnify its error.
    #[inline]
    pub fn ranks_roughly(&self) -> bool {
        let [first, last] = &self.steps[..] else {
            return false;
        };
        matches!(&first.operation, AnyOperation::Sparse(sparse) if sparse.is_plain())
            && matches!(last.operation, AnyOperation::Dense(_))
            && (first.activation, last.activation) == (Some(Function::Sigmoid), None)
            && self.logits == last.out
    }

    /// Fills in only the sums of the sparse inputs, for one position: the start that a decision's
    /// moves share.
    #[inline(always)]
    pub fn share<S: Simd>(&self, simd: S, batch: Batch, weights: Stores, sums: &mut [Block]) {
        for step in &self.steps {
            if let AnyOperation::Sparse(sparse) = &step.operation {
                let out = &mut sums[Window::whole(1).of(step.out)];
                sparse.forward(simd, batch, &step.out, weights, out);
            }
        }
    }

    /// Fills in `values`, which has room for all the positions' results.
    #[inline(always)]
    pub fn forward<S: Simd>(
        &self,
        simd: S,
        batch: Batch,
        weights: Stores,
        values: &mut [Block],
        scratch: &mut Scratch,
    ) {
        let (level, window) = (simd.level(), Window::whole(batch.positions.len()));
        for step in &self.steps {
            let own = window.of(step.out);
            let (blocks, out) = values[..own.end].split_at_mut(own.start);
            let context = Context {
                level,
                values: Values { blocks, window },
                out: &step.out,
            };
            match &step.operation {
                AnyOperation::Sparse(it) => it.forward(simd, batch, &step.out, weights, out),
                AnyOperation::Dense(it) => it.forward(simd, context, weights, out, scratch),
                AnyOperation::Other(it) => it.forward(context, weights, out),
            }
            if let Some(activation) = step.activation
                && !batch.is_rough
            {
                // Only the commonest is compiled into this loop, which keeps it small.
                match activation {
                    Function::Sigmoid => {
                        Function::Sigmoid.apply_with(simd, None, out, step.out.columns)
                    }
                    _ => activation.apply(level, None, out, step.out.columns),
                }
            }
        }
    }

    /// Fills in `deltas`, which are zero but for those of the logits.
    #[inline(always)]
    pub fn backward<S: Simd>(
        &self,
        simd: S,
        weights: Stores,
        values: Values,
        deltas: &mut [Block],
        scratch: &mut Scratch,
    ) {
        let (level, window) = (simd.level(), Window::whole(values.window.count));
        for step in self.steps.iter().rev() {
            let (out, own) = (&step.out, window.of(step.out));
            if !out.is_learnt {
                continue;
            }
            let (blocks, delta) = deltas[..own.end].split_at_mut(own.start);
            if let Some(activation) = step.activation {
                let ends = [values.of(*out); 2];
                match activation {
                    Function::Sigmoid => {
                        Function::Sigmoid.apply_slope_with(simd, ends, delta, out.columns)
                    }
                    _ => activation.apply_slope(level, ends, delta, out.columns),
                }
            }
            let (context, deltas) = (Context { level, values, out }, Deltas { blocks, window });
            match &step.operation {
                AnyOperation::Sparse(_) => {}
                AnyOperation::Dense(it) => {
                    it.backward(simd, context, weights, delta, deltas, scratch)
                }
                AnyOperation::Other(it) => it.backward(context, weights, delta, deltas),
            }
        }
    }

    /// `target ← target + factor · gradient`, summed over the positions.
    #[inline(always)]
    pub fn add_gradient<S: Simd>(
        &self,
        simd: S,
        positions: Positions,
        [values, deltas]: [Values; 2],
        factor: f32,
        target: &mut Vector,
        scratch: &mut Scratch,
    ) {
        let (level, factor) = (simd.level(), factor / target.scale);
        for step in &self.steps {
            if !step.out.is_learnt {
                continue;
            }
            let (context, delta) = (
                Context {
                    level,
                    values,
                    out: &step.out,
                },
                deltas.of(step.out),
            );
            match &step.operation {
                AnyOperation::Sparse(it) => {
                    let deltas = Rows::new(delta, step.out.blocks());
                    it.add_gradient(simd, positions, deltas, factor, target, scratch);
                }
                AnyOperation::Dense(it) => {
                    it.add_gradient(simd, context, delta, factor, target, scratch)
                }
                AnyOperation::Other(it) => it.add_gradient(context, delta, factor, target),
            }
        }
        target.note_change();
    }
}

impl<O: Operation + 'static> From<O> for AnyOperation {
    fn from(operation: O) -> Self {
        Self::Other(Box::new(operation))
    }
}
