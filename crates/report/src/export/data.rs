//! The report with the numbers behind it, from which the Python package makes its frames.

use std::path::Path;

use serde_json::{Value, json};
use tdlab_core::Result;
use tdlab_net::run_files;

use crate::figures::figure::Layout;
use crate::report::Report;
use crate::runs::group::Group;

impl Report {
    pub fn data(&self, folder: &Path) -> Result<Value> {
        let tuning = Group::ranking(&self.tuning, &self.metric).into_iter();
        let groups = self.ranked().chain(tuning.map(|it| &self.tuning[it]));
        let figure = self.learning_curves();
        let svg = figure.map(|figure| figure.svg(Layout::Alone(&self.title)));
        Ok(json!({
            "folder": folder.to_string_lossy(),
            "report": self.json(),
            "configurations": Value::from_iter(groups.map(|group| self.group_data(group))),
            "figure": svg.transpose()?,
        }))
    }

    /// Its entry in the report's JSON, with its curves and its runs' metrics.
    fn group_data(&self, group: &Group) -> Value {
        let mut data = self.groups_json(std::slice::from_ref(group)).remove(0);
        let mut settings = group.runs[0].config.stated();
        settings.extend(group.settings.clone());
        data["settings"] = json!(settings);
        data["stage"] = json!(group.runs[0].status.stage);
        data["seeds"] = group.final_scores(&self.metric).count().into();
        data["cpu_seconds"] = group.own_seconds().into();
        let mut points = Vec::new();
        for metric in self.measures() {
            for point in group.curve(&metric) {
                points.push(json!({
                    "metric": metric.name, "games": point.games as u64,
                    "cpu_seconds": (!group.was_in_a_fleet()).then_some(point.cpu_seconds),
                    "seeds": point.scores.count(), "mean": point.scores.mean(), "ci95": point.band,
                }));
            }
        }
        data["curves"] = points.into();
        for (place, run) in group.runs.iter().enumerate() {
            let checkpoint = run_files::locate(&run.folder.path).ok();
            let entry = &mut data["runs"][place];
            entry["checkpoint"] = json!(checkpoint.map(|path| path.display().to_string()));
            entry["columns"] = json!(run.metrics.columns);
            entry["rows"] = json!(run.metrics.rows);
        }
        data
    }
}
