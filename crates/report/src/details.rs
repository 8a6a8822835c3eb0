//! What comes after the scores: costs, the other measures, the tuning, the settings and the build.

use std::collections::BTreeMap;

use tdlab_core::stats::RunScore;
use tdlab_experiment::{
    Column, Provenance, Quantity, State, StoredRun, differing_keys, is_option, label, plain,
    short_key,
};
use toml::Value;

use super::caveats::how_diverged_runs_count;
use super::sections::{Medium, seconds};
use super::{Group, Report, Table, thousands};

impl Report {
    pub(super) fn further_tables(&self) -> Vec<Table> {
        let apart = |what: &str, groups: &[Group], note: &str| {
            let shared = Column::shared(
                &groups
                    .iter()
                    .flat_map(|group| &group.runs)
                    .collect::<Vec<_>>(),
            );
            let metric = if shared.contains(&self.metric) {
                self.metric.clone()
            } else {
                Column::first_of(&shared)
            };
            (!groups.is_empty()).then(|| {
                let mut table = self.scores(what, groups, &metric, Medium::Page);
                table.notes.extend(how_diverged_runs_count(groups, &metric));
                table.note(note)
            })
        };
        let tables = [
            // With `--target` it is one of the main tables.
            self.cost_of_strength().filter(|_| self.target.is_none()),
            Some(self.other_measures()),
            apart(
                "tuning runs",
                &self.tuning,
                "These only picked the settings above. No claim rests on them.",
            ),
            apart(
                "runs set aside",
                &self.set_aside,
                "No claim rests on these.",
            ),
        ];
        tables.into_iter().flatten().collect()
    }

    /// `--target`, or else a round figure a little short of the weakest configuration's score.
    fn target(&self) -> Option<f64> {
        let metric = &self.metric;
        let scores = self
            .groups
            .iter()
            .filter(|group| group.failures() == 0)
            .filter_map(|group| group.latest(metric));
        let weakest = scores.map(|score| metric.sign() * score).reduce(f64::min);
        let step = |weakest: f64| match metric.quantity {
            Quantity::Wins | Quantity::Score => 0.05,
            Quantity::Points => 0.1,
            Quantity::Other(_) => 10_f64.powf(weakest.abs().log10().floor()) / 2.0,
        };
        let round = weakest
            .map(|weakest| metric.sign() * (weakest / step(weakest) - 0.2).floor() * step(weakest));
        self.target
            .or(round.filter(|&round| round > self.rules.bounds.least))
    }

    pub(super) fn cost_of_strength(&self) -> Option<Table> {
        let (target, metric) = (self.target()?, &self.metric);
        let cost = |run: &StoredRun, column: &str| {
            let curve = run.metrics.curve(column, &metric.name);
            let first = curve
                .into_iter()
                .find(|(_, score)| metric.sign() * (score - target) >= 0.0);
            // A seed that never gets there, or diverges, counts as infinitely slow, which a median
            // can bear.
            first
                .filter(|_| run.status.state != State::Diverged)
                .map_or(f64::INFINITY, |(cost, _)| cost)
        };
        let row = |group: &Group| {
            let costs = |column: &str| {
                let mut costs: Vec<f64> = group.runs.iter().map(|run| cost(run, column)).collect();
                costs.sort_by(f64::total_cmp);
                costs
            };
            let may_yet_reach_it = |run: &StoredRun| {
                metric.final_score(run) == RunScore::Unknown && cost(run, "games").is_infinite()
            };
            let is_known = !group.runs.iter().any(may_yet_reach_it);
            let median = |costs: Vec<f64>, show: fn(f64) -> String| {
                let middle = (costs[(costs.len() - 1) / 2] + costs[costs.len() / 2]) / 2.0;
                if is_known && middle.is_finite() {
                    show(middle)
                } else {
                    "–".into()
                }
            };
            let reached = costs("games")
                .iter()
                .filter(|cost| cost.is_finite())
                .count();
            vec![
                group.label.clone(),
                format!("{reached} of {}", group.runs.len()),
                median(costs("games"), |games| thousands(games.round() as u64)),
                if group.was_in_a_fleet() {
                    String::new()
                } else {
                    median(costs("cpu_seconds"), seconds)
                },
            ]
        };
        let title = format!("Cost of reaching {} ({})", metric.show(target), metric.name);
        let mut table = Table::new(
            title,
            &["Configuration", "Seeds that reach it", "Games", "CPU time"],
            self.ranked().map(row),
        )
        .without_empty_columns()
        .note("Medians over the seeds of the first checkpoint that scores as much. They are not tested.");
        if self.has_schedules() {
            table
                .notes
                .push("Each run is on the schedule of its whole length.".into());
        }
        if self.runs().any(|run| run.status.state == State::Diverged) {
            table
                .notes
                .push("A diverged run counts as never reaching it.".into());
        }
        Some(table)
    }

    fn ranked(&self) -> impl Iterator<Item = &Group> {
        self.ranking.iter().map(|&group| &self.groups[group])
    }

