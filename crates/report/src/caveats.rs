//! What an answer goes on to say after its verdict, and the one list of remarks that every form of
//! a report prints.

use std::collections::BTreeSet;

use tdlab_core::stats::Comparison;
use tdlab_experiment::{Column, Death, State};
use tdlab_learn::Optimiser;

use super::sections::Medium;
use super::{Group, Report};

/// A sentence names at most this many configurations.
const MOST_NAMED: usize = 3;

/// `a`, `a and b`, or `a, b and c`.
fn in_a_list(items: &[String]) -> String {
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// Such as `2 of the 5 runs of alpha=1 and all 5 runs of alpha=3`, if `count` finds any.
fn some_runs(groups: &[Group], count: impl Fn(&Group) -> usize) -> Option<String> {
    let found: Vec<&Group> = groups.iter().filter(|group| count(group) > 0).collect();
    let (named, others) = found.split_at(if found.len() > MOST_NAMED {
        MOST_NAMED - 1
    } else {
        found.len()
    });
    let phrase = |group: &&Group| match (count(group), group.runs.len()) {
        (_, 1) => format!("the one run of {}", group.label),
        (some, all) => format!("{some} of the {all} runs of {}", group.label),
    };
    let mut phrases: Vec<String> = named.iter().map(phrase).collect();
    if !others.is_empty() {
        let runs: usize = others.iter().map(|group| count(group)).sum();
        phrases.push(format!(
            "{runs} runs of {} other configurations",
            others.len()
        ));
    }
    (!phrases.is_empty()).then(|| in_a_list(&phrases))
}

/// How the groups' diverged runs are counted, if they have any.
pub(super) fn how_diverged_runs_count(groups: &[Group], metric: &Column) -> Option<String> {
    let diverged = || {
        groups
            .iter()
            .filter(|group| group.count(State::Diverged) > 0)
    };
    let game = &diverged().next()?.runs[0].config.game;
    let has_survivors = |group: &Group| group.count(State::Diverged) < group.runs.len();
    if !diverged().any(has_survivors) {
        return Some(
            "A configuration whose runs all diverged has no score, and ranks last.".into(),
        );
    }
    Some(metric.how_diverged_runs_count(game))
}

impl Report {
    /// The sentences of the answer that follow its verdict, or stand in its place.
    pub(super) fn caveats(&self) -> Vec<String> {
        let mut caveats = self.withheld_verdicts();
        caveats.extend(self.diverged_runs());
        caveats.extend(self.dead_networks());
        caveats.extend(self.reversal_head_to_head());
        caveats
    }

    /// What the text and the page print between the answer and the warnings.
    pub(super) fn findings(&self) -> Vec<String> {
        self.by_setting
            .iter()
            .filter_map(|by_setting| by_setting.summary())
            .collect()
    }

    /// All else that the text and the page say in words, for a form that has no tables to say it
    /// under.
    pub(super) fn notes(&self) -> Vec<String> {
        let mut notes = self.findings();
        notes.extend(
            self.main_tables(Medium::Page)
                .into_iter()
                .flat_map(|table| table.notes),
        );
        notes.extend(self.builds());
        notes
    }

    /// A sentence for each reason, where it first applies.
    fn withheld_verdicts(&self) -> Vec<String> {
        let tables: [(&str, &[Comparison]); 3] = [
            ("", &self.comparisons),
            (" at equal CPU time", self.equal_time.comparisons()),
            (
                " head to head",
                self.head_to_head
                    .as_ref()
                    .map_or(&[], |matches| &matches.comparisons),
            ),
        ];
        let mut told: Vec<&String> = self.no_verdict.iter().collect();
        let mut sentences: Vec<String> = told
            .iter()
            .map(|reason| format!("There is no verdict, since {reason}."))
            .collect();
        for (basis, comparisons) in tables {
            for comparison in comparisons {
                let Some(reason) = comparison
                    .withheld
                    .as_ref()
                    .filter(|reason| !told.contains(reason))
                else {
                    continue;
                };
                told.push(reason);
                let [a, b] = comparison.groups.map(|group| &self.groups[group].label);
                let pairs = match comparisons
                    .iter()
                    .filter(|other| other.withheld == comparison.withheld)
                    .count()
                {
                    all if all == comparisons.len() => String::new(),
                    1 => format!(" between {a} and {b}"),
                    some => {
                        format!(
                            " for {some} of the {} pairs, such as {a} against {b}",
                            comparisons.len()
                        )
                    }
                };
                sentences.push(format!(
                    "There is no verdict{basis}{pairs}, since {reason}."
                ));
            }
        }
        sentences
    }

    fn diverged_runs(&self) -> Option<String> {
        let runs = some_runs(&self.groups, |group| group.count(State::Diverged))?;
        let mut sentences = vec![format!("Training diverged in {runs}.")];
        if self
            .groups
            .iter()
            .any(|group| group.scores(&self.metric).measured.count() > 0)
        {
            sentences.extend(how_diverged_runs_count(&self.groups, &self.metric));
        }
        if self
            .head_to_head
            .as_ref()
            .is_some_and(|matches| matches.has_forfeits)
        {
            sentences.push(
                "Head to head, a diverged run loses every game by the most that is possible."
                    .into(),
            );
        }
        Some(sentences.join(" "))
    }

    fn dead_networks(&self) -> Option<String> {
        let runs = some_runs(&self.groups, |group| group.deaths.len())?;
        let deaths: BTreeSet<&Death> = self.groups.iter().flat_map(|group| &group.deaths).collect();
        let sign = |death: &Death| match death {
            Death::Saturated => "its hidden units are saturated",
            Death::BlownUp => "its values have blown up",
            Death::Stuck => "it gives every position the same value",
        };
        let signs = deaths
            .into_iter()
            .map(sign)
            .collect::<Vec<_>>()
            .join(", or ");
        let sums_steps = |group: &Group| {
            let learner = &group.runs[0].config.learner;
            !group.deaths.is_empty() && learner.batch > 1 && learner.optimiser == Optimiser::Sgd
        };
        let batch = if self.groups.iter().any(sums_steps) {
            ", since the steps of a batch add up"
        } else {
            ""
        };
        Some(format!(
            "The network is dead in {runs}: {signs}. The likely cause is too large a step size{batch}; try a smaller \
             `learner.alpha`."
        ))
    }

    fn reversal_head_to_head(&self) -> Option<String> {
        let is_reversed = |direct: &&Comparison| {
            let reversed = [direct.groups[1], direct.groups[0]];
            let is_opposite =
                |scored: &Comparison| scored.groups == reversed && scored.is_conclusive();
            direct.is_conclusive() && self.comparisons.iter().any(is_opposite)
        };
        let direct = self
            .head_to_head
            .as_ref()?
            .comparisons
            .iter()
            .find(is_reversed)?;
        let [winner, loser] = direct.groups.map(|group| &self.groups[group].label);
        Some(format!(
            "But {winner} beats {loser} head to head, although its {} is worse.",
            self.metric.name
        ))
    }
}
