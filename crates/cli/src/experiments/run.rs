//! `tdlab run`.

use std::cell::Cell;
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use serde_json::{Value, json};
use tdlab_core::error::refuse;
use tdlab_core::{Error, Result, stop};
use tdlab_experiment::{
    Access, Event, Experiment, Outcome, Pipeline, PlanRecord, PlannedRun, Runner, Stage, State,
    Task, code, runs_at_once,
};
use tdlab_games::GameKind;
use tdlab_net::Device;
use tdlab_net::fingerprints::IS_TRUSTED;
use tdlab_report::{Report, Table, thousands, wrapped};

use super::devices::AdapterArg;
use super::indices::Indices;
use super::placement;
use super::report::ReportArgs;
use super::signals::stop_on_signals;
use super::slurm::SlurmArgs;
use crate::terminal::output::{Output, say};
use crate::terminal::progress::{RunBars, watch_matches};
use crate::terminal::which_game::with_game;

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
    #[arg(long,  ignore_case = true, default_value_t, value_parser = super::devices::device_parser())]
    pub device: Device,
    #[command(flatten)]
    pub adapter: AdapterArg,
    /// Threads: one for each run, and any left over share in the runs' batches. A fleet measures
    /// its checkpoints on them. With --slurm, the cores of each task [default: all cores; outside a
    /// fleet, a GPU then takes one run at a time]
    #[arg(long, short, value_name = "N", value_parser = crate::terminal::arguments::jobs)]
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
    only: Option<Indices>,
    /// Submit the runs as Slurm job arrays, followed by a job that reports
    #[arg(long)]
    slurm: bool,
    #[command(flatten)]
    pub report: ReportArgs,
    #[command(flatten)]
    pub resources: SlurmArgs,
}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        let experiment = Experiment::load(self.file.as_deref(), &self.set)?;
        with_game(&experiment.game, |game| {
            self.execute_for(game, &experiment, output)
        })
    }

    pub fn out(&self) -> PathBuf {
        self.out.clone().unwrap_or_default()
    }

    fn execute_for(&self, game: &GameKind, experiment: &Experiment, output: Output) -> Result<()> {
        let out = self.out();
        let last = experiment
            .steps()
            .pop()
            .map_or(0, |step| step.indices.end - 1);
        if self.adapter.is_given() && self.device != Device::Wgpu {
            refuse!("--adapter chooses a GPU, so it needs --device wgpu");
        }
        if !self.slurm {
            self.adapter.choose()?;
        }
        if IS_TRUSTED.load(Ordering::Relaxed) {
            if self.dry_run {
                refuse!(
                    "--trust writes to the stored files, and --dry-run writes nothing; give one of them"
                );
            }
            code::stamp_runs(game, &experiment.checkpoints_folder(&out), self.device)?;
        }
        match &self.only {
            Some(indices) if indices.last() > last => {
                refuse!(
                    "--only {} is past the last run, {last}; --dry-run lists them",
                    indices.last()
                )
            }
            Some(indices) if !self.dry_run => {
                return self.train_only(game, experiment, indices, output);
            }
            _ => {}
        }
        let plan = experiment.plan(game, &out)?;
        let configs: Vec<_> = plan
            .iter()
            .filter(|run| run.seed == plan[0].seed)
            .map(|run| &run.config)
            .collect();
        self.report
            .options()
            .check(experiment, &configs, plan[0].stage)?;
        if !self.slurm {
            placement::tell_hardware(self.device)?;
        }
        let access = if self.dry_run {
            Access::Read
        } else {
            Access::Write
        };
        let mut pipeline = Pipeline::open(game, experiment, &out, self.device, access)?;
        for change in pipeline.take_changes() {
            say(wrapped(&format!(
                "{}{change}",
                if self.dry_run {
                    "Not done in a dry run: "
                } else {
                    ""
                }
            )));
        }
        if self.dry_run {
            for warning in pipeline.design_warnings() {
                say(wrapped(&format!("The report will say: {warning}")));
            }
        }
        placement::tell_places(self.device, self.chosen(&plan));
        if self.slurm {
            return super::slurm::submit(self, experiment, &plan, &pipeline, output);
        }
        if self.dry_run {
            return self.list(
                experiment,
                &pipeline.outcomes(&self.chosen(&plan).cloned().collect::<Vec<_>>()),
                output,
            );
        }

        stop_on_signals()?;
        let is_timed = Cell::new(false);
        let train = |runs: &[PlannedRun]| {
            is_timed
                .set(is_timed.get() || placement::warn_if_slow(game, self.device, self.jobs, runs));
            self.train(game, runs)
        };
        let ending = pipeline.train(train, |news| say(wrapped(&news)))?;
        let printed = self.conclude(experiment, &ending.outcomes, Some(ending.record), output);
        verdict(&ending.outcomes)
            .and(ending.obstacle.map_or(Ok(()), Err))
            .and(printed)
    }

    /// What a cluster's task does.
    fn train_only(
        &self,
        game: &GameKind,
        experiment: &Experiment,
        indices: &Indices,
        output: Output,
    ) -> Result<()> {
        placement::tell_hardware(self.device)?;
        stop_on_signals()?;
        let indices = indices.each();
        let runs = Task::find(
            game,
            experiment,
            &self.out(),
            self.device,
            &indices,
            &|change| say(wrapped(&change)),
        )?;
        let needed: HashSet<usize> = runs.iter().map(|run| run.index).collect();
        for index in indices.iter().filter(|index| !needed.contains(index)) {
            say(format!(
                "Run {index} is not needed, by what the steps before it have decided."
            ));
        }
        placement::tell_places(self.device, &runs);
        placement::warn_if_slow(game, self.device, self.jobs, &runs);
        let outcomes = self.train(game, &runs)?;
        let printed = self.conclude(experiment, &outcomes, None, output);
        verdict(&outcomes).and(printed)
    }

    fn train(&self, game: &GameKind, runs: &[PlannedRun]) -> Result<Vec<Outcome>> {
        if runs.is_empty() {
            return Ok(Vec::new());
        }
        let jobs = self.jobs.unwrap_or_else(crate::terminal::arguments::cores);
        let runs_at_once = runs_at_once(self.device, self.jobs, jobs);
        let bars = RunBars::new(runs);
        let observe = &|run: &_, event: Event| bars.observe(run, event);
        Runner {
            device: self.device,
            jobs,
            runs_at_once,
            observe,
        }
        .train(game, runs)
    }

    /// The runs that `--only` leaves.
    fn chosen<'a>(&self, plan: &'a [PlannedRun]) -> impl Iterator<Item = &'a PlannedRun> {
        plan.iter().filter(|run| {
            self.only
                .as_ref()
                .is_none_or(|indices| indices.contains(run.index))
        })
    }

    fn list(&self, experiment: &Experiment, outcomes: &[Outcome], output: Output) -> Result<()> {
        let mut table = run_table(outcomes);
        let (tuning, rounds): (Vec<_>, Vec<_>) = experiment
            .steps()
            .into_iter()
            .partition(|step| step.stage == Stage::Tuning);
        for step in tuning.iter().skip(1) {
            let (first, last) = (step.indices.start, step.indices.end - 1);
            table.notes.push(format!(
                "Then runs {first} to {last} carry on the settings that pass the next rung."
            ));
        }
        if let (Some(_), [first, .., last] | [first @ last]) = (tuning.first(), &rounds[..]) {
            let (first, last) = (first.indices.start, last.indices.end - 1);
            table.notes.push(format!(
                "Then runs {first} to {last} confirm the winners on fresh seeds."
            ));
        }
        if rounds.len() > 1 {
            table.notes.push(format!(
                "[until] adds the seeds in up to {} rounds, so the later ones may not be needed.",
                rounds.len()
            ));
        }
        let described = || outcomes.iter().map(describe).collect::<Vec<_>>();
        output.print(
            || json!({ "runs": described(), "confirming_runs": experiment.confirming_runs() }),
            || table,
        )
    }

    /// Reports on the plan, if there is one and nothing has stopped it.
    fn conclude(
        &self,
        experiment: &Experiment,
        outcomes: &[Outcome],
        plan: Option<PlanRecord>,
        output: Output,
    ) -> Result<()> {
        let folder = experiment.checkpoints_folder(&self.out());
        let plots = experiment.plots_folder(&self.out());
        let plan = plan.filter(|_| !stop::is_requested());
        let report = plan
            .map(|plan| Report::of_plan(&folder, plan, &self.report.options(), &watch_matches()));
        let saved = report
            .iter()
            .flatten()
            .try_for_each(|report| report.save(&plots));
        let shown = report.as_ref().and_then(|report| report.as_ref().ok());
        output.print(
            || json!({ "runs": outcomes.iter().map(describe).collect::<Vec<_>>(), "report": shown.map(Report::json) }),
            || shown.map_or_else(|| short_run_table(outcomes).to_string(), Report::text),
        )?;
        saved?;
        report.transpose()?.inspect(|_| {
            say(format!(
                "\nCurves and the full report: {}",
                plots.join("report.html").display()
            ))
        });
        Ok(())
    }
}

