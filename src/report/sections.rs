//! The report's tables, in words.

use super::comparison::Comparison;
use super::curve::first_reaches;
use super::group::LABEL_KEYS;
use super::{Group, Report, Table, thousands};
use crate::experiment::{Metric, Stage, State, StoredRun, label};
use crate::stats::{Interval, Sample};

/// With more comparisons than this, a terminal shows only the leader's.
const SHORT_TABLE: usize = 6;
/// Costs closer than this ratio count as equal.
const EQUAL_COST: f64 = 1.15;

fn seconds(seconds: f64) -> String {
    if seconds < 100.0 {
        format!("{seconds:.1} s")
    } else {
        format!("{} s", thousands(seconds.round() as u64))
    }
}

fn p_value(p: f64) -> String {
    if p < 0.001 { "<0.001".into() } else { format!("{p:.3}") }
}

impl Report {
    pub(super) fn headline_tables(&self) -> Vec<Table> {
        let mut scores = self.scores("final checkpoints", &self.groups, false);
        scores.notes.extend(self.warnings());
        let equal_games = self.differences(self.difference_title(), &self.comparisons, SHORT_TABLE);
        [Some(scores), equal_games, self.at_equal_time(SHORT_TABLE), self.settings()]
            .into_iter()
            .flatten()
            .collect()
    }

    pub(super) fn full_tables(&self) -> Vec<Table> {
        let mut scores = self.scores("final checkpoints", &self.groups, true);
        scores.notes.extend(self.warnings());
        let tuning = (!self.tuning.is_empty()).then(|| {
            self.scores("tuning runs", &self.tuning, true)
                .note("These picked the settings above, so the best of them are flattered.")
        });
        let equal_games = self.differences(self.difference_title(), &self.comparisons, usize::MAX);
        let tables = [
            Some(scores),
            equal_games,
            self.at_equal_time(usize::MAX),
            self.cost_of_strength(),
            Some(self.other_measures()),
        ];
        tables.into_iter().chain([self.settings(), tuning]).flatten().collect()
    }

    fn difference_title(&self) -> String {
        let games = self.groups[0].runs[0].config.games;
        if self.groups.iter().all(|group| group.runs[0].config.games == games) {
            format!("Differences at equal games ({})", thousands(games))
        } else {
            "Differences between final checkpoints".into()
        }
    }

    fn scores(&self, what: &str, groups: &[Group], with_every_seed: bool) -> Table {
        let metric = &self.metric;
        let row = |group: &Group| {
            let scores = group.final_scores(metric);
            let mean = group.latest(metric).map_or("none yet".into(), |mean| metric.show(mean));
            let seed = |run: &StoredRun| Some(metric.show(run.metrics.last(&metric.name)?));
            let seeds: Vec<_> = group.finished().filter_map(seed).collect();
            vec![
                group.label.clone(),
                if seeds.len() == group.runs.len() {
                    seeds.len().to_string()
                } else {
                    format!("{} of {}", seeds.len(), group.runs.len())
                },
                if scores.count() > 0 || group.latest(metric).is_none() {
                    mean
                } else {
                    format!("{mean} so far")
                },
                scores.interval().map_or(String::new(), |Interval(low, high)| {
                    format!("{} to {}", metric.show(low), metric.show(high))
                }),
                group.cpu_seconds().map_or(String::new(), seconds),
                if seeds.len() > 1 && (with_every_seed || seeds.len() <= 5) {
                    seeds.join(" ")
                } else {
                    String::new()
                },
            ]
        };
        let header = ["Configuration", "Seeds", "Mean", "95% interval", "CPU a run", "Each seed"];
        let count = |of: fn(&Group) -> usize| groups.iter().map(of).sum::<usize>();
        let counts = [
            count(|g| g.count(State::Finished)),
            count(|g| g.count(State::Unfinished)),
            count(Group::failures),
        ];
        let mut table = Table::new(format!("{}: {what}", metric.title()), &header, groups.iter().map(row))
            .without_empty_columns()
            .note(format!("Runs: {} finished, {} unfinished, {} failed.", counts[0], counts[1], counts[2]));
        for group in groups {
            let failure = |run: &StoredRun| {
                Some(format!("Failed: {}, seed {}: {}", group.label, run.seed, run.status.error.as_ref()?))
            };
            table.notes.extend(group.runs.iter().filter_map(failure));
        }
        table
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings: Vec<String> =
            self.unreadable.iter().map(|problem| format!("Left out: {problem}")).collect();
        if self.groups.iter().any(|group| group.failures() > 0 && group.count(State::Finished) > 0) {
            warnings.push("Means leave out the failed runs, which flatters their configurations.".into());
        }
        if self.groups[0].runs[0].status.stage == Stage::Tuning {
            warnings.push(
                "These are tuning runs. The winners have not been confirmed on fresh seeds yet.".into(),
            );
        }
        warnings
    }

