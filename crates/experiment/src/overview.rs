//! Where an experiment stands, from its folder alone.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use serde::Serialize;
use tdlab_core::Result;
use tdlab_core::stats::{RunScore, Scores};

use super::stored::no_runs_in;
use super::{Column, PlanRecord, RunFolder, Stage, State, StoredRun, lock};

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    /// Not begun, stopped part of the way, or at a rung.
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
    /// The newest trained checkpoint's.
    pub score: Option<f64>,
    pub error: Option<String>,
    /// Spent on training and evaluation.
    seconds: f64,
    was_last_in_a_fleet: bool,
    state: Option<State>,
}

impl RunOverview {
    pub fn has_diverged(&self) -> bool {
        self.state == Some(State::Diverged)
    }
}

pub struct Overview {
    pub metric: Column,
    /// Empty until a run has begun.
    pub game: String,
    pub runs: Vec<RunOverview>,
    /// The most that steps which are not yet decided may add.
    pub later_runs: usize,
    later_games: u64,
}

impl Overview {
    /// `folder` is an experiment's, or one above or below that.
    pub fn read(folder: &Path) -> Result<Self> {
        let whole = folder.canonicalize().map_err(|_| no_runs_in(folder))?;
        let mut found: BTreeMap<PathBuf, Result<StoredRun>> = BTreeMap::new();
        let mut roots = BTreeMap::from([(whole.clone(), PlanRecord::read(&whole)?)]);
        for run in RunFolder::find_all(&whole) {
            let run = run?;
            if let Some(root) = PlanRecord::root_of(&run).filter(|root| !roots.contains_key(root)) {
                roots.insert(root.clone(), PlanRecord::read(&root)?);
            }
            found.insert(run.path.clone(), run.read());
        }
        let records: Vec<(&PathBuf, &PlanRecord)> = roots
            .iter()
            .filter_map(|(root, record)| Some((root, record.as_ref()?)))
            .collect();
        if found.is_empty() && records.is_empty() {
            return Err(no_runs_in(folder));
        }
        // Most likely they are another lab's, and to count them all as failed would mislead.
        if found.values().all(Result::is_err)
            && let Some((_, Err(error))) = found.pop_first()
        {
            return Err(error);
        }
        let metric = Column::first_of(&Column::shared(
            &found.values().flatten().collect::<Vec<_>>(),
        ));

        let game = found
            .values()
            .flatten()
            .next()
            .map(|run| run.config.game.clone())
            .unwrap_or_default();
        let mut overview = Self {
            metric,
            game,
            runs: Vec::new(),
            later_runs: 0,
            later_games: 0,
        };
        for &(root, record) in &records {
            for (entry, seed, run) in record
                .runs(root)
                .into_iter()
                .filter(|(.., run)| run.path.starts_with(&whole))
            {
                let mut row = overview.row(&run, found.remove(&run.path), Some(entry.games));
                (row.label, row.stage, row.seed) = (entry.label.clone(), entry.stage, Some(seed));
                if entry.is_dropped && row.standing == Standing::Waiting && row.games >= entry.games
                {
                    row.standing = Standing::Dropped;
                }
                overview.runs.push(row);
            }
            if root.starts_with(&whole) {
                overview.later_runs += record.later_runs;
                overview.later_games += if record.dead_end.is_some() {
                    0
                } else {
                    record.later_games
                };
            }
        }
        // The rest are set aside, unless their experiment has no record or the folder has nothing
        // else.
        let has_no_plan = overview.runs.is_empty();
        for (path, stored) in found {
            let run = RunFolder::new(path);
            if has_no_plan
                || PlanRecord::root_of(&run)
                    .is_none_or(|root| roots.get(&root).is_none_or(Option::is_none))
            {
                overview.runs.push(overview.row(&run, Some(stored), None));
            }
        }
        let spans_experiments = roots
            .keys()
            .any(|root| root.starts_with(&whole) && *root != whole);
        for run in &mut overview.runs {
            let below = run
                .folder
                .strip_prefix(&whole)
                .unwrap_or(&run.folder)
                .to_owned();
            if spans_experiments {
                run.label = below.parent().unwrap_or(&below).display().to_string();
            }
            run.folder = folder.join(below);
        }
        Ok(overview)
    }