fn verdict(outcomes: &[Outcome]) -> Result<()> {
    let failure = |outcome: &Outcome| {
        Some(format!(
            "\n  {}: {}",
            outcome.run.title(),
            outcome.status.error.as_ref()?
        ))
    };
    let failures: Vec<String> = outcomes.iter().filter_map(failure).collect();
    if stop::is_requested() {
        Err(Error::stopped())
    } else if failures.is_empty() {
        Ok(())
    } else {
        // A run that another process holds has an error to tell, but has not failed.
        let has_failed =
            |outcome: &Outcome| matches!(outcome.status.state, State::Diverged | State::Failed);
        let what = if outcomes
            .iter()
            .filter(|outcome| has_failed(outcome))
            .count()
            == failures.len()
        {
            "failed"
        } else {
            "could not be done"
        };
        Err(Error::Failed(format!(
            "{} of {} runs {what}:{}",
            failures.len(),
            outcomes.len(),
            failures.concat()
        )))
    }
}

fn status(outcome: &Outcome) -> &'static str {
    match outcome.status.state {
        State::Finished => "finished",
        State::Paused => "paused",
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
        "checkpoint": outcome.newest_checkpoint().filter(|_| status(outcome) != "new").map(|path| path.to_string_lossy().into_owned()),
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
        let games = format!(
            "{} of {}",
            thousands(outcome.status.progress.games),
            thousands(run.config.games)
        );
        vec![
            run.index.to_string(),
            status(outcome).into(),
            games,
            run.folder.path.display().to_string(),
        ]
    };
    Table::new(
        "Runs",
        &["Index", "Status", "Games", "Folder"],
        outcomes.iter().map(row),
    )
}

/// For the end of a command, where a whole sweep's rows would bury the last message.
fn short_run_table(outcomes: &[Outcome]) -> Table {
    const MOST_ROWS: usize = 40;
    let (shown, rest) = outcomes.split_at(outcomes.len().min(MOST_ROWS));
    let mut table = run_table(shown);
    if !rest.is_empty() {
        table.notes.push(format!(
            "There are {} more; --dry-run lists them all.",
            thousands(rest.len() as u64)
        ));
    }
    table
}
