//! The settings that the labels leave out, and the builds that trained the runs.

use tdlab_experiment::{Provenance, differing_keys, is_option, label, short_key, shown};
use toml::Value;

use super::table::{Medium, Table};
use crate::report::Report;
use crate::runs::group::{Group, varied_keys};
use crate::sorting::unique;
use crate::wording::only_if;

impl Report {
    /// What differs although the labels leave it out, if anything does.
    pub(crate) fn unlabelled_differences(&self, medium: Medium) -> Option<Table> {
        let mut keys = varied_keys(&self.groups);
        keys.retain(|key| self.groups.iter().any(|it| !it.labelled_keys.contains(key)));
        let row = |group: &Group| vec![group.label.clone(), label(&group.settings, &keys)];
        let are_named = self.groups.iter().all(|it| it.labelled_keys.is_empty());
        let title = format!(
            "How {}the configurations differ",
            only_if(!are_named, "else ")
        );
        let table = Table::new(
            title,
            &["Configuration", "Settings"],
            self.ranked().map(row),
        );
        (!keys.is_empty()).then(|| medium.fit(table))
    }

    /// The keys that all the configurations share, with their values in writing.
    pub(crate) fn fixed_settings(&self) -> Vec<(&str, String)> {
        let planned = self
            .groups
            .iter()
            .map(|it| &it.settings)
            .chain(&self.awaited);
        let varied = differing_keys(&Vec::from_iter(planned));
        let all = self.groups[0].settings.iter();
        let fixed = all.filter(|(key, _)| !varied.contains(key));
        fixed.map(|(key, value)| (&**key, written(value))).collect()
    }

    /// Leaves out the settings that are off.
    pub(crate) fn fixed_settings_in_brief(&self) -> String {
        let mut settings = Vec::new();
        for (key, value) in self.fixed_settings() {
            let is_on = match key {
                "learner.lambda" => true,
                "learner.start_share" => self.groups[0].settings.contains_key("learner.starts"),
                _ => value != "0",
            };
            if is_on {
                // A model's options and a rule's would look alike without their tables.
                let name = if is_option(key) { key } else { short_key(key) };
                settings.push(format!("{name}={value}"));
            }
        }
        settings.join(", ")
    }

    /// A sentence for each build and device that has trained any of the runs.
    pub(crate) fn builds(&self) -> Vec<String> {
        let mut of_each_run = Vec::new();
        for run in self.runs() {
            of_each_run.extend(unique(run.status.provenance.iter().map(describe).collect()));
        }
        let builds = unique(of_each_run.clone());
        let sentence = |build: &String| {
            let runs = of_each_run.iter().filter(|own| *own == build).count();
            let share = only_if(builds.len() > 1, &format!(": {runs} of the runs"));
            format!("Trained by {build}{share}.")
        };
        builds.iter().map(sentence).collect()
    }
}

fn written(value: &Value) -> String {
    match value.as_array() {
        Some(items) if items.len() > 1 => {
            let items: Vec<String> = items.iter().map(|item| shown(Some(item))).collect();
            format!("[{}]", items.join(", "))
        }
        _ => shown(Some(value)),
    }
}

fn describe(build: &Provenance) -> String {
    let mut text = format!("tdlab {} (commit {})", build.version, build.commit);
    if let Some(lab) = &build.lab {
        text += &format!(" in a lab (build {lab})");
    }
    let fleet = only_if(build.fleet, " in a fleet");
    format!("{text}{fleet} on {}, {}", build.device, build.hardware)
}