    fn row(
        &self,
        folder: &RunFolder,
        stored: Option<Result<StoredRun>>,
        goal: Option<u64>,
    ) -> RunOverview {
        let configuration = folder
            .path
            .parent()
            .and_then(Path::file_name)
            .unwrap_or_default();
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
            was_last_in_a_fleet: false,
            state: None,
        };
        match stored {
            None => {}
            Some(Err(damage)) => {
                (row.standing, row.error) = (Standing::Failed, Some(damage.to_string()))
            }
            Some(Ok(StoredRun {
                status,
                config,
                seed,
                metrics,
                ..
            })) => {
                (row.stage, row.seed, row.games) =
                    (status.stage, Some(seed), status.progress.games);
                row.goal = goal.unwrap_or(if status.state == State::Paused {
                    row.games
                } else {
                    config.games
                });
                row.was_last_in_a_fleet = status.provenance.last().is_some_and(|made| made.fleet);
                let measuring = if row.was_last_in_a_fleet {
                    0.0
                } else {
                    status.evaluation_seconds
                };
                row.seconds = status.progress.train_seconds + measuring;
                let newest = metrics
                    .curve("games", &self.metric.name)
                    .pop()
                    .filter(|&(games, _)| games > 0.0);
                row.score = newest
                    .and_then(|(games, _)| self.metric.score_at(&config, &metrics, games as u64))
                    .filter(|_| status.state != State::Diverged);
                row.standing = match status.state {
                    State::Diverged | State::Failed => Standing::Failed,
                    State::Finished if row.games >= row.goal => Standing::Finished,
                    _ => Standing::Waiting,
                };
                (row.state, row.error) = (Some(status.state), status.error);
            }
        }
        if row.standing != Standing::Finished && lock::is_held(&folder.path) {
            (row.standing, row.error) = (Standing::Running, None);
        }
        row
    }

    /// The mean of one configuration's newest scores, with diverged runs counted as a report counts
    /// them.
    pub fn latest(&self, runs: &[RunOverview]) -> Option<f64> {
        let score = |run: &RunOverview| match run.score {
            _ if run.has_diverged() => RunScore::Diverged,
            Some(score) if run.standing != Standing::Failed => RunScore::Measured(score),
            _ => RunScore::Unknown,
        };
        let scores = runs
            .iter()
            .map(score)
            .collect::<Scores>()
            .counted(self.metric.worst(&self.game));
        (scores.count() > 0).then(|| scores.mean())
    }

    pub fn count(&self, standing: Standing) -> usize {
        self.runs
            .iter()
            .filter(|run| run.standing == standing)
            .count()
    }

    /// Whether nothing more will happen unless somebody acts.
    pub fn is_over(&self) -> bool {
        // The later steps go on past a run that has diverged, but not past any other failure.
        let blocks = |run: &RunOverview| {
            run.standing == Standing::Failed && run.state != Some(State::Diverged)
        };
        let has_work = |run: &RunOverview| match run.standing {
            Standing::Waiting => run.state != Some(State::Paused) || run.games < run.goal,
            other => other == Standing::Running,
        };
        !self.runs.iter().any(has_work) && (self.later_games == 0 || self.runs.iter().any(blocks))
    }

    /// How many runs go side by side now or, if none does, how many a fleet would carry on.
    pub fn side_by_side(&self) -> usize {
        let was_in_fleet =
            |run: &&RunOverview| run.standing == Standing::Waiting && run.was_last_in_a_fleet;
        match self.count(Standing::Running) {
            0 => self.runs.iter().filter(was_in_fleet).count().max(1),
            running => running,
        }
    }

    /// With that many runs side by side, each at the pace of its configuration so far. `None` until
    /// some run has shown its pace.
    pub fn seconds_left(&self) -> Option<f64> {
        let mut spent: HashMap<Option<&Path>, (f64, u64)> = HashMap::new();
        for run in self.runs.iter().filter(|run| run.games > 0) {
            for configuration in [None, run.folder.parent()] {
                let (seconds, games) = spent.entry(configuration).or_default();
                (*seconds, *games) = (*seconds + run.seconds, *games + run.games);
            }
        }
        let seconds_for =
            |games: u64, configuration| match spent.get(&configuration).or(spent.get(&None)) {
                _ if games == 0 => Some(0.0),
                pace => pace.map(|&(seconds, played)| seconds * games as f64 / played as f64),
            };
        let unfinished = self
            .runs
            .iter()
            .filter(|run| matches!(run.standing, Standing::Waiting | Standing::Running));
        let left = unfinished
            .map(|run| seconds_for(run.goal.saturating_sub(run.games), run.folder.parent()));
        let total: f64 = left
            .chain([seconds_for(self.later_games, None)])
            .sum::<Option<f64>>()?;
        Some(total / self.side_by_side() as f64)
    }
}
