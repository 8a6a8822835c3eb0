//! The runs that there are to watch, and a place among the checkpoints of one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use tdlab_core::{Error, Result};
use tdlab_experiment::{Column, PlanRecord, RunFolder, Stage, StoredRun, load_runs};
use tdlab_report::{Group, Seed, most_typical_first, thousands};

use super::Background;

const LEAST_SECONDS_BETWEEN_LOOKS: f32 = 2.0;
/// A large experiment is looked at less often, so that it takes this share of a core at most.
const SHARE_SPENT_LOOKING: f32 = 0.05;

/// After a look that took so many seconds.
pub fn seconds_until_next_look(spent: f32) -> f32 {
    LEAST_SECONDS_BETWEEN_LOOKS.max(spent / SHARE_SPENT_LOOKING)
}

#[derive(Clone)]
pub struct RunEntry {
    /// Its experiment and configuration.
    pub group: String,
    /// How many seeds of that were found, with or without a checkpoint, and their mean score.
    pub seeds: usize,
    pub groups_score: Option<f64>,
    pub run: StoredRun,
    /// Its folder, and its experiment's, with every link resolved.
    real_path: PathBuf,
    pub study: PathBuf,
    /// Whether its experiment's answer rests on it.
    pub counts: bool,
    /// What its experiment's file calls its configuration, if anything.
    own_label: Option<String>,
    pub metric: Column,
    /// The games behind each checkpoint. There is at least one.
    pub checkpoints: Vec<u64>,
}

impl RunEntry {
    /// The runs at or below `folder` that have a checkpoint. Within an experiment the best
    /// configuration leads.
    pub fn find(folder: &Path, game: &str) -> Result<Vec<Self>> {
        let (mut runs, _) = load_runs(&[folder.to_owned()])?;
        runs.retain(|run| run.config.game == game);
        let mut shelves: BTreeMap<_, Vec<StoredRun>> = BTreeMap::new();
        for run in runs {
            let shelf = (
                run.experiment.clone(),
                study_of(&run, folder),
                run.status.stage == Stage::Tuning,
            );
            shelves.entry(shelf).or_default().push(run);
        }
        let mut entries = Vec::new();
        for ((_, study, _), runs) in shelves {
            let record = PlanRecord::read(&study).ok().flatten();
            // As the report does, so that both have the same leaders.
            let strengths = Column::shared(&Vec::from_iter(&runs));
            let deciding = record.as_ref().and_then(|it| it.until()?.metric.as_deref());
            let metric =
                Column::choose(deciding, &strengths).unwrap_or(Column::first_of(&strengths));
            let mut groups = Group::all(runs);
            let merit = |group: &Group| {
                let score = group.latest(&metric);
                score.map_or(f64::MIN, |score| metric.sign() * score)
            };
            groups.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
            let of_group = |group| Self::of_group(group, &metric, &study, record.as_ref());
            let mut shelf = Vec::from_iter(groups.into_iter().flat_map(of_group));
            shelf.sort_by_key(|entry| !entry.counts);
            entries.extend(shelf);
        }
        if entries.is_empty() {
            let problem = format!("no run here has a {game} checkpoint");
            return Err(Error::in_file(folder, problem));
        }
        Ok(entries)
    }

    fn of_group(
        group: Group,
        metric: &Column,
        study: &Path,
        record: Option<&PlanRecord>,
    ) -> Vec<Self> {
        let (seeds, groups_score) = (group.runs.len(), group.latest(metric));
        let entry = |run: StoredRun| {
            let checkpoints = run
                .folder
                .checkpoints()
                .ok()
                .filter(|all| !all.is_empty())?;
            let real_path = run.folder.path.canonicalize().ok()?;
            let mut planned = record.iter().flat_map(|record| &record.configurations);
            let planned = planned.find(|it| Some(&*study.join(&it.folder)) == real_path.parent());
            let own_label = planned
                .filter(|it| it.has_own_label)
                .map(|it| it.label.clone());
            let is_planned =
                |record: &PlanRecord| planned.is_some() && record.final_seeds.contains(&run.seed);
            Some(Self {
                group: group_title(&run, own_label.as_ref().unwrap_or(&group.label)),
                seeds,
                groups_score,
                counts: run.status.stage == Stage::Final && record.is_none_or(is_planned),
                run,
                real_path,
                study: study.into(),
                own_label,
                metric: metric.clone(),
                checkpoints,
            })
        };
        group.runs.into_iter().filter_map(entry).collect()
    }

