//! Running a model's `init` and `forward` on the backend that only takes notes.

use std::sync::Arc;

use tdlab_core::fault::{self, Part};

use super::any_module::AnyModel;
use super::transfer::typed;
use crate::Shape;
use crate::tracing::Obstacle;
use crate::tracing::tracer::Trace;

pub struct Traced {
    /// Zero if not even `init` could be traced.
    pub parameters: usize,
    pub trace: Trace,
    /// Why the trace cannot stand for the module, if it cannot.
    pub obstacle: Option<Obstacle>,
}

impl Traced {
    /// A fault is only an obstacle here. If it is the model's own, it shows on ndarray too.
    pub fn of(model: &Arc<dyn AnyModel>, shape: &Shape, part: Part, positions: usize) -> Self {
        let mut parameters = 0;
        let run = || {
            let module = model.clone().on_tracer(shape);
            let mut given = Vec::new();
            for (info, _) in module.tensors() {
                parameters += info.len();
                given.push(Trace::given(&info.dims));
            }
            let (module, reads) = (module.with_tensors(given), Trace::reads_so_far());
            let inputs = typed(Trace::given(&[positions, shape.inputs]));
            let logits = module.logits(inputs, shape, part);
            Ok((logits.into_primitive().tensor().into_ir(), reads))
        };
        let outcome = fault::catch_all(|message| message, run);
        let mut trace = Trace::take();
        let obstacle = match outcome {
            Ok((logits, reads)) => {
                trace.logits = Some(logits);
                let obstacle = "reads a tensor's numbers in `forward`, as `into_data` does";
                (trace.reads > reads).then(|| obstacle.into())
            }
            Err(fault) => Some(format!("cannot be traced: {fault}")),
        };
        Self {
            parameters,
            trace,
            obstacle,
        }
    }
}
