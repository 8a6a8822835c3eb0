//! Experiments: the file that describes one, the runs that it expands to, and the folders that they
//! fill. Each module imports only from those before it in this list.
//!
//! - `config` reads an experiment file.
//! - `store` reads and writes a run's folder.
//! - `memory` says what a run needs, and how many runs fit.
//! - `measure` scores checkpoints, and says what the scores mean.
//! - `plan` makes the numbered runs, and compares them with what the folders hold.
//! - `run` trains them, step by step.
//! - `slurm` shares them out among a cluster's tasks.

mod config;
mod measure;
mod memory;
mod plan;
mod run;
pub mod slurm;
mod store;
#[cfg(test)]
mod tests;

pub use config::experiment::{Experiment, Stage};
pub use config::run_config::{Config, MAX_EVALUATION_GAMES};
pub use config::settings::{
    CODE, Settings, by_keys, compare, differing_keys, is_option, label, owner_of, short_key, shown,
};
pub use config::template::template;
pub use measure::column::{Column, Quantity};
pub use measure::dead::Death;
pub use measure::{code, head_to_head, rescoring};
pub use plan::overview;
pub use plan::planned_run::PlannedRun;
pub use plan::planner::Plan;
pub use plan::record::{Entry, Fate, PlanRecord};
pub use run::pipeline::{Access, Pipeline};
pub use run::resources::Event;
pub use run::runner::{Outcome, Runner, fleet_size, runs_at_once};
pub use run::{card_check, estimate, speed};
pub use store::folder::RunFolder;
pub use store::metrics::Metrics;
pub use store::renaming::stored_name;
pub use store::status::{Provenance, State};
pub use store::stored_run::{StoredRun, game_of, load_runs};
pub use store::thinning::{litter_in, remove_litter};
pub use tdlab_games::GameKind;
