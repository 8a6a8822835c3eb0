//! The order in which the kernel wants a network's weights.
//!
//! There is a row for each input, one for the hidden biases and one for each output, all padded
//! with zeros to a multiple of four units. Each output's bias follows, four times over.

use tdlab_net::Weights;

/// A network of one hidden layer.
#[derive(Clone, Copy)]
pub struct Size {
    pub inputs: usize,
    pub width: usize,
    pub outputs: usize,
}

impl Size {
    pub fn of(weights: &Weights) -> Self {
        let shape = &weights.architecture.shape;
        Self {
            inputs: shape.inputs,
            width: shape.hidden[0],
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
    let (first_layer, last_layer) = weights.values.split_at((size.inputs + 1) * size.width);
    let (output_weights, biases) = last_layer.split_at(size.width * size.outputs);
    let padding = &[0.0; 3][..size.row() - size.width];
    for row in first_layer.chunks_exact(size.width) {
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
    let values = &mut weights.values;
    values.clear();
    for row in first_layer.chunks_exact(size.row()) {
        values.extend(&row[..size.width]);
    }
    for unit in 0..size.width {
        values.extend(output_rows[unit..].iter().step_by(size.row()));
    }
    values.extend(biases.iter().step_by(4).take(size.outputs));
}
