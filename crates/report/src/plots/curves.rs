//! Learning curves: a line for each configuration, with a band over its seeds.

use plotters::coord::Shift;
use plotters::prelude::*;
use tdlab_core::stats::{Bounds, Interval, Sample};
use tdlab_experiment::Column;

use super::style::{Axis, COLOURS, Drawn, Pen, fitted, metric_tick, reach, span, tick};
use crate::Group;
use crate::curve::Point;

#[derive(Clone, Copy)]
pub enum Against {
    Games,
    CpuTime,
}

pub struct Curves {
    metric: Column,
    bounds: Bounds,
    against: Against,
    lines: Vec<(String, Vec<Point>)>,
}

impl Curves {
    pub fn new(groups: &[&Group], metric: &Column, against: Against) -> Option<Self> {
        let mut lines: Vec<_> = groups
            .iter()
            .map(|group| (fitted(&group.label), group.curve(metric)))
            .collect();
        // The untrained network is so weak that it would flatten everything after it.
        if lines.iter().any(|(_, points)| points.len() > 3) {
            for (_, points) in lines.iter_mut() {
                points.retain(|point| point.games > 0.0);
            }
        }
        lines
            .iter()
            .any(|(_, points)| !points.is_empty())
            .then(|| Self {
                metric: metric.clone(),
                bounds: metric.bounds(&groups[0].runs[0].config.game),
                against,
                lines,
            })
    }

    fn points(&self) -> impl Iterator<Item = &Point> {
        self.lines.iter().flat_map(|(_, points)| points)
    }

    pub fn subtitle(&self) -> String {
        let seeds = || self.points().map(|point| point.scores.count());
        let band = "Bands: 95% Student's t interval of that mean. No smoothing.";
        match (seeds().min().unwrap_or(1), seeds().max().unwrap_or(1)) {
            (_, 1) => "One seed each, so there are no bands. No smoothing.".into(),
            (least, most) if least == most => format!("Lines: mean of {most} seeds. {band}"),
            (least, most) => format!("Lines: mean of {least} to {most} seeds. {band}"),
        }
    }

    /// A diagnostic that is the same in every seed, as no saturation at all often is, gets no band.
    fn band(&self, scores: &Sample) -> Option<Interval> {
        match self.metric.opponent() {
            Some(_) => self.bounds.interval_over_runs(scores),
            None => scores.interval().map(|interval| self.bounds.clip(interval)),
        }
    }

    fn x(&self, point: &Point) -> f64 {
        match self.against {
            Against::Games => point.games,
            Against::CpuTime => point.cpu_seconds.mean(),
        }
    }

    pub fn draw<B: DrawingBackend>(&self, area: &DrawingArea<B, Shift>, pen: Pen) -> Drawn<B> {
        Self::draw_side_by_side(std::slice::from_ref(self), area, pen)
    }

    /// Curves of the same groups, over one legend.
    pub fn draw_side_by_side<B: DrawingBackend>(
        panels: &[Self],
        area: &DrawingArea<B, Shift>,
        pen: Pen,
    ) -> Drawn<B> {
        let labels: Vec<&str> = panels[0]
            .lines
            .iter()
            .map(|(label, _)| label.as_str())
            .collect();
        let areas = pen.legend(area, &labels)?.split_evenly((1, panels.len()));
        panels
            .iter()
            .zip(&areas)
            .try_for_each(|(panel, area)| panel.draw_lines(area, pen))
    }

    fn draw_lines<B: DrawingBackend>(&self, area: &DrawingArea<B, Shift>, pen: Pen) -> Drawn<B> {
        let heights = span(
            self.points()
                .flat_map(|point| reach(&point.scores, self.bounds)),
        );
        let width = self
            .points()
            .map(|point| self.x(point))
            .fold(1e-3, f64::max)
            * 1.01;
        let x_title = match self.against {
            Against::Games => "Training games",
            Against::CpuTime => "Training time (CPU seconds)",
        };
        let mut chart = pen.chart(
            area,
            Axis {
                range: 0.0..width,
                title: x_title,
                ticks: Some(&|x| tick(*x)),
                room: 48,
            },
            Axis {
                range: heights.clone(),
                title: &fitted(&self.metric.title()),
                ticks: Some(&|y| metric_tick(&self.metric, *y)),
                room: 70,
            },
        )?;

        // Many bands would run together into one dark mass.
        let opacity = if self.lines.len() > 3 { 0.08 } else { 0.18 };
        for ((_, points), colour) in self.lines.iter().zip(COLOURS) {
            let band: Vec<_> = points
                .iter()
                .filter_map(|point| Some((self.x(point), self.band(&point.scores)?)))
                .collect();
            let upper = band
                .iter()
                .map(|&(x, Interval(_, high))| (x, high.min(heights.end)));
            let lower = band
                .iter()
                .rev()
                .map(|&(x, Interval(low, _))| (x, low.max(heights.start)));
            let outline: Vec<_> = upper.chain(lower).collect();
            chart.draw_series(
                (band.len() > 1).then(|| Polygon::new(outline, colour.mix(opacity))),
            )?;
        }
        for ((_, points), colour) in self.lines.iter().zip(COLOURS) {
            let line: Vec<_> = points
                .iter()
                .map(|point| (self.x(point), point.scores.mean()))
                .collect();
            let dots = line.iter().filter(|_| line.len() <= 30);
            chart.draw_series(dots.map(|&at| Circle::new(at, pen.px(5) / 2, colour.filled())))?;
            chart.draw_series([PathElement::new(line, pen.line(colour, 2))])?;
        }
        Ok(())
    }
}
