//! Copying and pasting positions.

use egui_macroquad::egui::{Button, Context, Event, RichText};
use tdlab_core::Result;

use super::{Shared, theme, widgets};

/// The position on the board.
pub trait Pasteboard {
    /// Each with the name of its kind.
    fn ids(&self) -> Vec<(&'static str, String)>;
    /// Sets up the position that the text names, to play on from it.
    fn paste(&mut self, text: &str) -> Result<()>;
    fn shared(&mut self) -> &mut Shared;
}

/// Outside any text field, the keys for copying and pasting act on the position.
pub fn shortcuts(context: &Context, board: &mut dyn Pasteboard) {
    if context.wants_keyboard_input() {
        return;
    }
    for event in context.input(|input| input.events.clone()) {
        match event {
            Event::Copy => {
                if let Some((_, id)) = board.ids().into_iter().next() {
                    context.copy_text(id);
                }
            }
            // A paste arrives as text that is typed all at once.
            Event::Text(text) if text.chars().count() > 1 => {
                let pasted = board.paste(&text);
                board.shared().report(pasted);
            }
            _ => {}
        }
    }
}

/// The dialog with the position's IDs.
#[derive(Default)]
pub struct PositionDialog {
    pasted: String,
    copied: Option<&'static str>,
    problem: Option<String>,
}

impl PositionDialog {
    /// Returns whether it has been closed.
    pub fn show(&mut self, context: &Context, board: &mut dyn Pasteboard) -> bool {
        let dialog = theme::modal("position").show(context, |ui| {
            ui.set_width(600.0);
            let is_closed = widgets::heading(ui, "This position", Some("Close"));
            for (kind, id) in board.ids() {
                ui.horizontal(|ui| {
                    let is_copied = self.copied == Some(kind);
                    let verb = if is_copied { "Copied" } else { "Copy" };
                    let button = Button::new(format!("{verb} {kind}"));
                    if ui.add_sized([130.0, 26.0], button).clicked() {
                        context.copy_text(id.clone());
                        self.copied = Some(kind);
                    }
                    theme::line(ui, RichText::new(id).size(13.0));
                });
            }
            theme::section(ui, "Or paste another, to play on from it");
            let text = widgets::path_field(ui, &mut self.pasted, "an ID of either kind", "Set up");
            if let Some(Err(error)) = text.map(|text| board.paste(&text)) {
                self.problem = Some(error.to_string());
            }
            if let Some(problem) = &self.problem {
                ui.colored_label(theme::TROUBLE, problem);
            }
            is_closed
        });
        dialog.inner || dialog.should_close()
    }
}
