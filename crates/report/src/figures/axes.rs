//! A chart's axes: how far they reach, and what is written along them.

use std::ops::Range;

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use tdlab_core::game::Colour;
use tdlab_core::stats::{Bounds, Interval, Sample};
use tdlab_experiment::Column;

use super::style::{Area, Chart, Drawn, FAINT_INK, INK, LINE, Pen, TEXT, pixel, rgb};

const GRID: Colour = [228, 231, 237];

/// A place along an axis, and what is written there.
pub type Tick = (f64, String);

#[derive(Clone)]
pub struct Axis {
    pub range: Range<f64>,
    title: String,
    ticks: Ticks,
}

#[derive(Clone)]
enum Ticks {
    /// At round numbers, which may be shares.
    Round { are_shares: bool },
    /// Those that there is room for. Only some have a line across the chart.
    Given { ticks: Vec<Tick>, have_lines: bool },
}

impl Axis {
    pub fn new(range: Range<f64>, title: &str) -> Self {
        let (title, ticks) = (title.into(), Ticks::Round { are_shares: false });
        Self {
            range,
            title,
            ticks,
        }
    }

    /// For places that are logarithms to base 10.
    pub fn logarithmic(range: Range<f64>, title: &str) -> Self {
        let multiples: &[f64] = match range.end - range.start {
            ..1.0 => &[1.0, 1.5, 2.0, 3.0, 5.0, 7.0],
            ..3.5 => &[1.0, 2.0, 5.0],
            _ => &[1.0],
        };
        let mut ticks = Vec::new();
        for power in range.start.floor() as i32..=range.end as i32 {
            let numbers = multiples.iter().map(|it| it * 10_f64.powi(power));
            ticks.extend(numbers.map(|number| (number.log10(), short(number))));
        }
        ticks.retain(|(place, _)| range.contains(place));
        Self::new(range, title).with_ticks(ticks, true)
    }

    /// With ticks that are percentages if the metric is a share.
    pub fn measuring(self, metric: &Column) -> Self {
        self.of_shares(metric.is_share())
    }

    pub fn of_shares(mut self, are_shares: bool) -> Self {
        self.ticks = Ticks::Round { are_shares };
        self
    }

    pub fn with_ticks(mut self, ticks: Vec<Tick>, have_lines: bool) -> Self {
        self.ticks = Ticks::Given { ticks, have_lines };
        self
    }

    fn ticks(&self, most: i32) -> Vec<Tick> {
        match &self.ticks {
            Ticks::Round { are_shares } => {
                round_ticks(&self.range, most.max(4) as usize, *are_shares)
            }
            Ticks::Given { ticks, .. } => ticks.clone(),
        }
    }

    fn has_lines(&self) -> bool {
        !matches!(
            self.ticks,
            Ticks::Given {
                have_lines: false,
                ..
            }
        )
    }
}

/// At most `most` round numbers within a range.
pub fn round_ticks(range: &Range<f64>, most: usize, are_shares: bool) -> Vec<Tick> {
    let write = |at: f64| {
        if are_shares {
            short(100.0 * at) + "%"
        } else {
            short(at)
        }
    };
    let places = RangedCoordf64::from(range.clone()).key_points(most);
    places.into_iter().map(|at| (at, write(at))).collect()
}

/// A number with no more digits than it needs.
pub fn short(number: f64) -> String {
    let rounded = (number * 1e9).round() / 1e9 + 0.0;
    let text = match rounded.abs() {
        1e6.. => format!("{}M", rounded / 1e6),
        1e3.. => format!("{}k", rounded / 1e3),
        _ => rounded.to_string(),
    };
    text.replace('-', "−")
}

