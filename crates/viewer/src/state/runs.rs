//! The runs that there are to watch, and a place among the checkpoints of one.

use std::path::{Path, PathBuf};
use std::time::Instant;

use tdlab_core::{Error, Result};
use tdlab_experiment::{Column, RunFolder, Stage, StoredRun, load_runs};
use tdlab_report::Group;

use super::Background;

const LEAST_SECONDS_BETWEEN_LOOKS: f32 = 2.0;
/// A large experiment is looked at less often, so that it takes this share of a core at most.
const SHARE_SPENT_LOOKING: f32 = 0.05;

#[derive(Clone)]
pub struct RunEntry {
    /// Its experiment and configuration.
    pub group: String,
    /// How many seeds of that were found, with or without a checkpoint, and their mean score.
    pub seeds: usize,
    pub groups_score: Option<f64>,
    pub run: StoredRun,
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
        let shelf = |run: &StoredRun| (run.experiment.clone(), run.status.stage == Stage::Tuning);
        runs.sort_by_key(shelf);
        let mut entries = Vec::new();
        for runs in runs.chunk_by(|a, b| shelf(a) == shelf(b)) {
            let metric = Column::first_of(&Column::shared(&runs.iter().collect::<Vec<_>>()));
            let mut groups = Group::all(runs.to_vec());
            let merit = |group: &Group| {
                let score = group.latest(&metric);
                score.map_or(f64::MIN, |score| metric.sign() * score)
            };
            groups.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
            for group in groups {
                entries.extend(Self::of_group(group, &metric));
            }
        }
        if entries.is_empty() {
            let problem = format!("no run here has a {game} checkpoint");
            return Err(Error::in_file(folder, problem));
        }
        Ok(entries)
    }

    fn of_group(group: Group, metric: &Column) -> impl Iterator<Item = Self> {
        let (seeds, groups_score) = (group.runs.len(), group.latest(metric));
        group.runs.into_iter().filter_map(move |run| {
            let checkpoints = run.folder.checkpoints().ok()?;
            (!checkpoints.is_empty()).then(|| Self {
                group: group_title(&run, &group.label),
                seeds,
                groups_score,
                run,
                metric: metric.clone(),
                checkpoints,
            })
        })
    }

    /// The run that stands for some seeds of one configuration: the one with the middle score.
    pub fn typical(seeds: &[Self]) -> &Self {
        let mut ranked: Vec<&Self> = seeds.iter().collect();
        let score = |entry: &Self| entry.score().unwrap_or(f64::MIN);
        ranked.sort_by(|a, b| score(a).total_cmp(&score(b)));
        ranked[ranked.len() / 2]
    }

    pub fn title(&self) -> String {
        format!("{}, seed {}", self.group, self.run.seed)
    }

    /// The swept settings, as its folder names them.
    pub fn settings(&self) -> Vec<String> {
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

    /// The first trained checkpoint, unless that is the last.
    pub fn early(entry: RunEntry) -> Self {
        Self {
            games: entry.checkpoints[usize::from(entry.checkpoints.len() > 2)],
            entry,
            is_following: false,
        }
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

    pub fn path(&self) -> PathBuf {
        self.entry.run.folder.checkpoint_path(self.games)
    }

    pub fn curve(&self) -> Vec<(f64, f64)> {
        let RunEntry { run, metric, .. } = &self.entry;
        run.metrics.curve("games", &metric.name)
    }

    pub fn score(&self) -> Option<f64> {
        let mut points = self.curve().into_iter();
        Some(points.find(|point| point.0 == self.games as f64)?.1)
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
        let folder = &self.entry.run.folder;
        if let Some(entry) = runs.iter().find(|entry| entry.run.folder == *folder) {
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
        self.seconds_to_wait = LEAST_SECONDS_BETWEEN_LOOKS.max(spent / SHARE_SPENT_LOOKING);
        Some(runs)
    }
}
