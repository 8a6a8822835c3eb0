//! The rules that this program has.

use std::sync::Arc;

use tdlab_core::Options;
use tdlab_core::error::Invalid;
use tdlab_core::fault::Part;
use tdlab_core::registry::Kind;
use tdlab_net::Network;

use super::any_learner::Learner;
use super::rule_learner::RuleLearner;
use crate::optimisers::stepper::Stepper;
use crate::rule_api::rule_state::Slots;
use crate::rules::{LambdaReturn, Tdc, Traces, TrueOnline};
use crate::{LearnerConfig, Order, Rule, TrainerState};

/// Makes the learner of one run, which carries on from a state.
type NewLearner =
    dyn Fn(&LearnerConfig, &Network, &TrainerState, Stepper) -> Box<dyn Learner> + Send + Sync;

/// A rule with its options set.
pub struct ConfiguredRule {
    /// With the defaults filled in.
    pub options: Options,
    new_learner: Box<NewLearner>,
}

/// A [`Rule`] under its name.
#[derive(Clone)]
pub struct RuleKind {
    pub name: &'static str,
    pub order: Order,
    pub uses_next_gradient: bool,
    /// What each output keeps for a game.
    pub trace_vectors: usize,
    /// What each output keeps for the run.
    pub memory_vectors: usize,
    pub memory_numbers: usize,
    configure: fn(&Options, Part<'static>) -> Result<ConfiguredRule, Invalid>,
}

impl RuleKind {
    pub fn of<R: Rule>(name: &'static str) -> Self {
        Self {
            name,
            order: R::ORDER,
            uses_next_gradient: R::USES_NEXT_GRADIENT,
            trace_vectors: R::Trace::VECTORS,
            memory_vectors: R::Memory::VECTORS,
            memory_numbers: R::Memory::NUMBERS,
            configure: configure::<R>,
        }
    }

    pub fn part(&self) -> Part<'static> {
        Part {
            kind: "rule",
            name: self.name,
        }
    }

    pub fn configure(&self, options: &Options) -> Result<ConfiguredRule, Invalid> {
        (self.configure)(options, self.part())
    }

    /// This rule with a run's optimiser, carrying on from a state.
    pub(crate) fn learner(
        &self,
        config: &LearnerConfig,
        network: &Network,
        state: &TrainerState,
    ) -> Result<Box<dyn Learner>, Invalid> {
        let rule = self.configure(&config.options)?;
        let optimiser = config.optimiser()?.configure(&config.optimiser_options)?;
        let stepper = (optimiser.new_stepper)(config, network, &state.optimiser);
        Ok((rule.new_learner)(config, network, state, stepper))
    }
}

fn configure<R: Rule>(options: &Options, part: Part<'static>) -> Result<ConfiguredRule, Invalid> {
    let (rule, options) = options.configure::<R>("learner.options", part)?;
    let rule = Arc::new(rule);
    part.vet_settings("learner.method", || rule.check())?;
    Ok(ConfiguredRule {
        options,
        new_learner: Box::new(move |config, network, state, stepper| {
            Box::new(RuleLearner::new(
                rule.clone(),
                part,
                config,
                network,
                state,
                stepper,
            ))
        }),
    })
}

impl LearnerConfig {
    #[doc(hidden)]
    pub fn rule(&self) -> Result<RuleKind, Invalid> {
        RuleKind::find("learner.method", &self.method)
    }
}

impl Kind for RuleKind {
    const NOUN: &'static str = "rule";

    fn built_in() -> Vec<Self> {
        vec![
            Self::of::<Traces>("traces"),
            Self::of::<LambdaReturn>("lambda-return"),
            Self::of::<TrueOnline>("true-online"),
            Self::of::<Tdc>("tdc"),
        ]
    }

    fn name(&self) -> &str {
        self.name
    }
}
