//! What the tests of every crate hold a device to. `#[inline]` leaves it to them to compile it.

use burn::tensor::{Tensor, TensorData, activation};
use burn_autodiff::Autodiff;
use burn_ndarray::NdArray;
use tdlab_core::game::Input;

use crate::{Activation, Head, Outputs, Weights};

/// In every layer, no difference exceeds `tolerance` times the largest expected number, which must
/// not be zero.
#[track_caller]
#[inline]
pub fn assert_close(found: &Weights, expected: &Weights, tolerance: f32) {
    let places: Vec<_> = expected.architecture.places().collect();
    let layer = |name: &str| name.rsplit_once('.').map(|(layer, _)| layer.to_owned());
    let errors = found.plus(-1.0, expected);
    for tensors in places.chunk_by(|a, b| layer(&a.0.name) == layer(&b.0.name)) {
        let place = tensors[0].1.start..tensors[tensors.len() - 1].1.end;
        let largest = |weights: &Weights| {
            let sizes = weights.values[place.clone()].iter().map(|x| x.abs());
            sizes.max_by(f32::total_cmp).unwrap()
        };
        let (error, size) = (largest(&errors), largest(expected));
        let (name, network) = (&tensors[0].0.name, &expected.architecture);
        assert!(
            error < tolerance * size,
            "off by {error} of {size} in {name} of {network:?}"
        );
    }
}

/// An `mlp`'s outputs at a position, and Burn's own gradient of `output_gradient · logits` there.
#[inline]
pub fn autodiff_gradient(
    weights: &Weights,
    inputs: &[Input],
    output_gradient: &Outputs,
) -> (Outputs, Weights) {
    let shape = &weights.architecture.shape;
    let matrix = |values: &[f32], columns: usize| {
        let data = TensorData::new(values.to_vec(), [values.len() / columns, columns]);
        Tensor::<Autodiff<NdArray>, 2>::from(data)
    };
    let numbers = |data: TensorData| data.into_vec::<f32>().unwrap();
    let mut tensors = Vec::new();
    for (tensor, place) in weights.architecture.places() {
        let columns = *tensor.dims.last().unwrap();
        tensors.push(matrix(&weights.values[place], columns).require_grad());
    }
    let mut dense = vec![0.0; shape.inputs];
    for input in inputs {
        dense[input.index as usize] += input.value;
    }
    let mut x = matrix(&dense, shape.inputs);
    for (depth, layer) in tensors.chunks(2).enumerate() {
        x = match shape.activation {
            _ if depth == 0 => x,
            Activation::Sigmoid => activation::sigmoid(x),
            Activation::Relu => activation::relu(x),
            Activation::Tanh => x.tanh(),
        };
        x = x.matmul(layer[0].clone()) + layer[1].clone();
    }
    let factors = matrix(&output_gradient[..shape.outputs], shape.outputs);
    let gradients = (x.clone() * factors).sum().backward();
    let squashed = match shape.head {
        Head::Win | Head::Points => activation::sigmoid(x),
        Head::Equity => x.tanh(),
        Head::Linear => x,
    };
    let mut outputs = Outputs::default();
    outputs[..shape.outputs].copy_from_slice(&numbers(squashed.into_data()));
    let mut values = Vec::new();
    for tensor in &tensors {
        values.extend(numbers(tensor.grad(&gradients).unwrap().into_data()));
    }
    (outputs, Weights::new(&weights.architecture, values))
}
