//! The report for programs: JSON and CSV.

use std::path::Path;

use serde_json::{Value, json};
use tdlab_core::stats::{Comparison, Test};
use tdlab_core::{Result, files};
use tdlab_experiment::{Column, State, StoredRun, differing_keys, plain};

use super::by_setting::{BySetting, Line};
use super::equal_time::EqualTime;
use super::{Group, Report};

fn cell(number: Option<f64>) -> String {
    number.map(|number| number.to_string()).unwrap_or_default()
}

fn header(names: &str) -> Vec<String> {
    names.split(' ').map(String::from).collect()
}

/// Its score so far, unless the run went on to diverge.
fn newest(run: &StoredRun, metric: &Column) -> Option<f64> {
    metric
        .score(run)
        .filter(|_| run.status.state != State::Diverged)
}

impl Report {
    pub fn json(&self) -> Value {
        let listed = |groups: &[Group]| {
            groups
                .iter()
                .map(|group| self.configuration_json(group))
                .collect::<Vec<_>>()
        };
        let mut configurations = listed(&self.groups);
        for (entry, rank) in configurations.iter_mut().zip(self.ranks()) {
            entry["rank"] = rank.into();
        }
        let (equal_time, why_not) = match &self.equal_time {
            EqualTime::NotNeeded => (None, None),
            EqualTime::Withheld(reason) => (None, Some(reason)),
            EqualTime::Compared {
                cpu_seconds,
                readings,
                comparisons,
            } => {
                let checkpoint = |(group, reading): (&Group, &Option<_>)| {
                    reading.map(|own: super::equal_time::Reading| {
                        json!({ "label": group.label, "games": own.games, "cpu_seconds": own.mean_seconds })
                    })
                };
                let checkpoints: Vec<Value> = self
                    .groups
                    .iter()
                    .zip(readings)
                    .filter_map(checkpoint)
                    .collect();
                let comparisons = self.comparisons_json(comparisons, &self.metric);
                (
                    Some(
                        json!({ "cpu_seconds": cpu_seconds, "checkpoints": checkpoints, "comparisons": comparisons }),
                    ),
                    None,
                )
            }
        };
        let matches = self.head_to_head.as_ref();
        let warnings = [self.warnings.clone(), self.caveats()].concat();
        json!({
            "answer": self.answer(),
            "warnings": warnings,
            "notes": self.notes(),
            "metric": self.metric.name,
            "configurations": configurations,
            "comparisons": self.comparisons_json(&self.comparisons, &self.metric),
            "baseline": self.rules.baseline.map(|group| &self.groups[group].label),
            "looks": self.rules.looks,
            "margin": self.rules.margin,
            "equal_time": equal_time,
            "equal_time_withheld": why_not,
            "head_to_head": matches.map_or(Vec::new(), |matches| self.comparisons_json(&matches.comparisons, &matches.metric)),
            "by_setting": self.by_setting.as_ref().map(|by_setting| self.by_setting_json(by_setting)),
            "interaction": self.by_setting.as_ref().and_then(|by_setting| by_setting.interaction),
            "interaction_withheld": self.by_setting.as_ref().and_then(|by_setting| by_setting.withheld.as_ref()),
            "tuning": listed(&self.tuning),
            "set_aside": listed(&self.set_aside),
            "failed": self.groups.iter().chain(&self.tuning).map(Group::failures).sum::<usize>(),
            "unreadable": self.unreadable,
        })
    }

    fn configuration_json(&self, group: &Group) -> Value {
        let scores = group.final_scores(&self.metric);
        let run = |run: &StoredRun| {
            let folder = run.folder.path.to_string_lossy();
            let score = newest(run, &self.metric);
            json!({ "seed": run.seed, "dir": folder, "status": run.status.state, "score": score })
        };
        json!({
            "label": group.label,
            "settings": group.settings,
            "mean": (scores.count() > 0).then(|| scores.mean()),
            "ci95": self.rules.bounds.interval_over_runs(&scores),
            "diverged": group.count(State::Diverged),
            "diverged_count_as": self.diverged_count_as(group),
            "dead": group.deaths.len(),
            "cpu_seconds": group.cpu_seconds(),
            "in_fleet": group.was_in_a_fleet(),
            "runs": group.runs.iter().map(run).collect::<Vec<_>>(),
        })
    }

    /// The score that stands for each of its diverged runs in its mean, if it has such runs and a
    /// mean.
    fn diverged_count_as(&self, group: &Group) -> Option<f64> {
        let has_mean = group.final_scores(&self.metric).count() > 0;
        group
            .worst(&self.metric)
            .filter(|_| has_mean && group.count(State::Diverged) > 0)
    }

    fn comparisons_json(&self, comparisons: &[Comparison], metric: &Column) -> Vec<Value> {
        let entry = |Comparison {
                         groups,
                         gap,
                         test,
                         withheld,
                         seeds_needed,
                         ..
                     }: &Comparison| {
            let [a, b] = groups.map(|group| &self.groups[group].label);
            json!({
                "a": a, "b": b, "metric": metric.name, "difference": gap, "test": test, "withheld": withheld,
                "seeds_needed": seeds_needed,
            })
        };
        comparisons.iter().map(entry).collect()
    }

    fn by_setting_json(
        &self,
        BySetting {
            x,
            by,
            values,
            lines,
            ..
        }: &BySetting,
    ) -> Value {
        let line = |line: &Line| {
            let point = |(&place, scores): (&usize, &tdlab_core::stats::Sample)| json!({ "x": values[place], "mean": scores.mean(), "ci95": self.rules.bounds.interval_over_runs(scores) });
            json!({ "by": line.value, "points": line.points.iter().map(point).collect::<Vec<_>>() })
        };
        json!({ "x": x, "by": by, "lines": lines.iter().map(line).collect::<Vec<_>>() })
    }

