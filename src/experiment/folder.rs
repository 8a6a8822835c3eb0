//! A run's folder: what is in it, who may write to it, and reading it back. `docs/formats.md` describes it.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize, de::IgnoredAny};
use toml::Table;

use super::settings::{differing_keys, nest, plain};
use super::{Config, Experiment, Metrics, PlannedRun, Stage};
use crate::error::refuse;
use crate::net::{TensorFile, checkpoint};
use crate::{Error, Result, files};

const FORMAT: u32 = 1;
const CONFIG: &str = "config.toml";
const STATUS: &str = "status.json";
const METRICS: &str = "metrics.csv";
/// How far below a folder runs are looked for: `checkpoints/published/NAME/tuning/CONFIGURATION/SEED` and a spare.
const SEARCH_DEPTH: usize = 7;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// Under way, stopped or killed. The same command carries on.
    #[default]
    Unfinished,
    Finished,
    /// Its weights stopped being finite.
    Diverged,
    /// Anything else went wrong, such as a full disk.
    Failed,
}

/// How far a run has come, and what that took.
#[derive(Clone, Copy, PartialEq, Debug, Default, Serialize, Deserialize)]
pub struct Progress {
    pub games: u64,
    pub plies: u64,
    /// Elapsed, less evaluation and saving.
    pub train_seconds: f64,
    /// The processor's time over the same spans; elapsed time for a GPU.
    pub cpu_seconds: f64,
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Status {
    format: u32,
    pub stage: Stage,
    pub state: State,
    #[serde(flatten)]
    pub progress: Progress,
    pub error: Option<String>,
    /// One entry for each build and device that has trained the run.
    pub provenance: Vec<Provenance>,
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Provenance {
    pub version: String,
    pub commit: String,
    pub device: String,
    pub hardware: String,
}

impl Status {
    pub(super) fn new(stage: Stage) -> Self {
        Self {
            format: FORMAT,
            stage,
            state: State::Unfinished,
            progress: Progress::default(),
            error: None,
            provenance: Vec::new(),
        }
    }
}

/// A run as its folder holds it.
#[derive(Clone)]
pub struct StoredRun {
    pub folder: RunFolder,
    pub experiment: String,
    pub config: Config,
    pub seed: u64,
    pub status: Status,
    pub metrics: Metrics,
}

#[derive(Clone, PartialEq, Debug)]
pub struct RunFolder {
    pub path: PathBuf,
}

impl RunFolder {
    pub fn new(path: PathBuf) -> Self {
        Self { path }
    }

    /// The run folders at or below `path`.
    pub fn find_all(path: &Path) -> Vec<Self> {
        let mut level = vec![path.to_owned()];
        let mut found = Vec::new();
        for _ in 0..SEARCH_DEPTH {
            let (runs, others): (Vec<_>, Vec<_>) = level.into_iter().map(Self::new).partition(Self::has_run);
            found.extend(runs);
            level = others
                .iter()
                .flat_map(|other| files::list(&other.path))
                .filter(|path| path.is_dir())
                .collect();
        }
        found
    }

    fn has_run(&self) -> bool {
        self.path.join(CONFIG).is_file() && self.path.join(STATUS).is_file()
    }

    pub fn read(&self) -> Result<StoredRun> {
        let status_path = self.path.join(STATUS);
        let status = files::parse_versioned(&status_path, &files::read_text(&status_path, 1)?, FORMAT)?;
        let (experiment, config) = self.read_config()?;
        let metrics_path = self.path.join(METRICS);
        let metrics = if metrics_path.exists() { Metrics::read(&metrics_path)? } else { Metrics::default() };
        Ok(StoredRun {
            folder: self.clone(),
            seed: experiment.seeds[0],
            experiment: experiment.name,
            config,
            status,
            metrics,
        })
    }

    fn read_config(&self) -> Result<(Experiment, Config)> {
        let experiment = Experiment::load(Some(&self.path.join(CONFIG)), &[])?;
        let config = experiment.config(&Table::new())?;
        Ok((experiment, config))
    }

    /// Refuses to put `config` where another configuration has run.
    pub(super) fn check_holds(&self, config: &Config) -> Result<()> {
        if !self.path.join(CONFIG).exists() {
            return Ok(());
        }
        let (stored, asked) = (self.read_config()?.1.identity(), config.identity());
        let describe = |key: &String| {
            format!("\n  {key}: {} there, {} now", plain(stored.get(key)), plain(asked.get(key)))
        };
        let changes: String = differing_keys(&[&stored, &asked]).iter().map(describe).collect();
        if !changes.is_empty() {
            let path = self.path.display();
            refuse!(
                "{path} holds a run of another configuration:{changes}\nUse another name (--set name=NEW) or another --out."
            );
        }
        Ok(())
    }

    /// Refuses a run that could not carry on from what is here.
    pub(super) fn check_sound(&self) -> Result<()> {
        let check = || {
            if self.has_run() {
                self.read()?;
            }
            // The file goes when the run finishes, perhaps in another process and at this very moment.
            let resume = self.resume_path();
            TensorFile::open(&resume).map_or(Ok(()), |file| file.header::<IgnoredAny>().map(drop))
        };
        check().map_err(|cause| {
            Error::Input(format!(
                "{cause}\nRestore it, or delete {} to train that run again.",
                self.path.display()
            ))
        })
    }

    /// Takes the folder until the returned file is dropped or the process dies.
    pub(super) fn lock(&self) -> Result<File> {
        let path = self.path.join(".lock");
        let file = fs::create_dir_all(&self.path)
            .and_then(|()| File::create(&path))
            .map_err(Error::writing(&self.path))?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => {
                Err(Error::Failed(format!("another process is training {}", self.path.display())))
            }
            Err(TryLockError::Error(cause)) => Err(Error::writing(&path)(cause)),
        }
    }

    /// The status of the run that is here, or a new one.
    pub(super) fn open(&self, run: &PlannedRun) -> Result<(Status, Metrics)> {
        self.check_holds(&run.config)?;
        if self.has_run() {
            return self.read().map(|stored| (stored.status, stored.metrics));
        }
        Ok((Status::new(run.stage), Metrics::default()))
    }

    /// Writes the configuration with every default filled in, as an experiment file of this one run.
    pub(super) fn save_config(&self, run: &PlannedRun) -> Result<()> {
        let mut config = run.config.clone();
        config.learner.final_alpha.get_or_insert(run.config.learner.alpha);
        config.evaluation.final_games.get_or_insert(run.config.evaluation.games);
        let mut table = Table::from_iter([
            ("name".into(), run.experiment.clone().into()),
            ("seeds".into(), vec![run.seed as i64].into()),
        ]);
        table.extend(nest(&config.settings()));
        files::save(&self.path.join(CONFIG), table.to_string())
    }

    pub(super) fn save_status(&self, status: &Status) -> Result<()> {
        files::save_json(&self.path.join(STATUS), status)
    }

    pub(super) fn save_metrics(&self, metrics: &Metrics) -> Result<()> {
        metrics.save(&self.path.join(METRICS))
    }

    pub(super) fn resume_path(&self) -> PathBuf {
        self.path.join("resume.safetensors")
    }

    /// The numbers of games at which there are checkpoints, in order.
    pub fn checkpoints(&self) -> Vec<u64> {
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

    /// Deletes checkpoints, with their games, until `keep` are left. The newest stays, and each time the one that
    /// leaves the smallest gap goes, so the rest stay spread over the run.
    pub(super) fn thin(&self, keep: u64) -> Result<()> {
        let mut saved = self.checkpoints();
        while saved.len() as u64 > keep {
            let gap = |&at: &usize| saved[at + 1] - if at == 0 { 0 } else { saved[at - 1] };
            let games = saved.remove((0..saved.len() - 1).min_by_key(gap).unwrap_or(0));
            for path in self.records(games).into_iter().rev().chain([self.checkpoint_path(games)]) {
                fs::remove_file(&path).map_err(Error::writing(&path))?;
            }
        }
        Ok(())
    }

    /// Deletes the hidden files that a kill in the middle of a save leaves behind.
    pub(super) fn sweep_up(&self) {
        let inside = files::list(&self.path);
        let below: Vec<_> = inside.iter().flat_map(|folder| files::list(folder)).collect();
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
