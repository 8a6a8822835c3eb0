//! A run's folder: finding it, and where its files are. `docs/formats.md` describes it.

use std::fs;
use std::path::{Path, PathBuf};

use super::Metrics;
use super::measures::Measures;
use crate::net::checkpoint::{self, RUN_STATUS};
use crate::{Result, files};

const CONFIG: &str = "config.toml";
const METRICS: &str = "metrics.csv";
const PROGRESS: &str = "progress.csv";
const RESUME: &str = "resume.safetensors";
/// Holds the measurements that others have replaced.
const EARLIER: &str = "earlier";
const SEED_PREFIX: &str = "seed-";
/// How far below a folder runs are looked for: `checkpoints/published/NAME/tuning/CONFIGURATION/SEED` and a spare.
const SEARCH_DEPTH: usize = 7;

#[derive(Clone, PartialEq, Debug)]
pub struct RunFolder {
    pub path: PathBuf,
}

impl RunFolder {
    pub fn new(path: PathBuf) -> Self {
        Self { path }
    }

    pub fn of_seed(configuration: &Path, seed: u64) -> Self {
        Self::new(configuration.join(format!("{SEED_PREFIX}{seed}")))
    }

    /// The N of a folder called `seed-N`.
    pub fn seed_in_name(path: &Path) -> Option<u64> {
        path.file_name()?.to_str()?.strip_prefix(SEED_PREFIX)?.parse().ok()
    }

    fn is_named_for_a_seed(path: &Path) -> bool {
        Self::seed_in_name(path).is_some()
    }

    /// The seeds' folders in a configuration's.
    pub fn seeds_in(configuration: &Path) -> Result<Vec<Self>> {
        Ok(files::list(configuration)?
            .into_iter()
            .filter(|path| Self::is_named_for_a_seed(path))
            .map(Self::new)
            .collect())
    }

    /// Any one run in a configuration's folder, found without listing them all.
    pub(super) fn any_seed_in(configuration: &Path) -> Option<Self> {
        let paths = fs::read_dir(configuration).ok()?.flatten().map(|entry| entry.path());
        paths.filter(|path| Self::is_named_for_a_seed(path)).map(Self::new).find(Self::has_config_and_status)
    }

    /// The run folders at or below `path`, and an error for each folder that cannot be looked into.
    pub fn find_all(path: &Path) -> Vec<Result<Self>> {
        let mut level = vec![path.to_owned()];
        let mut found = Vec::new();
        for _ in 0..SEARCH_DEPTH {
            for folder in std::mem::take(&mut level) {
                match files::list(&folder) {
                    Ok(inside) if Self::are_a_runs_files(&inside) => found.push(Ok(Self::new(folder))),
                    // A link that leads nowhere, or round in a circle, is no folder, but may have been a run.
                    Ok(inside) => level.extend(inside.into_iter().filter(|path| !path.is_file())),
                    Err(unreadable) => found.push(Err(unreadable)),
                }
            }
        }
        found
    }

    /// Whether training has begun here, whatever has been deleted since.
    pub fn has_run(&self) -> Result<bool> {
        Ok(Self::are_a_runs_files(&files::list(&self.path)?))
    }

    fn are_a_runs_files(inside: &[PathBuf]) -> bool {
        let has = |name: &str| inside.iter().any(|path| path.ends_with(name));
        let holds_files =
            |folder: &PathBuf| files::list(folder).is_ok_and(|all| all.iter().any(|it| it.is_file()));
        let has_checkpoints = || inside.iter().filter(|path| path.ends_with("checkpoints")).any(holds_files);
        // Other programs write files of these names too, so it takes two, or a seed's folder.
        let is_seeds = inside.first().and_then(|path| path.parent()).is_some_and(Self::is_named_for_a_seed);
        has(RESUME)
            || has(RUN_STATUS) && (has(CONFIG) || has(METRICS))
            || is_seeds && (has(RUN_STATUS) || has(METRICS) || has(PROGRESS) || has_checkpoints())
    }

