//! `tdlab run --slurm`.

use std::path::Path;

use serde_json::json;
use tdlab_core::{Error, Result, files};
use tdlab_experiment::slurm::{Allocation, SlurmJob, Submission, array_size};
use tdlab_experiment::{Experiment, Pipeline, PlannedRun};
use tdlab_net::Device;

use super::args::Args;
use crate::terminal::output::{Output, say};

/// One core cannot keep up with a GPU, whether it generates the moves or measures and saves a
/// fleet's checkpoints.
const CORES_FOR_A_GPU: usize = 4;

pub fn submit(
    args: &Args,
    experiment: &Experiment,
    plan: &[PlannedRun],
    pipeline: &Pipeline,
    output: Output,
) -> Result<()> {
    let program = std::env::current_exe()
        .map_err(|cause| Error::Failed(format!("cannot find this program: {cause}")))?;
    let program = text(&program)?;
    let out = std::path::absolute(Path::new(".").join(args.out()));
    let out = out.map_err(|cause| Error::in_file(&args.out(), cause))?;
    let runs_folder = experiment.checkpoints_folder(&out);
    let folder = runs_folder.join("slurm");
    let asked = &args.resources;
    let resources = &Allocation {
        partition: asked.partition.clone(),
        time: asked.time.clone(),
        gpus: asked.gpus.clone(),
        throttle: asked.throttle,
        sbatch: asked.sbatch.clone(),
        report_partition: asked.report_partition.clone(),
        report_sbatch: asked.report_sbatch.clone(),
    };
    if let Some(warning) = gpu_warning(resources, args.device) {
        say(format!("warning: {warning}"));
    }
    let uses_gpu = args.device == Device::Wgpu || asked.gpus.is_some();
    let usual_cores = if uses_gpu { CORES_FOR_A_GPU } else { 1 };
    let cores = args.jobs.unwrap_or(usual_cores);
    // Nobody knows yet which configurations will follow the tuning.
    let all_join = plan.iter().all(|run| run.joins_fleet(args.device));
    let joins_fleet = |index: usize| {
        plan.get(index)
            .map_or(all_join, |run| run.joins_fleet(args.device))
    };

    // Tasks may start hours from now, so they read a copy that neither edits nor later submissions
    // can reach.
    let mut train = vec![program.clone(), "run".into()];
    if let Some(file) = &args.file {
        let contents = files::read_text(file, 1)?;
        let fingerprint = files::fingerprint([&contents]);
        let copy = folder.join(format!("experiment-{fingerprint}.toml"));
        if !args.dry_run {
            files::save(&copy, contents)?;
        }
        train.push(text(&copy)?);
    }
    for setting in args.set.iter().filter(|it| !it.starts_with("name=")) {
        train.push(format!("--set={setting}"));
    }
    let name = toml::Value::from(experiment.name.as_str());
    train.push(format!("--set=name={name}"));
    train.push(format!("--device={}", args.device));
    train.push(format!("--jobs={cores}"));
    train.push(format!("--out={}", text(&out)?));
    if let Some(adapter) = &args.adapter.wanted {
        train.push(format!("--adapter={adapter}"));
    }
    let mut report = vec![program, "report".into(), text(&runs_folder)?];
    report.extend(args.report.options().arguments());

    let submission = Submission {
        name: &experiment.name,
        folder: folder.clone(),
        train,
        report,
        steps: pipeline.remaining()?,
        joins_fleet: &joins_fleet,
        runs_a_fleet: asked.runs_per_task as usize,
        picks_adapter: args.device == Device::Wgpu && !args.adapter.is_given(),
        cores,
        array_size: array_size(),
        resources,
    };
    let jobs = if args.dry_run {
        submission.jobs()?
    } else {
        pipeline.save()?;
        submission.submit()?
    };
    let text = format!("{}Logs go to {}", in_words(&jobs)?, folder.display());
    output.print(|| json!({ "jobs": jobs, "logs": folder }), || text)
}

fn gpu_warning(asked: &Allocation, device: Device) -> Option<&'static str> {
    let count_in = |gpus: &String| gpus.rsplit(':').next()?.trim().parse::<u32>().ok();
    let count = asked.gpus.as_ref().and_then(count_in);
    let is_booked = asked.gpus.is_some() && count != Some(0);
    match device {
        Device::Wgpu if !is_booked && !asked.books_a_gpu_through_sbatch() => {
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

fn text(path: &Path) -> Result<String> {
    path.to_str()
        .map(String::from)
        .ok_or_else(|| Error::in_file(path, "Slurm needs a path in UTF-8"))
}

/// A job that has not been submitted is shown in full, but a script only once.
fn in_words(jobs: &[SlurmJob]) -> Result<String> {
    let mut text = String::new();
    for (place, job) in jobs.iter().enumerate() {
        let is_shown = jobs[..place].iter().any(|it| it.script == job.script);
        text += &match &job.id {
            Some(id) => format!("Submitted job {id}: {}\n", job.script.display()),
            None if is_shown => format!("{}\n\n", job.command_line()?),
            None => format!("{}\n{}\n", job.command_line()?, job.text),
        };
    }
    Ok(text)
}
