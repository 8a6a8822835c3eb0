//! The final score against one setting, with a line for each value of another, and whether the two
//! interact.

use std::collections::{BTreeMap, HashMap};

use tdlab_core::Result;
use tdlab_core::stats::{Interaction, Sample};
use tdlab_experiment::{plain, short_key};
use toml::Value;

use super::group::compare;
use super::obstacles::Obstacles;
use super::sections::p_in_words;
use super::{Group, Report, ReportOptions};

/// The summary names each line's best only up to this many lines.
const MOST_LINES: usize = 8;

pub(super) struct BySetting {
    pub x: String,
    pub by: Option<String>,
    /// The values of `x`, in order.
    pub values: Vec<Option<Value>>,
    pub lines: Vec<Line>,
    /// Whether some point is the best of several configurations, which differ in yet other
    /// settings.
    pub hides_other_keys: bool,
    pub is_of_tuning: bool,
    pub interaction: Option<Interaction>,
    /// Why there is no verdict on the interaction, though it could be tested.
    pub withheld: Option<String>,
    /// +1 if more is better.
    sign: f64,
}

pub(super) struct Line {
    /// Its value of `by`.
    pub value: Option<Value>,
    /// The scores at each place in `values` that has any.
    pub points: BTreeMap<usize, Sample>,
}

fn values_of(groups: &[Group], key: Option<&str>) -> Vec<Option<Value>> {
    let mut values: Vec<Option<&Value>> = groups
        .iter()
        .map(|group| group.settings.get(key?))
        .collect();
    values.sort_by(|a, b| compare(*a, *b));
    values.dedup();
    values.into_iter().map(Option::<&Value>::cloned).collect()
}

impl BySetting {
    /// `None` if no key is asked for and the sweep is not a grid of two. Keys that were tuned do
    /// not count as swept.
    pub fn new(report: &Report, options: &ReportOptions) -> Result<Option<Self>> {
        let is_tuned = |key: &String| {
            report
                .records
                .iter()
                .any(|record| record.tuned.contains(key))
        };
        let mut varied = Group::differences(&report.groups);
        let swept: Vec<String> = varied
            .iter()
            .filter(|key| report.is_only_tuning() || !is_tuned(key))
            .cloned()
            .collect();
        let only_in_tuning: Vec<String> = Group::differences(&report.tuning)
            .into_iter()
            .filter(|key| !varied.contains(key))
            .collect();
        varied.extend(only_in_tuning);

        let count = |key: &String| values_of(&report.groups, Some(key)).len();
        let (x, by) = match (options.axes(&varied)?, &swept[..]) {
            ([Some(x), None], [first, second]) if swept.contains(&x) => {
                let other = if x == *first { second } else { first };
                (x, Some(other.clone()))
            }
            ([Some(x), by], _) => (x, by),
            (_, [first, second]) => {
                let (x, by) = if count(first) > count(second) {
                    (first, second)
                } else {
                    (second, first)
                };
                if report.groups.len() <= count(x) {
                    return Ok(None);
                }
                (x.clone(), Some(by.clone()))
            }
            _ => return Ok(None),
        };
        let is_of_tuning = !report.tuning.is_empty()
            && [&x].into_iter().chain(&by).any(|key| !swept.contains(key));
        Ok(Some(Self::of(report, x, by, is_of_tuning)))
    }

