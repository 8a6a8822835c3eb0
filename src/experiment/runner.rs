//! Many runs at once. Threads that would be idle are shared out among them.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::inspection::{inspect, inspect_unlocked};
use super::run::{Equipment, Event, Run, thread_pool};
use super::status::Status;
use super::{PlannedRun, State, lock};
use crate::Error;
use crate::game::Playable;
use crate::net::Device;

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
    /// The run as its folder has it, without training. One whose `games` has been raised is no longer finished.
    pub fn as_stored(run: &PlannedRun) -> Self {
        let mut status = run.folder.read_status().unwrap_or_else(|_| Status::new(run.stage));
        if status.state == State::Finished && status.progress.games < run.config.games {
            status.state = State::Unfinished;
        }
        Self { run: run.clone(), status }
    }

    pub fn newest_checkpoint(&self) -> Option<PathBuf> {
        self.run.folder.checkpoints().ok()?.pop().map(|games| self.run.folder.checkpoint_path(games))
    }
}

impl Runner<'_> {
    /// Skips the runs that are up to date, carries on the others and retries the failed. One run's failure stops no
    /// other.
    pub fn train<G: Playable>(&self, game: &G, runs: &[PlannedRun]) -> Vec<Outcome> {
        let is_up_to_date =
            |run| inspect_unlocked(run).is_ok_and(|found| found.is_some_and(|found| found.is_up_to_date));
        let has_work: Vec<bool> = runs.iter().map(|run| !is_up_to_date(run)).collect();
        let busy_runs = has_work.iter().filter(|&&has_work| has_work).count();
        let threads = self.jobs / busy_runs.clamp(1, self.runs_at_once);
        let (next, statuses) = (AtomicUsize::new(0), vec![OnceLock::new(); runs.len()]);
        let work = || {
            while !self.stop.load(Ordering::Relaxed) {
                let at = next.fetch_add(1, Ordering::Relaxed);
                let Some(run) = runs.get(at) else { break };
                let output = &run.config.output;
                if has_work[at] || output.keep_checkpoints.is_some() || output.tensorboard {
                    statuses[at].get_or_init(|| self.attempt(game, run, threads));
                }
                (self.observe)(run, Event::Ended);
            }
        };
        std::thread::scope(|scope| {
            for _ in 0..self.runs_at_once.min(runs.len()) {
                scope.spawn(work);
            }
        });
        let outcome = |(run, status): (&PlannedRun, OnceLock<Status>)| match status.into_inner() {
            Some(status) => Outcome { run: run.clone(), status },
            None => Outcome::as_stored(run),
        };
        runs.iter().zip(statuses).map(outcome).collect()
    }

    fn attempt<G: Playable>(&self, game: &G, run: &PlannedRun, threads: usize) -> Status {
        let with_error = |state: Option<State>, error: Error| {
            let status = Outcome::as_stored(run).status;
            Status { state: state.unwrap_or(status.state), error: Some(error.to_string()), ..status }
        };
        let _lock = match lock::take(&run.folder.path) {
            Ok(lock) => lock,
            // A run that another process holds has not failed.
            Err(error) => {
                return with_error(matches!(error, Error::Write { .. }).then_some(State::Failed), error);
            }
        };
        let train = || {
            let notify = &|event: Event| (self.observe)(run, event);
            let device = self.device.for_network(&run.config.network);
            let equipment = Equipment { device, pool: thread_pool(threads)?, stop: self.stop, notify };
            Ok(Run::carry_on(game, run, inspect(run)?, equipment))
        };
        train().unwrap_or_else(|error| with_error(Some(State::Failed), error))
    }
}
