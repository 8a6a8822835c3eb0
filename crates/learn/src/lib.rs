//! TD(λ): the learning rules, the learner that applies one, and the self-play that feeds it.
//!
//! To follow a ply, read `self_play/main_loop.rs`, `learner/as_played.rs`, `learner/updater.rs` and
//! `rules/traces.rs`. `docs/algorithm.md` has the equations.

mod checks;
mod config;
mod learner;
mod measure;
mod optimisers;
pub mod proof;
pub mod room;
mod rule_api;
mod rules;
mod run;
mod schedule;
mod self_play;
mod state;
#[cfg(test)]
mod tests;

pub use config::{LearnerConfig, Loss, Opponent, Schedule, Targets};
pub use learner::RuleKind;
pub use measure::behaviour::{Behaviour, Lesson};
pub use measure::{diagnostics, footprint};
pub use optimisers::kind::OptimiserKind;
pub use optimisers::optimiser::{Optimiser, Update};
pub use rule_api::log::Log;
pub use rule_api::parameters::Parameters;
pub use rule_api::rule::{Order, Rule, Step};
pub use rule_api::rule_state::RuleState;
pub use run::recipe::Recipe;
pub use run::stops::{Spacing, Stops};
pub use run::trainer::Trainer;
pub use run::training::Training;
pub use self_play::encoded_game::{Encoded, EncodedGame};
pub use self_play::starts;
pub use state::average::Average;
pub use state::trainer_state::TrainerState;
pub use tdlab_net::{Addend, Gradient, Vector};
