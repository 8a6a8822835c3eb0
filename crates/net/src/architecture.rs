//! A network without its numbers: the model, and the names and sizes of its tensors.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use tdlab_core::Options;
use tdlab_core::error::Invalid;
use tdlab_core::registry::Kind;

use super::autodiff::AnyModel;
use super::model::ConfiguredModel;
use super::{Layout, ModelKind, NetworkConfig, Shape, autodiff};

const MAX_INPUTS: usize = 1 << 20;
/// Keeps a checkpoint within the size that can be read back.
const MAX_PARAMETERS: usize = 400_000_000;

#[derive(Clone, PartialEq, Debug)]
pub struct TensorInfo {
    /// The path to its field in the module, such as `layers.0.weight`.
    pub name: String,
    pub dims: Vec<usize>,
    /// False for a parameter that the module has frozen.
    pub is_trained: bool,
}

impl TensorInfo {
    pub fn len(&self) -> usize {
        self.dims.iter().product()
    }
}

pub struct Architecture {
    pub shape: Shape,
    pub kind: ModelKind,
    /// With the defaults filled in.
    pub options: Options,
    pub(super) model: Arc<dyn AnyModel>,
    /// In the module's order.
    pub tensors: Vec<TensorInfo>,
}

impl Architecture {
    /// Checks the settings, and that the model behaves.
    pub fn new(config: &NetworkConfig, inputs: usize) -> Result<Arc<Self>, Invalid> {
        config.check()?;
        if !(1..=MAX_INPUTS).contains(&inputs) {
            let problem = format!(
                "is `{}`, which has {inputs} inputs; it needs 1 to {MAX_INPUTS}",
                config.inputs
            );
            return Err(Invalid::new("network.inputs", problem));
        }
        let kind = ModelKind::find("network.model", &config.model)?;
        let ConfiguredModel { model, options } = kind.configure(&config.options)?;
        let shape = Shape::new(
            inputs,
            config.hidden.clone(),
            config.activation,
            config.outputs,
        );

        let part = kind.part();
        let tensors = part.vet("network.model", || {
            if let Err(problem) = model.check(&shape) {
                part.fail(format!("refuses its settings: {problem}"));
            }
            if kind.has_kernels {
                dense_layers(&shape)
            } else {
                autodiff::examine(&model, &shape, part)
            }
        })?;
        let architecture = Self {
            shape,
            kind,
            options,
            model,
            tensors,
        };
        let parameters = architecture.parameters();
        if parameters > MAX_PARAMETERS {
            let problem = format!(
                "has {parameters} parameters with these settings, and may have {MAX_PARAMETERS}"
            );
            return Err(Invalid::new("network.model", problem));
        }
        Ok(Arc::new(architecture))
    }

    pub fn parameters(&self) -> usize {
        self.tensors.iter().map(TensorInfo::len).sum()
    }

    /// Whether it trains a matrix of weights besides its first and its last.
    pub fn has_inner_weights(&self) -> bool {
        !Layout::end_to_end(self).inner_weights.is_empty()
    }

    /// Each tensor, with its place among all the network's numbers.
    pub fn places(&self) -> impl Iterator<Item = (&TensorInfo, Range<usize>)> {
        let mut end = 0;
        self.tensors.iter().map(move |tensor| {
            end += tensor.len();
            (tensor, end - tensor.len()..end)
        })
    }
}

/// An `mlp`'s tensors are known without building it, which keeps the planning of a large sweep
/// quick.
fn dense_layers(shape: &Shape) -> Vec<TensorInfo> {
    let mut tensors = Vec::new();
    for (depth, (fan_in, fan_out)) in shape.layers().into_iter().enumerate() {
        for (field, dims) in [("weight", vec![fan_in, fan_out]), ("bias", vec![fan_out])] {
            tensors.push(TensorInfo {
                name: format!("layers.{depth}.{field}"),
                dims,
                is_trained: true,
            });
        }
    }
    tensors
}

impl PartialEq for Architecture {
    fn eq(&self, other: &Self) -> bool {
        self.shape == other.shape
            && self.kind.name == other.kind.name
            && self.options == other.options
    }
}

impl fmt::Debug for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?} {:?}", self.kind.name, self.shape, self.options)
    }
}
