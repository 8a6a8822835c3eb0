//! Which settings of the `[learner]` table can be trained with, and why the others cannot.

use tdlab_core::error::{Invalid, within};
use tdlab_core::game::Chance;
use tdlab_net::{Activation, Architecture};

use crate::{LearnerConfig, Order, Targets};

const MAX_BATCH: usize = 65_536;
const MAX_LOOK_AHEAD: u32 = 4;
const MAX_TRACE_GIB: usize = 8;
const MAX_REPLAY: usize = 64;
const MAX_REPLAY_WINDOW: usize = 2_000_000;
const MAX_TEMPERATURE: f64 = 10.0;
const MAX_SHORTLIST: usize = 64;

impl LearnerConfig {
    /// The keys that can go no lower than 0 and no higher than 1, with their values.
    #[doc(hidden)]
    pub fn shares(&self) -> Vec<(&'static str, f64)> {
        vec![
            ("learner.lambda", self.lambda),
            ("learner.final_lambda", self.final_lambda.unwrap_or(0.0)),
            ("learner.exploration", self.exploration),
            (
                "learner.final_exploration",
                self.final_exploration.unwrap_or(0.0),
            ),
            ("learner.discount", self.discount),
            ("learner.average", self.average),
            ("learner.weight_decay", self.weight_decay),
            ("learner.start_share", self.start_share),
        ]
    }

    #[doc(hidden)]
    pub fn check(&self, chance: Chance, architecture: &Architecture) -> Result<(), Invalid> {
        for (key, share) in self.shares() {
            within(key, share, 0.0..=1.0)?;
        }
        if !(self.alpha as f32 > 0.0 && (self.alpha as f32).is_finite()) {
            let problem = format!("must be finite and above 0, not {:?}", self.alpha);
            return Err(Invalid::new("learner.alpha", problem));
        }
        let last = self.final_alpha.unwrap_or(0.0);
        if !(last >= 0.0 && (last as f32).is_finite()) {
            let problem = format!("must be finite and at least 0, not {last:?}");
            return Err(Invalid::new("learner.final_alpha", problem));
        }

        within("learner.batch", self.batch, 1..=MAX_BATCH)?;
        self.check_optimiser(architecture)?;
        self.check_replay()?;
        self.check_targets(chance)?;
        self.check_temperature()?;
        if self.starts.is_none() && self.start_share > 0.0 && self.start_share < 1.0 {
            let problem = "needs `learner.starts`, a file of positions";
            return Err(Invalid::new("learner.start_share", problem));
        }

        self.check_room_for_traces(architecture)
    }

    fn check_targets(&self, chance: Chance) -> Result<(), Invalid> {
        within("learner.shortlist", self.shortlist, 0..=MAX_SHORTLIST)?;
        if self.shortlist > 0 && self.targets != Targets::Averaged {
            let problem = "needs `learner.targets = \"averaged\"`";
            return Err(Invalid::new("learner.shortlist", problem));
        }
        if self.targets == Targets::Leaf && chance == Chance::Throughout {
            let problem = "cannot be `leaf` in a game with dice; try `averaged`";
            return Err(Invalid::new("learner.targets", problem));
        }
        within("learner.look_ahead", self.look_ahead, 0..=MAX_LOOK_AHEAD)?;
        if self.look_ahead > 0 && self.targets != Targets::Leaf {
            let problem = "needs `learner.targets = \"leaf\"`";
            return Err(Invalid::new("learner.look_ahead", problem));
        }
        Ok(())
    }

    fn check_temperature(&self) -> Result<(), Invalid> {
        within(
            "learner.temperature",
            self.temperature,
            0.0..=MAX_TEMPERATURE,
        )?;
        if self.temperature > 0.0 && self.targets == Targets::Leaf {
            let problem = "needs every move's value, which the search of `learner.targets = \"leaf\"` \
                           does not find; use `learner.exploration`";
            return Err(Invalid::new("learner.temperature", problem));
        }
        Ok(())
    }

    fn check_optimiser(&self, architecture: &Architecture) -> Result<(), Invalid> {
        let optimiser = self.optimiser()?;
        if self.weight_decay > 0.0 && optimiser.is_plain {
            let problem = "needs a `learner.optimiser` other than `sgd`, such as `adam`";
            return Err(Invalid::new("learner.weight_decay", problem));
        }
        // There it does nothing, but a sweep of `network.hidden` may include no layer at all.
        let shape = &architecture.shape;
        let is_linear_with_relu = shape.hidden.is_empty() && shape.activation == Activation::Relu;
        if self.revive && !optimiser.keeps_moments {
            let problem = "needs `learner.optimiser = \"adam\"` or `\"muon\"`";
            return Err(Invalid::new("learner.revive", problem));
        }
        if self.revive && architecture.relu_biases().is_empty() && !is_linear_with_relu {
            let problem = "needs a model that the `cpu` device can trace, with ReLUs straight after \
                           trained biases, as `network.activation = \"relu\"` gives";
            return Err(Invalid::new("learner.revive", problem));
        }
        if optimiser.needs_inner_layers && architecture.inner_layers().is_empty() {
            let problem = format!(
                "cannot be `{}` without a layer between the first and the last; \
                 use `adam`, or give an `mlp` two widths or more in `network.hidden`",
                optimiser.name
            );
            return Err(Invalid::new("learner.optimiser", problem));
        }
        Ok(())
    }

    fn check_replay(&self) -> Result<(), Invalid> {
        within("learner.replay", self.replay, 0..=MAX_REPLAY)?;
        let window = self.replay_window;
        within("learner.replay_window", window, 1..=MAX_REPLAY_WINDOW)?;
        let rule = self.rule()?;
        if self.replay > 0 && (rule.order != Order::LastFirst || rule.uses_next_gradient) {
            let problem = "needs a rule that learns after the game and without the next position's \
                           gradient, such as `learner.method = \"lambda-return\"` or one with \
                           `Order::LastFirst`";
            return Err(Invalid::new("learner.replay", problem));
        }
        if self.replay > 0 && self.batch == 1 {
            let problem = "needs a `learner.batch` of 2 or more";
            return Err(Invalid::new("learner.replay", problem));
        }
        Ok(())
    }

    /// Only traces grow with the batch: positions go to a device a bounded number at a time.
    fn check_room_for_traces(&self, architecture: &Architecture) -> Result<(), Invalid> {
        let rule = self.rule()?;
        if rule.order != Order::AsPlayed {
            return Ok(());
        }
        // Autodiff writes out the gradients at both ends of a step, where the kernels keep only
        // their factors.
        let vectors = rule.trace_vectors
            + if architecture.obstacle().is_none() {
                0
            } else {
                2
            };
        let numbers_a_game = architecture.parameters() * architecture.shape.outputs * vectors;
        let most = (MAX_TRACE_GIB << 30) / (size_of::<f32>() * numbers_a_game).max(1);
        if self.batch > most {
            let problem = format!(
                "needs over {MAX_TRACE_GIB} GiB of traces; with this network the most is {most}"
            );
            return Err(Invalid::new("learner.batch", problem));
        }
        Ok(())
    }
}
