//! Whole games played beforehand, so that every learner and device sees the same moves.

use super::super::learner::{Ply, Transition, Wave, new_learner};
use super::*;
use crate::game::{Game, Input, Side, Turn};
use crate::play::Table;

pub struct Episode {
    pub positions: Vec<(Vec<Input>, Side)>,
    /// As targets for `First`.
    pub result: Outputs,
    /// How the game got to each position, and then to its end.
    pub transitions: Vec<Transition>,
}

struct Playback<'a> {
    episodes: &'a [Episode],
    head: Head,
    with_values: bool,
    t: usize,
    ply: Ply,
}

impl Wave for Playback<'_> {
    fn games(&self) -> usize {
        self.episodes.len()
    }

    fn next_ply(&mut self, net: &mut dyn Evaluator) -> Option<&Ply> {
        let (ply, t) = (&mut self.ply, self.t);
        ply.clear();
        for (game, episode) in self.episodes.iter().enumerate() {
            if let Some((inputs, viewpoint)) = episode.positions.get(t) {
                ply.games.push(game);
                ply.transitions.push(episode.transitions[t]);
                ply.positions.push(|out| out.extend(inputs));
                ply.viewpoints.push(*viewpoint);
            } else if t == episode.positions.len() {
                ply.endings.push((game, episode.transitions[t], episode.result));
            }
        }
        if self.with_values && !ply.games.is_empty() {
            net.forward(ply.positions.all(), &mut ply.values);
            ply.values
                .iter_mut()
                .zip(&ply.viewpoints)
                .for_each(|(y, &side)| *y = self.head.reorient(*y, side));
        }
        self.t += 1;
        (ply.games.len() + ply.endings.len() > 0).then_some(ply)
    }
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
            let points = table.play(3, number as u64, |state, mv| {
                let next = Backgammon.after(state, mv);
                if matches!(Backgammon.turn(&next), Turn::Chance(_)) {
                    let mut inputs = Vec::new();
                    encoder.encode(&Backgammon, &next, &mut inputs);
                    positions.push((inputs, encoder.viewpoint(&Backgammon, &next)));
                }
            });
            let transitions = vec![Transition::default(); positions.len() + 1];
            Episode { positions, transitions, result: network.outputs.targets(points.unwrap() as i8) }
        };
        Self {
            episodes: (0..games).map(episode).collect(),
            weights: Weights::initial(&network.shape(encoder.inputs()), 3),
        }
    }

    /// Makes every fifth move or so a random one, and corrects every other.
    pub fn with_detours(mut self) -> Self {
        for (game, episode) in self.episodes.iter_mut().enumerate() {
            for (t, transition) in episode.transitions.iter_mut().enumerate() {
                transition.is_cut = (game + t) % 5 == 0;
                transition.correction[0] = (t % 2) as f32 * 0.03;
            }
        }
        self
    }

    pub fn start(&self, config: &LearnerConfig) -> Snapshot {
        TrainerState::fresh(self.weights.clone(), config).snapshot
    }

    /// Shows the games to a learner as one wave, and returns how far the weights have moved from the start.
    pub fn teach(&self, config: &LearnerConfig, engine: &mut dyn Engine) -> Weights {
        let head = self.weights.shape.head;
        let mut learner = new_learner(config, head);
        let (with_values, parts) = (learner.needs_values(), learner.parts(engine, self.episodes.len()));
        let playback = |episodes| Playback { episodes, head, with_values, t: 0, ply: Ply::default() };
        let mut waves: Vec<_> =
            self.episodes.chunks(self.episodes.len().div_ceil(parts)).map(playback).collect();
        let mut waves: Vec<_> = waves.iter_mut().map(|wave| wave as &mut dyn Wave).collect();
        learner.learn(engine, &mut waves, config.rates(0, 1));
        engine.snapshot().weights.plus(-1.0, &self.weights)
    }

    /// `Σ (target_t − V(S_t))·∇V(S_t)` at the starting weights, by Burn's autodiff. `target` is given the values
    /// for `First` of the positions after t, with the result last.
    pub fn autodiff_update(&self, loss: Loss, target: impl Fn(&[Outputs]) -> Outputs) -> Weights {
        let (head, mut total) = (self.weights.shape.head, Weights::zeros(&self.weights.shape));
        for Episode { positions, result, .. } in &self.episodes {
            let own: Vec<_> =
                positions.iter().map(|(x, _)| autodiff_gradient(&self.weights, x, &[0.0; 5]).0).collect();
            let values = own.iter().zip(positions).map(|(y, (_, side))| head.reorient(*y, *side));
            let values: Vec<_> = values.chain([*result]).collect();
            for (t, (inputs, side)) in positions.iter().enumerate() {
                let (y, goal) = (own[t], head.reorient(target(&values[t + 1..]), *side));
                let slope = |k: usize| if loss == Loss::Squared { head.slope(y[k]) } else { 1.0 };
                let seed = std::array::from_fn(|k| (goal[k] - y[k]) * slope(k));
                total = total.plus(1.0, &autodiff_gradient(&self.weights, inputs, &seed).1);
            }
        }
        total
    }
}

/// The λ-return by its definition: the n-step returns weighted by `(1 − λ)·λ^(n−1)`, and the rest on the result.
pub fn defined_return(lambda: f32) -> impl Fn(&[Outputs]) -> Outputs {
    move |later| {
        let weight = |n: usize| lambda.powi(n as i32) * if n + 1 < later.len() { 1.0 - lambda } else { 1.0 };
        std::array::from_fn(|k| later.iter().enumerate().map(|(n, value)| weight(n) * value[k]).sum())
    }
}
