//! The learner: it shows any rule the steps of self-play, and moves the weights as the rule says.
//!
//! `rule_learner` picks the order of the steps, `as_played` or `last_first`. Both lead to
//! `updater`.

mod any_learner;
mod as_played;
mod episode;
mod finished_step;
mod gradients;
mod last_first;
mod replayed;
mod rule_kind;
mod rule_learner;
mod updater;
mod worker;

pub use any_learner::{Batch, Learner};
pub use rule_kind::RuleKind;
