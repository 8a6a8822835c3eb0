//! Runs that differ only in their seed, and short names for such groups.

use std::cmp::{Ordering, Reverse};
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use tdlab_core::Result;
use tdlab_core::stats::{Sample, Scores};
use tdlab_experiment::{
    CODE, Column, Death, GameKind, RunFolder, Settings, State, StoredRun, differing_keys,
    is_option, label, plain,
};
use toml::Value;

/// With more differences than this, a label names only enough of them to be unique.
const LABEL_KEYS: usize = 3;
/// The one setting of the evaluation that changes what a score means, and not just its noise.
const LOOK_AHEAD: &str = "evaluation.look_ahead";

pub struct Group {
    pub label: String,
    pub(super) labelled_keys: Vec<String>,
    pub settings: Settings,
    /// In order of seed.
    pub runs: Vec<StoredRun>,
    /// Other folders that hold one of those seeds again. Counting them would narrow the intervals
    /// falsely.
    pub(super) copies: Vec<(PathBuf, u64)>,
    /// One for each run whose network is dead, once they have been [examined](Group::examined).
    pub(super) deaths: Vec<Death>,
}

impl Group {
    /// Groups are told apart by their stored configurations, never by folder names.
    pub fn all(mut runs: Vec<StoredRun>) -> Vec<Self> {
        let is_at_home = |run: &StoredRun| RunFolder::seed_in_name(&run.folder.path).is_some();
        runs.sort_by_cached_key(|run| {
            (
                run.seed,
                Reverse(run.status.progress.games),
                !is_at_home(run),
            )
        });
        let mut by_name: HashMap<String, Self> = HashMap::new();
        for (name, run) in group_names(&runs).into_iter().zip(runs) {
            let group = by_name.entry(name).or_insert_with(|| Self {
                label: String::new(),
                labelled_keys: Vec::new(),
                settings: run.config.reported(),
                runs: Vec::new(),
                copies: Vec::new(),
                deaths: Vec::new(),
            });
            match group.runs.last().filter(|last| last.seed == run.seed) {
                None => group.runs.push(run),
                Some(last)
                    if last.folder.path.canonicalize().ok()
                        == run.folder.path.canonicalize().ok() => {}
                Some(_) => group.copies.push((run.folder.path, run.seed)),
            }
        }
        let mut named: Vec<(String, Self)> = by_name.into_iter().collect();
        named.sort_by(|a, b| a.0.cmp(&b.0));
        let mut groups: Vec<Self> = named.into_iter().map(|(_, group)| group).collect();
        name_parents_by_content(&mut groups);
        for Self { settings, runs, .. } in &mut groups {
            settings.extend(runs[0].code.clone().map(|code| (CODE.into(), code.into())));
        }
        let keys = Self::differences(&groups);
        let by_key =
            |a: &Self, b: &Self, key: &String| compare(a.settings.get(key), b.settings.get(key));
        groups.sort_by(|a, b| {
            keys.iter().fold(Ordering::Equal, |order, key| {
                order.then_with(|| by_key(a, b, key))
            })
        });
        name(&mut groups, keys);
        groups
    }

    /// [`Group::all`], having looked for dead networks.
    pub(super) fn examined(runs: Vec<StoredRun>) -> Result<Vec<Self>> {
        let mut groups = Self::all(runs);
        for group in &mut groups {
            let game = GameKind::named(&group.runs[0].config.game)?;
            group.deaths = group
                .runs
                .iter()
                .filter_map(|run| Death::of(&game, run))
                .collect();
        }
        Ok(groups)
    }

    /// The keys that differ and can change a score. The evaluation's others count only if they are
    /// needed to tell the groups apart.
    pub(super) fn differences(groups: &[Self]) -> Vec<String> {
        let mut keys = differing_keys(
            &groups
                .iter()
                .map(|group| &group.settings)
                .collect::<Vec<_>>(),
        );
        keys.sort_by_key(|key| {
            (
                !key.starts_with("network.") && !key.starts_with("learner."),
                is_option(key),
            )
        });
        let telling: Vec<String> = keys
            .iter()
            .filter(|key| !key.starts_with("evaluation.") || *key == LOOK_AHEAD)
            .cloned()
            .collect();
        if distinct(groups, |group| label(&group.settings, &telling)) == groups.len() {
            telling
        } else {
            keys
        }
    }

    /// The groups' numbers, strongest first. Those with final scores come before those that are
    /// under way, and the last are those that have diverged and so have no score.
    pub(super) fn ranking(groups: &[Self], metric: &Column) -> Vec<usize> {
        let standing = |group: &Self| {
            let rung = group
                .runs
                .iter()
                .filter(|run| run.status.state == State::Paused)
                .map(|run| run.status.progress.games)
                .max();
            let reached = if group.final_scores(metric).count() > 0 {
                u64::MAX
            } else {
                rung.unwrap_or(0)
            };
            (
                reached,
                group
                    .latest(metric)
                    .map_or(f64::MIN, |score| metric.sign() * score),
            )
        };
        let standings: Vec<(u64, f64)> = groups.iter().map(standing).collect();
        let mut order: Vec<usize> = (0..groups.len()).collect();
        let diverged = |group: usize| groups[group].scores(metric).diverged_share();
        order.sort_by(|&a, &b| {
            let by_standing = standings[b]
                .0
                .cmp(&standings[a].0)
                .then(standings[b].1.total_cmp(&standings[a].1));
            by_standing.then_with(|| diverged(a).total_cmp(&diverged(b)))
        });
        order
    }

