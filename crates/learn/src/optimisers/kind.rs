//! The optimisers that this program has.

use std::sync::Arc;

use tdlab_core::Options;
use tdlab_core::error::Invalid;
use tdlab_core::fault::Part;
use tdlab_core::registry::Kind;
use tdlab_net::Network;

use super::adam::Adam;
use super::muon::Muon;
use super::sgd::Sgd;
use super::stepper::Stepper;
use crate::rule_api::rule_state::Slots;
use crate::state::trainer_state::OptimiserState;
use crate::{LearnerConfig, Optimiser};

/// Makes the stepper of one run, which carries on from a state.
type NewStepper = dyn Fn(&LearnerConfig, &Network, &OptimiserState) -> Stepper;

/// An optimiser with its options set.
pub struct ConfiguredOptimiser {
    /// With the defaults filled in.
    pub options: Options,
    pub(crate) new_stepper: Box<NewStepper>,
}

/// An [`Optimiser`] under its name.
#[derive(Clone)]
pub struct OptimiserKind {
    pub name: &'static str,
    pub is_plain: bool,
    pub needs_inner_layers: bool,
    pub keeps_moments: bool,
    /// What its state holds.
    pub vectors: usize,
    pub numbers: usize,
    configure: fn(&Options, Part<'static>) -> Result<ConfiguredOptimiser, Invalid>,
}

impl OptimiserKind {
    pub fn of<O: Optimiser>(name: &'static str) -> Self {
        const {
            assert!(
                !O::KEEPS_MOMENTS || O::State::VECTORS == 2,
                "the moments are two vectors"
            )
        };
        Self {
            name,
            is_plain: O::IS_PLAIN,
            needs_inner_layers: O::NEEDS_INNER_LAYERS,
            keeps_moments: O::KEEPS_MOMENTS,
            vectors: O::State::VECTORS,
            numbers: O::State::NUMBERS,
            configure: configure::<O>,
        }
    }

    pub fn part(&self) -> Part<'static> {
        Part::new(Self::NOUN, self.name)
    }

    pub fn configure(&self, options: &Options) -> Result<ConfiguredOptimiser, Invalid> {
        (self.configure)(options, self.part())
    }
}

fn configure<O: Optimiser>(
    options: &Options,
    part: Part<'static>,
) -> Result<ConfiguredOptimiser, Invalid> {
    let (optimiser, options) = options.configure::<O>("learner.optimiser_options", part)?;
    part.vet_settings("learner.optimiser", || optimiser.check())?;
    let optimiser = Arc::new(optimiser);
    Ok(ConfiguredOptimiser {
        options,
        new_stepper: Box::new(move |config, network, state| {
            Stepper::new(optimiser.clone(), part, config, network, state)
        }),
    })
}

impl Kind for OptimiserKind {
    const NOUN: &'static str = "optimiser";

    fn built_in() -> Vec<Self> {
        vec![
            Self::of::<Sgd>("sgd"),
            Self::of::<Adam>("adam"),
            Self::of::<Muon>("muon"),
        ]
    }

    fn name(&self) -> &str {
        self.name
    }
}

impl LearnerConfig {
    #[doc(hidden)]
    pub fn optimiser(&self) -> Result<OptimiserKind, Invalid> {
        OptimiserKind::find("learner.optimiser", &self.optimiser)
    }
}
