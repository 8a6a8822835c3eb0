//! Learning curves: a line for each configuration, with a band over its seeds.

use std::ops::Range;

use plotters::prelude::*;
use tdlab_core::stats::{Bounds, Interval};
use tdlab_experiment::Column;

use super::axes::{Axis, reach, span};
use super::style::{Area, Drawn, Key, Pen, pixel, rgb};
use crate::runs::curve::{Point, thinned, without_untrained};
use crate::runs::group::Group;

/// A figure has no room for more.
pub const MOST_POINTS: usize = 500;

#[derive(Clone, Copy)]
pub enum Against {
    Games,
    CpuTime,
}

pub struct Curves {
    metric: Column,
    bounds: Bounds,
    against: Against,
    keys: Vec<Key>,
    lines: Vec<Vec<Point>>,
}

impl Curves {
    pub fn new(groups: &[&Group], metric: &Column, against: Against) -> Option<Self> {
        let line = |group: &&Group| thinned(group.curve(metric), MOST_POINTS);
        let lines = without_untrained(groups.iter().map(line).collect());
        let has_points = lines.iter().any(|points| !points.is_empty());
        has_points.then(|| Self {
            metric: metric.clone(),
            bounds: groups[0].bounds(metric),
            against,
            keys: Key::all(
                groups
                    .iter()
                    .map(|it| (it.label.clone(), it.look))
                    .collect(),
            ),
            lines,
        })
    }

    fn points(&self) -> impl Iterator<Item = &Point> {
        self.lines.iter().flatten()
    }

    pub fn caption(&self) -> String {
        let seeds = || self.points().map(|point| point.scores.count());
        let band = "Bands: 95% interval of that mean. No smoothing.";
        match (seeds().min().unwrap_or(1), seeds().max().unwrap_or(1)) {
            (_, 1) => "One seed each, so there are no bands. No smoothing.".into(),
            (least, most) if least == most => format!("Lines: mean of {most} seeds. {band}"),
            (least, most) => format!("Lines: mean of {least} to {most} seeds. {band}"),
        }
    }

    fn x(&self, point: &Point) -> f64 {
        match self.against {
            Against::Games => point.games,
            Against::CpuTime => point.cpu_seconds,
        }
    }

    pub fn height(panels: &[Self], pen: Pen) -> i32 {
        let rows = if pen.is_narrow() { panels.len() } else { 1 };
        rows as i32 * pen.chart_height() + pen.legend_height(&panels[0].keys)
    }

    /// Curves of the same groups over one legend, side by side if there is room.
    pub fn draw_all<B: DrawingBackend>(panels: &[Self], area: &Area<B>, pen: Pen) -> Drawn<B> {
        let grid = if pen.is_narrow() {
            (panels.len(), 1)
        } else {
            (1, panels.len())
        };
        let areas = pen.legend(area, &panels[0].keys)?.split_evenly(grid);
        for (panel, area) in panels.iter().zip(&areas) {
            panel.draw(area, pen)?;
        }
        Ok(())
    }

    fn draw<B: DrawingBackend>(&self, area: &Area<B>, pen: Pen) -> Drawn<B> {
        let ends = |point: &Point| reach(&point.scores, self.bounds);
        let heights = span(self.points().flat_map(ends), self.bounds);
        let xs = self.points().map(|point| self.x(point));
        let x_title = match self.against {
            Against::Games => "Training games",
            Against::CpuTime => "Training time (CPU seconds)",
        };
        let x = Axis::new(0.0..xs.fold(1e-3, f64::max) * 1.01, x_title);
        let y = Axis::new(heights.clone(), &self.metric.title());
        let mut chart = pen.chart(area, x, y.measuring(&self.metric))?;

        // Many bands would run together into one dark mass.
        let opacity = if self.lines.len() > 3 { 0.08 } else { 0.18 };
        for (points, key) in self.lines.iter().zip(&self.keys) {
            let (mut outline, mut lower) = (Vec::new(), Vec::new());
            for point in points {
                if let Some(Interval(low, high)) = point.band {
                    outline.push((self.x(point), high));
                    lower.push((self.x(point), low));
                }
            }
            if lower.len() > 1 {
                outline.extend(lower.into_iter().rev());
                let outline = cut_off(&outline, &heights);
                chart.draw_series([Polygon::new(outline, rgb(key.look.colour).mix(opacity))])?;
            }
        }
        for (points, key) in self.lines.iter().zip(&self.keys) {
            let mean = |point: &Point| pixel(&chart, area, (self.x(point), point.scores.mean()));
            let line: Vec<_> = points.iter().map(mean).collect();
            let style = pen.line(rgb(key.look.colour), 2);
            pen.stroke(area, line.clone(), key.look.dash, style)?;
            // Dots that lay closer would hide the dashes.
            let room = pen.units(area.dim_in_pixel().0) / 30;
            for dot in thinned(line, room as usize) {
                pen.marker(area, dot, key)?;
            }
        }
        Ok(())
    }
}

/// A line that runs along the chart's edge for as long as it is beyond it.
fn cut_off(line: &[(f64, f64)], heights: &Range<f64>) -> Vec<(f64, f64)> {
    let inside = |y: f64| y.clamp(heights.start, heights.end);
    let mut cut = Vec::new();
    for (&(x, y), &(next_x, next_y)) in line.iter().zip(line.iter().skip(1)) {
        cut.push((x, inside(y)));
        if inside(y) != inside(next_y) {
            let at = |height: f64| (x + (next_x - x) * (height - y) / (next_y - y), height);
            cut.extend([inside(y), inside(next_y)].map(at));
        }
    }
    cut.extend(line.last().map(|&(x, y)| (x, inside(y))));
    cut
}

#[cfg(test)]
#[test]
fn a_band_that_leaves_the_chart_keeps_its_slope() {
    let mut cut = cut_off(&[(0.0, 0.0), (4.0, 4.0), (6.0, 0.0)], &(0.0..1.0));
    cut.dedup();
    assert_eq!(
        cut,
        [(0.0, 0.0), (1.0, 1.0), (4.0, 1.0), (5.5, 1.0), (6.0, 0.0)]
    );
}
