//! What the screens have in common, and how they ask things of each other.

use egui_macroquad::egui::{self, Context, RichText};

use super::theme;
use crate::Result;
use crate::game::Details;
use crate::library::{Library, data_folder};
use crate::play::CHAMPION;
use crate::viewer::Screen;
use crate::viewer::scene::Viewable;
use crate::viewer::state::{DataFolder, Judges, RunEntry, Showing};

pub struct Shared<G> {
    pub game: G,
    pub data: DataFolder,
    advisor: Option<String>,
    pub runs: Vec<RunEntry>,
    seed: u64,
    pub screen: Screen,
    pub speed: f32,
    /// A problem, shown until it is dismissed.
    message: Option<String>,
    /// Something for the Replay screen to open.
    pub to_replay: Option<Showing>,
    /// A player for the Play screen to start a game against.
    pub to_challenge: Option<String>,
    /// A game of the library for the Play screen to carry on.
    pub to_resume: Option<i64>,
    /// A game of the library that has new details, in case it is being played.
    pub described: Option<(i64, Details)>,
    /// Games that are played only for a picture stay out of the library.
    pub keeps_games: bool,
}

impl<G: Viewable> Shared<G> {
    pub fn new(
        game: &G,
        data: DataFolder,
        advisor: Option<String>,
        runs: Vec<RunEntry>,
        seed: u64,
        screen: Screen,
    ) -> Self {
        Self {
            game: game.clone(),
            data,
            advisor,
            runs,
            seed,
            screen,
            speed: 1.0,
            message: None,
            to_replay: None,
            to_challenge: None,
            to_resume: None,
            described: None,
            keeps_games: true,
        }
    }

    pub fn library(&self) -> Result<Library> {
        Library::open(&data_folder())
    }

    pub fn saved(&self, id: i64) -> Showing {
        Showing::Saved { folder: data_folder(), id }
    }

    pub fn judges(&self) -> Judges {
        Judges { named: self.advisor.clone(), usual: CHAMPION.into() }
    }

    pub fn advisor(&self) -> String {
        self.advisor.clone().unwrap_or(G::OPPONENT.into())
    }

    pub fn next_seed(&mut self) -> u64 {
        let seed = self.seed;
        self.seed = seed.wrapping_add(1);
        seed
    }

    /// The user's own AI, unless it is damaged, which must not keep the window from opening.
    pub fn default_opponent(&mut self) -> String {
        let loaded =
            self.data.opponent().map(|name| crate::play::load_player(&self.game, &name).map(|_| name));
        loaded
            .and_then(|loaded| self.report(loaded))
            .unwrap_or(G::CONTROLS.map_or(G::OPPONENT, |controls| controls.levels[1].1).into())
    }

    pub fn report<T>(&mut self, result: Result<T>) -> Option<T> {
        result.inspect_err(|error| self.message = Some(error.to_string())).ok()
    }

    pub fn show_message(&mut self, context: &Context) {
        let Some(message) = self.message.clone() else { return };
        egui::TopBottomPanel::top("message").frame(theme::panel(8)).show(context, |ui| {
            ui.horizontal_wrapped(|ui| {
                if theme::action(ui, "Dismiss", true, Some(egui::Key::Escape)) {
                    self.message = None;
                }
                ui.label(RichText::new(message).color(theme::TROUBLE));
            });
        });
    }
}
