//! A lab with a network of its own:
//!
//!     cargo run --release --example own_network -- run examples/own_network.toml
//!
//! Blots and primes mean much the same wherever they stand, so this network slides a few small
//! filters along backgammon's 24 points, and passes what they find to one dense layer.

use std::process::ExitCode;

use serde::{Deserialize, Serialize};
use tdlab::burn::module::Module;
use tdlab::burn::nn::conv::{Conv1d, Conv1dConfig};
use tdlab::burn::nn::{Linear, LinearConfig};
use tdlab::burn::tensor::Tensor;
use tdlab::burn::tensor::backend::Backend;
use tdlab::net::{Activation, Model, Shape};
use tdlab::{Lab, burn};

const POINTS: usize = 24;
/// Each side has four inputs for each of its points, and then one for the bar and one for the
/// checkers borne off.
const PER_POINT: usize = 4;
const PER_SIDE: usize = POINTS * PER_POINT + 2;

/// Its fields are the keys of `network.options`.
#[derive(Serialize, Deserialize)]
pub struct Convolutional {
    filters: usize,
    /// How many neighbouring points a filter sees.
    reach: usize,
}

impl Default for Convolutional {
    fn default() -> Self {
        Self {
            filters: 4,
            reach: 3,
        }
    }
}

/// A checkpoint holds its tensors under these names: `convolution.weight` and so on.
#[derive(Module, Debug)]
pub struct Layers<B: Backend> {
    convolution: Conv1d<B>,
    dense: Linear<B>,
    output: Linear<B>,
    #[module(skip)]
    activation: Activation,
}

impl Model for Convolutional {
    type Module<B: Backend> = Layers<B>;

    fn init<B: Backend>(&self, shape: &Shape, device: &B::Device) -> Layers<B> {
        let places = POINTS + 1 - self.reach;
        Layers {
            convolution: Conv1dConfig::new(2 * PER_POINT, self.filters, self.reach).init(device),
            dense: LinearConfig::new(self.filters * places + 4, shape.hidden[0]).init(device),
            output: LinearConfig::new(shape.hidden[0], shape.outputs).init(device),
            activation: shape.activation,
        }
    }

    fn forward<B: Backend>(&self, layers: &Layers<B>, inputs: Tensor<B, 2>) -> Tensor<B, 2> {
        let [positions, _] = inputs.dims();
        let sides = inputs.reshape([positions, 2, PER_SIDE]);
        let off_the_board = sides.clone().narrow(2, POINTS * PER_POINT, 2);
        let off_the_board = off_the_board.reshape([positions, 4]);
        let points = |side| {
            let own = sides.clone().narrow(1, side, 1);
            let own = own.narrow(2, 0, POINTS * PER_POINT);
            own.reshape([positions, POINTS, PER_POINT])
        };
        // The two sides number the points in opposite directions. This is [positions, 8, 24].
        let board = Tensor::cat(vec![points(0), points(1).flip([1])], 2).swap_dims(1, 2);

        let patterns = layers.activation.apply(layers.convolution.forward(board));
        let features = Tensor::cat(vec![patterns.flatten(1, 2), off_the_board], 1);
        let hidden = layers.activation.apply(layers.dense.forward(features));
        layers.output.forward(hidden)
    }

    fn check(&self, shape: &Shape) -> Result<(), String> {
        if shape.inputs != 2 * PER_SIDE || shape.hidden.len() != 1 {
            return Err(
                "it needs backgammon's `mover` inputs, and one width in `network.hidden`".into(),
            );
        }
        if !(1..=256).contains(&self.filters) || !(1..=POINTS).contains(&self.reach) {
            return Err("it needs 1 to 256 `filters`, with a `reach` of 1 to 24".into());
        }
        Ok(())
    }
}

fn main() -> ExitCode {
    Lab::new().model::<Convolutional>("conv").main()
}
