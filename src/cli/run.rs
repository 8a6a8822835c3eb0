//! `tdlab run`.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::output::{Output, say};
use super::progress::RunBars;
use crate::error::refuse;
use crate::experiment::slurm::Resources;
use crate::experiment::{Experiment, Metric, Outcome, PlannedRun, Runner, State};
use crate::game::{Playable, with_game};
use crate::net::Device;
use crate::report::{Report, ReportOptions, Table, thousands};
use crate::{Error, Result};

/// Train whatever is unfinished of an experiment, then report on it
#[derive(clap::Args)]
#[command(after_help = "Example: tdlab run experiments/hidden-80-vs-160.toml --set learner.lambda=0.5")]
pub struct Args {
    /// The experiment file; without one, the defaults are trained
    #[arg(value_name = "EXPERIMENT.toml")]
    pub(super) file: Option<PathBuf>,
    /// Override a key of the file; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    pub(super) set: Vec<String>,
    /// Who does the arithmetic
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub(super) device: Device,
    /// Threads: one for each run, and any left over share in the runs' batches [default: all cores, and on a GPU one run at a time]
    #[arg(long, short, value_name = "N", value_parser = super::jobs)]
    jobs: Option<usize>,
    /// Where the checkpoints/ and plots/ folders go [default: the current folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Check everything and list the runs, but train nothing
    #[arg(long)]
    pub(super) dry_run: bool,
    /// Train only the run with this number in the list of --dry-run, and write no report
    #[arg(long, value_name = "INDEX", conflicts_with = "slurm")]
    only: Option<usize>,
    /// Submit the runs as a Slurm job array, followed by a job that reports
    #[arg(long)]
    slurm: bool,
    #[command(flatten)]
    pub(super) report: ReportOptions,
    #[command(flatten)]
    pub(super) resources: Resources,
}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        let experiment = Experiment::load(self.file.as_deref(), &self.set)?;
        with_game!(experiment.game, game => self.execute_for(&game, &experiment, output))
    }

    pub(super) fn out(&self) -> PathBuf {
        self.out.clone().unwrap_or_default()
    }

    fn execute_for<G: Playable>(&self, game: &G, experiment: &Experiment, output: Output) -> Result<()> {
        let out = self.out();
        let plan = experiment.plan(game, &out)?;
        Runner::check_folders(&self.chosen(&plan))?;
        self.report.check(&Metric::choose(
            self.report.metric.as_deref(),
            &plan.iter().map(|run| &run.config).collect::<Vec<_>>(),
        )?)?;
        let all_runs = plan.len() + experiment.confirming_runs();
        if let Some(index) = self.only.filter(|&index| index >= all_runs) {
            refuse!("--only {index} is past the last run, {}; --dry-run lists them", all_runs - 1);
        }
        if self.slurm {
            return super::slurm::submit(self, experiment, &plan, output);
        }
        if self.device.probe()?.is_emulated {
            say(
                "warning: the only GPU adapter is a software one, which is right but very slow; --device cpu is faster",
            );
        }
        Runner::check_device(game, &self.chosen(&plan), self.device)?;
        if self.dry_run {
            return list(experiment, plan.len(), &self.chosen(&plan), output);
        }

        let stop = stop_on_signals()?;
        let mut outcomes = self.train(game, &plan, &stop)?;
        let mut unconfirmed = Ok(());
        if self.only.is_none_or(|index| index >= plan.len()) && !stop.load(Ordering::Relaxed) {
            match experiment.confirmation(game, &out, &plan) {
                Ok(confirmation) => {
                    Runner::check_folders(&self.chosen(&confirmation.runs))?;
                    confirmation.notes.iter().for_each(say);
                    outcomes.extend(self.train(game, &confirmation.runs, &stop)?);
                }
                Err(error) => unconfirmed = Err(error),
            }
        }
        let is_stopped = stop.load(Ordering::Relaxed);
        if outcomes.is_empty() {
            return unconfirmed;
        }
        let printed = self.conclude(experiment, &outcomes, self.only.is_none() && !is_stopped, output);
        verdict(&outcomes, is_stopped).and(unconfirmed).and(printed)
    }

    fn chosen(&self, runs: &[PlannedRun]) -> Vec<PlannedRun> {
        runs.iter().filter(|run| self.only.is_none_or(|index| run.index == index)).cloned().collect()
    }

    fn train<G: Playable>(&self, game: &G, runs: &[PlannedRun], stop: &AtomicBool) -> Result<Vec<Outcome>> {
        let runs = self.chosen(runs);
        let jobs = self.jobs.unwrap_or_else(super::cores);
        let runs_at_once = if self.device == Device::Wgpu && self.jobs.is_none() { 1 } else { jobs };
        let bars = RunBars::new(&runs);
        let observe = &|run: &_, event: crate::experiment::Event| bars.observe(run, event);
        Runner { device: self.device, jobs, runs_at_once, stop, observe }.train(game, &runs)
    }

    fn conclude(
        &self,
        experiment: &Experiment,
        outcomes: &[Outcome],
        with_report: bool,
        output: Output,
    ) -> Result<()> {
        let (folder, plots) =
            (experiment.checkpoints_folder(&self.out()), experiment.plots_folder(&self.out()));
        let report = with_report.then(|| Report::new(&[folder], &self.report));
        let saved = report.iter().flatten().try_for_each(|report| report.save(&plots));
        let shown = report.as_ref().and_then(|report| report.as_ref().ok());
        output.print(
            || json!({ "runs": outcomes.iter().map(describe).collect::<Vec<_>>(), "report": shown.map(Report::json) }),
            || shown.map_or_else(|| run_table(outcomes).to_string(), Report::text),
        )?;
        saved?;
        report.transpose()?.inspect(|_| {
            say(format!("\nCurves and the full report: {}", plots.join("report.html").display()))
        });
        Ok(())
    }
}

