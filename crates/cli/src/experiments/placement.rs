//! What `tdlab run` says about where its runs will train, and whether that is wise.

use std::collections::BTreeMap;
use std::time::Duration;

use tdlab_core::{Result, stop};
use tdlab_experiment::bench::Timing;
use tdlab_experiment::estimate::{Effort, Estimator, Remainder};
use tdlab_experiment::{Outcome, PlannedRun, fleet_size};
use tdlab_fleet::unmet_needs;
use tdlab_games::GameKind;
use tdlab_net::Device;
use tdlab_report::{thousands, wrapped};

use super::devices::duration;
use crate::terminal::output::say;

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
        say(format!(
            "note: the GPU is adapter {number}, {}",
            hardware.description
        ));
    }
    if hardware.is_emulated {
        say(
            "warning: that is a software adapter, which is correct but very slow; --device cpu is faster",
        );
    }
    Ok(())
}

pub fn tell_places<'a>(device: Device, runs: impl IntoIterator<Item = &'a PlannedRun>) {
    let runs = Vec::from_iter(runs);
    let mut places: BTreeMap<String, Vec<&PlannedRun>> = BTreeMap::new();
    for &run in &runs {
        let network = &run.config.network;
        let place = if run.joins_fleet(device) {
            "in a fleet".into()
        } else if device == Device::Wgpu {
            let needs = unmet_needs(&run.config.game, network, &run.config.learner);
            format!("through Burn, since a fleet needs {}", needs.join(", and "))
        } else if device.for_network(network) != device {
            format!(
                "on ndarray, since the cpu device's kernels are for `mlp` alone and not `{}`",
                network.model
            )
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
        say(format!(
            "note: a fleet has room for {} runs at a time",
            thousands(fleet_size() as u64)
        ));
    }
}

fn labels(runs: &[&PlannedRun]) -> String {
    let labels: Vec<&str> = runs
        .iter()
        .filter(|run| run.seed == runs[0].seed)
        .map(|run| &*run.label)
        .collect();
    let shown = &labels[..labels.len().min(MOST_LABELS)];
    let rest = labels.len() - shown.len();
    format!(
        " ({}{})",
        shown.join("; "),
        if rest > 0 {
            format!("; and {rest} more")
        } else {
            String::new()
        }
    )
}

/// Measures for a few seconds. Says whether there was enough work left to do so.
pub fn warn_if_slow(
    game: &GameKind,
    device: Device,
    jobs: Option<usize>,
    runs: &[PlannedRun],
) -> bool {
    if runs.iter().all(|run| {
        device.for_network(&run.config.network) == Device::Cpu.for_network(&run.config.network)
    }) {
        return false;
    }
    let remainder = |run| Remainder {
        run,
        games: run
            .goal()
            .saturating_sub(Outcome::as_stored(run).status.progress.games),
    };
    let work: Vec<Remainder> = runs
        .iter()
        .map(remainder)
        .filter(|left| left.games > 0)
        .collect();
    if work.iter().map(|left| left.games).sum::<u64>() < LEAST_GAMES {
        return false;
    }
    say(format!("timing {device} against cpu"));
    let estimate = || -> Result<[f64; 2]> {
        let estimator = Estimator::new(
            game,
            &work,
            jobs,
            crate::terminal::arguments::cores(),
            EFFORT,
        )?;
        Ok([
            estimator.on(device)?.seconds,
            estimator.on(Device::Cpu)?.seconds,
        ])
    };
    // Whatever goes wrong here will go wrong in a run too, which records it.
    if let Ok([here, on_cpu]) = tdlab_core::fault::catch_in_game(game.facts.name, estimate)
        && here > LEAST_SECONDS.max(FAR_SLOWER * on_cpu)
        && !stop::is_requested()
    {
        say(wrapped(&format!(
            "warning: these runs would take about {} on {device}, and about {} on cpu. To change, press Ctrl-C and \
             run the command again with --device cpu. It carries on from there, or with --set name=NEW \
             starts afresh, which a verdict at equal time needs.",
            duration(here),
            duration(on_cpu)
        )));
    }
    true
}
