//! Submitting an experiment to Slurm: job arrays of `tdlab run --only` for each step, then the
//! report.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Serialize;
use tdlab_core::{Error, Result, files};

use super::allocation::Allocation;
use super::array::{Tasks, ranges, task_script};

/// Seconds before its time limit at which a task is told to save.
const WARNING_SECONDS: u32 = 30;

/// An experiment, ready to submit.
pub struct Submission<'a> {
    pub name: &'a str,
    /// For the scripts and logs. Every node must see it.
    pub folder: PathBuf,
    /// The command that trains a run, without its `--only`.
    pub train: Vec<String>,
    pub report: Vec<String>,
    /// The runs of each step that may still need training, in rising order. A step waits for the
    /// one before.
    pub steps: Vec<Vec<usize>>,
    /// Whether the run with this number can train in a fleet. Each of the others has a task to
    /// itself.
    pub joins_fleet: &'a dyn Fn(usize) -> bool,
    pub runs_a_fleet: usize,
    /// Whether each task is to use the GPU that Slurm has given it.
    pub picks_adapter: bool,
    /// For each task, and for the report.
    pub cores: usize,
    /// Every index in an array must be below this.
    pub array_size: usize,
    pub resources: &'a Allocation,
}

/// One call of `sbatch`.
#[derive(Serialize)]
pub struct SlurmJob {
    pub script: PathBuf,
    #[serde(skip)]
    pub text: String,
    pub options: Vec<String>,
    /// The places, among the jobs, of those that must end before it starts.
    #[serde(skip)]
    pub after: Range<usize>,
    /// Slurm's number for it, once submitted.
    pub id: Option<String>,
}

impl SlurmJob {
    /// As it could be typed into a shell.
    pub fn command_line(&self) -> Result<String> {
        let script = self.script.display().to_string();
        quote(&[&["sbatch".into()], &self.options[..], &[script]].concat())
    }
}

impl Submission<'_> {
    pub fn jobs(&self) -> Result<Vec<SlurmJob>> {
        let mut jobs: Vec<SlurmJob> = Vec::new();
        let mut previous_step = 0..0;
        for indices in self.steps.iter().filter(|indices| !indices.is_empty()) {
            let first = jobs.len();
            for tasks in self.arrays(indices, first) {
                // A throttle holds within one array, so throttled arrays go one at a time.
                let is_in_line = self.resources.throttle.is_some() && jobs.len() > first;
                let after = if is_in_line {
                    jobs.len() - 1..jobs.len()
                } else {
                    previous_step.clone()
                };
                jobs.push(self.array(&tasks, after)?);
            }
            previous_step = first..jobs.len();
        }
        let text = format!("#!/bin/bash\nexec {}\n", quote(&self.report)?);
        let mut options = vec![self.log("report")];
        options.extend(self.resources.options_for_the_report());
        jobs.push(self.job("report.sh", text, options, previous_step));
        Ok(jobs)
    }

    /// The arrays of one step. `earlier` is the number of arrays before them.
    fn arrays(&self, indices: &[usize], earlier: usize) -> Vec<Tasks> {
        let joins = |index: &&usize| (self.joins_fleet)(**index);
        let (together, alone): (Vec<usize>, Vec<usize>) = indices.iter().partition(joins);
        // The fleets are of about one size, so that none is left with too few runs to be worth a
        // GPU.
        let count = together.len().div_ceil(self.runs_a_fleet).max(1);
        let size = together.len().div_ceil(count).max(1);
        let fleets: Vec<&[usize]> = together.chunks(size).collect();
        let mut arrays = Vec::new();
        for fleets in fleets.chunks(self.array_size) {
            arrays.push(Tasks::of_fleets(fleets, earlier + arrays.len()));
        }
        for runs in alone.chunk_by(|a, b| a / self.array_size == b / self.array_size) {
            arrays.push(Tasks::of_single_runs(runs, self.array_size));
        }
        arrays
    }

    fn array(&self, tasks: &Tasks, after: Range<usize>) -> Result<SlurmJob> {
        let throttle = self.resources.throttle;
        let throttle = throttle.map_or(String::new(), |most| format!("%{most}"));
        let mut options = vec![
            format!("--array={}{throttle}", ranges(&tasks.numbers)),
            self.log(&tasks.log),
            "--open-mode=append".into(),
            "--requeue".into(),
            format!("--signal=B:USR1@{WARNING_SECONDS}"),
        ];
        options.extend(self.resources.options_for_training());
        let text = task_script(&quote(&self.train)?, tasks, self.picks_adapter);
        Ok(self.job(&tasks.script, text, options, after))
    }

    fn log(&self, pattern: &str) -> String {
        // In the names of logs, % starts a pattern.
        let folder = self.folder.display().to_string().replace('%', "%%");
        format!("--output={folder}/{pattern}.log")
    }

    fn job(
        &self,
        file: &str,
        text: String,
        own_options: Vec<String>,
        after: Range<usize>,
    ) -> SlurmJob {
        let mut options = vec![
            format!("--job-name=tdlab-{}", self.name),
            "--ntasks=1".into(),
            format!("--cpus-per-task={}", self.cores),
        ];
        options.extend(own_options);
        SlurmJob {
            script: self.folder.join(file),
            text,
            options,
            after,
            id: None,
        }
    }

    /// Submits the jobs, each to start when those before it have ended, however they end.
    pub fn submit(&self) -> Result<Vec<SlurmJob>> {
        let mut jobs = self.jobs()?;
        fs::create_dir_all(&self.folder).map_err(Error::writing(&self.folder))?;
        let mut ids: Vec<String> = Vec::new();
        let arrays = jobs.len() - 1;
        for job in &mut jobs {
            files::save(&job.script, &job.text)?;
            if !job.after.is_empty() {
                let awaited = ids[job.after.clone()].join(":");
                job.options.push(format!("--dependency=afterany:{awaited}"));
            }
            let id = sbatch(&job.options, &job.script).map_err(|mut cause| {
                if !ids.is_empty() {
                    cause += "\nThese jobs were submitted, and stay in the queue: ";
                    cause += &ids.join(" ");
                }
                if ids.len() == arrays {
                    cause += "\nThat job would only write the report, which `tdlab report` does too. \
                              It books no GPU; --report-partition gives it a partition of its own, \
                              and --report-sbatch=--gpus=1 a GPU.";
                }
                Error::Failed(cause)
            })?;
            ids.push(id.clone());
            job.id = Some(id);
        }
        Ok(jobs)
    }
}

