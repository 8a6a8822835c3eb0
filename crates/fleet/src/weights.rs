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

pub fn pack(weights: &Weights) -> Vec<f32> {
    let size = Size::of(weights);
    let mut packed = Vec::with_capacity(size.numbers());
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
    packed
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

#[cfg(test)]
mod tests {
    use burn::module::Param;
    use burn::tensor::Tensor;
    use burn::tensor::backend::Backend;
    use serde::{Deserialize, Serialize};
    use tdlab_core::registry::Registry;
    use tdlab_net::{Architecture, Model, ModelKind, NetworkConfig, Shape};

    use super::*;

    /// Three tanh units whatever the settings say, with the tensors in the opposite order to
    /// `mlp`'s.
    #[derive(Default, Serialize, Deserialize)]
    struct Backwards;

    type Layer<B> = (Param<Tensor<B, 1>>, Param<Tensor<B, 2>>);

    impl Model for Backwards {
        type Module<B: Backend> = [Layer<B>; 2];

        fn init<B: Backend>(&self, shape: &Shape, device: &B::Device) -> [Layer<B>; 2] {
            [[3, shape.outputs], [shape.inputs, 3]].map(|dims| {
                let bias = Param::from_tensor(Tensor::zeros([dims[1]], device));
                (bias, Param::from_tensor(Tensor::zeros(dims, device)))
            })
        }

        fn forward<B: Backend>(
            &self,
            [last, first]: &[Layer<B>; 2],
            x: Tensor<B, 2>,
        ) -> Tensor<B, 2> {
            let sums = |x: Tensor<B, 2>, (bias, weights): &Layer<B>| {
                x.matmul(weights.val()) + bias.val().unsqueeze()
            };
            sums(sums(x, first).tanh(), last)
        }
    }

    #[test]
    fn a_labs_module_of_plain_dense_layers_is_packed_like_the_mlp_that_it_equals() {
        let mut registry = Registry::default();
        registry.add(ModelKind::of::<Backwards>("backwards"));
        registry.install();
        let mut config = NetworkConfig {
            model: "backwards".into(),
            ..Default::default()
        };
        let architecture = Architecture::new(&config, 2).unwrap();
        assert!(
            crate::unmet_needs("backgammon", &config, &architecture, &Default::default())
                .is_empty()
        );
        let values = [13, 10, 11, 12, 7, 8, 9, 1, 2, 3, 4, 5, 6].map(|number| number as f32);
        let own = Weights::new(&architecture, values.into());
        assert_eq!(Size::of(&own).activation, Activation::Tanh);

        (config.model, config.hidden) = ("mlp".into(), vec![3]);
        let values = (1..=13).map(|number| number as f32).collect();
        let mlp = Weights::new(&Architecture::new(&config, 2).unwrap(), values);
        let packed = pack(&own);
        assert_eq!(packed, pack(&mlp));
        let mut unpacked = Weights::zeros(&architecture);
        unpack(&packed, &mut unpacked);
        assert_eq!(unpacked, own);
    }
}
