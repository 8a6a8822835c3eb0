//! The sentence that a report opens with: which is stronger, at what budget, by how much and how
//! surely.

use tdlab_core::stats::{Comparison, Interval};
use tdlab_experiment::{Column, Quantity, State};

use super::equal_time::EQUAL_COST;
use super::sections::{p_in_words, seconds};
use super::{Group, Report, thousands};

/// A difference as a number in a sentence, counted so that more is better.
fn amount(metric: &Column, difference: f64) -> String {
    let lead = metric.sign() * difference;
    format!(
        "{:.*}",
        metric.decimals(),
        if metric.is_share() {
            100.0 * lead
        } else {
            lead
        }
    )
}

fn unit(metric: &Column) -> String {
    let against = metric
        .opponent()
        .map_or(" head to head".into(), |opponent| {
            format!(" against {opponent}")
        });
    let mean = if metric.is_mean() {
        ", as a mean over the run"
    } else {
        ""
    };
    match &metric.quantity {
        Quantity::Wins => format!("percentage points of wins{against}"),
        Quantity::Score => format!("percentage points of score{against}"),
        Quantity::Points => format!("points a game{against}"),
        Quantity::Other(description) if description.unit.is_empty() => {
            format!("in {}{mean}", description.name)
        }
        Quantity::Other(description) => format!("{}{mean}", description.unit),
    }
}

fn seeds(count: u64) -> String {
    if count == 1 {
        "1 seed".into()
    } else {
        format!("{count} seeds")
    }
}

/// Such as `0.020 points a game against pubeval (95% interval 0.011 to 0.029, p < 0.001, 10 seeds
/// each)`.
fn lead(comparison: &Comparison, metric: &Column) -> String {
    let counts = comparison.seeds;
    let seeds = if counts[0] == counts[1] {
        seeds(counts[0]) + " each"
    } else {
        format!("{} and {}", counts[0], seeds(counts[1]))
    };
    let sureness = comparison.test.map_or(String::new(), |test| {
        let Interval(low, high) = test.holm_ci95;
        let [low, high] = if metric.sign() > 0.0 {
            [low, high]
        } else {
            [high, low]
        }
        .map(|end| amount(metric, end));
        format!(
            "95% interval {low} to {high}, {}, ",
            p_in_words(test.holm_p_value)
        )
    });
    format!(
        "{} {} ({sureness}{seeds})",
        amount(metric, comparison.gap),
        unit(metric)
    )
}