    pub(super) fn has_schedules(&self) -> bool {
        self.groups
            .iter()
            .any(|group| group.runs[0].config.learner.scheduled_key().is_some())
    }

    pub(super) fn strengths(&self) -> Vec<Column> {
        Column::shared(&self.runs().collect::<Vec<_>>())
    }

    pub(super) fn measures(&self) -> Vec<Column> {
        self.strengths()
            .into_iter()
            .chain(Column::diagnostics())
            .chain(self.logged())
            .collect()
    }

    /// What the runs' rules have logged.
    pub(super) fn logged(&self) -> Vec<Column> {
        let all = self.runs().flat_map(|run| Column::logged_in(&run.metrics));
        all.map(|column| (column.name.clone(), column))
            .collect::<BTreeMap<_, _>>()
            .into_values()
            .collect()
    }

    fn other_measures(&self) -> Table {
        let measures = self.measures();
        let row = |group: &Group| {
            let cells = measures.iter().map(|metric| {
                group
                    .latest(metric)
                    .map_or(String::new(), |mean| metric.show(mean))
            });
            [group.label.clone()].into_iter().chain(cells).collect()
        };
        let mut table = Table::new(
            "Every measure, as means over the seeds",
            &["Configuration"],
            self.ranked().map(row),
        );
        table
            .header
            .extend(measures.iter().map(Column::score_title));
        table.without_empty_columns().note(
            "An error on reference decisions is in thousandths of a point a decision, and lower is better. TD error, \
             saturation and game length come from fresh self-play games of the runs that did not diverge, and are \
             not strength.",
        )
    }

    /// The keys that differ between the configurations, whether or not their labels name them.
    fn varied_keys(&self) -> Vec<String> {
        differing_keys(
            &self
                .groups
                .iter()
                .map(|group| &group.settings)
                .collect::<Vec<_>>(),
        )
    }

    /// What the labels leave out, if they leave out anything.
    pub(super) fn unlabelled_differences(&self, medium: Medium) -> Option<Table> {
        let mut keys = self.varied_keys();
        keys.retain(|key| !self.groups[0].labelled_keys.contains(key));
        let rows = self
            .ranked()
            .map(|group| vec![group.label.clone(), label(&group.settings, &keys)]);
        (!keys.is_empty()).then(|| {
            medium.fit(Table::new(
                "How else the configurations differ",
                &["Configuration", "Settings"],
                rows,
            ))
        })
    }

    /// The keys that all the configurations share, with their values in writing.
    pub(super) fn fixed_settings(&self) -> Vec<(String, String)> {
        let varied = self.varied_keys();
        let written = |value: &Value| match value.as_array() {
            Some(items) if items.len() > 1 => {
                format!(
                    "[{}]",
                    items
                        .iter()
                        .map(|item| plain(Some(item)))
                        .collect::<Vec<_>>()
                        .join(", ")
                )
            }
            _ => plain(Some(value)),
        };
        let fixed = self.groups[0]
            .settings
            .iter()
            .filter(|(key, _)| !varied.contains(key));
        fixed
            .map(|(key, value)| (key.clone(), written(value)))
            .collect()
    }

    /// Leaves out the settings that are off.
    pub(super) fn fixed_settings_in_brief(&self) -> String {
        let is_on = |(key, value): &(String, String)| value != "0" || key == "learner.lambda";
        let settings = self.fixed_settings().into_iter().filter(is_on);
        // A model's options and a rule's would look alike without their tables.
        let brief = |(key, value): (String, String)| {
            format!(
                "{}={value}",
                if is_option(&key) {
                    &key
                } else {
                    short_key(&key)
                }
            )
        };
        settings.map(brief).collect::<Vec<_>>().join(", ")
    }

    /// A sentence for each build and device that has trained any of the runs.
    pub(super) fn builds(&self) -> Vec<String> {
        let mut counts: BTreeMap<String, usize> = BTreeMap::new();
        for run in self.runs() {
            let mut builds: Vec<String> = (run.status.provenance.iter())
                .map(
                    |Provenance {
                         version,
                         commit,
                         device,
                         hardware,
                         fleet,
                         lab,
                         ..
                     }| {
                        let lab = lab
                            .as_ref()
                            .map_or(String::new(), |build| format!(" in a lab (build {build})"));
                        let fleet = if *fleet { " in a fleet" } else { "" };
                        format!(
                            "tdlab {version} (commit {commit}){lab}{fleet} on {device}, {hardware}"
                        )
                    },
                )
                .collect();
            builds.sort();
            builds.dedup();
            for build in builds {
                *counts.entry(build).or_default() += 1;
            }
        }
        let share = |runs: usize| {
            if counts.len() > 1 {
                format!(": {runs} of the runs")
            } else {
                String::new()
            }
        };
        counts
            .iter()
            .map(|(build, &runs)| format!("Trained by {build}{}.", share(runs)))
            .collect()
    }
}
