//! A run's folder and the files in it. Start at `stored_run`.

mod discovery;
pub mod folder;
pub mod lock;
pub mod measures;
pub mod metrics;
mod metrics_file;
pub mod renaming;
pub mod resume;
pub mod status;
pub mod stored_run;
pub mod tensorboard;
pub mod thinning;
