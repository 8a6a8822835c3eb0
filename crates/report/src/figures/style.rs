//! What the figures share: fonts, colours, axes and the legend.

use std::ops::Range;
use std::sync::Once;

use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::register_font;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use tdlab_core::stats::{Bounds, Interval, Sample};
use tdlab_experiment::Column;

use crate::wording::only_if;

/// Okabe and Ito's palette, which readers with any common colour blindness can tell apart, less its
/// faint yellow.
pub const COLOURS: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(40, 40, 40),
    RGBColor(140, 140, 140),
];
pub const INK: RGBColor = RGBColor(28, 35, 48);
const FAINT_INK: RGBColor = RGBColor(89, 98, 115);
const GRID: RGBColor = RGBColor(228, 231, 237);
const FONT: &str = "DejaVu Sans, Verdana, sans-serif";
const LONGEST_LABEL: usize = 60;

pub type Drawn<B, T = ()> = Result<T, DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;
pub type Chart<'a, B> = ChartContext<'a, B, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

/// Turns the layout's units into a backend's pixels.
#[derive(Clone, Copy)]
pub struct Pen {
    scale: u32,
}

/// One axis of a chart.
pub struct Axis<'a> {
    range: Range<f64>,
    title: String,
    /// Writes a tick; `None` for an axis that labels itself.
    ticks: Option<Box<dyn Fn(f64) -> String + 'a>>,
    /// For the ticks and the title.
    room: i32,
}

impl<'a> Axis<'a> {
    pub fn horizontal(range: Range<f64>, title: &str) -> Self {
        Self::vertical(range, title, 48)
    }

    pub fn vertical(range: Range<f64>, title: &str, room: i32) -> Self {
        Self {
            range,
            title: title.into(),
            ticks: None,
            room,
        }
    }

    pub fn with_ticks(mut self, write: impl Fn(f64) -> String + 'a) -> Self {
        self.ticks = Some(Box::new(write));
        self
    }

    /// With ticks that are percentages if the metric is a share.
    pub fn measuring(self, metric: &Column) -> Self {
        if metric.is_share() {
            self.with_ticks(|share| tick(100.0 * share) + "%")
        } else {
            self.with_ticks(tick)
        }
    }

    fn write(&self, value: f64) -> String {
        self.ticks
            .as_ref()
            .map_or(String::new(), |write| write(value))
    }
}

impl Pen {
    pub fn new(scale: u32) -> Self {
        static REGISTER_FONT: Once = Once::new();
        REGISTER_FONT.call_once(|| {
            register_font(FONT, FontStyle::Normal, dejavu::sans::regular()).ok();
        });
        Self { scale }
    }

    pub fn px(self, units: i32) -> i32 {
        units * self.scale as i32
    }

    pub fn line(self, colour: impl Color, width: u32) -> ShapeStyle {
        colour.stroke_width(width * self.scale)
    }

    pub fn text(self, size: i32) -> TextStyle<'static> {
        let height = f64::from(self.px(size)) * 1.15;
        (FONT, height).into_font().color(&INK)
    }

    pub fn faint_text(self, size: i32) -> TextStyle<'static> {
        self.text(size).color(&FAINT_INK)
    }

    pub fn centred_text(self, size: i32, across: HPos) -> TextStyle<'static> {
        self.text(size).pos(Pos::new(across, VPos::Center))
    }

    /// The width of the widest label in the layout's units, with a margin for an SVG reader's own
    /// font.
    pub fn width_of<'a>(self, labels: impl Iterator<Item = &'a str>, size: i32) -> i32 {
        let widths = labels.filter_map(|label| self.text(size).font.box_size(label).ok());
        (widths.map(|(width, _)| width).max().unwrap_or(0) * 11 / 10 / self.scale) as i32
    }

    pub fn chart<'a, B: DrawingBackend>(
        self,
        area: &'a DrawingArea<B, Shift>,
        x: Axis,
        y: Axis,
    ) -> Drawn<B, Chart<'a, B>> {
        let mut chart = ChartBuilder::on(area)
            .margin(self.px(10))
            .margin_right(self.px(30))
            .x_label_area_size(self.px(x.room))
            .y_label_area_size(self.px(y.room))
            .build_cartesian_2d(x.range.clone(), y.range.clone())?;
        let x_ticks = (area.dim_in_pixel().0 / self.scale / 100).max(3) as usize;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(self.line(GRID, 1))
            .axis_style(self.line(FAINT_INK, 1))
            .set_all_tick_mark_size(self.px(4))
            .label_style(self.faint_text(13))
            .axis_desc_style(self.text(14))
            .x_labels(if x.ticks.is_some() { x_ticks } else { 0 })
            .y_labels(if y.ticks.is_some() { 9 } else { 0 })
            .x_label_formatter(&|&value| x.write(value))
            .y_label_formatter(&|&value| y.write(value))
            .x_desc(&x.title)
            .y_desc(&y.title)
            .draw()?;
        Ok(chart)
    }

    /// Names the colours in rows along the bottom of `area`, clear of the data, and returns the
    /// rest of it.
    pub fn legend<B: DrawingBackend>(
        self,
        area: &DrawingArea<B, Shift>,
        labels: &[&str],
    ) -> Drawn<B, DrawingArea<B, Shift>> {
        let (width, height) = area.dim_in_pixel();
        let entry_width = self.width_of(labels.iter().copied(), 13) + 52;
        let columns = ((width / self.scale) as i32 - 90) / entry_width;
        let columns = columns.max(1) as usize;
        let rows = labels.len().div_ceil(columns) as i32;
        let (rest, strip) = area.split_vertically(height as i32 - self.px(22 * rows + 8));
        let style = self.centred_text(13, HPos::Left);
        for (number, (label, colour)) in labels.iter().zip(COLOURS).enumerate() {
            let x = self.px(80 + entry_width * (number % columns) as i32);
            let y = self.px(10 + 22 * (number / columns) as i32);
            let end = x + self.px(26);
            let band = [(x, y - self.px(6)), (end, y + self.px(6))];
            strip.draw(&Rectangle::new(band, colour.mix(0.18).filled()))?;
            let line = [(x, y), (end, y)];
            strip.draw(&PathElement::new(line, self.line(colour, 2)))?;
            strip.draw_text(label, &style, (x + self.px(33), y))?;
        }
        Ok(rest)
    }
}

/// A label cut to one line, of a length that leaves room for the plot.
pub fn fitted(label: &str) -> String {
    let kept: String = label.chars().take(LONGEST_LABEL).collect();
    kept.replace('\n', " ") + &only_if(kept.len() < label.len(), "…")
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

/// A range around the values, with a margin.
pub fn span(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| {
        (low.min(value), high.max(value))
    });
    let margin = (0.06 * (high - low)).max(1e-3);
    low - margin..high + margin
}

/// A tick with no more digits than it needs.
pub fn tick(value: f64) -> String {
    let rounded = (value * 1e6).round() / 1e6 + 0.0;
    match rounded.abs() {
        1e6.. => format!("{}M", rounded / 1e6),
        1e3.. => format!("{}k", rounded / 1e3),
        _ => rounded.to_string().replace('-', "−"),
    }
}
