//! From an experiment to its numbered runs, with everything checked before any training starts.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::settings::{Settings, label};
use super::sweep::MAX_RUNS;
use super::{Config, Experiment, RunFolder};
use crate::error::Invalid;
use crate::game::Playable;
use crate::net::Checkpoint;
use crate::play::load_player;
use crate::{Error, Result};

const MAX_FOLDER_BYTES: usize = 120;

/// What a run's score may be used for.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// Choosing a winner, which biases the winner's score upwards.
    Tuning,
    /// Claims.
    Final,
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
    pub seed: u64,
    pub folder: RunFolder,
}

impl PlannedRun {
    pub fn title(&self) -> String {
        let label = if self.label.is_empty() { &self.experiment } else { &self.label };
        format!("{label}, seed {}", self.seed)
    }
}

impl Experiment {
    pub fn checkpoints_folder(&self, out: &Path) -> PathBuf {
        out.join("checkpoints").join(&self.name)
    }

    pub fn plots_folder(&self, out: &Path) -> PathBuf {
        out.join("plots").join(&self.name)
    }

    /// The runs that can start at once: all of them or, with `[confirm]`, those that tune.
    pub fn plan<G: Playable>(&self, game: &G, out: &Path) -> Result<Vec<PlannedRun>> {
        if self.first_stage_runs() + self.confirming_runs() > MAX_RUNS {
            return Err(self.blame(Invalid::new(
                "seeds",
                format!("times the sweep is over the limit of {MAX_RUNS} runs"),
            )));
        }
        let stage = if self.confirm.is_some() { Stage::Tuning } else { Stage::Final };
        let runs = self.runs(game, out, stage, &self.variations, &self.seeds, 0)?;
        self.check_confirmation(game, out)?;
        Ok(runs)
    }

    pub fn first_stage_runs(&self) -> usize {
        self.variations.len() * self.seeds.len()
    }

    pub(super) fn config(&self, variation: &Settings) -> Result<Config> {
        let settings = self.base.clone().into_iter().chain(variation.clone()).collect();
        Config::from_settings(&settings).map_err(|invalid| self.blame(invalid))
    }

    /// Seeds come first in the order, so that an unfinished experiment already compares all its configurations,
    /// and added seeds leave the earlier numbers as they were.
    pub(super) fn runs<G: Playable>(
        &self,
        game: &G,
        out: &Path,
        stage: Stage,
        variations: &[Settings],
        seeds: &[u64],
        first_index: usize,
    ) -> Result<Vec<PlannedRun>> {
        let mut root = self.checkpoints_folder(out);
        root.extend((stage == Stage::Tuning).then_some("tuning"));
        let (mut configurations, mut names, mut opened) = (Vec::new(), HashSet::new(), HashSet::new());
        for variation in variations {
            let config = self.config(variation)?;
            config.check(game).map_err(|invalid| self.blame(invalid))?;
            if opened
                .insert(format!("{:?}", (&config.start_from, &config.network, &config.evaluation.opponents)))
            {
                check_files(game, &config).map_err(|invalid| self.blame(invalid))?;
            }
            let label = label(variation, &variation.keys().cloned().collect::<Vec<_>>());
            let name = folder_name(variation);
            if !names.insert(name.to_lowercase()) {
                return Err(self.blame(Invalid::new("sweep", format!("makes `{label}` twice"))));
            }
            configurations.push((label, config, root.join(name)));
        }
        let pairs = seeds
            .iter()
            .flat_map(|&seed| configurations.iter().map(move |configuration| (seed, configuration)));
        let plan = |(index, (seed, (label, config, folder))): (usize, (u64, &(String, Config, PathBuf)))| {
            PlannedRun {
                index,
                experiment: self.name.clone(),
                stage,
                label: label.clone(),
                config: config.clone(),
                seed,
                folder: RunFolder::new(folder.join(format!("seed-{seed}"))),
            }
        };
        Ok((first_index..).zip(pairs).map(plan).collect())
    }
}

fn check_files<G: Playable>(game: &G, config: &Config) -> Result<(), Invalid> {
    let unusable = |key| move |cause: Error| Invalid::new(key, format!("cannot be used: {cause}"));
    for name in &config.evaluation.opponents {
        load_player(game, name).map_err(unusable("evaluation.opponents"))?;
    }
    let Some(path) = &config.start_from else { return Ok(()) };
    let start = Checkpoint::load(game, path).map_err(unusable("start_from"))?;
    let [theirs, ours] = [start.config(), &config.network]
        .map(|network| Config { network: network.clone(), ..config.clone() }.settings());
    match super::differing_keys(&[&theirs, &ours])[..] {
        [] => Ok(()),
        ref keys => {
            let (theirs, ours) = (label(&theirs, keys), label(&ours, keys));
            Err(Invalid::new(
                "start_from",
                format!("has {theirs}, but this experiment's [network] has {ours}"),
            ))
        }
    }
}

/// The label with its keys sorted, so that reordering a file moves nothing. Values that are unsafe or too long for
/// a name give way to a checksum.
fn folder_name(variation: &Settings) -> String {
    let mut keys: Vec<String> = variation.keys().cloned().collect();
    keys.sort_by_key(|key| (!key.starts_with("network."), key.clone()));
    let exact = label(variation, &keys).replace(", ", ",");
    let is_safe = |c: char| c.is_ascii_alphanumeric() || "=,._-".contains(c);
    if exact.is_empty() {
        "default".into()
    } else if exact.len() <= MAX_FOLDER_BYTES && exact.chars().all(is_safe) {
        exact
    } else {
        let kept: String =
            exact.chars().map(|c| if is_safe(c) { c } else { '_' }).take(MAX_FOLDER_BYTES).collect();
        format!("{kept}-{:08x}", crc32c::crc32c(exact.as_bytes()))
    }
}
