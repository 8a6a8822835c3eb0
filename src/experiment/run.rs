//! One run, from wherever its folder left off.
//!
//! At a checkpoint the network, its games and the metrics are saved first and the resume state last. A kill at any
//! moment therefore leaves a state from which the run writes the same files again.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::evaluation::Exam;
use super::inspection::Found;
use super::rescoring::{self, Filler};
use super::status::{Provenance, Status};
use super::tensorboard::EventLog;
use super::{Metrics, PlannedRun, State, StoredRun, resume};
use crate::game::{Encoder, Playable};
use crate::learn::{Trainer, TrainerState};
use crate::net::checkpoint::{self, Newest};
use crate::net::{Checkpoint, Device, Weights};
use crate::{Error, Result, files};

/// Training between two looks at the clock, the progress and the weights' health.
const STRETCH: Duration = Duration::from_millis(100);
/// The most training that a kill can lose.
const SAVE_EVERY: Duration = Duration::from_secs(30);

/// What a run tells whoever is watching.
pub enum Event<'a> {
    /// It has played this many games in all.
    Played(u64),
    /// These are its metrics now.
    Measured(&'a Metrics),
    /// It is over for now, one way or another.
    Ended,
}

pub fn thread_pool(threads: usize) -> Result<ThreadPool> {
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|cause| Error::Failed(format!("cannot start {threads} threads: {cause}")))
}

/// A run's encoder, and its state before any game.
pub(super) fn first_state<G: Playable>(
    game: &G,
    run: &PlannedRun,
) -> Result<(Arc<dyn Encoder<G>>, TrainerState)> {
    let config = &run.config;
    let encoder = config.network.encoder(game)?;
    let weights = match run.parent_path.as_ref().zip(run.parent.as_ref()) {
        Some((path, parent)) => {
            let start = Checkpoint::load(game, path)?;
            if checkpoint::fingerprint(path)? != parent.weights {
                return Err(Error::in_file(path, "`start_from` has changed since the experiment began"));
            }
            start.weights
        }
        None => Weights::initial(&config.network.shape(encoder.inputs()), run.seed),
    };
    Ok((encoder, TrainerState::fresh(weights, &config.learner)))
}

/// What a run is given to work with.
pub(super) struct Means<'a> {
    pub device: Device,
    pub pool: ThreadPool,
    pub stop: &'a AtomicBool,
    pub notify: &'a (dyn Fn(Event) + Sync),
}

pub(super) struct Run<'a, G: Playable> {
    game: &'a G,
    plan: &'a PlannedRun,
    means: Means<'a>,
    stored: StoredRun,
    events: Option<EventLog>,
}

impl<'a, G: Playable> Run<'a, G> {
    /// Repairs, measures and trains until the run is as planned, fails or is stopped, and records which. The caller
    /// holds the folder's lock.
    pub fn carry_on(game: &'a G, plan: &'a PlannedRun, found: Option<Found>, means: Means<'a>) -> Status {
        let has_arrived = found.as_ref().is_some_and(|found| found.has_arrived);
        let is_up_to_date = found.as_ref().is_some_and(|found| found.is_up_to_date);
        let stored = found.map_or_else(|| plan.unstarted(), |found| found.stored);
        let mut run = Self { game, plan, means, stored, events: None };
        let result = match (is_up_to_date, has_arrived) {
            (true, _) => run.apply_output(),
            (false, true) => run.catch_up().and_then(|()| run.apply_output()),
            (false, false) => run.train(),
        };
        if let Err(error) = result {
            let status = &mut run.stored.status;
            status.error = Some(error.to_string());
            // Trouble with measuring or with `[output]` is reported, but cannot unfinish a run.
            if !has_arrived && status.state != State::Finished {
                status.state =
                    if matches!(error, Error::Diverged { .. }) { State::Diverged } else { State::Failed };
                // If the disk is what failed, the caller's report of the error has to do.
                run.stored.save_status().ok();
            }
        }
        run.stored.status
    }

    fn is_stopped(&self) -> bool {
        self.means.stop.load(Ordering::Relaxed)
    }

