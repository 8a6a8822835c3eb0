//! Planning an experiment, training it and reporting on it.

use std::sync::atomic::Ordering;

use serde_json::json;
use tdlab_core::error::refuse;
use tdlab_core::{Result, files, stop};
use tdlab_experiment::slurm::ClusterTask;
use tdlab_experiment::{
    Access, Event, Experiment, Outcome, Pipeline, Plan, PlanRecord, PlannedRun, Runner, code,
    runs_at_once,
};
use tdlab_games::GameKind;
use tdlab_net::Device;
use tdlab_net::fingerprints::IS_TRUSTED;
use tdlab_report::{Report, wrapped};

use super::args::Args;
use super::outcomes::{describe, list, short_table, verdict};
use super::{placement, slurm};
use crate::experiments::following::Follower;
use crate::experiments::report::say_where;
use crate::experiments::signals::stop_on_signals;
use crate::terminal::arguments::cores;
use crate::terminal::driven::is_driven;
use crate::terminal::output::{Output, say};
use crate::terminal::progress::{RunBars, watch_matches};
use crate::terminal::tally::Tally;
use crate::terminal::which_game::with_game;

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        let experiment = Experiment::load(self.file.as_deref(), &self.set)?;
        with_game(&experiment.game, |game| {
            self.prepare(game, &experiment)?;
            match &self.only {
                Some(only) if !self.dry_run => {
                    self.train_only(game, &experiment, &only.each(), output)
                }
                _ => self.execute_plan(game, &experiment, output),
            }
        })
    }

    /// Checks the options, and acts on `--adapter` and `--trust`.
    fn prepare(&self, game: &GameKind, experiment: &Experiment) -> Result<()> {
        if self.adapter.is_given() && self.device != Device::Wgpu {
            refuse!("--adapter chooses a GPU, so it needs --device wgpu");
        }
        if !self.slurm {
            self.adapter.choose()?;
        }
        if IS_TRUSTED.load(Ordering::Relaxed) {
            if self.dry_run {
                refuse!(
                    "--trust writes to the stored files, and --dry-run writes nothing; give one of \
                     them"
                );
            }
            let folder = experiment.checkpoints_folder(&self.out());
            code::stamp_runs(game, &folder, self.device)?;
        }
        let last = experiment.steps().pop().map_or(0, |it| it.indices.end - 1);
        let named = self.only.as_ref().map_or(0, |only| only.last());
        if named > last {
            refuse!("--only {named} is past the last run, {last}; --dry-run lists them");
        }
        Ok(())
    }

    fn execute_plan(&self, game: &GameKind, experiment: &Experiment, output: Output) -> Result<()> {
        let plan = Plan::new(game, experiment, &self.out())?;
        let options = self.report.options();
        options.check(experiment, &plan)?;
        if !self.slurm {
            placement::tell_hardware(self.device)?;
        }
        let mut runs = plan.runs.clone();
        if let Some(only) = &self.only {
            runs.retain(|run| only.contains(run.index));
        }
        let (access, prefix) = if self.dry_run {
            (Access::Read, "Not done in a dry run: ")
        } else {
            (Access::Write, "")
        };
        let tell = |news: String| say(wrapped(&format!("{prefix}{news}")));
        let folder = experiment.checkpoints_folder(&self.out());
        let _turn = self.data.then(|| files::wait_for_turn(&folder));
        let pipeline = Pipeline::open(plan, self.device, access, &tell)?;
        if self.dry_run {
            for warning in pipeline.design_warnings() {
                say(wrapped(&format!("The report will say: {warning}")));
            }
        }
        placement::tell_places(self.device, &runs);
        if self.slurm {
            return slurm::submit(self, experiment, &runs, &pipeline, output);
        }
        if self.dry_run {
            return list(experiment, &pipeline.outcomes(&runs), output);
        }

        stop_on_signals()?;
        let mut is_timed = false;
        let mut train = |runs: &[PlannedRun]| {
            is_timed = is_timed || placement::warn_if_slow(game, self.device, self.jobs, runs);
            self.train(game, runs)
        };
        let plots = experiment.plots_folder(&self.out());
        let mut follower = Follower::new(&folder, &plots, options.metric.as_deref());
        if !is_driven() && pipeline.remaining()?.iter().any(|step| !step.is_empty()) {
            follower.say_where();
        }
        let ending = follower.during(|| pipeline.train(&mut train))?;
        let printed = self.conclude(experiment, &ending.outcomes, Some(ending.record), output);
        verdict(&ending.outcomes)?;
        if let Some(obstacle) = ending.obstacle {
            return Err(obstacle);
        }
        printed
    }

    /// What a cluster's task does.
    fn train_only(
        &self,
        game: &GameKind,
        experiment: &Experiment,
        indices: &[usize],
        output: Output,
    ) -> Result<()> {
        placement::tell_hardware(self.device)?;
        stop_on_signals()?;
        let task = ClusterTask {
            game,
            experiment,
            out: &self.out(),
            device: self.device,
            tell: &|change| say(wrapped(&change)),
        };
        let runs = task.find(indices)?;
        for index in indices {
            if runs.binary_search_by_key(index, |run| run.index).is_err() {
                say(format!(
                    "Run {index} is not needed, by what the steps before it have decided."
                ));
            }
        }
        placement::tell_places(self.device, &runs);
        placement::warn_if_slow(game, self.device, self.jobs, &runs);
        let outcomes = self.train(game, &runs)?;
        let printed = self.conclude(experiment, &outcomes, None, output);
        verdict(&outcomes)?;
        printed
    }

    fn train(&self, game: &GameKind, runs: &[PlannedRun]) -> Result<Vec<Outcome>> {
        if runs.is_empty() {
            return Ok(Vec::new());
        }
        let jobs = self.jobs.unwrap_or_else(cores);
        let train = |observe: &(dyn Fn(&PlannedRun, Event) + Sync)| {
            let runner = Runner {
                device: self.device,
                jobs,
                runs_at_once: runs_at_once(self.device, self.jobs, jobs),
                observe,
            };
            runner.train(game, runs)
        };
        if is_driven() {
            let tally = Tally::new(runs);
            return train(&|run, event| tally.observe(run, event));
        }
        let bars = RunBars::new(runs);
        train(&|run, event| bars.observe(run, event))
    }

    /// Reports on the plan, if there is one and nothing has stopped it.
    fn conclude(
        &self,
        experiment: &Experiment,
        outcomes: &[Outcome],
        plan: Option<PlanRecord>,
        output: Output,
    ) -> Result<()> {
        let print = |report: Option<&Report>| {
            output.print(
                || json!({ "runs": describe(outcomes), "report": report.map(Report::json) }),
                || report.map_or_else(|| short_table(outcomes).to_string(), Report::text),
            )
        };
        let Some(plan) = plan.filter(|_| !stop::is_requested()) else {
            return print(None);
        };
        let folder = experiment.checkpoints_folder(&self.out());
        let report = Report::of_plan(&folder, plan, &self.report.options(), &watch_matches());
        let report = match report {
            Ok(report) => report,
            Err(error) => {
                print(None)?;
                return Err(error);
            }
        };
        let plots = experiment.plots_folder(&self.out());
        // The answer is shown even if its files cannot be written.
        let saved = report.save(&plots);
        if self.data {
            let data = report.data(&folder)?;
            output.print(|| data, String::new)?;
        } else {
            print(Some(&report))?;
        }
        saved?;
        say_where(&plots);
        Ok(())
    }
}
