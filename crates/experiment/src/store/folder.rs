//! A run's folder: where its files are. `docs/formats.md` describes it.

use std::path::{Path, PathBuf};

use tdlab_core::{Result, files};
use tdlab_net::run_files;
use tdlab_net::run_files::RUN_STATUS;

use super::measures::Measures;
use super::metrics::Metrics;

pub const CONFIG: &str = "config.toml";
pub const METRICS: &str = "metrics.csv";
pub const PROGRESS: &str = "progress.csv";
pub const RESUME: &str = "resume.safetensors";
/// Holds the measurements that others have replaced.
const EARLIER: &str = "earlier";
/// In an experiment's folder: it has a numbered folder for each time that runs had to make way for
/// others.
pub const SET_ASIDE: &str = "set-aside";
/// In an experiment's folder: it holds the configurations that tune.
pub const TUNING: &str = "tuning";
/// In an experiment's folder: its record.
pub const PLAN: &str = "plan.json";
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
        let name = path.file_name()?.to_str()?;
        name.strip_prefix(SEED_PREFIX)?.parse().ok()
    }

    /// The folder that it shares with the other seeds.
    pub fn configuration(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub(crate) fn has_config(&self) -> bool {
        self.config_path().exists()
    }

    pub(crate) fn config_path(&self) -> PathBuf {
        self.path.join(CONFIG)
    }

    pub(crate) fn status_path(&self) -> PathBuf {
        self.path.join(RUN_STATUS)
    }

    pub(crate) fn metrics_path(&self) -> PathBuf {
        self.path.join(METRICS)
    }

    pub(crate) fn progress_path(&self) -> PathBuf {
        self.path.join(PROGRESS)
    }

    pub(crate) fn resume_path(&self) -> PathBuf {
        self.path.join(RESUME)
    }

    /// Keeps measurements that are about to be replaced, with what they were made with.
    pub(crate) fn keep_earlier(&self, measures: &Measures, metrics: &Metrics) -> Result<()> {
        let folder = next_numbered(&self.path.join(EARLIER));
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

    pub(crate) fn record_path(&self, games: u64, number: u64) -> PathBuf {
        let name = format!("{games:010}-{number}.json");
        self.path.join("games").join(name)
    }

    pub fn is_checkpoint(file: &Path) -> bool {
        let extension = file.extension().unwrap_or_default();
        extension.eq_ignore_ascii_case("safetensors")
    }

    /// The checkpoint that a file is, or that played it and still lies beside it in a run's folder.
    pub fn checkpoint_behind(file: &Path) -> Option<PathBuf> {
        if Self::is_checkpoint(file) {
            return Some(file.into());
        }
        let (games, _) = file.file_stem()?.to_str()?.split_once('-')?;
        let path = run_files::path_in_run(file.parent()?.parent()?, games.parse().ok()?);
        path.exists().then_some(path)
    }

    /// The games recorded with one checkpoint.
    pub fn records(&self, games: u64) -> Vec<PathBuf> {
        let paths = (1..).map(|number| self.record_path(games, number));
        paths.take_while(|path| path.exists()).collect()
    }
}

/// The first of `parent/1`, `parent/2` and so on that does not exist.
pub fn next_numbered(parent: &Path) -> PathBuf {
    let mut folders = (1_u64..).map(|number| parent.join(number.to_string()));
    folders.find(|it| !it.exists()).expect("a number is free")
}
