//! TD(λ): the mathematics, the two learners that apply it, and the self-play that feeds them.
//!
//! `docs/algorithm.md` sets the equations beside the names used here.

mod average;
mod config;
pub(crate) mod diagnostics;
mod lambda_return;
mod learner;
mod schedule;
mod self_play;
mod td;
#[cfg(test)]
pub(crate) mod tests;
mod traces;
mod trainer;

pub use config::{LearnerConfig, Loss, Method, Optimiser, Schedule, Targets};
pub use trainer::Trainer;
pub(crate) use trainer::TrainerState;
