//! `tdlab bench`.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::json;

use super::games::{Games, Job};
use super::output::{Output, say};
use crate::Result;
use crate::experiment::bench::{Speed, measure};
use crate::experiment::{Experiment, PlannedRun};
use crate::game::Playable;
use crate::net::Device;
use crate::report::{Table, thousands};

/// Measure how fast each device here trains an experiment; nothing is saved
#[derive(clap::Args)]
#[command(after_help = "Example: tdlab bench experiments/gpu-deep.toml")]
pub struct Args {
    /// The experiment file; without one, the defaults are measured
    #[arg(value_name = "EXPERIMENT.toml")]
    file: Option<PathBuf>,
    /// Override a key of the file; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Measure only this device; may be repeated [default: all that are here, but a software GPU]
    #[arg(long, value_enum, ignore_case = true)]
    device: Vec<Device>,
    /// Threads for the one run, where its batch can use them [default: all cores]
    #[arg(long, short, value_name = "N", value_parser = super::jobs)]
    jobs: Option<usize>,
    /// How long to train for each measurement; it is rounded up to whole batches
    #[arg(long, default_value = "3", value_parser = super::seconds)]
    seconds: f32,
    /// Measure only the configuration of the run with this number in the list of `run --dry-run`
    #[arg(long, value_name = "INDEX")]
    only: Option<usize>,
}

impl Args {
    pub fn execute(self, games: &Games, output: Output) -> Result<()> {
        let experiment = Experiment::load(self.file.as_deref(), &self.set)?;
        games.execute(&experiment.game, Job::Bench(&self, &experiment), output)
    }

    pub fn execute_for<G: Playable>(&self, game: &G, experiment: &Experiment, output: Output) -> Result<()> {
        let speeds = self.measure(game, experiment)?;
        let seconds =
            |(run, _, speed): &(PlannedRun, Device, Speed)| run.config.games as f64 / speed.games_per_second;
        let describe = |row @ (run, device, speed): &(PlannedRun, Device, Speed)| {
            json!({
                "label": run.label, "device": device.to_string(), "plies_per_second": speed.plies_per_second,
                "games_per_second": speed.games_per_second, "cores": speed.cores, "run_seconds": seconds(row),
            })
        };
        let row = |row @ (run, device, speed): &(PlannedRun, Device, Speed)| {
            let time = indicatif::HumanDuration(Duration::from_secs_f64(seconds(row)));
            let [plies, games] =
                [speed.plies_per_second, speed.games_per_second].map(|rate| thousands(rate.round() as u64));
            vec![
                run.label.clone(),
                device.to_string(),
                plies,
                games,
                format!("{:.1}", speed.cores),
                time.to_string(),
            ]
        };
        let header =
            ["Configuration", "Device", "Plies a second", "Games a second", "Cores busy", "A whole run"];
        output.print(
            || json!({ "measurements": speeds.iter().map(describe).collect::<Vec<_>>() }),
            || {
                Table::new(format!("One run of {}", experiment.name), &header, speeds.iter().map(row))
                    .without_empty_columns()
                    .note("These are a run's first games, without evaluation. Trained networks often play faster.")
            },
        )
    }

    fn measure<G: Playable>(
        &self,
        game: &G,
        experiment: &Experiment,
    ) -> Result<Vec<(PlannedRun, Device, Speed)>> {
        let is_worth_trying = |device: &Device| match device.probe() {
            Ok(hardware) if !hardware.is_emulated => true,
            other => {
                say(format!(
                    "{device} is left out: {}",
                    other.map_or_else(|cause| cause.to_string(), |_| "it is only a software GPU".into())
                ));
                false
            }
        };
        let devices: Vec<_> = if self.device.is_empty() {
            Device::ALL.into_iter().filter(is_worth_trying).collect()
        } else {
            self.device.clone()
        };
        let plan = experiment.plan(game, "".as_ref())?;
        let runs: Vec<_> = plan
            .iter()
            .filter(|run| self.only.map_or(run.seed == plan[0].seed, |index| run.index == index))
            .collect();
        if runs.is_empty() {
            crate::error::refuse!("--only is past the last run, {}", plan.len() - 1);
        }
        let threads = self.jobs.unwrap_or_else(super::cores);
        let time = Duration::from_secs_f32(self.seconds);
        let mut pairs: Vec<(&PlannedRun, Device)> = Vec::new();
        for run in runs {
            pairs.extend(devices.iter().map(|device| (run, device.for_network(&run.config.network))));
        }
        // For a model without kernels, `cpu` is `ndarray`.
        pairs.dedup_by_key(|(run, device)| (run.index, *device));
        let timed = |(run, device): (&PlannedRun, Device)| {
            say(format!("measuring {} on {device}", run.title()));
            Ok((run.clone(), device, measure(game, run, device, threads, time)?))
        };
        pairs.into_iter().map(timed).collect()
    }
}
