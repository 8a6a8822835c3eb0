//! The tables that the answer rests on: the ranked scores, and the differences between them.

use std::collections::BTreeSet;

use tdlab_core::stats::{Comparison, Interval, Scores};
use tdlab_experiment::{Column, State, StoredRun};

use super::equal_time::EqualTime;
use super::warnings::first_few;
use super::{Group, Report, Table, thousands};

/// A terminal shows at most this many rows of a table.
pub(super) const TERMINAL_ROWS: usize = 12;
/// With more comparisons than this, a terminal shows only the leader's.
const FEW_COMPARISONS: usize = 6;
const MOST_SEEDS_SHOWN: u64 = 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Medium {
    /// 80 columns, and a screenful.
    Terminal,
    Page,
}

impl Medium {
    /// Cuts a long table short, and says so.
    pub fn fit(self, mut table: Table) -> Table {
        if self == Self::Terminal && table.rows.len() > TERMINAL_ROWS {
            let rest = table.rows.drain(TERMINAL_ROWS - 2..).count();
            table
                .notes
                .insert(0, format!("The other {rest} rows are in report.html."));
        }
        table
    }
}

pub(super) fn seconds(seconds: f64) -> String {
    match seconds {
        ..1.0 => format!("{seconds:.2} s"),
        ..100.0 => format!("{seconds:.1} s"),
        _ => format!("{} s", thousands(seconds.round() as u64)),
    }
}

fn blank_if_none(count: usize) -> String {
    if count > 0 {
        count.to_string()
    } else {
        String::new()
    }
}

fn p_in_a_table(p: f64) -> String {
    if p < 0.001 {
        "<0.001".into()
    } else {
        format!("{p:.3}")
    }
}

pub(super) fn p_in_words(p: f64) -> String {
    if p < 0.001 {
        "p < 0.001".into()
    } else {
        format!("p = {p:.3}")
    }
}