    /// The length of its runs.
    pub(super) fn games(&self) -> u64 {
        self.runs[0].config.games
    }

    /// The finished runs' mean cost.
    pub(super) fn cpu_seconds(&self) -> Option<f64> {
        let costs: Sample = self
            .finished()
            .map(|run| run.status.progress.cpu_seconds)
            .collect();
        (costs.count() > 0).then(|| costs.mean())
    }

    pub fn was_in_a_fleet(&self) -> bool {
        self.runs.iter().any(|run| run.status.was_in_a_fleet())
    }

    /// Its cost, if that is its own. In a fleet it depends on the other runs.
    pub(super) fn own_seconds(&self) -> Option<f64> {
        self.cpu_seconds().filter(|_| !self.was_in_a_fleet())
    }

    pub fn count(&self, state: State) -> usize {
        self.runs
            .iter()
            .filter(|run| run.status.state == state)
            .count()
    }

    pub(super) fn failures(&self) -> usize {
        self.count(State::Diverged) + self.count(State::Failed)
    }

    pub(super) fn finished(&self) -> impl Iterator<Item = &StoredRun> {
        self.runs
            .iter()
            .filter(|run| run.status.state == State::Finished)
    }

    pub(super) fn scores(&self, metric: &Column) -> Scores {
        self.runs
            .iter()
            .map(|run| metric.final_score(run))
            .collect()
    }

    /// What a diverged run of it counts as.
    pub(super) fn worst(&self, metric: &Column) -> Option<f64> {
        metric.worst(&self.runs[0].config.game)
    }

    /// One score for each run that has finished or diverged; or none at all, as [`Scores::counted`]
    /// says.
    pub(super) fn final_scores(&self, metric: &Column) -> Sample {
        self.scores(metric).counted(self.worst(metric))
    }

    /// The mean final score or, before any run has finished, the mean of the newest scores.
    pub fn latest(&self, metric: &Column) -> Option<f64> {
        let so_far: Scores = self
            .runs
            .iter()
            .map(|run| metric.score_so_far(run))
            .collect();
        let samples = [
            self.final_scores(metric),
            so_far.counted(self.worst(metric)),
        ];
        samples
            .iter()
            .find(|scores| scores.count() > 0)
            .map(Sample::mean)
    }
}

/// For each run, a name that it shares with the other seeds of its configuration. An experiment
/// that sweeps how one training is measured gets a configuration for each way.
fn group_names(runs: &[StoredRun]) -> Vec<String> {
    let trained =
        |run: &StoredRun| format!("{} {}", run.identity(), run.status.measures.look_ahead);
    let names: Vec<String> = runs.iter().map(trained).collect();
    let (mut first_measured, mut swept) = (HashMap::new(), HashSet::new());
    for (name, run) in names.iter().zip(runs) {
        let evaluation = &run.config.evaluation;
        if *first_measured
            .entry((name, &run.experiment, run.seed))
            .or_insert(evaluation)
            != evaluation
        {
            swept.insert(name);
        }
    }
    let in_full = |(name, run): (&String, &StoredRun)| match swept.contains(name) {
        true => format!("{name} {:?}", run.config.evaluation),
        false => name.clone(),
    };
    names.iter().zip(runs).map(in_full).collect()
}

/// Gives `start_from` one value for one parent, whatever its paths, and two values for two parents
/// at one path.
fn name_parents_by_content(groups: &mut [Group]) {
    let (mut names, mut taken) = (HashMap::new(), HashSet::new());
    for Group { settings, runs, .. } in groups {
        let Some(parent) = &runs[0].status.parent else {
            continue;
        };
        let name = names.entry(parent.lineage.clone()).or_insert_with(|| {
            let path = plain(settings.get("start_from"));
            if taken.insert(path.clone()) {
                path
            } else {
                format!("{path} ({})", parent.lineage)
            }
        });
        settings.insert("start_from".into(), name.clone().into());
    }
}

fn distinct(groups: &[Group], name: impl Fn(&Group) -> String) -> usize {
    groups.iter().map(name).collect::<HashSet<_>>().len()
}

fn name(groups: &mut [Group], keys: Vec<String>) {
    let experiment = |group: &Group| group.runs[0].experiment.clone();
    let with_experiment =
        keys.is_empty() || keys.len() > LABEL_KEYS && distinct(groups, experiment) > 1;
    let full_label = |group: &Group, keys: &[String]| {
        let parts = with_experiment
            .then(|| experiment(group))
            .into_iter()
            .chain([label(&group.settings, keys)]);
        parts
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(": ")
    };
    let mut named = Vec::new();
    for key in &keys {
        let before = distinct(groups, |group| full_label(group, &named));
        named.push(key.clone());
        let tells_nothing = || distinct(groups, |group| full_label(group, &named)) == before;
        if (keys.len() > LABEL_KEYS || is_option(key)) && key != LOOK_AHEAD && tells_nothing() {
            named.pop();
        }
    }
    for group in groups {
        (group.label, group.labelled_keys) = (full_label(group, &named), named.clone());
    }
}

/// Numbers by size, and before everything else.
pub(super) fn compare(a: Option<&Value>, b: Option<&Value>) -> Ordering {
    let number = |value: Option<&Value>| {
        value
            .and_then(|v| v.as_float().or(v.as_integer().map(|n| n as f64)))
            .unwrap_or(f64::MAX)
    };
    number(a)
        .total_cmp(&number(b))
        .then_with(|| a.map(Value::to_string).cmp(&b.map(Value::to_string)))
}
