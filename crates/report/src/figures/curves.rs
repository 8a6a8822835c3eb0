//! Learning curves: a line for each configuration, with a band over its seeds.

use plotters::coord::Shift;
use plotters::prelude::*;
use tdlab_core::stats::{Bounds, Interval, Sample};
use tdlab_experiment::Column;

use super::style::{Axis, COLOURS, Drawn, Pen, fitted, reach, span, tick};
use crate::runs::curve::Point;
use crate::runs::group::Group;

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
        let line = |group: &&Group| (fitted(&group.label), group.curve(metric));
        let mut lines: Vec<_> = groups.iter().map(line).collect();
        // The untrained network is so weak that it would flatten everything after it.
        if lines.iter().any(|(_, points)| points.len() > 3) {
            for (_, points) in lines.iter_mut() {
                points.retain(|point| point.games > 0.0);
            }
        }
        let has_points = lines.iter().any(|(_, points)| !points.is_empty());
        has_points.then(|| Self {
            metric: metric.clone(),
            bounds: groups[0].bounds(metric),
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

    /// Curves of the same groups, over one legend.
    pub fn draw_side_by_side<B: DrawingBackend>(
        panels: &[Self],
        area: &DrawingArea<B, Shift>,
        pen: Pen,
    ) -> Drawn<B> {
        let labels = Vec::from_iter(panels[0].lines.iter().map(|(label, _)| &**label));
        let areas = pen.legend(area, &labels)?.split_evenly((1, panels.len()));
        for (panel, area) in panels.iter().zip(&areas) {
            panel.draw_lines(area, pen)?;
        }
        Ok(())
    }

    fn draw_lines<B: DrawingBackend>(&self, area: &DrawingArea<B, Shift>, pen: Pen) -> Drawn<B> {
        let ends = |point: &Point| reach(&point.scores, self.bounds);
        let heights = span(self.points().flat_map(ends));
        let xs = self.points().map(|point| self.x(point));
        let width = xs.fold(1e-3, f64::max) * 1.01;
        let x_title = match self.against {
            Against::Games => "Training games",
            Against::CpuTime => "Training time (CPU seconds)",
        };
        let x = Axis::horizontal(0.0..width, x_title).with_ticks(tick);
        let y = Axis::vertical(heights.clone(), &fitted(&self.metric.title()), 70);
        let mut chart = pen.chart(area, x, y.measuring(&self.metric))?;

        // Many bands would run together into one dark mass.
        let opacity = if self.lines.len() > 3 { 0.08 } else { 0.18 };
        for ((_, points), colour) in self.lines.iter().zip(COLOURS) {
            let (mut outline, mut lower) = (Vec::new(), Vec::new());
            for point in points {
                if let Some(Interval(low, high)) = self.band(&point.scores) {
                    outline.push((self.x(point), high.min(heights.end)));
                    lower.push((self.x(point), low.max(heights.start)));
                }
            }
            if lower.len() > 1 {
                outline.extend(lower.into_iter().rev());
                chart.draw_series([Polygon::new(outline, colour.mix(opacity))])?;
            }
        }
        for ((_, points), colour) in self.lines.iter().zip(COLOURS) {
            let mean = |point: &Point| (self.x(point), point.scores.mean());
            let line: Vec<_> = points.iter().map(mean).collect();
            let dots = line.iter().filter(|_| line.len() <= 30);
            chart.draw_series(dots.map(|&at| Circle::new(at, pen.px(5) / 2, colour.filled())))?;
            chart.draw_series([PathElement::new(line, pen.line(colour, 2))])?;
        }
        Ok(())
    }
}
