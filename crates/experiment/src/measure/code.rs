//! Whether the code that trained and measured a stored run still does what it did.

use std::path::Path;
use std::sync::atomic::Ordering;

use tdlab_core::fault::Part;
use tdlab_core::registry::Kind;
use tdlab_core::{Result, fault};
use tdlab_games::GameKind;
use tdlab_learn::{Behaviour, Opponent, Recipe, RuleKind, TrainerState};
use tdlab_net::fingerprints::{STAMPED_FILES, labs_own_part};
use tdlab_net::{Device, Weights};

use super::column::Column;
use super::measurer::Measurer;
use super::rescoring;
use crate::config::run_config::Config;
use crate::memory::Need;
use crate::store::folder::RunFolder;
use crate::store::resume::SavedState;
use crate::store::stored_run::StoredRun;
use crate::store::{lock, resume};

#[derive(Clone, PartialEq, Debug)]
pub enum Code {
    /// Or it has no fingerprints, and its parts are all built in.
    Same,
    /// This part behaves otherwise now.
    Changed(String),
    /// It has no fingerprints, and this part is a lab's own.
    Unproven(String),
    /// This program lacks one of its parts, or the memory to try them. This says which.
    Unknown(String),
}

impl Config {
    /// The first part that differs between two measurements of this configuration.
    pub fn changed_part(&self, then: &Behaviour, now: &Behaviour) -> Option<String> {
        then.changed_part(now, &self.game, &self.network, &self.learner)
    }

    fn labs_own_part(&self, game: &GameKind) -> Option<String> {
        let rule = Part {
            kind: "rule",
            name: &self.learner.method,
        };
        let own_rule = RuleKind::is_added(rule.name).then(|| rule.to_string());
        labs_own_part(&game.facts, &self.network).or(own_rule)
    }
}

fn last_device(run: &StoredRun) -> Device {
    let last = run.status.provenance.last();
    Device::named(last.map_or("", |made| &made.device)).unwrap_or_default()
}

fn restored(saved: SavedState, recipe: &Recipe) -> Result<TrainerState> {
    let mut state = TrainerState::fresh(Weights::zeros(&recipe.architecture), &recipe.learner)?;
    saved.restore(&mut state)?;
    Ok(state)
}

/// The part that behaves otherwise now, at the start of these runs or from their saved states.
fn changed_part(
    recipe: &Recipe,
    runs: &[&StoredRun],
    device: Option<Device>,
) -> Result<Option<String>> {
    let mut stamped = runs.to_vec();
    stamped.retain(|run| run.status.behaviour.is_some());
    let Some(first) = stamped.first() else {
        return Ok(None);
    };
    let now = recipe.behaviour(device.unwrap_or(last_device(first)))?;
    let mut behaviours = stamped.iter().flat_map(|run| &run.status.behaviour);
    let early = behaviours.find_map(|then| runs[0].config.changed_part(then, &now));
    Ok(early.or_else(|| stamped.iter().find_map(|run| changed_late(recipe, run))))
}

/// A state that cannot be read is damage, which is not for this to find.
fn changed_late(recipe: &Recipe, run: &StoredRun) -> Option<String> {
    let mut saved = SavedState::open(&run.folder.resume_path()).ok().flatten()?;
    if saved.header.progress.games == 0 || saved.header.key != run.status.key {
        return None;
    }
    let then = saved.header.lesson.take()?;
    let now = recipe.lesson(&restored(saved, recipe).ok()?);
    then.changed_part(&now, &recipe.network, &recipe.learner)
}

