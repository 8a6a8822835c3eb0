//! The trait that makes a Burn module a network.

use burn::module::Module;
use burn::tensor::Tensor;
use burn::tensor::backend::Backend;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tdlab_core::Stream;

use crate::Shape;

/// A kind of network: it builds a Burn module, and maps a batch of inputs through it to logits.
///
/// The implementing struct holds the model's own settings. Its fields are the keys of
/// `network.options`, and its [`Default`] gives those that a file leaves out. `Lab::model` gives it
/// a name, and `docs/extending.md` has an example.
pub trait Model: Default + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The module. Its parameters are trained, and saved under their fields' names.
    type Module<B: Backend>: Module<B> + Sync + 'static;

    /// Builds the module with its initial weights. Burn's initialisers draw them from the run's
    /// seed.
    fn init<B: Backend>(&self, shape: &Shape, device: &B::Device) -> Self::Module<B>;

    /// May change each tensor's first weights after [`Model::init`], as plain numbers. It is called
    /// for the tensors in order, with one stream of random numbers from the run's seed.
    fn redraw(&self, _shape: &Shape, _tensor: FirstWeights, _stream: &mut Stream) {}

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

/// One of a module's tensors, for [`Model::redraw`].
#[non_exhaustive]
pub struct FirstWeights<'a> {
    /// The path to its field, such as `layers.0.weight`.
    pub name: &'a str,
    /// Its size each way. A `Linear` layer's weights are `[inputs, outputs]`.
    pub dims: &'a [usize],
    /// Its numbers, with the last dimension going fastest.
    pub values: &'a mut [f32],
}
