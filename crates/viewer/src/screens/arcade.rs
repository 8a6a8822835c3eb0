//! The Play screen of a game in real time.

use egui_macroquad::egui::{Context, Key, RichText, Ui};
use tdlab_core::Result;
use tdlab_core::game::Side;

use super::{Overlay, Playing, Shared, theme, widgets};
use crate::library::HUMAN;
use crate::scene::Viewable;
use crate::state::{Arcade, Timeline, WINNING_SCORE};

/// Up and down, for each side when two people play.
const KEYS: [[Key; 2]; 2] = [[Key::W, Key::S], [Key::ArrowUp, Key::ArrowDown]];

pub struct ArcadeScreen<G: Viewable> {
    arcade: Arcade<G>,
    names: [String; 2],
    held: [i8; 2],
}

impl<G: Viewable> ArcadeScreen<G> {
    pub fn new(game: &G, shared: &mut Shared, names: [String; 2]) -> Result<Self> {
        let controls = G::CONTROLS.expect("the game is played in real time");
        let arcade = Arcade::new(game, controls, &names, shared.next_seed())?;
        Ok(Self {
            arcade,
            names,
            held: [0; 2],
        })
    }

    fn restart(&mut self, shared: &mut Shared, names: [String; 2]) {
        let started = Self::new(&self.arcade.timeline.game, shared, names);
        if let Some(screen) = shared.report(started) {
            *self = screen;
        }
    }
}

impl<G: Viewable> Playing<G> for ArcadeScreen<G> {
    fn timeline(&self) -> &Timeline<G> {
        &self.arcade.timeline
    }

    fn challenge(&mut self, shared: &mut Shared, opponent: String) {
        self.restart(shared, [HUMAN.into(), opponent]);
    }

    fn set_going(&mut self) {
        self.arcade.is_running = true;
    }

    fn tick(&mut self, seconds: f32, _: &mut Shared) -> Result<()> {
        self.arcade.tick(seconds, self.held)
    }

    fn show(&mut self, context: &Context, shared: &mut Shared) -> Overlay<G::Move> {
        let is_duel = self.arcade.is_human(Side::First) && self.arcade.is_human(Side::Second);
        self.held = held_keys(context, is_duel);
        theme::side_panel(context, |ui| {
            if let Some(name) = opponents(ui, shared, self.arcade.controls.levels, &self.names[1]) {
                self.challenge(shared, name);
            }
            ui.separator();
            scores(ui, G::SIDES, self.arcade.score, &self.arcade.titles);
            let is_over = self.arcade.winner().is_some();
            let name = if is_over {
                "New Match"
            } else if self.arcade.is_running {
                "Pause"
            } else {
                "Start"
            };
            if theme::main_action(ui, name, true, Some(Key::Space)) {
                if is_over {
                    self.restart(shared, self.names.clone());
                }
                self.arcade.is_running = !self.arcade.is_running;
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
        let (high, low) = (left.max(right), left.min(right));
        let announcement = match self.arcade.winner() {
            Some(side) => format!("{} wins {high} – {low}", G::SIDES[side.index()]),
            None if self.arcade.is_running => format!("{left} – {right}"),
            None => format!("{left} – {right}.  Press Space"),
        };
        Some(announcement).into()
    }
}

/// Each side's direction. A person who plays alone may use either pair of keys.
fn held_keys(context: &Context, is_duel: bool) -> [i8; 2] {
    let is_down = |key| context.input(|input| input.key_down(key));
    let held = KEYS.map(|[up, down]| i8::from(is_down(down)) - i8::from(is_down(up)));
    let either = (held[0] + held[1]).signum();
    if is_duel { held } else { [either; 2] }
}

fn scores(ui: &mut Ui, sides: [&str; 2], score: [u32; 2], titles: &[String; 2]) {
    for (at, side) in Side::BOTH.into_iter().enumerate() {
        ui.horizontal(|ui| {
            widgets::side_dot(ui, side);
            let points = RichText::new(score[at].to_string());
            ui.label(points.size(30.0).color(theme::ACCENT));
            ui.label(sides[at]);
            theme::note(ui, &titles[at]);
        });
    }
}

/// Returns the name of the one clicked.
fn opponents(ui: &mut Ui, shared: &Shared, levels: &[(&str, &str)], now: &str) -> Option<String> {
    theme::section(ui, "Your opponent");
    let mut clicked = None;
    ui.horizontal_wrapped(|ui| {
        let mut offer = |title: &str, name: &str| {
            if ui.selectable_label(now == name, title).clicked() {
                clicked = Some(name.to_owned());
            }
        };
        for (title, name) in levels {
            offer(title, name);
        }
        if let Some(name) = shared.data.opponent() {
            offer(&shared.own_ais_title(), &name);
        }
        offer("A friend", HUMAN);
    });
    clicked
}
