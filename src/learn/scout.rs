//! The scout: a small network that shortlists plays, so that the run's own network need value only a few.
//!
//! It serves only to measure the luck of a roll, whose mean is zero whichever plays are listed. A poor scout therefore
//! makes targets noisier, but never biased. It learns to copy the run's network on the plays that it has listed.

use std::sync::Arc;

use super::LearnerConfig;
use crate::error::Invalid;
use crate::game::InputRows;
use crate::net::{
    Activation, Appraisal, Architecture, Evaluator, Network, NetworkConfig, Outputs, Pass, Shape, Vector,
    Weights,
};

const UNITS: usize = 80;
const ALPHA: f32 = 0.04;

/// The weights that a run's scout starts with, if it has one. They are the same for every seed.
pub(super) fn first_weights(shape: &Shape, config: &LearnerConfig) -> Result<Option<Weights>, Invalid> {
    if config.shortlist == 0 {
        return Ok(None);
    }
    let network = NetworkConfig {
        hidden: vec![UNITS],
        activation: Activation::Sigmoid,
        outputs: shape.head,
        ..Default::default()
    };
    Ok(Some(Weights::initial(&Architecture::new(&network, shape.inputs)?, 0)))
}

/// One thread's use of the scout during a wave.
pub(super) struct Shortlister {
    /// The scout's, which stand still during a wave.
    pub weights: Arc<Vector>,
    length: usize,
    pass: Box<dyn Pass>,
    /// Some listed positions, and the run's own outputs for them.
    examples: InputRows,
    targets: Vec<Outputs>,
    /// The decisions take turns to give those.
    turn: usize,
    listed: Appraisal,
}

impl Shortlister {
    pub fn new(scout: &Network, length: usize) -> Self {
        Self {
            weights: Arc::new(scout.weights.clone()),
            length,
            pass: scout.pass.fork(),
            examples: InputRows::default(),
            targets: Vec::new(),
            turn: 0,
            listed: Appraisal::new(scout.architecture.shape.head),
        }
    }

    /// Cuts each decision down to the scout's favourite moves, and has `net` find the best of those.
    pub fn choose(&mut self, net: &mut Evaluator, appraisal: &mut Appraisal) {
        self.pass.choose(&self.weights, appraisal);
        appraisal.shortlist(self.length, &mut self.listed);
        std::mem::swap(appraisal, &mut self.listed);
        appraisal.evaluate(net);
        self.turn += 1;
        for (candidate, outputs) in appraisal.open_moves_of_one_decision(self.turn) {
            self.examples.push(|inputs| {
                inputs.extend_from_slice(candidate.shared);
                inputs.extend_from_slice(candidate.changes);
            });
            self.targets.push(outputs);
        }
    }

    /// Steps the scout towards each of the wave's examples, and forgets them.
    pub fn teach(&mut self, scout: &mut Network) {
        let Network { weights, pass, architecture } = scout;
        let mut outputs = Vec::new();
        for (row, target) in self.targets.drain(..).enumerate() {
            pass.forward(weights, self.examples.slice(row..row + 1), &mut outputs);
            let mut step = Outputs::default();
            for output in 0..architecture.shape.outputs {
                // The bound keeps the step safe for outputs that are not squashed.
                step[output] = ALPHA * (target[output] - outputs[0][output]).clamp(-1.0, 1.0);
            }
            pass.backward_into_weights(weights, self.examples.row(row), &step);
        }
        self.examples.clear();
        // A resumed run starts its next wave from nothing but the weights.
        self.turn = 0;
    }
}