    /// Brings all but the training up to date with the plan.
    fn catch_up(&mut self) -> Result<()> {
        let Self { game, plan, stored, means, .. } = self;
        let is_new = !plan.folder.has_config();
        plan.folder.sweep_up();
        stored.config = plan.config.clone();
        if stored.status.state == State::Finished && stored.status.progress.games < plan.config.games {
            // `games` was raised, and the run must now earn its way past the rungs again.
            stored.status.state = State::Paused;
        }
        stored.status.parent.clone_from(&plan.parent);
        stored.status.looks = stored.status.looks.max(plan.looks);
        // A reader must never find a status without its configuration, nor a finished run with a longer one.
        if is_new {
            stored.save_config()?;
            stored.status.key = Some(plan.key());
            stored.save_status()?;
        }
        rescoring::adopt(*game, stored, &plan.measures)?;
        if !is_new {
            stored.save_config()?;
        }
        restore_newest_checkpoint(*game, plan, stored)?;

        (means.notify)(Event::Played(stored.status.progress.games));
        let filler = Filler { game: *game, title: Some(plan.title()), stop: means.stop };
        means.pool.install(|| filler.fill(stored, &plan.measures.opponents))?;
        (means.notify)(Event::Measured(&stored.metrics));
        Ok(())
    }

    fn train(&mut self) -> Result<()> {
        let mut trainer = self.begin()?;
        let (every, goal) = (self.plan.config.evaluation.every, self.plan.goal());
        let mut saved_at = Instant::now();
        loop {
            let measured = self.stored.metrics.games().next_back();
            let due = measured.map_or(0, |games| ((games / every + 1) * every).min(goal));
            if measured >= Some(goal) {
                return self.arrive(&trainer);
            } else if self.is_stopped() {
                return self.save_state(&trainer);
            } else if trainer.games() >= due {
                let is_whole = self.checkpoint(&trainer)?;
                if is_whole && trainer.games() < goal {
                    self.save_state(&trainer)?;
                    self.after_checkpoint()?;
                    saved_at = Instant::now();
                }
            } else {
                self.train_a_stretch(&mut trainer, due)?;
                if saved_at.elapsed() > SAVE_EVERY {
                    self.save_state(&trainer)?;
                    saved_at = Instant::now();
                }
            }
        }
    }

    fn begin(&mut self) -> Result<Trainer<G>> {
        let PlannedRun { config, folder, seed, .. } = self.plan;
        let device = self.means.device;
        let (encoder, mut state) = first_state(self.game, self.plan)?;
        let provenance = Provenance {
            version: env!("CARGO_PKG_VERSION").into(),
            commit: env!("TDLAB_COMMIT").into(),
            device: device.to_string(),
            hardware: device.probe()?.description,
        };
        let status = &mut self.stored.status;
        status.progress = resume::load(&folder.resume_path(), &mut state)?;
        status.checkpoint.take_if(|newest| newest.games > state.games);
        (status.state, status.error) = (State::Unfinished, None);
        if status.provenance.last() != Some(&provenance) {
            status.provenance.push(provenance);
        }
        self.stored.metrics.truncate(state.games);
        self.catch_up()?;
        self.apply_output()?;
        Trainer::resume(
            self.game,
            encoder,
            (&config.network, &config.learner),
            config.games,
            *seed,
            device,
            &state,
        )
    }

    fn train_a_stretch(&mut self, trainer: &mut Trainer<G>, until: u64) -> Result<()> {
        let Means { device, pool, notify, .. } = &self.means;
        let cpu_time = || pool.broadcast(|_| ThreadTime::now().as_duration()).into_iter().sum::<Duration>();
        let (cpu_before, clock) = (cpu_time(), Instant::now());
        pool.install(|| {
            while trainer.games() < until && clock.elapsed() < STRETCH {
                trainer.play_wave();
            }
        });
        let (elapsed, progress) = (clock.elapsed(), &mut self.stored.status.progress);
        progress.train_seconds += elapsed.as_secs_f64();
        progress.cpu_seconds +=
            if *device == Device::Wgpu { elapsed } else { cpu_time() - cpu_before }.as_secs_f64();
        (progress.games, progress.plies) = (trainer.games(), trainer.plies());
        notify(Event::Played(trainer.games()));
        trainer.state().map(drop)
    }

