//! Every seed's final score, a row for each configuration.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use tdlab_core::stats::{Bounds, Interval, Sample};
use tdlab_experiment::Column;

use super::style::{Axis, COLOURS, Drawn, INK, Pen, fitted, metric_tick, reach, span};
use crate::Group;

pub struct SeedScores {
    metric: Column,
    bounds: Bounds,
    rows: Vec<Row>,
}

struct Row {
    label: String,
    measured: Vec<f64>,
    /// What its diverged runs count as, if it has any and the metric has a worst value.
    diverged_at: Option<f64>,
    counted: Sample,
}

impl SeedScores {
    pub fn new(groups: &[&Group], metric: &Column, bounds: Bounds) -> Option<Self> {
        let row = |group: &&Group| Row {
            label: fitted(&group.label),
            measured: group
                .finished()
                .filter_map(|run| metric.score(run))
                .collect(),
            diverged_at: group
                .worst(metric)
                .filter(|_| group.scores(metric).diverged > 0),
            counted: group.final_scores(metric),
        };
        let rows: Vec<Row> = groups.iter().map(row).collect();
        rows.iter()
            .any(|row| !row.measured.is_empty())
            .then(|| Self {
                metric: metric.clone(),
                bounds,
                rows,
            })
    }

    pub fn subtitle(&self) -> String {
        let has_crosses = self.rows.iter().any(|row| row.diverged_at.is_some());
        let crosses = if has_crosses {
            " Cross: diverged seeds."
        } else {
            ""
        };
        format!(
            "Dots: each seed's final score.{crosses} Black: their mean and its 95% Student's t interval."
        )
    }

    pub fn draw<B: DrawingBackend>(&self, area: &DrawingArea<B, Shift>, pen: Pen) -> Drawn<B> {
        let scored = self.rows.iter().filter(|row| row.counted.count() > 0);
        let ends = scored.flat_map(|row| reach(&row.counted, self.bounds));
        let marks = self
            .rows
            .iter()
            .flat_map(|row| row.measured.iter().chain(&row.diverged_at));
        let range = span(marks.copied().chain(ends));
        let (left, right, rows) = (range.start, range.end, self.rows.len() as f64);
        let room = pen.width_of(self.rows.iter().map(|row| row.label.as_str()), 13) + 20;
        let mut chart = pen.chart(
            area,
            Axis {
                range,
                title: &fitted(&self.metric.score_title()),
                ticks: Some(&|x| metric_tick(&self.metric, *x)),
                room: 48,
            },
            Axis {
                range: 0.0..rows,
                title: "",
                ticks: None,
                room,
            },
        )?;
        for (place, (row, colour)) in self.rows.iter().zip(COLOURS).enumerate() {
            let (y, sample) = (rows - 0.5 - place as f64, row.counted);
            let name = Text::new(
                row.label.clone(),
                (pen.px(-10), 0),
                pen.centred_text(13, HPos::Right),
            );
            chart.draw_series([EmptyElement::at((left, y)) + name])?;
            let dot = |&x: &f64| {
                EmptyElement::at((x, y))
                    + Circle::new((0, pen.px(-9)), pen.px(5), colour.mix(0.65).filled())
            };
            chart.draw_series(row.measured.iter().map(dot))?;
            let cross = |x: f64| {
                EmptyElement::at((x, y))
                    + Cross::new((0, pen.px(-9)), pen.px(5), pen.line(colour, 2))
            };
            chart.draw_series(row.diverged_at.map(cross))?;
            if let Some(Interval(low, high)) = self.bounds.interval_over_runs(&sample) {
                let [low, mean, high] = [low.max(left), sample.mean(), high.min(right)]
                    .map(|x| chart.backend_coord(&(x, y)));
                let below = |(x, y): (i32, i32)| {
                    (
                        x - area.get_base_pixel().0,
                        y - area.get_base_pixel().1 + pen.px(7),
                    )
                };
                area.draw(&PathElement::new(
                    [below(low), below(high)],
                    pen.line(INK, 2),
                ))?;
                area.draw(&Circle::new(below(mean), pen.px(4), INK.filled()))?;
            }
        }
        Ok(())
    }
}
