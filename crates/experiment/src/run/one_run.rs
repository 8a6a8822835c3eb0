//! One run, from wherever its folder left off.
//!
//! At a checkpoint the network, its games and the metrics are saved first and the resume state
//! last. A kill at any moment therefore leaves a state from which the run writes the same files
//! again.

use std::time::{Duration, Instant};

use tdlab_core::registry::{Kind, Registry};
use tdlab_core::{Error, Result, fault, stop};
use tdlab_fleet::PubevalMatch;
use tdlab_games::GameKind;
use tdlab_learn::{Behaviour, OptimiserKind, Recipe, RuleKind, TrainerState};
use tdlab_net::gpu::failures;
use tdlab_net::{Device, SavedNetwork};
use tdlab_play::MatchResult;

use super::engine::Engine;
use super::resources::{Event, Resources};
use crate::measure::column::Column;
use crate::measure::measurer::{Cells, Measurer, to_nine_digits};
use crate::measure::rescoring;
use crate::plan::inspection::Inspected;
use crate::plan::planned_run::PlannedRun;
use crate::store::resume;
use crate::store::status::{Provenance, State, Status};
use crate::store::stored_run::StoredRun;
use crate::store::tensorboard::EventLog;
use crate::store::thinning::remove_litter;

/// The most training that a kill can lose, but for what a fleet has trained while a checkpoint was
/// being measured.
const SAVE_EVERY: Duration = Duration::from_secs(30);

/// Why a run has ended, with a word on which of its parts may be to blame.
fn explain(error: &Error, run: &PlannedRun, device: Device) -> String {
    let learner = &run.config.learner;
    if let (Error::Failed(_), Err(loss)) = (error, failures::check_for_loss()) {
        return format!("{loss}; the same command carries on from the last checkpoint");
    }
    match error {
        // A model's own NaN is caught where it arises, but a rule's cannot be told from too large a
        // step.
        Error::Diverged { .. } if RuleKind::is_added(&learner.method) => {
            format!("{error}, or look for NaN in the rule `{}`", learner.method)
        }
        Error::Diverged { .. } if OptimiserKind::is_added(&learner.optimiser) => {
            format!(
                "{error}, or look for NaN in the optimiser `{}`",
                learner.optimiser
            )
        }
        // Burn reports an exhausted GPU by panicking.
        Error::Failed(message) if device == Device::Wgpu && fault::tells_of_a_panic(message) => {
            let advice = "If that ran out of memory, a smaller `learner.batch` needs less.";
            format!("{message}\nIt was on the GPU. {advice}")
        }
        _ => error.to_string(),
    }
}

