//! Learning again from steps of earlier games. The rule is shown each step alone, with its traces
//! at zero.

use tdlab_core::Stream;
use tdlab_net::{Outputs, Vector};

use super::episode::{LastFirstStep, TimeStep};
use super::updater::Updater;
use super::worker::Worker;
use crate::Rule;
use crate::state::replay::Replay;

/// About as many as a game has, so that their hidden units stay in the cache until the backward
/// pass.
const LEAST_STEPS_TOGETHER: usize = 36;

impl<R: Rule> Worker<R> {
    /// Adds to `self.change` the changes of `replay.old_steps_per_new` old steps for each new one.
    pub(super) fn learn_from_replay(
        &mut self,
        updater: &Updater<R>,
        replay: &Replay,
        mut draws: Stream,
        weights: &Vector,
        factor: f32,
    ) {
        // A window that is nearly empty would otherwise give its few steps over and over.
        let wanted = replay.old_steps_per_new * self.lists.new_steps.targets.len();
        let mut left = wanted.min(replay.len());
        let mut steps = std::mem::take(&mut self.lists.old_steps);
        let (mut outputs, mut output_gradients) = (Vec::new(), Vec::<Outputs>::new());
        let mut next_positions = Vec::new();
        while left > 0 {
            let count = left.min(self.pass.preferred_positions().max(LEAST_STEPS_TOGETHER));
            left -= count;
            steps.clear();
            next_positions.clear();
            for _ in 0..count {
                let number = draws.below(replay.len());
                let (inputs, target) = replay.step(number);
                let next = R::USES_KEPT_WEIGHTS
                    .then(|| replay.next_position(number))
                    .flatten();
                // The oldest step's next position has left the window.
                if next.is_some() || target.is_last || !R::USES_KEPT_WEIGHTS {
                    steps.push(inputs, target);
                    next_positions.push(next);
                }
            }
            if steps.targets.is_empty() {
                continue;
            }
            let positions = steps.positions.all();
            self.pass.forward(weights, positions, &mut outputs);
            output_gradients.clear();
            for (time, &target) in steps.targets.iter().enumerate() {
                self.reset_traces(updater.head.outputs());
                let from = TimeStep {
                    time,
                    viewpoint: target.viewpoint,
                    outputs: outputs[time],
                };
                let step = LastFirstStep {
                    positions,
                    from,
                    to: None,
                    next: next_positions[time],
                    target,
                };
                output_gradients.push(self.show_rule(updater, step, weights, factor));
            }
            self.pass
                .backward(weights, positions, &output_gradients, &mut self.change);
        }
        self.lists.old_steps = steps;
    }
}
