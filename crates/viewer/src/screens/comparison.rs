//! The panel for two networks that play each other.

use egui_macroquad::egui;
use egui_macroquad::egui::{Key, Ui};
use tdlab_report::thousands;

use super::widgets::Cell;
use super::{Shared, theme, widgets};
use crate::scene::Viewable;
use crate::state::{Comparison, Contender, Reel, Replay, RunCursor, Showing};

pub fn panel<G: Viewable>(ui: &mut Ui, replay: &mut Replay<G>, shared: &Shared<G>) {
    let (Showing::Pair { contenders, .. }, Some(comparison)) =
        (&mut replay.showing, &replay.reel.comparison)
    else {
        return;
    };
    let mut has_changed = false;
    for (at, contender) in contenders.iter_mut().enumerate() {
        ui.horizontal(|ui| {
            widgets::swatch(ui, theme::RIVALS[at]);
            ui.add(egui::Label::new(&comparison.titles[at]).truncate());
        });
        has_changed |=
            Contender::cursor(contender).is_some_and(|cursor| checkpoint_slider(ui, cursor));
    }
    if has_changed {
        replay.reload();
    }
    ui.separator();
    buttons(ui, replay);
    let reel = &mut replay.reel;
    super::replay::players(ui, &shared.game, reel);
    ui.separator();
    if let Some(comparison) = &reel.comparison {
        verdict(ui, reel, comparison);
    }
    ui.separator();
    let colour_of = |turn| {
        if reel.is_notable(turn) {
            theme::ACCENT
        } else {
            theme::TEXT
        }
    };
    if let Some(turn) = widgets::move_list(ui, &reel.timeline, colour_of) {
        reel.go_to(turn);
    }
}

/// Returns whether it has gone to another checkpoint.
fn checkpoint_slider(ui: &mut Ui, cursor: &mut RunCursor) -> bool {
    let (mut place, last) = (cursor.place(), cursor.entry.checkpoints.len() - 1);
    ui.horizontal(|ui| {
        ui.spacing_mut().slider_width = 70.0;
        let is_moved = last > 0
            && ui
                .add(egui::Slider::new(&mut place, 0..=last).show_value(false))
                .changed();
        let score = cursor
            .score()
            .map_or("not measured".into(), |score| cursor.entry.describe(score));
        ui.add(
            egui::Label::new(theme::faint(format!(
                "{} games, {score}",
                thousands(cursor.games)
            )))
            .truncate(),
        );
        is_moved && cursor.go_to(place)
    })
    .inner
}

fn buttons<G: Viewable>(ui: &mut Ui, replay: &mut Replay<G>) {
    ui.horizontal(|ui| {
        ui.spacing_mut().button_padding.x = 7.0;
        let do_disagree = !replay.reel.notable_turns().is_empty();
        if theme::action(ui, "◀", do_disagree, Some(Key::S)) {
            replay.reel.previous_notable();
        }
        if theme::action(ui, "Next disagreement", do_disagree, Some(Key::D)) {
            replay.reel.next_notable();
        }
        if theme::action(ui, "Next game", true, Some(Key::N)) {
            replay.next_game();
        }
    });
}

/// Both moves of the turn in view with what the judge makes of them, and the sums for the game.
fn verdict<G: Viewable>(ui: &mut Ui, reel: &Reel<G>, comparison: &Comparison<G::Move>) {
    let (turn, count) = (reel.timeline.current_turn(), comparison.disagreements.len());
    let number = comparison
        .disagreements
        .iter()
        .position(|each| each.turn == turn);
    let title = match number {
        Some(at) => format!(
            "Disagreement {} of {count}, as {} judges it",
            at + 1,
            reel.advisor
        ),
        None if turn > 0 => "They agree on this turn".into(),
        None => String::new(),
    };
    ui.add(egui::Label::new(theme::faint(title)).truncate());
    ui.allocate_ui(
        egui::vec2(ui.available_width(), 3.0 * widgets::ROW_HEIGHT),
        |ui| {
            ui.set_min_height(3.0 * widgets::ROW_HEIGHT);
            ui.spacing_mut().item_spacing.y = 0.0;
            let Some(disagreement) = comparison.at(turn) else {
                return;
            };
            let graded = disagreement
                .moves
                .iter()
                .zip(theme::RIVALS)
                .map(|(mv, colour)| (&mv.text, mv.loss, colour));
            for (text, loss, colour) in graded.chain(
                disagreement
                    .better
                    .iter()
                    .map(|text| (text, 0.0, theme::FAINT)),
            ) {
                let grade = if loss > 0.0 {
                    format!("loses {loss:.3}")
                } else {
                    "best".into()
                };
                let cells = [
                    Cell::left(text.clone(), colour, [0.015, 0.7]),
                    Cell::right(grade, colour, [0.7, 0.99]),
                ];
                widgets::row(ui, false, &cells);
            }
        },
    );
    ui.horizontal(|ui| {
        ui.label(theme::faint(format!(
            "Lost in this game's {count} disagreements:"
        )));
        for (loss, colour) in comparison.losses().into_iter().zip(theme::RIVALS) {
            ui.label(theme::faint(format!("{loss:.3}")).color(colour));
        }
    });
    if comparison.titles.contains(&reel.advisor) {
        ui.label(theme::faint(
            "The judge is one of the two, and never faults itself.",
        ));
    }
}
