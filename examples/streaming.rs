//! The streaming recipe of Elsayed, Vasan and Mahmood (2024), in backgammon:
//!
//!     cargo run --release --example streaming -- run examples/streaming.toml
//!
//! It has three parts. ObGD is the rule of `own_rule.rs`. The other two are in the network here:
//! layer normalisation before each activation, and first weights that are mostly zero.

#[expect(dead_code, reason = "only its rule is wanted")]
mod own_rule;

use std::process::ExitCode;

use serde::{Deserialize, Serialize};
use tdlab::burn::module::Module;
use tdlab::burn::nn::{LayerNorm, LayerNormConfig, Linear, LinearConfig};
use tdlab::burn::tensor::Tensor;
use tdlab::burn::tensor::activation::leaky_relu;
use tdlab::burn::tensor::backend::Backend;
use tdlab::net::{FirstWeights, Model, Shape};
use tdlab::{Lab, Stream, burn};

#[derive(Serialize, Deserialize)]
struct Streaming {
    /// The share of each unit's weights that start at zero.
    sparsity: f64,
}

impl Default for Streaming {
    fn default() -> Self {
        Self { sparsity: 0.9 }
    }
}

#[derive(Module, Debug)]
struct Layers<B: Backend> {
    hidden: Vec<(Linear<B>, LayerNorm<B>)>,
    output: Linear<B>,
}

impl Model for Streaming {
    type Module<B: Backend> = Layers<B>;

    fn init<B: Backend>(&self, shape: &Shape, device: &B::Device) -> Layers<B> {
        let (mut hidden, mut fan_in) = (Vec::new(), shape.inputs);
        for &width in &shape.hidden {
            // The paper's normalisation has no gain or shift to learn.
            let norm = LayerNormConfig::new(width).init(device).no_grad();
            hidden.push((LinearConfig::new(fan_in, width).init(device), norm));
            fan_in = width;
        }
        let output = LinearConfig::new(fan_in, shape.outputs).init(device);
        Layers { hidden, output }
    }

    /// Burn has drawn the weights within ±1/√(inputs), as the paper does.
    fn redraw(&self, _: &Shape, tensor: FirstWeights, stream: &mut Stream) {
        if tensor.name.ends_with("bias") {
            tensor.values.fill(0.0);
        }
        let &[inputs, units] = tensor.dims else {
            return;
        };
        for unit in 0..units {
            let mut left: Vec<usize> = (0..inputs).collect();
            for _ in 0..(self.sparsity * inputs as f64).ceil() as usize {
                let input = left.swap_remove(stream.below(left.len()));
                tensor.values[input * units + unit] = 0.0;
            }
        }
    }

    fn forward<B: Backend>(&self, layers: &Layers<B>, mut units: Tensor<B, 2>) -> Tensor<B, 2> {
        for (linear, norm) in &layers.hidden {
            units = leaky_relu(norm.forward(linear.forward(units)), 0.01);
        }
        layers.output.forward(units)
    }

    fn check(&self, _: &Shape) -> Result<(), String> {
        if !(0.0..1.0).contains(&self.sparsity) {
            return Err("`network.options.sparsity` must be at least 0 and below 1".into());
        }
        Ok(())
    }
}

fn main() -> ExitCode {
    let lab = Lab::new().model::<Streaming>("streaming");
    lab.rule::<own_rule::Bounded>("obgd").main()
}
