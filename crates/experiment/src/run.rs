//! One run, from wherever its folder left off.
//!
//! At a checkpoint the network, its games and the metrics are saved first and the resume state
//! last. A kill at any moment therefore leaves a state from which the run writes the same files
//! again.

use std::time::{Duration, Instant};

use rayon::ThreadPool;
use tdlab_core::registry::{Kind, Registry};
use tdlab_core::{Error, Result, fault, stop};
use tdlab_fleet::{Fleet, Stops};
use tdlab_games::GameKind;
use tdlab_learn::{Behaviour, Recipe, RuleKind, TrainerState};
use tdlab_net::{Device, SavedNetwork};

use super::engine::Engine;
use super::evaluation::{Measurer, to_nine_digits};
use super::inspection::Inspected;
use super::parent::Parent;
use super::rescoring::Rescorer;
use super::status::{Provenance, Status};
use super::tensorboard::EventLog;
use super::{Column, Metrics, PlannedRun, State, StoredRun, rescoring, resume};

/// The most training that a kill can lose, but for what a fleet has trained while a checkpoint was
/// being measured.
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

/// What a run is to learn, and its state before any game.
pub(super) fn first_state(game: &GameKind, run: &PlannedRun) -> Result<(Recipe, TrainerState)> {
    let config = &run.config;
    let recipe = config.recipe(game, run.seed)?;
    let state = match run.parent_path.as_ref().zip(run.parent.as_ref()) {
        Some((path, parent)) => {
            let (start, fingerprint) = Parent::load(game, path)?;
            if fingerprint != parent.weights {
                return Err(Error::in_file(
                    path,
                    "`start_from` has changed since the experiment began",
                ));
            }
            TrainerState::fresh(start.weights, &config.learner)?
        }
        None => recipe.first_state()?,
    };
    Ok((recipe, state))
}

