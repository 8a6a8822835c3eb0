//! What the figures share: fonts, lines, marks and the legend.

use std::sync::Once;

use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::register_font;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use tdlab_core::game::Colour;

use crate::runs::looks::{COLOURS, Dash, Look};

pub const INK: Colour = [28, 35, 48];
pub const FAINT_INK: Colour = [89, 98, 115];
const FONT: &str = "DejaVu Sans, Verdana, sans-serif";
/// The size of most text, and the height of a line of it.
pub const TEXT: i32 = 13;
pub const LINE: i32 = 17;
/// A label is cut after this many lines.
const MOST_LINES: usize = 4;

pub type Drawn<B, T = ()> = Result<T, DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;
/// Across, and down.
pub type Place = (i32, i32);
pub type Area<B> = DrawingArea<B, Shift>;
pub type Chart<'a, B> = ChartContext<'a, B, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

pub fn rgb([red, green, blue]: Colour) -> RGBColor {
    RGBColor(red, green, blue)
}

/// Turns the layout's units into a backend's pixels.
#[derive(Clone, Copy)]
pub struct Pen {
    scale: u32,
    /// Of the whole figure.
    pub width: i32,
}

/// How one line of a figure is told from the others.
pub struct Key {
    pub label: String,
    pub look: Look,
    /// The shape of its dots. They are all round unless the looks alone would not do.
    marker: usize,
}

impl Key {
    pub fn all(named: Vec<(String, Look)>) -> Vec<Self> {
        let is_distinct = |at: usize| {
            let own = named[at].1;
            let is_plain = COLOURS.contains(&own.colour) || own.colour == INK;
            is_plain && named[..at].iter().all(|(_, other)| *other != own)
        };
        let needs_markers = !(0..named.len()).all(is_distinct);
        let key = |(place, (label, look))| Self {
            label,
            look,
            marker: if needs_markers { place } else { 0 },
        };
        named.into_iter().enumerate().map(key).collect()
    }
}

impl Pen {
    pub fn new(scale: u32, width: i32) -> Self {
        static REGISTER_FONT: Once = Once::new();
        REGISTER_FONT.call_once(|| {
            register_font(FONT, FontStyle::Normal, dejavu::sans::regular()).ok();
        });
        Self { scale, width }
    }

    /// Whether it draws for a paper's column or a telephone.
    pub fn is_narrow(self) -> bool {
        self.width < 500
    }

    /// The usual height of a chart with its axes.
    pub fn chart_height(self) -> i32 {
        if self.is_narrow() { 270 } else { 380 }
    }

    pub fn px(self, units: i32) -> i32 {
        units * self.scale as i32
    }

    pub fn units(self, pixels: u32) -> i32 {
        (pixels / self.scale) as i32
    }

    pub fn line(self, colour: impl Color, width: u32) -> ShapeStyle {
        colour.stroke_width(width * self.scale)
    }

