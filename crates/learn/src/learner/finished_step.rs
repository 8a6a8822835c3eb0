//! Showing a rule one step of a game that is over.

use tdlab_net::{Outputs, Vector};

use super::episode::{LastFirstStep, TimeStep};
use super::gradients::OnDemand;
use super::updater::{EvaluatedPosition, Experience, Updater};
use super::worker::Worker;
use crate::rule_api::rule::Ends;
use crate::rule_api::valuer::EncodedPosition;
use crate::{Parameters, Rule};

impl<R: Rule> Worker<R> {
    /// Gives the output gradient of the rule's step along `from`'s own gradient. Any other change
    /// is added to `self.change`.
    #[inline(always)]
    pub fn show_rule(
        &mut self,
        updater: &Updater<R>,
        step: LastFirstStep,
        weights: &Vector,
        factor: f32,
    ) -> Outputs {
        // With all of this inside the guard, the rule is compiled for the one kind of `Parameters`
        // that it gets here.
        updater.part.call(|| {
            let source = OnDemand::new(&mut *self.second_pass, weights, step.positions, &self.pool);
            let evaluated = |at: TimeStep| EvaluatedPosition {
                source: &source,
                position: at.time,
                viewpoint: at.viewpoint,
                outputs: at.outputs,
            };
            let experience = Experience {
                from: evaluated(step.from),
                to: step.to.map(evaluated),
                next_value: step.target.next_value,
                correction: step.target.correction,
                is_last: step.target.is_last,
                log: &self.log,
                ends: R::USES_KEPT_WEIGHTS.then(|| Ends {
                    from: EncodedPosition {
                        inputs: step.positions.row(step.from.time),
                        viewpoint: step.from.viewpoint,
                    },
                    to: step.next,
                    valuer: &self.valuer,
                }),
            };
            let weights = Parameters::summed(weights, &mut self.change, factor);
            let mut weights = weights.deferring(step.from.time);
            let (traces, memory) = (&mut self.traces, &mut self.memory);
            updater.update(&experience, traces, memory, &mut weights);
            weights.output_gradient
        })
    }
}
