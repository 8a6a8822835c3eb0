//! Whole games played beforehand, so that every rule and device sees the same moves.

use tdlab_core::game::{Game, Turn};
use tdlab_play::{Table, load_player};

use super::*;
use crate::learner::{Batch, Learner};
use crate::rule_api::rule_state::Kept;
use crate::self_play::{Games, Playback};

pub struct Recording {
    pub weights: Weights,
    pub episodes: Vec<Episode>,
}

impl Recording {
    pub fn new(network: &NetworkConfig, games: usize) -> Self {
        let encoder = network.encoder(&Backgammon).unwrap();
        let pubeval = load_player(&Backgammon, "pubeval").unwrap();
        let mut table = Table::new(&Backgammon, [&*pubeval, &*pubeval]);
        let episode = |number| {
            let mut positions = Vec::new();
            let points = table.play(3, number as u64, &mut |state, mv| {
                let next = Backgammon.after(state, mv);
                if matches!(Backgammon.turn(&next), Turn::Chance(_)) {
                    let mut inputs = Vec::new();
                    encoder.encode(&Backgammon, &next, &mut inputs);
                    positions.push((inputs, encoder.viewpoint(&Backgammon, &next)));
                }
            });
            let transitions = vec![Transition::default(); positions.len() + 1];
            Episode {
                positions,
                transitions,
                result: network.outputs.targets(points.unwrap() as i8),
            }
        };
        let weights = Weights::initial(&Architecture::new(network, encoder.inputs()).unwrap(), 3);
        Self {
            episodes: (0..games).map(episode).collect(),
            weights,
        }
    }

    /// Makes every fifth move or so an exploratory one, and corrects every other.
    pub fn with_exploration(mut self) -> Self {
        for (game, episode) in self.episodes.iter_mut().enumerate() {
            for (t, transition) in episode.transitions.iter_mut().enumerate() {
                transition.is_cut = (game + t) % 5 == 0;
                transition.correction[0] = (t % 2) as f32 * 0.03;
            }
        }
        self
    }

    fn head(&self) -> Head {
        self.weights.architecture.shape.head
    }

    /// Shows the games to the configuration's rule, and gives its total change to the weights.
    pub fn teach(&self, config: &LearnerConfig, device: Device) -> Weights {
        let mut network = Network::new(&self.weights, device).unwrap();
        let mut learner = self.learner(&config.rule().unwrap(), config, &network);
        self.show(&mut *learner, config, &mut network);
        network.own_weights().plus(-1.0, &self.weights)
    }

    /// The same with weights that stay put, while the rule's changes are added up.
    pub fn sum_changes(&self, rule: &RuleKind, config: &LearnerConfig, device: Device) -> Weights {
        let mut network = Network::new(&self.weights, device).unwrap();
        let mut learner = self.learner(rule, config, &network);
        learner.freeze(&network);
        self.show(&mut *learner, config, &mut network);
        network.to_weights(learner.freeze(&network))
    }

    fn learner(&self, rule: &RuleKind, config: &LearnerConfig, net: &Network) -> Box<dyn Learner> {
        let mut state = TrainerState::fresh(self.weights.clone(), config).unwrap();
        let outputs = self.head().outputs();
        state.memory = Kept::zeros(
            &self.weights,
            outputs * rule.memory_vectors,
            outputs * rule.memory_numbers,
        );
        rule.learner(config, net, &state).unwrap()
    }

    fn show(&self, learner: &mut dyn Learner, config: &LearnerConfig, network: &mut Network) {
        for batch in self.episodes.chunks(config.batch) {
            let size = batch
                .len()
                .div_ceil(learner.sub_batches(network, batch.len()));
            let playback = |episodes| Playback::new(episodes, self.head(), learner.values());
            let mut playbacks: Vec<_> = batch.chunks(size).map(playback).collect();
            let sub_batches = playbacks.iter_mut().map(|games| games as &mut dyn Games);
            let batch = Batch {
                sub_batches: &mut sub_batches.collect::<Vec<_>>(),
                rates: config.rates(0, 1),
                seed: 1,
                first_game: 0,
            };
            learner.learn(network, batch, &mut Log::default());
        }
    }

    /// `Σ (target_t − V(S_t))·∇V(S_t)` at the starting weights, by Burn's autodiff. `target` is
    /// given the values for `First` of the positions after t, with the result last.
    pub fn autodiff_update(&self, loss: Loss, target: impl Fn(&[Outputs]) -> Outputs) -> Weights {
        let (head, mut total) = (self.head(), Weights::zeros(&self.weights.architecture));
        for episode in &self.episodes {
            let (mut own, mut values) = (Vec::new(), Vec::new());
            for (inputs, side) in &episode.positions {
                let (outputs, _) = autodiff_gradient(&self.weights, inputs, &[0.0; 5]);
                own.push(outputs);
                values.push(head.reorient(outputs, *side));
            }
            values.push(episode.result);
            for (t, (inputs, side)) in episode.positions.iter().enumerate() {
                let (y, goal) = (own[t], head.reorient(target(&values[t + 1..]), *side));
                let slope = |k: usize| match loss {
                    Loss::Squared => head.slope(y[k]),
                    Loss::CrossEntropy => 1.0,
                };
                let output_gradient = std::array::from_fn(|k| (goal[k] - y[k]) * slope(k));
                let (_, gradient) = autodiff_gradient(&self.weights, inputs, &output_gradient);
                total = total.plus(1.0, &gradient);
            }
        }
        total
    }
}

/// The λ-return by its definition: the n-step returns weighted by `(1 − λ)·λ^(n−1)`, and the rest
/// on the result.
pub fn defined_return(lambda: f32) -> impl Fn(&[Outputs]) -> Outputs {
    move |later| {
        let mut sum = Outputs::default();
        for (n, value) in later.iter().enumerate() {
            let is_result = n + 1 == later.len();
            let weight = lambda.powi(n as i32) * if is_result { 1.0 } else { 1.0 - lambda };
            sum = std::array::from_fn(|k| sum[k] + weight * value[k]);
        }
        sum
    }
}
