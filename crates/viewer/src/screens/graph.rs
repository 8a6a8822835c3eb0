//! A line graph that can also be dragged like a slider.

use std::ops::Range;

use egui_macroquad::egui::{
    Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Sense, Shape, Stroke, Ui, pos2, remap, vec2,
};
use tdlab_report::{Look, round_ticks};

use super::theme;

/// For the ticks' labels: beside the graph, and below it.
const ROOM: [f32; 2] = [46.0, 20.0];

#[derive(Default)]
pub struct Line {
    pub points: Vec<(f64, f64)>,
    /// Places along it, each with a low and a high end.
    pub band: Vec<(f64, [f64; 2])>,
    pub colour: Color32,
    /// The length of a dash, and of the gap after it.
    pub dash: Option<[f32; 2]>,
    pub width: f32,
}

impl Line {
    pub fn plain(points: Vec<(f64, f64)>, colour: Color32) -> Self {
        Self {
            points,
            colour,
            width: 1.8,
            ..Self::default()
        }
    }

    pub fn looking(points: Vec<(f64, f64)>, look: Look) -> Self {
        Self {
            dash: look.dash.map(|dash| [dash.on.into(), dash.off.into()]),
            ..Self::plain(points, theme::colour(look.colour))
        }
    }

    /// Through places on the screen.
    pub fn paint(&self, painter: &Painter, places: Vec<Pos2>) {
        let stroke = Stroke::new(self.width, self.colour);
        match (self.dash, &places[..]) {
            (_, &[only]) => drop(painter.circle_filled(only, 1.5 * self.width, self.colour)),
            (Some([on, off]), _) => painter.extend(Shape::dashed_line(&places, stroke, on, off)),
            (None, _) => drop(painter.add(Shape::line(places, stroke))),
        }
    }

    fn paint_band(&self, painter: &Painter, place: &dyn Fn(f64, f64) -> Pos2) {
        let mut strip = Mesh::default();
        for &(x, ends) in &self.band {
            for y in ends {
                strip.colored_vertex(place(x, y), self.colour.gamma_multiply(0.2));
            }
        }
        for corner in 2..strip.vertices.len() as u32 {
            strip.add_triangle(corner - 2, corner - 1, corner);
        }
        painter.add(strip);
    }
}

pub struct Graph<'a> {
    pub lines: &'a [Line],
    /// Where the horizontal axis ends. It starts at 0.
    pub length: f64,
    pub heights: Range<f64>,
    pub are_shares: bool,
    /// Places that get a mark along the bottom.
    pub marks: &'a [f64],
    pub cursors: &'a [f64],
    pub height: f32,
}

impl Graph<'_> {
    /// Returns the x under the pointer while it is pressed.
    pub fn show(&self, ui: &mut Ui) -> Option<f64> {
        let size = vec2(ui.available_width(), self.height);
        let (outer, response) = ui.allocate_exact_size(size, Sense::CLICK | Sense::DRAG);
        let inner = Rect::from_min_max(
            outer.min + vec2(ROOM[0], 9.0),
            outer.max - vec2(16.0, ROOM[1]),
        );
        let (length, heights) = (self.length.max(1.0), &self.heights);
        let place = |x: f64, y: f64| {
            let up = remap(y, heights.start..=heights.end, 0.0..=1.0) as f32;
            inner.lerp_inside(vec2((x / length) as f32, 1.0 - up))
        };
        ui.painter().rect_filled(outer, 5, theme::WELL);
        self.paint_axes(&ui.painter_at(outer), inner, &place);

        // What lies beyond the axes is cut off, and never drawn at a false height.
        let painter = ui.painter_at(inner.expand2(vec2(6.0, 1.0)));
        for line in self.lines {
            line.paint_band(&painter, &place);
        }
        for line in self.lines {
            line.paint(
                &painter,
                line.points.iter().map(|&(x, y)| place(x, y)).collect(),
            );
        }
        for &x in self.cursors {
            painter.vline(
                place(x, 0.0).x,
                inner.y_range(),
                Stroke::new(1.0, theme::TEXT),
            );
        }
        let pointer = response.interact_pointer_pos()?;
        let share = (pointer.x - inner.left()) / inner.width();
        Some(length * f64::from(share.clamp(0.0, 1.0)))
    }

    fn paint_axes(&self, painter: &Painter, inner: Rect, place: &dyn Fn(f64, f64) -> Pos2) {
        let write = |at, align, text| {
            painter.text(at, align, text, FontId::proportional(11.0), theme::FAINT)
        };
        let rule = Stroke::new(1.0, theme::RAISED);
        let most = (inner.height() / 24.0).max(4.0) as usize;
        for (y, text) in round_ticks(&self.heights, most, self.are_shares) {
            let left = place(0.0, y);
            painter.hline(inner.x_range(), left.y, rule);
            write(left - vec2(7.0, 0.0), Align2::RIGHT_CENTER, text);
        }
        let most = (inner.width() / 55.0).clamp(4.0, self.length.max(4.0) as f32) as usize;
        for (x, text) in round_ticks(&(0.0..self.length.max(1.0)), most, false) {
            let x = place(x, 0.0).x;
            painter.vline(x, inner.y_range(), rule);
            write(pos2(x, inner.bottom() + 6.0), Align2::CENTER_TOP, text);
        }
        for &x in self.marks {
            let span = inner.bottom() - 3.0..=inner.bottom() + 4.0;
            painter.vline(place(x, 0.0).x, span, Stroke::new(2.0, theme::ACCENT));
        }
    }
}
