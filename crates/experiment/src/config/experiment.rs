//! An experiment, as its file describes it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tdlab_core::error::Invalid;
use tdlab_core::{Error, Result, files};

use super::confirm::Confirm;
use super::labels::Labels;
use super::origin::Origin;
use super::run_config::Config;
use super::settings::{Settings, merged};
use super::until::Until;

/// What a run's score may be used for.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// Choosing a winner, which biases the winner's score upwards.
    Tuning,
    /// Claims.
    #[default]
    Final,
}

/// A question, as a set of configurations times seeds.
#[derive(Clone)]
pub struct Experiment {
    pub name: String,
    pub game: String,
    pub(crate) seeds: Vec<u64>,
    /// What all configurations share.
    pub(crate) base: Settings,
    /// What each configuration sets for itself.
    pub(crate) variations: Vec<Settings>,
    pub(crate) labels: Labels,
    pub(crate) confirm: Option<Confirm>,
    pub(crate) until: Option<Until>,
    pub(super) origin: Origin,
}

impl Experiment {
    pub fn checkpoints_folder(&self, out: &Path) -> PathBuf {
        out.join("checkpoints").join(&self.name)
    }

    pub fn plots_folder(&self, out: &Path) -> PathBuf {
        out.join("plots").join(&self.name)
    }

    pub(crate) fn first_stage(&self) -> Stage {
        match self.confirm {
            Some(_) => Stage::Tuning,
            None => Stage::Final,
        }
    }

    /// The configuration of one variation. `[confirm]` sets no key that the variations do.
    pub(crate) fn config(&self, stage: Stage, variation: &Settings) -> Result<Config> {
        let shared = match &self.confirm {
            Some(confirm) if stage == Stage::Final => &merged(&self.base, &confirm.set),
            _ => &self.base,
        };
        Config::from_settings(&merged(shared, variation)).map_err(|invalid| self.blame(invalid))
    }

    /// The seeds that claims rest on, in the order in which they are used.
    pub(crate) fn final_seeds(&self) -> &[u64] {
        self.confirm
            .as_ref()
            .map_or(&self.seeds, |confirm| &confirm.seeds)
    }

    /// The most runs that follow the tuning. The number is known before the winners are.
    pub fn confirming_runs(&self) -> usize {
        self.confirm.as_ref().map_or(0, |confirm| {
            confirm.contests.len() * confirm.variations.len() * confirm.seeds.len()
        })
    }

    /// The keys that any of its configurations sets for itself.
    pub fn varied_keys(&self) -> Vec<String> {
        let confirmed = self.confirm.iter().flat_map(|confirm| &confirm.variations);
        let variations = self.variations.iter().chain(confirmed);
        let mut keys: Vec<String> = variations.flat_map(Settings::keys).cloned().collect();
        keys.sort();
        keys.dedup();
        keys
    }

    /// Differs between any two experiments that could plan different runs. `plan.json` stores it,
    /// so the fields of [`Confirm`] and [`Until`] keep their names and their order.
    pub(crate) fn fingerprint(&self) -> String {
        files::fingerprint([format!(
            "{:?} {:?} {:?} {:?} {:?}",
            self.seeds, self.base, self.variations, self.confirm, self.until
        )])
    }

    /// Says where a wrong setting was written.
    pub(crate) fn blame(&self, invalid: Invalid) -> Error {
        self.origin.blame(invalid)
    }

    /// The same for a setting whose file or metric cannot be had.
    pub(crate) fn unusable(&self, key: &str, cause: &dyn std::fmt::Display) -> Error {
        self.blame(Invalid::unusable(key)(cause))
    }
}
