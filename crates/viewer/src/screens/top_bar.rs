//! The bar that leads from one screen to another.

use egui_macroquad::egui::{Align, ComboBox, Context, Key, Layout, RichText, Ui};

use super::theme;
use crate::render::Orbit;
use crate::start::Screen;

pub struct GameMenu {
    pub names: Vec<&'static str>,
    pub chosen: &'static str,
}

pub struct TopBar<'a> {
    pub screen: &'a mut Screen,
    pub train_tab: String,
    pub has_library: bool,
    pub has_ids: bool,
    pub games: &'a mut GameMenu,
    pub orbit: &'a mut Orbit,
}

#[derive(Default)]
pub struct Clicked {
    pub tab: bool,
    pub position: bool,
}

impl TopBar<'_> {
    pub fn show(&mut self, context: &Context) -> Clicked {
        let mut clicked = Clicked::default();
        theme::top_panel(context, "top", |ui| {
            ui.horizontal(|ui| {
                ui.label(RichText::new(" tdlab  ").heading().color(theme::ACCENT));
                let mut tab = |screen, name: &str| {
                    clicked.tab |= ui.selectable_value(self.screen, screen, name).clicked();
                };
                tab(Screen::Replay, "Replay");
                tab(Screen::Play, "Play");
                tab(Screen::Train, &self.train_tab);
                if self.has_library {
                    tab(Screen::Library, "Library");
                }
                let layout = Layout::right_to_left(Align::Center);
                ui.with_layout(layout, |ui| self.tools(ui, &mut clicked));
            });
        });
        clicked
    }

    /// From right to left.
    fn tools(&mut self, ui: &mut Ui, clicked: &mut Clicked) {
        let menu = ComboBox::from_id_salt("game").width(130.0);
        menu.selected_text(self.games.chosen).show_ui(ui, |ui| {
            for &name in &self.games.names {
                ui.selectable_value(&mut self.games.chosen, name, name);
            }
        });
        if theme::action(ui, "Reset view", true, Some(Key::R)) {
            *self.orbit = Orbit::HOME;
        }
        if theme::action(ui, "Top view", true, Some(Key::T)) {
            *self.orbit = Orbit::TOP;
        }
        clicked.position = self.has_ids && theme::action(ui, "Position…", true, Some(Key::P));
        if ui.available_width() > 230.0 {
            let help = RichText::new("Drag the table to orbit, scroll to zoom  ");
            ui.label(help.small().weak());
        }
    }
}
