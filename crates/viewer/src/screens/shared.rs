//! What the screens have in common, and how they ask things of each other.

use std::collections::HashSet;
use std::path::Path;

use egui_macroquad::egui::{Context, Key, RichText};
use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_core::game::Details;
use tdlab_games::GameKind;
use tdlab_play::CHAMPION;

use super::theme;
use crate::library::{Library, data_folder};
use crate::start::{Screen, Start};
use crate::state::{Contender, DataFolder, RunEntry, Showing, Watcher};

pub struct Shared {
    pub game: GameKind,
    pub data: DataFolder,
    /// The user's choice of who gives hints and judges replays.
    pub advisor: Option<String>,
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

    /// A game of the library for the Play screen to carry on.
    pub to_resume: Option<i64>,
    /// A game of the library that has new details, in case it is being played.
    pub described: Option<(i64, Details)>,
    /// Games that are played only for a picture stay out of the library.
    pub keeps_games: bool,
}

impl Shared {
    pub fn new(game: GameKind, start: &Start) -> Result<Self> {
        if let Some(name) = &start.player {
            game.player(name)?;
        }
        let data = DataFolder::for_game(game.facts.name);
        Ok(Self {
            own_ais_standing: data.opponent_standing(game.facts.name),
            game,
            data,
            advisor: start.player.clone(),
            runs: Vec::new(),
            watcher: Watcher::default(),
            seed: start.seed(),
            screen: Screen::Play,
            speed: 1.0,
            message: None,
            to_replay: None,
            to_challenge: None,

            to_resume: None,
            described: None,
            keeps_games: !start.is_for_picture,
        })
    }

    /// What the command line asks to see replayed.
    pub fn named_showing(&mut self, start: &Start) -> Result<Option<Showing>> {
        match (&start.path, &start.rival) {
            (Some(first), Some(second)) => {
                let locate = |path| Contender::locate(&self.game, path);
                let contenders = [locate(first)?, locate(second)?];
                for folder in [second, first].into_iter().filter(|path| path.is_dir()) {
                    self.locate(folder)?;
                }
                Showing::pair(contenders, self.seed).map(Some)
            }
            (Some(path), None) => {
                let mut showing = self.locate(path)?;
                match (&mut showing, start.number) {
                    (Some(Showing::File { number, .. }), Some(wanted)) => *number = wanted - 1,
                    (_, Some(_)) => refuse!("--number is for a file or a folder of games"),
                    (_, None) => {}
                }
                Ok(showing)
            }
            (None, _) => {
                // Neither folder need hold any runs.
                self.locate(&self.data.folder.clone()).ok();
                self.locate(Path::new("checkpoints")).ok();
                Ok(None)
            }
        }
    }

    /// What to show for a path, unless the user must pick. A folder's runs join the list, and are
    /// followed.
    pub fn locate(&mut self, path: &Path) -> Result<Option<Showing>> {
        let (mut showing, runs) = Showing::locate(path, self.game.facts.name, self.seed)?;
        // Only a network can judge a pair, so any other player gets the best run alone.
        if let Some(pair @ Showing::Pair { .. }) = &showing
            && let Some(name) = &self.advisor
            && self.game.judge(name).is_err()
        {
            showing = pair.runs()[0].cloned().map(Showing::run);
        }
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
        let Some(runs) = self.watcher.tick(seconds, self.game.facts.name) else {
            return false;
        };
        self.add_runs(runs);
        self.forget_deleted_runs();
        true
    }

    pub fn forget_deleted_runs(&mut self) {
        self.runs.retain(|entry| entry.run.folder.path.exists());
    }

    /// `preferred`, unless the game has no champion.
    pub fn usual_player(&self, preferred: &str) -> String {
        let has_champion = self.game.player_names().contains(&CHAMPION);
        let other = self.game.first_baseline().unwrap_or("random");
        if has_champion { preferred } else { other }.into()
    }

    pub fn library(&self) -> Result<Library> {
        Library::open(&data_folder())
    }

    pub fn describe(&self, id: i64, details: &Details) -> Result<()> {
        self.library()?.describe(id, details)
    }

    pub fn replay_saved(&mut self, id: i64) {
        let folder = data_folder();
        self.to_replay = Some(Showing::Saved { folder, id });
    }

    pub fn next_seed(&mut self) -> u64 {
        let seed = self.seed;
        self.seed = seed.wrapping_add(1);
        seed
    }

    /// What the user's own AI is offered as.
    pub fn own_ais_title(&self) -> String {
        let standing = self.own_ais_standing.as_deref();
        format!("your AI: {}", standing.unwrap_or("not measured"))
    }

    pub fn report<T>(&mut self, result: Result<T>) -> Option<T> {
        if let Err(error) = &result {
            self.message = Some(error.to_string());
        }
        result.ok()
    }

    pub fn show_message(&mut self, context: &Context) {
        let Some(message) = self.message.clone() else {
            return;
        };
        theme::top_panel(context, "message", |ui| {
            ui.horizontal_wrapped(|ui| {
                if theme::action(ui, "Dismiss", true, Some(Key::Escape)) {
                    self.message = None;
                }
                ui.label(RichText::new(message).color(theme::TROUBLE));
            });
        });
    }
}
