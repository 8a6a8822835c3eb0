//! Runs that differ only in their seed, and short names for such groups.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use toml::Value;

use crate::experiment::{Metric, RunFolder, Settings, State, StoredRun, differing_keys, label};
use crate::stats::Sample;
use crate::{Error, Result};

/// With more differences than this, a label names only enough of them to be unique.
pub(super) const LABEL_KEYS: usize = 3;

/// The runs below the folders, and a message for each one that cannot be read.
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
            run.read().map_or_else(|error| unreadable.push(error.to_string()), |run| runs.push(run));
        }
    }
    if runs.is_empty() { Err(Error::Input(unreadable.join("\n"))) } else { Ok((runs, unreadable)) }
}

pub struct Group {
    pub label: String,
    pub settings: Settings,
    /// In order of seed.
    pub runs: Vec<StoredRun>,
}

impl Group {
    /// Groups are told apart by their stored configurations, never by folder names.
    pub fn all(mut runs: Vec<StoredRun>) -> Vec<Self> {
        runs.sort_by_key(|run| (run.seed, std::cmp::Reverse(run.status.progress.games)));
        let mut by_identity: HashMap<String, Self> = HashMap::new();
        for run in runs {
            let settings = run.config.identity();
            let group = by_identity.entry(settings.to_string()).or_insert(Self {
                label: String::new(),
                settings,
                runs: Vec::new(),
            });
            // The same seed of the same configuration is the same run, and would narrow the intervals falsely.
            if group.runs.last().is_none_or(|last| last.seed != run.seed) {
                group.runs.push(run);
            }
        }
        let mut groups: Vec<Self> = by_identity.into_values().collect();
        groups.sort_by_cached_key(|group| group.settings.to_string());
        let keys = Self::differences(&groups);
        let by_key = |a: &Self, b: &Self, key: &String| compare(a.settings.get(key), b.settings.get(key));
        groups.sort_by(|a, b| keys.iter().fold(Ordering::Equal, |order, key| order.then(by_key(a, b, key))));
        name(&mut groups, keys);
        groups
    }

    /// The keys that tell the groups apart. Those of the evaluation count only if they are needed for that.
    pub(super) fn differences(groups: &[Self]) -> Vec<String> {
        let mut keys = differing_keys(&groups.iter().map(|group| &group.settings).collect::<Vec<_>>());
        keys.sort_by_key(|key| !key.starts_with("network.") && !key.starts_with("learner."));
        let training: Vec<String> =
            keys.iter().filter(|key| !key.starts_with("evaluation.")).cloned().collect();
        if distinct(groups, |group| label(&group.settings, &training)) == groups.len() {
            training
        } else {
            keys
        }
    }

    pub fn count(&self, state: State) -> usize {
        self.runs.iter().filter(|run| run.status.state == state).count()
    }

    pub(super) fn failures(&self) -> usize {
        self.count(State::Diverged) + self.count(State::Failed)
    }

    pub(super) fn finished(&self) -> impl Iterator<Item = &StoredRun> {
        self.runs.iter().filter(|run| run.status.state == State::Finished)
    }

    /// The runs that curves show: not those that diverged, unless all did.
    pub(super) fn healthy(&self) -> impl Iterator<Item = &StoredRun> {
        let all_diverged = self.count(State::Diverged) == self.runs.len();
        self.runs.iter().filter(move |run| all_diverged || run.status.state != State::Diverged)
    }

    /// One score for each finished run: its last checkpoint's.
    pub(super) fn final_scores(&self, metric: &Metric) -> Sample {
        self.finished().filter_map(|run| run.metrics.last(&metric.name)).collect()
    }

    /// The mean final score or, before any run has finished, the mean of the newest scores.
    pub fn latest(&self, metric: &Metric) -> Option<f64> {
        let so_far = self.healthy().filter_map(|run| run.metrics.last(&metric.name)).collect();
        [self.final_scores(metric), so_far].iter().find(|scores| scores.count() > 0).map(Sample::mean)
    }
}

fn distinct(groups: &[Group], name: impl Fn(&Group) -> String) -> usize {
    groups.iter().map(name).collect::<HashSet<_>>().len()
}

fn name(groups: &mut [Group], keys: Vec<String>) {
    let experiment = |group: &Group| group.runs[0].experiment.clone();
    let with_experiment = keys.is_empty() || keys.len() > LABEL_KEYS && distinct(groups, experiment) > 1;
    let full_label = |group: &Group, keys: &[String]| {
        let parts =
            with_experiment.then(|| experiment(group)).into_iter().chain([label(&group.settings, keys)]);
        parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
    };
    let mut named = Vec::new();
    for key in &keys {
        let before = distinct(groups, |group| full_label(group, &named));
        named.push(key.clone());
        if keys.len() > LABEL_KEYS && distinct(groups, |group| full_label(group, &named)) == before {
            named.pop();
        }
    }
    groups.iter_mut().for_each(|group| group.label = full_label(group, &named));
}

/// Numbers by size, and before everything else.
pub(super) fn compare(a: Option<&Value>, b: Option<&Value>) -> Ordering {
    let number = |value: Option<&Value>| {
        value.and_then(|v| v.as_float().or(v.as_integer().map(|n| n as f64))).unwrap_or(f64::MAX)
    };
    number(a).total_cmp(&number(b)).then_with(|| a.map(Value::to_string).cmp(&b.map(Value::to_string)))
}
