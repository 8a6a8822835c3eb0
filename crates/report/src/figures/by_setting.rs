//! The final score against one setting, with a line for each value of another.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use tdlab_core::stats::{Bounds, Interval, Sample};
use tdlab_experiment::{Column, plain};

use super::style::{Axis, COLOURS, Drawn, Pen, fitted, key_title, reach, span, tick};
use crate::sorting::sorted;
use crate::verdicts::by_setting::{BySetting, Line};
use crate::wording::only_if;

/// With more values than this, the axis gets ordinary ticks in place of a label for each.
const MOST_LABELS: usize = 12;
/// Positive values that span this ratio are placed by their logarithm, if that spreads them more
/// evenly.
const LOGARITHMIC_FROM: f64 = 8.0;

pub struct ScoreBySetting {
    metric: Column,
    bounds: Bounds,
    x_title: String,
    is_logarithmic: bool,
    /// Where each value lies on the axis, and its label.
    places: Vec<(f64, String)>,
    /// Each line's name, and its scores at some of the places.
    lines: Vec<(String, Vec<(f64, Sample)>)>,
}

/// The smallest gap between neighbours, as a share of the whole range.
fn narrowest_gap(rising: &[f64]) -> f64 {
    let range = rising[rising.len() - 1] - rising[0];
    let gaps = rising.windows(2).map(|pair| (pair[1] - pair[0]) / range);
    gaps.fold(1.0, f64::min)
}

fn suit_a_logarithmic_axis(rising: &[f64]) -> bool {
    let logarithms: Vec<f64> = rising.iter().map(|value| value.log10()).collect();
    rising[0] > 0.0
        && rising[rising.len() - 1] >= LOGARITHMIC_FROM * rising[0]
        && narrowest_gap(&logarithms) >= narrowest_gap(rising)
}

/// A tick of a logarithmic axis, to two digits.
fn power_of_ten(x: f64) -> String {
    tick(format!("{:.1e}", 10_f64.powf(x)).parse().unwrap_or(x))
}

impl ScoreBySetting {
    pub fn new(source: &BySetting, metric: &Column, bounds: Bounds) -> Option<Self> {
        let labels = Vec::from_iter(source.values.iter().map(|value| plain(value.as_ref())));
        let numbers: Option<Vec<f64>> = labels.iter().map(|label| label.parse().ok()).collect();
        let is_logarithmic = numbers.as_deref().is_some_and(suit_a_logarithmic_axis);
        let position = |place: usize| match &numbers {
            Some(numbers) if is_logarithmic => numbers[place].log10(),
            Some(numbers) => numbers[place],
            None => place as f64,
        };
        let best = |line: &Line| source.best_of(line).map_or(f64::MIN, |(_, score)| score);
        let bests = sorted(source.lines.iter().map(best).collect(), |a, b| {
            b.total_cmp(a)
        });
        let weakest_shown = *bests.iter().take(COLOURS.len()).next_back()?;
        let mut lines = Vec::new();
        for line in source
            .lines
            .iter()
            .filter(|&own| best(own) >= weakest_shown)
        {
            let points = Vec::from_iter(line.points().map(|(at, scores)| (position(at), scores)));
            if !points.is_empty() && lines.len() < COLOURS.len() {
                lines.push((fitted(&source.name_of(line)), points));
            }
        }
        let places = (0..labels.len()).map(|place| (position(place), fitted(&labels[place])));
        (!lines.is_empty()).then(|| Self {
            metric: metric.clone(),
            bounds,
            x_title: key_title(&source.axes.x) + &only_if(is_logarithmic, " (log scale)"),
            is_logarithmic,
            places: places.collect(),
            lines,
        })
    }

    /// Whether some lines are left out, for want of colours.
    pub fn lacks_lines(source: &BySetting) -> bool {
        source.lines.len() > COLOURS.len()
    }

    pub fn subtitle(source: &BySetting) -> String {
        let cut = only_if(Self::lacks_lines(source), " The best lines only.");
        let meaning = source.meaning();
        format!("Mean {meaning}, with its 95% Student's t interval.{cut}")
    }

    pub fn draw<B: DrawingBackend>(&self, area: &DrawingArea<B, Shift>, pen: Pen) -> Drawn<B> {
        let mut names = Vec::from_iter(self.lines.iter().map(|(name, _)| name.as_str()));
        names.retain(|name| !name.is_empty());
        let area = pen.legend(area, &names)?;
        let widths = span(self.places.iter().map(|&(x, _)| x));
        let points = self.lines.iter().flat_map(|(_, points)| points);
        let heights = span(points.flat_map(|(_, scores)| reach(scores, self.bounds)));
        let has_own_labels = self.places.len() <= MOST_LABELS;
        let mut x = Axis::horizontal(widths.clone(), &self.x_title);
        if !has_own_labels {
            x = x.with_ticks(if self.is_logarithmic {
                power_of_ten
            } else {
                tick
            });
        }
        let y = Axis::vertical(heights.clone(), &fitted(&self.metric.score_title()), 70);
        let mut chart = pen.chart(&area, x, y.measuring(&self.metric))?;
        for (x, label) in self.places.iter().filter(|_| has_own_labels) {
            let style = pen.centred_text(13, HPos::Center);
            let text = Text::new(label.clone(), (0, pen.px(14)), style);
            chart.draw_series([EmptyElement::at((*x, heights.start)) + text])?;
        }
        // Lines are moved a little apart, so that their intervals do not hide each other, but never
        // near the next value.
        let xs: Vec<f64> = self.places.iter().map(|&(x, _)| x).collect();
        let apart = (0.5 * narrowest_gap(&xs) / self.lines.len() as f64).min(0.008)
            * (widths.end - widths.start);
        for (number, ((_, points), colour)) in self.lines.iter().zip(COLOURS).enumerate() {
            let shift = apart * (number as f64 - (self.lines.len() - 1) as f64 / 2.0);
            let mut means = Vec::new();
            for (x, scores) in points {
                let x = x + shift;
                means.push((x, scores.mean()));
                if let Some(Interval(low, high)) = self.bounds.interval_over_runs(scores) {
                    let bar = [(x, low.max(heights.start)), (x, high.min(heights.end))];
                    chart.draw_series([PathElement::new(bar, pen.line(colour.mix(0.45), 2))])?;
                }
            }
            let dot = |&at: &(f64, f64)| Circle::new(at, pen.px(4), colour.filled());
            chart.draw_series(means.iter().map(dot))?;
            chart.draw_series([PathElement::new(means, pen.line(colour, 2))])?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doublings_get_a_logarithmic_axis_and_even_steps_do_not() {
        assert!(suit_a_logarithmic_axis(&[0.01, 0.02, 0.04, 0.08]));
        assert!(!suit_a_logarithmic_axis(&[1.0, 3.0, 5.0, 7.0, 9.0]));
        assert!(!suit_a_logarithmic_axis(&[0.0, 1.0, 10.0, 100.0]));
    }
}
