//! What is drawn flat over the board: an announcement, and moves as arrows.

use egui_macroquad::egui;
use egui_macroquad::egui::epaint::QuadraticBezierShape;
use egui_macroquad::egui::{Align2, Color32, Context, Painter, Pos2, Rect, Shape, Stroke};

use super::theme;

const OUTLINE: Color32 = Color32::from_rgb(10, 12, 16);
/// How far an arrow bows, as a share of its length. Rivals bow opposite ways, so that neither hides
/// the other.
const BOW: f32 = 0.14;

pub struct Overlay<M> {
    pub announcement: Option<String>,
    /// One or two moves from the position on the board.
    pub arrows: Vec<M>,
    pub colours: [Color32; 2],
}

impl<M> From<Option<String>> for Overlay<M> {
    fn from(announcement: Option<String>) -> Self {
        Self {
            announcement,
            arrows: Vec::new(),
            colours: theme::RIVALS,
        }
    }
}

pub fn announce(context: &Context, board: Rect, text: &str) {
    let area = egui::Area::new("announcement".into())
        .pivot(Align2::CENTER_TOP)
        .interactable(false)
        .fade_in(false);
    area.fixed_pos(board.center_top() + egui::vec2(0.0, 12.0))
        .show(context, |ui| theme::banner(ui, text));
}

/// Buttons over the board, for a choice that clicks on it cannot make. Returns the one clicked.
pub fn ask(context: &Context, answers: Vec<String>) -> Option<usize> {
    let mut clicked = None;
    let buttons = |ui: &mut egui::Ui| {
        for (at, name) in answers.into_iter().enumerate() {
            if ui.button(egui::RichText::new(name).size(19.0)).clicked() {
                clicked = Some(at);
            }
        }
    };
    let room = context.available_rect();
    let foot = room.center_bottom() - egui::vec2(0.0, 12.0);
    let area = egui::Area::new("question".into()).pivot(Align2::CENTER_BOTTOM);
    area.fade_in(false).fixed_pos(foot).show(context, |ui| {
        // However many moves there are, most of the board stays in view.
        ui.set_max_size(egui::vec2(room.width() - 40.0, room.height() / 3.0));
        theme::dialog().show(ui, |ui| {
            egui::ScrollArea::vertical().show(ui, |ui| ui.horizontal_wrapped(buttons))
        })
    });
    clicked
}

/// An arrow for the first or the second rival or, if it has no length, a ring. `piece` is about a
/// piece's width.
pub fn arrow(painter: &Painter, rival: usize, colour: Color32, [from, to]: [Pos2; 2], piece: f32) {
    let width = (0.13 * piece).max(2.5);
    let outline = Stroke::new(width + 3.0, OUTLINE);
    let strokes = [outline, Stroke::new(width, colour)];
    if from.distance(to) < 1.0 {
        for stroke in strokes {
            painter.circle_stroke(to, 0.45 * piece - stroke.width / 2.0, stroke);
        }
        return;
    }
    let bow = if rival == 0 { BOW } else { -BOW };
    let control = from.lerp(to, 0.5) + bow * (to - from).rot90();
    let head = (3.4 * width).min(0.6 * from.distance(to)) * (to - control).normalized();
    let neck = to - head;
    for stroke in strokes {
        painter.circle_filled(from, stroke.width / 2.0 + 0.35 * width, stroke.color);
        let points = [from, control, neck + 0.2 * head];
        let shaft =
            QuadraticBezierShape::from_points_stroke(points, false, Color32::TRANSPARENT, stroke);
        painter.add(shaft);
        let corners = vec![to, neck - 0.5 * head.rot90(), neck + 0.5 * head.rot90()];
        let edge = Stroke::new(stroke.width - width, OUTLINE);
        painter.add(Shape::convex_polygon(corners, stroke.color, edge));
    }
}
