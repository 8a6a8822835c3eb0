//! Where an experiment stands, from its folder alone.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use serde::Serialize;
use tdlab_core::Result;
use tdlab_core::stats::{RunScore, Scores};

use super::record::PlanRecord;
use crate::config::experiment::Stage;
use crate::measure::column::Column;
use crate::store::folder::RunFolder;
use crate::store::lock;
use crate::store::status::State;
use crate::store::stored_run::{StoredRun, no_runs_in};

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    /// Not begun, stopped part of the way, or at a rung.
    #[default]
    Waiting,
    Running,
    Finished,
    /// By successive halving.
    Dropped,
    Failed,
}

impl Standing {
    pub fn count_in(self, runs: &[RunOverview]) -> usize {
        runs.iter().filter(|run| run.standing == self).count()
    }
}

#[derive(Default)]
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

    fn fill_in(&mut self, run: StoredRun, goal: Option<u64>, metric: &Column) {
        let status = run.status;
        self.stage = status.stage;
        self.seed = Some(run.seed);
        self.games = status.progress.games;
        self.goal = goal.unwrap_or(match status.state {
            State::Paused => self.games,
            _ => run.config.games,
        });
        self.was_last_in_a_fleet = status.provenance.last().is_some_and(|made| made.fleet);
        self.seconds = status.progress.train_seconds;
        if !self.was_last_in_a_fleet {
            self.seconds += status.evaluation_seconds;
        }
        if let Some((games, _)) = run.metrics.curve("games", &metric.name).pop()
            && games > 0.0
            && status.state != State::Diverged
        {
            self.score = metric.score_at(&run.config, &run.metrics, games as u64);
        }
        self.standing = match status.state {
            State::Diverged | State::Failed => Standing::Failed,
            State::Finished if self.games >= self.goal => Standing::Finished,
            _ => Standing::Waiting,
        };
        self.state = Some(status.state);
        self.error = status.error;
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
        let mut roots = BTreeMap::new();
        roots.insert(whole.clone(), PlanRecord::read(&whole)?);
        for run in RunFolder::find_all(&whole) {
            let run = run?;
            if let Some(root) = PlanRecord::root_of(&run).filter(|root| !roots.contains_key(root)) {
                roots.insert(root.clone(), PlanRecord::read(&root)?);
            }
            found.insert(run.path.clone(), run.read());
        }
        if found.is_empty() && roots.values().all(Option::is_none) {
            return Err(no_runs_in(folder));
        }
        // Most likely they are another lab's, and to count them all as failed would mislead.
        if found.values().all(Result::is_err)
            && let Some((_, Err(error))) = found.pop_first()
        {
            return Err(error);
        }
        let readable: Vec<&StoredRun> = found.values().flatten().collect();
        let game = readable.first().map(|run| run.config.game.clone());
        let mut overview = Self {
            metric: Column::first_of(&Column::shared(&readable)),
            game: game.unwrap_or_default(),
            runs: Vec::new(),
            later_runs: 0,
            later_games: 0,
        };
        for (root, record) in &roots {
            let Some(record) = record else { continue };
            let mut planned = record.runs(root);
            planned.retain(|(.., run)| run.path.starts_with(&whole));
            for (entry, seed, run) in planned {
                let mut row = overview.row(&run, found.remove(&run.path), Some(entry.games));
                row.label = entry.label.clone();
                row.stage = entry.stage;
                row.seed = Some(seed);
                if entry.is_dropped && row.standing == Standing::Waiting && row.games >= row.goal {
                    row.standing = Standing::Dropped;
                }
                overview.runs.push(row);
            }
            if root.starts_with(&whole) {
                overview.later_runs += record.later_runs;
                if record.dead_end.is_none() {
                    overview.later_games += record.later_games;
                }
            }
        }
        // The rest are set aside, unless their experiment has no record or the folder has nothing
        // else.
        let has_no_plan = overview.runs.is_empty();
        let has_record = |root| matches!(roots.get(&root), Some(Some(_)));
        for (path, stored) in found {
            let run = RunFolder::new(path);
            if has_no_plan || !PlanRecord::root_of(&run).is_some_and(has_record) {
                overview.runs.push(overview.row(&run, Some(stored), None));
            }
        }
        let is_below = |root: &PathBuf| root.starts_with(&whole) && *root != whole;
        let spans_experiments = roots.keys().any(is_below);
        for run in &mut overview.runs {
            let below = run.folder.strip_prefix(&whole).unwrap_or(&run.folder);
            if spans_experiments {
                run.label = below.parent().unwrap_or(below).display().to_string();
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
        let configuration = folder.configuration().file_name().unwrap_or_default();
        let mut row = RunOverview {
            label: configuration.to_string_lossy().replace(',', ", "),
            folder: folder.path.clone(),
            goal: goal.unwrap_or(0),
            ..RunOverview::default()
        };
        match stored {
            None => {}
            Some(Ok(run)) => row.fill_in(run, goal, &self.metric),
            Some(Err(damage)) => {
                row.standing = Standing::Failed;
                row.error = Some(damage.to_string());
            }
        }
        if row.standing != Standing::Finished && lock::is_held(&folder.path) {
            row.standing = Standing::Running;
            row.error = None;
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
        let scores: Scores = runs.iter().map(score).collect();
        let scores = scores.counted(self.metric.worst(&self.game));
        (scores.count() > 0).then(|| scores.mean())
    }

    pub fn count(&self, standing: Standing) -> usize {
        standing.count_in(&self.runs)
    }

    /// Whether nothing more will happen unless somebody acts.
    pub fn is_over(&self) -> bool {
        // The later steps go on past a run that has diverged, but not past any other failure.
        let blocks = |run: &RunOverview| run.standing == Standing::Failed && !run.has_diverged();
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
                *seconds += run.seconds;
                *games += run.games;
            }
        }
        let seconds_for = |games: u64, configuration| {
            if games == 0 {
                return Some(0.0);
            }
            let &(seconds, played) = spent.get(&configuration).or(spent.get(&None))?;
            Some(seconds * games as f64 / played as f64)
        };
        let mut total = 0.0;
        for run in &self.runs {
            if matches!(run.standing, Standing::Waiting | Standing::Running) {
                total += seconds_for(run.goal.saturating_sub(run.games), run.folder.parent())?;
            }
        }
        total += seconds_for(self.later_games, None)?;
        Some(total / self.side_by_side() as f64)
    }
}
