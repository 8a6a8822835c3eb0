//! The Burn module that defines the network. Every device is tested against its forward pass and gradient.

use burn::module::{Module, Param};
use burn::tensor::{Tensor, TensorData, activation, backend::Backend};
use burn_nn::Linear;

use super::{Activation, Head, Shape, Weights};

#[derive(Module, Debug)]
pub struct Network<B: Backend> {
    pub layers: Vec<Linear<B>>,
    #[module(skip)]
    pub shape: Shape,
}

impl<B: Backend> Network<B> {
    pub fn new(weights: &Weights, device: &B::Device) -> Self {
        let linear = |matrix: Tensor<B, 2>| {
            let (weight, bias) = split_bias(matrix);
            Linear { weight: Param::from_tensor(weight), bias: Some(Param::from_tensor(bias)) }
        };
        Self {
            layers: to_tensors(weights, device).into_iter().map(linear).collect(),
            shape: weights.shape.clone(),
        }
    }

    /// Each layer as `[fan_in + 1, fan_out]`, biases last.
    pub fn matrices(&self) -> Vec<Tensor<B, 2>> {
        let join = |layer: &Linear<B>| {
            let bias = layer.bias.iter().map(|bias| bias.val().unsqueeze());
            Tensor::cat([layer.weight.val()].into_iter().chain(bias).collect(), 0)
        };
        self.layers.iter().map(join).collect()
    }

    /// Adds a change, laid out like [`Network::matrices`].
    pub fn add(&mut self, changes: Vec<Tensor<B, 2>>) {
        let add = |(layer, change): (Linear<B>, _)| {
            let (weight, bias) = split_bias(change);
            Linear { weight: layer.weight.map(|w| w + weight), bias: layer.bias.map(|b| b.map(|b| b + bias)) }
        };
        self.layers = self.layers.drain(..).zip(changes).map(add).collect();
    }

    /// From `[positions, inputs]`, gives what goes into each layer and the logits, `[positions, outputs]`.
    pub fn forward(&self, inputs: Tensor<B, 2>) -> (Vec<Tensor<B, 2>>, Tensor<B, 2>) {
        let (mut layer_inputs, logits) =
            self.forward_from_sums(weighted_sums(&self.layers[0], inputs.clone()));
        layer_inputs.insert(0, inputs);
        (layer_inputs, logits)
    }

    /// The rest of [`Network::forward`], from the first layer's weighted sums.
    pub fn forward_from_sums(&self, mut sums: Tensor<B, 2>) -> (Vec<Tensor<B, 2>>, Tensor<B, 2>) {
        let mut layer_inputs = Vec::new();
        for layer in &self.layers[1..] {
            let units = match self.shape.activation {
                Activation::Sigmoid => sigmoid(sums),
                Activation::Relu => activation::relu(sums),
            };
            sums = weighted_sums(layer, units.clone());
            layer_inputs.push(units);
        }
        (layer_inputs, sums)
    }

    /// Its weights, and its biases as one row.
    #[cfg(feature = "gpu")]
    pub fn first_layer(&self) -> (Tensor<B, 2>, Tensor<B, 2>) {
        let Linear { weight, bias } = &self.layers[0];
        (weight.val(), bias.as_ref().expect("every layer has biases").val().unsqueeze())
    }

    pub fn squash(&self, logits: Tensor<B, 2>) -> Tensor<B, 2> {
        if self.shape.head == Head::Equity { sigmoid(logits * 2.0) * 2.0 - 1.0 } else { sigmoid(logits) }
    }
}

fn weighted_sums<B: Backend>(layer: &Linear<B>, inputs: Tensor<B, 2>) -> Tensor<B, 2> {
    let sums = product(inputs, layer.weight.val());
    layer.bias.iter().fold(sums, |sums, bias| sums + bias.val().unsqueeze())
}

/// `left · right`. Once both sides of `left` reach 512, Burn picks a kernel that needs more workgroup memory than
/// Apple's GPUs have, so the shorter side is cut into blocks below that size.
pub(super) fn product<B: Backend>(left: Tensor<B, 2>, right: Tensor<B, 2>) -> Tensor<B, 2> {
    const TOO_LONG: usize = 512;
    const BLOCK: usize = 448;
    let [rows, inner] = left.dims();
    if rows.min(inner) < TOO_LONG {
        left.matmul(right)
    } else if rows < inner {
        Tensor::cat(left.split(BLOCK, 0).into_iter().map(|block| block.matmul(right.clone())).collect(), 0)
    } else {
        let blocks = left.split(BLOCK, 1).into_iter().zip(right.split(BLOCK, 0));
        blocks
            .map(|(left, right)| left.matmul(right))
            .reduce(Tensor::add)
            .expect("there are two blocks or more")
    }
}