/// The first Ctrl-C or SIGTERM asks the runs to save and stop. A second Ctrl-C ends the process at once.
fn stop_on_signals() -> Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    flag::register_conditional_shutdown(SIGINT, 1, stop.clone())
        .and_then(|_| flag::register(SIGINT, stop.clone()))
        .and_then(|_| flag::register(SIGTERM, stop.clone()))
        .map_err(|cause| Error::Failed(format!("cannot listen for signals: {cause}")))?;
    Ok(stop)
}

fn verdict(outcomes: &[Outcome], is_stopped: bool) -> Result<()> {
    let failure =
        |outcome: &Outcome| Some(format!("\n  {}: {}", outcome.run.title(), outcome.status.error.as_ref()?));
    let failures: Vec<String> = outcomes.iter().filter_map(failure).collect();
    if is_stopped {
        Err(Error::Failed("stopped and saved; the same command carries on".into()))
    } else if failures.is_empty() {
        Ok(())
    } else {
        Err(Error::Failed(format!(
            "{} of {} runs failed:{}",
            failures.len(),
            outcomes.len(),
            failures.concat()
        )))
    }
}

fn status(outcome: &Outcome) -> &'static str {
    match outcome.status.state {
        State::Finished => "finished",
        State::Diverged | State::Failed => "failed",
        State::Unfinished if outcome.status.provenance.is_empty() => "new",
        State::Unfinished => "unfinished",
    }
}

fn describe(outcome: &Outcome) -> Value {
    let (run, progress) = (&outcome.run, outcome.status.progress);
    json!({
        "index": run.index,
        "label": run.label,
        "seed": run.seed,
        "stage": run.stage,
        "dir": run.folder.path.to_string_lossy(),
        "checkpoint": outcome.newest_checkpoint().map(|path| path.to_string_lossy().into_owned()),
        "status": status(outcome),
        "error": outcome.status.error,
        "games": progress.games,
        "plies": progress.plies,
        "train_seconds": progress.train_seconds,
        "cpu_seconds": progress.cpu_seconds,
    })
}

fn run_table(outcomes: &[Outcome]) -> Table {
    let row = |outcome: &Outcome| {
        let run = &outcome.run;
        let games =
            format!("{} of {}", thousands(outcome.status.progress.games), thousands(run.config.games));
        vec![run.index.to_string(), status(outcome).into(), games, run.folder.path.display().to_string()]
    };
    Table::new("Runs", &["Index", "Status", "Games", "Folder"], outcomes.iter().map(row))
}

fn list(experiment: &Experiment, planned: usize, chosen: &[PlannedRun], output: Output) -> Result<()> {
    let (outcomes, later) =
        (chosen.iter().map(Outcome::as_stored).collect::<Vec<_>>(), experiment.confirming_runs());
    let mut table = run_table(&outcomes);
    if later > 0 {
        table.notes.push(format!(
            "Then runs {planned} to {} confirm the winners on fresh seeds.",
            planned + later - 1
        ));
    }
    output.print(
        || json!({ "runs": outcomes.iter().map(describe).collect::<Vec<_>>(), "confirming_runs": later }),
        || table,
    )
}