    /// The run that stands for some seeds of one configuration.
    pub fn typical(seeds: &[Self]) -> &Self {
        let seed = |entry: &Self| Seed {
            checkpoints: entry.checkpoints.len(),
            score: entry.score(),
        };
        &seeds[most_typical_first(&Vec::from_iter(seeds.iter().map(seed)))[0]]
    }

    pub fn is_same_run(&self, other: &Self) -> bool {
        self.real_path == other.real_path
    }

    pub fn is_same_configuration(&self, other: &Self) -> bool {
        self.real_path.parent() == other.real_path.parent()
    }

    pub fn title(&self) -> String {
        format!("{}, seed {}", self.group, self.run.seed)
    }

    /// Its own label, or else the swept settings as its folder names them.
    pub fn settings(&self) -> Vec<String> {
        if let Some(label) = &self.own_label {
            return vec![label.clone()];
        }
        let folder = configuration_folder(&self.run);
        folder.split(',').map(String::from).collect()
    }

    pub fn score(&self) -> Option<f64> {
        self.metric.score(&self.run)
    }

    /// Its score, with what that is a score against.
    pub fn standing(&self) -> Option<String> {
        self.score().map(|score| self.describe(score))
    }

    pub fn describe(&self, score: f64) -> String {
        match self.metric.opponent() {
            Some(opponent) => format!("{} against {opponent}", self.metric.show(score)),
            None => format!("{} {}", self.metric.name, self.metric.show(score)),
        }
    }
}

/// The folder of a run's experiment. Runs that have been moved or copied elsewhere go with the
/// others in the folder that was searched.
fn study_of(run: &StoredRun, searched: &Path) -> PathBuf {
    let is_its_own = |root: &PathBuf| PlanRecord::is_in(root) || root.ends_with(&run.experiment);
    let root = PlanRecord::root_of(&run.folder).filter(is_its_own);
    root.or_else(|| searched.canonicalize().ok())
        .unwrap_or(searched.into())
}

fn configuration_folder(run: &StoredRun) -> String {
    let name = run.folder.path.parent().and_then(Path::file_name);
    name.unwrap_or_default().to_string_lossy().into_owned()
}

fn group_title(run: &StoredRun, label: &str) -> String {
    let mut title = run.experiment.clone();
    if run.status.stage == Stage::Tuning {
        title += " (tuning)";
    }
    // A configuration that is read alone differs from no other, and so has only its folder to name
    // it.
    let folder = configuration_folder(run);
    if label != run.experiment {
        title += &format!(": {label}");
    } else if folder.contains('=') {
        title += &format!(": {}", folder.replace(',', ", "));
    }
    title
}

/// One of a run's checkpoints. From the newest it goes on to those that the run adds.
#[derive(Clone)]
pub struct RunCursor {
    pub entry: RunEntry,
    pub games: u64,
    is_following: bool,
}

impl RunCursor {
    pub fn newest(entry: RunEntry) -> Self {
        Self {
            games: entry.checkpoints[entry.checkpoints.len() - 1],
            entry,
            is_following: true,
        }
    }

    /// The checkpoint of another run that is nearest to this one.
    pub fn in_run(&self, entry: &RunEntry) -> Self {
        let mut other = Self::newest(entry.clone());
        if !self.is_following {
            other.go_to(other.nearest(self.games));
        }
        other
    }