    fn differences(&self, title: String, comparisons: &[Comparison], most_rows: usize) -> Option<Table> {
        let leader = comparisons.first()?.groups[0];
        let is_family = comparisons.iter().filter(|comparison| comparison.test.is_some()).count() > 1;
        let change = |value| self.metric.show_change(value);
        let row = |comparison: &Comparison| {
            let [ahead, behind] = comparison.groups.map(|group| self.groups[group].label.clone());
            let verdict = match (comparison.test, comparison.seeds_needed) {
                (Some(test), _) if test.conclusive => "A is stronger".into(),
                (Some(_), Some(seeds)) if seeds <= 1000 => {
                    format!("inconclusive: needs about {seeds} seeds each")
                }
                (Some(_), _) => "inconclusive: needs over 1,000 seeds each".into(),
                (None, _) => "inconclusive: needs seeds that differ, two or more each".into(),
            };
            let interval = comparison
                .test
                .map(|test| format!("{} to {}", change(test.holm_ci95.0), change(test.holm_ci95.1)));
            let p = comparison.test.map(|test| p_value(test.holm_p_value));
            vec![
                ahead,
                behind,
                change(comparison.gap),
                interval.unwrap_or_default(),
                p.unwrap_or_default(),
                verdict,
            ]
        };
        let shown: Vec<_> =
            comparisons.iter().filter(|c| comparisons.len() <= most_rows || c.groups[0] == leader).collect();
        let header = ["A", "B", "A − B", "95% interval", "p", "Verdict"];
        let mut table = Table::new(title, &header, shown.iter().copied().map(row)).without_empty_columns();
        if is_family {
            table.notes.push(
                "Welch intervals over the seeds; they and p have Holm's correction for all pairs.".into(),
            );
        } else if comparisons.iter().any(|comparison| comparison.test.is_some()) {
            table.notes.push("Welch interval over the seeds.".into());
        }
        if shown.len() < comparisons.len() {
            table.notes.push("The other pairs are in report.html.".into());
        }
        Some(table)
    }

    /// The comparisons after the time that the cheapest configuration takes, if costs differ.
    pub(super) fn equal_time(&self) -> Option<(f64, Vec<Comparison>)> {
        let costs = || self.groups.iter().filter_map(Group::cpu_seconds);
        let least =
            costs().reduce(f64::min).filter(|&least| costs().any(|cost| cost > EQUAL_COST * least))?;
        // Runs of different lengths were given their own budgets on purpose.
        let games = self.groups[0].runs[0].config.games;
        let scores: Vec<Sample> =
            self.groups.iter().map(|group| group.scores_after(least, &self.metric)).collect();
        self.groups
            .iter()
            .all(|group| group.runs[0].config.games == games)
            .then(|| (least, Comparison::all(&scores, &self.metric)))
    }

    fn at_equal_time(&self, most_rows: usize) -> Option<Table> {
        let (time, comparisons) = self.equal_time()?;
        let table = self.differences(
            format!("Differences at equal CPU time ({})", seconds(time)),
            &comparisons,
            most_rows,
        )?;
        Some(table.note("Slower configurations are read off their curves, before a falling step size has finished falling."))
    }

    /// `--target`, or else a round figure a little short of the weakest configuration's score.
    fn target(&self) -> Option<f64> {
        let metric = &self.metric;
        let step = if metric.is_share() {
            0.05
        } else if metric.sign() < 0.0 {
            5.0
        } else {
            0.1
        };
        let scores =
            self.groups.iter().filter(|group| group.failures() == 0).filter_map(|group| group.latest(metric));
        let weakest = scores.map(|score| metric.sign() * score).reduce(f64::min);
        self.target.or(weakest.map(|weakest| metric.sign() * (weakest / step - 0.2).floor() * step))
    }

    pub fn cost_of_strength(&self) -> Option<Table> {
        let target = self.target()?;
        let row = |group: &Group| {
            // A seed that never gets there counts as infinitely slow, which a median can bear.
            let costs = |column: &str| {
                let cost = |run: &StoredRun| {
                    first_reaches(&run.metrics.curve(column, &self.metric.name), target, &self.metric)
                };
                let mut costs: Vec<f64> =
                    group.runs.iter().map(|run| cost(run).unwrap_or(f64::INFINITY)).collect();
                costs.sort_by(f64::total_cmp);
                costs
            };
            let median = |costs: Vec<f64>, show: fn(f64) -> String| {
                let middle = (costs[(costs.len() - 1) / 2] + costs[costs.len() / 2]) / 2.0;
                if middle.is_finite() { show(middle) } else { "–".into() }
            };
            let reached = costs("games").iter().filter(|cost| cost.is_finite()).count();
            let games = median(costs("games"), |games| thousands(games.round() as u64));
            vec![
                group.label.clone(),
                format!("{reached} of {}", group.runs.len()),
                games,
                median(costs("cpu_seconds"), seconds),
            ]
        };
        let title =
            format!("Cost of reaching {} ({})", self.metric.show(target), self.metric.title().to_lowercase());
        let table = Table::new(
            title,
            &["Configuration", "Seeds that reach it", "Games", "CPU time"],
            self.groups.iter().map(row),
        );
        Some(table.note("Medians over the seeds of where each curve first crosses the level."))
    }

    pub(super) fn measures(&self) -> Vec<Metric> {
        let configs: Vec<_> = self.groups.iter().map(|group| &group.runs[0].config).collect();
        Metric::strengths(&configs).into_iter().chain(Metric::DIAGNOSTICS.map(Metric::new)).collect()
    }

    fn other_measures(&self) -> Table {
        let measures = self.measures();
        let row = |group: &Group| {
            let cells = measures
                .iter()
                .map(|metric| group.latest(metric).map_or(String::new(), |mean| metric.show(mean)));
            [group.label.clone()].into_iter().chain(cells).collect()
        };
        let mut table = Table::new(
            "Every measure, as means over the seeds",
            &["Configuration"],
            self.groups.iter().map(row),
        );
        table.header.extend(measures.iter().map(Metric::title));
        table.without_empty_columns().note(
            "Error is in thousandths of a point a decision, and lower is better. TD error, saturation and game length \
             come from 100 self-play games, and are not strength.",
        )
    }

    /// What the labels leave out, if they leave out anything.
    fn settings(&self) -> Option<Table> {
        let keys = Group::differences(&self.groups);
        let rows = self.groups.iter().map(|group| vec![group.label.clone(), label(&group.settings, &keys)]);
        (keys.len() > LABEL_KEYS)
            .then(|| Table::new("How the configurations differ", &["Configuration", "Settings"], rows))
    }
}
