//! `tdlab run --slurm`.

use std::path::Path;

use serde_json::json;

use super::output::Output;
use super::run::Args;
use crate::experiment::slurm::{Job, Submission};
use crate::experiment::{Experiment, Outcome, PlannedRun, State};
use crate::{Error, Result, files};

pub fn submit(args: &Args, experiment: &Experiment, plan: &[PlannedRun], output: Output) -> Result<()> {
    let absolute = |path: &Path| {
        std::path::absolute(Path::new(".").join(path)).map_err(|cause| Error::in_file(path, cause))
    };
    let text = |path: &Path| {
        path.to_str().map(String::from).ok_or_else(|| Error::in_file(path, "Slurm needs a path in UTF-8"))
    };
    let program = std::env::current_exe()
        .map_err(|cause| Error::Failed(format!("cannot find this program: {cause}")))?;
    let (program, out) = (text(&program)?, absolute(&args.out())?);
    let runs_folder = experiment.checkpoints_folder(&out);
    let folder = runs_folder.join("slurm");

    // Tasks may start hours from now, so they read a copy that later edits of the file cannot reach.
    let mut train = vec![program.clone(), "run".into()];
    if let Some(file) = &args.file {
        let (copy, contents) = (folder.join("experiment.toml"), files::read_text(file, 1)?);
        if !args.dry_run {
            files::save(&copy, contents)?;
        }
        train.push(text(&copy)?);
    }
    let name = format!("name={}", toml::Value::from(experiment.name.as_str()));
    train.extend(args.set.iter().chain([&name]).map(|setting| format!("--set={setting}")));
    train.extend([format!("--device={}", args.device), format!("--out={}", text(&out)?)]);

    let mut report = vec![program, "report".into(), text(&runs_folder)?];
    report.extend(args.report.metric.iter().map(|metric| format!("--metric={metric}")));
    report.extend(args.report.target.iter().map(|target| format!("--target={target}")));

    let unfinished = plan.iter().filter(|run| Outcome::as_stored(run).status.state != State::Finished);
    let stages = vec![
        unfinished.map(|run| run.index).collect(),
        (plan.len()..plan.len() + experiment.confirming_runs()).collect(),
    ];
    let submission = Submission {
        name: &experiment.name,
        folder: folder.clone(),
        train,
        report,
        stages,
        resources: &args.resources,
    };
    let jobs = if args.dry_run { submission.jobs()? } else { submission.submit()? };

    let describe = |job: &Job| match &job.id {
        Some(id) => format!("Submitted job {id}: {}", job.script.display()),
        None => format!("sbatch {} {}\n{}", job.options.join(" "), job.script.display(), job.text),
    };
    output.print(
        || json!({ "jobs": jobs, "logs": folder }),
        || {
            jobs.iter()
                .map(describe)
                .chain([format!("Logs go to {}", folder.display())])
                .collect::<Vec<_>>()
                .join("\n")
        },
    )
}