    fn of(report: &Report, x: String, by: Option<String>, is_of_tuning: bool) -> Self {
        let groups = if is_of_tuning {
            &report.tuning
        } else {
            &report.groups
        };
        let sign = report.metric.sign();
        let [values, line_values] = [Some(&*x), by.as_deref()].map(|key| values_of(groups, key));
        let places = |values: &[Option<Value>]| -> HashMap<String, usize> {
            values
                .iter()
                .enumerate()
                .map(|(place, value)| (format!("{value:?}"), place))
                .collect()
        };
        let (columns, rows) = (places(&values), places(&line_values));
        let mut lines: Vec<Line> = line_values
            .into_iter()
            .map(|value| Line {
                value,
                points: BTreeMap::new(),
            })
            .collect();
        let mut hides_other_keys = false;
        for group in groups {
            let scores = group.final_scores(&report.metric);
            if scores.count() == 0 {
                continue;
            }
            let value =
                |key: Option<&str>| format!("{:?}", key.and_then(|key| group.settings.get(key)));
            let points = &mut lines[rows[&value(by.as_deref())]].points;
            let column = columns[&value(Some(&x))];
            hides_other_keys |= points.contains_key(&column);
            if points
                .get(&column)
                .is_none_or(|best| sign * scores.mean() > sign * best.mean())
            {
                points.insert(column, scores);
            }
        }
        // The best of several is flattered, so such points are not tested.
        let is_whole_grid =
            !hides_other_keys && lines.iter().all(|line| line.points.len() == values.len());
        let grid: Vec<Vec<Sample>> = lines
            .iter()
            .map(|line| line.points.values().copied().collect())
            .collect();
        let interaction = is_whole_grid
            .then(|| Interaction::test(&grid, report.rules.looks))
            .flatten();
        let withheld = interaction.and_then(|_| {
            Obstacles::find(groups, &report.metric, report.no_verdict.clone()).of_the_whole()
        });
        let interaction = interaction.filter(|_| withheld.is_none());
        Self {
            x,
            by,
            values,
            lines,
            hides_other_keys,
            is_of_tuning,
            interaction,
            withheld,
            sign,
        }
    }

    /// Such as `hidden=80`.
    pub fn name_of(&self, line: &Line) -> String {
        self.by.as_ref().map_or(String::new(), |by| {
            format!("{}={}", short_key(by), plain(line.value.as_ref()))
        })
    }

    /// The place of its best mean in `values`, and that mean turned so that more is better.
    pub fn best_of(&self, line: &Line) -> Option<(usize, f64)> {
        line.points
            .iter()
            .map(|(&place, scores)| (place, self.sign * scores.mean()))
            .max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// What a point is.
    pub fn meaning(&self) -> String {
        let runs = if self.is_of_tuning {
            "the tuning runs"
        } else {
            "the seeds"
        };
        let hidden = if self.hides_other_keys {
            ", at the best of the other settings"
        } else {
            ""
        };
        format!("final score of {runs}{hidden}")
    }

    /// The test of interaction in words, and what the points are if that is not plain.
    pub fn summary(&self) -> Option<String> {
        let meaning = (self.is_of_tuning || self.hides_other_keys).then(|| {
            format!(
                "The score for each {} is the mean {}.",
                short_key(&self.x),
                self.meaning()
            )
        });
        let sentences: Vec<String> = self
            .interaction_in_words()
            .into_iter()
            .chain(meaning)
            .collect();
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }

    fn interaction_in_words(&self) -> Option<String> {
        let (x, by) = (short_key(&self.x), short_key(self.by.as_ref()?));
        let verdict = match (self.interaction, &self.withheld) {
            (Some(test), _) if test.conclusive => {
                format!(
                    "The effect of {x} depends on {by} (interaction: {}).",
                    p_in_words(test.p_value)
                )
            }
            (Some(test), _) => format!(
                "Whether the effect of {x} depends on {by} is inconclusive (interaction: {}).",
                p_in_words(test.p_value)
            ),
            (None, Some(reason)) => {
                format!("There is no verdict on the interaction of {x} and {by}, since {reason}.")
            }
            (None, None) => format!(
                "The interaction of {x} and {by} cannot be tested: that takes one configuration for each pair of their \
                 values, with two or more seeds."
            ),
        };
        let best = |line: &Line| {
            Some(format!(
                "{} for {}",
                plain(self.values[self.best_of(line)?.0].as_ref()),
                self.name_of(line)
            ))
        };
        let bests: Vec<String> = self.lines.iter().filter_map(best).collect();
        let is_short = (1..=MOST_LINES).contains(&bests.len());
        Some(if is_short {
            format!(
                "{verdict} The {x} with the best mean is {}.",
                bests.join("; ")
            )
        } else {
            verdict
        })
    }
}
