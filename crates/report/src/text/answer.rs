//! The sentence that a report opens with: which is stronger, at what budget, by how much and how
//! surely.

use tdlab_core::stats::{Comparison, Interval, signed};
use tdlab_experiment::{Column, Quantity, State};

use crate::report::Report;
use crate::runs::group::Group;
use crate::verdicts::equal_time::EQUAL_COST;
use crate::wording::{in_words, only_if, p_in_words, seconds, thousands};

/// The answer in one short sentence.
pub struct Headline {
    pub text: String,
    /// The part of it that says by how much, if it says so.
    pub figure: Option<String>,
}

impl From<String> for Headline {
    fn from(text: String) -> Self {
        Self { text, figure: None }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Length {
    Full,
    /// Without the p-value, the seeds and a budget that both sides share.
    Short,
}

/// A difference as a number in a sentence, counted so that more is better.
fn amount(metric: &Column, difference: f64) -> String {
    let lead = metric.sign() * difference;
    let scale = if metric.is_share() { 100.0 } else { 1.0 };
    signed(scale * lead, metric.decimals()).replace('+', "")
}

fn unit(metric: &Column) -> String {
    let against = match metric.opponent() {
        Some(opponent) => format!(" against {opponent}"),
        None => " head to head".into(),
    };
    let mean = only_if(metric.is_mean(), ", as a mean over the run");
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
    format!("{count} seed{}", only_if(count != 1, "s"))
}

/// Such as `0.020 points a game against pubeval`.
fn lead(comparison: &Comparison, metric: &Column) -> String {
    format!("{} {}", amount(metric, comparison.gap), unit(metric))
}

/// Such as `95% interval 0.011 to 0.029, p < 0.001, 10 seeds each`.
fn sureness(comparison: &Comparison, metric: &Column, length: Length) -> String {
    let seeds = match comparison.seeds {
        [own, other] if own == other => seeds(own) + " each",
        [own, other] => format!("{own} and {}", seeds(other)),
    };
    let Some(test) = comparison.test else {
        return seeds;
    };
    let Interval(mut low, mut high) = test.holm_ci95;
    if metric.sign() < 0.0 {
        std::mem::swap(&mut low, &mut high);
    }
    let (low, high) = (amount(metric, low), amount(metric, high));
    let more = format!(", {}, {seeds}", p_in_words(test.holm_p_value));
    format!(
        "{}95% interval {low} to {high}{}",
        only_if(is_corrected(comparison), "corrected "),
        only_if(length == Length::Full, &more)
    )
}

/// Whether its interval has been widened for other pairs or other looks.
pub(crate) fn is_corrected(comparison: &Comparison) -> bool {
    comparison.test.is_some_and(|it| it.holm_ci95 != it.ci95)
}

impl Report {
    pub fn answer(&self) -> String {
        let verdict = self.verdict(Length::Full).map(|it| it.text + ".");
        [Vec::from_iter(verdict), self.caveats()].concat().join(" ")
    }

    /// The answer in short, and the caveats that must go with it.
    pub fn headline(&self) -> (Headline, Vec<String>) {
        let mut caveats = self.caveats();
        let headline = match self.verdict(Length::Short) {
            Some(Headline { text, figure }) => Headline {
                text: text + ".",
                figure,
            },
            None => caveats.remove(0).into(),
        };
        (headline, caveats)
    }

    /// `None` if it is withheld, which the first of the caveats then explains.
    fn verdict(&self, length: Length) -> Option<Headline> {
        let has_no_score = |group: usize| !self.groups[group].has_score(&self.metric);
        if self.is_under_way {
            None
        } else if !self.comparisons.is_empty() {
            self.compare(&self.comparisons, &self.metric, length)
        } else if let Some(matches) = &self.head_to_head
            && !matches.comparisons.is_empty()
        {
            self.compare(&matches.comparisons, &matches.metric, length)
        } else if self.rules.baseline.is_some_and(has_no_score) {
            Some(String::from("There is no answer, since the baseline has no score").into())
        } else if self.has_scores() {
            Some(self.describe_the_only_score())
        } else {
            Some(self.why_there_is_none().into())
        }
    }

    fn why_there_is_none(&self) -> String {
        let reason = if self.runs().all(|run| run.status.state == State::Diverged) {
            "every run diverged"
        } else if self.runs().all(|run| run.status.state != State::Finished) {
            "no run has finished"
        } else if self.has_no_common_opponent() {
            "these runs have no opponent in common"
        } else if self.has_measured_runs() {
            "no configuration has a score"
        } else {
            "no finished run has a final score by this metric"
        };
        format!("There is no answer, since {reason}")
    }

    fn describe_the_only_score(&self) -> Headline {
        let metric = &self.metric;
        let scored = self
            .groups
            .iter()
            .filter_map(|group| Some((group, group.mean(metric)?)));
        let best = scored.max_by(|a, b| (metric.sign() * a.1).total_cmp(&(metric.sign() * b.1)));
        let (group, mean) = best.expect("one has");
        let (scores, mean) = (group.final_scores(metric), metric.show(mean));
        let has_unit = metric.description().is_some_and(|own| !own.unit.is_empty());
        let measure = match (&metric.quantity, metric.opponent()) {
            (Quantity::Wins, Some(rival)) => format!("wins {mean} of its games against {rival}"),
            (Quantity::Points, Some(rival)) => {
                format!("scores {mean} points a game against {rival}")
            }
            (_, Some(rival)) => format!("scores {mean} against {rival}"),
            (_, None) if has_unit && metric.sign() < 0.0 => {
                format!("loses {mean} {}", unit(metric))
            }
            (_, None) => format!("scores {mean} {}", unit(metric)),
        };
        let interval = self.rules.bounds.interval_over_runs(&scores);
        let interval = interval.map_or(String::new(), |ends| {
            format!("95% interval {}, ", in_words(ends, metric))
        });
        let alone = only_if(
            self.groups.len() > 1,
            ", and there is no score to compare it with",
        );
        let (label, games) = (&group.label, thousands(group.games()));
        let (known, all) = (scores.count(), group.runs.len() as u64);
        let seeds = only_if(known < all, &format!("{known} of ")) + &seeds(all);
        Headline {
            text: format!("{label} {measure} after {games} games ({interval}{seeds}){alone}"),
            figure: Some(measure),
        }
    }

    /// `comparisons` start with the leader's, against the runner-up or the baseline.
    fn compare(
        &self,
        comparisons: &[Comparison],
        metric: &Column,
        length: Length,
    ) -> Option<Headline> {
        let first = &comparisons[0];
        if first.withheld.is_some() {
            return None;
        }
        let [ahead, behind] = first.groups.map(|group| &self.groups[group]);
        let (a, b) = (&ahead.label, &behind.label);
        let figure = lead(first, metric);
        let sureness = sureness(first, metric, length);
        let states_budget = length == Length::Full || ahead.games() != behind.games();
        let budget = only_if(states_budget, &format!(" {}", self.budget(ahead, behind)));
        let leads = if first.gap == 0.0 {
            format!("{a} ties with {b}{budget} ({sureness})")
        } else {
            format!("{a} leads {b}{budget} by {figure} ({sureness})")
        };
        let verdict = match first.test {
            Some(test) if test.conclusive => {
                let slight = only_if(test.within_margin, ", which is surely within the margin");
                format!("{a} is stronger than {b}{budget}, by {figure} ({sureness}){slight}")
            }
            Some(test) if test.within_margin => {
                let margin = self.rules.margin.unwrap_or_default();
                let margin = amount(metric, metric.sign() * margin);
                format!("{leads}, which is surely less than the margin of {margin}")
            }
            Some(_) => format!("{leads}, which is inconclusive"),
            None => format!("{leads}, which is inconclusive while the luck of a seed is unknown"),
        };
        let rivals = self.groups.iter().filter(|own| own.has_survivors()).count();
        let conclusive = || comparisons.iter().filter(|pair| pair.is_conclusive());
        let wins_of = |group| conclusive().filter(|pair| pair.groups[0] == group).count();
        let text = match (self.rules.baseline, wins_of(first.groups[0])) {
            _ if comparisons.len() == 1 => verdict,
            (Some(baseline), _) => {
                let (others, worse) = (comparisons.len(), wins_of(baseline));
                let better = conclusive().count() - worse;
                // The best mean may be less sure than another, which must not go unnamed.
                let winner = conclusive().find(|pair| pair.groups[0] != baseline);
                let winner = winner.filter(|_| !first.is_conclusive());
                let named = winner.map_or(String::new(), |pair| {
                    format!(
                        " {} is among those that beat it, while",
                        self.labels(pair)[0]
                    )
                });
                format!(
                    "Of the {others} other configurations, {better} surely beat the baseline and \
                     {worse} surely lose to it;{named} {verdict}"
                )
            }
            (None, 0) => {
                format!("None of the {rivals} configurations is surely the best: {verdict}")
            }
            (None, beaten) if beaten + 1 == rivals => {
                format!("One of the {rivals} configurations is surely the best: {verdict}")
            }
            (None, beaten) => format!(
                "The best of the {rivals} configurations surely beats {beaten} of the others; at \
                 the top, {verdict}"
            ),
        };
        let figure = Some(figure);
        Some(Headline { text, figure })
    }

    /// Such as `after 150,000 games each (25.8 s of CPU time against 16.2 s)`.
    fn budget(&self, ahead: &Group, behind: &Group) -> String {
        let [a, b] = [ahead, behind].map(|group| thousands(group.games()));
        let games = if a == b {
            format!("after {a} games each")
        } else {
            format!("after {a} games against {b}")
        };
        match ahead.own_seconds().zip(behind.own_seconds()) {
            Some((own, other)) if a != b || own.max(other) > EQUAL_COST * own.min(other) => {
                let (own, other) = (seconds(own), seconds(other));
                format!("{games} ({own} of CPU time against {other})")
            }
            _ => games,
        }
    }
}
