//! What the screens have in common, and how they ask things of each other.

use std::collections::HashSet;
use std::path::Path;

use egui_macroquad::egui;
use egui_macroquad::egui::{Context, RichText};
use tdlab_core::Result;
use tdlab_core::game::Details;
use tdlab_play::CHAMPION;

use super::theme;
use crate::Screen;
use crate::library::{Library, data_folder};
use crate::scene::Viewable;
use crate::state::{Contender, DataFolder, Judges, RunEntry, Showing, Watcher};

pub struct Shared<G: Viewable> {
    pub game: G,
    pub data: DataFolder,
    advisor: Option<String>,
    pub runs: Vec<RunEntry>,
    watcher: Watcher,
    /// The score of the opponent that the user has trained.
    pub own_ais_standing: Option<String>,
    seed: u64,
    pub screen: Screen,
    pub speed: f32,
    /// A problem, shown until it is dismissed.
    message: Option<String>,
    /// Something for the Replay screen to open.
    pub to_replay: Option<Showing>,
    /// A player for the Play screen to start a game against.
    pub to_challenge: Option<String>,
    /// A position for the Play screen to start a game from.
    pub to_set_up: Option<G::State>,
    /// A game of the library for the Play screen to carry on.
    pub to_resume: Option<i64>,
    /// A game of the library that has new details, in case it is being played.
    pub described: Option<(i64, Details)>,
    /// Games that are played only for a picture stay out of the library.
    pub keeps_games: bool,
}

impl<G: Viewable> Shared<G> {
    pub fn new(game: &G, data: DataFolder, advisor: Option<String>, seed: u64) -> Self {
        Self {
            game: game.clone(),
            own_ais_standing: data.opponent_standing(G::NAME),
            data,
            advisor,
            runs: Vec::new(),
            watcher: Watcher::default(),
            seed,
            screen: Screen::Play,
            speed: 1.0,
            message: None,
            to_replay: None,
            to_challenge: None,
            to_set_up: None,
            to_resume: None,
            described: None,
            keeps_games: true,
        }
    }

    /// What to show for a path, unless the user must pick. A folder's runs join the list, and are
    /// followed.
    pub fn locate(&mut self, path: &Path) -> Result<Option<Showing>> {
        let (showing, runs) = Showing::locate(path, G::NAME, self.seed)?;
        if !runs.is_empty() {
            self.add_runs(runs);
            self.watcher.watch(path);
        }
        Ok(showing)
    }

    pub fn compare(&mut self, contenders: [Contender; 2]) {
        let pair = Showing::pair(contenders, self.next_seed());
        self.to_replay = self.report(pair);
    }

    /// They go first, in place of what was known of them.
    pub fn add_runs(&mut self, runs: Vec<RunEntry>) {
        let mut folders = HashSet::new();
        self.runs.splice(0..0, runs);
        self.runs
            .retain(|entry| folders.insert(entry.run.folder.path.clone()));
    }

    /// Returns whether the runs have just been read again.
    pub fn look_for_new_checkpoints(&mut self, seconds: f32) -> bool {
        let Some(runs) = self.watcher.tick(seconds, G::NAME) else {
            return false;
        };
        self.add_runs(runs);
        self.forget_deleted_runs();
        true
    }

    pub fn forget_deleted_runs(&mut self) {
        self.runs.retain(|entry| entry.run.folder.path.exists());
    }

    pub fn library(&self) -> Result<Library> {
        Library::open(&data_folder())
    }

    pub fn saved(&self, id: i64) -> Showing {
        Showing::Saved {
            folder: data_folder(),
            id,
        }
    }

    pub fn judges(&self) -> Judges {
        Judges {
            named: self.advisor.clone(),
            usual: CHAMPION.into(),
        }
    }

    pub fn advisor(&self) -> String {
        self.advisor.clone().unwrap_or(G::OPPONENT.into())
    }

    pub fn next_seed(&mut self) -> u64 {
        let seed = self.seed;
        self.seed = seed.wrapping_add(1);
        seed
    }

    /// What the user's own AI is offered as.
    pub fn own_ais_title(&self) -> String {
        format!(
            "your AI: {}",
            self.own_ais_standing.as_deref().unwrap_or("not measured")
        )
    }

    pub fn report<T>(&mut self, result: Result<T>) -> Option<T> {
        result
            .inspect_err(|error| self.message = Some(error.to_string()))
            .ok()
    }

    pub fn show_message(&mut self, context: &Context) {
        let Some(message) = self.message.clone() else {
            return;
        };
        egui::TopBottomPanel::top("message")
            .frame(theme::panel(8))
            .show(context, |ui| {
                ui.horizontal_wrapped(|ui| {
                    if theme::action(ui, "Dismiss", true, Some(egui::Key::Escape)) {
                        self.message = None;
                    }
                    ui.label(RichText::new(message).color(theme::TROUBLE));
                });
            });
    }
}