/// Judges the seeds of one configuration together: an edit that shows in one has most likely
/// touched the others too. `device` is the one that is to train them, or else the one that did.
pub fn examine(game: &GameKind, runs: &[&StoredRun], device: Option<Device>) -> Code {
    let Some(config) = runs.first().map(|run| &run.config) else {
        return Code::Same;
    };
    let prepare = || {
        let recipe = config.clone().with_all_options()?.recipe(game, 0)?;
        Need::of(&recipe, Device::Cpu)?.check_without_trainer()?;
        Ok(recipe)
    };
    let recipe = match fault::catch_in_game(game.facts.name, prepare) {
        Ok(recipe) => recipe,
        Err(cause) => return Code::Unknown(cause.to_string()),
    };
    let changed = fault::catch_in_game(game.facts.name, || changed_part(&recipe, runs, device));
    if let (Ok(Some(_)), Opponent::Player(name)) = (&changed, config.learner.opponent())
        && let Err(cause) = game.player(name)
    {
        return Code::Unknown(cause.to_string());
    }
    let is_unproven =
        |run: &&StoredRun| run.status.behaviour.is_none() && !run.metrics.rows.is_empty();
    match (changed, config.labs_own_part(game)) {
        (Ok(Some(part)), _) => Code::Changed(part),
        (Err(fault), _) => Code::Changed(format!("a part that now fails ({fault})")),
        (Ok(None), Some(part)) if runs.iter().any(is_unproven) => Code::Unproven(part),
        (Ok(None), _) => Code::Same,
    }
}

/// Those of the `wanted` metrics that no longer give a run's stored values, at its oldest
/// checkpoint or its newest.
pub fn changed_metrics(
    game: &GameKind,
    run: &StoredRun,
    wanted: &dyn Fn(&str) -> bool,
) -> Vec<String> {
    let mut saved = run.folder.checkpoints().unwrap_or_default();
    saved.retain(|&games| run.metrics.has_row(games));
    let mut changed = Vec::new();
    for metric in game.metrics() {
        let name = &metric.description.name;
        let has_changed = |&games: &u64| {
            let Some(stored) = run.metrics.get(games, name) else {
                return false;
            };
            let Ok(checkpoint) = game.load_network(&run.folder.checkpoint_path(games)) else {
                return false;
            };
            let measurer = Measurer::new(game, run, &checkpoint);
            let now = fault::catch_in_game(game.facts.name, || measurer.metric(&metric));
            !now.is_ok_and(|now| metric.agrees(stored, now))
        };
        // The built-in one is the same sum for any network, and may be slow.
        let tries_oldest = saved.len() > 1 && !metric.is_built_in;
        let oldest = saved.first().filter(|_| tries_oldest);
        if wanted(name) && saved.last().into_iter().chain(oldest).any(has_changed) {
            changed.push(name.clone());
        }
    }
    changed
}

/// Gives the fingerprints of this program to the runs that have none. That is for `--trust` to ask.
pub fn stamp_runs(game: &GameKind, experiment: &Path, device: Device) -> Result<()> {
    for folder in RunFolder::find_all(experiment).into_iter().flatten() {
        let Ok(run) = folder.read_as_it_is() else {
            continue;
        };
        let lacks_them = run.config.game == game.facts.name && run.status.behaviour.is_none();
        if !lacks_them || matches!(examine(game, &[&run], None), Code::Unknown(_)) {
            continue;
        }
        let _lock = lock::take(&folder.path)?;
        let mut run = folder.read_as_it_is()?;
        let recipe = run.config.recipe(game, run.seed)?;
        for games in folder.checkpoints()? {
            game.load_network(&folder.checkpoint_path(games))?;
        }
        if let Some(saved) = SavedState::open(&folder.resume_path())?
            && let Some(key) = saved.header.key.clone()
        {
            let progress = saved.header.progress;
            let state = restored(saved, &recipe)?;
            let lesson = recipe.lesson(&state);
            resume::save(&folder.resume_path(), state, progress, key, lesson)?;
            STAMPED_FILES.fetch_add(1, Ordering::Relaxed);
        }
        run.status.behaviour = Some(recipe.behaviour(device)?);
        let measures = run.status.measures.clone();
        rescoring::adopt(game, &mut run, &measures)?;
        STAMPED_FILES.fetch_add(1, Ordering::Relaxed);
    }
    Ok(())
}

/// Whether the metric or the hand-written opponent behind one of a run's columns has changed.
pub fn has_changed(game: &GameKind, run: &StoredRun, column: &Column) -> bool {
    match column.opponent() {
        Some(opponent) => rescoring::changed_matches(game, run).contains(&opponent.into()),
        None => !changed_metrics(game, run, &|name| name == column.name).is_empty(),
    }
}
