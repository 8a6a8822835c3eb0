//! The forward view: Sutton and Barto's off-line λ-return algorithm, section 12.1.
//!
//! ```text
//! G_t ← γ·((1 − λ)·V(S_t+1) + λ·G_t+1)
//! w   ← w + α·(G_t − V(S_t))·∇V(S_t)
//! ```
//!
//! A batch's updates are summed and applied once. At batch 1 they are applied position by position instead,
//! last first, each with the newest weights.

use std::sync::Mutex;

use super::learner::{Learner, Transition, Wave};
use super::schedule::Rates;
use super::{LearnerConfig, Loss, td};
use crate::game::{InputRows, Side};
use crate::net::{Engine, Evaluator, Head, Outputs};

#[derive(Default)]
struct Episode {
    positions: InputRows,
    /// For each position, its viewpoint and how the game got there.
    steps: Vec<(Side, Transition)>,
    /// `G_t` for the last position.
    last_return: Outputs,
}

/// The recursion that walks a game backwards.
#[derive(Clone, Copy)]
struct Rule {
    lambda: f32,
    gamma: f32,
    loss: Loss,
    head: Head,
}

impl Rule {
    /// Gives position t's seed, and turns `G_t` into `G_t−1`.
    #[inline]
    fn step_back(
        self,
        lambda_return: &mut Outputs,
        (viewpoint, arrival): &(Side, Transition),
        outputs: &Outputs,
    ) -> Outputs {
        let value = self.head.reorient(*outputs, *viewpoint);
        let error = td::td_error(&value, lambda_return);
        let later = td::lambda_return(if arrival.is_cut { 0.0 } else { self.lambda }, &value, lambda_return);
        *lambda_return = td::discounted(self.gamma, self.head, &later, &arrival.correction);
        td::seed(self.loss, self.head, *viewpoint, outputs, error)
    }
}

/// The games of one wave, and room to learn from them.
#[derive(Default)]
struct Episodes {
    episodes: Vec<Episode>,
    chunk: InputRows,
    outputs: Vec<Outputs>,
}

impl Episodes {
    fn play(&mut self, rule: Rule, wave: &mut dyn Wave, net: &mut dyn Evaluator) {
        self.episodes.resize_with(wave.games(), Episode::default);
        for episode in &mut self.episodes {
            episode.positions.clear();
            episode.steps.clear();
        }
        while let Some(ply) = wave.next_ply(net) {
            for (at, &game) in ply.games.iter().enumerate() {
                self.episodes[game].positions.push(|out| out.extend_from_slice(ply.positions.row(at)));
                self.episodes[game].steps.push((ply.viewpoints[at], ply.transitions[at]));
            }
            for (game, transition, result) in &ply.endings {
                self.episodes[*game].last_return =
                    td::discounted(rule.gamma, rule.head, result, &transition.correction);
            }
        }
    }

    fn step_through_each_position(&mut self, rule: Rule, engine: &mut dyn Engine, alpha: f32) {
        for episode in &self.episodes {
            let mut lambda_return = episode.last_return;
            for (t, step) in episode.steps.iter().enumerate().rev() {
                let position = episode.positions.slice(t..t + 1);
                engine.forward(position, &mut self.outputs);
                engine.step_at(position, rule.step_back(&mut lambda_return, step, &self.outputs[0]), alpha);
            }
        }
    }

    fn add_gradients(&mut self, rule: Rule, net: &mut dyn Evaluator) {
        let mut first = 0;
        for (last, episode) in self.episodes.iter().enumerate() {
            episode.positions.all().iter().for_each(|inputs| self.chunk.push(|out| out.extend(inputs)));
            let is_due = self.chunk.len() >= net.preferred_positions() || last + 1 == self.episodes.len();
            if !is_due || self.chunk.len() == 0 {
                continue;
            }
            net.forward(self.chunk.all(), &mut self.outputs);
            // Each position's outputs give way to its seed.
            let mut latest_first = self.outputs.iter_mut().rev();
            for episode in self.episodes[first..=last].iter().rev() {
                let mut lambda_return = episode.last_return;
                for (step, outputs) in episode.steps.iter().rev().zip(&mut latest_first) {
                    *outputs = rule.step_back(&mut lambda_return, step, outputs);
                }
            }
            net.add_gradient(self.chunk.all(), &self.outputs);
            self.chunk.clear();
            first = last + 1;
        }
    }
}

pub(super) struct LambdaReturnLearner {
    rule: Rule,
    is_stepwise: bool,
    /// One for each part of a batch.
    records: Vec<Episodes>,
}

impl LambdaReturnLearner {
    pub fn new(config: &LearnerConfig, head: Head) -> Self {
        let rule =
            Rule { lambda: config.lambda as f32, gamma: config.discount as f32, loss: config.loss, head };
        Self { rule, is_stepwise: config.batch == 1, records: Vec::new() }
    }
}

impl Learner for LambdaReturnLearner {
    fn needs_values(&self) -> bool {
        false
    }

    fn parts(&self, engine: &dyn Engine, games: usize) -> usize {
        engine.parts(games)
    }

    fn learn(&mut self, engine: &mut dyn Engine, parts: &mut [&mut dyn Wave], rates: Rates) {
        let rule = Rule { lambda: rates.lambda as f32, ..self.rule };
        let alpha = rates.alpha as f32;
        self.records.resize_with(parts.len(), Episodes::default);
        let parts = parts.iter_mut().zip(&mut self.records);
        if self.is_stepwise {
            for (wave, episodes) in parts {
                episodes.play(rule, *wave, engine);
                episodes.step_through_each_position(rule, engine, alpha);
            }
            return;
        }
        let parts: Vec<_> = parts.map(Mutex::new).collect();
        engine.share_out(parts.len(), &|part, net| {
            let (wave, episodes) = &mut *parts[part].lock().expect("each part has one taker");
            episodes.play(rule, **wave, net);
            episodes.add_gradients(rule, net);
        });
        engine.step(alpha);
    }
}
