//! `mlp`: dense layers, as in TD-Gammon.

use burn::module::Module;
use burn::tensor::backend::Backend;
use burn::tensor::{Tensor, activation};
use burn_nn::Linear;
use serde::{Deserialize, Serialize};
use tdlab_core::Stream;

use super::layers::linear_of_zeros;
use crate::{Activation, FirstWeights, Model, Shape};

const INITIAL_RANGE: f64 = 0.1;

/// It has no options of its own: `network.hidden` and `network.activation` say all.
#[derive(Default, Serialize, Deserialize)]
pub struct Mlp;

impl Mlp {
    pub const NAME: &str = "mlp";
}

#[derive(Module, Debug)]
pub struct DenseLayers<B: Backend> {
    pub layers: Vec<Linear<B>>,
    #[module(skip)]
    pub activation: Activation,
}

impl Model for Mlp {
    type Module<B: Backend> = DenseLayers<B>;

    /// The zeros are never trained from: `redraw` replaces them.
    fn init<B: Backend>(&self, shape: &Shape, device: &B::Device) -> DenseLayers<B> {
        let layer = |(fan_in, fan_out)| linear_of_zeros(fan_in, fan_out, device);
        DenseLayers {
            layers: shape.layers().into_iter().map(layer).collect(),
            activation: shape.activation,
        }
    }

    /// With tdlab's own stream, a seed means the same weights whatever becomes of Burn's generator.
    fn redraw(&self, shape: &Shape, tensor: FirstWeights, stream: &mut Stream) {
        let last = shape.hidden.len();
        let is_in = |depth: &usize| tensor.name.starts_with(&format!("layers.{depth}."));
        let Some(depth) = (0..=last).find(is_in) else {
            return;
        };
        if depth == last && tensor.name.ends_with("bias") {
            return tensor.values.copy_from_slice(shape.head.initial_biases());
        }
        // Between hidden layers the range follows the width, so that signals neither fade nor
        // swell.
        let range = if depth > 0 && depth < last {
            (3.0 / shape.hidden[depth - 1] as f64).sqrt()
        } else {
            INITIAL_RANGE
        };
        tensor
            .values
            .fill_with(|| (range * (2.0 * stream.fraction() - 1.0)) as f32);
    }

    fn forward<B: Backend>(&self, module: &DenseLayers<B>, inputs: Tensor<B, 2>) -> Tensor<B, 2> {
        let mut sums = weighted_sums(&module.layers[0], inputs);
        for layer in &module.layers[1..] {
            sums = weighted_sums(layer, module.activation.apply(sums));
        }
        sums
    }
}

impl Activation {
    /// This function of every number in a tensor.
    pub fn apply<B: Backend, const D: usize>(self, sums: Tensor<B, D>) -> Tensor<B, D> {
        match self {
            Self::Sigmoid => sigmoid(sums),
            Self::Relu => activation::relu(sums),
            Self::Tanh => sigmoid(sums * 2.0) * 2.0 - 1.0,
        }
    }
}

/// Burn's own sigmoid takes twice as long on ndarray. The clamp keeps `exp` and its gradient finite
/// on every GPU.
fn sigmoid<B: Backend, const D: usize>(x: Tensor<B, D>) -> Tensor<B, D> {
    ((-x).clamp_max(30.0).exp() + 1.0).recip()
}

fn weighted_sums<B: Backend>(layer: &Linear<B>, inputs: Tensor<B, 2>) -> Tensor<B, 2> {
    let sums = product(inputs, layer.weight.val());
    match &layer.bias {
        Some(bias) => sums + bias.val().unsqueeze(),
        None => sums,
    }
}

/// `left · right`. Once both sides of `left` reach 512, Burn picks a kernel that needs more
/// workgroup memory than Apple's GPUs have, so the shorter side is cut into blocks below that size.
pub fn product<B: Backend>(left: Tensor<B, 2>, right: Tensor<B, 2>) -> Tensor<B, 2> {
    const TOO_LONG: usize = 512;
    const BLOCK: usize = 448;
    let [rows, inner] = left.dims();
    if rows.min(inner) < TOO_LONG {
        left.matmul(right)
    } else if rows < inner {
        let blocks = left.split(BLOCK, 0).into_iter();
        Tensor::cat(blocks.map(|block| block.matmul(right.clone())).collect(), 0)
    } else {
        let blocks = left.split(BLOCK, 1).into_iter().zip(right.split(BLOCK, 0));
        let products = blocks.map(|(left, right)| left.matmul(right));
        products.reduce(Tensor::add).expect("there are two or more")
    }
}

#[cfg(test)]
mod tests {
    use burn_ndarray::NdArray;

    use super::*;
    use crate::autodiff::transfer::{download, upload};

    #[test]
    fn a_product_in_blocks_equals_the_whole_one() {
        let small_whole_numbers = |rows: usize, columns: usize| {
            let values = (0..rows * columns).map(|at| (at * at % 7) as f32).collect();
            upload::<NdArray>(values, columns, &Default::default())
        };
        for (rows, inner) in [(513, 1000), (1000, 513), (512, 512)] {
            let left = small_whole_numbers(rows, inner);
            let right = small_whole_numbers(inner, 3);
            let in_blocks = download(product(left.clone(), right.clone()));
            assert_eq!(in_blocks, download(left.matmul(right)));
        }
    }
}
