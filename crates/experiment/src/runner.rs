//! Many runs at once: first those that can train in a fleet, and then the others. Threads that
//! would be idle are shared out among them.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::ThreadPool;
use tdlab_core::stop::thread_pool;
use tdlab_core::{Error, Result, stop};
use tdlab_fleet::Fleet;
use tdlab_games::GameKind;
use tdlab_net::Device;

use super::inspection::{inspect, inspect_unlocked};
use super::memory::{Need, Sharing};
use super::run::{Event, Resources, Run};
use super::status::Status;
use super::{PlannedRun, State, lock};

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
        let mut status = run
            .folder
            .read_status()
            .unwrap_or_else(|_| Status::new(run.stage));
        if status.state == State::Finished && status.progress.games < run.config.games {
            status.state = State::Unfinished;
        }
        Self {
            run: run.clone(),
            status,
        }
    }

    pub fn newest_checkpoint(&self) -> Option<PathBuf> {
        self.run
            .folder
            .checkpoints()
            .ok()?
            .pop()
            .map(|games| self.run.folder.checkpoint_path(games))
    }
}

/// A run on its way through the runner.
struct Entry<'a> {
    run: &'a PlannedRun,
    has_work: bool,
    /// Whether its folder may need thinning, events or sweeping.
    has_chores: bool,
    status: OnceLock<Status>,
}

impl Runner<'_> {
    /// Skips the runs that are up to date, carries on the others and retries the failed. One run's
    /// failure stops no other.
    pub fn train<'r>(&self, game: &GameKind, runs: &'r [PlannedRun]) -> Result<Vec<Outcome>> {
        let entry = |run: &'r PlannedRun| {
            let found = inspect_unlocked(run).ok().flatten();
            let has_work = !found.as_ref().is_some_and(|found| found.is_up_to_date);
            let output = &run.config.output;
            let has_chores = output.keep_checkpoints.is_some()
                || output.tensorboard
                || found.is_some_and(|found| found.is_untidy(run));
            Entry {
                run,
                has_work,
                has_chores,
                status: OnceLock::new(),
            }
        };
        let entries: Vec<Entry> = runs.iter().map(entry).collect();
        let (in_fleet, alone): (Vec<&Entry>, Vec<&Entry>) = entries
            .iter()
            .partition(|entry| entry.has_work && entry.run.joins_fleet(self.device));
        if !in_fleet.is_empty() {
            Fleet::with(|fleet| self.work_through(game, &in_fleet, fleet_size(), Some(fleet)))??;
        }
        self.work_through(game, &alone, self.runs_at_once, None)?;

        let outcome = |entry: Entry| match entry.status.into_inner() {
            Some(status) => Outcome {
                run: entry.run.clone(),
                status,
            },
            None => Outcome::as_stored(entry.run),
        };
        Ok(entries.into_iter().map(outcome).collect())
    }

    /// Each run that is under way has a thread, which mostly waits. Its work on the processor goes
    /// to one of the pools, which have up to `jobs` threads in all, as memory allows.
    fn work_through(
        &self,
        game: &GameKind,
        entries: &[&Entry],
        at_once: usize,
        fleet: Option<&Fleet>,
    ) -> Result<()> {
        let at_once = at_once.min(entries.len());
        let busy = entries
            .iter()
            .filter(|entry| entry.has_work)
            .count()
            .min(at_once)
            .clamp(1, self.jobs);
        // A fleet's runs are small here, and it shares out the GPU's memory itself.
        let with_work = entries
            .iter()
            .filter(|entry| entry.has_work && fleet.is_none());
        let needs = Need::of_each(game, with_work.map(|entry| entry.run), self.device);
        let sharing = Sharing::of(needs.values().copied(), busy, self.jobs);
        if sharing.runs_at_once < busy {
            let note = format!(
                "there is memory for only {} of the runs at a time",
                sharing.runs_at_once
            );
            (self.observe)(entries[0].run, Event::Note(note));
        }
        let pools: Vec<ThreadPool> = (0..sharing.runs_at_once)
            .map(|_| thread_pool(sharing.threads_a_run))
            .collect::<Result<_>>()?;
        let next = AtomicUsize::new(0);
        let work = |pool: &ThreadPool| {
            while !stop::is_requested() {
                let Some(Entry {
                    run,
                    has_work,
                    has_chores,
                    status,
                }) = entries.get(next.fetch_add(1, Ordering::Relaxed))
                else {
                    break;
                };
                if *has_work || *has_chores {
                    let need = needs.get(&run.index).copied().unwrap_or_default();
                    status.get_or_init(|| match need.check_start(run) {
                        Ok(()) => self.attempt(game, run, pool, fleet),
                        Err(error) => {
                            let error = Some(error.to_string());
                            Status {
                                state: State::Failed,
                                error,
                                ..Outcome::as_stored(run).status
                            }
                        }
                    });
                }
                (self.observe)(run, Event::Ended);
            }
        };
        // Outside a fleet, two runs must never share a pool, whose CPU time is the run's.
        let threads = if fleet.is_some() {
            at_once
        } else {
            pools.len()
        };
        let flag = stop::Flag::of_this_thread();
        std::thread::scope(|scope| {
            for pool in pools.iter().cycle().take(threads).skip(1) {
                // If the system allows no more threads, those that there are take the runs in turn.
                if std::thread::Builder::new()
                    .spawn_scoped(scope, || {
                        flag.adopt();
                        work(pool)
                    })
                    .is_err()
                {
                    break;
                }
            }
            work(&pools[0]);
        });
        Ok(())
    }

    fn attempt(
        &self,
        game: &GameKind,
        run: &PlannedRun,
        pool: &ThreadPool,
        fleet: Option<&Fleet>,
    ) -> Status {
        let with_error = |state: Option<State>, error: Error| {
            let status = Outcome::as_stored(run).status;
            Status {
                state: state.unwrap_or(status.state),
                error: Some(error.to_string()),
                ..status
            }
        };
        let _lock = match lock::take(&run.folder.path) {
            Ok(lock) => lock,
            // A run that another process holds has not failed.
            Err(error) => {
                return with_error(
                    matches!(error, Error::Write { .. }).then_some(State::Failed),
                    error,
                );
            }
        };
        let train = || {
            let notify = &|event: Event| (self.observe)(run, event);
            let device = self.device.for_network(&run.config.network);
            let resources = Resources {
                device,
                fleet,
                pool,
                notify,
            };
            Ok(Run::carry_on(game, run, inspect(run)?, resources))
        };
        train().unwrap_or_else(|error| with_error(Some(State::Failed), error))
    }
}
