//! Many runs at once: first those that can train in a fleet, and then the others. Threads that
//! would be idle are shared out among them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::ThreadPool;
use tdlab_core::stop::thread_pool;
use tdlab_core::{Error, Result, fault, stop};
use tdlab_fleet::Fleet;
use tdlab_games::GameKind;
use tdlab_net::Device;

use super::one_run::Run;
use super::resources::{Event, Resources};
use crate::memory::{Need, Sharing};
use crate::plan::inspection::{inspect, inspect_unlocked, work_for};
use crate::plan::planned_run::{PlannedRun, Work};
use crate::store::lock;
use crate::store::status::{State, Status};

/// Enough to fill a large card. Further runs join as others end.
const MOST_RUNS_IN_A_FLEET: u64 = 4096;
/// Open files: a run holds its lock and its TensorBoard events, and writes one file at a time
/// through its folder.
const FILES_A_RUN: u64 = 4;

/// How many runs a fleet may have under way. This raises the limit on open files as far as that
/// needs and may go.
pub fn fleet_size() -> usize {
    let files = FILES_A_RUN * MOST_RUNS_IN_A_FLEET;
    (rlimit::increase_nofile_limit(files).unwrap_or(files) / FILES_A_RUN)
        .clamp(1, MOST_RUNS_IN_A_FLEET) as usize
}

/// How many runs may train side by side outside a fleet. Unless `--jobs` says otherwise, a GPU
/// takes one at a time.
pub fn runs_at_once(device: Device, jobs: Option<usize>, threads: usize) -> usize {
    if device == Device::Wgpu && jobs.is_none() {
        1
    } else {
        threads
    }
}

/// What belongs to the machine, and so can change no result on one device.
pub struct Runner<'a> {
    pub device: Device,
    /// Threads in all.
    pub jobs: usize,
    /// The most runs that may train side by side, outside a fleet.
    pub runs_at_once: usize,
    pub observe: &'a (dyn Fn(&PlannedRun, Event) + Sync),
}

/// Where a run stands after the runner is done with it.
pub struct Outcome {
    pub run: PlannedRun,
    pub status: Status,
}

impl Outcome {
    /// The run as its folder has it, without training. One whose `games` has been raised is no
    /// longer finished.
    pub fn as_stored(run: &PlannedRun) -> Self {
        let mut status = run.folder.read_status().unwrap_or(Status::new(run.stage));
        if status.has_finished_before(run.config.games) {
            status.state = State::Unfinished;
        }
        Self::new(run, status)
    }

    pub(crate) fn new(run: &PlannedRun, status: Status) -> Self {
        let run = run.clone();
        Self { run, status }
    }

    pub fn newest_checkpoint(&self) -> Option<PathBuf> {
        let games = self.run.folder.checkpoints().ok()?.pop()?;
        Some(self.run.folder.checkpoint_path(games))
    }
}

/// A run on its way through the runner.
struct Job<'a> {
    run: &'a PlannedRun,
    work: Work,
    status: OnceLock<Status>,
}

