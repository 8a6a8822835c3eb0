//! What an answer goes on to say after its verdict, and the one list of remarks that every form of
//! a report prints.

use tdlab_core::stats::Comparison;
use tdlab_experiment::{Death, State};

use crate::report::Report;
use crate::runs::group::{Group, how_diverged_runs_count};
use crate::sorting::unique;
use crate::tables::table::Medium;
use crate::wording::only_if;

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
fn some_runs(groups: &[Group], count: fn(&Group) -> usize) -> Option<String> {
    let mut named: Vec<&Group> = groups.iter().filter(|group| count(group) > 0).collect();
    let mut others = Vec::new();
    if named.len() > MOST_NAMED {
        others = named.split_off(MOST_NAMED - 1);
    }
    let phrase = |group: &&Group| match (count(group), group.runs.len()) {
        (_, 1) => format!("the one run of {}", group.label),
        (some, all) => format!("{some} of the {all} runs of {}", group.label),
    };
    let mut phrases: Vec<String> = named.iter().map(phrase).collect();
    if !others.is_empty() {
        let runs: usize = others.iter().map(|group| count(group)).sum();
        let others = others.len();
        phrases.push(format!("{runs} runs of {others} other configurations"));
    }
    (!phrases.is_empty()).then(|| in_a_list(&phrases))
}

impl Report {
    /// The sentences of the answer that follow its verdict, or stand in its place.
    pub(crate) fn caveats(&self) -> Vec<String> {
        let mut caveats = self.withheld_verdicts();
        caveats.extend(self.diverged_runs());
        caveats.extend(self.dead_networks());
        caveats.extend(self.reversal_head_to_head());
        caveats
    }

    /// What the text and the page print between the answer and the warnings.
    pub(crate) fn finding(&self) -> Option<String> {
        self.by_setting
            .as_ref()
            .filter(|_| !self.is_under_way)?
            .summary()
    }

    /// All else that the text and the page say in words, for a form that has no tables to say it
    /// under.
    pub(crate) fn notes(&self) -> Vec<String> {
        let mut notes = Vec::from_iter(self.finding());
        for table in self.main_tables(Medium::Page) {
            notes.extend(table.notes);
        }
        notes.extend(self.builds());
        notes
    }

    /// A sentence for each reason, where it first applies.
    fn withheld_verdicts(&self) -> Vec<String> {
        let mut tables: Vec<(&str, &[Comparison])> = vec![
            ("", &self.comparisons),
            (" at equal CPU time", self.equal_time.comparisons()),
        ];
        if let Some(matches) = &self.head_to_head {
            tables.push((" head to head", &matches.comparisons));
        }
        let (mut told, mut sentences) = (Vec::new(), Vec::new());
        if let Some(reason) = &self.no_verdict {
            told.push(reason);
            sentences.push(format!("There is no verdict, since {reason}."));
        }
        for (basis, comparisons) in tables {
            for comparison in comparisons {
                let withheld = &comparison.withheld;
                let Some(reason) = withheld.as_ref().filter(|reason| !told.contains(reason)) else {
                    continue;
                };
                told.push(reason);
                let [a, b] = self.labels(comparison);
                let all = comparisons.len();
                let alike = comparisons.iter().filter(|pair| pair.withheld == *withheld);
                let pairs = match alike.count() {
                    some if some == all => String::new(),
                    1 => format!(" between {a} and {b}"),
                    some => format!(" for {some} of the {all} pairs, such as {a} against {b}"),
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
        if self.has_measured_runs() {
            sentences.extend(how_diverged_runs_count(&self.groups, &self.metric));
        }
        let matches = self.head_to_head.as_ref();
        if matches.is_some_and(|matches| matches.has_forfeits) {
            let rule =
                "Head to head, a diverged run loses every game by the most that is possible.";
            sentences.push(rule.into());
        }
        Some(sentences.join(" "))
    }

    fn dead_networks(&self) -> Option<String> {
        let runs = some_runs(&self.groups, |group| group.deaths.len())?;
        let deaths = unique(self.groups.iter().flat_map(|own| &own.deaths).collect());
        let sign = |death: &Death| match death {
            Death::Saturated => "its hidden units are saturated",
            Death::BlownUp => "its values have blown up",
            Death::Stuck => "it gives every position the same value",
        };
        let signs = Vec::from_iter(deaths.into_iter().map(sign)).join(", or ");
        let sums_steps = |group: &Group| {
            let learner = &group.runs[0].config.learner;
            !group.deaths.is_empty() && learner.batch > 1 && learner.optimiser == "sgd"
        };
        let is_summed = self.groups.iter().any(sums_steps);
        let batch = only_if(is_summed, ", since the steps of a batch add up");
        Some(format!(
            "The network is dead in {runs}: {signs}. The likely cause is too large a step \
             size{batch}; try a smaller `learner.alpha`."
        ))
    }

    fn reversal_head_to_head(&self) -> Option<String> {
        let is_reversed = |direct: &&Comparison| {
            let reversed = [direct.groups[1], direct.groups[0]];
            let is_opposite =
                |scored: &Comparison| scored.groups == reversed && scored.is_conclusive();
            direct.is_conclusive() && self.comparisons.iter().any(is_opposite)
        };
        let direct = &self.head_to_head.as_ref()?.comparisons;
        let [winner, loser] = self.labels(direct.iter().find(is_reversed)?);
        Some(format!(
            "But {winner} beats {loser} head to head, although its {} is worse.",
            self.metric.name
        ))
    }
}
