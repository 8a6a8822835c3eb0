//! Submitting an experiment to Slurm: a job array of `tdlab run --only INDEX` for each stage, then the report.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Serialize;

use crate::{Error, Result, files};

/// Seconds before its time limit at which a task is told to save.
const WARNING_SECONDS: u32 = 30;

/// What to ask of Slurm.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "Slurm")]
pub struct Resources {
    /// The partition to submit to
    #[arg(long, requires = "slurm")]
    pub partition: Option<String>,
    /// Each task's time limit, as sbatch writes it; a task that reaches it saves and is queued again
    #[arg(long, requires = "slurm")]
    pub time: Option<String>,
    /// GPUs for each task, such as 1 or a100:1
    #[arg(long, requires = "slurm")]
    pub gpus: Option<String>,
    /// Any other option for sbatch, such as --sbatch=--account=lab; may be repeated
    #[arg(long, requires = "slurm", value_name = "OPTION", allow_hyphen_values = true)]
    pub sbatch: Vec<String>,
}

/// An experiment, ready to submit.
pub struct Submission<'a> {
    pub name: &'a str,
    /// For the scripts and logs. Every node must see it.
    pub folder: PathBuf,
    /// The command that trains a run, without its `--only INDEX`.
    pub train: Vec<String>,
    pub report: Vec<String>,
    /// The runs of each stage that still need training. A stage waits for the one before.
    pub stages: Vec<Vec<usize>>,
    pub resources: &'a Resources,
}

/// One call of `sbatch`.
#[derive(Serialize)]
pub struct Job {
    pub script: PathBuf,
    #[serde(skip)]
    pub text: String,
    pub options: Vec<String>,
    /// Slurm's number for it, once submitted.
    pub id: Option<String>,
}

impl Submission<'_> {
    pub fn jobs(&self) -> Result<Vec<Job>> {
        let Resources { partition, time, gpus, sbatch } = self.resources;
        let option =
            |name: &str, value: &Option<String>| value.as_ref().map(|value| format!("--{name}={value}"));
        // In the names of logs, % starts a pattern.
        let logs = self.folder.display().to_string().replace('%', "%%");
        let job = |file: &str, text: String, own: Vec<String>| {
            let common =
                [format!("--job-name=tdlab-{}", self.name), "--ntasks=1".into(), "--cpus-per-task=1".into()];
            let asked =
                option("partition", partition).into_iter().chain(option("time", time)).chain(sbatch.clone());
            Job {
                script: self.folder.join(file),
                text,
                options: common.into_iter().chain(own).chain(asked).collect(),
                id: None,
            }
        };

        let mut jobs = Vec::new();
        for indices in self.stages.iter().filter(|indices| !indices.is_empty()) {
            let mut options = vec![
                format!("--array={}", ranges(indices)),
                format!("--output={logs}/run-%a.log"),
                "--open-mode=append".into(),
                "--requeue".into(),
                format!("--signal=B:USR1@{WARNING_SECONDS}"),
            ];
            options.extend(option("gpus", gpus));
            jobs.push(job("run.sh", task_script(&quote(&self.train)?), options));
        }
        let report = format!("#!/bin/bash\nexec {}\n", quote(&self.report)?);
        jobs.push(job("report.sh", report, vec![format!("--output={logs}/report.log")]));
        Ok(jobs)
    }

    /// Submits the jobs, each to start when the one before has ended, however it ends.
    pub fn submit(&self) -> Result<Vec<Job>> {
        let mut jobs = self.jobs()?;
        fs::create_dir_all(&self.folder).map_err(Error::writing(&self.folder))?;
        let mut previous: Option<String> = None;
        for job in &mut jobs {
            files::save(&job.script, &job.text)?;
            job.options.extend(previous.as_ref().map(|id| format!("--dependency=afterany:{id}")));
            let id = sbatch(&job.options, &job.script).map_err(|cause| match &previous {
                Some(id) => {
                    Error::Failed(format!("{cause}\nJob {id} was already submitted, and stays in the queue."))
                }
                None => Error::Failed(cause),
            })?;
            job.id = Some(id);
            previous.clone_from(&job.id);
        }
        Ok(jobs)
    }
}

/// Slurm queues a pre-empted task again by itself, but not one that runs out of time, so the script asks it to.
fn task_script(train: &str) -> String {
    format!(
        r#"#!/bin/bash
{train} --only "$SLURM_ARRAY_TASK_ID" &
task=$!
trap 'out_of_time=yes; kill -TERM $task' USR1
trap 'kill -TERM $task' TERM
# A signal ends the wait early, while the task is still saving.
until wait $task; status=$?; ! kill -0 $task 2>/dev/null; do :; done
if [ -n "$out_of_time" ] && [ $status != 0 ]; then
    scontrol requeue "$SLURM_JOB_ID"
fi
exit $status
"#
    )
}

fn quote(words: &[String]) -> Result<String> {
    shlex::try_join(words.iter().map(String::as_str)).map_err(|cause| Error::Input(cause.to_string()))
}

/// Rising numbers as Slurm writes them: `0-3,7`.
fn ranges(indices: &[usize]) -> String {
    let spans = indices.chunk_by(|a, b| a + 1 == *b).map(|span| span[0]..span[span.len() - 1]);
    let write =
        |Range { start, end }| if start == end { format!("{start}") } else { format!("{start}-{end}") };
    spans.map(write).collect::<Vec<_>>().join(",")
}

fn sbatch(options: &[String], script: &Path) -> Result<String, String> {
    let output = Command::new("sbatch").arg("--parsable").args(options).arg(script).output();
    let output = output
        .map_err(|cause| format!("cannot run sbatch ({cause}); use --slurm on a cluster's login node"))?;
    if !output.status.success() {
        return Err(format!("Slurm refused the job: {}", String::from_utf8_lossy(&output.stderr).trim()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().split(';').next().unwrap_or_default().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_unfinished_runs_are_in_the_array() {
        assert_eq!(ranges(&[0, 1, 2, 3, 7, 9, 10]), "0-3,7,9-10");
    }

    #[cfg(unix)]
    #[test]
    fn users_text_reaches_the_task_as_text() {
        let words = ["printf", "%s|", "it's $(echo no); `x` \"é\"", "a\nb"].map(String::from);
        let script = task_script(&quote(&words).unwrap());
        let output =
            Command::new("bash").args(["-c", &script]).env("SLURM_ARRAY_TASK_ID", "4").output().unwrap();
        assert_eq!(String::from_utf8(output.stdout).unwrap(), "it's $(echo no); `x` \"é\"|a\nb|--only|4|");
        assert!(output.status.success());
    }
}