    /// Of the first trained checkpoint, unless that is the last.
    pub fn early_place(&self) -> usize {
        usize::from(self.entry.checkpoints.len() > 2)
    }

    /// The checkpoint with this file, if it lies in a run's folder.
    pub fn at_file(path: &Path, game: &str) -> Option<Self> {
        let folder = RunFolder::new(path.parent()?.parent()?.to_owned());
        let run = folder.read().ok()?;
        let entry = RunEntry::find(&run.folder.path, game).ok()?.pop()?;
        let mut all = entry.checkpoints.iter().copied();
        let games = all.find(|&games| run.folder.checkpoint_path(games) == path)?;
        Some(Self {
            entry,
            games,
            is_following: false,
        })
    }

    pub fn title(&self) -> String {
        let games = thousands(self.games);
        format!("{}, after {games} games", self.entry.title())
    }

    pub fn path(&self) -> PathBuf {
        self.entry.run.folder.checkpoint_path(self.games)
    }

    pub fn score(&self) -> Option<f64> {
        self.entry
            .run
            .metrics
            .get(self.games, &self.entry.metric.name)
    }

    /// The place among the checkpoints of the one nearest to so many games.
    pub fn nearest(&self, games: u64) -> usize {
        let all = &self.entry.checkpoints;
        let nearest = (0..all.len()).min_by_key(|&at| all[at].abs_diff(games));
        nearest.unwrap_or(0)
    }

    pub fn place(&self) -> usize {
        self.nearest(self.games)
    }

    /// Says whether that is another checkpoint.
    pub fn go_to(&mut self, place: usize) -> bool {
        let (before, last) = (self.games, self.entry.checkpoints.len() - 1);
        self.games = self.entry.checkpoints[place.min(last)];
        self.is_following = place >= last;
        self.games != before
    }

    /// Takes note of how its run stands now, but stays where it is.
    pub fn refresh(&mut self, runs: &[RunEntry]) {
        if let Some(entry) = runs.iter().find(|entry| entry.is_same_run(&self.entry)) {
            self.entry = entry.clone();
        }
    }

    pub fn is_behind(&self) -> bool {
        self.is_following && self.entry.checkpoints.last() != Some(&self.games)
    }

    /// Goes on to the newest checkpoint if it was following. A run may also have deleted this one.
    pub fn catch_up(&mut self) {
        self.go_to(if self.is_following {
            usize::MAX
        } else {
            self.place()
        });
    }
}

/// Looks at some folders again and again, since their experiments may still be running.
#[derive(Default)]
pub struct Watcher {
    folders: Vec<PathBuf>,
    /// Gives the runs, and the seconds that finding them took.
    looking: Background<(Vec<RunEntry>, f32)>,
    seconds_to_wait: f32,
}

impl Watcher {
    pub fn watch(&mut self, folder: &Path) {
        self.folders.retain(|known| known != folder);
        self.folders.insert(0, folder.to_owned());
        self.seconds_to_wait = LEAST_SECONDS_BETWEEN_LOOKS;
    }

    /// Now and then gives the runs as they stand.
    pub fn tick(&mut self, seconds: f32, game: &'static str) -> Option<Vec<RunEntry>> {
        self.seconds_to_wait -= seconds;
        if self.seconds_to_wait < 0.0 && !self.looking.is_busy() {
            let folders = self.folders.clone();
            self.looking = Background::spawn(move || {
                let started = Instant::now();
                let mut runs = Vec::new();
                for folder in &folders {
                    runs.extend(RunEntry::find(folder, game).unwrap_or_default());
                }
                Ok((runs, started.elapsed().as_secs_f32()))
            });
        }
        let (runs, spent) = self.looking.poll().ok().flatten()?;
        self.seconds_to_wait = seconds_until_next_look(spent);
        Some(runs)
    }
}
