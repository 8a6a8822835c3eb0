//! What an experiment file says. Start at `experiment`, and at `run_config` for a single run's
//! keys.

pub mod confirm;
mod defaults;
mod effect;
pub mod experiment;
mod file;
mod identity;
mod keys;
mod labels;
mod origin;
mod overrides;
pub mod repeats;
pub mod run_config;
mod search;
pub mod settings;
pub mod sweep;
pub mod template;
pub mod until;
