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
    pub repeats_learnt_numbers: bool,
    pub trace: Result<Trace, Obstacle>,
}

impl Traced {
    /// A fault is only an obstacle here. If it is the model's own, it shows on ndarray too.
    pub fn of(model: &Arc<dyn AnyModel>, shape: &Shape, part: Part) -> Self {
        let mut parameters = 0;
        let run = || {
            let module = model.clone().on_tracer(shape);
            let mut given = Vec::new();
            for (info, _) in module.tensors() {
                parameters += info.len();
                given.push(Trace::given(&info.dims));
            }
            let (module, reads) = (module.with_tensors(given), Trace::reads_so_far());
            let logits = module.logits(typed(Trace::given(&[1, shape.inputs])), shape, part);
            Ok((logits.into_primitive().tensor().into_ir(), reads))
        };
        let outcome = fault::catch_all(|message| message, run);
        let mut trace = Trace::take();
        let repeats_learnt_numbers = trace.repeats_learnt_numbers();
        let trace = match outcome {
            Ok((logits, reads)) if reads == trace.reads => {
                trace.logits = Some(logits);
                Ok(trace)
            }
            Ok(_) => Err("reads a tensor's numbers in `forward`, as `into_data` does".into()),
            Err(fault) => Err(format!("cannot be traced: {fault}")),
        };
        Self {
            parameters,
            repeats_learnt_numbers,
            trace,
        }
    }
}
