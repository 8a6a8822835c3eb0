//! From the network's outputs at two positions to a rule's [`Step`] for each output.
//! This is where δ is worked out, and the one place where a rule is called.

use std::cell::RefCell;

use tdlab_core::fault::Part;
use tdlab_core::game::Side;
use tdlab_net::{Gradient, GradientSource, Head, LogitGradient, MAX_OUTPUTS, Outputs};

use crate::rule_api::rule::Ends;
use crate::{Log, Loss, Parameters, Rule, Step};

/// A position that the network has just been run on.
#[derive(Clone, Copy)]
pub struct EvaluatedPosition<'a> {
    pub source: &'a dyn GradientSource,
    /// Its number in the source.
    pub position: usize,
    pub viewpoint: Side,
    /// From that viewpoint.
    pub outputs: Outputs,
}

/// One step of one game, for all the outputs.
pub struct Experience<'a> {
    pub from: EvaluatedPosition<'a>,
    /// Only for a rule that uses the next gradient, and only if the game goes on.
    pub to: Option<EvaluatedPosition<'a>>,
    /// `First`'s outputs at the next position, or its targets if the game has ended.
    pub next_value: Outputs,
    pub correction: Outputs,
    pub is_last: bool,
    pub log: &'a RefCell<Log>,
    /// Only for a rule that uses kept weights.
    pub ends: Option<Ends<'a>>,
}

/// A rule, and the settings of the batch at hand.
pub struct Updater<'a, R> {
    pub rule: &'a R,
    pub part: Part<'static>,
    pub head: Head,
    pub loss: Loss,
    pub alpha: f32,
    pub lambda: f32,
    pub gamma: f32,
    /// Whether the steps are kept for replay.
    pub keeps_steps: bool,
}

impl<R: Rule> Updater<'_, R> {
    /// Calls the rule once for each output. `traces` and `memory` have an entry for each.
    #[inline(always)]
    pub fn update(
        &self,
        experience: &Experience,
        traces: &mut [R::Trace],
        memory: &mut [R::Memory],
        weights: &mut Parameters,
    ) {
        // With the count known, the compiler unrolls the loop and keeps each step in registers.
        if self.head.outputs() == MAX_OUTPUTS {
            self.update_outputs::<MAX_OUTPUTS>(experience, traces, memory, weights);
        } else {
            self.update_outputs::<1>(experience, traces, memory, weights);
        }
    }

    #[inline(always)]
    fn update_outputs<const COUNT: usize>(
        &self,
        experience: &Experience,
        traces: &mut [R::Trace],
        memory: &mut [R::Memory],
        weights: &mut Parameters,
    ) {
        let (traces, memory) = (&mut traces[..COUNT], &mut memory[..COUNT]);
        let (alpha, lambda, gamma) = (self.alpha, self.lambda, self.gamma);
        let Experience { from, .. } = experience;
        let value = self.head.reorient(from.outputs, from.viewpoint);
        let draw = self.head.targets(0);
        for output in 0..COUNT {
            // A discount shrinks a value towards a draw, which is not zero for a probability.
            let target = gamma * (experience.next_value[output] + experience.correction[output])
                + (1.0 - gamma) * draw[output];
            let gradient = self.gradient(from, output);
            let next_gradient = R::USES_NEXT_GRADIENT.then(|| match &experience.to {
                Some(to) => self.gradient(to, output),
                None => LogitGradient {
                    position: None,
                    ..gradient
                },
            });
            let step = Step {
                alpha,
                lambda,
                gamma,
                value: value[output],
                next_value: experience.next_value[output],
                delta: target - value[output],
                is_last: experience.is_last,
                gradient: Gradient::new(gradient),
                next_gradient: next_gradient.map(Gradient::new),
                log: experience.log,
                ends: experience.ends,
                output,
            };
            // The rule itself, such as `rules/traces.rs`.
            self.rule
                .update(&step, &mut traces[output], &mut memory[output], weights);
        }
    }

    /// The gradient of one of `First`'s outputs. Cross-entropy cancels the slope of the output's
    /// squashing function.
    #[inline(always)]
    fn gradient<'v>(&self, evaluated: &EvaluatedPosition<'v>, output: usize) -> LogitGradient<'v> {
        let (logit, sign) = Head::counterpart(output, evaluated.viewpoint);
        let slope = match self.loss {
            Loss::Squared => sign * self.head.slope(evaluated.outputs[logit]),
            Loss::CrossEntropy => sign,
        };
        LogitGradient {
            source: evaluated.source,
            position: Some(evaluated.position),
            logit,
            slope,
        }
    }
}
