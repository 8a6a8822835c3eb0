//! `tdlab bench`.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};
use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_experiment::estimate::{Effort, Estimate, Estimator, Remainder, cost_alike};
use tdlab_experiment::speed::{Speed, Timing};
use tdlab_experiment::{Experiment, PlannedRun};
use tdlab_games::GameKind;
use tdlab_net::Device;
use tdlab_report::{Table, thousands};

use super::devices::{AdapterArg, device_parser};
use crate::terminal::arguments;
use crate::terminal::output::{Output, say};
use crate::terminal::progress::duration;
use crate::terminal::which_game::with_game;

/// The longest that one batch is timed for.
const PATIENCE: Duration = Duration::from_secs(30);

/// Measure how long each device here would take for an experiment; nothing is saved
#[derive(clap::Args)]
#[command(after_help = "Example: tdlab bench experiments/gpu-sweep.toml")]
pub struct Args {
    /// The experiment file; without one, the defaults are measured
    #[arg(value_name = "EXPERIMENT.toml")]
    file: Option<PathBuf>,
    /// Override a key of the file; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Measure only this device; may be repeated [default: all that are here, but a software GPU]
    #[arg(long, ignore_case = true, value_parser = device_parser())]
    device: Vec<Device>,
    #[command(flatten)]
    adapter: AdapterArg,
    /// Threads, shared out as by `run` [default: all cores]
    #[arg(long, short, value_name = "N", value_parser = arguments::jobs)]
    jobs: Option<usize>,
    /// How long to train for each measurement; it is rounded up to whole batches
    #[arg(long, default_value = "3", value_parser = arguments::seconds)]
    seconds: f32,
    /// Measure only the run with this number in the list of `run --dry-run`
    #[arg(long, value_name = "INDEX")]
    only: Option<usize>,
}

/// One configuration on one device.
struct Measurement<'a> {
    run: &'a PlannedRun,
    device: Device,
    speed: Speed,
}

impl Measurement<'_> {
    fn run_seconds(&self) -> f64 {
        self.run.config.games as f64 / self.speed.games_per_second()
    }

    fn json(&self) -> Value {
        json!({
            "label": self.run.label,
            "device": self.device.to_string(),
            "plies_per_second": self.speed.plies_per_second,
            "games_per_second": self.speed.games_per_second(),
            "cores": self.speed.cores,
            "run_seconds": self.run_seconds(),
        })
    }

    fn row(&self) -> Vec<String> {
        vec![
            self.run.label.clone(),
            self.device.to_string(),
            rate(self.speed.plies_per_second),
            rate(self.speed.games_per_second()),
            format!("{:.1}", self.speed.cores),
            duration(self.run_seconds()),
        ]
    }
}

