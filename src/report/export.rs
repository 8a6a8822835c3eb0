//! The report for programs: JSON and CSV.

use std::path::Path;

use serde_json::{Value, json};

use super::comparison::Comparison;
use super::{Group, Report};
use crate::experiment::{State, StoredRun};
use crate::{Result, files};

fn cell(number: Option<f64>) -> String {
    number.map(|number| number.to_string()).unwrap_or_default()
}

fn header(names: &str) -> Vec<String> {
    names.split(' ').map(String::from).collect()
}

impl Report {
    pub fn json(&self) -> Value {
        let configuration = |group: &Group| {
            let scores = group.final_scores(&self.metric);
            let run = |run: &StoredRun| {
                let score = run.metrics.last(&self.metric.name);
                json!({ "seed": run.seed, "dir": run.folder.path.to_string_lossy(), "status": run.status.state, "score": score })
            };
            json!({
                "label": group.label,
                "settings": group.settings,
                "mean": (scores.count() > 0).then(|| scores.mean()),
                "ci95": scores.interval(),
                "cpu_seconds": group.cpu_seconds(),
                "runs": group.runs.iter().map(run).collect::<Vec<_>>(),
            })
        };
        let comparisons = |comparisons: &[Comparison]| {
            let entry = |c: &Comparison| {
                let [a, b] = c.groups.map(|group| &self.groups[group].label);
                json!({ "a": a, "b": b, "difference": c.gap, "test": c.test, "seeds_needed": c.seeds_needed })
            };
            comparisons.iter().map(entry).collect::<Vec<_>>()
        };
        json!({
            "metric": self.metric.name,
            "configurations": self.groups.iter().map(configuration).collect::<Vec<_>>(),
            "comparisons": comparisons(&self.comparisons),
            "equal_time": self.equal_time().map(|(time, all)| json!({ "cpu_seconds": time, "comparisons": comparisons(&all) })),
            "tuning": self.tuning.iter().map(configuration).collect::<Vec<_>>(),
            "failed": self.groups.iter().chain(&self.tuning).map(Group::failures).sum::<usize>(),
            "unreadable": self.unreadable,
        })
    }

    pub(super) fn save_csv(&self, folder: &Path) -> Result<()> {
        files::save_csv(&folder.join("summary.csv"), self.summary_rows())?;
        files::save_csv(&folder.join("runs.csv"), self.run_rows())?;
        files::save_csv(&folder.join("comparisons.csv"), self.comparison_rows())
    }

    fn summary_rows(&self) -> Vec<Vec<String>> {
        let row = |group: &Group| {
            let scores = group.final_scores(&self.metric);
            let interval = scores.interval();
            let counts = [group.count(State::Finished), group.count(State::Unfinished), group.failures()];
            let figures = [(scores.count() > 0).then(|| scores.mean()), scores.variance().map(f64::sqrt)];
            let figures = figures.into_iter().chain([
                interval.map(|i| i.0),
                interval.map(|i| i.1),
                group.cpu_seconds(),
            ]);
            let names = [group.label.clone(), word(group.runs[0].status.stage), self.metric.name.clone()];
            names.into_iter().chain(counts.map(|count| count.to_string())).chain(figures.map(cell)).collect()
        };
        let names = header(
            "configuration stage metric finished unfinished failed mean sd ci95_low ci95_high cpu_seconds",
        );
        [names].into_iter().chain(self.groups.iter().chain(&self.tuning).map(row)).collect()
    }

    fn run_rows(&self) -> Vec<Vec<String>> {
        let measures = header("games train_seconds cpu_seconds")
            .into_iter()
            .chain(self.measures().into_iter().map(|m| m.name));
        let measures: Vec<String> = measures.collect();
        let mut rows = vec![[header("configuration stage seed status"), measures.clone()].concat()];
        for group in self.groups.iter().chain(&self.tuning) {
            for run in &group.runs {
                let names = [
                    group.label.clone(),
                    word(run.status.stage),
                    run.seed.to_string(),
                    word(run.status.state),
                ];
                rows.push(
                    names
                        .into_iter()
                        .chain(measures.iter().map(|name| cell(run.metrics.last(name))))
                        .collect(),
                );
            }
        }
        rows
    }

    fn comparison_rows(&self) -> Vec<Vec<String>> {
        let mut rows = vec![header(
            "basis a b metric difference ci95_low ci95_high p_value holm_low holm_high holm_p_value conclusive seeds_needed",
        )];
        let equal_time = self.equal_time().map(|(_, comparisons)| comparisons).unwrap_or_default();
        for (basis, comparisons) in [("final", &self.comparisons), ("equal_time", &equal_time)] {
            for Comparison { groups, gap, test, seeds_needed } in comparisons {
                let [a, b] = groups.map(|group| self.groups[group].label.clone());
                let figures = test
                    .map(|t| [t.ci95.0, t.ci95.1, t.p_value, t.holm_ci95.0, t.holm_ci95.1, t.holm_p_value]);
                let mut row = vec![basis.into(), a, b, self.metric.name.clone(), gap.to_string()];
                row.extend((0..6).map(|at| cell(figures.map(|figures| figures[at]))));
                row.extend([
                    test.is_some_and(|test| test.conclusive).to_string(),
                    cell(seeds_needed.map(|n| n as f64)),
                ]);
                rows.push(row);
            }
        }
        rows
    }
}

/// The word that stands for a choice in JSON.
fn word(choice: impl serde::Serialize) -> String {
    json!(choice).as_str().unwrap_or_default().to_owned()
}