impl Report {
    pub fn answer(&self) -> String {
        let verdict = self.verdict().map(|verdict| format!("{verdict}."));
        verdict
            .into_iter()
            .chain(self.caveats())
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// `None` if it is withheld, which the caveats then explain.
    fn verdict(&self) -> Option<String> {
        let has_no_score =
            |group: usize| self.groups[group].final_scores(&self.metric).count() == 0;
        let by_matches = self
            .head_to_head
            .as_ref()
            .filter(|matches| !matches.comparisons.is_empty());
        if !self.comparisons.is_empty() {
            self.compare(&self.comparisons, &self.metric)
        } else if let Some(matches) = by_matches {
            self.compare(&matches.comparisons, &matches.metric)
        } else if self.rules.baseline.is_some_and(has_no_score) {
            Some("There is no answer, since the baseline has no score".into())
        } else if self.has_scores() {
            Some(self.describe_the_only_score())
        } else {
            Some(self.why_there_is_none())
        }
    }

    fn why_there_is_none(&self) -> String {
        let reason = if self.runs().all(|run| run.status.state == State::Diverged) {
            "every run diverged"
        } else if self.runs().all(|run| run.status.state != State::Finished) {
            "no run has finished"
        } else if self.has_no_common_opponent() {
            "these runs have no opponent in common"
        } else if self
            .groups
            .iter()
            .any(|group| group.scores(&self.metric).measured.count() > 0)
        {
            "no configuration has a score"
        } else {
            "no finished run has a final score by this metric"
        };
        format!("There is no answer, since {reason}")
    }

    fn describe_the_only_score(&self) -> String {
        let metric = &self.metric;
        let scored = self
            .groups
            .iter()
            .map(|group| (group, group.final_scores(metric)))
            .filter(|(_, scores)| scores.count() > 0);
        let (group, scores) = scored
            .max_by(|a, b| (metric.sign() * a.1.mean()).total_cmp(&(metric.sign() * b.1.mean())))
            .expect("one has");
        let measure = match (&metric.quantity, metric.opponent()) {
            (Quantity::Wins, Some(opponent)) => {
                format!(
                    "wins {} of its games against {opponent}",
                    metric.show(scores.mean())
                )
            }
            (Quantity::Points, Some(opponent)) => {
                format!(
                    "scores {} points a game against {opponent}",
                    metric.show(scores.mean())
                )
            }
            (_, Some(opponent)) => {
                format!("scores {} against {opponent}", metric.show(scores.mean()))
            }
            (_, None) => {
                let is_loss = metric.description().is_some_and(|own| !own.unit.is_empty())
                    && metric.sign() < 0.0;
                format!(
                    "{} {} {}",
                    if is_loss { "loses" } else { "scores" },
                    metric.show(scores.mean()),
                    unit(metric)
                )
            }
        };
        let interval = self.rules.bounds.interval_over_runs(&scores).map_or(
            String::new(),
            |Interval(low, high)| {
                format!(
                    "95% interval {} to {}, ",
                    metric.show(low),
                    metric.show(high)
                )
            },
        );
        let alone = if self.groups.len() > 1 {
            ", and there is no score to compare it with"
        } else {
            ""
        };
        let (label, games) = (&group.label, thousands(group.games()));
        let all = group.runs.len() as u64;
        let some = if scores.count() < all {
            format!("{} of ", scores.count())
        } else {
            String::new()
        };
        format!(
            "{label} {measure} after {games} games ({interval}{some}{}){alone}",
            seeds(all)
        )
    }

    /// `comparisons` start with the leader's, against the runner-up or the baseline.
    fn compare(&self, comparisons: &[Comparison], metric: &Column) -> Option<String> {
        let first = &comparisons[0];
        if first.withheld.is_some() {
            return None;
        }
        let [ahead, behind] = first.groups.map(|group| &self.groups[group]);
        let (a, b) = (&ahead.label, &behind.label);
        let (lead, budget) = (lead(first, metric), self.budget(ahead, behind));
        let verdict = match first.test {
            Some(test) if test.conclusive => {
                let slight = if test.within_margin {
                    ", which is surely within the margin"
                } else {
                    ""
                };
                format!("{a} is stronger than {b} {budget}, by {lead}{slight}")
            }
            Some(test) if test.within_margin => {
                let margin = amount(
                    metric,
                    metric.sign() * self.rules.margin.unwrap_or_default(),
                );
                format!(
                    "{a} leads {b} {budget} by {lead}, which is surely less than the margin of {margin}"
                )
            }
            Some(_) => format!("{a} leads {b} {budget} by {lead}, which is inconclusive"),
            None => format!(
                "{a} leads {b} {budget} by {lead}, which is inconclusive while the luck of a seed is unknown"
            ),
        };
        let rivals = self
            .groups
            .iter()
            .filter(|group| group.count(State::Diverged) < group.runs.len())
            .count();
        let wins_of = |group| {
            comparisons
                .iter()
                .filter(|pair| pair.is_conclusive() && pair.groups[0] == group)
                .count()
        };
        Some(match (self.rules.baseline, wins_of(first.groups[0])) {
            _ if comparisons.len() == 1 => verdict,
            (Some(baseline), _) => {
                let (others, worse) = (comparisons.len(), wins_of(baseline));
                let better = comparisons
                    .iter()
                    .filter(|pair| pair.is_conclusive())
                    .count()
                    - worse;
                format!(
                    "Of the {others} other configurations, {better} surely beat the baseline and {worse} surely lose to it; {verdict}"
                )
            }
            (None, 0) => {
                format!("None of the {rivals} configurations is surely the best: {verdict}")
            }
            (None, beaten) if beaten + 1 == rivals => {
                format!("One of the {rivals} configurations is surely the best: {verdict}")
            }
            (None, beaten) => format!(
                "The best of the {rivals} configurations surely beats {beaten} of the others; at the top, {verdict}"
            ),
        })
    }

    /// Such as `after 150,000 games each (25.8 s against 16.2 s of CPU time)`.
    fn budget(&self, ahead: &Group, behind: &Group) -> String {
        let [a, b] = [ahead, behind].map(|group| thousands(group.games()));
        let games = if a == b {
            format!("after {a} games each")
        } else {
            format!("after {a} games against {b}")
        };
        match ahead.own_seconds().zip(behind.own_seconds()) {
            Some((own, other)) if a != b || own.max(other) > EQUAL_COST * own.min(other) => {
                format!(
                    "{games} ({} of CPU time against {})",
                    seconds(own),
                    seconds(other)
                )
            }
            _ => games,
        }
    }
}
