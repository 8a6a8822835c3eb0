//! The differences between pairs of configurations: at equal games, at equal time and head to head.

use tdlab_core::stats::{Comparison, Interval};
use tdlab_experiment::Column;

use super::table::{Medium, TERMINAL_ROWS, Table};
use crate::report::Report;
use crate::verdicts::equal_time::EqualTime;
use crate::wording::{only_if, seconds, thousands};

/// With more comparisons than this, a terminal shows only the leader's.
const FEW_COMPARISONS: usize = 6;
/// A terminal names at most this many of the checkpoints that are compared at equal time.
const MOST_CHECKPOINTS: usize = 4;
const HEADER: [&str; 7] = ["A", "B", "A − B", "95% interval", "p", "Verdict", "Needs"];

impl Report {
    /// The tables that the answer rests on.
    pub(crate) fn main_tables(&self, medium: Medium) -> Vec<Table> {
        let mut tables = vec![self.final_scores(medium)];
        tables.extend(self.at_the_end(medium));
        tables.extend(self.at_equal_time(medium));
        tables.extend(self.against_each_other(medium));
        if self.target.is_some() {
            tables.extend(self.cost_of_strength());
        }
        tables
    }

    pub(crate) fn at_the_end(&self, medium: Medium) -> Option<Table> {
        let games = self.groups[0].games();
        let title = if self.groups.iter().all(|group| group.games() == games) {
            format!("Differences at equal games ({})", thousands(games))
        } else {
            "Differences between final checkpoints".into()
        };
        let mut table = self.differences(title, &self.comparisons, &self.metric, medium)?;
        if let Some(baseline) = self.rules.baseline {
            let (rank, label) = (self.ranks()[baseline], &self.groups[baseline].label);
            table = table.note(format!("The baseline is #{rank}, {label}."));
        }
        let is_open = |pair: &Comparison| pair.test.is_some() && !pair.is_settled();
        if self.comparisons.iter().any(is_open) {
            let needs = "Needs: about how many seeds each side needs to find a gap of this size four times in five";
            table = if self.rules.looks == 1 {
                table.note(format!(
                    "{needs}. Seeds that you add count as another look; [until] plans its looks \
                     from the start."
                ))
            } else {
                table.note(format!("{needs}, in one look.")).note(
                    "To settle it, ask again on fresh seeds, with more of them or with a margin.",
                )
            };
        }
        if let EqualTime::Withheld(reason) = &self.equal_time
            && !self.is_under_way
        {
            table = table.note(format!("There is no verdict at equal CPU time: {reason}."));
        }
        Some(table)
    }

    fn at_equal_time(&self, medium: Medium) -> Option<Table> {
        let compared = self.equal_time.compared()?;
        let most = seconds(compared.cpu_seconds);
        let title = format!("Differences at equal CPU time (at most {most} a run)");
        let checkpoint = |&group: &usize| {
            let (label, reading) = (&self.groups[group].label, compared.readings[group]?);
            let (games, cost) = (thousands(reading.games), seconds(reading.mean_seconds));
            Some(format!("{label} after {games} games ({cost})"))
        };
        let mut checkpoints: Vec<String> = self.ranking.iter().filter_map(checkpoint).collect();
        if medium == Medium::Terminal && checkpoints.len() > MOST_CHECKPOINTS {
            checkpoints.truncate(MOST_CHECKPOINTS);
            checkpoints.push("and so on".into());
        }
        let listed = checkpoints.join("; ");
        let table = self.differences(title, &compared.comparisons, &self.metric, medium)?;
        Some(table.note(format!("Checkpoints, with their mean CPU time: {listed}.")))
    }

    fn against_each_other(&self, medium: Medium) -> Option<Table> {
        let matches = self.head_to_head.as_ref()?;
        let measure = if matches.metric.is_share() {
            "A's share of the wins less B's"
        } else {
            "A's points a game"
        };
        let games = thousands(matches.games);
        let title = format!("Head to head: {measure}, in matches of {games} games");
        self.differences(title, &matches.comparisons, &matches.metric, medium)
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
        let mut shown = Vec::from_iter(comparisons);
        shown.retain(|pair| shows_all || pair.groups.contains(&leader));
        let table_with = |name: &dyn Fn(usize) -> String| {
            let rows = shown.iter().map(|pair| row(pair, metric, name));
            medium.fit(Table::new(&title, &HEADER, rows).without_empty_columns())
        };
        let mut table = table_with(&|group| self.groups[group].label.clone());
        if medium == Medium::Terminal && !table.fits_unbroken() {
            let ranks = self.ranks();
            table = table_with(&|group| format!("#{}", ranks[group]));
        }
        if shown.len() < comparisons.len() && shown.len() <= TERMINAL_ROWS {
            table = table.note("The other pairs are in report.html.");
        }
        table.notes.extend(self.method(comparisons, metric));
        let lacks_seeds = |pair: &Comparison| pair.test.is_none() && pair.withheld.is_none();
        if comparisons.iter().any(lacks_seeds) {
            table =
                table.note("A verdict needs two or more seeds on each side, whose scores differ.");
        }
        Some(table)
    }

    fn method(&self, comparisons: &[Comparison], metric: &Column) -> Option<String> {
        let tested = comparisons.iter().filter_map(|pair| pair.test).count();
        let mut corrections = Vec::new();
        if tested > 1 {
            corrections.push(match self.rules.baseline {
                Some(_) => "the pairs with the baseline (Holm)".into(),
                None => "all pairs (Holm)".into(),
            });
        }
        if self.rules.looks > 1 {
            corrections.push(format!("{} looks at the scores", self.rules.looks));
        }
        let corrected = only_if(!corrections.is_empty(), ", corrected for ");
        let test = if *metric == self.metric {
            "Welch's test over the seeds"
        } else {
            "Student's test over the pairs of seeds"
        };
        (tested > 0).then(|| format!("{test}{corrected}{}.", corrections.join(" and ")))
    }
}

fn row(pair: &Comparison, metric: &Column, name: &dyn Fn(usize) -> String) -> Vec<String> {
    let (interval, p) = pair.test.map_or_else(Default::default, |test| {
        let Interval(low, high) = test.holm_ci95;
        let (low, high) = (metric.show_change(low), metric.show_change(high));
        let p = match test.holm_p_value {
            ..0.001 => "<0.001".into(),
            p => format!("{p:.3}"),
        };
        (format!("{low} to {high}"), p)
    });
    let verdict = match pair.test {
        Some(test) if test.conclusive => "A is stronger",
        Some(test) if test.within_margin => "within margin",
        _ if pair.withheld.is_some() => "withheld",
        _ => "inconclusive",
    };
    let needs = match pair.seeds_needed {
        None => String::new(),
        Some(1000..) => ">999".into(),
        Some(seeds) => seeds.to_string(),
    };
    let [a, b] = pair.groups.map(name);
    let gap = metric.show_change(pair.gap);
    vec![a, b, gap, interval, p, verdict.into(), needs]
}
