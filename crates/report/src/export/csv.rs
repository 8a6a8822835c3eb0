//! The report as CSV files.

use std::path::Path;

use serde_json::json;
use tdlab_core::{Result, files};
use tdlab_experiment::{State, shown};

use crate::report::Report;
use crate::runs::group::{Group, newest_score, varied_keys};

const SUMMARY: &str = "configuration stage metric finished unfinished failed mean sd ci95_low \
                       ci95_high cpu_seconds diverged diverged_count_as dead";
const RUNS: &str = "configuration stage seed status";
const COUNTERS: &str = "games train_seconds cpu_seconds";
const CURVES: &str = "configuration stage metric games cpu_seconds seeds mean ci95_low ci95_high";
const COMPARISONS: &str = "basis a b metric difference ci95_low ci95_high p_value holm_low \
                           holm_high holm_p_value conclusive seeds_needed within_margin withheld";

impl Report {
    pub(crate) fn save_csv(&self, folder: &Path) -> Result<()> {
        let keys = varied_keys(self.listed_groups());
        files::save_csv(&folder.join("summary.csv"), self.summary_rows(&keys))?;
        files::save_csv(&folder.join("runs.csv"), self.run_rows(&keys))?;
        files::save_csv(&folder.join("curves.csv"), self.curve_rows(&keys))?;
        files::save_csv(&folder.join("comparisons.csv"), self.comparison_rows(&keys))
    }

    fn curve_rows(&self, keys: &[String]) -> Vec<Vec<String>> {
        let (keys, measures) = (without_games(keys), self.measures());
        let mut rows = vec![[header(CURVES), keys.clone()].concat()];
        for group in self.listed_groups() {
            for metric in &measures {
                for point in group.curve(metric) {
                    let mut row = vec![
                        group.label.clone(),
                        word(group.runs[0].status.stage),
                        metric.name.clone(),
                        point.games.to_string(),
                        cell((!group.was_in_a_fleet()).then_some(point.cpu_seconds)),
                        point.scores.count().to_string(),
                        point.scores.mean().to_string(),
                        cell(point.band.map(|ends| ends.0)),
                        cell(point.band.map(|ends| ends.1)),
                    ];
                    row.extend(settings(group, &keys));
                    rows.push(row);
                }
            }
        }
        rows
    }

    fn summary_rows(&self, keys: &[String]) -> Vec<Vec<String>> {
        let mut rows = vec![[&header(SUMMARY), keys].concat()];
        for group in self.listed_groups() {
            let scores = group.final_scores(&self.metric);
            let interval = self.rules.bounds.interval_over_runs(&scores);
            let mut row = vec![
                group.label.clone(),
                word(group.runs[0].status.stage),
                self.metric.name.clone(),
                group.count(State::Finished).to_string(),
                group.count(State::Unfinished).to_string(),
                group.failures().to_string(),
                cell(group.mean(&self.metric)),
                cell(scores.variance().map(f64::sqrt)),
                cell(interval.map(|ends| ends.0)),
                cell(interval.map(|ends| ends.1)),
                cell(group.own_seconds()),
                group.count(State::Diverged).to_string(),
                cell(group.diverged_count_as(&self.metric)),
                group.deaths.len().to_string(),
            ];
            row.extend(settings(group, keys));
            rows.push(row);
        }
        rows
    }

    fn run_rows(&self, keys: &[String]) -> Vec<Vec<String>> {
        let measures = self.measures();
        let names = measures.iter().map(|metric| metric.name.clone()).collect();
        let keys = without_games(keys);
        let mut rows = vec![[header(RUNS), header(COUNTERS), names, keys.clone()].concat()];
        for group in self.listed_groups() {
            for run in &group.runs {
                let (stage, state) = (word(run.status.stage), word(run.status.state));
                let mut row = vec![group.label.clone(), stage, run.seed.to_string(), state];
                row.extend(COUNTERS.split(' ').map(|name| cell(run.metrics.last(name))));
                row.extend(measures.iter().map(|own| cell(newest_score(run, own))));
                row.extend(settings(group, &keys));
                rows.push(row);
            }
        }
        rows
    }

    fn comparison_rows(&self, keys: &[String]) -> Vec<Vec<String>> {
        let mut names = header(COMPARISONS);
        names.extend(keys.iter().map(|key| format!("a.{key}")));
        names.extend(keys.iter().map(|key| format!("b.{key}")));
        let mut tables = vec![
            ("final", &self.comparisons[..], &self.metric),
            ("equal_time", self.equal_time.comparisons(), &self.metric),
        ];
        if let Some(matches) = &self.head_to_head {
            tables.push(("head_to_head", &matches.comparisons, &matches.metric));
        }

        let mut rows = vec![names];
        for (basis, comparisons, metric) in tables {
            for pair in comparisons {
                let [a, b] = pair.groups.map(|group| &self.groups[group]);
                let mut row = vec![
                    basis.into(),
                    a.label.clone(),
                    b.label.clone(),
                    metric.name.clone(),
                    pair.gap.to_string(),
                    cell(pair.test.map(|test| test.ci95.0)),
                    cell(pair.test.map(|test| test.ci95.1)),
                    cell(pair.test.map(|test| test.p_value)),
                    cell(pair.test.map(|test| test.holm_ci95.0)),
                    cell(pair.test.map(|test| test.holm_ci95.1)),
                    cell(pair.test.map(|test| test.holm_p_value)),
                    pair.test.is_some_and(|test| test.conclusive).to_string(),
                    cell(pair.seeds_needed.map(|seeds| seeds as f64)),
                    pair.test.is_some_and(|test| test.within_margin).to_string(),
                    pair.withheld.clone().unwrap_or_default(),
                ];
                row.extend(settings(a, keys).chain(settings(b, keys)));
                rows.push(row);
            }
        }
        rows
    }
}

/// For a file that has a column `games` already.
fn without_games(keys: &[String]) -> Vec<String> {
    keys.iter().filter(|key| *key != "games").cloned().collect()
}

fn header(names: &str) -> Vec<String> {
    names.split(' ').map(String::from).collect()
}

fn cell(number: Option<f64>) -> String {
    number.map(|number| number.to_string()).unwrap_or_default()
}

/// A group's values of the keys. One that it lacks, such as another rule's option, is left empty.
fn settings(group: &Group, keys: &[String]) -> impl Iterator<Item = String> {
    let values = keys.iter().map(|key| group.settings.get(key));
    values.map(|value| value.map_or(String::new(), |value| shown(Some(value))))
}

/// The word that stands for a choice in JSON.
fn word(choice: impl serde::Serialize) -> String {
    json!(choice).as_str().unwrap_or_default().to_owned()
}
