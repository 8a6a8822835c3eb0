//! What `tdlab devices --check` does: a GPU's proofs, and then its speed beside the processor's.

use std::time::Duration;

use tdlab_core::{Result, fault};
use tdlab_fleet::FleetRun;
use tdlab_games::GameKind;
use tdlab_learn::proof::{Finding, machine};
use tdlab_net::Device;

use super::speed::{Timing, training_speed};
use crate::{Experiment, PlannedRun};

const FLEETS: [usize; 4] = [64, 256, 1024, 4096];
/// Seven measurements and a batch to warm up come to under two minutes, however slow the card.
const TIMING: Timing = Timing {
    least: Duration::from_secs(4),
    patience: Duration::from_secs(10),
};
/// The modern recipe, with 80 units.
const MODERN: [&str; 6] = [
    "network.inputs=mover",
    "network.outputs=points",
    "learner.method=lambda-return",
    "learner.loss=cross-entropy",
    "learner.lambda=0.3",
    "learner.alpha=0.08",
];
/// These make it much like `experiments/gpu-deep.toml`.
const DEEP: [&str; 5] = [
    "network.hidden=[512,256,64]",
    "network.activation=relu",
    "learner.batch=512",
    "learner.optimiser=adam",
    "learner.alpha=0.0003",
];
/// A software adapter would take many minutes over that.
const FOR_SOFTWARE: [&str; 2] = ["network.hidden=[32,16]", "learner.batch=32"];

/// It is filled in as the work goes, so that a failure leaves what came before it.
pub struct CardCheck {
    pub machine: Vec<(&'static str, String)>,
    /// Each with its path, such as "in a fleet".
    pub findings: Vec<(&'static str, Finding)>,
    pub speeds: Vec<Timed>,
}

pub struct Timed {
    pub network: String,
    pub device: Device,
    /// How many runs train in a fleet, if they do.
    pub fleet: Option<usize>,
    /// Of the processor.
    pub threads: usize,
    pub plies_per_second: f64,
    /// Of the same network on `cpu`.
    cpu_plies_per_second: f64,
}

impl CardCheck {
    /// Fails if there is no GPU.
    pub fn new() -> Result<Self> {
        Ok(Self {
            machine: machine()?,
            findings: Vec::new(),
            speeds: Vec::new(),
        })
    }

    /// A GPU that disagrees with the processor is an error, and is not timed.
    pub fn make(&mut self, threads: usize, tell: &dyn Fn(String)) -> Result<()> {
        let game = &GameKind::usual();
        let small = plan(game, &[])?;
        let deep = if Device::Wgpu.probe()?.is_emulated {
            plan(game, &[&DEEP[..], &FOR_SOFTWARE].concat())?
        } else {
            plan(game, &DEEP)?
        };
        fault::catch_on_gpu(|| {
            self.prove(game, &deep, tell)?;
            self.time_fleets(game, &small, tell)?;
            tell("timing a run through Burn".into());
            let on_cpu = training_speed(game, &deep, Device::Cpu, threads, TIMING)?;
            let on_cpu = on_cpu.plies_per_second;
            self.speeds.push(Timed::on_cpu(&deep, threads, on_cpu));
            let on_gpu = training_speed(game, &deep, Device::Wgpu, threads, TIMING)?;
            self.speeds.push(Timed {
                device: Device::Wgpu,
                plies_per_second: on_gpu.plies_per_second,
                ..Timed::on_cpu(&deep, threads, on_cpu)
            });
            Ok(())
        })
    }

    fn prove(&mut self, game: &GameKind, deep: &PlannedRun, tell: &dyn Fn(String)) -> Result<()> {
        let (recipe, _) = deep.first_state(game)?;
        let mut verdict = Ok(());
        for proof in [tdlab_fleet::proof(), recipe.proof_through_burn()] {
            tell(format!("checking that it agrees with cpu {}", proof.path));
            let findings = proof.make()?;
            verdict = verdict.and(proof.verdict(&findings));
            let with_path = findings.into_iter().map(|finding| (proof.path, finding));
            self.findings.extend(with_path);
        }
        verdict
    }

    fn time_fleets(
        &mut self,
        game: &GameKind,
        run: &PlannedRun,
        tell: &dyn Fn(String),
    ) -> Result<()> {
        let on_cpu = training_speed(game, run, Device::Cpu, 1, TIMING)?.plies_per_second;
        self.speeds.push(Timed::on_cpu(run, 1, on_cpu));
        let (_, state) = run.first_state(game)?;
        for runs in FLEETS {
            tell(format!("timing a fleet of {runs} runs"));
            let training = |seed| FleetRun::new(&state, &run.config.learner, u64::MAX, seed);
            let fleet: Vec<FleetRun> = (0..runs as u64).map(training).collect();
            let speeds = tdlab_fleet::plies_a_second(&fleet, TIMING.least)?;
            self.speeds.push(Timed {
                device: Device::Wgpu,
                fleet: Some(runs),
                plies_per_second: speeds.iter().sum(),
                ..Timed::on_cpu(run, 1, on_cpu)
            });
        }
        Ok(())
    }
}

impl Timed {
    pub fn over_cpu(&self) -> f64 {
        self.plies_per_second / self.cpu_plies_per_second
    }

    fn on_cpu(run: &PlannedRun, threads: usize, plies_per_second: f64) -> Self {
        let (hidden, batch) = (&run.config.network.hidden, run.config.learner.batch);
        Self {
            network: format!("{hidden:?}, batch {batch}"),
            device: Device::Cpu,
            fleet: None,
            threads,
            plies_per_second,
            cpu_plies_per_second: plies_per_second,
        }
    }
}

fn plan(game: &GameKind, changes: &[&str]) -> Result<PlannedRun> {
    let settings: Vec<String> = MODERN.iter().chain(changes).map(|&it| it.into()).collect();
    let experiment = Experiment::load(None, &settings)?;
    Ok(experiment.plan(game, "".as_ref())?.remove(0))
}
