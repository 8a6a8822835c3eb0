//! Copying and pasting positions.

use egui_macroquad::egui;
use egui_macroquad::egui::{Context, Event, RichText};
use tdlab_core::Result;
use tdlab_core::error::refuse;

use super::{Shared, theme, widgets};
use crate::scene::Viewable;

/// The dialog with the position's IDs.
#[derive(Default)]
pub struct PositionDialog {
    pasted: String,
    copied: Option<&'static str>,
    problem: Option<String>,
}

fn read<G: Viewable>(game: &G, text: &str) -> Result<G::State> {
    game.read_id(text).unwrap_or_else(|| {
        let kinds: Vec<_> = game
            .ids(&game.start())
            .into_iter()
            .map(|(kind, _)| kind)
            .collect();
        refuse!("that text holds no {}", kinds.join(" or "))
    })
}

/// Outside any text field, the keys for copying and pasting act on the position.
pub fn shortcuts<G: Viewable>(context: &Context, shared: &mut Shared<G>, state: &G::State) {
    let events = context.input(|input| input.events.clone());
    for event in events
        .into_iter()
        .filter(|_| !context.wants_keyboard_input())
    {
        match event {
            Event::Copy => {
                if let Some((_, id)) = shared.game.ids(state).into_iter().next() {
                    context.copy_text(id);
                }
            }
            // A paste arrives as text that is typed all at once.
            Event::Text(text) if text.chars().count() > 1 => {
                let set_up = read(&shared.game, &text);
                shared.to_set_up = shared.report(set_up);
            }
            _ => {}
        }
    }
}

impl PositionDialog {
    /// Returns whether it stays open.
    pub fn show<G: Viewable>(
        &mut self,
        context: &Context,
        shared: &mut Shared<G>,
        state: &G::State,
    ) -> bool {
        let dialog = egui::Modal::new("position".into())
            .frame(theme::dialog())
            .show(context, |ui| {
                ui.set_width(600.0);
                let is_closed = widgets::heading(ui, "This position", Some("Close"));
                for (kind, id) in shared.game.ids(state) {
                    ui.horizontal(|ui| {
                        let name = format!(
                            "{} {kind}",
                            if self.copied == Some(kind) {
                                "Copied"
                            } else {
                                "Copy"
                            }
                        );
                        if ui
                            .add_sized([130.0, 26.0], egui::Button::new(name))
                            .clicked()
                        {
                            context.copy_text(id.clone());
                            self.copied = Some(kind);
                        }
                        ui.add(egui::Label::new(RichText::new(id).size(13.0)).truncate());
                    });
                }
                theme::section(ui, "Or paste another, to play on from it");
                if let Some(text) =
                    widgets::path_field(ui, &mut self.pasted, "an ID of either kind", "Set up")
                {
                    match read(&shared.game, &text) {
                        Ok(set_up) => shared.to_set_up = Some(set_up),
                        Err(error) => self.problem = Some(error.to_string()),
                    }
                }
                if let Some(problem) = &self.problem {
                    ui.colored_label(theme::TROUBLE, problem);
                }
                is_closed
            });
        !(dialog.inner || dialog.should_close() || shared.to_set_up.is_some())
    }
}
