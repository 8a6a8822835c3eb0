//! A run's folder: what is in it, who may write to it, and reading it back. `docs/formats.md` describes it.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use toml::Table;

use super::measures::Measures;
use super::metrics::COUNTERS;
use super::parent::Parent;
use super::settings::{Settings, nest};
use super::status::{FORMAT, State, Status};
use super::{Config, Experiment, Metrics};
use crate::error::refuse;
use crate::net::checkpoint::{self, RUN_STATUS};
use crate::{Error, Result, files};

const CONFIG: &str = "config.toml";
const METRICS: &str = "metrics.csv";
const PROGRESS: &str = "progress.csv";
const RESUME: &str = "resume.safetensors";
pub(super) const LOCK: &str = ".lock";
/// Holds the measurements that others have replaced.
const EARLIER: &str = "earlier";
const SEED_PREFIX: &str = "seed-";
/// How far below a folder runs are looked for: `checkpoints/published/NAME/tuning/CONFIGURATION/SEED` and a spare.
const SEARCH_DEPTH: usize = 7;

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

/// The runs at or below the folders, and a message for each one that cannot be read.
pub fn load_runs(folders: &[PathBuf]) -> Result<(Vec<StoredRun>, Vec<String>)> {
    let (mut runs, mut unreadable) = (Vec::new(), Vec::new());
    for folder in folders {
        let found = RunFolder::find_all(folder);
        if found.is_empty() {
            let problem = if folder.is_dir() { "no runs here" } else { "not a folder" };
            return Err(Error::in_file(
                folder,
                format!("{problem}; `tdlab run` puts its runs in checkpoints/NAME"),
            ));
        }
        for run in found {
            match run.and_then(|run| run.read()) {
                Ok(run) => runs.push(run),
                Err(error) => unreadable.push(error.to_string()),
            }
        }
    }
    if runs.is_empty() { Err(Error::Input(unreadable.join("\n"))) } else { Ok((runs, unreadable)) }
}

/// The one game that some runs are of.
pub fn game_of(runs: &[StoredRun]) -> Result<&str> {
    let game = &runs[0].config.game;
    if let Some(other) = runs.iter().find(|run| run.config.game != *game) {
        refuse!("these are runs of both {game} and {}; name the folders of one game", other.config.game);
    }
    Ok(game)
}

impl StoredRun {
    /// What decides its weights, but for the seed. Runs of one identity are seeds of one configuration.
    pub fn identity(&self) -> Settings {
        let mut identity = self.config.training();
        if let Some(parent) = &self.status.parent {
            identity.insert("start_from".into(), parent.lineage.clone().into());
        }
        identity
    }

    /// Refuses files that belong to different runs.
    pub(super) fn check_agreement(&self) -> Result<()> {
        let (status, path) = (&self.status, &self.folder.path);
        let Some(key) = &status.key else { return Ok(()) };
        if *key != self.config.run_key(self.seed, status.parent.as_ref()) {
            return Err(Error::in_file(
                &path.join(CONFIG),
                "damaged: this run was trained with other settings or another seed",
            ));
        }
        let plies = self.metrics.get(status.progress.games, "plies");
        if !status.has_failed() && plies.is_some_and(|plies| plies as u64 != status.progress.plies) {
            return Err(Error::in_file(&path.join(METRICS), "damaged: these are the metrics of another run"));
        }
        Ok(())
    }

    /// The games after which it should have its newest checkpoint.
    pub(super) fn newest_on_record(&self) -> Option<u64> {
        let last = (self.status.state == State::Finished).then_some(self.status.progress.games);
        last.or(self.status.checkpoint.as_ref().map(|newest| newest.games))
    }

    /// Writes the configuration with every default filled in, as an experiment file of this one run.
    pub(super) fn save_config(&self) -> Result<()> {
        let mut config = self.config.clone();
        config.learner.final_alpha.get_or_insert(self.config.learner.alpha);
        config.evaluation.final_games.get_or_insert(self.config.evaluation.games);
        let mut table = Table::from_iter([
            ("name".into(), self.experiment.clone().into()),
            ("seeds".into(), vec![self.seed as i64].into()),
        ]);
        table.extend(nest(&config.settings()));
        files::save(&self.folder.path.join(CONFIG), table.to_string())
    }

    pub(super) fn save_status(&self) -> Result<()> {
        files::save_json(&self.folder.status_path(), &Status { format: FORMAT, ..self.status.clone() })
    }

    /// Rewrites the metrics, and the copy of their counters from which lost rows can be made again.
    pub(super) fn save_metrics(&self) -> Result<()> {
        self.metrics.only(COUNTERS.map(String::from).into()).save(&self.folder.progress_path())?;
        self.metrics.save(&self.folder.metrics_path())
    }

