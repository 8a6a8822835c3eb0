//! What a learning rule is written with. `rules` has the built-in ones.

pub mod log;
pub mod parameters;
pub mod rule;
pub mod rule_state;
pub mod valuer;
