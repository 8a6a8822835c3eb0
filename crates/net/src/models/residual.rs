//! `residual`: blocks that each add a correction to one stream of units, with layer normalisation
//! before each.

use burn::module::{Module, Param};
use burn::tensor::Tensor;
use burn::tensor::backend::Backend;
use burn_nn::Linear;
use serde::{Deserialize, Serialize};

use super::layers::{LayerNorm, linear};
use crate::{Activation, Model, Shape};

const MAX_BLOCKS: usize = 16;
/// Checking a configuration builds its module, so a larger one would take gigabytes even for a dry
/// run.
const MAX_BLOCK_WEIGHTS: usize = 1 << 25;

#[derive(Serialize, Deserialize)]
pub struct Residual {
    blocks: usize,
}

impl Default for Residual {
    fn default() -> Self {
        Self { blocks: 2 }
    }
}

#[derive(Module, Debug)]
pub struct ResidualNetwork<B: Backend> {
    input: Linear<B>,
    blocks: Vec<Block<B>>,
    norm: LayerNorm<B>,
    output: Linear<B>,
    #[module(skip)]
    activation: Activation,
}

#[derive(Module, Debug)]
struct Block<B: Backend> {
    norm: LayerNorm<B>,
    inner: Linear<B>,
    outer: Linear<B>,
}

impl Model for Residual {
    type Module<B: Backend> = ResidualNetwork<B>;

    fn init<B: Backend>(&self, shape: &Shape, device: &B::Device) -> ResidualNetwork<B> {
        let width = shape.hidden[0];
        let norm = || LayerNorm::new(width, device);
        let block = |_| Block {
            norm: norm(),
            inner: linear(width, width, device),
            outer: linear(width, width, device),
        };
        let biases = Param::from_tensor(Tensor::from_floats(shape.head.initial_biases(), device));
        ResidualNetwork {
            input: linear(shape.inputs, width, device),
            blocks: (0..self.blocks).map(block).collect(),
            norm: norm(),
            output: Linear {
                bias: Some(biases),
                ..linear(width, shape.outputs, device)
            },
            activation: shape.activation,
        }
    }

    fn forward<B: Backend>(&self, net: &ResidualNetwork<B>, inputs: Tensor<B, 2>) -> Tensor<B, 2> {
        // [positions, width] throughout.
        let mut stream = net.input.forward(inputs);
        for block in &net.blocks {
            let sums = block.inner.forward(block.norm.forward(stream.clone()));
            stream = stream + block.outer.forward(net.activation.apply(sums));
        }
        let units = net.activation.apply(net.norm.forward(stream));
        net.output.forward(units)
    }

    fn check(&self, shape: &Shape) -> Result<(), String> {
        if shape.hidden.len() != 1 {
            let advice = "`network.options.blocks` sets the depth";
            return Err(format!("`network.hidden` must be one width; {advice}"));
        }
        if self.blocks > MAX_BLOCKS {
            return Err(format!(
                "`network.options.blocks` may be up to {MAX_BLOCKS}"
            ));
        }
        let weights = 2 * self.blocks * shape.hidden[0].pow(2);
        if weights > MAX_BLOCK_WEIGHTS {
            return Err(format!(
                "its blocks would have {weights} weights, and may have {MAX_BLOCK_WEIGHTS}; \
                 lower `network.hidden` or `network.options.blocks`"
            ));
        }
        Ok(())
    }
}
