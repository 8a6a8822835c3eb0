//! The options of `tdlab run`.

use std::path::PathBuf;

use clap::builder::RangedI64ValueParser;
use tdlab_net::Device;

use super::indices::Indices;
use crate::experiments::devices::{AdapterArg, device_parser};
use crate::experiments::report::ReportArgs;
use crate::terminal::arguments;

/// A fleet needs about this many runs to fill a large card.
const RUNS_FOR_A_GPU: u32 = 1024;

/// Train whatever is unfinished of an experiment, then report on it
#[derive(clap::Args)]
#[command(
    after_help = "Example: tdlab run experiments/hidden-80-vs-160.toml --set learner.lambda=0.5"
)]
pub struct Args {
    /// The experiment file; without one, the defaults are trained
    #[arg(value_name = "EXPERIMENT.toml")]
    pub file: Option<PathBuf>,
    /// Override a key of the file; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// Who does the arithmetic
    #[arg(long, ignore_case = true, default_value_t, value_parser = device_parser())]
    pub device: Device,
    #[command(flatten)]
    pub adapter: AdapterArg,
    /// Threads: one for each run, and any left over share in the runs' batches. A fleet measures
    /// its checkpoints on them. With --slurm, the cores of each task [default: all cores; outside a
    /// fleet, a GPU then takes one run at a time]
    #[arg(long, short, value_name = "N", value_parser = arguments::jobs)]
    pub jobs: Option<usize>,
    /// Where the checkpoints/ and plots/ folders go [default: the current folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Check everything and list the runs, but train nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Train only the runs with these numbers in the list of --dry-run, such as 3 or 0-99,120, and
    /// write no report
    #[arg(long, value_name = "INDEX", conflicts_with = "slurm")]
    pub only: Option<Indices>,
    /// Submit the runs as Slurm job arrays, followed by a job that reports
    #[arg(long)]
    pub slurm: bool,
    /// Print all that the Python package makes a study of. Such commands take turns in one
    /// experiment's folder, so that each reports on its own runs
    #[arg(long, hide = true, conflicts_with_all = ["dry_run", "only", "slurm"])]
    pub data: bool,
    #[command(flatten)]
    pub report: ReportArgs,
    #[command(flatten)]
    pub resources: SlurmArgs,
}

impl Args {
    pub fn out(&self) -> PathBuf {
        self.out.clone().unwrap_or_default()
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Slurm")]
pub struct SlurmArgs {
    /// The partition to submit to
    #[arg(long, requires = "slurm")]
    pub partition: Option<String>,
    /// Each task's time limit, as sbatch writes it; a task that reaches it saves and is queued
    /// again
    #[arg(long, requires = "slurm")]
    pub time: Option<String>,
    /// GPUs for each task, such as 1 or a100:1
    #[arg(long, requires = "slurm")]
    pub gpus: Option<String>,
    /// The most runs in one task, of those that can train in a fleet; any other has a task to
    /// itself
    #[arg(long, requires = "slurm", value_name = "N", value_parser = from_one())]
    #[arg(default_value_t = RUNS_FOR_A_GPU)]
    pub runs_per_task: u32,
    /// The most tasks that may run at once
    #[arg(long, requires = "slurm", value_name = "N", value_parser = from_one())]
    pub throttle: Option<u32>,
    /// Any other option for sbatch, such as --sbatch=--account=lab; may be repeated
    #[arg(
        long,
        requires = "slurm",
        value_name = "OPTION",
        allow_hyphen_values = true
    )]
    pub sbatch: Vec<String>,
    /// The partition of the job that reports, which books no GPU [default: that of the tasks]
    #[arg(long, requires = "slurm", value_name = "PARTITION")]
    pub report_partition: Option<String>,
    /// An option for that job alone, such as --report-sbatch=--qos=short; may be repeated
    #[arg(
        long,
        requires = "slurm",
        value_name = "OPTION",
        allow_hyphen_values = true
    )]
    pub report_sbatch: Vec<String>,
}

fn from_one() -> RangedI64ValueParser<u32> {
    clap::value_parser!(u32).range(1..)
}
