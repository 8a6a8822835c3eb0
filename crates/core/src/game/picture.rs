//! What a position looks like: a board, and simple shapes on it. The drawn board of a page and the
//! viewer's plain 3D scene both come from this.

use std::fmt::Write;

/// Red, green and blue.
pub type Colour = [u8; 3];

/// The usual colours of the first side's pieces, and of the second's.
pub const IVORY_AND_EBONY: [Colour; 2] = [[242, 235, 214], [33, 33, 41]];

/// A position, seen from above. Places are `[x, y]` from the board's top left corner, in any unit,
/// and later shapes lie over earlier ones.
///
/// Tiles, spots, lines, polygons and text are flat. Discs and blocks are *pieces*: in 3D they
/// stand on the board, and travel from where they were in the position before.
#[derive(Clone, PartialEq, Debug)]
pub struct Picture {
    /// The board's width and height.
    pub size: [f32; 2],
    /// The board's own colour.
    pub background: Colour,
    #[doc(hidden)]
    pub shapes: Vec<Shape>,
}

#[derive(Clone, PartialEq, Debug)]
pub struct Shape {
    pub form: Form,
    pub centre: [f32; 2],
    pub colour: Colour,
}

#[derive(Clone, PartialEq, Debug)]
pub enum Form {
    /// Its corners are counted from the shape's centre.
    Polygon {
        corners: Vec<[f32; 2]>,
    },
    Spot {
        radius: f32,
    },
    Text {
        text: String,
        height: f32,
    },
    Disc {
        radius: f32,
    },
    Block {
        size: [f32; 2],
    },
}

impl Picture {
    /// An empty board of this width and height.
    pub fn board(size: [f32; 2], background: Colour) -> Self {
        Self {
            size,
            background,
            shapes: Vec::new(),
        }
    }

    /// Lines of text, with a cell for each character.
    pub fn of_text(lines: &str) -> Self {
        const CELL_WIDTH: f32 = 0.62;
        let columns = lines.lines().map(|line| line.chars().count()).max();
        let width = CELL_WIDTH * columns.unwrap_or(0) as f32;
        let size = [width + 2.0, lines.lines().count() as f32 + 2.0];
        let [paper, ink] = IVORY_AND_EBONY;
        let mut picture = Self::board(size, paper);
        for (row, line) in lines.lines().enumerate() {
            for (column, character) in line.chars().enumerate() {
                let centre = [1.0 + CELL_WIDTH * (column as f32 + 0.5), row as f32 + 1.5];
                if !character.is_whitespace() {
                    picture.text(centre, 0.8, character, ink);
                }
            }
        }
        picture
    }

    fn add(&mut self, form: Form, centre: [f32; 2], colour: Colour) {
        self.shapes.push(Shape {
            form,
            centre,
            colour,
        });
    }

    /// A flat rectangle of this width and height.
    pub fn tile(&mut self, centre: [f32; 2], [width, height]: [f32; 2], colour: Colour) {
        let (x, y) = (width / 2.0, height / 2.0);
        let corners = vec![[-x, -y], [x, -y], [x, y], [-x, y]];
        self.add(Form::Polygon { corners }, centre, colour);
    }

    /// A flat circle.
    pub fn spot(&mut self, centre: [f32; 2], radius: f32, colour: Colour) {
        self.add(Form::Spot { radius }, centre, colour);
    }

    /// A flat shape without dents, from its corners in order.
    pub fn polygon(&mut self, corners: &[[f32; 2]], colour: Colour) {
        let corners = corners.to_vec();
        self.add(Form::Polygon { corners }, [0.0; 2], colour);
    }

    /// A straight line of this width.
    pub fn line(&mut self, from: [f32; 2], to: [f32; 2], width: f32, colour: Colour) {
        let (sin, cos) = (to[1] - from[1]).atan2(to[0] - from[0]).sin_cos();
        let beside = |[x, y]: [f32; 2], by: f32| [x - by * sin, y + by * cos];
        let half = width / 2.0;
        let edge = [(from, half), (to, half), (to, -half), (from, -half)];
        self.polygon(&edge.map(|(end, by)| beside(end, by)), colour);
    }

    /// One line of text, of this height. It lies on top of any earlier piece at its centre.
    pub fn text(&mut self, centre: [f32; 2], height: f32, text: impl ToString, colour: Colour) {
        let text = text.to_string();
        self.add(Form::Text { text, height }, centre, colour);
    }

    /// A round piece.
    pub fn disc(&mut self, centre: [f32; 2], radius: f32, colour: Colour) {
        self.add(Form::Disc { radius }, centre, colour);
    }

