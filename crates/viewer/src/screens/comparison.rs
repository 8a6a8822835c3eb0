//! What the Replay screen shows of two networks that play each other.

use egui_macroquad::egui::{Color32, Slider, Ui};
use tdlab_report::thousands;

use super::{theme, widgets};
use crate::state::{Comparison, Contender, RunCursor};

/// Returns whether either has gone to another checkpoint.
pub fn contenders(
    ui: &mut Ui,
    contenders: &mut [Contender; 2],
    titles: &[String; 2],
    colours: [Color32; 2],
) -> bool {
    let mut has_changed = false;
    for (at, contender) in contenders.iter_mut().enumerate() {
        ui.horizontal(|ui| {
            widgets::swatch(ui, colours[at]);
            theme::line(ui, &titles[at]);
        });
        if let Some(cursor) = contender.cursor() {
            has_changed |= ui.horizontal(|ui| checkpoint_slider(ui, cursor)).inner;
        }
    }
    has_changed
}

fn checkpoint_slider(ui: &mut Ui, cursor: &mut RunCursor) -> bool {
    let (mut place, last) = (cursor.place(), cursor.entry.checkpoints.len() - 1);
    ui.spacing_mut().slider_width = 70.0;
    let mut is_moved = false;
    if last > 0 {
        let slider = Slider::new(&mut place, 0..=last).show_value(false);
        is_moved = ui.add(slider).changed();
    }
    let score = cursor.score().map(|score| cursor.entry.describe(score));
    let score = score.unwrap_or("not measured".into());
    let games = thousands(cursor.games);
    theme::line(ui, theme::faint(format!("{games} games, {score}")));
    is_moved && cursor.go_to(place)
}

/// Both moves of a turn with what the judge makes of them, and the sums for the game.
pub fn verdict(
    ui: &mut Ui,
    comparison: &Comparison,
    turn: usize,
    judge: &String,
    colours: [Color32; 2],
) {
    let colours = colours.map(theme::legible);
    let (all, count) = (&comparison.disagreements, comparison.disagreements.len());
    let title = match all.iter().position(|each| each.turn == turn) {
        Some(at) => format!("Disagreement {} of {count}, as {judge} judges it", at + 1),
        None if turn > 0 => "They agree on this turn".into(),
        None => String::new(),
    };
    theme::line(ui, theme::faint(title));
    widgets::room_for_rows(ui, 3.0, &mut |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let Some(disagreement) = comparison.at(turn) else {
            return;
        };
        for (mv, colour) in disagreement.moves.iter().zip(colours) {
            let grade = if mv.loss > 0.0 {
                format!("loses {:.3}", mv.loss)
            } else {
                "best".into()
            };
            widgets::name_and_value(ui, &mv.text, grade, colour, false);
        }
        if let Some(text) = &disagreement.better {
            widgets::name_and_value(ui, text, "best".into(), theme::FAINT, false);
        }
    });
    ui.horizontal(|ui| {
        theme::note(ui, &format!("Lost in this game's {count} disagreements:"));
        for (loss, colour) in comparison.losses().into_iter().zip(colours) {
            ui.label(theme::faint(format!("{loss:.3}")).color(colour));
        }
    });
    if comparison.titles.contains(judge) {
        theme::note(ui, "The judge is one of the two, and never faults itself.");
    }
}
