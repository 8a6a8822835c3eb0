//! One run, from wherever its folder left off.
//!
//! At a checkpoint the network, its games and the metrics are saved first and the resume state last. A kill at any
//! moment therefore leaves a state from which the run writes the same files again.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::evaluation::{Measurer, to_nine_digits};
use super::inspection::Inspected;
use super::rescoring::{self, Rescorer};
use super::status::{LAB_BUILD, Provenance, Status};
use super::tensorboard::EventLog;
use super::{Column, Metrics, PlannedRun, State, StoredRun, resume};
use crate::game::Playable;
use crate::learn::{Method, Recipe, Trainer, TrainerState};
use crate::net::{Architecture, Checkpoint, Device, Weights, checkpoint};
use crate::{Error, Result, fault, files};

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
    /// Something that its user should hear of, such as a repair.
    Note(String),
    /// It is over for now, one way or another.
    Ended,
}

pub fn thread_pool(threads: usize) -> Result<ThreadPool> {
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|cause| Error::Failed(format!("cannot start {threads} threads: {cause}")))
}

/// What a run is to learn, and its state before any game.
pub(super) fn first_state<G: Playable>(game: &G, run: &PlannedRun) -> Result<(Recipe<G>, TrainerState)> {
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
        None => Weights::initial(&Architecture::new(&config.network, encoder.inputs())?, run.seed),
    };
    let recipe = Recipe {
        game: game.clone(),
        encoder,
        network: config.network.clone(),
        learner: config.learner.clone(),
        total_games: config.games,
        seed: run.seed,
    };
    Ok((recipe, TrainerState::fresh(weights, &config.learner)?))
}

/// Why a run has ended, with a word on which of its parts may be to blame.
fn explain(error: &Error, run: &PlannedRun, device: Device) -> String {
    let learner = &run.config.learner;
    match error {
        // A model's own NaN is caught where it arises, but a rule's cannot be told from too large a step.
        Error::Diverged { .. } if learner.method == Method::Other => {
            format!("{error}, or look for NaN in the rule `{}`", learner.rule_name())
        }
        // Burn reports a lost or exhausted GPU by panicking.
        Error::Failed(message) if device == Device::Wgpu && fault::tells_of_a_panic(message) => {
            format!(
                "{message}\nIt was on the GPU. If that ran out of memory, a smaller `learner.batch` needs less."
            )
        }
        _ => error.to_string(),
    }
}

/// What a run is given to work with.
pub(super) struct Equipment<'a> {
    pub device: Device,
    pub pool: ThreadPool,
    pub stop: &'a AtomicBool,
    pub notify: &'a (dyn Fn(Event) + Sync),
}

pub(super) struct Run<'a, G: Playable> {
    game: &'a G,
    plan: &'a PlannedRun,
    equipment: Equipment<'a>,
    stored: StoredRun,
    events: Option<EventLog>,
}

impl<'a, G: Playable> Run<'a, G> {
    /// Repairs, measures and trains until the run is as planned, fails or is stopped, and records which. The caller
    /// holds the folder's lock.
    pub fn carry_on(
        game: &'a G,
        plan: &'a PlannedRun,
        found: Option<Inspected>,
        equipment: Equipment<'a>,
    ) -> Status {
        let is_trained = found.as_ref().is_some_and(|found| found.is_trained);
        let is_up_to_date = found.as_ref().is_some_and(|found| found.is_up_to_date);
        for file in found.iter().flat_map(|found| &found.repairs) {
            (equipment.notify)(Event::Note(format!("restoring {file}")));
        }
        let stored = found.map_or_else(|| plan.unstarted(), |found| found.stored);
        let mut run = Self { game, plan, equipment, stored, events: None };
        let result = fault::catch_in_game(G::NAME, || {
            if is_up_to_date {
                run.apply_output()
            } else if is_trained {
                run.catch_up().and_then(|()| run.apply_output())
            } else {
                run.train()
            }
        });
        if let Err(error) = result {
            let status = &mut run.stored.status;
            status.error = Some(explain(&error, plan, run.equipment.device));
            // Trouble with measuring or with `[output]` is reported, but cannot unfinish a run.
            if !is_trained && status.state != State::Finished {
                status.state =
                    if matches!(error, Error::Diverged { .. }) { State::Diverged } else { State::Failed };
                // If the run never began, or the disk is what failed, the caller's report of the error has to do.
                if plan.folder.has_config() {
                    run.stored.save_status().ok();
                }
            }
        }
        run.stored.status
    }

    fn is_stopped(&self) -> bool {
        self.equipment.stop.load(Ordering::Relaxed)
    }

