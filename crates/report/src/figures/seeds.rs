//! Every seed's final score, a row for each configuration.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use tdlab_core::game::Colour;
use tdlab_core::stats::{Bounds, Interval, Sample};
use tdlab_experiment::Column;

use super::axes::{Axis, reach, span};
use super::style::{Area, Drawn, INK, LINE, Pen, TEXT, pixel, rgb};
use crate::runs::group::Group;
use crate::wording::only_if;

/// The height of a row, below its label.
const ROW: i32 = 40;

pub struct SeedScores {
    metric: Column,
    bounds: Bounds,
    rows: Vec<Row>,
}

struct Row {
    label: String,
    colour: Colour,
    measured: Vec<f64>,
    /// What its diverged runs count as, if it has any and the metric has a worst value.
    diverged_at: Option<f64>,
    counted: Sample,
}

impl Row {
    fn lines(&self, pen: Pen) -> Vec<String> {
        pen.wrapped(&self.label, TEXT, pen.width - 50)
    }

    fn height(&self, pen: Pen) -> i32 {
        ROW + LINE * self.lines(pen).len() as i32
    }
}

impl SeedScores {
    pub fn new(groups: &[&Group], metric: &Column, bounds: Bounds) -> Option<Self> {
        let row = |group: &&Group| {
            let measured = group.finished().filter_map(|run| metric.score(run));
            let has_diverged = group.scores(metric).diverged > 0;
            Row {
                label: group.label.clone(),
                colour: group.look.colour,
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

    pub fn caption(&self) -> String {
        let has_crosses = self.rows.iter().any(|row| row.diverged_at.is_some());
        let crosses = only_if(has_crosses, " Cross: diverged seeds.");
        format!("Dots: each seed's final score.{crosses} Black: their mean and its 95% interval.")
    }

    pub fn height(&self, pen: Pen) -> i32 {
        self.rows.iter().map(|row| row.height(pen)).sum::<i32>() + 75
    }

    pub fn draw<B: DrawingBackend>(&self, area: &Area<B>, pen: Pen) -> Drawn<B> {
        let mut marks: Vec<f64> = Vec::new();
        for row in &self.rows {
            marks.extend(row.measured.iter().chain(&row.diverged_at));
            if row.counted.count() > 0 {
                marks.extend(reach(&row.counted, self.bounds));
            }
        }
        let range = span(marks.into_iter(), self.bounds);
        let (left, right) = (range.start, range.end);
        let x = Axis::new(range, &self.metric.score_title()).measuring(&self.metric);
        let chart = pen.chart(
            area,
            x,
            Axis::new(0.0..1.0, "").with_ticks(Vec::new(), false),
        )?;
        let mut top = 14;
        for row in &self.rows {
            let at = |x: f64, down: i32| (pixel(&chart, area, (x, 0.0)).0, pen.px(top + down));
            let lines = row.lines(pen);
            for (number, text) in (0..).zip(&lines) {
                let (x, y) = at(left, LINE * number + LINE / 2);
                area.draw_text(
                    text,
                    &pen.centred_text(TEXT, INK, HPos::Left),
                    (x + pen.px(8), y),
                )?;
            }
            let (dots, colour, radius) =
                (LINE * lines.len() as i32 + 9, rgb(row.colour), pen.px(5));
            for &score in &row.measured {
                area.draw(&Circle::new(
                    at(score, dots),
                    radius,
                    colour.mix(0.65).filled(),
                ))?;
            }
            if let Some(worst) = row.diverged_at {
                area.draw(&Cross::new(at(worst, dots), radius, pen.line(colour, 2)))?;
            }
            if let Some(Interval(low, high)) = self.bounds.interval_over_runs(&row.counted) {
                let places = [low.max(left), row.counted.mean(), high.min(right)];
                let [from, mean, to] = places.map(|x| at(x, dots + 14));
                pen.bar(
                    area,
                    [from, to],
                    [low < left, high > right],
                    rgb(INK).into(),
                )?;
                area.draw(&Circle::new(mean, pen.px(4), rgb(INK).filled()))?;
            }
            top += row.height(pen);
        }
        Ok(())
    }
}
