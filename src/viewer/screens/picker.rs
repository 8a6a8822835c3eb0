//! Choosing something to replay.

use std::path::Path;

use egui_macroquad::egui::{self, Ui};

use super::{Shared, theme, widgets};
use crate::viewer::scene::Viewable;
use crate::viewer::state::Showing;

#[derive(Default)]
pub struct Picker {
    path: String,
}

impl Picker {
    pub fn show<G: Viewable>(&mut self, ui: &mut Ui, shared: &mut Shared<G>) {
        theme::section(ui, "A checkpoint, a folder of runs or a game file");
        if let Some(path) = widgets::path_field(ui, &mut self.path, "path", "Open") {
            let located = Showing::locate(Path::new(&path), G::NAME, shared.next_seed());
            if let Some((showing, mut runs)) = shared.report(located) {
                shared.runs.retain(|known| runs.iter().all(|new| new.run.folder != known.run.folder));
                runs.append(&mut shared.runs);
                (shared.to_replay, shared.runs) = (showing, runs);
            }
        }
        if shared.runs.is_empty() {
            ui.label("There are no runs here yet. Train an AI, or look in the Library for the games that you have played.");
        }
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for group in shared.runs.chunk_by(|a, b| a.group == b.group) {
                ui.add_space(6.0);
                ui.label(&group[0].group);
                ui.label(theme::faint(group[0].metric.title()));
                ui.horizontal_wrapped(|ui| {
                    for entry in group {
                        let name = format!("seed {}  {}", entry.run.seed, entry.score().unwrap_or_default());
                        if theme::action(ui, &name, true, None) {
                            shared.to_replay = Some(Showing::run(entry.clone()));
                        }
                    }
                });
            }
        });
    }
}
