//! From a Burn module to a program for the `cpu` device.
//!
//! 1. `tracer` is a Burn backend that does no arithmetic, and notes what `forward` asks of it.
//! 2. `translation` turns those notes into a `graph`. `view` does away with slices and reshapes,
//!    and `idioms` recognises such things as a sigmoid among Burn's small operations.
//! 3. `lowering` lays the graph out in memory, as steps.
//!
//! The trace is of one position. A model's logits may depend on no other, so the same steps serve a
//! batch of any size.

pub mod graph;
mod idioms;
mod layers;
mod lowering;
pub mod tracer;
mod translation;
mod view;

use crate::program::steps::Program;
use crate::structure::shape::TensorInfo;

/// Why a model cannot have the kernels. It completes a sentence that starts with the model.
pub type Obstacle = String;

pub fn compile(trace: &tracer::Trace, tensors: &[TensorInfo]) -> Result<Program, Obstacle> {
    let (graph, logits) = translation::translate(trace)?;
    lowering::lower(&graph, logits, tensors)
}