fn rate(rate: f64) -> String {
    if rate < 10.0 {
        format!("{rate:.2}")
    } else {
        thousands(rate.round() as u64)
    }
}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        let experiment = Experiment::load(self.file.as_deref(), &self.set)?;
        with_game(&experiment.game, |game| {
            self.execute_for(game, &experiment, output)
        })
    }

    fn execute_for(&self, game: &GameKind, experiment: &Experiment, output: Output) -> Result<()> {
        let mut runs = experiment.plan(game, "".as_ref())?;
        let last = runs.len() - 1;
        runs.retain(|run| self.only.is_none_or(|index| run.index == index));
        if runs.is_empty() {
            refuse!("--only is past the last run, {last}");
        }
        let estimates = self.estimate(game, &runs)?;

        let mut measurements = Vec::new();
        for run in runs.iter().filter(|run| run.seed == runs[0].seed) {
            for (device, estimate) in &estimates {
                let device = device.for_network(&run.architecture);
                for &(measured, speed) in &estimate.speeds {
                    if cost_alike(&measured.config, &run.config) {
                        measurements.push(Measurement { run, device, speed });
                    }
                }
            }
        }
        // For a model without kernels, `cpu` is `ndarray`.
        measurements.dedup_by_key(|measurement| (measurement.run.index, measurement.device));
        let describe = |(device, estimate): &(Device, Estimate)| {
            json!({
                "device": device.to_string(),
                "runs": runs.len(),
                "runs_in_fleet": estimate.runs_in_fleet,
                "seconds": estimate.seconds,
                "plies_per_second": estimate.plies / estimate.seconds,
            })
        };
        let json = json!({
            "experiment": estimates.iter().map(describe).collect::<Vec<_>>(),
            "measurements": measurements.iter().map(Measurement::json).collect::<Vec<_>>(),
        });
        let each_run = each_run(&measurements, &estimates);
        let whole = whole(experiment, runs.len(), &estimates);
        output.print(|| json, || format!("{each_run}\n\n{whole}"))
    }

    fn estimate<'a>(
        &self,
        game: &'a GameKind,
        runs: &'a [PlannedRun],
    ) -> Result<Vec<(Device, Estimate<'a>)>> {
        let devices = self.devices()?;
        let timing = Timing {
            least: Duration::from_secs_f32(self.seconds),
            patience: PATIENCE,
        };
        let mut work = Vec::new();
        for run in runs {
            let games = run.goal();
            work.push(Remainder { run, games });
        }
        say("measuring on cpu");
        let effort = Effort {
            timing,
            cpu_timing: timing,
            most_classes: usize::MAX,
        };
        let estimator = Estimator::new(game, &work, self.jobs, arguments::cores(), effort)?;
        let estimate = |device| {
            if device != Device::Cpu {
                say(format!("measuring on {device}"));
            }
            Ok((device, estimator.on(device)?))
        };
        devices.into_iter().map(estimate).collect()
    }

    fn devices(&self) -> Result<Vec<Device>> {
        self.adapter.choose()?;
        for device in &self.device {
            device.probe()?;
        }
        let is_worth_trying = |device: &Device| {
            let reason = match device.probe() {
                Ok(hardware) if !hardware.is_emulated || self.adapter.is_given() => return true,
                Ok(_) => {
                    "it is only a software GPU; `--device wgpu` measures it all the same".into()
                }
                Err(absent) => absent.to_string(),
            };
            say(format!("{device} is left out: {reason}"));
            false
        };
        Ok(match &self.device[..] {
            [] => Device::ALL.into_iter().filter(is_worth_trying).collect(),
            named => named.into(),
        })
    }
}

/// Configurations that cost alike were measured as one, and only the first of them is shown.
fn each_run(measurements: &[Measurement], estimates: &[(Device, Estimate)]) -> Table {
    let (_, Estimate { speeds, .. }) = &estimates[0];
    let was_measured = |it: &&Measurement| speeds.iter().any(|(run, _)| run.index == it.run.index);
    let shown = measurements.iter().filter(was_measured);
    let header = [
        "Configuration",
        "Device",
        "Plies a second",
        "Games a second",
        "Cores busy",
        "Its training",
    ];
    let mut table = Table::new("One run", &header, shown.map(Measurement::row));
    if table.rows.len() < measurements.len() {
        table = table.note(
            "Each row also stands for the configurations that differ only in λ, step size or \
             length.",
        );
    }
    if estimates.iter().any(|(_, it)| it.runs_in_fleet > 0) {
        table = table.note("A run in a fleet has this speed while all the others train too.");
    }
    table.without_empty_columns()
}

fn whole(experiment: &Experiment, runs: usize, estimates: &[(Device, Estimate)]) -> Table {
    let row = |(device, estimate): &(Device, Estimate)| {
        vec![
            device.to_string(),
            thousands(runs as u64),
            match estimate.runs_in_fleet {
                0 => String::new(),
                count => thousands(count as u64),
            },
            rate(estimate.plies / estimate.seconds),
            duration(estimate.seconds),
        ]
    };
    let header = [
        "Device",
        "Runs",
        "In a fleet",
        "Plies trained a second",
        "Time",
    ];
    let title = format!("All of {}", experiment.name);
    let mut table = Table::new(title, &header, estimates.iter().map(row)).note(
        "This counts training and matches, from a run's first games. Later games are often \
         shorter.",
    );
    if experiment.confirming_runs() > 0 {
        table = table.note(
            "It is for the tuning up to any first rung. The later steps depend on its results.",
        );
    }
    table.without_empty_columns()
}
