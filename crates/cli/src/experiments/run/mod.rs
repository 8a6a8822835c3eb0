//! `tdlab run`. Start at `command`.

mod args;
mod command;
mod indices;
mod outcomes;
mod placement;
mod slurm;

pub use args::Args;
