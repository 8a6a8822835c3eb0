//! Experiments: the file that describes one, the runs that it expands to, and the folders that they fill.

pub mod bench;
mod config;
mod evaluation;
mod file;
mod folder;
pub mod head_to_head;
mod inspection;
mod measures;
mod metric;
mod metrics;
mod origin;
mod overrides;
pub mod overview;
mod parent;
mod pipeline;
mod plan;
mod record;
pub mod rescoring;
mod resume;
mod run;
mod runner;
mod settings;
pub mod slurm;
mod status;
mod steps;
mod sweep;
pub mod template;
mod tensorboard;
#[cfg(test)]
mod tests;
mod tuning;
mod until;

pub use config::{Config, MAX_EVALUATION_GAMES};
pub use file::Experiment;
pub use folder::{RunFolder, StoredRun, game_of, load_runs};
pub use metric::Metric;
pub use metrics::Metrics;
pub use pipeline::Pipeline;
pub use plan::PlannedRun;
pub use record::Record;
pub use run::{Event, thread_pool};
pub use runner::{Outcome, Runner};
pub use settings::{Settings, differing_keys, label, plain, short_key};
pub use status::{Stage, State};