    pub fn text(self, size: i32, colour: Colour) -> TextStyle<'static> {
        let height = f64::from(self.px(size)) * 1.15;
        (FONT, height).into_font().color(&rgb(colour))
    }

    pub fn centred_text(self, size: i32, colour: Colour, across: HPos) -> TextStyle<'static> {
        self.text(size, colour).pos(Pos::new(across, VPos::Center))
    }

    /// In the layout's units, with a margin for an SVG reader's own font.
    pub fn width_of(self, text: &str, size: i32) -> i32 {
        let size = self.text(size, INK).font.box_size(text);
        self.units(size.map_or(0, |(width, _)| width) * 11 / 10)
    }

    /// The largest size at which each text fits a width. `None` if that would not be legible.
    pub fn size_to_fit<'a>(
        self,
        texts: impl Iterator<Item = &'a str> + Clone,
        width: i32,
    ) -> Option<i32> {
        let fits = |&size: &i32| texts.clone().all(|it| self.width_of(it, size) <= width);
        (9..=TEXT).rev().find(fits)
    }

    /// Text in lines that fit a width.
    pub fn wrapped(self, text: &str, size: i32, width: i32) -> Vec<String> {
        let (text, mut columns) = (text.replace('\n', " "), (2 * width / size).max(4) as usize);
        loop {
            let mut lines =
                Vec::from_iter(textwrap::wrap(&text, columns).into_iter().map(String::from));
            if lines.len() > MOST_LINES {
                lines.truncate(MOST_LINES);
                lines[MOST_LINES - 1].push('…');
            }
            if columns <= 4 || lines.iter().all(|line| self.width_of(line, size) <= width) {
                return lines;
            }
            columns -= 1;
        }
    }

    /// A line through pixels of an area.
    pub fn stroke<B: DrawingBackend>(
        self,
        area: &Area<B>,
        points: Vec<Place>,
        dash: Option<Dash>,
        style: ShapeStyle,
    ) -> Drawn<B> {
        let Some(Dash { on, off }) = dash else {
            return area.draw(&PathElement::new(points, style));
        };
        let [on, off] = [on, off].map(|length| self.px(length.into()));
        area.draw(&DashedPathElement::new(points, on, off, style))
    }

    /// A dot of a key's line: a circle, a square, a triangle or a diamond, filled or hollow.
    pub fn marker<B: DrawingBackend>(self, area: &Area<B>, (x, y): Place, key: &Key) -> Drawn<B> {
        let shape = |size: i32, colour: RGBColor| {
            let corners: &[Place] = match key.marker % 4 {
                0 => return area.draw(&Circle::new((x, y), size, colour.filled())),
                1 => &[(-9, -9), (9, -9), (9, 9), (-9, 9)],
                2 => &[(0, -14), (13, 9), (-13, 9)],
                _ => &[(0, -13), (13, 0), (0, 13), (-13, 0)],
            };
            let corner = |&(right, down): &Place| (x + right * size / 10, y + down * size / 10);
            area.draw(&Polygon::new(
                Vec::from_iter(corners.iter().map(corner)),
                colour,
            ))
        };
        if key.marker < 4 {
            return shape(self.px(3), rgb(key.look.colour));
        }
        shape(self.px(4), rgb(key.look.colour))?;
        shape(self.px(2), WHITE)
    }

    /// An interval between two pixels. An end that is cut off by the chart's edge gets an
    /// arrowhead.
    pub fn bar<B: DrawingBackend>(
        self,
        area: &Area<B>,
        ends: [Place; 2],
        are_cut: [bool; 2],
        colour: RGBAColor,
    ) -> Drawn<B> {
        area.draw(&PathElement::new(ends, self.line(colour, 2)))?;
        for end in (0..2).filter(|&end| are_cut[end]) {
            let ((x, y), (other_x, other_y)) = (ends[end], ends[1 - end]);
            let [right, down] = [other_x - x, other_y - y].map(|gap| self.px(4) * gap.signum());
            let wing = |side: i32| (x + 2 * right + side * down, y + 2 * down + side * right);
            area.draw(&Polygon::new([(x, y), wing(1), wing(-1)], colour))?;
        }
        Ok(())
    }

    /// Each key's lines of text and their corner, and the height of them all.
    fn lay_out(self, keys: &[Key]) -> (Vec<(Vec<String>, Place)>, i32) {
        const SAMPLE: i32 = 58;
        let left = if self.is_narrow() { 8 } else { 70 };
        let widest = keys.iter().map(|key| self.width_of(&key.label, TEXT)).max();
        let room = self.width - left;
        let entry_width = (widest.unwrap_or(0) + SAMPLE).min(room);
        let (mut entries, mut top) = (Vec::new(), 4);
        for row in keys.chunks((room / entry_width) as usize) {
            let mut lines = 0;
            for (column, key) in (0..).zip(row) {
                let text = self.wrapped(&key.label, TEXT, room - SAMPLE + 8);
                lines = lines.max(text.len() as i32);
                entries.push((text, (left + column * entry_width, top)));
            }
            top += lines * LINE + 2;
        }
        (entries, top + 2)
    }

    pub fn legend_height(self, keys: &[Key]) -> i32 {
        self.lay_out(keys).1
    }

    /// Names the lines in rows along the bottom of `area`, and returns the rest of it.
    pub fn legend<B: DrawingBackend>(self, area: &Area<B>, keys: &[Key]) -> Drawn<B, Area<B>> {
        let (entries, height) = self.lay_out(keys);
        let (rest, strip) = area.split_vertically(area.dim_in_pixel().1 as i32 - self.px(height));
        for (key, (lines, (left, top))) in keys.iter().zip(entries) {
            let at = |right: i32, line: i32| {
                (self.px(left + right), self.px(top + LINE / 2 + line * LINE))
            };
            let style = self.line(rgb(key.look.colour), 2);
            self.stroke(&strip, vec![at(0, 0), at(38, 0)], key.look.dash, style)?;
            self.marker(&strip, at(38, 0), key)?;
            for (line, text) in (0..).zip(lines) {
                strip.draw_text(
                    &text,
                    &self.centred_text(TEXT, INK, HPos::Left),
                    at(47, line),
                )?;
            }
        }
        Ok(rest)
    }
}

/// Where a point of a chart lies in the area that the chart was made on.
pub fn pixel<B: DrawingBackend>(chart: &Chart<B>, area: &Area<B>, point: (f64, f64)) -> Place {
    let ((x, y), corner) = (chart.backend_coord(&point), area.get_base_pixel());
    (x - corner.0, y - corner.1)
}