/// Burn's own sigmoid takes twice as long on ndarray. The clamp keeps `exp` finite on every GPU.
fn sigmoid<B: Backend>(x: Tensor<B, 2>) -> Tensor<B, 2> {
    ((-x).clamp_max(80.0).exp() + 1.0).recip()
}

fn split_bias<B: Backend>(matrix: Tensor<B, 2>) -> (Tensor<B, 2>, Tensor<B, 1>) {
    let [rows, fan_out] = matrix.dims();
    (matrix.clone().narrow(0, 0, rows - 1), matrix.narrow(0, rows - 1, 1).reshape([fan_out]))
}

#[cfg(test)]
thread_local! {
    /// This thread's uploads and downloads.
    pub(crate) static TRANSFERS: std::cell::RefCell<[usize; 2]> = const { std::cell::RefCell::new([0; 2]) };
}

pub(super) enum Transfer {
    Upload,
    Download,
}

impl Transfer {
    /// For the tests that count them.
    pub fn note(self) {
        #[cfg(test)]
        TRANSFERS.with_borrow_mut(|counts| counts[self as usize] += 1);
    }
}

pub(super) fn matrix<B: Backend>(values: Vec<f32>, columns: usize, device: &B::Device) -> Tensor<B, 2> {
    let rows = values.len() / columns;
    Transfer::Upload.note();
    Tensor::from_data(TensorData::new(values, [rows, columns]), device)
}

pub(super) fn download<B: Backend>(tensor: Tensor<B, 2>) -> Vec<f32> {
    Transfer::Download.note();
    tensor.into_data().into_vec().expect("tensors hold f32")
}

pub(super) fn to_tensors<B: Backend>(weights: &Weights, device: &B::Device) -> Vec<Tensor<B, 2>> {
    let layers = weights.layers.iter().zip(weights.shape.layers());
    layers.map(|(layer, (_, fan_out))| matrix(layer.clone(), fan_out, device)).collect()
}

pub(super) fn to_weights<B: Backend>(shape: &Shape, matrices: &[Tensor<B, 2>]) -> Weights {
    Weights { shape: shape.clone(), layers: matrices.iter().cloned().map(download).collect() }
}

#[cfg(test)]
pub(super) mod tests {
    use burn_autodiff::Autodiff;
    use burn_ndarray::NdArray;

    use super::*;
    use crate::game::Input;
    use crate::net::{NetworkConfig, Outputs};

    type Reference = Autodiff<NdArray>;

    /// The outputs at a position, and Burn's own gradient of `seed · logits` there.
    pub(crate) fn autodiff_gradient(
        weights: &Weights,
        inputs: &[Input],
        seed: &Outputs,
    ) -> (Outputs, Weights) {
        let (shape, device) = (&weights.shape, Default::default());
        let network = Network::<Reference>::new(weights, &device);
        let mut dense = vec![0.0; shape.inputs];
        inputs.iter().for_each(|input| dense[input.index as usize] += input.value);
        let (_, logits) = network.forward(matrix(dense, shape.inputs, &device));

        let count = shape.head.outputs();
        let gradients = (logits.clone() * matrix(seed[..count].to_vec(), count, &device)).sum().backward();
        let layer_gradient = |layer: &Linear<Reference>| {
            let bias = layer.bias.as_ref().unwrap().grad(&gradients).unwrap().unsqueeze();
            [download(layer.weight.grad(&gradients).unwrap()), download(bias)].concat()
        };
        let squashed = if shape.head == Head::Equity { logits.tanh() } else { activation::sigmoid(logits) };
        let mut outputs = Outputs::default();
        outputs[..count].copy_from_slice(&download(squashed));
        (
            outputs,
            Weights { shape: shape.clone(), layers: network.layers.iter().map(layer_gradient).collect() },
        )
    }

    #[test]
    fn a_product_in_blocks_equals_the_whole_one() {
        let small_whole_numbers = |rows: usize, columns: usize| {
            let values = (0..rows * columns).map(|at| (at * at % 7) as f32).collect();
            matrix::<NdArray>(values, columns, &Default::default())
        };
        for (rows, inner) in [(513, 1000), (1000, 513), (512, 512)] {
            let (left, right) = (small_whole_numbers(rows, inner), small_whole_numbers(inner, 3));
            assert_eq!(download(product(left.clone(), right.clone())), download(left.matmul(right)));
        }
    }

    #[test]
    fn the_default_network_has_16001_parameters() {
        let weights = Weights::initial(&NetworkConfig::default().shape(198), 1);
        let network = Network::<NdArray>::new(&weights, &Default::default());
        assert_eq!((network.num_params(), weights.shape.parameters()), (16_001, 16_001));
        assert_eq!(to_weights(&weights.shape, &network.matrices()), weights);
        assert!(weights.values().all(|weight| weight.abs() <= 0.1));
    }
}
