//! A network's numbers in plain memory, the form in which they pass between devices and files.

use std::sync::Arc;

use burn_ndarray::NdArray;
use tdlab_core::random::{Purpose, Stream};

use crate::autodiff::transfer::numbers_of;
use crate::{Architecture, Shape};

const INITIAL_RANGE: f64 = 0.1;

/// One number for each parameter: the weights themselves, their running mean, or one of Adam's
/// moments.
#[derive(Clone, PartialEq, Debug)]
pub struct Weights {
    pub architecture: Arc<Architecture>,
    /// The tensors end to end. In an `mlp`, each layer has a row for each of its inputs and then a
    /// row of biases.
    pub values: Vec<f32>,
}

impl Weights {
    pub fn new(architecture: &Arc<Architecture>, values: Vec<f32>) -> Self {
        Self {
            architecture: architecture.clone(),
            values,
        }
    }

    pub fn zeros(architecture: &Arc<Architecture>) -> Self {
        Self::new(architecture, vec![0.0; architecture.parameters()])
    }

    /// The same on every device.
    pub fn initial(architecture: &Arc<Architecture>, seed: u64) -> Self {
        if architecture.kind.has_kernels {
            return Self::new(
                architecture,
                initial_dense_layers(&architecture.shape, seed),
            );
        }
        let seed = Stream::derive_seed(seed, Purpose::InitialWeights, 0);
        let mut weights = Self::new(architecture, Vec::new());
        for (_, tensor) in architecture.on_ndarray(seed).for_play.tensors() {
            weights.values.extend(numbers_of::<NdArray>(tensor));
        }
        if weights.values.len() != architecture.parameters() || !weights.is_finite() {
            let problem = "starts with weights that are NaN or infinite, or whose number varies";
            architecture.kind.part().fail(problem);
        }
        weights
    }

    /// `self + factor · other`.
    pub fn plus(&self, factor: f32, other: &Self) -> Self {
        let pairs = self.values.iter().zip(&other.values);
        let sums = pairs.map(|(own, others)| own + factor * others);
        Self::new(&self.architecture, sums.collect())
    }

    pub fn is_finite(&self) -> bool {
        self.values.iter().all(|value| value.is_finite())
    }
}

/// Drawn from our own stream, so that a seed means the same weights whatever becomes of Burn's
/// generator.
fn initial_dense_layers(shape: &Shape, seed: u64) -> Vec<f32> {
    let mut stream = Stream::new(seed, Purpose::InitialWeights, 0);
    let mut values = Vec::new();
    for (depth, (fan_in, fan_out)) in shape.layers().into_iter().enumerate() {
        // Between hidden layers the range follows the width, so that signals neither fade nor
        // swell.
        let is_inner = depth > 0 && depth < shape.hidden.len();
        let range = if is_inner {
            (3.0 / fan_in as f64).sqrt()
        } else {
            INITIAL_RANGE
        };
        let draw = |_| (range * (2.0 * stream.fraction() - 1.0)) as f32;
        values.extend((0..(fan_in + 1) * fan_out).map(draw));
    }
    values.truncate(values.len() - shape.outputs);
    values.extend(shape.head.initial_biases());
    values
}
