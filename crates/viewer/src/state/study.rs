//! The experiment that a replay's checkpoints belong to: its answer and its curves.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::time::Instant;

use tdlab_core::Result;
use tdlab_experiment::Column;
use tdlab_experiment::overview::Overview;
use tdlab_report::{Look, Point, Report, ReportOptions, without_untrained};

use super::runs::seconds_until_next_look;
use super::{Background, RunEntry};

const UNPLAYED: &str = "The answer needs head-to-head matches, which `tdlab report` plays.";

pub struct Study {
    pub title: String,
    pub answer: String,
    pub caveats: Vec<String>,
    pub metric: Column,
    /// The strongest first.
    pub configurations: Vec<Configuration>,
    /// All that have a checkpoint, whether or not they count.
    pub runs: Vec<RunEntry>,
    is_over: bool,
}

pub struct Configuration {
    pub label: String,
    pub look: Look,
    pub score: Option<f64>,
    pub curve: Vec<Point>,
    /// Those that have a checkpoint.
    pub seeds: Vec<RunEntry>,
}

impl Study {
    /// What `tdlab report` says or, while there is more to train, what its page does. Matches can
    /// take hours, so it only looks up those that have been played.
    pub fn read(folder: &Path, game: &str) -> Result<Self> {
        let (folders, is_over) = ([folder.to_owned()], Overview::read(folder)?.is_over());
        let has_declined = Cell::new(false);
        let decline = |_, _| {
            has_declined.set(true);
            false
        };
        let whole = is_over.then(|| Report::new(&folders, &ReportOptions::default(), &decline));
        let lacks_matches = has_declined.get() && matches!(whole, Some(Err(_)));
        let report = match whole {
            Some(report) if !lacks_matches => report?,
            _ => Report::so_far(&folders, None)?,
        };
        let (runs, metric) = (RunEntry::find(folder, game)?, &report.metric);
        let curves = without_untrained(report.ranked().map(|it| it.curve(metric)).collect());
        let mut configurations = Vec::new();
        for (group, curve) in report.ranked().zip(curves) {
            let is_own =
                |entry: &&RunEntry| group.runs.iter().any(|it| it.folder == entry.run.folder);
            configurations.push(Configuration {
                label: group.label.clone(),
                look: group.look,
                score: group.latest(metric),
                curve,
                seeds: runs.iter().filter(is_own).cloned().collect(),
            });
        }
        let (mut headline, caveats) = report.headline();
        if lacks_matches {
            headline.text = UNPLAYED.into();
        }
        Ok(Self {
            title: report.title.clone(),
            answer: headline.text,
            caveats,
            metric: metric.clone(),
            configurations,
            runs,
            is_over,
        })
    }

    /// The place of the configuration that a run counts for, if it counts.
    pub fn place_of(&self, run: &RunEntry) -> Option<usize> {
        let has_it = |it: &Configuration| it.seeds.iter().any(|seed| seed.is_same_run(run));
        self.configurations.iter().position(has_it)
    }
}

/// Reads a study in the background, and again and again while it has more to train.
#[derive(Default)]
pub struct StudyReader {
    folder: Option<PathBuf>,
    pub study: Option<Study>,
    /// Also gives the seconds that it took.
    reading: Background<(Result<Study>, f32)>,
    seconds_to_wait: Option<f32>,
    is_first_reading: bool,
}

impl StudyReader {
    /// Turns to the experiment in this folder, or to none.
    pub fn turn_to(&mut self, folder: Option<PathBuf>, game: &'static str) {
        if folder != self.folder {
            *self = Self {
                folder,
                is_first_reading: true,
                ..Self::default()
            };
            self.begin(game);
        }
    }

    fn begin(&mut self, game: &'static str) {
        self.seconds_to_wait = None;
        if let Some(folder) = self.folder.clone() {
            self.reading = Background::spawn(move || {
                let clock = Instant::now();
                Ok((Study::read(&folder, game), clock.elapsed().as_secs_f32()))
            });
        }
    }

    /// Whether there is a study, or soon will be.
    pub fn is_open(&self) -> bool {
        self.study.is_some() || self.is_first_reading && self.reading.is_busy()
    }

    /// Returns whether the study has just been read.
    pub fn tick(&mut self, seconds: f32, game: &'static str) -> Result<bool> {
        self.seconds_to_wait = self.seconds_to_wait.map(|left| left - seconds);
        if self.seconds_to_wait.is_some_and(|left| left < 0.0) {
            self.begin(game);
        }
        let read = self.reading.poll()?;
        self.adopt(read)
    }

    pub fn wait(&mut self) -> Result<bool> {
        let read = self.reading.wait()?;
        self.adopt(read)
    }

    /// A running experiment moves its folders now and then, so a reading that fails is tried again.
    /// Only the first one's failure is reported.
    fn adopt(&mut self, read: Option<(Result<Study>, f32)>) -> Result<bool> {
        let Some((study, spent)) = read else {
            return Ok(false);
        };
        let is_final = study.as_ref().is_ok_and(|study| study.is_over);
        self.seconds_to_wait = (!is_final).then(|| seconds_until_next_look(spent));
        let is_first = std::mem::take(&mut self.is_first_reading);
        if study.is_err() && !is_first {
            return Ok(false);
        }
        self.study = Some(study?);
        Ok(true)
    }
}
