//! The forward view: Sutton and Barto's off-line λ-return algorithm, section 12.1.
//!
//! ```text
//! G_t ← (1 − λ)·V(S_t+1) + λ·G_t+1
//! w   ← w + α·(G_t − V(S_t))·∇V(S_t)
//! ```
//!
//! A wave's updates are summed and applied once. At batch 1 they are applied position by position instead,
//! last first, each with the newest weights.

use super::learner::{Learner, Ply};
use super::{LearnerConfig, Loss, td};
use crate::game::{InputRows, Side};
use crate::net::{Engine, Head, Outputs};

#[derive(Default)]
struct Episode {
    positions: InputRows,
    viewpoints: Vec<Side>,
    result: Outputs,
}

/// The recursion that walks a game backwards.
#[derive(Clone, Copy)]
struct Rule {
    lambda: f32,
    loss: Loss,
    head: Head,
}

impl Rule {
    /// Gives position t's seed, and turns `G_t` into `G_t−1`.
    #[inline]
    fn step_back(self, lambda_return: &mut Outputs, viewpoint: Side, outputs: &Outputs) -> Outputs {
        let value = self.head.reorient(*outputs, viewpoint);
        let error = td::td_error(&value, lambda_return);
        *lambda_return = td::lambda_return(self.lambda, &value, lambda_return);
        td::seed(self.loss, self.head, viewpoint, outputs, error)
    }
}

pub(super) struct LambdaReturnLearner {
    rule: Rule,
    is_stepwise: bool,
    episodes: Vec<Episode>,
    chunk: InputRows,
    outputs: Vec<Outputs>,
}

impl LambdaReturnLearner {
    pub fn new(config: &LearnerConfig, head: Head) -> Self {
        Self {
            rule: Rule { lambda: config.lambda as f32, loss: config.loss, head },
            is_stepwise: config.batch == 1,
            episodes: Vec::new(),
            chunk: InputRows::default(),
            outputs: Vec::new(),
        }
    }

    fn step_through_each_position(&mut self, engine: &mut dyn Engine, alpha: f32) {
        for episode in &self.episodes {
            let mut lambda_return = episode.result;
            for (t, &viewpoint) in episode.viewpoints.iter().enumerate().rev() {
                let position = episode.positions.slice(t..t + 1);
                engine.forward(position, &mut self.outputs);
                engine.step_at(
                    position,
                    self.rule.step_back(&mut lambda_return, viewpoint, &self.outputs[0]),
                    alpha,
                );
            }
        }
    }

    fn step_once(&mut self, engine: &mut dyn Engine, alpha: f32) {
        let mut first = 0;
        for (last, episode) in self.episodes.iter().enumerate() {
            episode.positions.all().iter().for_each(|inputs| self.chunk.push(|out| out.extend(inputs)));
            let is_due = self.chunk.len() >= engine.preferred_positions() || last + 1 == self.episodes.len();
            if !is_due || self.chunk.len() == 0 {
                continue;
            }
            engine.forward(self.chunk.all(), &mut self.outputs);
            // Each position's outputs give way to its seed.
            let mut latest_first = self.outputs.iter_mut().rev();
            for episode in self.episodes[first..=last].iter().rev() {
                let mut lambda_return = episode.result;
                for (&viewpoint, outputs) in episode.viewpoints.iter().rev().zip(&mut latest_first) {
                    *outputs = self.rule.step_back(&mut lambda_return, viewpoint, outputs);
                }
            }
            engine.add_gradient(self.chunk.all(), &self.outputs);
            self.chunk.clear();
            first = last + 1;
        }
        engine.step(alpha);
    }
}

impl Learner for LambdaReturnLearner {
    fn needs_values(&self) -> bool {
        false
    }

    fn begin_wave(&mut self, _: &mut dyn Engine, games: usize) {
        self.episodes.resize_with(games, Episode::default);
        for episode in &mut self.episodes {
            episode.positions.clear();
            episode.viewpoints.clear();
        }
    }

    fn observe(&mut self, _: &mut dyn Engine, ply: &Ply, _: f32) {
        for ((&game, inputs), &viewpoint) in
            ply.games.iter().zip(ply.positions.all().iter()).zip(&ply.viewpoints)
        {
            self.episodes[game].positions.push(|out| out.extend_from_slice(inputs));
            self.episodes[game].viewpoints.push(viewpoint);
        }
        for &(game, result) in &ply.endings {
            self.episodes[game].result = result;
        }
    }

    fn end_wave(&mut self, engine: &mut dyn Engine, alpha: f32) {
        if self.is_stepwise {
            self.step_through_each_position(engine, alpha)
        } else {
            self.step_once(engine, alpha)
        }
    }
}