pub(crate) struct Run<'a> {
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
        let status = &mut stored.status;
        if status.has_finished_before(plan.config.games) {
            status.earlier_ends.push(status.progress.games);
        }
        remove_litter(&plan.folder.litter());
        let mut run = Self {
            game,
            plan,
            resources,
            stored,
            events: None,
        };
        let result = fault::catch_in_game(game.facts.name, || {
            if !is_trained {
                return run.train();
            }
            if !is_up_to_date {
                run.catch_up()?;
            }
            if run.stored.is_stuck_at(plan.pause_at) {
                run.stored.status.state = State::Paused;
                run.stored.save_status()?;
            }
            run.apply_output()
        });
        if let Err(error) = result {
            let status = &mut run.stored.status;
            status.error = Some(explain(&error, plan, run.resources.device));
            // Trouble with measuring or with `[output]` is reported, but cannot unfinish a run.
            if !is_trained && status.state != State::Finished {
                status.state = match error {
                    Error::Diverged { .. } => State::Diverged,
                    _ => State::Failed,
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

    /// Brings all but the training up to date with the plan.
    fn catch_up(&mut self) -> Result<()> {
        let (game, plan, stored) = (self.game, self.plan, &mut self.stored);
        let notify = self.resources.notify;
        let is_new = !plan.folder.has_config();
        stored.config = plan.config.clone();
        stored.status.stage = plan.stage;
        if stored.status.has_finished_before(plan.config.games) {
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
            let note = "checkpoints that are gone cannot be measured again; any scores that they \
                        lose move to earlier/";
            notify(Event::Note(note.into()));
        }
        rescoring::adopt(game, stored, &plan.measures)?;
        if !is_new {
            stored.save_config()?;
        }
        restore_newest_checkpoint(game, plan, stored)?;

        notify(Event::Played(stored.status.progress.games));
        let checkpoints = plan.folder.checkpoints()?;
        let waiting = rescoring::unmeasured(stored, &plan.measures.opponents, &checkpoints);
        // In a fleet the pool is shared, and a run with nothing to measure must not wait for it to
        // start training.
        if !waiting.is_empty() {
            let fill = || rescoring::fill(game, stored, &waiting, Some(&plan.title()));
            self.resources.pool.install(fill)?;
        }
        notify(Event::Measured(&stored.metrics));
        Ok(())
    }

    fn train(&mut self) -> Result<()> {
        let (recipe, first) = self.plan.first_state(self.game)?;
        let stops = self.plan.config.evaluation.stops(self.plan.goal());
        let behaviour = self.behaviour(&recipe);
        if behaviour.is_err() && stop::is_requested() {
            return Ok(());
        }
        self.stored.status.behaviour = behaviour.as_ref().ok().cloned();
        // The folder is made even if a part has failed, so that its status can say which.
        let state = self.begin(first)?;
        behaviour?;
        let mut engine = Engine::start(recipe.clone(), state, stops, &self.resources)?;
        let mut saved_at = Instant::now();
        loop {
            let measured = self.stored.metrics.newest();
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
        if let Some(first) = &self.stored.status.behaviour {
            return Ok(first.clone());
        }
        let device = self.resources.device;
        fault::catch_in_game(self.game.facts.name, || recipe.behaviour(device))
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
        status.checkpoint.take_if(|it| it.games > state.games);
        status.state = State::Unfinished;
        status.error = None;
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
        let checkpoint = checkpoint_of(self.plan, recipe, engine.state.clone());
        let clock = Instant::now();
        let Some(mut cells) = stop::unless_stopped(self.measure(&checkpoint))?.flatten() else {
            return Ok(false);
        };

        let (stored, games) = (&mut self.stored, checkpoint.games);
        checkpoint.save(&stored.folder.checkpoint_path(games))?;
        rescoring::add_row(stored, stored.status.progress);
        for (name, mean) in engine.take_log().means() {
            cells.push((Column::logged(name).name, to_nine_digits(mean)));
        }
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
        (self.resources.notify)(Event::Measured(&stored.metrics));
        Ok(true)
    }

    /// Every measurement, and the recorded games. `None` if the fleet has stopped.
    ///
    /// A fleet plays what matches it can, while the processor does the rest.
    fn measure(&self, checkpoint: &SavedNetwork) -> Result<Option<Cells>> {
        let measurer = Measurer::new(self.game, &self.stored, checkpoint);
        let (measures, fleet) = (&self.plan.measures, self.resources.fleet);
        let (mut on_gpu, mut on_processor) = (Vec::new(), Vec::new());
        for opponent in &measures.opponents {
            let games = opponent.games_at(checkpoint.games);
            match fleet {
                Some(fleet) if games > 0 && measures.suit_a_fleet(opponent) => {
                    let asked = PubevalMatch::new(&checkpoint.weights, measurer.dice(), games);
                    on_gpu.push((opponent, fleet.evaluate(asked)));
                }
                _ => on_processor.push(opponent),
            }
        }
        let mut cells = Cells::new();
        self.resources.pool.install(|| -> Result<()> {
            for opponent in on_processor {
                cells.extend(measurer.play(opponent)?);
            }
            // In a fleet, this may have waited long for its thread.
            if fleet.is_some() {
                stop::check()?;
            }
            cells.extend(measurer.without_opponent()?);
            Ok(())
        })?;
        for (opponent, ticket) in on_gpu {
            let Some(points) = ticket.wait()? else {
                return Ok(None);
            };
            cells.extend(measurer.cells(opponent, &MatchResult::of_games(&points)));
            cells.push((opponent.device_column(), 1.0));
        }
        measurer.record_games(&self.plan.title())?;
        Ok(Some(cells))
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
            let events = EventLog::open(&self.plan.folder.path, &self.stored.metrics)?;
            self.events = Some(events);
        }
        self.thin()
    }

    fn thin(&self) -> Result<()> {
        let spared = [&self.plan.rungs[..], &self.stored.status.earlier_ends].concat();
        let rows = self.stored.metrics.rows.len() as u64;
        let spacing = self.plan.config.evaluation.spacing;
        match self.plan.config.output.keep_checkpoints {
            Some(keep) if rows > keep => self.plan.folder.thin(keep, &spared, spacing),
            _ => Ok(()),
        }
    }

    fn save_state(&self, recipe: &Recipe, state: &TrainerState) -> Result<()> {
        let (path, progress) = (self.plan.folder.resume_path(), self.stored.status.progress);
        let lesson = recipe.lesson(state);
        resume::save(&path, state.clone(), progress, self.plan.key(), lesson)?;
        self.stored.save_status()
    }

    fn reach_goal(&mut self, recipe: &Recipe, mut last: TrainerState) -> Result<()> {
        let PlannedRun { config, folder, .. } = self.plan;
        // A longer run that was killed may have left later checkpoints, which would pass for this
        // one's last.
        for games in folder.checkpoints()? {
            if games > config.games {
                folder.delete_checkpoint(games)?;
            }
        }
        // A kill may have come between saving the last checkpoint and noting it.
        self.stored.note_checkpoint(last.games)?;
        self.stored.status.state = State::Finished;
        if last.games < config.games {
            self.stored.status.state = State::Paused;
        } else if !config.can_be_extended() {
            // Such a state is kept only to try the code on, which needs none of its many steps.
            last.forget_replay(&config.learner);
        }
        self.save_state(recipe, &last)
            .inspect_err(|_| self.stored.status.state = State::Unfinished)?;
        self.after_checkpoint()
    }
}

fn checkpoint_of(plan: &PlannedRun, recipe: &Recipe, state: TrainerState) -> SavedNetwork {
    let mut checkpoint = recipe.checkpoint(state);
    checkpoint.run_key = Some(plan.key());
    checkpoint
}

/// Writes the newest checkpoint again from the resume state, if it is lost and that state is of the
/// same moment.
fn restore_newest_checkpoint(game: &GameKind, plan: &PlannedRun, stored: &StoredRun) -> Result<()> {
    let is_lost = |&games: &u64| !plan.folder.checkpoint_path(games).exists();
    let Some(games) = stored.metrics.newest().filter(is_lost) else {
        return Ok(());
    };
    let (recipe, mut state) = plan.first_state(game)?;
    if resume::load(&plan.folder.resume_path(), &mut state)?.games != games {
        return Ok(());
    }
    checkpoint_of(plan, &recipe, state).save(&plan.folder.checkpoint_path(games))
}
