//! TD(λ): the learning rules, the learner that applies one, and the self-play that feeds it.
//!
//! `docs/algorithm.md` sets the equations beside the names used here.

mod average;
mod behaviour;
mod config;
pub(crate) mod diagnostics;
pub(crate) mod footprint;
mod learner;
mod log;
mod method;
mod parameters;
mod playback;
mod replay;
pub(crate) mod room;
mod rule;
mod rule_kind;
mod rule_state;
mod rules;
mod schedule;
mod scout;
mod self_play;
mod state;
#[cfg(test)]
pub(crate) mod tests;
mod trainer;

pub(crate) use behaviour::{Behaviour, Lesson};
pub use config::{LearnerConfig, Loss, Optimiser, Schedule, Targets};
pub(crate) use log::Log;
pub use method::Method;
pub use parameters::Parameters;
pub use rule::{Order, Rule, Step};
pub(crate) use rule_kind::{RULES, RuleKind};
pub use rule_state::RuleState;
pub(crate) use state::TrainerState;
pub(crate) use trainer::Recipe;
pub use trainer::Trainer;

pub use crate::net::{Addend, Gradient, Vector};
