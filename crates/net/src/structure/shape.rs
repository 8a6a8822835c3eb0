//! What a model is asked to build, and the tensors that it answers with.

use serde::{Deserialize, Serialize};

use crate::Head;

/// What the hidden units compute from their weighted sums.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Activation {
    /// `1 / (1 + exp(-x))`.
    Sigmoid,
    /// `max(x, 0)`.
    Relu,
    /// The hyperbolic tangent, from −1 to 1.
    Tanh,
}

/// What a [`Model`](crate::Model) is asked to build.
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
    /// How many numbers go into and come out of each layer of an `mlp`, the output layer included.
    #[doc(hidden)]
    pub fn layers(&self) -> Vec<(usize, usize)> {
        let widths = [&[self.inputs], &self.hidden[..], &[self.outputs]].concat();
        widths.windows(2).map(|pair| (pair[0], pair[1])).collect()
    }
}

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
