//! Whole games played beforehand, so that every rule and device sees the same moves.

use tdlab_core::game::{Game, Turn};
use tdlab_play::Table;

pub use super::super::playback::Episode;
use super::super::playback::Playback;
use super::super::self_play::{Games, Transition};
use super::*;
use crate::learner::Batch;

/// Whether the weights move as the rule says, or stay put while its changes are added up.
#[derive(Clone, Copy, PartialEq)]
pub enum Changes {
    Applied,
    Summed,
}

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

    pub fn head(&self) -> Head {
        self.weights.architecture.shape.head
    }

    /// Shows the games to the configuration's rule, a batch at a time, and gives its total change
    /// to the weights.
    pub fn teach(&self, config: &LearnerConfig, device: Device, changes: Changes) -> Weights {
        self.teach_rule(&config.rule().unwrap(), config, device, changes)
    }

    pub fn teach_rule(
        &self,
        rule: &RuleKind,
        config: &LearnerConfig,
        device: Device,
        changes: Changes,
    ) -> Weights {
        let state = TrainerState::fresh(self.weights.clone(), config).unwrap();
        let mut network = Network::new(&self.weights, device).unwrap();
        let mut learner =
            (rule.configure(&config.options).unwrap().new_learner)(config, &network, &state);
        if changes == Changes::Summed {
            learner.freeze(&network);
        }
        for batch in self.episodes.chunks(config.batch) {
            let (values, parts) = (learner.values(), learner.sub_batches(&network, batch.len()));
            let playback = |episodes| Playback::new(episodes, self.head(), values);
            let mut waves: Vec<_> = batch
                .chunks(batch.len().div_ceil(parts))
                .map(playback)
                .collect();
            let mut waves: Vec<_> = waves
                .iter_mut()
                .map(|wave| wave as &mut dyn Games)
                .collect();
            let batch = Batch {
                sub_batches: &mut waves,
                rates: config.rates(0, 1),
                seed: 1,
                first_game: 0,
            };
            learner.learn(&mut network, batch, &mut Log::default());
        }
        match changes {
            Changes::Applied => network
                .to_weights(&network.weights)
                .plus(-1.0, &self.weights),
            Changes::Summed => network.to_weights(learner.freeze(&network)),
        }
    }

    /// `Σ (target_t − V(S_t))·∇V(S_t)` at the starting weights, by Burn's autodiff. `target` is
    /// given the values for `First` of the positions after t, with the result last.
    pub fn autodiff_update(&self, loss: Loss, target: impl Fn(&[Outputs]) -> Outputs) -> Weights {
        let (head, mut total) = (self.head(), Weights::zeros(&self.weights.architecture));
        for Episode {
            positions, result, ..
        } in &self.episodes
        {
            let own: Vec<_> = positions
                .iter()
                .map(|(x, _)| autodiff_gradient(&self.weights, x, &[0.0; 5]).0)
                .collect();
            let values = own
                .iter()
                .zip(positions)
                .map(|(y, (_, side))| head.reorient(*y, *side));
            let values: Vec<_> = values.chain([*result]).collect();
            for (t, (inputs, side)) in positions.iter().enumerate() {
                let (y, goal) = (own[t], head.reorient(target(&values[t + 1..]), *side));
                let slope = |k: usize| {
                    if loss == Loss::Squared {
                        head.slope(y[k])
                    } else {
                        1.0
                    }
                };
                let output_gradient = std::array::from_fn(|k| (goal[k] - y[k]) * slope(k));
                total = total.plus(
                    1.0,
                    &autodiff_gradient(&self.weights, inputs, &output_gradient).1,
                );
            }
        }
        total
    }
}

/// The λ-return by its definition: the n-step returns weighted by `(1 − λ)·λ^(n−1)`, and the rest
/// on the result.
pub fn defined_return(lambda: f32) -> impl Fn(&[Outputs]) -> Outputs {
    move |later| {
        let weight = |n: usize| {
            lambda.powi(n as i32)
                * if n + 1 < later.len() {
                    1.0 - lambda
                } else {
                    1.0
                }
        };
        std::array::from_fn(|k| {
            later
                .iter()
                .enumerate()
                .map(|(n, value)| weight(n) * value[k])
                .sum()
        })
    }
}
