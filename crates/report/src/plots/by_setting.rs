//! The final score against one setting, with a line for each value of another.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use tdlab_core::stats::{Bounds, Interval, Sample};
use tdlab_experiment::{Column, plain};

use super::style::{Axis, COLOURS, Drawn, Pen, fitted, key_title, metric_tick, reach, span, tick};
use crate::by_setting::{BySetting, Line};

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
    rising
        .windows(2)
        .map(|pair| (pair[1] - pair[0]) / (rising[rising.len() - 1] - rising[0]))
        .fold(1.0, f64::min)
}

fn suit_a_logarithmic_axis(rising: &[f64]) -> bool {
    let logarithms: Vec<f64> = rising.iter().map(|value| value.log10()).collect();
    rising[0] > 0.0
        && rising[rising.len() - 1] >= LOGARITHMIC_FROM * rising[0]
        && narrowest_gap(&logarithms) >= narrowest_gap(rising)
}

impl ScoreBySetting {
    pub fn new(source: &BySetting, metric: &Column, bounds: Bounds) -> Option<Self> {
        let labels: Vec<String> = source
            .values
            .iter()
            .map(|value| plain(value.as_ref()))
            .collect();
        let numbers: Option<Vec<f64>> = labels.iter().map(|label| label.parse().ok()).collect();
        let is_logarithmic = numbers.as_deref().is_some_and(suit_a_logarithmic_axis);
        let position = |place: usize| match &numbers {
            Some(numbers) if is_logarithmic => numbers[place].log10(),
            Some(numbers) => numbers[place],
            None => place as f64,
        };
        let best = |line: &&Line| source.best_of(line).map_or(f64::MIN, |(_, score)| score);
        let mut by_strength: Vec<&Line> = source.lines.iter().collect();
        by_strength.sort_by(|a, b| best(b).total_cmp(&best(a)));
        let weakest_shown = best(by_strength[..by_strength.len().min(COLOURS.len())].last()?);
        let shown = source
            .lines
            .iter()
            .filter(|line| !line.points.is_empty() && best(line) >= weakest_shown)
            .take(COLOURS.len());
        let points = |line: &Line| {
            line.points
                .iter()
                .map(|(&place, &scores)| (position(place), scores))
                .collect()
        };
        let lines: Vec<_> = shown
            .map(|line| (fitted(&source.name_of(line)), points(line)))
            .collect();
        (!lines.is_empty()).then(|| Self {
            metric: metric.clone(),
            bounds,
            x_title: key_title(&source.x) + if is_logarithmic { " (log scale)" } else { "" },
            is_logarithmic,
            places: labels
                .iter()
                .enumerate()
                .map(|(place, label)| (position(place), fitted(label)))
                .collect(),
            lines,
        })
    }

    /// Whether some lines are left out, for want of colours.
    pub fn lacks_lines(source: &BySetting) -> bool {
        source.lines.len() > COLOURS.len()
    }

    pub fn subtitle(source: &BySetting) -> String {
        let cut = if Self::lacks_lines(source) {
            " The best lines only."
        } else {
            ""
        };
        format!(
            "Mean {}, with its 95% Student's t interval.{cut}",
            source.meaning()
        )
    }

    pub fn draw<B: DrawingBackend>(&self, area: &DrawingArea<B, Shift>, pen: Pen) -> Drawn<B> {
        let names: Vec<&str> = self
            .lines
            .iter()
            .map(|(name, _)| name.as_str())
            .filter(|name| !name.is_empty())
            .collect();
        let area = pen.legend(area, &names)?;
        let widths = span(self.places.iter().map(|&(x, _)| x));
        let heights = span(
            self.lines
                .iter()
                .flat_map(|(_, points)| points)
                .flat_map(|(_, scores)| reach(scores, self.bounds)),
        );
        let has_own_labels = self.places.len() <= MOST_LABELS;
        let x_tick = |&x: &f64| {
            if self.is_logarithmic {
                tick(format!("{:.1e}", 10_f64.powf(x)).parse().unwrap_or(x))
            } else {
                tick(x)
            }
        };
        let mut chart = pen.chart(
            &area,
            Axis {
                range: widths.clone(),
                title: &self.x_title,
                ticks: (!has_own_labels).then_some(&x_tick),
                room: 48,
            },
            Axis {
                range: heights.clone(),
                title: &fitted(&self.metric.score_title()),
                ticks: Some(&|y| metric_tick(&self.metric, *y)),
                room: 70,
            },
        )?;
        for (x, label) in self.places.iter().filter(|_| has_own_labels) {
            let text = Text::new(
                label.clone(),
                (0, pen.px(14)),
                pen.centred_text(13, HPos::Center),
            );
            chart.draw_series([EmptyElement::at((*x, heights.start)) + text])?;
        }
        // Lines are moved a little apart, so that their intervals do not hide each other, but never
        // near the next value.
        let xs: Vec<f64> = self.places.iter().map(|&(x, _)| x).collect();
        let apart = (0.5 * narrowest_gap(&xs) / self.lines.len() as f64).min(0.008)
            * (widths.end - widths.start);
        for (number, ((_, points), colour)) in self.lines.iter().zip(COLOURS).enumerate() {
            let shift = apart * (number as f64 - (self.lines.len() - 1) as f64 / 2.0);
            for (x, scores) in points {
                if let Some(Interval(low, high)) = self.bounds.interval_over_runs(scores) {
                    let bar = [
                        (x + shift, low.max(heights.start)),
                        (x + shift, high.min(heights.end)),
                    ];
                    chart.draw_series([PathElement::new(bar, pen.line(colour.mix(0.45), 2))])?;
                }
            }
            let means: Vec<(f64, f64)> = points
                .iter()
                .map(|(x, scores)| (x + shift, scores.mean()))
                .collect();
            chart.draw_series(
                means
                    .iter()
                    .map(|&at| Circle::new(at, pen.px(4), colour.filled())),
            )?;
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
