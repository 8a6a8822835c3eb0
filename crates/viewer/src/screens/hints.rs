//! Advice on the Play screen.

use egui_macroquad::egui::Ui;

use super::choices::{self, Row};
use super::{theme, widgets};
use crate::scene::{Entry, Prospects, Viewable};
use crate::state::{Advice, LiveGame};

const HINTS: usize = 4;

/// Returns the moves to draw on the board: the best, and any other that the pointer is on.
pub fn show<G: Viewable>(ui: &mut Ui, live: &mut LiveGame<G>) -> Vec<G::Move> {
    let (Some(hint), Some(mover)) = (&live.hint, live.game.turn(live.state()).side()) else {
        return Vec::new();
    };
    let ranked = match &hint.advice {
        Advice::Moves(ranked) => ranked,
        Advice::Offer(advice) => {
            prospects(ui, advice);
            return Vec::new();
        }
    };
    let title = format!("Click one to play it. Advice from {}", hint.advisor);
    theme::section(ui, &title);
    let (mut arrows, mut rows) = (vec![ranked[0].mv], Vec::new());
    for (rank, choice) in (1..=HINTS).zip(ranked) {
        rows.push(Row::new(rank, choice, None, &arrows));
    }
    if let Some(pointed) = choices::show(ui, &rows, mover) {
        let mv = ranked[pointed.at].mv;
        arrows.extend((pointed.at > 0).then_some(mv));
        if pointed.is_clicked {
            live.play(mv);
        }
    }
    match &live.entry {
        // Once a piece has moved, the arrows would start from the wrong places.
        Some(entry) if !(G::Entry::WAITS_FOR_DONE && entry.can_undo()) => arrows,
        _ => Vec::new(),
    }
}

fn prospects(ui: &mut Ui, prospects: &Prospects) {
    if prospects.rows.is_empty() {
        ui.label(&prospects.title);
        return;
    }
    theme::section(ui, &prospects.title);
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for row in &prospects.rows {
            let points = widgets::signed(row.points);
            widgets::name_and_value(ui, row.name, points, theme::TEXT, row.is_right);
        }
    });
}
