//! Choosing who plays the next game.

use egui_macroquad::egui;
use egui_macroquad::egui::Ui;
use tdlab_core::game::Side;
use tdlab_play::names::built_in_names;

use super::{Shared, widgets};
use crate::library::HUMAN;
use crate::scene::Viewable;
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
        (self.titles[side.index()], self.typing) = (player_title(&name), None);
        self.names[side.index()] = name;
    }

    pub fn show<G: Viewable>(&mut self, ui: &mut Ui, shared: &mut Shared<G>, side: Side) {
        ui.horizontal(|ui| {
            widgets::side_dot(ui, side);
            ui.add_sized([44.0, 24.0], egui::Label::new(G::SIDES[side.index()]));
            let menu = egui::ComboBox::from_id_salt(side)
                .width(ui.available_width())
                .height(420.0)
                .truncate();
            let is_own_ai =
                shared.data.opponent_path().as_os_str() == self.names[side.index()].as_str();
            let title = if is_own_ai {
                shared.own_ais_title()
            } else {
                self.titles[side.index()].clone()
            };
            menu.selected_text(title)
                .show_ui(ui, |ui| self.menu(ui, shared, side));
        });
        let Some((_, text)) = self
            .typing
            .as_mut()
            .filter(|(typed_for, _)| *typed_for == side)
        else {
            return;
        };
        if let Some(name) = widgets::path_field(ui, text, "path or name", "Use")
            && shared
                .report(tdlab_games::load_player::<G>(&name))
                .is_some()
        {
            self.seat(side, name);
        }
    }

    /// Every trained network has its score beside it.
    fn menu<G: Viewable>(&mut self, ui: &mut Ui, shared: &Shared<G>, side: Side) {
        let built_in = [HUMAN]
            .into_iter()
            .chain(built_in_names(&shared.game))
            .filter(|&name| name != "uci");
        let own_ai = shared
            .data
            .opponent()
            .map(|name| (name, shared.own_ais_title()));
        for (name, title) in built_in
            .map(|name| (name.to_owned(), name.to_owned()))
            .chain(own_ai)
        {
            self.offer(ui, side, name, title);
        }
        if ui
            .selectable_label(false, "a path, or a name such as champion@2…")
            .clicked()
        {
            self.typing = Some((side, String::new()));
        }
        for entry in &shared.runs {
            let title = format!(
                "{}\n{}",
                entry.title(),
                entry.standing().unwrap_or("not measured".into())
            );
            self.offer(
                ui,
                side,
                entry.run.folder.path.to_string_lossy().into_owned(),
                title,
            );
        }
    }

    fn offer(&mut self, ui: &mut Ui, side: Side, name: String, title: String) {
        if ui
            .selectable_label(self.names[side.index()] == name, title)
            .clicked()
        {
            self.seat(side, name);
        }
    }
}