    pub(super) fn has_config(&self) -> bool {
        self.config_path().exists()
    }

    fn has_config_and_status(&self) -> bool {
        self.has_config() && self.status_path().exists()
    }

    pub(super) fn config_path(&self) -> PathBuf {
        self.path.join(CONFIG)
    }

    pub(super) fn status_path(&self) -> PathBuf {
        self.path.join(RUN_STATUS)
    }

    pub(super) fn metrics_path(&self) -> PathBuf {
        self.path.join(METRICS)
    }

    pub(super) fn progress_path(&self) -> PathBuf {
        self.path.join(PROGRESS)
    }

    pub(super) fn resume_path(&self) -> PathBuf {
        self.path.join(RESUME)
    }

    /// Keeps measurements that are about to be replaced, with what they were made with.
    pub(super) fn set_aside(&self, measures: &Measures, metrics: &Metrics) -> Result<()> {
        let mut folders = (1..).map(|number| self.path.join(EARLIER).join(u64::to_string(&number)));
        let folder = folders.find(|folder| !folder.exists()).expect("some number is free");
        metrics.save(&folder.join("measurements.csv"))?;
        files::save_json(&folder.join("measures.json"), measures)
    }

    /// The numbers of games at which there are checkpoints, in order.
    pub fn checkpoints(&self) -> Result<Vec<u64>> {
        checkpoint::saved_in_run(&self.path)
    }

    pub fn checkpoint_path(&self, games: u64) -> PathBuf {
        checkpoint::path_in_run(&self.path, games)
    }

    pub(super) fn record_path(&self, games: u64, number: u64) -> PathBuf {
        self.path.join("games").join(format!("{games:010}-{number}.json"))
    }

    /// The games recorded with one checkpoint.
    pub fn records(&self, games: u64) -> Vec<PathBuf> {
        (1..).map(|number| self.record_path(games, number)).take_while(|path| path.exists()).collect()
    }

    pub(super) fn delete_checkpoint(&self, games: u64) -> Result<()> {
        self.records(games)
            .into_iter()
            .rev()
            .chain([self.checkpoint_path(games)])
            .try_for_each(|path| files::remove(&path))
    }

    /// Deletes checkpoints, with their games, until `keep` are left. The newest and the `spared` stay, and each time
    /// the one that leaves the smallest gap goes, so the rest stay spread over the run.
    pub(super) fn thin(&self, keep: u64, spared: &[u64]) -> Result<()> {
        let mut saved = self.checkpoints()?;
        // Far too many are halved first, since choosing each one by its gap would take too long.
        while saved.len() > 4 * (keep as usize + spared.len()) {
            let mut doomed = saved.iter().rev().skip(1).step_by(2).filter(|games| !spared.contains(games));
            doomed.try_for_each(|&games| self.delete_checkpoint(games))?;
            saved = self.checkpoints()?;
        }
        while saved.len() as u64 > keep {
            let gap = |&at: &usize| saved[at + 1] - if at == 0 { 0 } else { saved[at - 1] };
            let candidates = (0..saved.len() - 1).filter(|&at| !spared.contains(&saved[at]));
            let Some(doomed) = candidates.min_by_key(gap) else { break };
            self.delete_checkpoint(saved.remove(doomed))?;
        }
        Ok(())
    }

    /// Deletes the hidden files that a kill in the middle of a save leaves behind.
    pub(super) fn sweep_up(&self) {
        let inside = files::list(&self.path).unwrap_or_default();
        let below: Vec<_> =
            inside.iter().flat_map(|folder| files::list(folder).unwrap_or_default()).collect();
        for path in inside.iter().chain(&below) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if name.starts_with('.')
                && [".safetensors.", ".json.", ".csv.", ".toml.", ".tfevents."]
                    .iter()
                    .any(|kind| name.contains(kind))
            {
                fs::remove_file(path).ok();
            }
        }
    }
}
