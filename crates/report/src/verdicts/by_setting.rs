//! The final score against one setting, with a line for each value of another, and whether the two
//! interact.

use tdlab_core::Result;
use tdlab_core::stats::{Interaction, Sample};
use tdlab_experiment::{Column, PlanRecord, compare, short_key, shown};
use toml::Value;

use super::obstacles::Obstacles;
use crate::options::ReportOptions;
use crate::runs::group::{Group, values_of};
use crate::runs::looks::crosses_keys;
use crate::wording::{only_if, p_in_words};

/// The summary names each line's best only up to this many lines.
const MOST_LINES: usize = 8;

/// The keys of the two settings.
pub struct Axes {
    pub x: String,
    pub by: Option<String>,
    /// Whether it is the tuning runs that vary them.
    pub is_of_tuning: bool,
}

pub struct BySetting {
    pub axes: Axes,
    /// The values of `x`, in order.
    pub values: Vec<Option<Value>>,
    pub lines: Vec<Line>,
    /// Whether some point is the best of several configurations, which differ in yet other
    /// settings.
    pub hides_other_keys: bool,
    pub interaction: Option<Interaction>,
    /// Why there is no verdict on the interaction, though it could be tested.
    pub withheld: Option<String>,
    /// +1 if more is better.
    sign: f64,
}

pub struct Line {
    /// Its value of `by`.
    pub value: Option<Value>,
    /// The scores at each place in `values`.
    scores: Vec<Option<Sample>>,
}

impl Line {
    /// The places that have scores, with those.
    pub fn points(&self) -> impl Iterator<Item = (usize, Sample)> {
        (0..self.scores.len()).filter_map(|place| Some((place, self.scores[place]?)))
    }
}

impl Axes {
    /// `None` if no key is asked for and the sweep is not a grid of two. Keys that were tuned do
    /// not count as swept.
    pub fn choose(
        groups: &[Group],
        tuning: &[Group],
        records: &[PlanRecord],
        options: &ReportOptions,
    ) -> Result<Option<Self>> {
        let is_tuned = |key: &String| records.iter().any(|record| record.tuned.contains(key));
        let mut varied = Group::differences(groups);
        let mut swept = varied.clone();
        swept.retain(|key| groups[0].is_tuning() || !is_tuned(key));
        let mut only_in_tuning = Group::differences(tuning);
        only_in_tuning.retain(|key| !varied.contains(key));
        varied.extend(only_in_tuning);

        let Some((x, by)) = choose_keys(options.axes(&varied)?, &swept, groups) else {
            return Ok(None);
        };
        let are_swept = swept.contains(&x) && by.iter().all(|by| swept.contains(by));
        let is_of_tuning = !tuning.is_empty() && !are_swept;
        Ok(Some(Self {
            x,
            by,
            is_of_tuning,
        }))
    }
}

impl BySetting {
    pub fn new(
        axes: Axes,
        groups: &[Group],
        metric: &Column,
        looks: usize,
        no_verdict: Option<String>,
    ) -> Self {
        let (x, by) = (Some(&*axes.x), axes.by.as_deref());
        let (values, line_values) = (values_of(groups, x), values_of(groups, by));
        let sign = metric.sign();
        let mut grid: Vec<Vec<Option<Sample>>> = vec![vec![None; values.len()]; line_values.len()];
        let mut hides_other_keys = false;
        for group in groups.iter().filter(|group| group.has_score(metric)) {
            let place = |key: Option<&str>, values: &[Option<Value>]| {
                let own = key.and_then(|key| group.settings.get(key));
                values.partition_point(|value| compare(value.as_ref(), own).is_lt())
            };
            let point = &mut grid[place(by, &line_values)][place(x, &values)];
            hides_other_keys |= point.is_some();
            let scores = group.final_scores(metric);
            if point.is_none_or(|best| sign * scores.mean() > sign * best.mean()) {
                *point = Some(scores);
            }
        }

        // The best of several is flattered, so such points are not tested.
        let rows = grid.iter().map(|row| row.iter().copied().collect());
        let whole_grid = rows.collect::<Option<Vec<Vec<Sample>>>>();
        let testable = whole_grid.filter(|_| !hides_other_keys);
        let interaction = testable.and_then(|grid| Interaction::test(&grid, looks));
        let withheld =
            interaction.and_then(|_| Obstacles::find(groups, metric, no_verdict).of_the_whole());
        let lines = line_values.into_iter().zip(grid);
        Self {
            axes,
            values,
            lines: lines
                .map(|(value, scores)| Line { value, scores })
                .collect(),
            hides_other_keys,
            interaction: interaction.filter(|_| withheld.is_none()),
            withheld,
            sign,
        }
    }

