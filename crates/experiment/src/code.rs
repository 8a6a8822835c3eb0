//! Whether the code that trained and measured a stored run still does what it did.

use std::path::Path;
use std::sync::atomic::Ordering;

use tdlab_core::game::Playable;
use tdlab_core::{Result, fault};
use tdlab_learn::{Behaviour, RULES, Recipe, TrainerState};
use tdlab_net::fingerprints::{STAMPED_FILES, labs_own_part};
use tdlab_net::{Architecture, Checkpoint, Device, Weights};

use super::evaluation::Measurer;
use super::memory::Need;
use super::{Config, GameKind, RunFolder, StoredRun, lock, rescoring, resume};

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
    pub(super) fn recipe<G: Playable>(&self, game: &G, seed: u64) -> Result<Recipe<G>> {
        Ok(Recipe {
            game: game.clone(),
            encoder: self.network.encoder(game)?,
            network: self.network.clone(),
            learner: self.learner.clone(),
            total_games: self.games,
            seed,
        })
    }

    /// The first part that differs between two measurements of this configuration.
    pub fn changed_part(&self, then: &Behaviour, now: &Behaviour) -> Option<String> {
        then.changed_part(now, &self.game, &self.network, &self.learner)
    }

    fn labs_own_part<G: Playable>(&self) -> Option<String> {
        let rule = self
            .learner
            .rule()
            .ok()
            .filter(|rule| RULES.has_added(|own| own.name == rule.name));
        labs_own_part::<G>(&self.network).or(rule.map(|rule| rule.part().to_string()))
    }
}

impl StoredRun {
    fn last_device(&self) -> Device {
        let name = self
            .status
            .provenance
            .last()
            .map_or("", |made| &made.device);
        Device::ALL
            .into_iter()
            .find(|device| device.to_string() == name)
            .unwrap_or_default()
    }

    /// What its `resume.safetensors` holds.
    fn saved_state<G: Playable>(&self, recipe: &Recipe<G>) -> Result<TrainerState> {
        let zeros = Weights::zeros(&Architecture::new(
            &recipe.network,
            recipe.encoder.inputs(),
        )?);
        let mut state = TrainerState::fresh(zeros, &recipe.learner)?;
        resume::load(&self.folder.resume_path(), &mut state)?;
        Ok(state)
    }

    /// A state that cannot be read is damage, which is not for this to find.
    fn part_changed_late<G: Playable>(&self, recipe: &Recipe<G>) -> Option<String> {
        let header = resume::header(&self.folder.resume_path()).ok()??;
        let then = header
            .lesson
            .filter(|_| header.progress.games > 0 && header.key == self.status.key)?;
        let now = recipe.lesson(&self.saved_state(recipe).ok()?).ok()?;
        // Another process may have saved a later state in between.
        let is_same_state =
            resume::header(&self.folder.resume_path()).ok()??.progress == header.progress;
        then.changed_part(&now, &recipe.network, &recipe.learner)
            .filter(|_| is_same_state)
    }
}

/// Judges the seeds of one configuration together: an edit that shows in one has most likely touched the others too.
/// `device` is the one that is to train them, or else the one that did.
pub fn examine<G: Playable>(game: &G, runs: &[&StoredRun], device: Option<Device>) -> Code {
    let Some(config) = runs.first().map(|run| &run.config) else {
        return Code::Same;
    };
    let stamped: Vec<(&StoredRun, &Behaviour)> = runs
        .iter()
        .filter_map(|&run| Some((run, run.status.behaviour.as_ref()?)))
        .collect();
    let prepare = || {
        let recipe = config.clone().with_all_options()?.recipe(game, 0)?;
        let architecture = Architecture::new(&recipe.network, recipe.encoder.inputs())?;
        Need::of(&recipe, &architecture, Device::Cpu)?.check_without_trainer()?;
        Ok(recipe)
    };
    let recipe = match fault::catch_in_game(G::NAME, prepare) {
        Ok(recipe) => recipe,
        Err(cause) => return Code::Unknown(cause.to_string()),
    };
    let changed = fault::catch_in_game(G::NAME, || {
        let Some((first, _)) = stamped.first() else {
            return Ok(None);
        };
        let now = recipe.behaviour(device.unwrap_or(first.last_device()))?;
        let early = stamped
            .iter()
            .find_map(|(_, then)| config.changed_part(then, &now));
        Ok(early.or_else(|| {
            stamped
                .iter()
                .find_map(|(run, _)| run.part_changed_late(&recipe))
        }))
    });
    let is_unproven =
        |run: &&StoredRun| run.status.behaviour.is_none() && !run.metrics.rows.is_empty();
    match (changed, config.labs_own_part::<G>()) {
        (Ok(Some(part)), _) => Code::Changed(part),
        (Err(fault), _) => Code::Changed(format!("a part that now fails ({fault})")),
        (Ok(None), Some(part)) if runs.iter().any(is_unproven) => Code::Unproven(part),
        (Ok(None), _) => Code::Same,
    }
}

/// Those of the `wanted` metrics that no longer give a run's stored values, at its oldest checkpoint or its newest.
pub fn changed_metrics<G: Playable>(
    game: &G,
    run: &StoredRun,
    wanted: &dyn Fn(&str) -> bool,
) -> Vec<String> {
    let mut saved = run.folder.checkpoints().unwrap_or_default();
    saved.retain(|&games| run.metrics.has_row(games));
    let mut changed = Vec::new();
    for metric in GameKind::metrics_of(G::NAME)
        .iter()
        .filter(|metric| wanted(&metric.description.name))
    {
        let has_changed = |&games: &u64| {
            let Some(stored) = run.metrics.get(games, &metric.description.name) else {
                return false;
            };
            let Ok(checkpoint) = Checkpoint::load(game, run.folder.checkpoint_path(games)) else {
                return false;
            };
            let now = fault::catch_in_game(G::NAME, || {
                Measurer {
                    game,
                    run,
                    checkpoint: &checkpoint,
                }
                .metric(metric)
            });
            !now.is_ok_and(|now| metric.agrees(stored, now))
        };
        // The built-in one is the same sum for any network, and may be slow.
        let oldest = saved
            .first()
            .filter(|_| saved.len() > 1 && !metric.is_built_in);
        if saved.last().into_iter().chain(oldest).any(has_changed) {
            changed.push(metric.description.name.clone());
        }
    }
    changed
}

/// Gives the fingerprints of this program to the runs that have none. That is for `--trust` to ask.
pub fn stamp_runs<G: Playable>(game: &G, experiment: &Path, device: Device) -> Result<()> {
    for folder in RunFolder::find_all(experiment).into_iter().flatten() {
        let Ok(run) = folder.read_as_it_is() else {
            continue;
        };
        let lacks_them = run.config.game == G::NAME && run.status.behaviour.is_none();
        if !lacks_them || matches!(examine(game, &[&run], None), Code::Unknown(_)) {
            continue;
        }
        let _lock = lock::take(&folder.path)?;
        let mut run = folder.read_as_it_is()?;
        let recipe = run.config.recipe(game, run.seed)?;
        for games in folder.checkpoints()? {
            Checkpoint::load(game, folder.checkpoint_path(games))?;
        }
        if let Some(resume::Header {
            progress,
            key: Some(key),
            ..
        }) = resume::header(&folder.resume_path())?
        {
            let state = run.saved_state(&recipe)?;
            let lesson = recipe.lesson(&state)?;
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