impl Pen {
    pub fn chart<B: DrawingBackend>(
        self,
        area: &Area<B>,
        x: Axis,
        y: Axis,
    ) -> Drawn<B, Chart<'_, B>> {
        let [width, height] = <[u32; 2]>::from(area.dim_in_pixel()).map(|it| self.units(it));
        let y_ticks = y.ticks(height / 36);
        let y_title = self.wrapped(&y.title, TEXT, height - 20);
        let x_title = self.wrapped(&x.title, TEXT, width - 40);
        let widest = y_ticks
            .iter()
            .map(|(_, text)| self.width_of(text, TEXT))
            .max();
        let title_lines = if y.title.is_empty() {
            0
        } else {
            y_title.len() as i32
        };
        let left = widest.unwrap_or(0).min(width / 3) + LINE * title_lines + 16;
        let bottom = 28 + LINE * x_title.len() as i32;
        let chart = ChartBuilder::on(area)
            .margin_top(self.px(10))
            .margin_right(self.px(20))
            .margin_left(self.px(left))
            .margin_bottom(self.px(bottom))
            .build_cartesian_2d(x.range.clone(), y.range.clone())?;

        let at = |x: f64, y: f64| pixel(&chart, area, (x, y));
        let (origin, far) = (
            at(x.range.start, y.range.start),
            at(x.range.end, y.range.end),
        );
        let line =
            |from, to, colour| area.draw(&PathElement::new([from, to], self.line(rgb(colour), 1)));
        let faint = |across| self.centred_text(TEXT, FAINT_INK, across);
        let mut taken_to = 0;
        for (place, text) in x.ticks(width / 75) {
            let (middle, _) = at(place, y.range.start);
            let half = self.px(self.width_of(&text, TEXT)) / 2;
            if middle - half >= taken_to && middle + half <= self.px(width + 4) {
                taken_to = middle + half + self.px(2);
                area.draw_text(
                    &text,
                    &faint(HPos::Center),
                    (middle, origin.1 + self.px(14)),
                )?;
                let top = if x.has_lines() { far.1 } else { origin.1 };
                line((middle, origin.1 + self.px(4)), (middle, top), GRID)?;
            }
        }
        for (place, text) in y_ticks {
            let (_, level) = at(x.range.start, place);
            area.draw_text(&text, &faint(HPos::Right), (origin.0 - self.px(7), level))?;
            if y.has_lines() {
                line((origin.0, level), (far.0, level), GRID)?;
            }
        }
        line(origin, (far.0, origin.1), FAINT_INK)?;
        line(origin, (origin.0, far.1), FAINT_INK)?;

        let title = self.centred_text(TEXT, INK, HPos::Center);
        for (number, text) in (0..).zip(x_title) {
            let place = (
                origin.0.midpoint(far.0),
                origin.1 + self.px(34 + LINE * number),
            );
            area.draw_text(&text, &title, place)?;
        }
        let upright = title.transform(FontTransform::Rotate270);
        for (number, text) in (0..).zip(y_title) {
            let place = (self.px(12 + LINE * number), origin.1.midpoint(far.1));
            area.draw_text(&text, &upright, place)?;
        }
        Ok(chart)
    }
}

/// How far an axis stretches for some scores. Two seeds' interval is huge, so it counts for only a
/// few standard deviations.
pub fn reach(scores: &Sample, bounds: Bounds) -> [f64; 2] {
    let mean = scores.mean();
    let interval = bounds.interval_over_runs(scores);
    let Interval(low, high) = interval.unwrap_or(Interval(mean, mean));
    let most = 2.5 * scores.variance().unwrap_or(0.0).sqrt();
    [low.max(mean - most), high.min(mean + most)]
}

/// A range around the values, with as much of a margin as the bounds allow.
pub fn span(values: impl Iterator<Item = f64>, bounds: Bounds) -> Range<f64> {
    let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| {
        (low.min(value), high.max(value))
    });
    if low > high {
        return 0.0..1.0;
    }
    let margin = (0.06 * (high - low)).max(1e-3).max(1e-6 * high.abs());
    (low - margin).max(bounds.least.min(low))..(high + margin).min(bounds.most.max(high))
}

/// A key as an axis names it.
pub fn key_title(key: &str) -> String {
    match key {
        "learner.alpha" => "Step size α",
        "learner.lambda" => "λ",
        "network.hidden" => "Hidden units",
        other => other,
    }
    .into()
}
