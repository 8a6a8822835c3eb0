//! The Play screen of a game in real time.

use egui_macroquad::egui::{Context, Key, RichText, Ui};
use tdlab_core::Result;
use tdlab_core::game::Side;

use super::{Shared, theme, widgets};
use crate::library::HUMAN;
use crate::scene::{Controls, Viewable};
use crate::state::{Arcade, WINNING_SCORE};

/// Up and down, for each side when two people play.
const KEYS: [[Key; 2]; 2] = [[Key::W, Key::S], [Key::ArrowUp, Key::ArrowDown]];

pub struct ArcadeScreen<G: Viewable> {
    pub arcade: Arcade<G>,
    controls: Controls<G>,
    names: [String; 2],
    held: [i8; 2],
}

impl<G: Viewable> ArcadeScreen<G> {
    pub fn new(shared: &mut Shared<G>, controls: Controls<G>, names: [String; 2]) -> Result<Self> {
        let arcade = Arcade::new(
            &shared.game.clone(),
            controls.clone(),
            &names,
            shared.next_seed(),
        )?;
        Ok(Self {
            arcade,
            controls,
            names,
            held: [0; 2],
        })
    }

    fn restart(&mut self, shared: &mut Shared<G>, names: [String; 2]) {
        let started = Self::new(shared, self.controls.clone(), names);
        if let Some(screen) = shared.report(started) {
            *self = screen;
        }
    }

    pub fn challenge(&mut self, shared: &mut Shared<G>, opponent: String) {
        self.restart(shared, [HUMAN.into(), opponent]);
    }

    pub fn tick(&mut self, seconds: f32) -> Result<()> {
        self.arcade.tick(seconds, self.held)
    }

    /// Returns what to announce over the board.
    pub fn show(&mut self, context: &Context, shared: &mut Shared<G>) -> Option<String> {
        let is_duel = Side::BOTH
            .into_iter()
            .all(|side| self.arcade.is_human(side));
        let held = KEYS.map(|[up, down]| {
            context.input(|input| i8::from(input.key_down(down)) - i8::from(input.key_down(up)))
        });
        self.held = if is_duel {
            held
        } else {
            [(held[0] + held[1]).signum(); 2]
        };
        theme::side_panel(context, |ui| {
            self.opponents(ui, shared);
            ui.separator();
            for side in Side::BOTH {
                ui.horizontal(|ui| {
                    widgets::side_dot(ui, side);
                    ui.label(
                        RichText::new(self.arcade.score[side.index()].to_string())
                            .size(30.0)
                            .color(theme::ACCENT),
                    );
                    ui.label(G::SIDES[side.index()]);
                    ui.label(theme::faint(&self.arcade.titles[side.index()]));
                });
            }
            let is_over = self.arcade.winner().is_some();
            let name = if is_over {
                "New Match"
            } else if self.arcade.is_running {
                "Pause"
            } else {
                "Start"
            };
            if theme::main_action(ui, name, true, Some(Key::Space)) {
                is_over.then(|| self.restart(shared, self.names.clone()));
                self.arcade.is_running ^= true;
            }
            let keys = if is_duel {
                "Left moves with W and S, and Right with ↑ and ↓."
            } else {
                "Move with ↑ and ↓, or with W and S."
            };
            ui.label(format!(
                "{keys} Space starts and pauses. The first to {WINNING_SCORE} wins."
            ));
        });
        let [left, right] = self.arcade.score;
        Some(match self.arcade.winner() {
            Some(side) => {
                format!(
                    "{} wins {} – {}",
                    G::SIDES[side.index()],
                    left.max(right),
                    left.min(right)
                )
            }
            None if self.arcade.is_running => format!("{left} – {right}"),
            None => format!("{left} – {right}.  Press Space"),
        })
    }

    fn opponents(&mut self, ui: &mut Ui, shared: &mut Shared<G>) {
        theme::section(ui, "Your opponent");
        let levels = self
            .controls
            .levels
            .iter()
            .map(|&(title, name)| (title.to_owned(), name.to_owned()));
        let others = shared
            .data
            .opponent()
            .map(|name| (shared.own_ais_title(), name))
            .into_iter()
            .chain([("A friend".into(), HUMAN.into())]);
        ui.horizontal_wrapped(|ui| {
            for (title, name) in levels.chain(others) {
                if ui.selectable_label(self.names[1] == name, title).clicked() {
                    self.challenge(shared, name);
                }
            }
        });
    }
}
