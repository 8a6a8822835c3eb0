//! Choosing a run to replay, or two to compare.

use std::path::Path;

use egui_macroquad::egui;
use egui_macroquad::egui::{RichText, Ui};

use super::{Shared, theme, widgets};
use crate::state::{Contender, RunEntry, Showing};

#[derive(Default)]
pub struct Picker {
    path: String,
    is_comparing: bool,
    /// The first of two, and what it is called.
    first: Option<(Contender, String)>,
}

impl Picker {
    pub fn comparing() -> Self {
        Self {
            is_comparing: true,
            ..Self::default()
        }
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.is_comparing, false, "Watch one");
            ui.selectable_value(&mut self.is_comparing, true, "Compare two");
        });
        self.first.take_if(|_| !self.is_comparing);
        theme::section(ui, "A checkpoint, a folder of runs or a game file");
        if let Some(path) = widgets::path_field(ui, &mut self.path, "path", "Open") {
            self.open(shared, Path::new(&path));
        }
        let prompt = match &self.first {
            Some((_, title)) => {
                RichText::new(format!("Pick a rival for {title}")).color(theme::RIVALS[0])
            }
            None if self.is_comparing => {
                RichText::new("Pick the first of the two.").color(theme::ACCENT)
            }
            None => RichText::new("The best configuration leads.").color(theme::FAINT),
        };
        theme::line(ui, prompt);
        if shared.runs.is_empty() {
            ui.label("There are no runs here yet. Train an AI, or look in the Library for the games that you have played.");
        }
        let mut picked = None;
        let area = egui::ScrollArea::vertical().auto_shrink(false);
        area.show(ui, |ui| {
            for seeds in shared.runs.chunk_by(|a, b| a.group == b.group) {
                picked = configuration(ui, seeds).cloned().or(picked.take());
            }
        });
        match picked {
            Some(entry) if self.is_comparing => {
                self.add(shared, Contender::of(&entry), entry.title())
            }
            Some(entry) => shared.to_replay = Some(Showing::run(entry)),
            None => {}
        }
    }

    /// A folder's runs join the list. One network is watched, or becomes one of the two.
    fn open(&mut self, shared: &mut Shared, path: &Path) {
        if self.is_comparing && !path.is_dir() {
            let located = Contender::locate(&shared.game, path);
            if let Some(contender) = shared.report(located) {
                self.add(shared, contender, path.display().to_string());
            }
            return;
        }
        let located = shared.locate(path);
        let showing = shared.report(located).flatten();
        shared.to_replay = showing.filter(|_| !self.is_comparing);
    }

    fn add(&mut self, shared: &mut Shared, contender: Contender, title: String) {
        match self.first.take() {
            Some((first, _)) => shared.compare([first, contender]),
            None => self.first = Some((contender, title)),
        }
    }
}

/// A configuration with its mean score. A click picks its typical seed.
fn configuration<'a>(ui: &mut Ui, seeds: &'a [RunEntry]) -> Option<&'a RunEntry> {
    ui.add_space(6.0);
    let name = egui::Button::new(RichText::new(&seeds[0].group).size(13.0)).wrap();
    let name = ui.add(name.min_size(egui::vec2(ui.available_width(), 0.0)));
    let picked = name.clicked().then(|| RunEntry::typical(seeds));
    let metric = &seeds[0].metric;
    if let Some(mean) = seeds[0].groups_score {
        let mut title = metric.score_title();
        if seeds[0].seeds > 1 {
            title += &format!(", over {} seeds", seeds[0].seeds);
        }
        theme::note(ui, &format!("{title}: {}", metric.show(mean)));
    }
    picked
}