impl Report {
    pub(super) fn main_tables(&self, medium: Medium) -> Vec<Table> {
        let mut scores = self.scores(
            if self.metric.is_mean() {
                "final scores"
            } else {
                "final checkpoints"
            },
            &self.groups,
            &self.metric,
            medium,
        );
        let set_aside: usize = self.set_aside.iter().map(|group| group.runs.len()).sum();
        if set_aside > 0 {
            scores.notes.push(format!(
                "Runs set aside, since they are not in the plan: {set_aside}. `tdlab report --all` takes them in."
            ));
        }
        let tuned: BTreeSet<&str> = self
            .records
            .iter()
            .flat_map(|record| &record.tuned)
            .map(String::as_str)
            .collect();
        if !self.tuning.is_empty() && !tuned.is_empty() {
            let keys = Vec::from_iter(tuned).join(", ");
            scores.notes.push(format!(
                "Tuning chose {keys} on other seeds; report.html has those runs."
            ));
        }
        let mut differences = self.differences(
            self.difference_title(),
            &self.comparisons,
            &self.metric,
            medium,
        );
        if let Some(table) = &mut differences {
            table.notes.extend(self.advice());
        }
        let cost = self.target.and_then(|_| self.cost_of_strength());
        [
            Some(scores),
            differences,
            self.at_equal_time(medium),
            self.against_each_other(medium),
            cost,
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    fn difference_title(&self) -> String {
        let games = self.groups[0].games();
        if self.groups.iter().all(|group| group.games() == games) {
            format!("Differences at equal games ({})", thousands(games))
        } else {
            "Differences between final checkpoints".into()
        }
    }

    fn advice(&self) -> Vec<String> {
        let baseline = self.rules.baseline.map(|group| {
            format!(
                "The baseline is #{}, {}.",
                self.ranks()[group],
                self.groups[group].label
            )
        });
        let mut notes = Vec::from_iter(baseline);
        let is_open = self
            .comparisons
            .iter()
            .any(|comparison| comparison.test.is_some() && !comparison.is_settled());
        if is_open && self.rules.looks == 1 {
            notes.push(
                "Needs: about how many seeds each would find a gap of this size four times in five. Seeds that you \
                 add count as another look; [until] plans its looks from the start."
                    .into(),
            );
        } else if is_open {
            notes.push("Needs: about how many seeds each would find a gap of this size four times in five, in one look.".into());
            notes.push(
                "To settle it, ask again on fresh seeds, with more of them or with a margin."
                    .into(),
            );
        }
        if let EqualTime::Withheld(reason) = &self.equal_time {
            notes.push(format!("There is no verdict at equal CPU time: {reason}."));
        }
        notes
    }

    /// Ranked, with the strongest first.
    pub(super) fn scores(
        &self,
        what: &str,
        groups: &[Group],
        metric: &Column,
        medium: Medium,
    ) -> Table {
        let row = |(rank, group): (usize, &Group)| {
            let scores = group.final_scores(metric);
            let Scores {
                measured,
                diverged,
                unknown,
            } = group.scores(metric);
            let (known, all) = (measured.count() + diverged, group.runs.len());
            let interval = self.bounds(metric).interval_over_runs(&scores);
            let seed = |run: &StoredRun| Some(metric.show(metric.score(run)?));
            let shows_seeds =
                medium == Medium::Page && known > 1 && measured.count() <= MOST_SEEDS_SHOWN;
            vec![
                if groups.len() > 1 {
                    rank.to_string()
                } else {
                    String::new()
                },
                group.label.clone(),
                if unknown == 0 {
                    all.to_string()
                } else {
                    format!("{known} of {all}")
                },
                blank_if_none(group.count(State::Diverged)),
                blank_if_none(group.deaths.len()),
                mean_or_state(group, metric),
                interval.map_or(String::new(), |Interval(low, high)| {
                    format!("{} to {}", metric.show(low), metric.show(high))
                }),
                group.own_seconds().map_or(String::new(), seconds),
                group
                    .finished()
                    .filter(|_| shows_seeds)
                    .filter_map(seed)
                    .collect::<Vec<_>>()
                    .join(" "),
            ]
        };
        let ranked = Group::ranking(groups, metric)
            .into_iter()
            .map(|group| &groups[group]);
        let header = [
            "#",
            "Configuration",
            "Seeds",
            "Diverged",
            "Dead",
            "Mean",
            "95% interval",
            "CPU a run",
            "Each seed",
        ];
        let has_metric = metric.opponent().is_some()
            || groups.iter().any(|group| group.latest(metric).is_some());
        let title = if has_metric {
            format!("{}: {what}", metric.score_title())
        } else {
            "No scores".into()
        };
        let mut table = medium
            .fit(Table::new(title, &header, (1..).zip(ranked).map(row)).without_empty_columns());

        let count = |state| groups.iter().map(|group| group.count(state)).sum::<usize>();
        let finished = count(State::Finished);
        let unfinished = count(State::Unfinished);
        let paused = count(State::Paused);
        let halved = if paused > 0 {
            format!(", {paused} stopped at a rung")
        } else {
            String::new()
        };
        let failed = count(State::Diverged) + count(State::Failed);
        table.notes.push(format!(
            "Runs: {finished} finished, {unfinished} unfinished, {failed} failed{halved}."
        ));
        let failures = groups.iter().flat_map(|group| {
            let failure = |run: &StoredRun| {
                Some(format!(
                    "Failed: {}, seed {}: {}",
                    group.label,
                    run.seed,
                    run.status.error.as_ref()?
                ))
            };
            group.runs.iter().filter_map(failure)
        });
        table.notes.extend(if medium == Medium::Page {
            failures.collect()
        } else {
            first_few(failures, "runs failed")
        });
        table
    }

    fn differences(
        &self,
        title: String,
        comparisons: &[Comparison],
        metric: &Column,
        medium: Medium,
    ) -> Option<Table> {
        let leader = comparisons.first()?.groups[0];
        let shows_all = medium == Medium::Page
            || comparisons.len() <= FEW_COMPARISONS
            || self.rules.baseline.is_some();
        let shown: Vec<_> = comparisons
            .iter()
            .filter(|comparison| shows_all || comparison.groups.contains(&leader))
            .collect();
        let ranks = self.ranks();
        let row = |comparison: &Comparison, name: &dyn Fn(usize) -> String| {
            let Comparison {
                groups,
                gap,
                test,
                seeds_needed,
                ..
            } = *comparison;
            let verdict = match test {
                Some(test) if test.conclusive => "A is stronger",
                Some(test) if test.within_margin => "within margin",
                _ if comparison.withheld.is_some() => "withheld",
                _ => "inconclusive",
            };
            let show = |Interval(low, high)| {
                format!(
                    "{} to {}",
                    metric.show_change(low),
                    metric.show_change(high)
                )
            };
            vec![
                name(groups[0]),
                name(groups[1]),
                metric.show_change(gap),
                test.map(|test| show(test.holm_ci95)).unwrap_or_default(),
                test.map(|test| p_in_a_table(test.holm_p_value))
                    .unwrap_or_default(),
                verdict.into(),
                seeds_needed
                    .map(|seeds| {
                        if seeds > 999 {
                            ">999".into()
                        } else {
                            seeds.to_string()
                        }
                    })
                    .unwrap_or_default(),
            ]
        };
        let header = ["A", "B", "A − B", "95% interval", "p", "Verdict", "Needs"];
        let table_with = |name: &dyn Fn(usize) -> String| {
            medium.fit(
                Table::new(
                    &title,
                    &header,
                    shown.iter().map(|comparison| row(comparison, name)),
                )
                .without_empty_columns(),
            )
        };
        let mut table = table_with(&|group| self.groups[group].label.clone());
        if medium == Medium::Terminal && !table.fits_unbroken() {
            table = table_with(&|group| format!("#{}", ranks[group]));
        }
        if shown.len() < comparisons.len() && shown.len() <= TERMINAL_ROWS {
            table
                .notes
                .push("The other pairs are in report.html.".into());
        }
        table.notes.extend(self.method(comparisons, metric));
        if comparisons
            .iter()
            .any(|comparison| comparison.test.is_none() && comparison.withheld.is_none())
        {
            table.notes.push(
                "A verdict needs two or more seeds on each side, whose scores differ.".into(),
            );
        }
        Some(table)
    }

    /// For each group, its place from 1.
    pub(super) fn ranks(&self) -> Vec<usize> {
        let mut ranks = vec![0; self.groups.len()];
        for (rank, &group) in (1..).zip(&self.ranking) {
            ranks[group] = rank;
        }
        ranks
    }

    fn method(&self, comparisons: &[Comparison], metric: &Column) -> Option<String> {
        let tested = comparisons
            .iter()
            .filter(|comparison| comparison.test.is_some())
            .count();
        let mut corrections = Vec::new();
        if tested > 1 {
            let family = if self.rules.baseline.is_some() {
                "the pairs with the baseline"
            } else {
                "all pairs"
            };
            corrections.push(format!("{family} (Holm)"));
        }
        if self.rules.looks > 1 {
            corrections.push(format!("{} looks at the scores", self.rules.looks));
        }
        let corrected = if corrections.is_empty() {
            String::new()
        } else {
            format!(", corrected for {}", corrections.join(" and "))
        };
        let test = if *metric == self.metric {
            "Welch's test over the seeds"
        } else {
            "Student's test over the pairs of seeds"
        };
        (tested > 0).then(|| format!("{test}{corrected}."))
    }

    fn at_equal_time(&self, medium: Medium) -> Option<Table> {
        let EqualTime::Compared {
            cpu_seconds,
            readings,
            comparisons,
        } = &self.equal_time
        else {
            return None;
        };
        let title = format!(
            "Differences at equal CPU time (at most {} a run)",
            seconds(*cpu_seconds)
        );
        let read = |&group: &usize| {
            let reading = readings[group]?;
            Some(format!(
                "{} after {} games ({})",
                self.groups[group].label,
                thousands(reading.games),
                seconds(reading.mean_seconds)
            ))
        };
        let most = if medium == Medium::Page {
            usize::MAX
        } else {
            4
        };
        let checkpoints: Vec<String> = self.ranking.iter().filter_map(read).collect();
        let rest = if checkpoints.len() > most {
            "; and so on"
        } else {
            ""
        };
        let listed = checkpoints[..checkpoints.len().min(most)].join("; ");
        Some(
            self.differences(title, comparisons, &self.metric, medium)?
                .note(format!(
                    "Checkpoints, with their mean CPU time: {listed}{rest}."
                )),
        )
    }

    fn against_each_other(&self, medium: Medium) -> Option<Table> {
        let matches = self.head_to_head.as_ref()?;
        let measure = if matches.metric.is_share() {
            "A's share of the wins less B's"
        } else {
            "A's points a game"
        };
        let title = format!(
            "Head to head: {measure}, in matches of {} games",
            thousands(matches.games)
        );
        self.differences(title, &matches.comparisons, &matches.metric, medium)
    }
}

/// The mean final score, or what there is instead.
fn mean_or_state(group: &Group, metric: &Column) -> String {
    let reached = group
        .runs
        .iter()
        .map(|run| run.status.progress.games)
        .max()
        .unwrap_or(0);
    match group.latest(metric) {
        Some(mean) if group.final_scores(metric).count() > 0 => metric.show(mean),
        Some(mean) if group.count(State::Paused) > 0 => {
            format!("{} at {}", metric.show(mean), thousands(reached))
        }
        Some(mean) => format!("{} so far", metric.show(mean)),
        None if group.count(State::Diverged) > 0 => "diverged".into(),
        None if group.failures() == group.runs.len() => "failed".into(),
        None => "none".into(),
    }
}
