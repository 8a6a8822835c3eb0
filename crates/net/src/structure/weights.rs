//! A network's numbers in plain memory, the form in which they pass between devices and files.

use std::sync::Arc;

use crate::Architecture;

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
        let weights = Self::new(architecture, architecture.first_weights(seed).1);
        if !weights.is_finite() {
            let problem = "starts with weights that are NaN or infinite";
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

    pub fn trained_norm(&self) -> f64 {
        let trained = self.architecture.places().filter(|(it, _)| it.is_trained);
        let numbers = trained.flat_map(|(_, place)| &self.values[place]);
        numbers.map(|&it| f64::from(it).powi(2)).sum::<f64>().sqrt()
    }

    pub fn is_finite(&self) -> bool {
        // With no early exit, the compiler can use vector instructions.
        self.values
            .iter()
            .fold(true, |all, value| all & value.is_finite())
    }
}