fn quote(words: &[String]) -> Result<String> {
    shlex::try_join(words.iter().map(String::as_str))
        .map_err(|cause| Error::Input(cause.to_string()))
}

fn sbatch(options: &[String], script: &Path) -> Result<String, String> {
    let mut command = Command::new("sbatch");
    command.arg("--parsable").args(options).arg(script);
    let output = command.output().map_err(|cause| {
        format!("cannot run sbatch ({cause}); use --slurm on a cluster's login node")
    })?;
    if !output.status.success() {
        let reason = String::from_utf8_lossy(&output.stderr);
        return Err(format!("Slurm refused the job: {}", reason.trim()));
    }
    let answer = String::from_utf8_lossy(&output.stdout);
    Ok(answer.trim().split(';').next().unwrap_or_default().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn submission(steps: Vec<Vec<usize>>, resources: &Allocation) -> Submission<'_> {
        Submission {
            name: "trial",
            folder: PathBuf::new(),
            train: vec!["echo".into()],
            report: Vec::new(),
            steps,
            joins_fleet: &|_| false,
            runs_a_fleet: 10,
            picks_adapter: true,
            cores: 1,
            array_size: 1001,
            resources,
        }
    }

    /// What a task prints, if it succeeds.
    #[cfg(unix)]
    fn output_of(script: &str, task: &str, variables: &[(&str, &str)]) -> String {
        let mut bash = Command::new("bash");
        bash.args(["-c", script]).env_clear();
        bash.env("SLURM_ARRAY_TASK_ID", task);
        let output = bash.envs(variables.iter().copied()).output().unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stdout).unwrap()
    }

    #[test]
    fn only_unfinished_runs_are_in_the_array() {
        assert_eq!(ranges(&[0, 1, 2, 3, 7, 9, 10]), "0-3,7,9-10");
    }

    #[test]
    fn no_task_is_numbered_past_the_clusters_limit() {
        let line = |job: &SlurmJob| {
            let script = job.script.display();
            format!("{script} {} after {:?}", job.options[3], job.after)
        };
        let layout = |throttle| {
            let resources = Allocation {
                throttle,
                ..Allocation::default()
            };
            let steps = vec![(0..1000).collect(), (1000..1004).collect()];
            let jobs = submission(steps, &resources).jobs().unwrap();
            jobs.iter().map(line).collect::<Vec<_>>()
        };
        let expected = [
            "run.sh --array=0-999 after 0..0",
            "run.sh --array=1000 after 0..1",
            "run-1001.sh --array=0-2 after 0..1",
            "report.sh --output=/report.log after 1..3",
        ];
        assert_eq!(layout(None), expected);
        assert_eq!(layout(Some(8))[2], "run-1001.sh --array=0-2%8 after 1..2");
    }

    #[cfg(unix)]
    #[test]
    fn users_text_reaches_the_task_as_text() {
        let words = ["printf", "%s|", "it's $(echo no); `x` \"é\"", "a\nb"].map(String::from);
        let tasks = Tasks::of_single_runs(&[1004], 1000);
        let script = task_script(&quote(&words).unwrap(), &tasks, false);
        let expected = "it's $(echo no); `x` \"é\"|a\nb|--only|1004|";
        assert_eq!(output_of(&script, "4", &[]), expected);
    }

    #[cfg(unix)]
    #[test]
    fn each_task_gets_its_own_fleet_and_its_own_gpu() {
        let resources = Allocation::default();
        let mut submission = submission(vec![(0..12).collect()], &resources);
        submission.joins_fleet = &|index| index != 9;
        let jobs = submission.jobs().unwrap();
        assert_eq!(jobs[0].options[3], "--array=0-1");
        assert_eq!(jobs[1].options[3], "--array=9");
        let said = |task, booked, visible| {
            let gpus = [
                ("SLURM_JOB_GPUS", booked),
                ("CUDA_VISIBLE_DEVICES", visible),
            ];
            output_of(&jobs[0].text, task, &gpus)
        };
        assert_eq!(said("0", "2,3", "GPU-8f12"), "--adapter 2 --only 0-5\n");
        // Where Slurm hides the other cards, only this variable counts from the ones that are left.
        assert_eq!(said("1", "3", "0"), "--adapter 0 --only 6-8,10-11\n");
    }
}
