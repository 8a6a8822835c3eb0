//! A run's folder: where its files are. `docs/formats.md` describes it.

use std::path::{Path, PathBuf};

use tdlab_core::{Result, files};
use tdlab_net::run_files;
use tdlab_net::run_files::RUN_STATUS;

use super::Metrics;
use super::measures::Measures;

pub(super) const CONFIG: &str = "config.toml";
pub(super) const METRICS: &str = "metrics.csv";
pub(super) const PROGRESS: &str = "progress.csv";
pub(super) const RESUME: &str = "resume.safetensors";
/// Holds the measurements that others have replaced.
const EARLIER: &str = "earlier";
/// In an experiment's folder: it has a numbered folder for each time that runs had to make way for
/// others.
pub(super) const SET_ASIDE: &str = "set-aside";
const SEED_PREFIX: &str = "seed-";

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
        path.file_name()?
            .to_str()?
            .strip_prefix(SEED_PREFIX)?
            .parse()
            .ok()
    }

    /// The folder that it shares with the other seeds.
    pub fn configuration(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub(super) fn has_config(&self) -> bool {
        self.config_path().exists()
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
    pub(super) fn keep_earlier(&self, measures: &Measures, metrics: &Metrics) -> Result<()> {
        let mut folders = (1..).map(|number| self.path.join(EARLIER).join(u64::to_string(&number)));
        let folder = folders
            .find(|folder| !folder.exists())
            .expect("some number is free");
        metrics.save(&folder.join("measurements.csv"))?;
        files::save_json(&folder.join("measures.json"), measures)
    }

    /// The numbers of games at which there are checkpoints, in order.
    pub fn checkpoints(&self) -> Result<Vec<u64>> {
        run_files::saved_in_run(&self.path)
    }

    pub fn checkpoint_path(&self, games: u64) -> PathBuf {
        run_files::path_in_run(&self.path, games)
    }

    pub(super) fn record_path(&self, games: u64, number: u64) -> PathBuf {
        self.path
            .join("games")
            .join(format!("{games:010}-{number}.json"))
    }

    /// The games recorded with one checkpoint.
    pub fn records(&self, games: u64) -> Vec<PathBuf> {
        (1..)
            .map(|number| self.record_path(games, number))
            .take_while(|path| path.exists())
            .collect()
    }
}
