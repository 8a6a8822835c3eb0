//! Whose turn it is, and the list of turns.

use egui_macroquad::egui::{Align, Color32, Layout, RichText, ScrollArea, Ui, pos2};
use tdlab_core::game::Side;

use super::theme;
use super::widgets::{self, Cell, ROW_HEIGHT};
use crate::library::clock;
use crate::state::{Offer, Playhead, Standings};

/// Any series' score, and both players with their standing and any clocks. The active one is lit.
pub fn players(ui: &mut Ui, standings: Standings, titles: &[String; 2], seconds: Option<[f64; 2]>) {
    if let Some(score) = &standings.score {
        theme::line(ui, RichText::new(score).strong());
    }
    for (at, side) in Side::BOTH.into_iter().enumerate() {
        ui.horizontal(|ui| {
            widgets::side_dot(ui, side);
            let is_lit = standings.active == Some(side);
            let colour = if is_lit { theme::ACCENT } else { theme::TEXT };
            ui.colored_label(colour, standings.sides[at]);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if let Some(seconds) = seconds {
                    ui.colored_label(theme::FAINT, clock(seconds[at]));
                }
                ui.label(&standings.texts[at]);
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    theme::line(ui, theme::faint(&titles[at]))
                });
            });
        });
    }
}

/// A turn has a row for its move, and before that one for any offer.
pub enum RowKind {
    Move,
    Offer,
}

/// Gives the colour of a turn's row.
pub type Ink<'a> = &'a dyn Fn(usize, RowKind) -> Color32;

/// The turns and the offers between them, scrolled to follow the turn in view. Returns the one
/// clicked.
pub fn list(
    ui: &mut Ui,
    head: &Playhead,
    caption: &dyn Fn(usize) -> String,
    offers: &[Offer],
    ink: Ink,
) -> Option<usize> {
    let mut rows: Vec<(usize, Option<&Offer>)> =
        offers.iter().map(|it| (it.turn, Some(it))).collect();
    rows.extend((1..=head.turns()).map(|turn| (turn, None)));
    rows.sort_by_key(|&(turn, _)| turn);
    let (current, id) = (head.current_turn(), ui.id().with("followed turn"));
    let height = ui.available_height();
    let mut area = ScrollArea::vertical().auto_shrink(false);
    if ui.data_mut(|data| data.get_temp(id)) != Some((current, height)) {
        ui.data_mut(|data| data.insert_temp(id, (current, height)));
        let furthest = (rows.len() as f32 * ROW_HEIGHT - height).max(0.0);
        let shown = rows.partition_point(|&(turn, _)| turn <= current);
        let top_row = shown as f32 - (height / ROW_HEIGHT / 2.0).ceil();
        area = area.vertical_scroll_offset((top_row * ROW_HEIGHT).clamp(0.0, furthest));
    }
    let mut clicked = None;
    ui.spacing_mut().item_spacing.y = 0.0;
    area.show_rows(ui, ROW_HEIGHT, rows.len(), |ui, shown| {
        for &(turn, offer) in &rows[shown] {
            let (number, side, text) = match offer {
                Some(offer) => (String::new(), offer.side, offer.caption.clone()),
                None => (turn.to_string(), head.decision(turn).1, caption(turn)),
            };
            let number = Cell::new(number, theme::FAINT, [0.015, 0.11]);
            let kind = offer.map_or(RowKind::Move, |_| RowKind::Offer);
            let text = Cell::new(text, ink(turn, kind), [0.18, 1.0]);
            let row = widgets::row(ui, turn == current && offer.is_none(), &[number, text]);
            let x = row.rect.left() + 0.135 * row.rect.width();
            widgets::paint_side(ui, side, pos2(x, row.rect.center().y), 4.5);
            clicked = clicked.or(row.clicked().then_some(turn));
        }
    });
    clicked
}
