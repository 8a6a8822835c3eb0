//! `tdlab run --slurm`.

use std::path::Path;

use serde_json::json;
use tdlab_core::{Error, Result, files};
use tdlab_experiment::slurm::{Resources, Submission, array_size};
use tdlab_experiment::{Experiment, Pipeline, PlannedRun};
use tdlab_net::Device;

use super::run::Args;
use crate::terminal::output::{Output, say};

/// One core cannot keep up with a GPU, whether it generates the moves or measures and saves a
/// fleet's checkpoints.
const CORES_FOR_A_GPU: usize = 4;
/// A fleet needs about this many runs to fill a large card.
const RUNS_FOR_A_GPU: u32 = 1024;

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Slurm")]
pub struct SlurmArgs {
    /// The partition to submit to
    #[arg(long, requires = "slurm")]
    partition: Option<String>,
    /// Each task's time limit, as sbatch writes it; a task that reaches it saves and is queued
    /// again
    #[arg(long, requires = "slurm")]
    time: Option<String>,
    /// GPUs for each task, such as 1 or a100:1
    #[arg(long, requires = "slurm")]
    gpus: Option<String>,
    /// The most runs in one task, of those that can train in a fleet; any other has a task to
    /// itself
    #[arg(long, requires = "slurm", value_name = "N", default_value_t = RUNS_FOR_A_GPU, value_parser = clap::value_parser!(u32).range(1..))]
    runs_per_task: u32,
    /// The most tasks that may run at once
    #[arg(long, requires = "slurm", value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    throttle: Option<u32>,
    /// Any other option for sbatch, such as --sbatch=--account=lab; may be repeated
    #[arg(
        long,
        requires = "slurm",
        value_name = "OPTION",
        allow_hyphen_values = true
    )]
    sbatch: Vec<String>,
}

impl SlurmArgs {
    fn gpu_warning(&self, device: Device) -> Option<&'static str> {
        let count = self
            .gpus
            .as_ref()
            .and_then(|gpus| gpus.rsplit(':').next()?.trim().parse::<u32>().ok());
        let is_booked = self.gpus.is_some() && count != Some(0);
        let is_booked_otherwise = self
            .sbatch
            .iter()
            .any(|option| option.contains("gpu") || option.contains("gres"));
        match device {
            Device::Wgpu if !is_booked && !is_booked_otherwise => {
                Some("no GPU is booked, so a task may find none, or another job's; add --gpus 1")
            }
            Device::Wgpu if count > Some(1) => {
                Some("--gpus books several GPUs for each task, but a task uses only one")
            }
            Device::Cpu | Device::Ndarray if is_booked => {
                Some("--gpus books a GPU for each task, but only --device wgpu would use it")
            }
            _ => None,
        }
    }

    fn resources(&self) -> Resources {
        let Self {
            partition,
            time,
            gpus,
            throttle,
            sbatch,
            ..
        } = self.clone();
        Resources {
            partition,
            time,
            gpus,
            throttle,
            sbatch,
        }
    }
}

fn absolute(path: &Path) -> Result<std::path::PathBuf> {
    std::path::absolute(Path::new(".").join(path)).map_err(|cause| Error::in_file(path, cause))
}

fn text(path: &Path) -> Result<String> {
    path.to_str()
        .map(String::from)
        .ok_or_else(|| Error::in_file(path, "Slurm needs a path in UTF-8"))
}

pub fn submit(
    args: &Args,
    experiment: &Experiment,
    plan: &[PlannedRun],
    pipeline: &Pipeline,
    output: Output,
) -> Result<()> {
    let program = std::env::current_exe()
        .map_err(|cause| Error::Failed(format!("cannot find this program: {cause}")))?;
    let (program, out) = (text(&program)?, absolute(&args.out())?);
    let runs_folder = experiment.checkpoints_folder(&out);
    let folder = runs_folder.join("slurm");
    let uses_gpu = args.device == Device::Wgpu || args.resources.gpus.is_some();
    if let Some(warning) = args.resources.gpu_warning(args.device) {
        say(format!("warning: {warning}"));
    }
    // The configurations repeat with every seed, until tuning has picked some of them.
    let configurations = plan.iter().filter(|run| run.seed == plan[0].seed);
    let suits: Vec<bool> = configurations
        .map(|run| run.joins_fleet(args.device))
        .collect();
    let is_known = |index| index < plan.len() || experiment.confirming_runs() == 0;
    let joins_fleet = |index| {
        if is_known(index) {
            suits[index % suits.len()]
        } else {
            !suits.contains(&false)
        }
    };
    let cores = args
        .jobs
        .unwrap_or(if uses_gpu { CORES_FOR_A_GPU } else { 1 });

    // Tasks may start hours from now, so they read a copy that neither edits nor later submissions
    // can reach.
    let mut train = vec![program.clone(), "run".into()];
    if let Some(file) = &args.file {
        let contents = files::read_text(file, 1)?;
        let copy = folder.join(format!(
            "experiment-{}.toml",
            files::fingerprint([&contents])
        ));
        if !args.dry_run {
            files::save(&copy, contents)?;
        }
        train.push(text(&copy)?);
    }
    let name = format!("name={}", toml::Value::from(experiment.name.as_str()));
    let others = args
        .set
        .iter()
        .filter(|setting| !setting.starts_with("name="));
    train.extend(
        others
            .chain([&name])
            .map(|setting| format!("--set={setting}")),
    );
    train.extend([
        format!("--device={}", args.device),
        format!("--jobs={cores}"),
        format!("--out={}", text(&out)?),
    ]);

    train.extend(
        args.adapter
            .wanted
            .iter()
            .map(|adapter| format!("--adapter={adapter}")),
    );

    let submission = Submission {
        name: &experiment.name,
        folder: folder.clone(),
        train,
        report: [
            vec![program, "report".into(), text(&runs_folder)?],
            args.report.options().arguments(),
        ]
        .concat(),
        steps: pipeline.remaining()?,
        joins_fleet: &joins_fleet,
        runs_a_fleet: args.resources.runs_per_task as usize,
        picks_adapter: args.device == Device::Wgpu && args.adapter.wanted.is_none(),
        cores,
        array_size: array_size(),
        resources: &args.resources.resources(),
    };
    let jobs = if args.dry_run {
        submission.jobs()?
    } else {
        pipeline.save().and_then(|()| submission.submit())?
    };

    let mut lines = Vec::new();
    for (place, job) in jobs.iter().enumerate() {
        match &job.id {
            Some(id) => lines.push(format!("Submitted job {id}: {}", job.script.display())),
            None if jobs[..place]
                .iter()
                .any(|earlier| earlier.script == job.script) =>
            {
                lines.push(job.command_line()? + "\n")
            }
            None => lines.push(format!("{}\n{}", job.command_line()?, job.text)),
        }
    }
    lines.push(format!("Logs go to {}", folder.display()));
    output.print(
        || json!({ "jobs": jobs, "logs": folder }),
        || lines.join("\n"),
    )
}
