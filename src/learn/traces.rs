//! Online TD(λ) with accumulating traces: Sutton and Barto's semi-gradient TD(λ), section 12.2.
//!
//! ```text
//! e ← γ·λ·e + ∇V(S_t)
//! δ ← γ·V(S_t+1) − V(S_t)
//! w ← w + α·δ·e
//! ```
//!
//! Each game and each output has a trace of its own. The games' updates are summed at every ply.

use super::learner::{Learner, Ply, Wave};
use super::schedule::Rates;
use super::{LearnerConfig, Loss, td};
use crate::net::{Engine, Head, Outputs};

pub(super) struct TraceLearner {
    gamma: f32,
    loss: Loss,
    head: Head,
    /// `V(S_t)` for each game; `None` before its first move.
    values: Vec<Option<Outputs>>,
    errors: Vec<Outputs>,
    outputs: Vec<Outputs>,
    seeds: Vec<Outputs>,
}

impl TraceLearner {
    pub fn new(config: &LearnerConfig, head: Head) -> Self {
        Self {
            gamma: config.discount as f32,
            loss: config.loss,
            head,
            values: Vec::new(),
            errors: Vec::new(),
            outputs: Vec::new(),
            seeds: Vec::new(),
        }
    }

    /// `w ← w + α·δ·e`, now that `S_t+1` is known.
    fn update_weights(&mut self, engine: &mut dyn Engine, ply: &Ply, alpha: f32) {
        let mut has_traces = false;
        let arrivals = (ply.games.iter().zip(&ply.transitions).zip(&ply.values))
            .map(|((&game, &transition), &value)| (game, transition, value));
        for (game, transition, value_tp1) in arrivals.chain(ply.endings.iter().copied()) {
            if let Some(value_t) = &self.values[game] {
                let target = td::discounted(self.gamma, self.head, &value_tp1, &transition.correction);
                self.errors[game] = td::td_error(value_t, &target);
                has_traces = true;
            }
        }
        if has_traces {
            engine.step_along_traces(&self.errors, alpha);
        }
    }

    /// `e ← γ·λ·e + ∇V(S_t)`, at the weights that will also value `S_t+1`.
    fn update_traces(&mut self, engine: &mut dyn Engine, ply: &Ply, lambda: f32) {
        engine.forward(ply.positions.all(), &mut self.outputs);
        self.seeds.clear();
        for ((&game, &viewpoint), outputs) in ply.games.iter().zip(&ply.viewpoints).zip(&self.outputs) {
            self.values[game] = Some(self.head.reorient(*outputs, viewpoint));
            for output in 0..self.head.outputs() {
                let only_this = std::array::from_fn(|k| f32::from(u8::from(k == output)));
                self.seeds.push(td::seed(self.loss, self.head, viewpoint, outputs, only_this));
            }
        }
        for (&game, _) in ply.games.iter().zip(&ply.transitions).filter(|(_, transition)| transition.is_cut) {
            engine.cut_traces(game);
        }
        engine.update_traces(self.gamma * lambda, ply.positions.all(), &ply.games, &self.seeds);
    }
}

impl Learner for TraceLearner {
    fn needs_values(&self) -> bool {
        true
    }

    /// Every ply changes the weights for all the games, so they stay together.
    fn parts(&self, _: &dyn Engine, _: usize) -> usize {
        1
    }

    fn learn(&mut self, engine: &mut dyn Engine, parts: &mut [&mut dyn Wave], rates: Rates) {
        for wave in parts {
            self.values.clear();
            self.values.resize(wave.games(), None);
            self.errors.resize(wave.games(), Outputs::default());
            engine.reset_traces(wave.games());
            while let Some(ply) = wave.next_ply(engine) {
                self.update_weights(engine, ply, rates.alpha as f32);
                if !ply.games.is_empty() {
                    self.update_traces(engine, ply, rates.lambda as f32);
                }
            }
        }
    }
}
