//! A network's numbers in plain memory, the form in which they pass between devices and files.

use super::{Activation, Head};
use crate::random::{Purpose, Stream};

const INITIAL_RANGE: f64 = 0.1;

#[derive(Clone, PartialEq, Debug)]
pub(crate) struct Shape {
    pub inputs: usize,
    pub hidden: Vec<usize>,
    pub activation: Activation,
    pub head: Head,
}

impl Shape {
    /// How many numbers go into and come out of each layer, the output layer included.
    pub fn layers(&self) -> Vec<(usize, usize)> {
        let widths = [&[self.inputs], &self.hidden[..], &[self.head.outputs()]].concat();
        widths.windows(2).map(|pair| (pair[0], pair[1])).collect()
    }

    pub fn parameters(&self) -> usize {
        self.layers().iter().map(|(fan_in, fan_out)| (fan_in + 1) * fan_out).sum()
    }
}

/// One number for each parameter: the weights themselves, a gradient, or one of Adam's moments.
#[derive(Clone, PartialEq, Debug)]
pub(crate) struct Weights {
    pub shape: Shape,
    /// For each layer, a row of `fan_out` numbers for each input, and then a row of biases.
    pub layers: Vec<Vec<f32>>,
}

impl Weights {
    pub fn zeros(shape: &Shape) -> Self {
        let layers = shape.layers().into_iter().map(|(fan_in, fan_out)| vec![0.0; (fan_in + 1) * fan_out]);
        Self { shape: shape.clone(), layers: layers.collect() }
    }

    /// Drawn from our own stream, because Burn's seed is shared by the whole process.
    pub fn initial(shape: &Shape, seed: u64) -> Self {
        let mut stream = Stream::new(seed, Purpose::InitialWeights, 0);
        let mut weights = Self::zeros(shape);
        for (depth, (layer, (fan_in, _))) in weights.layers.iter_mut().zip(shape.layers()).enumerate() {
            // Between hidden layers the range follows the width, so that signals neither fade nor swell.
            let is_inner = depth > 0 && depth < shape.hidden.len();
            let range = if is_inner { (3.0 / fan_in as f64).sqrt() } else { INITIAL_RANGE };
            layer.fill_with(|| (range * (2.0 * stream.fraction() - 1.0)) as f32);
        }
        let (biases, output_layer) = (shape.head.initial_biases(), &mut weights.layers[shape.hidden.len()]);
        output_layer.truncate(output_layer.len() - biases.len());
        output_layer.extend(biases);
        weights
    }

    pub fn values(&self) -> impl Iterator<Item = f32> {
        self.layers.iter().flatten().copied()
    }

    pub fn is_finite(&self) -> bool {
        self.values().all(f32::is_finite)
    }
}