impl Runner<'_> {
    /// Skips the runs that are up to date, carries on the others and retries the failed. One run's
    /// failure stops no other.
    pub fn train(&self, game: &GameKind, runs: &[PlannedRun]) -> Result<Vec<Outcome>> {
        let mut jobs = Vec::new();
        for run in runs {
            let look = || work_for(run, inspect_unlocked(run).ok().flatten().as_ref());
            let (work, status) = (run.work.unwrap_or_else(look), OnceLock::new());
            jobs.push(Job { run, work, status });
        }
        let joins = |job: &&Job| job.work == Work::Training && job.run.joins_fleet(self.device);
        let (in_fleet, alone): (Vec<&Job>, Vec<&Job>) = jobs.iter().partition(joins);
        if let Some(first) = in_fleet.first() {
            let tell = |note| (self.observe)(first.run, Event::Note(note));
            tdlab_fleet::proof().require(&tell)?;
            Fleet::with(|fleet| self.work_through(game, &in_fleet, fleet_size(), Some(fleet)))??;
        }
        self.work_through(game, &alone, self.runs_at_once, None)?;

        let outcome = |job: Job| match job.status.into_inner() {
            Some(status) => Outcome::new(job.run, status),
            None => Outcome::as_stored(job.run),
        };
        Ok(jobs.into_iter().map(outcome).collect())
    }

    /// Each run that is under way has a thread, which mostly waits. Its work on the processor goes
    /// to one of the pools, which have up to `self.jobs` threads in all, as memory allows.
    fn work_through(
        &self,
        game: &GameKind,
        jobs: &[&Job],
        at_once: usize,
        fleet: Option<&Fleet>,
    ) -> Result<()> {
        let at_once = at_once.min(jobs.len());
        let mut training = jobs.to_vec();
        training.retain(|job| job.work == Work::Training);
        let busy = training.len().min(at_once).clamp(1, self.jobs);
        // A fleet's runs are small here, and it shares out the GPU's memory itself.
        let needs = self.needs(game, if fleet.is_some() { &[] } else { &training });
        let sharing = Sharing::of(needs.values().copied(), busy, self.jobs);
        let fitting = sharing.runs_at_once;
        if fitting < busy {
            let note = format!("there is memory for only {fitting} of the runs at a time");
            (self.observe)(jobs[0].run, Event::Note(note));
        }
        let mut pools = Vec::new();
        for _ in 0..fitting {
            pools.push(thread_pool(sharing.threads_a_run)?);
        }
        let next = AtomicUsize::new(0);
        let work = |pool: &ThreadPool| {
            while !stop::is_requested()
                && let Some(job) = jobs.get(next.fetch_add(1, Ordering::Relaxed))
            {
                if job.work != Work::Nothing {
                    let need = needs.get(&job.run.index).copied().unwrap_or_default();
                    let status = self.attempt(game, job.run, need, pool, fleet);
                    job.status.set(status).ok();
                }
                let has_failed = job.status.get().is_some_and(Status::has_failed);
                (self.observe)(job.run, Event::Ended { has_failed });
            }
        };
        // Outside a fleet, two runs must never share a pool, whose CPU time is the run's.
        let threads = if fleet.is_some() { at_once } else { fitting };
        let flag = stop::Flag::of_this_thread();
        std::thread::scope(|scope| {
            for pool in pools.iter().cycle().take(threads).skip(1) {
                let thread = std::thread::Builder::new().spawn_scoped(scope, || {
                    flag.adopt();
                    work(pool)
                });
                // If the system allows no more threads, those that there are take the runs in turn.
                if thread.is_err() {
                    break;
                }
            }
            work(&pools[0]);
        });
        Ok(())
    }

    /// The memory of each run, by its index. A run whose need cannot be found has a fault, which it
    /// will report itself.
    fn needs(&self, game: &GameKind, jobs: &[&Job]) -> HashMap<usize, Need> {
        let (mut needs, mut known) = (HashMap::new(), HashMap::new());
        for Job { run, .. } in jobs {
            let config = &run.config;
            let device = self.device.for_network(&run.architecture);
            let find = || Need::of(&config.recipe(game, run.seed)?, device);
            let found = || fault::catch_in_game(game.facts.name, find).unwrap_or_default();
            let settings = format!("{:?} {:?} {}", config.network, config.learner, config.games);
            needs.insert(run.index, *known.entry(settings).or_insert_with(found));
        }
        needs
    }

    fn attempt(
        &self,
        game: &GameKind,
        run: &PlannedRun,
        need: Need,
        pool: &ThreadPool,
        fleet: Option<&Fleet>,
    ) -> Status {
        let with_error = |error: Error| Status {
            error: Some(error.to_string()),
            ..Outcome::as_stored(run).status
        };
        let failed = |error| Status {
            state: State::Failed,
            ..with_error(error)
        };
        if let Err(error) = need.check_start(&run.folder) {
            return failed(error);
        }
        let _lock = match lock::take(&run.folder.path) {
            Ok(lock) => lock,
            Err(error @ Error::Write { .. }) => return failed(error),
            // A run that another process holds has not failed.
            Err(error) => return with_error(error),
        };
        let resources = Resources {
            device: self.device.for_network(&run.architecture),
            fleet,
            pool,
            notify: &|event: Event| (self.observe)(run, event),
        };
        // Another process may have changed the folder since the planning looked into it.
        inspect(run).map_or_else(failed, |found| Run::carry_on(game, run, found, resources))
    }
}
