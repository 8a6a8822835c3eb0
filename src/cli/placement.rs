//! What `tdlab run` says about where its runs will train, and whether that is wise.

use std::collections::BTreeMap;
use std::time::Duration;

use super::devices::duration;
use super::output::say;
use crate::Result;
use crate::experiment::bench::Timing;
use crate::experiment::estimate::{Effort, Estimator, Remainder};
use crate::experiment::{Outcome, PlannedRun, fleet_size};
use crate::game::Playable;
use crate::net::Device;
use crate::report::{thousands, wrapped};

/// A device is far slower if it takes this many times as long as `cpu`, and long enough to matter.
const FAR_SLOWER: f64 = 3.0;
const LEAST_SECONDS: f64 = 20.0;
/// Fewer games than this are over about as soon as the measurements would be.
const LEAST_GAMES: u64 = 100;
const MOST_LABELS: usize = 4;
const PATIENCE: Duration = Duration::from_secs(4);
const EFFORT: Effort = Effort {
    timing: Timing { least: Duration::from_secs(1), patience: PATIENCE },
    cpu_timing: Timing { least: Duration::from_millis(500), patience: PATIENCE },
    most_classes: 2,
};

pub fn tell<G: Playable>(device: Device, runs: &[PlannedRun]) -> Result<()> {
    let hardware = device.probe()?;
    if hardware.is_emulated {
        say(
            "warning: this GPU adapter is a software one, which is right but very slow; --device cpu is faster",
        );
    }
    let mut places: BTreeMap<String, Vec<&PlannedRun>> = BTreeMap::new();
    for run in runs {
        let network = &run.config.network;
        let place = match run.obstacle_to_fleet::<G>() {
            None if device == Device::Wgpu => format!("together in a fleet, on {}", hardware.description),
            Some(need) if device == Device::Wgpu => {
                format!("through Burn, on {}, since a fleet needs {need}", hardware.description)
            }
            _ if device.for_network(network) == device => continue,
            _ => format!(
                "on ndarray, since the cpu device's kernels are for `mlp` alone and not `{}`",
                network.model
            ),
        };
        places.entry(place).or_default().push(run);
    }
    for (place, group) in places {
        let which = if group.len() == runs.len() { String::new() } else { labels(&group) };
        let count = if group.len() == 1 {
            "1 run trains".into()
        } else {
            format!("{} runs train", thousands(group.len() as u64))
        };
        say(wrapped(&format!("note: {count} {place}{which}")));
    }
    if device == Device::Wgpu
        && runs.iter().filter(|run| run.joins_fleet::<G>(device)).nth(fleet_size()).is_some()
    {
        say(format!("note: the fleet has room for {} runs at a time", thousands(fleet_size() as u64)));
    }
    Ok(())
}

fn labels(runs: &[&PlannedRun]) -> String {
    let labels: Vec<&str> =
        runs.iter().filter(|run| run.seed == runs[0].seed).map(|run| &*run.label).collect();
    let shown = &labels[..labels.len().min(MOST_LABELS)];
    let rest = labels.len() - shown.len();
    format!(" ({}{})", shown.join("; "), if rest > 0 { format!("; and {rest} more") } else { String::new() })
}

/// Measures for a few seconds. Says whether there was enough work left to do so.
pub fn warn_if_slow<G: Playable>(game: &G, device: Device, jobs: Option<usize>, runs: &[PlannedRun]) -> bool {
    if runs
        .iter()
        .all(|run| device.for_network(&run.config.network) == Device::Cpu.for_network(&run.config.network))
    {
        return false;
    }
    let remainder = |run| Remainder {
        run,
        games: run.goal().saturating_sub(Outcome::as_stored(run).status.progress.games),
    };
    let work: Vec<Remainder> = runs.iter().map(remainder).filter(|left| left.games > 0).collect();
    if work.iter().map(|left| left.games).sum::<u64>() < LEAST_GAMES {
        return false;
    }
    let estimate = || -> Result<[f64; 2]> {
        let estimator = Estimator::new(game, &work, jobs, super::cores(), EFFORT)?;
        Ok([estimator.on(device)?.seconds, estimator.on(Device::Cpu)?.seconds])
    };
    // Whatever goes wrong here will go wrong in a run too, which records it.
    if let Ok([here, on_cpu]) = crate::fault::catch_in_game(G::NAME, estimate)
        && here > LEAST_SECONDS.max(FAR_SLOWER * on_cpu)
    {
        say(wrapped(&format!(
            "warning: these runs would take about {} on {device}, and about {} on cpu. To change, press Ctrl-C and \
             run the command again with --device cpu; it carries on from there.",
            duration(here),
            duration(on_cpu)
        )));
    }
    true
}
