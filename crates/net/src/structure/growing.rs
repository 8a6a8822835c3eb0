//! Growing an `mlp` into a larger one that gives the same values, after Chen, Goodfellow and
//! Shlens's Net2Net (2016).
//!
//! A new unit has the usual random weights coming in, and zeros going out to the old units. So it
//! changes no value, and yet has a gradient. A new layer starts by passing the old units on.

use std::sync::Arc;

use crate::{Activation, Architecture, NetworkConfig, Weights};

impl NetworkConfig {
    /// Why a network like this cannot grow to those widths, if it cannot.
    #[doc(hidden)]
    pub fn obstacle_to_growing(&self, hidden: &[usize]) -> Option<&'static str> {
        // A new layer has to pass on every unit of the last old one.
        let last = self.hidden.last();
        let least_widths = self.hidden.iter().chain(last.into_iter().cycle());
        let is_deeper = hidden.len() > self.hidden.len();
        if !self.has_usual_model() {
            Some("only an `mlp` can grow")
        } else if hidden.len() < self.hidden.len() {
            Some("a network cannot lose a layer")
        } else if is_deeper && last.is_none() {
            Some("a network without a hidden layer cannot gain one and keep its values")
        } else if is_deeper && self.activation != Activation::Relu {
            Some("only a new layer of ReLUs can pass on the values of the one before")
        } else if hidden.iter().zip(least_widths).any(|(new, old)| new < old) {
            Some("no layer can be narrower than it was, nor a new one than the last old one")
        } else {
            None
        }
    }
}

impl Weights {
    /// As a network of this architecture, to which there must be no
    /// [obstacle](NetworkConfig::obstacle_to_growing). The seed draws the new units' weights.
    pub fn grown(self, architecture: &Arc<Architecture>, seed: u64) -> Self {
        let (old_shape, shape) = (&self.architecture.shape, &architecture.shape);
        if old_shape.hidden == shape.hidden {
            return self;
        }
        let mut old_layers = Vec::new();
        let mut rest = &self.values[..];
        for (fan_in, fan_out) in old_shape.layers() {
            let (values, later) = rest.split_at((fan_in + 1) * fan_out);
            old_layers.push((values.to_vec(), fan_out));
            rest = later;
        }
        while old_layers.len() < shape.layers().len() {
            let (place, width) = (old_layers.len() - 1, old_layers[old_layers.len() - 2].1);
            old_layers.insert(place, (identity(width), width));
        }

        let mut grown = Self::initial(architecture, seed);
        let mut rest = &mut grown.values[..];
        for ((fan_in, fan_out), (old, old_fan_out)) in shape.layers().into_iter().zip(old_layers) {
            let (layer, later) = rest.split_at_mut((fan_in + 1) * fan_out);
            rest = later;
            let (old_weights, old_biases) = old.split_at(old.len() - old_fan_out);
            let (weights, biases) = layer.split_at_mut(fan_in * fan_out);
            biases[..old_fan_out].copy_from_slice(old_biases);
            let mut old_rows = old_weights.chunks_exact(old_fan_out);
            for row in weights.chunks_exact_mut(fan_out) {
                match old_rows.next() {
                    Some(old_row) => row[..old_fan_out].copy_from_slice(old_row),
                    None => row[..old_fan_out].fill(0.0),
                }
            }
        }
        grown
    }
}

/// A layer's rows of weights, and then its row of biases.
fn identity(width: usize) -> Vec<f32> {
    let mut layer = vec![0.0; (width + 1) * width];
    for unit in 0..width {
        layer[unit * width + unit] = 1.0;
    }
    layer
}

#[cfg(test)]
mod tests {
    use tdlab_core::game::Input;

    use super::*;
    use crate::Head;
    use crate::reference::autodiff_gradient;

    fn mlp(hidden: &[usize], activation: Activation) -> NetworkConfig {
        NetworkConfig {
            hidden: hidden.into(),
            activation,
            outputs: Head::Points,
            ..Default::default()
        }
    }

    #[test]
    fn a_grown_network_has_the_same_values_and_every_new_weight_can_learn() {
        let inputs = Vec::from_iter((0..4).map(|at| Input::new(at, at as f32 - 1.5)));
        let gradient = |weights: &Weights| autodiff_gradient(weights, &inputs, &[1.0; 5]);
        for (old, new, activation) in [
            (&[3][..], &[7][..], Activation::Sigmoid),
            (&[3, 2], &[4, 6], Activation::Tanh),
            (&[9], &[12, 9, 11], Activation::Relu),
        ] {
            assert_eq!(mlp(old, activation).obstacle_to_growing(new), None);
            let architecture = |hidden| Architecture::new(&mlp(hidden, activation), 4).unwrap();
            let parent = Weights::initial(&architecture(old), 1);
            let grown = parent.clone().grown(&architecture(new), 2);
            let ((expected, _), (found, step)) = (gradient(&parent), gradient(&grown));
            for (found, expected) in found.iter().zip(expected) {
                assert!((found - expected).abs() < 1e-6, "{new:?}");
            }
            // A ReLU that is off has no gradient. The others have one after a step.
            if activation != Activation::Relu {
                let (_, next) = gradient(&grown.plus(0.1, &step));
                assert!(next.values.iter().all(|&slope| slope != 0.0), "{new:?}");
            }
        }
    }

    #[test]
    fn growth_that_would_change_the_values_is_refused() {
        for (old, new, activation, reason) in [
            (&[8][..], &[7][..], Activation::Sigmoid, "narrower"),
            (&[8], &[9, 7], Activation::Relu, "narrower"),
            (&[8], &[8, 8], Activation::Tanh, "ReLUs"),
            (&[8, 8], &[16], Activation::Relu, "lose a layer"),
            (&[], &[8], Activation::Relu, "without a hidden layer"),
        ] {
            let obstacle = mlp(old, activation).obstacle_to_growing(new).unwrap();
            assert!(obstacle.contains(reason), "{obstacle}");
        }
    }
}
