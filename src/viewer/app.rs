//! The shell that every game shares: the screens, the camera and the board's place in the window.

use std::path::{Path, PathBuf};

use egui_macroquad::egui::{self, Align, Align2, Context, Key, Layout, Rect, RichText, Sense};
use macroquad::math::vec2;

use super::render::{Lens, Orbit};
use super::scene::{Scene, Shot, Viewable};
use super::screens::{ArcadeScreen, LibraryScreen, PlayScreen, ReplayScreen, Shared, TrainScreen, theme};
use super::state::{DataFolder, RunEntry, Showing};
use crate::Result;
use crate::error::refuse;
use crate::library::HUMAN;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Screen {
    Replay,
    Play,
    Train,
    Library,
}

/// What the viewer starts with.
pub struct Start {
    /// A checkpoint, a run's or an experiment's folder, or a file of games.
    pub path: Option<PathBuf>,
    pub screen: Option<Screen>,
    /// Who plays the first side, and who the second.
    pub white: Option<String>,
    pub black: Option<String>,
    /// Who gives hints and judges replays.
    pub player: Option<String>,
    /// The turn after which the replay is paused.
    pub turn: Option<usize>,
    /// Picks the dice of new games.
    pub seed: Option<u64>,
    /// Whether the camera looks straight down.
    pub top: bool,
    /// The game of the library to carry on.
    pub resume: Option<i64>,
}

/// The Play screen, by the kind of game.
enum Play<G: Viewable> {
    InTurns(Box<PlayScreen<G>>),
    InRealTime(Box<ArcadeScreen<G>>),
}

/// Where the board goes, in egui's points, and how it is seen.
pub struct Viewport {
    pub rect: Rect,
    pub lens: Lens,
}

pub struct App<G: Viewable> {
    shared: Shared<G>,
    replay: ReplayScreen<G>,
    play: Play<G>,
    train: TrainScreen,
    library: LibraryScreen,
    orbit: Orbit,
    orbit_goal: Orbit,
}

/// The turn that a picture shows unless one is asked for: late enough for a game to have taken shape.
const PICTURESQUE_TURN: usize = 12;

impl<G: Viewable> App<G> {
    /// Reads everything that was named, so that bad input is refused before a window opens. For a picture, the
    /// dice are fixed and a replay starts some way in.
    pub fn new(game: &G, start: Start, is_for_picture: bool) -> Result<Self> {
        let data = DataFolder::for_game(G::NAME);
        let clock = || std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64;
        let seed = start.seed.unwrap_or_else(|| if is_for_picture { 1 } else { clock() });
        start.player.iter().try_for_each(|name| crate::play::load_player(game, name).map(drop))?;
        let (showing, runs) = match &start.path {
            Some(path) => Showing::locate(path, G::NAME, seed)?,
            None => (
                None,
                [Path::new("checkpoints"), &data.folder]
                    .iter()
                    .flat_map(|folder| RunEntry::find(folder, G::NAME))
                    .flatten()
                    .collect(),
            ),
        };
        let is_for_play = start.path.is_none() || start.white.is_some() || start.black.is_some();
        let screen = start.screen.unwrap_or(if is_for_play { Screen::Play } else { Screen::Replay });
        let mut shared = Shared::new(game, data, start.player, runs, seed, screen);
        shared.keeps_games = !is_for_picture;

        let mut replay = ReplayScreen::default();
        let opponent = showing.as_ref().and_then(Showing::player);
        if let Some(showing) = showing {
            replay.open(&shared, showing);
            replay.wait_until_open()?;
        }
        match (start.turn, replay.timeline()) {
            (Some(turn), Some(timeline)) if turn > timeline.turns() => {
                refuse!("--turn {turn} is past the game's {} turns", timeline.turns())
            }
            (Some(turn), Some(timeline)) => timeline.seek(turn),
            (None, Some(timeline)) if is_for_picture => timeline.seek(PICTURESQUE_TURN),
            _ => {}
        }
        let black = start.black.or(opponent).unwrap_or_else(|| shared.default_opponent());
        let players = [start.white.unwrap_or(HUMAN.into()), black];
        let mut play = match G::CONTROLS {
            Some(controls) => Play::InRealTime(ArcadeScreen::new(&mut shared, controls, players)?.into()),
            None => Play::InTurns(PlayScreen::new(&mut shared, players, true)?.into()),
        };
        match (start.resume, &mut play) {
            (Some(id), Play::InTurns(play)) => play.resume(&mut shared, id)?,
            (Some(_), Play::InRealTime(_)) => refuse!("a game of {} cannot be resumed", G::NAME),
            (None, _) => {}
        }
        let (train, library) = (TrainScreen::new(game)?, LibraryScreen::default());
        let orbit = if start.top { Orbit::TOP } else { Orbit::HOME };
        Ok(Self { shared, replay, play, train, library, orbit, orbit_goal: orbit })
    }

    /// Sets a replay going, and picks the first run if none has been picked.
    pub fn resume(&mut self) -> Result<()> {
        if let (Screen::Replay, None, Some(entry)) =
            (self.shared.screen, self.replay.timeline(), self.shared.runs.first())
        {
            self.replay.open(&self.shared, Showing::run(entry.clone()));
            self.replay.wait_until_open()?;
        }
        if let Play::InRealTime(play) = &mut self.play {
            play.arcade.is_running = true;
        }
        if let Some(timeline) = self.replay.timeline() {
            timeline.play();
        }
        Ok(())
    }

