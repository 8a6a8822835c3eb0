//! Advice on the Play screen.

use egui_macroquad::egui::Ui;
use tdlab_games::backgammon::cube::Equities;

use super::widgets::Cell;
use super::{theme, widgets};
use crate::scene::{Entry, Viewable};
use crate::state::{Advice, LiveGame};

const HINTS: usize = 4;

/// Returns the moves to draw on the board: the best, and any other that the pointer is on.
pub fn show<G: Viewable>(ui: &mut Ui, game: &G, live: &mut LiveGame<G>) -> Vec<G::Move> {
    let (Some(hint), Some(mover)) = (&live.hint, game.turn(live.timeline.last_state()).side())
    else {
        return Vec::new();
    };
    let choices = match &hint.advice {
        Advice::Moves(choices) => choices,
        Advice::Cube(equities) => {
            cube(ui, &hint.advisor, *equities);
            return Vec::new();
        }
    };
    theme::section(
        ui,
        &format!("Click one to play it. Advice from {}", hint.advisor),
    );
    let mut arrows = vec![choices[0].mv];
    let pointed = widgets::choices(
        ui,
        (1..).zip(choices.iter().take(HINTS)),
        mover,
        None,
        &arrows,
    );
    arrows.extend(
        pointed
            .iter()
            .map(|pointed| pointed.mv)
            .filter(|&mv| mv != choices[0].mv),
    );
    if let Some(pointed) = pointed.filter(|pointed| pointed.is_clicked) {
        live.play(pointed.mv);
    }
    // Once a checker has moved, the arrows would start from the wrong places.
    let is_untouched = live
        .entry
        .as_ref()
        .is_some_and(|entry| !(G::Entry::WAITS_FOR_DONE && entry.can_undo()));
    if is_untouched { arrows } else { Vec::new() }
}

fn cube(ui: &mut Ui, advisor: &str, equities: Option<Equities>) {
    let Some(
        equities @ Equities {
            no_double,
            taken,
            passed,
        },
    ) = equities
    else {
        ui.label(format!(
            "{advisor} cannot judge the cube: that takes a network that knows about gammons."
        ));
        return;
    };
    let action = if equities.should_double() {
        "double"
    } else {
        "not double"
    };
    theme::section(ui, &format!("{advisor} would {action}. Your equities:"));
    let doubles = equities.should_double();
    let rows = [
        ("No double", no_double, !doubles),
        ("Double, take", taken, doubles && taken <= passed),
        ("Double, pass", passed, doubles && passed < taken),
    ];
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (name, equity, is_right) in rows {
            let cells = [
                Cell::left(name.into(), theme::TEXT, [0.015, 0.7]),
                Cell::right(widgets::signed(equity), theme::TEXT, [0.7, 0.99]),
            ];
            widgets::row(ui, is_right, &cells);
        }
    });
}
