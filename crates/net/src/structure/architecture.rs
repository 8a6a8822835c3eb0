//! A network without its numbers: the model, and the names and sizes of its tensors.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use burn_ndarray::NdArray;
use tdlab_core::Options;
use tdlab_core::error::Invalid;
use tdlab_core::registry::Kind;

use super::model_kind::ConfiguredModel;
use super::shape::TensorInfo;
use crate::autodiff::{AnyModel, Modules, examine};
use crate::{ModelKind, NetworkConfig, Shape};

const MAX_INPUTS: usize = 1 << 20;
/// Keeps a checkpoint within the size that can be read back.
const MAX_PARAMETERS: usize = 400_000_000;

pub struct Architecture {
    pub shape: Shape,
    pub kind: ModelKind,
    /// With the defaults filled in.
    pub options: Options,
    pub(crate) model: Arc<dyn AnyModel>,
    /// In the module's order.
    pub tensors: Vec<TensorInfo>,
}

impl Architecture {
    /// Checks the settings, and that the model behaves.
    pub fn new(config: &NetworkConfig, inputs: usize) -> Result<Arc<Self>, Invalid> {
        config.check()?;
        if !(1..=MAX_INPUTS).contains(&inputs) {
            let name = &config.inputs;
            let problem =
                format!("is `{name}`, which has {inputs} inputs; it needs 1 to {MAX_INPUTS}");
            return Err(Invalid::new("network.inputs", problem));
        }
        let kind = ModelKind::find("network.model", &config.model)?;
        let ConfiguredModel { model, options } = kind.configure(&config.options)?;
        let shape = Shape {
            inputs,
            outputs: config.outputs.outputs(),
            hidden: config.hidden.clone(),
            activation: config.activation,
            head: config.outputs,
        };

        let part = kind.part();
        let tensors = part.vet("network.model", || {
            if let Err(problem) = model.check(&shape) {
                part.fail(format!("refuses its settings: {problem}"));
            }
            if kind.has_kernels {
                dense_layers(&shape)
            } else {
                examine(&model, &shape, part)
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
        let is_matrix = |tensor: &&TensorInfo| tensor.is_trained && tensor.dims.len() == 2;
        self.tensors.iter().filter(is_matrix).count() > 2
    }

    /// Builds its module on the processor, with first weights that Burn draws from this seed.
    pub(crate) fn on_ndarray(&self, seed: u64) -> Modules<NdArray> {
        let model = self.model.clone();
        self.kind
            .part()
            .call(|| model.on_ndarray(&self.shape, seed))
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
