//! The order in which the kernel wants a network's weights.
//!
//! There is a row for each input, one for the hidden biases and one for each output, all padded
//! with zeros to a multiple of four units. Each output's bias follows, four times over.

use std::ops::Range;

use tdlab_net::{Activation, DenseLayers, Weights};

/// A network of one hidden layer.
#[derive(Clone, Copy)]
pub struct Size {
    pub inputs: usize,
    pub width: usize,
    pub outputs: usize,
    pub activation: Activation,
}

fn layers(weights: &Weights) -> &DenseLayers {
    let layers = weights.architecture.dense_layers();
    layers.expect("a fleet takes nothing but dense layers")
}

/// Where the first layer's weights and biases lie among the values, and then the last layer's.
fn places(weights: &Weights) -> [Range<usize>; 4] {
    let all: Vec<_> = weights
        .architecture
        .places()
        .map(|(_, place)| place)
        .collect();
    let numbers = layers(weights).tensors.as_flattened();
    std::array::from_fn(|at| all[numbers[at]].clone())
}

impl Size {
    pub fn of(weights: &Weights) -> Self {
        let shape = &weights.architecture.shape;
        Self {
            inputs: shape.inputs,
            width: layers(weights).hidden[0],
            activation: layers(weights).activation,
            outputs: shape.outputs,
        }
    }

    fn row(self) -> usize {
        self.width.next_multiple_of(4)
    }

    /// How many numbers it takes on the device.
    pub fn numbers(self) -> usize {
        (self.inputs + 1 + self.outputs) * self.row() + 4 * self.outputs
    }
}

pub fn pack(weights: &Weights, packed: &mut Vec<f32>) {
    let size = Size::of(weights);
    let [first_layer, hidden_biases, output_weights, biases] =
        places(weights).map(|place| &weights.values[place]);
    let padding = &[0.0; 3][..size.row() - size.width];
    for row in first_layer.chunks_exact(size.width).chain([hidden_biases]) {
        packed.extend(row);
        packed.extend(padding);
    }
    for output in 0..size.outputs {
        packed.extend(output_weights[output..].iter().step_by(size.outputs));
        packed.extend(padding);
    }
    packed.extend(biases.iter().flat_map(|&bias| [bias; 4]));
}

/// Overwrites `weights` from the start of `packed`.
pub fn unpack(packed: &[f32], weights: &mut Weights) {
    let size = Size::of(weights);
    let (first_layer, last_layer) = packed.split_at((size.inputs + 1) * size.row());
    let (output_rows, biases) = last_layer.split_at(size.outputs * size.row());
    let mut values: Vec<f32> = Vec::with_capacity(weights.values.len());
    for row in first_layer.chunks_exact(size.row()) {
        values.extend(&row[..size.width]);
    }
    for unit in 0..size.width {
        values.extend(output_rows[unit..].iter().step_by(size.row()));
    }
    values.extend(biases.iter().step_by(4).take(size.outputs));
    let mut rest = &values[..];
    for place in places(weights) {
        let own = rest
            .split_off(..place.len())
            .expect("every tensor has been read");
        weights.values[place].copy_from_slice(own);
    }
}
