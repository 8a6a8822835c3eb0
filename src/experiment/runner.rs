//! Many runs at once. Threads that would be idle are shared out among them.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::folder::Status;
use super::run::{Event, Run};
use super::{PlannedRun, RunFolder, State};
use crate::game::Playable;
use crate::net::Device;
use crate::{Error, Result, files};

/// What belongs to the machine, and so can change no result on one device.
pub struct Runner<'a> {
    pub device: Device,
    /// Threads in all.
    pub jobs: usize,
    /// The most runs that may train side by side.
    pub runs_at_once: usize,
    /// Once set, runs save at the end of their wave and no more start.
    pub stop: &'a AtomicBool,
    pub observe: &'a (dyn Fn(&PlannedRun, Event) + Sync),
}

/// Where a run stands after the runner is done with it.
pub struct Outcome {
    pub run: PlannedRun,
    pub status: Status,
}

impl Outcome {
    /// The run as its folder has it, without training.
    pub fn as_stored(run: &PlannedRun) -> Self {
        Self {
            run: run.clone(),
            status: run.folder.read().map_or(Status::new(run.stage), |stored| stored.status),
        }
    }

    pub fn newest_checkpoint(&self) -> Option<PathBuf> {
        self.run.folder.checkpoints().pop().map(|games| self.run.folder.checkpoint_path(games))
    }
}

impl Runner<'_> {
    /// Refuses runs whose folders are damaged or, like those of their other seeds, hold another configuration.
    pub fn check_folders(runs: &[PlannedRun]) -> Result<()> {
        let mut checked = HashSet::new();
        for run in runs {
            run.folder.check_sound()?;
            if let Some(configuration) = run.folder.path.parent().filter(|&parent| checked.insert(parent)) {
                files::list(configuration)
                    .into_iter()
                    .try_for_each(|seed| RunFolder::new(seed).check_holds(&run.config))?;
            }
        }
        Ok(())
    }

    /// Refuses a device that is missing, or too small for one of the runs.
    pub fn check_device<G: Playable>(game: &G, runs: &[PlannedRun], device: Device) -> Result<()> {
        runs.iter().map(|run| &run.config).try_for_each(|config| {
            config.learner.check_fits(&config.network.shape(config.network.encoder(game)?.inputs()), device)
        })
    }

    /// Skips the finished runs, resumes the unfinished and retries the failed. One run's failure stops no other.
    /// The caller has had [`Runner::check_folders`] pass them.
    pub fn train<G: Playable>(&self, game: &G, runs: &[PlannedRun]) -> Result<Vec<Outcome>> {
        let is_waiting = |run: &&PlannedRun| Outcome::as_stored(run).status.state != State::Finished;
        let threads = self.jobs / runs.iter().filter(is_waiting).take(self.runs_at_once).count().max(1);
        let (next, statuses) = (AtomicUsize::new(0), vec![OnceLock::new(); runs.len()]);
        let work = || {
            while !self.stop.load(Ordering::Relaxed) {
                let at = next.fetch_add(1, Ordering::Relaxed);
                let Some(run) = runs.get(at) else { break };
                statuses[at].get_or_init(|| self.attempt(game, run, threads));
                (self.observe)(run, Event::Ended);
            }
        };
        std::thread::scope(|scope| {
            (0..self.runs_at_once.min(runs.len())).for_each(|_| drop(scope.spawn(work)))
        });
        let outcome = |(run, status): (&PlannedRun, OnceLock<Status>)| match status.into_inner() {
            Some(status) => Outcome { run: run.clone(), status },
            None => Outcome::as_stored(run),
        };
        Ok(runs.iter().zip(statuses).map(outcome).collect())
    }

    fn attempt<G: Playable>(&self, game: &G, run: &PlannedRun, threads: usize) -> Status {
        let stored = Outcome::as_stored(run).status;
        let output = &run.config.output;
        if stored.state == State::Finished && output.keep_checkpoints.is_none() && !output.tensorboard {
            return stored;
        }
        let train = || {
            let _lock = run.folder.lock()?;
            let (status, metrics) = run.folder.open(run)?;
            let notify = &|event: Event| (self.observe)(run, event);
            Ok(Run {
                game,
                plan: run,
                device: self.device,
                threads,
                stop: self.stop,
                notify,
                status,
                metrics,
            }
            .carry_on())
        };
        // Burn reports a lost or exhausted GPU by panicking.
        let crashed =
            |_| Err(Error::Failed(format!("the {} device crashed; see the message above", self.device)));
        catch_unwind(AssertUnwindSafe(train)).unwrap_or_else(crashed).unwrap_or_else(|error: Error| {
            let mut status = stored;
            (status.state, status.error) = (State::Failed, Some(error.to_string()));
            status
        })
    }
}
