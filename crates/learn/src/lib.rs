//! TD(λ): the learning rules, the learner that applies one, and the self-play that feeds it.
//!
//! `docs/algorithm.md` sets the equations beside the names used here.

mod average;
mod behaviour;
mod config;
pub mod diagnostics;
mod encoded_game;
pub mod footprint;
mod learner;
mod log;
mod parameters;
mod playback;
mod pruner;
mod recipe;
mod replay;
pub mod room;
mod rule;
mod rule_kind;
mod rule_state;
mod rules;
mod schedule;
mod self_play;
mod state;
#[cfg(test)]
pub mod tests;
mod trainer;
mod training;

pub use behaviour::{Behaviour, Lesson};
pub use config::{LearnerConfig, Loss, Optimiser, Schedule, Targets};
pub use encoded_game::{Encoded, EncodedGame};
pub use log::Log;
pub use parameters::Parameters;
pub use recipe::Recipe;
pub use rule::{Order, Rule, Step};
pub use rule_kind::RuleKind;
pub use rule_state::RuleState;
pub use state::TrainerState;
pub use tdlab_net::{Addend, Gradient, Vector};
pub use trainer::Trainer;
pub use training::Training;
