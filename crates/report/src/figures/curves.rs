//! Curves, most often of learning: a line for each configuration, with a band over its seeds.

use std::ops::Range;

use plotters::prelude::*;
use tdlab_core::stats::{Bounds, Interval, Sample};
use tdlab_experiment::Column;

use super::axes::{Axis, reach, span};
use super::style::{Area, Drawn, FAINT_INK, Key, Pen, pixel, rgb};
use crate::runs::calibration::{Bin, Forecast};
use crate::runs::curve::{Point, thinned, without_untrained};
use crate::runs::group::Group;

/// A figure has no room for more.
pub const MOST_POINTS: usize = 500;
const UNBOUNDED: Bounds = Bounds {
    least: f64::NEG_INFINITY,
    most: f64::INFINITY,
};

#[derive(Clone, Copy)]
pub enum Against {
    Games,
    CpuTime,
}

pub struct Curves {
    x: Axis,
    y: Axis,
    keys: Vec<Key>,
    lines: Vec<Vec<Dot>>,
    /// The height at which the lines ought to run, if there is one.
    ideal: Option<f64>,
}

struct Dot {
    x: f64,
    heights: Sample,
    band: Option<Interval>,
}

fn keys_of(groups: &[&Group]) -> Vec<Key> {
    let named = groups.iter().map(|it| (it.label.clone(), it.look));
    Key::all(named.collect())
}

impl Curves {
    /// If any of the runs has its checkpoints at doublings, the axis is logarithmic.
    pub fn new(groups: &[&Group], metric: &Column, against: Against) -> Option<Self> {
        let (title, cost): (_, fn(&Point) -> f64) = match against {
            Against::Games => ("Training games", |point| point.games),
            Against::CpuTime => ("Training time (CPU seconds)", |point| point.cpu_seconds),
        };
        let is_logarithmic = groups.iter().any(|group| group.has_log_spacing());
        let place = if is_logarithmic { f64::log10 } else { |x| x };
        let dot = |point: &Point| Dot {
            x: place(cost(point)),
            heights: point.scores,
            band: point.band,
        };
        let line = |group: &&Group| thinned(group.curve(metric), MOST_POINTS);
        let mut lines: Vec<Vec<Dot>> = Vec::new();
        let mut curves = groups.iter().map(line).collect();
        if groups
            .iter()
            .any(|it| it.runs[0].config.start_from.is_none())
        {
            curves = without_untrained(curves);
        }
        for points in curves {
            let has_place = |dot: &Dot| dot.x.is_finite();
            lines.push(points.iter().map(dot).filter(has_place).collect());
        }

        let dots = || lines.iter().flatten();
        let furthest = dots().map(|dot| dot.x).reduce(f64::max)?;
        let x = if is_logarithmic {
            let first = dots().map(|dot| dot.x).fold(furthest, f64::min);
            Axis::logarithmic(first - 0.1..furthest + 0.1, title)
        } else {
            Axis::new(0.0..furthest.max(1e-3) * 1.01, title)
        };
        let bounds = groups[0].bounds(metric);
        let heights = span(dots().flat_map(|dot| reach(&dot.heights, bounds)), bounds);
        Some(Self {
            x,
            y: Axis::new(heights, &metric.title()).measuring(metric),
            keys: keys_of(groups),
            lines,
            ideal: None,
        })
    }

    /// How far the reference values lie above the final networks' own.
    pub fn of_calibration(groups: &[&Group]) -> Option<Self> {
        let forecast = Forecast::of(groups);
        let dot = |bin: Bin| Dot {
            x: bin.forecast.mean(),
            heights: bin.shortfall,
            band: bin.shortfall.interval(),
        };
        let line = |group: &&Group| group.calibration(forecast).into_iter().map(dot).collect();
        let lines: Vec<Vec<Dot>> = groups.iter().map(line).collect();
        let dots = || lines.iter().flatten();
        dots().next()?;
        let (places, title) = match forecast {
            Forecast::Wins => (0.0..1.0, "The network's chance of winning"),
            Forecast::Points => {
                let places = span(dots().map(|dot| dot.x), UNBOUNDED);
                (places, "The network's expected points")
            }
        };
        let ends = dots().flat_map(|dot| reach(&dot.heights, UNBOUNDED));
        let heights = span(ends.chain([0.0]), UNBOUNDED);
        let are_shares = forecast == Forecast::Wins;
        Some(Self {
            x: Axis::new(places, title).of_shares(are_shares),
            y: Axis::new(heights, "The reference, less the network's").of_shares(are_shares),
            keys: keys_of(groups),
            lines,
            ideal: Some(0.0),
        })
    }

    pub fn caption(&self) -> String {
        let seeds = || self.lines.iter().flatten().map(|dot| dot.heights.count());
        let band = "Bands: 95% interval of that mean. No smoothing.";
        match (seeds().min().unwrap_or(1), seeds().max().unwrap_or(1)) {
            (_, 1) => "One seed each, so there are no bands. No smoothing.".into(),
            (least, most) if least == most => format!("Lines: mean of {most} seeds. {band}"),
            (least, most) => format!("Lines: mean of {least} to {most} seeds. {band}"),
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
        let mut chart = pen.chart(area, self.x.clone(), self.y.clone())?;
        if let Some(ideal) = self.ideal {
            let ends = [self.x.range.start, self.x.range.end].map(|x| (x, ideal));
            chart.draw_series([PathElement::new(ends, pen.line(rgb(FAINT_INK), 1))])?;
        }

        // Many bands would run together into one dark mass.
        let opacity = if self.lines.len() > 3 { 0.08 } else { 0.18 };
        for (points, key) in self.lines.iter().zip(&self.keys) {
            let (mut outline, mut lower) = (Vec::new(), Vec::new());
            for point in points {
                if let Some(Interval(low, high)) = point.band {
                    outline.push((point.x, high));
                    lower.push((point.x, low));
                }
            }
            if lower.len() > 1 {
                outline.extend(lower.into_iter().rev());
                let outline = cut_off(&outline, &self.y.range);
                chart.draw_series([Polygon::new(outline, rgb(key.look.colour).mix(opacity))])?;
            }
        }
        for (points, key) in self.lines.iter().zip(&self.keys) {
            let mean = |dot: &Dot| pixel(&chart, area, (dot.x, dot.heights.mean()));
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
