//! Choosing who plays the next game.

use egui_macroquad::egui;
use egui_macroquad::egui::Ui;
use tdlab_core::game::Side;

use super::{Shared, widgets};
use crate::library::HUMAN;
use crate::state::player_title;

pub struct Seats {
    pub names: [String; 2],
    titles: [String; 2],
    /// The side whose player's name is being typed, and the text so far.
    typing: Option<(Side, String)>,
}

impl Seats {
    pub fn new(names: [String; 2]) -> Self {
        Self {
            titles: names.each_ref().map(|name| player_title(name)),
            names,
            typing: None,
        }
    }

    fn seat(&mut self, side: Side, name: String) {
        self.typing = None;
        self.titles[side.index()] = player_title(&name);
        self.names[side.index()] = name;
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, side: Side) {
        let at = side.index();
        ui.horizontal(|ui| {
            widgets::side_dot(ui, side);
            ui.add_sized([44.0, 24.0], egui::Label::new(shared.game.facts.sides[at]));
            let title = if shared.data.opponent_path().as_os_str() == self.names[at].as_str() {
                shared.own_ais_title()
            } else {
                self.titles[at].clone()
            };
            widgets::wide_menu(ui, side, title).show_ui(ui, |ui| self.menu(ui, shared, side));
        });
        if let Some((typed_for, text)) = &mut self.typing
            && *typed_for == side
            && let Some(name) = widgets::path_field(ui, text, "path or name", "Use")
            && shared.report(shared.game.player(&name)).is_some()
        {
            self.seat(side, name);
        }
    }

    /// Every trained network has its score beside it.
    fn menu(&mut self, ui: &mut Ui, shared: &Shared, side: Side) {
        for name in [HUMAN].into_iter().chain(shared.game.player_names()) {
            if name != "uci" {
                self.offer(ui, side, name.into(), name.into());
            }
        }
        if let Some(name) = shared.data.opponent() {
            self.offer(ui, side, name, shared.own_ais_title());
        }
        let other = ui.selectable_label(false, "a path, or a name such as champion@2…");
        if other.clicked() {
            self.typing = Some((side, String::new()));
        }
        for entry in &shared.runs {
            let name = entry.run.folder.path.to_string_lossy().into_owned();
            let standing = entry.standing().unwrap_or("not measured".into());
            self.offer(ui, side, name, format!("{}\n{standing}", entry.title()));
        }
    }

    fn offer(&mut self, ui: &mut Ui, side: Side, name: String, title: String) {
        let is_seated = self.names[side.index()] == name;
        if ui.selectable_label(is_seated, title).clicked() {
            self.seat(side, name);
        }
    }
}
