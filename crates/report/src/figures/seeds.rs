//! Every seed's final score, a row for each configuration.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use tdlab_core::stats::{Bounds, Interval, Sample};
use tdlab_experiment::Column;

use super::style::{Axis, COLOURS, Drawn, INK, Pen, fitted, reach, span};
use crate::runs::group::Group;
use crate::wording::only_if;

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
        let row = |group: &&Group| {
            let measured = group.finished().filter_map(|run| metric.score(run));
            let has_diverged = group.scores(metric).diverged > 0;
            Row {
                label: fitted(&group.label),
                measured: measured.collect(),
                diverged_at: group.worst(metric).filter(|_| has_diverged),
                counted: group.final_scores(metric),
            }
        };
        let rows: Vec<Row> = groups.iter().map(row).collect();
        let has_dots = rows.iter().any(|row| !row.measured.is_empty());
        has_dots.then(|| Self {
            metric: metric.clone(),
            bounds,
            rows,
        })
    }

    pub fn subtitle(&self) -> String {
        let has_crosses = self.rows.iter().any(|row| row.diverged_at.is_some());
        let crosses = only_if(has_crosses, " Cross: diverged seeds.");
        format!(
            "Dots: each seed's final score.{crosses} Black: their mean and its 95% Student's t \
             interval."
        )
    }

    pub fn draw<B: DrawingBackend>(&self, area: &DrawingArea<B, Shift>, pen: Pen) -> Drawn<B> {
        let mut marks: Vec<f64> = Vec::new();
        for row in &self.rows {
            marks.extend(row.measured.iter().chain(&row.diverged_at));
            if row.counted.count() > 0 {
                marks.extend(reach(&row.counted, self.bounds));
            }
        }
        let range = span(marks.into_iter());
        let (left, right, rows) = (range.start, range.end, self.rows.len() as f64);
        let room = pen.width_of(self.rows.iter().map(|row| row.label.as_str()), 13) + 20;
        let x =
            Axis::horizontal(range, &fitted(&self.metric.score_title())).measuring(&self.metric);
        let mut chart = pen.chart(area, x, Axis::vertical(0.0..rows, "", room))?;
        let (above, radius) = ((0, pen.px(-9)), pen.px(5));
        for (place, (row, colour)) in self.rows.iter().zip(COLOURS).enumerate() {
            let (y, sample) = (rows - 0.5 - place as f64, row.counted);
            let style = pen.centred_text(13, HPos::Right);
            let name = Text::new(row.label.clone(), (pen.px(-10), 0), style);
            chart.draw_series([EmptyElement::at((left, y)) + name])?;
            let fill = colour.mix(0.65).filled();
            let dot = |&x: &f64| EmptyElement::at((x, y)) + Circle::new(above, radius, fill);
            chart.draw_series(row.measured.iter().map(dot))?;
            let stroke = pen.line(colour, 2);
            let cross = |x: f64| EmptyElement::at((x, y)) + Cross::new(above, radius, stroke);
            chart.draw_series(row.diverged_at.map(cross))?;
            if let Some(Interval(low, high)) = self.bounds.interval_over_runs(&sample) {
                let below = |x: f64| {
                    let (pixel, corner) = (chart.backend_coord(&(x, y)), area.get_base_pixel());
                    (pixel.0 - corner.0, pixel.1 - corner.1 + pen.px(7))
                };
                let bar = [below(low.max(left)), below(high.min(right))];
                area.draw(&PathElement::new(bar, pen.line(INK, 2)))?;
                area.draw(&Circle::new(below(sample.mean()), pen.px(4), INK.filled()))?;
            }
        }
        Ok(())
    }
}
