//! The dialog for a game's names, event, place and date.

use egui_macroquad::egui;
use egui_macroquad::egui::{Context, Key};
use tdlab_core::game::Details;

use super::theme;

const LONGEST: usize = 200;

/// Shows the dialog while `editing` holds something. Gives the details once they are accepted.
pub fn edit(context: &Context, editing: &mut Option<Details>, sides: [&str; 2]) -> Option<Details> {
    let Details {
        players: [first, second],
        event,
        place,
        date,
    } = editing.as_mut()?;
    let dialog = egui::Modal::new("details".into())
        .frame(theme::dialog())
        .show(context, |ui| {
            ui.heading("Game details");
            egui::Grid::new("fields")
                .spacing([12.0, 8.0])
                .show(ui, |ui| {
                    for (name, text) in [
                        (sides[0], first),
                        (sides[1], second),
                        ("Event", event),
                        ("Place", place),
                        ("Date", date),
                    ] {
                        ui.label(name);
                        let hint = if name == "Date" { "YYYY-MM-DD" } else { "" };
                        ui.add_sized(
                            [280.0, 26.0],
                            egui::TextEdit::singleline(text)
                                .hint_text(hint)
                                .char_limit(LONGEST)
                                .margin(5),
                        );
                        ui.end_row();
                    }
                });
            ui.add_space(6.0);
            ui.horizontal(|ui| ["OK", "Cancel"].map(|name| theme::action(ui, name, true, None)))
                .inner
        });
    let is_accepted = dialog.inner[0] || context.input(|input| input.key_pressed(Key::Enter));
    editing
        .take_if(|_| is_accepted || dialog.inner[1] || dialog.should_close())
        .filter(|_| is_accepted)
}