    pub(super) fn save_csv(&self, folder: &Path) -> Result<()> {
        let keys = differing_keys(
            &self
                .listed_groups()
                .map(|group| &group.settings)
                .collect::<Vec<_>>(),
        );
        files::save_csv(&folder.join("summary.csv"), self.summary_rows(&keys))?;
        files::save_csv(&folder.join("runs.csv"), self.run_rows(&keys))?;
        files::save_csv(&folder.join("comparisons.csv"), self.comparison_rows(&keys))
    }

    fn listed_groups(&self) -> impl Iterator<Item = &Group> {
        self.groups.iter().chain(&self.tuning)
    }

    fn summary_rows(&self, keys: &[String]) -> Vec<Vec<String>> {
        let row = |group: &Group| {
            let scores = group.final_scores(&self.metric);
            let interval = self.rules.bounds.interval_over_runs(&scores);
            let mut row = vec![
                group.label.clone(),
                word(group.runs[0].status.stage),
                self.metric.name.clone(),
            ];
            row.extend(
                [
                    group.count(State::Finished),
                    group.count(State::Unfinished),
                    group.failures(),
                ]
                .map(|count| count.to_string()),
            );
            row.extend(
                [
                    (scores.count() > 0).then(|| scores.mean()),
                    scores.variance().map(f64::sqrt),
                ]
                .map(cell),
            );
            row.extend(
                [
                    interval.map(|ends| ends.0),
                    interval.map(|ends| ends.1),
                    group.own_seconds(),
                ]
                .map(cell),
            );
            row.extend([
                group.count(State::Diverged).to_string(),
                cell(self.diverged_count_as(group)),
            ]);
            row.push(group.deaths.len().to_string());
            row.extend(settings(group, keys));
            row
        };
        let names = header(
            "configuration stage metric finished unfinished failed mean sd ci95_low ci95_high cpu_seconds \
             diverged diverged_count_as dead",
        );
        [[&names, keys].concat()]
            .into_iter()
            .chain(self.listed_groups().map(row))
            .collect()
    }

    fn run_rows(&self, keys: &[String]) -> Vec<Vec<String>> {
        let counters = header("games train_seconds cpu_seconds");
        let measures = self.measures();
        let names: Vec<String> = measures.iter().map(|metric| metric.name.clone()).collect();
        // A finished run's `games` is its setting too.
        let keys: Vec<String> = keys.iter().filter(|key| *key != "games").cloned().collect();
        let mut rows = vec![
            [
                header("configuration stage seed status"),
                counters.clone(),
                names,
                keys.clone(),
            ]
            .concat(),
        ];
        for group in self.listed_groups() {
            for run in &group.runs {
                let mut row = vec![
                    group.label.clone(),
                    word(run.status.stage),
                    run.seed.to_string(),
                    word(run.status.state),
                ];
                row.extend(counters.iter().map(|name| cell(run.metrics.last(name))));
                row.extend(measures.iter().map(|metric| cell(newest(run, metric))));
                row.extend(settings(group, &keys));
                rows.push(row);
            }
        }
        rows
    }

    fn comparison_rows(&self, keys: &[String]) -> Vec<Vec<String>> {
        let mut names = header(
            "basis a b metric difference ci95_low ci95_high p_value holm_low holm_high holm_p_value conclusive seeds_needed within_margin withheld",
        );
        names.extend(
            ["a", "b"]
                .iter()
                .flat_map(|side| keys.iter().map(move |key| format!("{side}.{key}"))),
        );
        let mut tables = vec![
            ("final", &self.comparisons[..], &self.metric),
            ("equal_time", self.equal_time.comparisons(), &self.metric),
        ];
        tables.extend(
            self.head_to_head
                .iter()
                .map(|matches| ("head_to_head", &matches.comparisons[..], &matches.metric)),
        );

        let mut rows = vec![names];
        for (basis, comparisons, metric) in tables {
            for Comparison {
                groups,
                gap,
                test,
                withheld,
                seeds_needed,
                ..
            } in comparisons
            {
                let [a, b] = groups.map(|group| &self.groups[group]);
                let figures = test.map(
                    |Test {
                         ci95,
                         p_value,
                         holm_ci95,
                         holm_p_value,
                         ..
                     }| {
                        [
                            ci95.0,
                            ci95.1,
                            p_value,
                            holm_ci95.0,
                            holm_ci95.1,
                            holm_p_value,
                        ]
                        .map(Some)
                    },
                );
                let mut row = vec![
                    basis.into(),
                    a.label.clone(),
                    b.label.clone(),
                    metric.name.clone(),
                    gap.to_string(),
                ];
                row.extend(figures.unwrap_or_default().map(cell));
                row.push(test.is_some_and(|test| test.conclusive).to_string());
                row.push(cell(seeds_needed.map(|seeds| seeds as f64)));
                row.push(test.is_some_and(|test| test.within_margin).to_string());
                row.push(withheld.clone().unwrap_or_default());
                row.extend(settings(a, keys).chain(settings(b, keys)));
                rows.push(row);
            }
        }
        rows
    }
}

/// A group's values of the keys. One that follows another key, as `final_alpha` may, is left empty.
fn settings(group: &Group, keys: &[String]) -> impl Iterator<Item = String> {
    keys.iter().map(|key| {
        group
            .settings
            .get(key)
            .map_or(String::new(), |value| plain(Some(value)))
    })
}

/// The word that stands for a choice in JSON.
fn word(choice: impl serde::Serialize) -> String {
    json!(choice).as_str().unwrap_or_default().to_owned()
}
