//! One run, from wherever its folder left off.
//!
//! At a checkpoint the network, its games and the metrics are saved first and the resume state last. A kill at any
//! moment therefore leaves a state from which the run writes the same files again.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::folder::{Progress, Provenance, Status};
use super::{Metrics, PlannedRun, State, evaluation, resume, tensorboard};
use crate::game::{Encoder, Playable};
use crate::learn::{Trainer, TrainerState};
use crate::net::{Checkpoint, Device, Weights};
use crate::{Error, Result};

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

pub(super) fn thread_pool(threads: usize) -> Result<ThreadPool> {
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|cause| Error::Failed(format!("cannot start {threads} threads: {cause}")))
}

/// A run's encoder, and its state before any game.
pub(super) fn first_state<G: Playable>(
    game: &G,
    PlannedRun { config, seed, .. }: &PlannedRun,
) -> Result<(Arc<dyn Encoder<G>>, TrainerState)> {
    let encoder = config.network.encoder(game)?;
    let weights = match &config.start_from {
        Some(path) => Checkpoint::load(game, path)?.weights,
        None => Weights::initial(&config.network.shape(encoder.inputs()), *seed),
    };
    Ok((encoder, TrainerState::fresh(weights, &config.learner)))
}

pub(super) struct Run<'a, G: Playable> {
    pub game: &'a G,
    pub plan: &'a PlannedRun,
    pub device: Device,
    pub threads: usize,
    pub stop: &'a AtomicBool,
    pub notify: &'a dyn Fn(Event),
    pub status: Status,
    pub metrics: Metrics,
}

impl<G: Playable> Run<'_, G> {
    /// Trains until the run finishes, fails or is stopped, and records which. The caller holds the folder's lock.
    pub fn carry_on(mut self) -> Status {
        if self.status.state == State::Finished {
            // `[output]` may have changed since. Trouble with it is reported, but cannot unfinish the run.
            self.status.error = self.apply_output().err().map(|error| error.to_string());
        } else if let Err(error) = self.train() {
            self.status.state =
                if matches!(error, Error::Diverged { .. }) { State::Diverged } else { State::Failed };
            self.status.error = Some(error.to_string());
            // If the disk is what failed, the caller's report of the error has to do.
            self.plan.folder.save_status(&self.status).ok();
        }
        self.status
    }

    fn train(&mut self) -> Result<()> {
        let mut trainer = self.begin()?;
        let pool = thread_pool(self.threads)?;
        let config = &self.plan.config;
        let mut saved_at = Instant::now();
        loop {
            let measured = self.metrics.last("games").map(|games| games as u64);
            let due = measured.map_or(0, |games| {
                ((games / config.evaluation.every + 1) * config.evaluation.every).min(config.games)
            });
            if measured == Some(config.games) {
                return self.finish();
            } else if self.stop.load(Ordering::Relaxed) {
                return self.save_state(&trainer);
            } else if trainer.games() >= due {
                self.checkpoint(&trainer, &pool)?;
            } else {
                self.train_a_stretch(&mut trainer, due, &pool)?;
                if saved_at.elapsed() < SAVE_EVERY {
                    continue;
                }
            }
            self.save_state(&trainer)?;
            saved_at = Instant::now();
        }
    }

    fn begin(&mut self) -> Result<Trainer<G>> {
        let PlannedRun { config, folder, seed, .. } = self.plan;
        let (encoder, mut state) = first_state(self.game, self.plan)?;
        let resume_path = folder.resume_path();
        self.status.progress =
            if resume_path.exists() { resume::load(&resume_path, &mut state)? } else { Progress::default() };
        self.metrics.truncate(state.games);

        let provenance = Provenance {
            version: env!("CARGO_PKG_VERSION").into(),
            commit: env!("TDLAB_COMMIT").into(),
            device: self.device.to_string(),
            hardware: self.device.probe()?.description,
        };
        if self.status.provenance.last() != Some(&provenance) {
            self.status.provenance.push(provenance);
        }
        (self.status.state, self.status.error) = (State::Unfinished, None);
        folder.sweep_up();
        folder.save_config(self.plan)?;
        folder.save_status(&self.status)?;
        (self.notify)(Event::Played(state.games));
        (self.notify)(Event::Measured(&self.metrics));
        Trainer::resume(
            self.game,
            encoder,
            (&config.network, &config.learner),
            config.games,
            *seed,
            self.device,
            &state,
        )
    }

    fn train_a_stretch(&mut self, trainer: &mut Trainer<G>, until: u64, pool: &ThreadPool) -> Result<()> {
        let cpu_time = || pool.broadcast(|_| ThreadTime::now().as_duration()).into_iter().sum::<Duration>();
        let (cpu_before, clock) = (cpu_time(), Instant::now());
        pool.install(|| {
            while trainer.games() < until && clock.elapsed() < STRETCH {
                trainer.play_wave();
            }
        });
        let (elapsed, progress) = (clock.elapsed(), &mut self.status.progress);
        progress.train_seconds += elapsed.as_secs_f64();
        progress.cpu_seconds +=
            if self.device == Device::Wgpu { elapsed } else { cpu_time() - cpu_before }.as_secs_f64();
        (progress.games, progress.plies) = (trainer.games(), trainer.plies());
        (self.notify)(Event::Played(trainer.games()));
        trainer.state().map(drop)
    }

    fn checkpoint(&mut self, trainer: &Trainer<G>, pool: &ThreadPool) -> Result<()> {
        let folder = &self.plan.folder;
        let checkpoint = trainer.checkpoint()?;
        let (game, plan, progress, stop) = (self.game, self.plan, self.status.progress, self.stop);
        let Some(row) = pool.install(|| evaluation::measure(game, plan, &checkpoint, progress, stop))? else {
            return Ok(());
        };
        evaluation::record_games(self.game, self.plan, &checkpoint)?;
        checkpoint.save(folder.checkpoint_path(checkpoint.games()))?;
        self.metrics.push(row);
        folder.save_metrics(&self.metrics)?;
        (self.notify)(Event::Measured(&self.metrics));
        self.apply_output()
    }

    fn apply_output(&self) -> Result<()> {
        let PlannedRun { config, folder, .. } = self.plan;
        if config.output.tensorboard {
            tensorboard::save(&folder.path, &self.metrics)?;
        }
        config.output.keep_checkpoints.map_or(Ok(()), |keep| folder.thin(keep))
    }

    fn save_state(&self, trainer: &Trainer<G>) -> Result<()> {
        resume::save(&self.plan.folder.resume_path(), &trainer.state()?, self.status.progress)?;
        self.plan.folder.save_status(&self.status)
    }

    fn finish(&mut self) -> Result<()> {
        self.status.state = State::Finished;
        self.plan.folder.save_status(&self.status)?;
        std::fs::remove_file(self.plan.folder.resume_path()).ok();
        Ok(())
    }
}