    pub fn turn_camera(&mut self, yaw: f32, pitch: f32) {
        self.orbit_goal = self.orbit;
        self.orbit_goal.turn(yaw, pitch);
        self.orbit = self.orbit_goal;
    }

    /// Only the screen in view moves on, though training carries on behind any of them.
    pub fn tick(&mut self, seconds: f32) {
        let shared = &mut self.shared;
        self.orbit.approach(self.orbit_goal, seconds);
        let ticked = match (shared.screen, &mut self.play) {
            (Screen::Replay, _) => self.replay.tick(seconds * shared.speed),
            (Screen::Play, Play::InTurns(play)) => play.tick(seconds, shared),
            (Screen::Play, Play::InRealTime(play)) => play.tick(seconds),
            (Screen::Train | Screen::Library, _) => Ok(()),
        };
        shared.report(ticked);
        self.train.tick(shared);
        if let Some(showing) = shared.to_replay.take() {
            self.replay.open(shared, showing);
            shared.screen = Screen::Replay;
        }
        if let Some(opponent) = shared.to_challenge.take() {
            match &mut self.play {
                Play::InTurns(play) => play.challenge(shared, opponent),
                Play::InRealTime(play) => play.challenge(shared, opponent),
            }
            shared.screen = Screen::Play;
        }
        if let (Some(id), Play::InTurns(play)) = (shared.to_resume.take(), &mut self.play) {
            let resumed = play.resume(shared, id);
            shared.report(resumed).inspect(|()| shared.screen = Screen::Play);
        }
    }

    /// Brings the library up to date with the game that is being played.
    pub fn save(&mut self) {
        if let Play::InTurns(play) = &mut self.play {
            play.save(&mut self.shared);
        }
        self.library.refresh();
    }

    pub fn shot(&mut self) -> Shot<G> {
        match (self.shared.screen, self.replay.timeline(), &self.play) {
            (Screen::Replay, Some(timeline), _) => timeline.shot(),
            (Screen::Play, _, Play::InTurns(play)) => play.live.shot(),
            (Screen::Play, _, Play::InRealTime(play)) => play.arcade.timeline.shot(),
            _ => Shot { state: self.shared.game.start(), action: None, entry: None, reader: None },
        }
    }

    /// Gives `None` on a screen that has no board.
    pub fn show(&mut self, context: &Context, scene: &G::Scene) -> Option<Viewport> {
        self.top_bar(context);
        self.shared.show_message(context);
        let announcement = match (self.shared.screen, &mut self.play) {
            (Screen::Replay, _) => self.replay.show(context, &mut self.shared),
            (Screen::Play, Play::InTurns(play)) => play.show(context, &mut self.shared),
            (Screen::Play, Play::InRealTime(play)) => play.show(context, &mut self.shared),
            (Screen::Train, _) => self.train.show(context, &mut self.shared),
            (Screen::Library, _) => {
                self.library.show(context, &mut self.shared);
                return None;
            }
        };
        let board = egui::CentralPanel::default().frame(egui::Frame::NONE).show(context, |ui| {
            let (rect, response) = ui.allocate_exact_size(
                ui.available_size().max(egui::Vec2::splat(1.0)),
                Sense::CLICK | Sense::DRAG,
            );
            let lens = self.orbit.lens(G::Scene::EXTENT, rect.aspect_ratio());
            if response.dragged() {
                self.turn_camera(-0.006 * response.drag_delta().x, 0.006 * response.drag_delta().y);
            }
            if response.hovered() {
                self.orbit_goal
                    .zoom((0.002 * ui.input(|input| input.raw_scroll_delta.y).clamp(-200.0, 200.0)).exp());
            }
            if let Some(pointer) = response
                .interact_pointer_pos()
                .filter(|_| response.clicked() && self.shared.screen == Screen::Play)
                && let Play::InTurns(play) = &mut self.play
            {
                let across = (pointer - rect.center()) / rect.size() * 2.0;
                let place = scene.pick(&play.live.shot(), lens.ray(vec2(across.x, -across.y)));
                play.live.click(place);
            }
            Viewport { rect, lens }
        });
        if let Some(text) = announcement {
            let area = egui::Area::new("announcement".into())
                .pivot(Align2::CENTER_TOP)
                .interactable(false)
                .fade_in(false);
            area.fixed_pos(board.inner.rect.center_top() + egui::vec2(0.0, 12.0))
                .show(context, |ui| theme::banner(ui, &text));
        }
        Some(board.inner)
    }

    fn top_bar(&mut self, context: &Context) {
        egui::TopBottomPanel::top("top").frame(theme::panel(8)).show(context, |ui| {
            ui.horizontal(|ui| {
                ui.label(RichText::new(" tdlab  ").heading().color(theme::ACCENT));
                let train =
                    self.train.percent().map_or("Train".into(), |percent| format!("Train ({percent}%)"));
                let screens = [(Screen::Replay, "Replay"), (Screen::Play, "Play"), (Screen::Train, &train)];
                for (screen, name) in
                    screens.into_iter().chain(G::CONTROLS.is_none().then_some((Screen::Library, "Library")))
                {
                    if ui.selectable_value(&mut self.shared.screen, screen, name).clicked() {
                        self.save();
                    }
                }
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    for (orbit, name, key) in
                        [(Orbit::HOME, "Reset view", Key::R), (Orbit::TOP, "Top view", Key::T)]
                    {
                        if theme::action(ui, name, true, Some(key)) {
                            self.orbit_goal = orbit;
                        }
                    }
                    ui.label(RichText::new("Drag to orbit, scroll to zoom  ").small().weak());
                });
            });
        });
    }
}
