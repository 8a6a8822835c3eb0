//! One run of a plan.

use std::path::PathBuf;
use std::sync::Arc;

use tdlab_core::error::refuse;
use tdlab_core::{Error, Result};
use tdlab_games::GameKind;
use tdlab_learn::{Recipe, TrainerState};
use tdlab_net::{Architecture, Device, Weights};

use super::earlier_champion::EarlierChampion;
use super::{contents, parent};
use crate::config::experiment::Stage;
use crate::config::run_config::Config;
use crate::store::folder::RunFolder;
use crate::store::measures::Measures;
use crate::store::metrics::Metrics;
use crate::store::resume::SavedState;
use crate::store::status::{Parent, Status};
use crate::store::stored_run::StoredRun;

/// What a run's folder needs.
#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Nothing,
    /// Thinning, events or sweeping.
    Chores,
    /// Training, measuring or repairs.
    Training,
}

#[derive(Clone)]
pub struct PlannedRun {
    /// Its number for `--only`.
    pub index: usize,
    pub experiment: String,
    pub stage: Stage,
    /// What sets its configuration apart, such as `hidden=80`; empty if there is only one.
    pub label: String,
    pub config: Config,
    pub architecture: Arc<Architecture>,
    pub seed: u64,
    pub folder: RunFolder,
    /// The checkpoint or run that this seed starts from, and what that holds now.
    pub(crate) parent_path: Option<PathBuf>,
    pub(crate) parent: Option<Parent>,
    /// If that is the parent.
    pub(crate) earlier_champion: Option<EarlierChampion>,
    pub(crate) measures: Measures,
    /// The games at which successive halving judges it, in whole batches.
    pub(crate) rungs: Vec<u64>,
    /// The rung at which it is to wait.
    pub(crate) pause_at: Option<u64>,
    /// The looks that its verdicts are corrected for, or 0 if it only tunes.
    pub(crate) looks: usize,
    /// As of the planning's look into its folder, if it has taken one.
    pub(crate) work: Option<Work>,
}

impl PlannedRun {
    pub fn title(&self) -> String {
        match self.label.as_str() {
            "" => format!("{}, seed {}", self.experiment, self.seed),
            label => format!("{label}, seed {}", self.seed),
        }
    }

    /// How far it is to train for now.
    pub fn goal(&self) -> u64 {
        self.pause_at.unwrap_or(self.config.games)
    }

    pub fn joins_fleet(&self, device: Device) -> bool {
        device == Device::Wgpu && self.unmet_needs().is_empty()
    }

    /// Whether this device gives it the same backend as `cpu` does.
    pub fn trains_as_on_cpu(&self, device: Device) -> bool {
        device.for_network(&self.architecture) == Device::Cpu.for_network(&self.architecture)
    }

    /// What keeps it out of a fleet.
    pub fn unmet_needs(&self) -> Vec<&'static str> {
        let config = &self.config;
        tdlab_fleet::unmet_needs(
            &config.game,
            &config.network,
            &self.architecture,
            &config.learner,
        )
    }

    pub(crate) fn key(&self) -> String {
        let weights = self.parent.as_ref().map(|parent| &*parent.weights);
        self.config.run_key(self.seed, weights)
    }

    /// The same run, if it lay elsewhere.
    pub(crate) fn in_folder(&self, folder: RunFolder) -> Self {
        Self {
            folder,
            ..self.clone()
        }
    }

    /// What it is to learn, and its state before any game.
    pub(crate) fn first_state(&self, game: &GameKind) -> Result<(Recipe, TrainerState)> {
        let recipe = self.config.recipe(game, self.seed)?;
        if contents::of(game, &self.config.learner)? != self.config.contents {
            refuse!(
                "`learner.opponent` or `learner.starts` has changed since the experiment began"
            );
        }
        let state = match self.parents_weights(game)? {
            Some(weights) => {
                let weights = weights.grown(&recipe.architecture, self.seed);
                TrainerState::fresh(weights, &self.config.learner)?
            }
            None => recipe.first_state()?,
        };
        Ok((recipe, state))
    }

    fn parents_weights(&self, game: &GameKind) -> Result<Option<Weights>> {
        let (Some(path), Some(parent)) = (&self.parent_path, &self.parent) else {
            return Ok(None);
        };
        if let Some(champion) = &self.earlier_champion {
            return match champion.network() {
                Ok(network) => Ok(Some(network.weights.clone())),
                // The saved state takes the place of the first, so any weights will do.
                Err(_) if self.has_saved_some_games() => Ok(None),
                Err(no_copy) => Err(no_copy),
            };
        }
        let (start, fingerprint) = parent::load(game, path)?;
        if fingerprint != parent.weights {
            let problem = "`start_from` has changed since the experiment began";
            return Err(Error::in_file(path, problem));
        }
        Ok(Some(start.weights))
    }

    fn has_saved_some_games(&self) -> bool {
        let saved = SavedState::open(&self.folder.resume_path()).ok().flatten();
        saved.is_some_and(|saved| saved.header.progress.games > 0)
    }

    pub(crate) fn unstarted(&self) -> StoredRun {
        StoredRun {
            folder: self.folder.clone(),
            experiment: self.experiment.clone(),
            config: self.config.clone(),
            seed: self.seed,
            status: Status {
                measures: self.measures.clone(),
                ..Status::new(self.stage)
            },
            metrics: Metrics::default(),
            code: None,
        }
    }
}
