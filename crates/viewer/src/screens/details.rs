//! The dialog for a game's names, event, place and date.

use egui_macroquad::egui::{Context, Grid, Key, TextEdit};
use tdlab_core::game::Details;

use super::theme;

const LONGEST: usize = 200;

/// Shows the dialog while `editing` holds something. Gives the details once they are accepted.
pub fn edit(context: &Context, editing: &mut Option<Details>, sides: [&str; 2]) -> Option<Details> {
    let details = editing.as_mut()?;
    let [first, second] = &mut details.players;
    let fields = [
        (sides[0], first),
        (sides[1], second),
        ("Event", &mut details.event),
        ("Place", &mut details.place),
        ("Date", &mut details.date),
    ];
    let dialog = theme::modal("details").show(context, |ui| {
        ui.heading("Game details");
        Grid::new("fields").spacing([12.0, 8.0]).show(ui, |ui| {
            for (name, text) in fields {
                ui.label(name);
                let hint = if name == "Date" { "YYYY-MM-DD" } else { "" };
                let field = TextEdit::singleline(text).hint_text(hint);
                ui.add_sized([280.0, 26.0], field.char_limit(LONGEST).margin(5));
                ui.end_row();
            }
        });
        ui.add_space(6.0);
        ui.horizontal(|ui| (theme::button(ui, "OK"), theme::button(ui, "Cancel")))
    });
    let (is_accepted, is_cancelled) = dialog.inner.inner;
    if is_accepted || context.input(|input| input.key_pressed(Key::Enter)) {
        return editing.take();
    }
    if is_cancelled || dialog.should_close() {
        *editing = None;
    }
    None
}
