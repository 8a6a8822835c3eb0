//! The trait that makes a Burn module a network, and the models that this program has.

use std::any::TypeId;
use std::sync::Arc;

use burn::module::Module;
use burn::tensor::Tensor;
use burn::tensor::backend::Backend;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tdlab_core::Options;
use tdlab_core::error::Invalid;
use tdlab_core::fault::Part;
use tdlab_core::registry::Kind;

use super::autodiff::AnyModel;
use super::models::{Mlp, Residual};
use super::{Activation, Head};

/// What a [`Model`] is asked to build.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct Shape {
    /// How many inputs a position has.
    pub inputs: usize,
    /// How many logits the model must give for it.
    pub outputs: usize,
    /// `network.hidden`, which a model may use as it likes.
    pub hidden: Vec<usize>,
    /// `network.activation`, likewise.
    pub activation: Activation,
    /// What the logits will mean.
    pub head: Head,
}

impl Shape {
    #[doc(hidden)]
    pub fn new(inputs: usize, hidden: Vec<usize>, activation: Activation, head: Head) -> Self {
        Self {
            inputs,
            outputs: head.outputs(),
            hidden,
            activation,
            head,
        }
    }

    /// How many numbers go into and come out of each layer of an `mlp`, the output layer included.
    #[doc(hidden)]
    pub fn layers(&self) -> Vec<(usize, usize)> {
        let widths = [&[self.inputs], &self.hidden[..], &[self.outputs]].concat();
        widths.windows(2).map(|pair| (pair[0], pair[1])).collect()
    }
}

/// A kind of network: it builds a Burn module, and maps a batch of inputs through it to logits.
///
/// The implementing struct holds the model's own settings. Its fields are the keys of
/// `network.options`, and its [`Default`] gives those that a file leaves out. `Lab::model` gives it
/// a name.
///
/// ```
/// use serde::{Deserialize, Serialize};
/// use tdlab::burn::nn::{Linear, LinearConfig};
/// use tdlab::burn::tensor::{Tensor, backend::Backend};
/// use tdlab::net::{Model, Shape};
///
/// #[derive(Default, Serialize, Deserialize)]
/// struct OneLayer {
///     bias: bool,
/// }
///
/// impl Model for OneLayer {
///     type Module<B: Backend> = Linear<B>;
///
///     fn init<B: Backend>(&self, shape: &Shape, device: &B::Device) -> Linear<B> {
///         LinearConfig::new(shape.inputs, shape.outputs).with_bias(self.bias).init(device)
///     }
///
///     fn forward<B: Backend>(&self, layer: &Linear<B>, inputs: Tensor<B, 2>) -> Tensor<B, 2> {
///         layer.forward(inputs)
///     }
/// }
///
/// tdlab::Lab::new().model::<OneLayer>("one-layer").install()?;
/// # Ok::<(), tdlab::Error>(())
/// ```
pub trait Model: Default + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The module. Its parameters are trained, and saved under their fields' names.
    type Module<B: Backend>: Module<B> + Sync + 'static;

    /// Builds the module with its initial weights. Burn's initialisers draw them from the run's
    /// seed.
    fn init<B: Backend>(&self, shape: &Shape, device: &B::Device) -> Self::Module<B>;

    /// From `[positions, inputs]` to the logits, `[positions, outputs]`.
    ///
    /// A position's logits must depend on its own inputs and the weights alone, in training as in
    /// play. That rules out dropout and batch normalisation, and a model that has them is refused.
    fn forward<B: Backend>(&self, module: &Self::Module<B>, inputs: Tensor<B, 2>) -> Tensor<B, 2>;

    /// Says what is wrong with the options or the shape, if anything is. It is asked before any
    /// training.
    fn check(&self, _shape: &Shape) -> Result<(), String> {
        Ok(())
    }
}

/// A model with its options set.
pub struct ConfiguredModel {
    pub model: Arc<dyn AnyModel>,
    /// With the defaults filled in.
    pub options: Options,
}

/// A [`Model`] under its name.
#[derive(Clone)]
pub struct ModelKind {
    pub name: &'static str,
    /// Whether this is the one model that the `cpu` device's kernels compute.
    pub has_kernels: bool,
    configure: fn(&Options, Part) -> Result<ConfiguredModel, Invalid>,
}

impl ModelKind {
    pub fn of<M: Model>(name: &'static str) -> Self {
        let configure = |options: &Options, part: Part| {
            let (model, options) = options.configure::<M>("network.options", part)?;
            Ok(ConfiguredModel {
                model: Arc::new(model),
                options,
            })
        };
        Self {
            name,
            has_kernels: TypeId::of::<M>() == TypeId::of::<Mlp>(),
            configure,
        }
    }

    pub fn part(&self) -> Part<'static> {
        Part {
            kind: "model",
            name: self.name,
        }
    }

    pub fn configure(&self, options: &Options) -> Result<ConfiguredModel, Invalid> {
        (self.configure)(options, self.part())
    }
}

impl Kind for ModelKind {
    const NOUN: &'static str = "model";

    fn built_in() -> Vec<Self> {
        vec![Self::of::<Mlp>(Mlp::NAME), Self::of::<Residual>("residual")]
    }

    fn name(&self) -> &str {
        self.name
    }
}
