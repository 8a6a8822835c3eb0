//! Choosing something to replay.

use std::path::{Path, PathBuf};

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
        let saved = shared.library.saved_games();
        if saved.is_empty() && shared.runs.is_empty() {
            ui.label("There is nothing here yet. Train an AI, or play a game and save it.");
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
            if let Some(path) = saved_games(ui, saved) {
                shared.to_replay = Some(Showing::file(path));
            }
        });
    }
}

fn saved_games(ui: &mut Ui, paths: Vec<PathBuf>) -> Option<PathBuf> {
    if paths.is_empty() {
        return None;
    }
    ui.add_space(6.0);
    ui.label("Your saved games");
    let mut clicked = None;
    ui.horizontal_wrapped(|ui| {
        for path in paths {
            if theme::action(ui, &path.file_stem().unwrap_or_default().to_string_lossy(), true, None) {
                clicked = Some(path);
            }
        }
    });
    clicked
}