    /// Adds the newest row to both files.
    pub(super) fn append_metrics(&self) -> Result<()> {
        let mut counters = Metrics::default();
        counters.set_counters(self.status.progress);
        counters.append_newest(&self.folder.progress_path())?;
        self.metrics.append_newest(&self.folder.metrics_path())
    }
}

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

    fn is_named_for_a_seed(path: &Path) -> bool {
        let seed = path.file_name().and_then(|name| name.to_str()?.strip_prefix(SEED_PREFIX));
        seed.is_some_and(|seed| seed.parse::<u64>().is_ok())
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
    pub(super) fn has_run(&self) -> Result<bool> {
        Ok(Self::are_a_runs_files(&files::list(&self.path)?))
    }

    fn are_a_runs_files(inside: &[PathBuf]) -> bool {
        let has = |name: &str| inside.iter().any(|path| path.ends_with(name));
        // Other programs write files of these names too, so it takes two, or a seed's folder.
        let own_files = [RUN_STATUS, METRICS, PROGRESS, RESUME, "checkpoints"]
            .into_iter()
            .filter(|name| has(name))
            .count();
        let is_seeds = inside.first().and_then(|path| path.parent()).is_some_and(Self::is_named_for_a_seed);
        has(RESUME) || has(RUN_STATUS) && (has(CONFIG) || has(METRICS)) || is_seeds && own_files > 0
    }

    pub(super) fn has_config(&self) -> bool {
        self.path.join(CONFIG).exists()
    }

    fn has_config_and_status(&self) -> bool {
        self.has_config() && self.status_path().exists()
    }

    /// Reads a run whose files agree, and whose metrics reach as far as its status says.
    pub fn read(&self) -> Result<StoredRun> {
        let run = self.read_as_it_is()?;
        run.check_agreement()?;
        if let Some(games) = run.newest_on_record().filter(|&games| !run.metrics.has_row(games)) {
            let problem =
                format!("damaged: it has no row for {games} games; `tdlab run` restores what it can");
            return Err(Error::in_file(&self.metrics_path(), problem));
        }
        let (played, planned) = (run.status.progress.games, run.config.games);
        if run.status.state == State::Finished && played != planned {
            let problem = format!("damaged: it says {planned} games, but the run finished after {played}");
            return Err(Error::in_file(&self.path.join(CONFIG), problem));
        }
        Ok(run)
    }

    pub(super) fn read_as_it_is(&self) -> Result<StoredRun> {
        let experiment = Experiment::load(Some(&self.path.join(CONFIG)), &[])?;
        let config = experiment.config(&Table::new())?;
        self.read_with(experiment.name, config, experiment.seeds[0])
    }

    /// Reads all but `config.toml`.
    pub(super) fn read_with(&self, experiment: String, mut config: Config, seed: u64) -> Result<StoredRun> {
        let mut status = self.read_status()?;
        if status.format == 1 {
            status.measures = Measures::new(&config.evaluation, &[config.games]);
            // The first checkpoint of a run is a copy of its parent.
            status.parent =
                config.start_from.as_ref().and_then(|_| Parent::shared(&self.checkpoint_path(0)).ok());
        }
        config.evaluation.look_ahead = status.measures.look_ahead;
        let metrics = Metrics::read(&self.metrics_path())?;
        Ok(StoredRun { folder: self.clone(), experiment, config, seed, status, metrics })
    }

    pub(super) fn read_status(&self) -> Result<Status> {
        let path = self.status_path();
        files::parse_versioned(&path, &files::read_text(&path, 1)?, FORMAT)
    }

    /// Marks an unfinished run as failed, and leaves the rest of its status as it was saved.
    pub(super) fn note_failure(&self, failed: &Status) -> Result<()> {
        let saved = self.read_status()?;
        if saved.state != State::Unfinished {
            return Ok(());
        }
        files::save_json(
            &self.status_path(),
            &Status { state: State::Failed, error: failed.error.clone(), ..saved },
        )
    }

    /// Takes the folder until the returned file is dropped or the process dies.
    pub(super) fn lock(&self) -> Result<File> {
        // Whoever asks whether the folder is busy holds its lock for an instant.
        const TRIES: u32 = 20;
        let file = lock_file(&self.path)?;
        for _ in 0..TRIES {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(5)),
                Err(TryLockError::Error(cause)) => return Err(Error::writing(&self.path.join(LOCK))(cause)),
            }
        }
        Err(Error::Failed(format!("another process is training {}", self.path.display())))
    }

    /// Whether some process, on any machine, holds the folder now.
    pub(super) fn is_busy(&self) -> bool {
        File::open(self.path.join(LOCK))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    fn status_path(&self) -> PathBuf {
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

/// The file that stands for a folder's lock. The folder is made if need be.
pub(super) fn lock_file(folder: &Path) -> Result<File> {
    fs::create_dir_all(folder).and_then(|()| File::create(folder.join(LOCK))).map_err(Error::writing(folder))
}
