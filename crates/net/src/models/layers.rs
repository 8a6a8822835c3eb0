//! The layers of the built-in models.
//!
//! `LinearConfig` and `LayerNormConfig` would give the same numbers. But they bring all of Burn's
//! initialisers with them, whose operations take as long to compile as the rest of this crate.

use burn::module::{Module, Param};
use burn::tensor::backend::Backend;
use burn::tensor::{Distribution, Tensor};
use burn_nn::Linear;

use crate::autodiff::transfer::typed;

/// With Burn's usual first weights and biases: uniform within ±1/√`fan_in`.
pub fn linear<B: Backend>(fan_in: usize, fan_out: usize, device: &B::Device) -> Linear<B> {
    let bound = 1.0 / (fan_in as f64).sqrt();
    let uniform = Distribution::Uniform(-bound, bound);
    let weight = Tensor::random([fan_in, fan_out], uniform, device);
    let bias = Tensor::random([fan_out], uniform, device);
    Linear {
        weight: Param::from_tensor(weight),
        bias: Some(Param::from_tensor(bias)),
    }
}

pub fn linear_of_zeros<B: Backend>(fan_in: usize, fan_out: usize, device: &B::Device) -> Linear<B> {
    Linear {
        weight: Param::from_tensor(Tensor::zeros([fan_in, fan_out], device)),
        bias: Some(Param::from_tensor(Tensor::zeros([fan_out], device))),
    }
}

#[derive(Module, Debug)]
pub struct LayerNorm<B: Backend> {
    gamma: Param<Tensor<B, 1>>,
    beta: Param<Tensor<B, 1>>,
}

impl<B: Backend> LayerNorm<B> {
    const EPSILON: f64 = 1e-5;

    pub fn new(width: usize, device: &B::Device) -> Self {
        Self {
            gamma: Param::from_tensor(Tensor::ones([width], device)),
            beta: Param::from_tensor(Tensor::zeros([width], device)),
        }
    }

    pub fn forward(&self, units: Tensor<B, 2>) -> Tensor<B, 2> {
        let units = units.into_primitive().tensor();
        let gamma = self.gamma.val().into_primitive().tensor();
        let beta = self.beta.val().into_primitive().tensor();
        typed(B::layer_norm(units, gamma, Some(beta), Self::EPSILON))
    }
}
