//! Choosing what the next game is played for.

use egui_macroquad::egui;
use egui_macroquad::egui::Ui;

const MATCH_LENGTHS: [u8; 10] = [1, 3, 5, 7, 9, 11, 13, 15, 21, 25];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stakes {
    NoCube,
    Money,
    MatchTo(u8),
}

impl Stakes {
    fn name(self) -> String {
        match self {
            Self::NoCube => "No cube".into(),
            Self::Money => "Money".into(),
            Self::MatchTo(length) => format!("Match to {length}"),
        }
    }

    pub fn choose(&mut self, ui: &mut Ui) {
        let menu = egui::ComboBox::from_id_salt("stakes")
            .width(ui.available_width())
            .height(420.0)
            .truncate();
        // The row has room for few letters, and the line with the score spells it out.
        let short_name = self.name().replace("Match to", "To");
        menu.selected_text(short_name).show_ui(ui, |ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            for stakes in [Self::NoCube, Self::Money]
                .into_iter()
                .chain(MATCH_LENGTHS.map(Self::MatchTo))
            {
                ui.selectable_value(self, stakes, stakes.name());
            }
        });
    }
}
