//! Sorting runs into groups, and giving those short labels.

use std::cmp::{Ordering, Reverse};
use std::collections::{HashMap, HashSet};

use tdlab_core::Result;
use tdlab_experiment::{
    CODE, Death, GameKind, RunFolder, StoredRun, is_option, label, owner_of, plain,
};

use super::group::{Group, LOOK_AHEAD, compare, distinct};
use crate::sorting::{grouped, sorted};

/// With more differences than this, a label names only enough of them to be unique.
const LABEL_KEYS: usize = 3;

impl Group {
    /// Groups are told apart by their stored configurations, never by folder names.
    pub fn all(runs: Vec<StoredRun>) -> Vec<Self> {
        let precedence = |run: &StoredRun| {
            let is_astray = RunFolder::seed_in_name(&run.folder.path).is_none();
            (run.seed, Reverse(run.status.progress.games), is_astray)
        };
        let runs = sorted(runs, |a, b| precedence(a).cmp(&precedence(b)));
        let by_name = grouped(group_names(&runs).into_iter().zip(runs).collect());
        let mut groups = Vec::from_iter(by_name.into_iter().map(|(_, runs)| Self::of(runs)));
        name_parents_by_content(&mut groups);
        for Self { settings, runs, .. } in &mut groups {
            settings.extend(runs[0].code.clone().map(|code| (CODE.into(), code.into())));
        }
        let keys = Self::differences(&groups);
        let mut groups = sorted(groups, |a, b| {
            let by_key = |key| compare(a.settings.get(key), b.settings.get(key));
            let difference = keys.iter().map(by_key).find(|order| order.is_ne());
            difference.unwrap_or(Ordering::Equal)
        });
        give_labels(&mut groups, &keys);
        groups
    }

    /// [`Group::all`], having looked for dead networks.
    pub(crate) fn examined(runs: Vec<StoredRun>) -> Result<Vec<Self>> {
        let mut groups = Self::all(runs);
        for Self { runs, deaths, .. } in &mut groups {
            let game = GameKind::named(&runs[0].config.game)?;
            deaths.extend(runs.iter().filter_map(|run| Death::of(&game, run)));
        }
        Ok(groups)
    }

    /// Of runs in order of seed. The first with each seed counts.
    fn of(runs: Vec<StoredRun>) -> Self {
        let mut group = Self {
            settings: runs[0].config.reported(),
            ..Self::default()
        };
        let real_path = |run: &StoredRun| run.folder.path.canonicalize().ok();
        for run in runs {
            match group.runs.last().filter(|last| last.seed == run.seed) {
                None => group.runs.push(run),
                Some(last) if real_path(last) == real_path(&run) => {}
                Some(_) => group.copies.push((run.folder.path, run.seed)),
            }
        }
        group
    }
}

/// For each run, a name that it shares with the other seeds of its configuration. An experiment
/// that sweeps how one training is measured gets a configuration for each way.
fn group_names(runs: &[StoredRun]) -> Vec<String> {
    let trained =
        |run: &StoredRun| format!("{} {}", run.identity(), run.status.measures.look_ahead);
    let mut names: Vec<String> = runs.iter().map(trained).collect();
    let (mut first_measured, mut swept) = (HashMap::new(), HashSet::new());
    for (name, run) in names.iter().zip(runs) {
        let first = first_measured.entry((name, &run.experiment, run.seed));
        if *first.or_insert(&run.config.evaluation) != &run.config.evaluation {
            swept.insert(name.clone());
        }
    }
    for (name, run) in names.iter_mut().zip(runs) {
        if swept.contains(name) {
            *name += &format!(" {:?}", run.config.evaluation);
        }
    }
    names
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

fn give_labels(groups: &mut [Group], keys: &[String]) {
    let experiments = distinct(groups, &|group| group.runs[0].experiment.clone());
    let with_experiment = keys.is_empty() || keys.len() > LABEL_KEYS && experiments > 1;
    let full_label = |group: &Group, keys: &[String]| {
        let mut pieces = vec![label(&group.settings, keys)];
        if with_experiment {
            pieces.insert(0, group.runs[0].experiment.clone());
        }
        pieces.retain(|piece| !piece.is_empty());
        pieces.join(": ")
    };
    let mut named = Vec::new();
    for key in keys {
        let before = distinct(groups, &|group| full_label(group, &named));
        named.push(key.clone());
        let may_be_left_out = (keys.len() > LABEL_KEYS || is_option(key)) && key != LOOK_AHEAD;
        if may_be_left_out && distinct(groups, &|group| full_label(group, &named)) == before {
            named.pop();
        }
    }
    // Two parts may have options of one name, of which only one is swept.
    let is_telling = |group: &Group, key: &str| {
        let Some(owner) = owner_of(key) else {
            return true;
        };
        let agree = |other: &Group, key: &str| other.settings.get(key) == group.settings.get(key);
        groups
            .iter()
            .any(|other| agree(other, owner) && !agree(other, key))
    };
    let own_label = |group: &Group| {
        let telling = named.iter().filter(|key| is_telling(group, key));
        full_label(group, &telling.cloned().collect::<Vec<_>>())
    };
    let labels: Vec<String> = groups.iter().map(own_label).collect();
    for (group, label) in groups.iter_mut().zip(labels) {
        group.label = label;
        group.labelled_keys = named.clone();
    }
}
