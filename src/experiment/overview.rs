//! Where an experiment stands, from its folder alone.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Metric, Record, RunFolder, Stage, State, StoredRun};
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    /// Not begun, or stopped part of the way.
    Waiting,
    Running,
    Finished,
    /// By successive halving.
    Dropped,
    Failed,
}

pub struct RunOverview {
    pub label: String,
    pub stage: Stage,
    pub seed: Option<u64>,
    pub folder: PathBuf,
    pub standing: Standing,
    pub games: u64,
    /// How far it is to train, as things stand.
    pub goal: u64,
    /// The newest checkpoint's.
    pub score: Option<f64>,
    pub error: Option<String>,
    /// Spent on training and evaluation.
    seconds: f64,
}

pub struct Overview {
    pub metric: Metric,
    pub runs: Vec<RunOverview>,
    /// The most that steps which are not yet decided may add.
    pub later_runs: usize,
    later_games: u64,
}

impl Overview {
    /// `folder` is an experiment's, or one above or below that.
    pub fn read(folder: &Path) -> Result<Self> {
        let whole = folder.canonicalize().map_err(|cause| Error::in_file(folder, cause))?;
        let mut found: BTreeMap<PathBuf, Result<StoredRun>> = BTreeMap::new();
        let mut roots = BTreeMap::from([(whole.clone(), Record::read(&whole)?)]);
        for run in RunFolder::find_all(&whole) {
            let run = run?;
            if let Some(root) = Record::root_of(&run).filter(|root| !roots.contains_key(root)) {
                roots.insert(root.clone(), Record::read(&root)?);
            }
            found.insert(run.path.clone(), run.read());
        }
        let records: Vec<(&PathBuf, &Record)> =
            roots.iter().filter_map(|(root, record)| Some((root, record.as_ref()?))).collect();
        if found.is_empty() && records.is_empty() {
            return Err(Error::in_file(
                folder,
                "no runs here; `tdlab run` puts its runs in checkpoints/NAME",
            ));
        }
        let metric = Metric::first_of(&Metric::shared(&found.values().flatten().collect::<Vec<_>>()));

        let mut overview = Self { metric, runs: Vec::new(), later_runs: 0, later_games: 0 };
        for &(root, record) in &records {
            for (entry, seed, run) in
                record.runs(root).into_iter().filter(|(.., run)| run.path.starts_with(&whole))
            {
                let mut row = overview.row(&run, found.remove(&run.path), Some(entry.games));
                (row.label, row.stage, row.seed) = (entry.label.clone(), entry.stage, Some(seed));
                if entry.is_dropped && row.standing == Standing::Finished {
                    row.standing = Standing::Dropped;
                }
                overview.runs.push(row);
            }
            if root.starts_with(&whole) {
                overview.later_runs += record.later_runs;
                overview.later_games += record.later_games;
            }
        }
        // These are from an older folder, or from an earlier form of the experiment.
        for (path, stored) in found {
            overview.runs.push(overview.row(&RunFolder::new(path), Some(stored), None));
        }
        for run in &mut overview.runs {
            run.folder = folder.join(run.folder.strip_prefix(&whole).unwrap_or(&run.folder));
        }
        Ok(overview)
    }

    fn row(&self, folder: &RunFolder, stored: Option<Result<StoredRun>>, goal: Option<u64>) -> RunOverview {
        let configuration = folder.path.parent().and_then(Path::file_name).unwrap_or_default();
        let mut row = RunOverview {
            label: configuration.to_string_lossy().replace(',', ", "),
            stage: Stage::Final,
            seed: None,
            folder: folder.path.clone(),
            standing: Standing::Waiting,
            games: 0,
            goal: goal.unwrap_or(0),
            score: None,
            error: None,
            seconds: 0.0,
        };
        match stored {
            None => {}
            Some(Err(damage)) => (row.standing, row.error) = (Standing::Failed, Some(damage.to_string())),
            Some(Ok(StoredRun { status, config, seed, metrics, .. })) => {
                (row.stage, row.seed, row.games) = (status.stage, Some(seed), status.progress.games);
                row.goal =
                    goal.unwrap_or(if status.state == State::Paused { row.games } else { config.games });
                row.seconds = status.progress.train_seconds + status.evaluation_seconds;
                let newest = metrics.curve("games", &self.metric.name).pop();
                row.score = newest.map(|(_, score)| score).filter(|_| status.state != State::Diverged);
                row.standing = match status.state {
                    State::Diverged | State::Failed => Standing::Failed,
                    State::Finished | State::Paused if row.games >= row.goal => Standing::Finished,
                    _ => Standing::Waiting,
                };
                row.error = status.error;
            }
        }
        if row.standing != Standing::Finished && folder.is_busy() {
            (row.standing, row.error) = (Standing::Running, None);
        }
        row
    }

    pub fn count(&self, standing: Standing) -> usize {
        self.runs.iter().filter(|run| run.standing == standing).count()
    }

    /// Whether nothing more will happen unless somebody acts.
    pub fn is_over(&self) -> bool {
        let is_blocked = self.count(Standing::Failed) > 0;
        self.count(Standing::Waiting) + self.count(Standing::Running) == 0
            && (self.later_games == 0 || is_blocked)
    }

    /// With as many runs side by side as there are now, each at the pace of its configuration so far. `None` until
    /// some run has shown its pace.
    pub fn seconds_left(&self) -> Option<f64> {
        let mut spent: HashMap<Option<&Path>, (f64, u64)> = HashMap::new();
        for run in self.runs.iter().filter(|run| run.games > 0) {
            for configuration in [None, run.folder.parent()] {
                let (seconds, games) = spent.entry(configuration).or_default();
                (*seconds, *games) = (*seconds + run.seconds, *games + run.games);
            }
        }
        let seconds_for = |games: u64, configuration| match spent.get(&configuration).or(spent.get(&None)) {
            _ if games == 0 => Some(0.0),
            pace => pace.map(|&(seconds, played)| seconds * games as f64 / played as f64),
        };
        let unfinished =
            self.runs.iter().filter(|run| matches!(run.standing, Standing::Waiting | Standing::Running));
        let left = unfinished.map(|run| seconds_for(run.goal.saturating_sub(run.games), run.folder.parent()));
        let total: f64 = left.chain([seconds_for(self.later_games, None)]).sum::<Option<f64>>()?;
        Some(total / self.count(Standing::Running).max(1) as f64)
    }
}
