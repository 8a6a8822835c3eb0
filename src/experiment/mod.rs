//! Experiments: the file that describes one, the runs that it expands to, and the folders that they fill.

pub mod bench;
mod config;
mod evaluation;
mod file;
mod folder;
mod metrics;
mod origin;
mod overrides;
mod plan;
mod resume;
mod run;
mod runner;
mod settings;
pub mod slurm;
mod sweep;
pub mod template;
mod tensorboard;
#[cfg(test)]
mod tests;
mod tuning;

pub use config::Config;
pub use file::Experiment;
pub use folder::{RunFolder, State, StoredRun};
pub use metrics::{Metric, Metrics};
pub use plan::{PlannedRun, Stage};
pub use run::Event;
pub use runner::{Outcome, Runner};
pub use settings::{Settings, differing_keys, label, plain};
