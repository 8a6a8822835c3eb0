//! A small line graph that can also be dragged like a slider.

use std::ops::Range;

use egui_macroquad::egui::{
    Align2, Color32, FontId, Pos2, Rect, Sense, Shape, Stroke, Ui, lerp, pos2, remap, remap_clamp,
    vec2,
};

use super::theme;

const LABEL_ROOM: f32 = 58.0;

pub struct Line<'a> {
    pub points: &'a [(f64, f64)],
    pub colour: Color32,
}

impl<'a> Line<'a> {
    pub fn plain(points: &'a [(f64, f64)]) -> Self {
        let colour = theme::ACCENT;
        Self { points, colour }
    }
}

pub struct Graph<'a> {
    pub lines: &'a [Line<'a>],
    pub x: Range<f64>,
    pub y: Range<f64>,
    pub y_label: &'a dyn Fn(f64) -> String,
    /// Places along the first line that get a dot.
    pub stops: &'a [f64],
    /// Places that get a mark along the bottom.
    pub ticks: &'a [f64],
    pub cursor: Option<f64>,
    pub height: f32,
}

/// A range for a learning curve. The untrained start is left below it, or it would flatten the
/// rest.
pub fn curve_range(points: &[(f64, f64)]) -> Range<f64> {
    let trained = &points[usize::from(points.len() > 3)..];
    let heights = || trained.iter().map(|point| point.1);
    let low = heights().reduce(f64::min).unwrap_or(0.0);
    let high = heights().reduce(f64::max).unwrap_or(1.0);
    low..high.max(low + 0.01)
}

impl Graph<'_> {
    /// Returns the x under the pointer while it is pressed.
    pub fn show(&self, ui: &mut Ui) -> Option<f64> {
        let size = vec2(ui.available_width(), self.height);
        let (outer, response) = ui.allocate_exact_size(size, Sense::CLICK | Sense::DRAG);
        let (painter, font) = (ui.painter_at(outer), FontId::proportional(10.5));
        painter.rect_filled(outer, 5, theme::WELL);
        let inner = Rect::from_min_max(
            outer.min + vec2(LABEL_ROOM, 10.0),
            outer.max - vec2(12.0, 10.0),
        );
        let xs = self.x.start..=self.x.end.max(self.x.start + 1.0);
        let place = |x: f64, y: f64| {
            let across = remap(x, xs.clone(), 0.0..=1.0);
            let up = remap(y, self.y.start..=self.y.end, 0.0..=1.0);
            // Anything below the range sits on the very edge, where it can still be seen and
            // picked.
            pos2(
                lerp(inner.x_range(), across as f32),
                lerp(inner.bottom_up_range(), up as f32).min(outer.bottom()),
            )
        };
        for level in [self.y.start, self.y.start.midpoint(self.y.end), self.y.end] {
            let left = place(self.x.start, level);
            painter.hline(inner.x_range(), left.y, Stroke::new(1.0, theme::RAISED));
            let (end, text) = (left - vec2(7.0, 0.0), (self.y_label)(level));
            painter.text(end, Align2::RIGHT_CENTER, text, font.clone(), theme::FAINT);
        }
        let across = |x: f64| place(x, self.y.start).x;
        for &x in self.ticks {
            let bottom = outer.bottom() - 6.0..=outer.bottom();
            painter.vline(across(x), bottom, Stroke::new(1.5, theme::FAINT));
        }
        if let Some(x) = self.cursor {
            painter.vline(across(x), outer.y_range(), Stroke::new(1.0, theme::TEXT));
        }
        for (number, &Line { points, colour }) in self.lines.iter().enumerate() {
            let line: Vec<Pos2> = points.iter().map(|&(x, y)| place(x, y)).collect();
            painter.add(Shape::line(line, Stroke::new(1.8, colour)));
            let on_line = |x: f64| Some(place(x, points.iter().find(|point| point.0 >= x)?.1));
            let stops = if number == 0 { self.stops } else { &[] };
            for at in stops.iter().filter_map(|&x| on_line(x)) {
                painter.circle_filled(at, 3.0, colour);
            }
            if let Some(at) = self.cursor.and_then(on_line) {
                painter.circle(at, 4.5, colour, Stroke::new(1.5, theme::TEXT));
            }
        }
        let pointer = response.interact_pointer_pos()?;
        let share = remap_clamp(pointer.x, inner.x_range(), 0.0..=1.0);
        Some(lerp(xs, f64::from(share)))
    }
}