    /// A square-cornered piece of this width and height.
    pub fn block(&mut self, centre: [f32; 2], size: [f32; 2], colour: Colour) {
        self.add(Form::Block { size }, centre, colour);
    }

    /// A whole SVG file.
    pub fn svg(&self) -> String {
        let shapes: String = self.shapes.iter().map(|shape| self.svg_of(shape)).collect();
        format!("{}{shapes}</svg>", self.svg_opening())
    }

    /// A place or a length in an SVG, whose longer side is 1000. Small fonts are drawn badly, and
    /// whole numbers are short.
    fn svg_units(&self, length: f32) -> i32 {
        (1000.0 * length / self.size[0].max(self.size[1])).round() as i32
    }

    /// The SVG up to its first shape.
    #[doc(hidden)]
    pub fn svg_opening(&self) -> String {
        let [width, height] = self.size.map(|length| self.svg_units(length));
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height}' \
             text-anchor='middle' font-family='DejaVu Sans,Verdana,sans-serif'>\
             <rect width='{width}' height='{height}' rx='12' fill='{}'/>",
            hexadecimal(self.background)
        )
    }

    #[doc(hidden)]
    pub fn svg_of(&self, shape: &Shape) -> String {
        const PIECE: &str = "class='piece' stroke='#0008' stroke-width='2'";
        let units = |length| self.svg_units(length);
        let ([x, y], fill) = (shape.centre.map(units), hexadecimal(shape.colour));
        let circle = |radius| format!("circle cx='{x}' cy='{y}' r='{}'", units(radius));
        let element = match &shape.form {
            Form::Polygon { corners } => {
                let mut points = String::new();
                for corner in corners {
                    let [x, y] = [0, 1].map(|axis| units(shape.centre[axis] + corner[axis]));
                    write!(points, "{x},{y} ").ok();
                }
                format!("polygon points='{}'", points.trim_end())
            }
            Form::Spot { radius } => circle(*radius),
            Form::Disc { radius } => format!("{} {PIECE}", circle(*radius)),
            Form::Block { size } => {
                let [width, height] = size.map(units);
                let (x, y) = (x - width / 2, y - height / 2);
                format!("rect x='{x}' y='{y}' width='{width}' height='{height}' rx='4' {PIECE}")
            }
            Form::Text { text, height } => {
                let (y, height) = (y + units(0.36 * height), units(*height));
                let text = text.replace(|c: char| c.is_control() || c == '\u{ffff}', "\u{fffd}");
                let text = html_escape::encode_text(&text);
                return format!(
                    "<text x='{x}' y='{y}' font-size='{height}' fill='{fill}'>{text}</text>"
                );
            }
        };
        format!("<{element} fill='{fill}'/>")
    }

    /// Whether its board has a size, and every shape finite measures and a place on it.
    #[doc(hidden)]
    pub fn is_on_its_board(&self) -> bool {
        let is_inside = |[x, y]: [f32; 2]| {
            (0.0..=self.size[0]).contains(&x) && (0.0..=self.size[1]).contains(&y)
        };
        let has_size = self.size.iter().all(|&side| side.is_finite() && side > 0.0);
        let is_finite = |form: &Form| match form {
            Form::Polygon { corners } => corners.iter().flatten().all(|it| it.is_finite()),
            Form::Spot { radius } | Form::Disc { radius } => radius.is_finite(),
            Form::Text { height, .. } => height.is_finite(),
            Form::Block { size } => size.iter().all(|it| it.is_finite()),
        };
        let is_sound = |shape: &Shape| is_inside(shape.centre) && is_finite(&shape.form);
        has_size && self.shapes.iter().all(is_sound)
    }
}

/// As in CSS.
pub fn hexadecimal([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shapes_are_scaled_to_the_longer_side_and_text_stays_text() {
        let mut picture = Picture::board([4.0, 2.0], [0, 0, 255]);
        picture.disc([1.0, 1.5], 0.4, [255, 0, 16]);
        picture.line([0.0, 1.0], [4.0, 1.0], 0.2, [0; 3]);
        picture.text([2.0, 1.0], 1.0, "<b>&\u{1b}", [0; 3]);
        let svg = picture.svg();
        for wanted in [
            "viewBox='0 0 1000 500'",
            "cx='250' cy='375' r='100'",
            "#ff0010",
            "points='0,275 1000,275 1000,225 0,225'",
            ">&lt;b&gt;&amp;\u{fffd}</text>",
        ] {
            assert!(svg.contains(wanted), "no {wanted} in {svg}");
        }
        assert!(picture.is_on_its_board());
        picture.spot([f32::NAN, 1.0], 1.0, [0; 3]);
        assert!(!picture.is_on_its_board());
    }
}
