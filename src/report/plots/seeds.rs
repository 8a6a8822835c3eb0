//! Every seed's final score, a row for each configuration.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::style::{Axis, COLOURS, Drawn, INK, Pen, fitted, metric_tick, reach, span};
use crate::experiment::Column;
use crate::report::Group;
use crate::stats::{Bounds, Interval, Sample};

pub struct SeedScores {
    metric: Column,
    bounds: Bounds,
    rows: Vec<(String, Vec<f64>)>,
}

impl SeedScores {
    pub const SUBTITLE: &str =
        "Dots: each seed's final score. Black: their mean and its 95% Student's t interval.";

    pub fn new(groups: &[&Group], metric: &Column, bounds: Bounds) -> Option<Self> {
        let scores = |group: &Group| group.finished().filter_map(|run| metric.score(run)).collect();
        let rows: Vec<(String, Vec<f64>)> =
            groups.iter().map(|group| (fitted(&group.label), scores(group))).collect();
        rows.iter().any(|(_, scores)| !scores.is_empty()).then(|| Self {
            metric: metric.clone(),
            bounds,
            rows,
        })
    }

    pub fn draw<B: DrawingBackend>(&self, area: &DrawingArea<B, Shift>, pen: Pen) -> Drawn<B> {
        let sample = |scores: &[f64]| scores.iter().copied().collect::<Sample>();
        let scored = self.rows.iter().filter(|(_, scores)| !scores.is_empty());
        let ends = scored.flat_map(|(_, scores)| reach(&sample(scores), self.bounds));
        let range = span(self.rows.iter().flat_map(|(_, scores)| scores).copied().chain(ends));
        let (left, right, rows) = (range.start, range.end, self.rows.len() as f64);
        let room = pen.width_of(self.rows.iter().map(|(label, _)| label.as_str()), 13) + 20;
        let mut chart = pen.chart(
            area,
            Axis {
                range,
                title: &fitted(&self.metric.score_title()),
                ticks: Some(&|x| metric_tick(&self.metric, *x)),
                room: 48,
            },
            Axis { range: 0.0..rows, title: "", ticks: None, room },
        )?;
        for (row, ((label, scores), colour)) in self.rows.iter().zip(COLOURS).enumerate() {
            let (y, sample) = (rows - 0.5 - row as f64, sample(scores));
            let name = Text::new(label.clone(), (pen.px(-10), 0), pen.centred_text(13, HPos::Right));
            chart.draw_series([EmptyElement::at((left, y)) + name])?;
            let dot = |&x: &f64| {
                EmptyElement::at((x, y)) + Circle::new((0, pen.px(-9)), pen.px(5), colour.mix(0.65).filled())
            };
            chart.draw_series(scores.iter().map(dot))?;
            if let Some(Interval(low, high)) = self.bounds.interval_over_runs(&sample) {
                let [low, mean, high] =
                    [low.max(left), sample.mean(), high.min(right)].map(|x| chart.backend_coord(&(x, y)));
                let below = |(x, y): (i32, i32)| {
                    (x - area.get_base_pixel().0, y - area.get_base_pixel().1 + pen.px(7))
                };
                area.draw(&PathElement::new([below(low), below(high)], pen.line(INK, 2)))?;
                area.draw(&Circle::new(below(mean), pen.px(4), INK.filled()))?;
            }
        }
        Ok(())
    }
}
