//! A network on a device: its weights, and the pass through them.

use std::sync::Arc;

use fearless_simd::Level;
use tdlab_core::Result;
use tdlab_core::game::InputRows;

use crate::{Architecture, Device, Evaluator, Outputs, Pass, Vector, Weights};

pub struct Network {
    pub architecture: Arc<Architecture>,
    /// Its common factor is always 1, since the passes read the stored numbers.
    pub weights: Vector,
    pub pass: Box<dyn Pass>,
}

impl Network {
    pub fn new(weights: &Weights, device: Device) -> Result<Self> {
        Ok(Self::with_pass(weights, device.pass(weights)?))
    }

    /// On the processor, where all matches are played.
    pub fn for_play(weights: &Weights) -> Self {
        Self::with_pass(weights, Device::processor_pass(weights, Level::new()))
    }

    /// The same with the instructions that every processor of this kind has, so that they all round
    /// alike.
    pub fn portable(weights: &Weights) -> Self {
        Self::with_pass(weights, Device::processor_pass(weights, Level::baseline()))
    }

    pub(crate) fn with_pass(weights: &Weights, pass: Box<dyn Pass>) -> Self {
        Self {
            architecture: weights.architecture.clone(),
            weights: pass.to_vector(weights),
            pass,
        }
    }

    pub fn evaluator(&mut self) -> Evaluator<'_> {
        Evaluator::new(&self.weights, &mut *self.pass)
    }

    /// The outputs of these positions, by [`Pass::forward`].
    pub fn forward(&mut self, positions: &InputRows) -> Vec<Outputs> {
        let mut outputs = Vec::new();
        if positions.len() > 0 {
            self.pass
                .forward(&self.weights, positions.all(), &mut outputs);
        }
        outputs
    }

    /// The numbers of a vector whose common factor is 1.
    pub fn to_weights(&self, vector: &Vector) -> Weights {
        Weights::new(&self.architecture, self.pass.to_values(vector))
    }

    pub fn own_weights(&self) -> Weights {
        self.to_weights(&self.weights)
    }
}

impl Clone for Network {
    fn clone(&self) -> Self {
        Self {
            architecture: self.architecture.clone(),
            weights: self.weights.clone(),
            pass: self.pass.fork(),
        }
    }
}