    /// Measures and saves the network. Says whether that was done, or stopped before anything was written.
    fn checkpoint(&mut self, trainer: &Trainer<G>) -> Result<bool> {
        let Self { game, plan, stored, means, .. } = self;
        let (checkpoint, clock) = (trainer.checkpoint()?, Instant::now());
        let exam = Exam { game: *game, run: stored, checkpoint: &checkpoint };
        let mut cells = Vec::new();
        for opponent in &plan.measures.opponents {
            let Some(result) = means.pool.install(|| exam.play(opponent, means.stop))? else {
                return Ok(false);
            };
            cells.extend(result);
        }
        cells.extend(exam.examine()?);
        exam.record_games(&plan.title())?;

        let (games, path) = (checkpoint.games(), plan.folder.checkpoint_path(checkpoint.games()));
        checkpoint.save(&path)?;
        rescoring::add_row(stored, stored.status.progress);
        cells.into_iter().for_each(|(name, value)| stored.metrics.set(games, &name, value));
        stored.append_metrics()?;
        stored.status.checkpoint = Some(Newest { games, fingerprint: checkpoint::fingerprint(&path)? });
        stored.status.evaluation_seconds += clock.elapsed().as_secs_f64();
        (means.notify)(Event::Measured(&stored.metrics));
        Ok(true)
    }

    /// Comes after the state is saved, so that TensorBoard is never shown a row that a kill could take back.
    fn after_checkpoint(&mut self) -> Result<()> {
        if let Some(events) = &mut self.events {
            events.catch_up(&self.stored.metrics)?;
        }
        self.thin()
    }

    /// `[output]` may have changed since the run was last here.
    fn apply_output(&mut self) -> Result<()> {
        if self.plan.config.output.tensorboard {
            self.events = Some(EventLog::open(&self.plan.folder.path, &self.stored.metrics)?);
        }
        self.thin()
    }

    fn thin(&self) -> Result<()> {
        let PlannedRun { config, folder, rungs, .. } = self.plan;
        let keep =
            config.output.keep_checkpoints.filter(|&keep| self.stored.metrics.rows.len() as u64 > keep);
        keep.map_or(Ok(()), |keep| folder.thin(keep, rungs))
    }

    fn save_state(&self, trainer: &Trainer<G>) -> Result<()> {
        resume::save(
            &self.plan.folder.resume_path(),
            &trainer.state()?,
            self.stored.status.progress,
            self.plan.key(),
        )?;
        self.stored.save_status()
    }

    fn arrive(&mut self, trainer: &Trainer<G>) -> Result<()> {
        let PlannedRun { config, folder, .. } = self.plan;
        let is_finished = trainer.is_finished();
        let state = if is_finished { State::Finished } else { State::Paused };
        // A longer run that was killed may have left later checkpoints, which would pass for this one's last.
        for games in folder.checkpoints()?.into_iter().filter(|&games| games > config.games) {
            folder.delete_checkpoint(games)?;
        }
        self.stored.status.state = state;
        self.save_state(trainer).inspect_err(|_| self.stored.status.state = State::Unfinished)?;
        if is_finished && !config.can_be_extended() {
            files::remove(&folder.resume_path())?;
        }
        self.after_checkpoint()
    }
}

/// Writes the newest checkpoint again from the resume state, if it is lost and that state is of the same moment.
fn restore_newest_checkpoint<G: Playable>(game: &G, plan: &PlannedRun, stored: &StoredRun) -> Result<()> {
    let lost =
        stored.metrics.games().next_back().filter(|&games| !plan.folder.checkpoint_path(games).exists());
    let Some(games) = lost else { return Ok(()) };
    let (encoder, mut state) = first_state(game, plan)?;
    if resume::load(&plan.folder.resume_path(), &mut state)?.games != games {
        return Ok(());
    }
    let checkpoint = Checkpoint {
        config: stored.config.network.clone(),
        encoder,
        weights: state.checkpoint_weights(),
        games,
    };
    checkpoint.save(plan.folder.checkpoint_path(games))
}
