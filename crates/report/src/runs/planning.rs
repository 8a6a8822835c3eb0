//! What the experiments' plans say of their configurations, whether or not those have begun.

use std::collections::HashMap;
use std::path::PathBuf;

use tdlab_experiment::{Entry, Fate, PlanRecord, Settings};

use super::group::Group;
use super::looks::Palette;

#[derive(Default)]
pub struct Planning {
    /// By the folders of the runs that were found.
    pub entries: HashMap<PathBuf, (Entry, Option<Fate>)>,
    /// The configurations that the report is to cover, but of which no run was found.
    pub awaited: Vec<Entry>,
}

impl Planning {
    pub fn entry_of(&self, group: &Group) -> Option<&(Entry, Option<Fate>)> {
        group
            .runs
            .iter()
            .find_map(|run| self.entries.get(&run.folder.path))
    }

    /// The settings of those that are awaited in the groups' stage.
    pub fn awaited_beside(&self, groups: &[Group]) -> Vec<Settings> {
        settings_beside(groups, &Vec::from_iter(&self.awaited))
    }
}

/// The settings of the entries in the groups' stage. What no entry varies is as in the groups.
fn settings_beside(groups: &[Group], entries: &[&Entry]) -> Vec<Settings> {
    let Some(Group { settings, runs, .. }) = groups.first() else {
        return Vec::new();
    };
    let whole = |entry: &&Entry| {
        settings
            .clone()
            .into_iter()
            .chain(entry.settings.clone())
            .collect()
    };
    let of_stage = entries.iter().filter(|it| it.stage == runs[0].status.stage);
    of_stage.map(whole).collect()
}

/// The looks follow the whole plan, so a report on part of it has the same.
pub fn give_looks(stages: [&mut [Group]; 2], records: &[PlanRecord]) {
    let entries = match records {
        [only] => Vec::from_iter(&only.configurations),
        _ => Vec::new(),
    };
    let planned = stages
        .each_ref()
        .map(|groups| settings_beside(groups, &entries));
    let all = [0, 1].map(|at| {
        stages[at]
            .iter()
            .map(|it| &it.settings)
            .chain(&planned[at])
            .collect()
    });
    let tuned = Vec::from_iter(records.iter().flat_map(|record| record.tuned.clone()));
    let palette = Palette::new(all, &tuned);
    for group in stages.into_iter().flatten() {
        group.look = palette.look(&group.settings);
    }
}