    /// Brings all but the training up to date with the plan.
    fn catch_up(&mut self) -> Result<()> {
        let Self { game, plan, stored, equipment, .. } = self;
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
        let is_measured_otherwise = !stored.status.measures.include(&plan.measures);
        if is_measured_otherwise && plan.folder.checkpoints()?.len() < stored.metrics.rows.len() {
            let note = "checkpoints that are gone cannot be measured again; any scores that they lose move to earlier/";
            (equipment.notify)(Event::Note(note.into()));
        }
        rescoring::adopt::<G>(stored, &plan.measures)?;
        if !is_new {
            stored.save_config()?;
        }
        restore_newest_checkpoint(*game, plan, stored)?;

        (equipment.notify)(Event::Played(stored.status.progress.games));
        let rescorer = Rescorer { game: *game, title: Some(plan.title()), stop: equipment.stop };
        equipment.pool.install(|| rescorer.fill(stored, &plan.measures.opponents))?;
        (equipment.notify)(Event::Measured(&stored.metrics));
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
                return self.reach_goal(&trainer);
            } else if self.is_stopped() {
                return self.save_state(&trainer);
            } else if trainer.games() >= due {
                let is_whole = self.checkpoint(&mut trainer)?;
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
        let (folder, device) = (&self.plan.folder, self.equipment.device);
        let (recipe, mut state) = first_state(self.game, self.plan)?;
        let provenance = Provenance {
            version: env!("CARGO_PKG_VERSION").into(),
            commit: env!("TDLAB_COMMIT").into(),
            device: device.to_string(),
            hardware: device.probe()?.description,
            lab: LAB_BUILD.get().cloned(),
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
        Trainer::resume(recipe, device, &state)
    }

    fn train_a_stretch(&mut self, trainer: &mut Trainer<G>, until: u64) -> Result<()> {
        let Equipment { device, pool, notify, .. } = &self.equipment;
        let cpu_time = || pool.broadcast(|_| ThreadTime::now().as_duration()).into_iter().sum::<Duration>();
        let (cpu_before, clock) = (cpu_time(), Instant::now());
        pool.install(|| {
            while trainer.games() < until && !trainer.is_finished() && clock.elapsed() < STRETCH {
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
    fn checkpoint(&mut self, trainer: &mut Trainer<G>) -> Result<bool> {
        let Self { game, plan, stored, equipment, .. } = self;
        let checkpoint = Checkpoint { run_key: Some(plan.key()), ..trainer.checkpoint()? };
        let clock = Instant::now();
        let measurer = Measurer { game: *game, run: stored, checkpoint: &checkpoint };
        let mut cells = Vec::new();
        for opponent in &plan.measures.opponents {
            let Some(result) = equipment.pool.install(|| measurer.play(opponent, equipment.stop))? else {
                return Ok(false);
            };
            cells.extend(result);
        }
        cells.extend(measurer.without_opponent()?);
        measurer.record_games(&plan.title())?;

        let games = checkpoint.games();
        checkpoint.save(plan.folder.checkpoint_path(games))?;
        rescoring::add_row(stored, stored.status.progress);
        cells.extend(
            trainer.log().means().map(|(name, mean)| (Column::logged(name).name, to_nine_digits(mean))),
        );
        trainer.clear_log();
        let known_columns = stored.metrics.columns.len();
        for (name, value) in cells {
            stored.metrics.set(games, &name, value);
        }
        if stored.metrics.columns.len() == known_columns {
            stored.append_metrics()?;
        } else {
            stored.save_metrics()?;
        }
        stored.note_checkpoint(games)?;
        stored.status.evaluation_seconds += clock.elapsed().as_secs_f64();
        (equipment.notify)(Event::Measured(&stored.metrics));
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
            trainer.state()?,
            self.stored.status.progress,
            self.plan.key(),
        )?;
        self.stored.save_status()
    }

    fn reach_goal(&mut self, trainer: &Trainer<G>) -> Result<()> {
        let PlannedRun { config, folder, .. } = self.plan;
        let is_finished = trainer.is_finished();
        let state = if is_finished { State::Finished } else { State::Paused };
        // A longer run that was killed may have left later checkpoints, which would pass for this one's last.
        for games in folder.checkpoints()?.into_iter().filter(|&games| games > config.games) {
            folder.delete_checkpoint(games)?;
        }
        // A kill may have come between saving the last checkpoint and noting it.
        self.stored.note_checkpoint(trainer.games())?;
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
    let (recipe, mut state) = first_state(game, plan)?;
    if resume::load(&plan.folder.resume_path(), &mut state)?.games != games {
        return Ok(());
    }
    let checkpoint = Checkpoint {
        config: recipe.network,
        encoder: recipe.encoder,
        weights: state.checkpoint_weights(),
        games,
        run_key: Some(plan.key()),
    };
    checkpoint.save(plan.folder.checkpoint_path(games))
}
