//! One run's optimiser at work, with weight decay and revival around it.

use std::sync::Arc;

use tdlab_core::fault::Part;
use tdlab_net::{Network, Place, Vector};

use super::revival::Silent;
use crate::rule_api::rule_state::{Kept, Slot, Slots};
use crate::state::trainer_state::OptimiserState;
use crate::{LearnerConfig, Optimiser, Update};

/// An [`Optimiser`] and its state, with their types erased.
trait Running: Send {
    fn direction(&mut self, update: &Update, gradient: &mut Vector);

    fn visit(&mut self, visit: &mut dyn FnMut(Slot));

    fn kept(&self, network: &Network) -> Kept;
}

impl<O: Optimiser> Running for (Arc<O>, O::State) {
    fn direction(&mut self, update: &Update, gradient: &mut Vector) {
        self.0.direction(update, gradient, &mut self.1);
        self.1.normalise();
    }

    fn visit(&mut self, mut visit: &mut dyn FnMut(Slot)) {
        self.1.visit(&mut visit);
    }

    fn kept(&self, network: &Network) -> Kept {
        Kept::of(std::slice::from_ref(&self.1), network)
    }
}

pub struct Stepper {
    running: Box<dyn Running>,
    part: Part<'static>,
    is_plain: bool,
    keeps_moments: bool,
    updates: u64,
    weight_decay: f32,
    inner_layers: Vec<Place>,
    first_layer: Option<Place>,
    revived_biases: Vec<Place>,
    /// If there is one, the weights stay put and their changes are added up here.
    #[cfg(test)]
    pub frozen: Option<Vector>,
}

impl Stepper {
    pub fn new<O: Optimiser>(
        optimiser: Arc<O>,
        part: Part<'static>,
        config: &LearnerConfig,
        network: &Network,
        saved: &OptimiserState,
    ) -> Self {
        let mut state = [O::State::zeros(&network.weights)];
        saved.kept.restore(&mut state, network);
        let [state] = state;
        let architecture = &network.architecture;
        Self {
            running: Box::new((optimiser, state)),
            part,
            is_plain: O::IS_PLAIN,
            keeps_moments: O::KEEPS_MOMENTS,
            updates: saved.updates,
            weight_decay: config.weight_decay as f32,
            inner_layers: architecture.inner_layers(),
            first_layer: architecture.matrices().next(),
            revived_biases: if config.revive {
                architecture.relu_biases().into()
            } else {
                Vec::new()
            },
            #[cfg(test)]
            frozen: None,
        }
    }

    /// Whether a change could just as well go straight into the weights.
    #[inline]
    pub fn is_plain(&self) -> bool {
        #[cfg(test)]
        if self.frozen.is_some() {
            return false;
        }
        self.is_plain
    }

    /// What a change is multiplied by on its way into the sum.
    #[inline]
    pub fn factor(&self, alpha: f32) -> f32 {
        if self.is_plain {
            1.0
        } else {
            alpha.max(f32::MIN_POSITIVE).recip()
        }
    }

    /// Moves the weights, and sets `sum` to zero.
    #[inline]
    pub fn step(&mut self, weights: &mut Vector, sum: &mut Vector, alpha: f32) {
        if sum.is_zero() {
            return;
        }
        #[cfg(test)]
        if let Some(total) = &mut self.frozen {
            return total.absorb(1.0, sum);
        }
        if self.is_plain {
            return weights.absorb(1.0, sum);
        }
        self.find_direction(weights, sum, alpha);
        weights.absorb(alpha, sum);
    }

    /// Replaces a gradient with the direction in which the weights move.
    pub fn find_direction(&mut self, weights: &Vector, gradient: &mut Vector, alpha: f32) {
        let silent = self.silent_units(gradient);
        self.updates += 1;
        let update = Update {
            number: self.updates,
            alpha,
            weights,
            inner_layers: &self.inner_layers,
            first_layer: self.first_layer,
        };
        self.part.call(|| self.running.direction(&update, gradient));
        if self.weight_decay > 0.0 {
            gradient.add_scaled(-self.weight_decay, weights);
        }
        for layer in silent {
            layer.revive(gradient);
        }
    }

    fn silent_units(&mut self, gradient: &Vector) -> Vec<Silent> {
        let mut silent = Vec::new();
        for &biases in &self.revived_biases {
            let mut moments = Vec::new();
            self.running.visit(&mut |slot| {
                if let Slot::Vector(moment) = slot {
                    moments.push(moment.matrix(biases));
                }
            });
            silent.push(Silent::find(biases, gradient, &moments));
        }
        silent
    }

    pub fn state(&self, network: &Network) -> OptimiserState {
        OptimiserState {
            updates: self.updates,
            kept: self.running.kept(network),
            keeps_moments: self.keeps_moments,
        }
    }
}