/// Why a run has ended, with a word on which of its parts may be to blame.
fn explain(error: &Error, run: &PlannedRun, device: Device) -> String {
    let learner = &run.config.learner;
    match error {
        // A model's own NaN is caught where it arises, but a rule's cannot be told from too large a
        // step.
        Error::Diverged { .. } if RuleKind::is_added(&learner.method) => {
            format!("{error}, or look for NaN in the rule `{}`", learner.method)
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
pub(super) struct Resources<'a> {
    pub device: Device,
    /// The fleet that the run is part of, if any.
    pub fleet: Option<&'a Fleet>,
    pub pool: &'a ThreadPool,
    pub notify: &'a (dyn Fn(Event) + Sync),
}

pub(super) struct Run<'a> {
    game: &'a GameKind,
    plan: &'a PlannedRun,
    resources: Resources<'a>,
    stored: StoredRun,
    events: Option<EventLog>,
}

impl<'a> Run<'a> {
    /// Repairs, measures and trains until the run is as planned, fails or is stopped, and records
    /// which. The caller holds the folder's lock.
    pub fn carry_on(
        game: &'a GameKind,
        plan: &'a PlannedRun,
        found: Option<Inspected>,
        resources: Resources<'a>,
    ) -> Status {
        let is_trained = found.as_ref().is_some_and(|found| found.is_trained);
        let is_up_to_date = found.as_ref().is_some_and(|found| found.is_up_to_date);
        for file in found.iter().flat_map(|found| &found.repairs) {
            (resources.notify)(Event::Note(format!("restoring {file}")));
        }
        let mut stored = found.map_or_else(|| plan.unstarted(), |found| found.stored);
        if stored.status.state == State::Finished
            && stored.status.progress.games < plan.config.games
        {
            stored
                .status
                .earlier_ends
                .push(stored.status.progress.games);
        }
        plan.folder.sweep_up();
        let mut run = Self {
            game,
            plan,
            resources,
            stored,
            events: None,
        };
        let result = fault::catch_in_game(game.facts.name, || {
            if is_up_to_date {
                run.pause_if_stuck().and_then(|()| run.apply_output())
            } else if is_trained {
                run.catch_up()
                    .and_then(|()| run.pause_if_stuck())
                    .and_then(|()| run.apply_output())
            } else {
                run.train()
            }
        });
        if let Err(error) = result {
            let status = &mut run.stored.status;
            status.error = Some(explain(&error, plan, run.resources.device));
            // Trouble with measuring or with `[output]` is reported, but cannot unfinish a run.
            if !is_trained && status.state != State::Finished {
                status.state = if matches!(error, Error::Diverged { .. }) {
                    State::Diverged
                } else {
                    State::Failed
                };
                // If the run never began, or the disk is what failed, the caller's report of the
                // error has to do.
                if plan.folder.has_config() {
                    run.stored.save_status().ok();
                }
            }
        }
        run.stored.status
    }

    fn pause_if_stuck(&mut self) -> Result<()> {
        if !self.stored.is_stuck_at_rung(self.plan) {
            return Ok(());
        }
        self.stored.status.state = State::Paused;
        self.stored.save_status()
    }

    /// Brings all but the training up to date with the plan.
    fn catch_up(&mut self) -> Result<()> {
        let Self {
            game,
            plan,
            stored,
            resources,
            ..
        } = self;
        let is_new = !plan.folder.has_config();
        stored.config = plan.config.clone();
        stored.status.stage = plan.stage;
        if stored.status.state == State::Finished
            && stored.status.progress.games < plan.config.games
        {
            // `games` was raised, and the run must now earn its way past the rungs again.
            stored.status.state = State::Paused;
        }
        stored.status.parent.clone_from(&plan.parent);
        stored.status.looks = plan.looks;
        // A reader must never find a status without its configuration, nor a finished run with a
        // longer one.
        if is_new {
            stored.save_config()?;
            stored.status.key = Some(plan.key());
            stored.save_status()?;
        }
        let is_measured_otherwise = !stored.status.measures.include(&plan.measures);
        if is_measured_otherwise && plan.folder.checkpoints()?.len() < stored.metrics.rows.len() {
            let note = "checkpoints that are gone cannot be measured again; any scores that they lose move to earlier/";
            (resources.notify)(Event::Note(note.into()));
        }
        rescoring::adopt(game, stored, &plan.measures)?;
        if !is_new {
            stored.save_config()?;
        }
        restore_newest_checkpoint(game, plan, stored)?;

        (resources.notify)(Event::Played(stored.status.progress.games));
        let rescorer = Rescorer {
            game: game,
            title: Some(plan.title()),
        };
        // In a fleet the pool is shared, and a run with nothing to measure must not wait for it to
        // start training.
        if !rescoring::unmeasured(
            stored,
            &plan.measures.opponents,
            &plan.folder.checkpoints()?,
        )
        .is_empty()
        {
            resources
                .pool
                .install(|| rescorer.fill(stored, &plan.measures.opponents))?;
        }
        (resources.notify)(Event::Measured(&stored.metrics));
        Ok(())
    }

    fn train(&mut self) -> Result<()> {
        let (recipe, first) = first_state(self.game, self.plan)?;
        let stops = Stops {
            every: self.plan.config.evaluation.every,
            goal: self.plan.goal(),
        };
        let Some(behaviour) = stop::unless_stopped(self.behaviour(&recipe)).transpose() else {
            return Ok(());
        };
        self.stored.status.behaviour = behaviour.as_ref().ok().cloned();
        // The folder is made even if a part has failed, so that its status can say which.
        let state = self.begin(first)?;
        behaviour?;
        let mut engine = Engine::start(recipe.clone(), state, stops, &self.resources)?;
        let mut saved_at = Instant::now();
        loop {
            let measured = self.stored.metrics.games().next_back();
            let due = measured.map_or(0, |games| stops.after(games));
            if measured >= Some(stops.goal) {
                return self.reach_goal(&recipe, engine.state);
            } else if stop::is_requested() {
                return self.save_state(&recipe, &engine.state);
            } else if engine.state.games >= due {
                let is_whole = self.checkpoint(&recipe, &mut engine)?;
                if is_whole && engine.state.games < stops.goal {
                    self.save_state(&recipe, &engine.state)?;
                    self.after_checkpoint()?;
                    saved_at = Instant::now();
                }
            } else {
                engine.train_a_stretch(due, &self.resources, &mut self.stored.status.progress)?;
                (self.resources.notify)(Event::Played(engine.state.games));
                if saved_at.elapsed() > SAVE_EVERY {
                    self.save_state(&recipe, &engine.state)?;
                    saved_at = Instant::now();
                }
            }
        }
    }

    /// A run keeps the behaviour that it began with, so that small changes cannot add up unseen.
    fn behaviour(&self, recipe: &Recipe) -> Result<Behaviour> {
        let measure = || {
            fault::catch_in_game(self.game.facts.name, || {
                recipe.behaviour(self.resources.device)
            })
        };
        self.stored
            .status
            .behaviour
            .clone()
            .map_or_else(measure, Ok)
    }

    /// Gives the state to carry on from.
    fn begin(&mut self, mut state: TrainerState) -> Result<TrainerState> {
        let (folder, device) = (&self.plan.folder, self.resources.device);
        let hardware = device.probe()?;
        let build = Registry::installed().build;
        let provenance = Provenance {
            version: env!("CARGO_PKG_VERSION").into(),
            commit: build.commit.into(),
            device: device.to_string(),
            hardware: hardware.description,
            adapter: hardware.adapter,
            fleet: self.resources.fleet.is_some(),
            lab: build.lab,
        };
        let status = &mut self.stored.status;
        status.progress = resume::load(&folder.resume_path(), &mut state)?;
        status
            .checkpoint
            .take_if(|newest| newest.games > state.games);
        (status.state, status.error) = (State::Unfinished, None);
        if state.games == 0 {
            // Whatever had the run before has trained none of it.
            status.provenance.clear();
        }
        if status.provenance.last() != Some(&provenance) {
            status.provenance.push(provenance);
        }
        self.stored.metrics.truncate(state.games);
        self.catch_up()?;
        self.apply_output()?;
        Ok(state)
    }

    /// Measures and saves the network. Says whether that was done, or stopped before anything was
    /// written.
    fn checkpoint(&mut self, recipe: &Recipe, engine: &mut Engine) -> Result<bool> {
        let Self {
            game,
            plan,
            stored,
            resources,
            ..
        } = self;
        let checkpoint = SavedNetwork {
            run_key: Some(plan.key()),
            ..recipe.checkpoint(engine.state.clone())
        };
        let clock = Instant::now();
        let measurer = Measurer {
            game: game,
            run: stored,
            checkpoint: &checkpoint,
        };
        let Some(mut cells) = measurer.all(plan, resources)? else {
            return Ok(false);
        };

        let games = checkpoint.games;
        checkpoint.save(&plan.folder.checkpoint_path(games))?;
        rescoring::add_row(stored, stored.status.progress);
        cells.extend(
            engine
                .take_log()
                .means()
                .map(|(name, mean)| (Column::logged(name).name, to_nine_digits(mean))),
        );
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
        (resources.notify)(Event::Measured(&stored.metrics));
        Ok(true)
    }

    /// Comes after the state is saved, so that TensorBoard is never shown a row that a kill could
    /// take back.
    fn after_checkpoint(&mut self) -> Result<()> {
        if let Some(events) = &mut self.events {
            events.catch_up(&self.stored.metrics)?;
        }
        self.thin()
    }

    /// `[output]` may have changed since the run was last here.
    fn apply_output(&mut self) -> Result<()> {
        if self.plan.config.output.tensorboard {
            self.events = Some(EventLog::open(
                &self.plan.folder.path,
                &self.stored.metrics,
            )?);
        }
        self.thin()
    }

    fn thin(&self) -> Result<()> {
        let PlannedRun {
            config,
            folder,
            rungs,
            ..
        } = self.plan;
        let keep = config
            .output
            .keep_checkpoints
            .filter(|&keep| self.stored.metrics.rows.len() as u64 > keep);
        keep.map_or(Ok(()), |keep| {
            folder.thin(
                keep,
                &[&rungs[..], &self.stored.status.earlier_ends].concat(),
            )
        })
    }

    fn save_state(&self, recipe: &Recipe, state: &TrainerState) -> Result<()> {
        let (path, progress) = (self.plan.folder.resume_path(), self.stored.status.progress);
        let lesson = recipe.lesson(state);
        resume::save(&path, state.clone(), progress, self.plan.key(), lesson)?;
        self.stored.save_status()
    }

    fn reach_goal(&mut self, recipe: &Recipe, mut last: TrainerState) -> Result<()> {
        let PlannedRun { config, folder, .. } = self.plan;
        let is_finished = last.games >= config.games;
        let state = if is_finished {
            State::Finished
        } else {
            State::Paused
        };
        // A longer run that was killed may have left later checkpoints, which would pass for this
        // one's last.
        for games in folder
            .checkpoints()?
            .into_iter()
            .filter(|&games| games > config.games)
        {
            folder.delete_checkpoint(games)?;
        }
        // A kill may have come between saving the last checkpoint and noting it.
        self.stored.note_checkpoint(last.games)?;
        self.stored.status.state = state;
        if is_finished && !config.can_be_extended() {
            // Such a state is kept only to try the code on, which needs none of its many steps.
            last.forget_replay(&config.learner);
        }
        self.save_state(recipe, &last)
            .inspect_err(|_| self.stored.status.state = State::Unfinished)?;
        self.after_checkpoint()
    }
}

/// Writes the newest checkpoint again from the resume state, if it is lost and that state is of the
/// same moment.
fn restore_newest_checkpoint(game: &GameKind, plan: &PlannedRun, stored: &StoredRun) -> Result<()> {
    let lost = stored
        .metrics
        .games()
        .next_back()
        .filter(|&games| !plan.folder.checkpoint_path(games).exists());
    let Some(games) = lost else { return Ok(()) };
    let (recipe, mut state) = first_state(game, plan)?;
    if resume::load(&plan.folder.resume_path(), &mut state)?.games != games {
        return Ok(());
    }
    let checkpoint = SavedNetwork {
        run_key: Some(plan.key()),
        ..recipe.checkpoint(state)
    };
    checkpoint.save(&plan.folder.checkpoint_path(games))
}
