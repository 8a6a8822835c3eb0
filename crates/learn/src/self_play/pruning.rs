//! The pruning network: a small network that shortlists plays, so that the run's own network need
//! value only a few.
//!
//! It serves only to measure the luck of a roll, whose mean is zero whichever plays are listed. A
//! poor pruning network therefore makes targets noisier, but never biased. It learns to copy the
//! run's network on the plays that it has listed.

use std::sync::Arc;

use tdlab_core::error::Invalid;
use tdlab_core::game::InputRows;
use tdlab_net::{
    Activation, Architecture, Evaluator, MoveValues, Network, NetworkConfig, Outputs, Pass, Shape,
    Vector, Weights,
};

use crate::LearnerConfig;

const UNITS: usize = 80;
const ALPHA: f32 = 0.04;

/// One thread's use of the pruning network during a batch.
pub struct Pruning {
    /// The pruning network's, which stand still during a batch.
    pub weights: Arc<Vector>,
    length: usize,
    pass: Box<dyn Pass>,
    /// Some listed positions, and the run's own outputs for them.
    examples: InputRows,
    targets: Vec<Outputs>,
    /// The decisions take turns to give those.
    turn: usize,
    listed: MoveValues,
}

impl Pruning {
    /// What a run's pruning network starts with, if it has one. It is the same for every seed.
    pub fn first_weights(of: &Shape, config: &LearnerConfig) -> Result<Option<Weights>, Invalid> {
        if config.shortlist == 0 {
            return Ok(None);
        }
        let network = NetworkConfig {
            hidden: vec![UNITS],
            activation: Activation::Sigmoid,
            outputs: of.head,
            ..Default::default()
        };
        let architecture = Architecture::new(&network, of.inputs)?;
        Ok(Some(Weights::initial(&architecture, 0)))
    }

    pub fn new(pruner: &Network, length: usize) -> Self {
        Self {
            weights: Arc::new(pruner.weights.clone()),
            length,
            pass: pruner.pass.fork(),
            examples: InputRows::default(),
            targets: Vec::new(),
            turn: 0,
            listed: MoveValues::new(pruner.architecture.shape.head),
        }
    }

    /// Cuts each decision down to the pruning network's favourite moves, and has `net` find the
    /// best of those.
    pub fn choose(&mut self, net: &mut Evaluator, move_values: &mut MoveValues) {
        self.pass.choose(&self.weights, move_values);
        move_values.shortlist(self.length, &mut self.listed);
        std::mem::swap(move_values, &mut self.listed);
        move_values.evaluate(net);
        self.turn += 1;
        for (candidate, outputs) in move_values.open_moves_of_one_decision(self.turn) {
            self.examples.push(|inputs| {
                inputs.extend_from_slice(candidate.shared);
                inputs.extend_from_slice(candidate.changes);
            });
            self.targets.push(outputs);
        }
    }

    /// Steps the pruning network towards each of the batch's examples, and forgets them.
    pub fn teach(&mut self, pruner: &mut Network) {
        let Network { weights, pass, .. } = pruner;
        let mut outputs = Vec::new();
        for (row, target) in self.targets.drain(..).enumerate() {
            pass.forward(weights, self.examples.slice(row..row + 1), &mut outputs);
            let mut step = Outputs::default();
            for output in 0..pruner.architecture.shape.outputs {
                // The bound keeps the step safe for outputs that are not squashed.
                step[output] = ALPHA * (target[output] - outputs[0][output]).clamp(-1.0, 1.0);
            }
            pass.backward_into_weights(weights, self.examples.slice(row..row + 1), &step);
        }
        self.examples.clear();
        // A resumed run starts its next batch from nothing but the weights.
        self.turn = 0;
    }
}
