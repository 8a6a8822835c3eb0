//! Sorting runs into groups, and giving those short labels.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use tdlab_core::Result;
use tdlab_experiment::{
    CODE, Death, GameKind, RunFolder, Settings, StoredRun, by_keys, is_option, label, owner_of,
    shown,
};

use super::group::{Group, LOOK_AHEAD, telling_keys};
use super::planning::Planning;
use crate::sorting::{grouped, sorted, unique};

/// With more differences than this, a label names only enough of them to be unique.
const LABEL_KEYS: usize = 3;

impl Group {
    /// Groups are told apart by their stored configurations, never by folder names.
    pub fn all(runs: Vec<StoredRun>) -> Vec<Self> {
        Self::planned(runs, &Planning::default())
    }

    fn planned(runs: Vec<StoredRun>, planning: &Planning) -> Vec<Self> {
        let precedence = |run: &StoredRun| {
            let is_astray = RunFolder::seed_in_name(&run.folder.path).is_none();
            (run.seed, Reverse(run.status.progress.games), is_astray)
        };
        let runs = sorted(runs, |a, b| precedence(a).cmp(&precedence(b)));
        let by_name = grouped(group_names(&runs).into_iter().zip(runs).collect());
        let mut groups = Vec::from_iter(by_name.into_iter().map(|(_, runs)| Self::of(runs)));
        state_followers(&mut groups, planning);
        name_by_content(&mut groups);
        for Self { settings, runs, .. } in &mut groups {
            settings.extend(runs[0].code.clone().map(|code| (CODE.into(), code.into())));
        }
        let keys = Self::differences(&groups);
        let mut groups = sorted(groups, |a, b| by_keys(&keys, &a.settings, &b.settings));
        give_labels(&mut groups, planning);
        for group in &mut groups {
            if let Some((entry, fate)) = planning.entry_of(group) {
                group.fate = *fate;
                group.rung = (entry.games < group.games()).then_some(entry.games);
            }
        }
        groups
    }

    /// [`Group::all`], with what their plans say, and having looked for dead networks.
    pub(crate) fn examined(runs: Vec<StoredRun>, planning: &Planning) -> Result<Vec<Self>> {
        let mut groups = Self::planned(runs, planning);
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

/// Gives a key such as `start_from` one value for one content, whatever its paths, and two values
/// for two contents at one path.
fn name_by_content(groups: &mut [Group]) {
    let (mut names, mut taken) = (HashMap::new(), HashSet::new());
    for Group { settings, runs, .. } in groups {
        for (key, content) in runs[0].contents() {
            let path = shown(settings.get(&key));
            let name = names.entry((key.clone(), content.clone()));
            let name = name.or_insert_with(|| {
                if taken.insert((key.clone(), path.clone())) {
                    path
                } else {
                    format!("{path} ({content})")
                }
            });
            settings.insert(key, name.clone().into());
        }
    }
}

/// A key such as `final_alpha` follows another unless it is set. Where any configuration sets it,
/// all must say what theirs is.
fn state_followers(groups: &mut [Group], planning: &Planning) {
    let awaited = planning.awaited.iter().map(|entry| &entry.settings);
    let all = groups.iter().map(|group| &group.settings).chain(awaited);
    let set: HashSet<String> = all.flat_map(Settings::keys).cloned().collect();
    for group in groups {
        group.settings = group.runs[0].config.stated();
        group.settings.retain(|key, _| set.contains(key));
    }
}

/// A label tells its group from those that have yet to begin too, so it stays as they come in.
fn give_labels(groups: &mut [Group], planning: &Planning) {
    let awaited = planning.awaited_beside(groups);
    let mut all = Vec::from_iter(
        groups
            .iter()
            .map(|it| (&*it.runs[0].experiment, &it.settings)),
    );
    all.extend(
        awaited
            .iter()
            .map(|settings| (&*groups[0].runs[0].experiment, settings)),
    );
    let (labels, keys) = labels_of(&all);

    let own_label = |group: &Group| {
        let (entry, _) = planning.entry_of(group)?;
        entry.has_own_label.then(|| entry.label.clone())
    };
    let own: Vec<Option<String>> = groups.iter().map(own_label).collect();
    let chosen = Vec::from_iter(
        own.iter()
            .zip(&labels)
            .map(|(own, usual)| own.as_ref().unwrap_or(usual)),
    );
    for (at, group) in groups.iter_mut().enumerate() {
        let is_shared = chosen.iter().filter(|&&other| other == chosen[at]).count() > 1;
        group.label = match &own[at] {
            Some(own) if is_shared => format!("{own} ({})", labels[at]),
            _ => chosen[at].clone(),
        };
        group.labelled_keys = if own[at].is_some() {
            Vec::new()
        } else {
            keys.clone()
        };
    }
}

/// A label for each experiment's name and settings, and the keys that the labels name.
fn labels_of(all: &[(&str, &Settings)]) -> (Vec<String>, Vec<String>) {
    let keys = telling_keys(&Vec::from_iter(all.iter().map(|&(_, settings)| settings)));
    let spans_experiments = all.iter().any(|&(experiment, _)| experiment != all[0].0);
    let with_experiment = keys.is_empty() || keys.len() > LABEL_KEYS && spans_experiments;
    let full_label = |&(experiment, settings): &(&str, &Settings), keys: &[String]| {
        let mut pieces = vec![label(settings, keys)];
        if with_experiment {
            pieces.insert(0, experiment.into());
        }
        pieces.retain(|piece| !piece.is_empty());
        pieces.join(": ")
    };
    let distinct =
        |keys: &[String]| unique(all.iter().map(|it| full_label(it, keys)).collect()).len();
    let mut named = Vec::new();
    for key in &keys {
        let before = distinct(&named);
        named.push(key.clone());
        let may_be_left_out = (keys.len() > LABEL_KEYS || is_option(key)) && key != LOOK_AHEAD;
        if may_be_left_out && distinct(&named) == before {
            named.pop();
        }
    }
    // Two parts may have options of one name, of which only one is swept.
    let is_telling = |own: &Settings, key: &str| {
        let Some(owner) = owner_of(key) else {
            return true;
        };
        let agree = |other: &Settings, key: &str| other.get(key) == own.get(key);
        all.iter()
            .any(|(_, other)| agree(other, owner) && !agree(other, key))
    };
    let own_label = |own: &(&str, &Settings)| {
        let telling = named.iter().filter(|key| is_telling(own.1, key));
        full_label(own, &Vec::from_iter(telling.cloned()))
    };
    (all.iter().map(own_label).collect(), named)
}
