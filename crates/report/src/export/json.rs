//! The report as JSON.

use serde_json::{Value, json};
use tdlab_core::stats::Comparison;
use tdlab_experiment::{Column, State, StoredRun};

use crate::report::Report;
use crate::runs::group::{Group, newest_score};
use crate::verdicts::by_setting::BySetting;
use crate::verdicts::equal_time::{Compared, EqualTime};

impl Report {
    pub fn json(&self) -> Value {
        let mut configurations = self.groups_json(&self.groups);
        for (entry, rank) in configurations.iter_mut().zip(self.ranks()) {
            entry["rank"] = rank.into();
        }
        let (equal_time, why_not) = match &self.equal_time {
            EqualTime::NotNeeded => (None, None),
            EqualTime::Withheld(reason) => (None, Some(reason)),
            EqualTime::Compared(compared) => (Some(self.equal_time_json(compared)), None),
        };
        let head_to_head = self.head_to_head.as_ref().map_or(Vec::new(), |matches| {
            self.comparisons_json(&matches.comparisons, &matches.metric)
        });
        let by_setting = self.by_setting.as_ref();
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
            "head_to_head": head_to_head,
            "by_setting": by_setting.map(|own| self.by_setting_json(own)),
            "interaction": by_setting.and_then(|own| own.interaction),
            "interaction_withheld": by_setting.and_then(|own| own.withheld.as_ref()),
            "tuning": self.groups_json(&self.tuning),
            "set_aside": self.groups_json(&self.set_aside),
            "failed": self.listed_groups().map(Group::failures).sum::<usize>(),
            "unreadable": self.unreadable,
        })
    }

    pub(super) fn groups_json(&self, groups: &[Group]) -> Vec<Value> {
        let run = |run: &StoredRun| {
            let folder = run.folder.path.to_string_lossy();
            let score = newest_score(run, &self.metric);
            json!({ "seed": run.seed, "dir": folder, "status": run.status.state, "score": score })
        };
        let entry = |group: &Group| {
            json!({
                "label": group.label,
                "settings": group.settings,
                "mean": group.mean(&self.metric),
                "ci95": self.rules.bounds.interval_over_runs(&group.final_scores(&self.metric)),
                "diverged": group.count(State::Diverged),
                "diverged_count_as": group.diverged_count_as(&self.metric),
                "dead": group.deaths.len(),
                "cpu_seconds": group.cpu_seconds(),
                "in_fleet": group.was_in_a_fleet(),
                "runs": group.runs.iter().map(run).collect::<Vec<_>>(),
            })
        };
        groups.iter().map(entry).collect()
    }

    fn comparisons_json(&self, comparisons: &[Comparison], metric: &Column) -> Vec<Value> {
        let entry = |pair: &Comparison| {
            let [a, b] = self.labels(pair);
            json!({
                "a": a, "b": b, "metric": metric.name, "difference": pair.gap, "test": pair.test,
                "withheld": pair.withheld, "seeds_needed": pair.seeds_needed,
            })
        };
        comparisons.iter().map(entry).collect()
    }

    fn equal_time_json(&self, compared: &Compared) -> Value {
        let mut checkpoints = Vec::new();
        for (Group { label, .. }, reading) in self.groups.iter().zip(&compared.readings) {
            checkpoints.extend(reading.map(|own| {
                json!({ "label": label, "games": own.games, "cpu_seconds": own.mean_seconds })
            }));
        }
        json!({
            "cpu_seconds": compared.cpu_seconds,
            "checkpoints": checkpoints,
            "comparisons": self.comparisons_json(&compared.comparisons, &self.metric),
        })
    }

    fn by_setting_json(&self, source: &BySetting) -> Value {
        let mut lines = Vec::new();
        for line in &source.lines {
            let points = line.points().map(|(place, scores)| {
                let interval = self.rules.bounds.interval_over_runs(&scores);
                json!({ "x": source.values[place], "mean": scores.mean(), "ci95": interval })
            });
            lines.push(json!({ "by": line.value, "points": Vec::from_iter(points) }));
        }
        json!({ "x": source.axes.x, "by": source.axes.by, "lines": lines })
    }
}
