//! What `tdlab run` says about where its runs will train, and whether that is wise.

use std::collections::BTreeMap;
use std::time::Duration;

use tdlab_core::{Result, fault, stop};
use tdlab_experiment::estimate::{Effort, Estimator, Remainder};
use tdlab_experiment::speed::Timing;
use tdlab_experiment::{Outcome, PlannedRun, fleet_size};
use tdlab_games::GameKind;
use tdlab_net::Device;
use tdlab_report::{thousands, wrapped};

use crate::terminal::arguments::cores;
use crate::terminal::output::say;
use crate::terminal::progress::duration;

/// A device is far slower if it takes this many times as long as `cpu`, and long enough to matter.
const FAR_SLOWER: f64 = 3.0;
const LEAST_SECONDS: f64 = 20.0;
/// Fewer games than this are over about as soon as the measurements would be.
const LEAST_GAMES: u64 = 100;
const MOST_LABELS: usize = 4;
const PATIENCE: Duration = Duration::from_secs(4);
const EFFORT: Effort = Effort {
    timing: Timing {
        least: Duration::from_secs(1),
        patience: PATIENCE,
    },
    cpu_timing: Timing {
        least: Duration::from_millis(500),
        patience: PATIENCE,
    },
    most_classes: 2,
};

/// Checks that the device is here.
pub fn tell_hardware(device: Device) -> Result<()> {
    let hardware = device.probe()?;
    if let Some(number) = hardware.adapter {
        let name = &hardware.description;
        say(format!("note: the GPU is adapter {number}, {name}"));
    }
    if hardware.is_emulated {
        let warning = "that is a software adapter, which is correct but very slow";
        say(format!("warning: {warning}; --device cpu is faster"));
    }
    Ok(())
}

pub fn tell_places(device: Device, runs: &[PlannedRun]) {
    let mut places: BTreeMap<String, Vec<&PlannedRun>> = BTreeMap::new();
    for run in runs {
        let place = if run.joins_fleet(device) {
            "in a fleet".into()
        } else if device == Device::Wgpu {
            let needs = run.unmet_needs();
            format!("through Burn, since a fleet needs {}", needs.join(", and "))
        } else if let Some(obstacle) = run.architecture.obstacle()
            && device == Device::Cpu
        {
            let model = run.architecture.kind.part();
            format!("on ndarray, far more slowly, since {model} {obstacle}")
        } else {
            continue;
        };
        places.entry(place).or_default().push(run);
    }
    for (place, group) in places {
        let which = if group.len() == runs.len() {
            String::new()
        } else {
            labels(&group)
        };
        let count = match group.len() {
            1 => "1 run trains".into(),
            count => format!("{} runs train", thousands(count as u64)),
        };
        say(wrapped(&format!("note: {count} {place}{which}")));
    }
    let in_fleet = runs.iter().filter(|run| run.joins_fleet(device)).count();
    if in_fleet > 0 && in_fleet > fleet_size() {
        let room = thousands(fleet_size() as u64);
        say(format!("note: a fleet has room for {room} runs at a time"));
    }
}

fn labels(runs: &[&PlannedRun]) -> String {
    let of_one_seed = runs.iter().filter(|run| run.seed == runs[0].seed);
    let mut labels: Vec<String> = of_one_seed.map(|run| run.label.clone()).collect();
    if labels.len() > MOST_LABELS {
        let rest = labels.split_off(MOST_LABELS).len();
        labels.push(format!("and {rest} more"));
    }
    format!(" ({})", labels.join("; "))
}

/// Measures for a few seconds. Says whether there was enough work left to do so.
pub fn warn_if_slow(
    game: &GameKind,
    device: Device,
    jobs: Option<usize>,
    runs: &[PlannedRun],
) -> bool {
    if runs.iter().all(|run| run.trains_as_on_cpu(device)) {
        return false;
    }
    let mut work = Vec::new();
    for run in runs {
        let played = Outcome::as_stored(run).status.progress.games;
        let games = run.goal().saturating_sub(played);
        if games > 0 {
            work.push(Remainder { run, games });
        }
    }
    if work.iter().map(|left| left.games).sum::<u64>() < LEAST_GAMES {
        return false;
    }
    say(format!("timing {device} against cpu"));
    let estimate = || {
        let estimator = Estimator::new(game, &work, jobs, cores(), EFFORT)?;
        let here = estimator.on(device)?.seconds;
        Ok((here, estimator.on(Device::Cpu)?.seconds))
    };
    // Whatever goes wrong here will go wrong in a run too, which records it.
    if let Ok((here, on_cpu)) = fault::catch_in_game(game.facts.name, estimate)
        && here > LEAST_SECONDS.max(FAR_SLOWER * on_cpu)
        && !stop::is_requested()
    {
        let (here, on_cpu) = (duration(here), duration(on_cpu));
        say(wrapped(&format!(
            "warning: these runs would take about {here} on {device}, and about {on_cpu} on cpu. \
             To change, press Ctrl-C and run the command again with --device cpu. It carries on \
             from there, or with --set name=NEW starts afresh, which a verdict at equal time needs."
        )));
    }
    true
}