    /// Such as `hidden=80`.
    pub fn name_of(&self, line: &Line) -> String {
        self.axes.by.as_ref().map_or(String::new(), |by| {
            format!("{}={}", short_key(by), shown(line.value.as_ref()))
        })
    }

    /// The place of its best mean in `values`, and that mean turned so that more is better.
    pub fn best_of(&self, line: &Line) -> Option<(usize, f64)> {
        line.points()
            .map(|(place, scores)| (place, self.sign * scores.mean()))
            .max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// What a point is.
    pub fn meaning(&self) -> String {
        let runs = if self.axes.is_of_tuning {
            "the tuning runs"
        } else {
            "the seeds"
        };
        let hidden = only_if(self.hides_other_keys, ", at the best of the other settings");
        format!("final score of {runs}{hidden}")
    }

    /// The test of interaction in words, and what the points are if that is not plain.
    pub fn summary(&self) -> Option<String> {
        let mut sentences = Vec::from_iter(self.interaction_in_words());
        if self.axes.is_of_tuning || self.hides_other_keys {
            let (x, meaning) = (short_key(&self.axes.x), self.meaning());
            sentences.push(format!("The score for each {x} is the mean {meaning}."));
        }
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }

    fn interaction_in_words(&self) -> Option<String> {
        let (x, by) = (short_key(&self.axes.x), short_key(self.axes.by.as_ref()?));
        let verdict = match (self.interaction, &self.withheld) {
            (Some(test), _) => {
                let p = p_in_words(test.p_value);
                let claim = format!("effect of {x} depends on {by}");
                if test.conclusive {
                    format!("The {claim} (interaction: {p}).")
                } else {
                    format!("Whether the {claim} is inconclusive (interaction: {p}).")
                }
            }
            (None, Some(reason)) => {
                format!("There is no verdict on the interaction of {x} and {by}, since {reason}.")
            }
            (None, None) => format!(
                "The interaction of {x} and {by} cannot be tested: that takes one configuration \
                 for each pair of their values, with two or more seeds."
            ),
        };
        let best = |line: &Line| {
            let value = shown(self.values[self.best_of(line)?.0].as_ref());
            Some(format!("{value} for {}", self.name_of(line)))
        };
        let bests: Vec<String> = self.lines.iter().filter_map(best).collect();
        let listed = format!(" The {x} with the best mean is {}.", bests.join("; "));
        Some(verdict + &only_if((1..=MOST_LINES).contains(&bests.len()), &listed))
    }
}

/// The key along the x axis, and the one that gets a line for each value. What the user has not
/// asked for is filled in if exactly two keys are swept.
fn choose_keys(
    [x, by]: [Option<String>; 2],
    swept: &[String],
    groups: &[Group],
) -> Option<(String, Option<String>)> {
    if let Some(x) = x {
        let is_one_of_two = swept.len() == 2 && swept.contains(&x);
        let other = swept
            .iter()
            .find(|&key| is_one_of_two && *key != x)
            .cloned();
        return Some((x, by.or(other)));
    }
    let [first, second] = swept else { return None };
    let count = |key: &String| values_of(groups, Some(key)).len();
    let (longer, shorter) = if count(first) > count(second) {
        (first, second)
    } else {
        (second, first)
    };
    let is_grid = crosses_keys(groups.len(), &[count(longer), count(shorter)]);
    is_grid.then(|| (longer.clone(), Some(shorter.clone())))
}
