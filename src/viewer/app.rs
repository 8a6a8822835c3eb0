//! The shell that every game shares: the screens, the camera and the board's place in the window.

use std::path::{Path, PathBuf};

use egui_macroquad::egui::{self, Align, Align2, Context, Key, Layout, Rect, RichText, Sense};
use macroquad::math::vec2;

use super::render::{Lens, Orbit};
use super::scene::{Scene, Shot, Viewable};
use super::screens::{PlayScreen, ReplayScreen, Shared, TrainScreen, theme};
use super::state::{HUMAN, Library, RunEntry, Showing};
use crate::Result;
use crate::error::refuse;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Screen {
    Replay,
    Play,
    Train,
}

/// What the viewer starts with.
#[derive(clap::Args)]
pub struct Start {
    /// A checkpoint, a run's or an experiment's folder, or a game or match file; without one, the viewer starts a game
    #[arg(value_name = "PATH")]
    path: Option<PathBuf>,
    /// The screen to open
    #[arg(long, value_enum, ignore_case = true)]
    screen: Option<Screen>,
    /// Who plays the first side: human, or a player as for `match` [default: human]
    #[arg(long, visible_alias = "first", value_name = "P")]
    white: Option<String>,
    /// Who plays the second side [default: the AI that you have trained, or else champion]
    #[arg(long, visible_alias = "second", value_name = "P")]
    black: Option<String>,
    /// Who gives hints and judges replays [default: champion, or the checkpoint that is being replayed]
    #[arg(long, value_name = "P")]
    player: Option<String>,
    /// Open the replay paused after this turn
    #[arg(long, value_name = "N")]
    turn: Option<usize>,
    /// Picks the dice of new games [default: different every time]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Look straight down
    #[arg(long)]
    top: bool,
}

/// Where the board goes, in egui's points, and how it is seen.
pub struct Viewport {
    pub rect: Rect,
    pub lens: Lens,
}

pub struct App<G: Viewable> {
    shared: Shared<G>,
    replay: ReplayScreen<G>,
    play: PlayScreen<G>,
    train: TrainScreen,
    orbit: Orbit,
    orbit_goal: Orbit,
}

/// The turn that a picture shows unless one is asked for: late enough for a game to have taken shape.
const PICTURESQUE_TURN: usize = 12;

impl<G: Viewable> App<G> {
    /// Reads everything that was named, so that bad input is refused before a window opens. For a picture, the
    /// dice are fixed and a replay starts some way in.
    pub fn new(game: &G, start: Start, is_for_picture: bool) -> Result<Self> {
        let library = Library::for_game(G::NAME);
        let clock = || std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64;
        let seed = start.seed.unwrap_or_else(|| if is_for_picture { 1 } else { clock() });
        start.player.iter().try_for_each(|name| crate::play::load_player(game, name).map(drop))?;
        let (showing, runs) = match &start.path {
            Some(path) => Showing::locate(path, G::NAME, seed)?,
            None => (
                None,
                [Path::new("checkpoints"), &library.folder]
                    .iter()
                    .flat_map(|folder| RunEntry::find(folder, G::NAME))
                    .flatten()
                    .collect(),
            ),
        };
        let is_for_play = start.path.is_none() || start.white.is_some() || start.black.is_some();
        let screen = start.screen.unwrap_or(if is_for_play { Screen::Play } else { Screen::Replay });
        let mut shared = Shared::new(game, library, start.player, runs, seed, screen);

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
        let play = PlayScreen::new(&mut shared, [start.white.unwrap_or(HUMAN.into()), black])?;
        let orbit = if start.top { Orbit::TOP } else { Orbit::HOME };
        Ok(Self { shared, replay, play, train: TrainScreen::default(), orbit, orbit_goal: orbit })
    }

    /// Sets a replay going, and picks the first run if none has been picked.
    pub fn resume(&mut self) -> Result<()> {
        if let (Screen::Replay, None, Some(entry)) =
            (self.shared.screen, self.replay.timeline(), self.shared.runs.first())
        {
            self.replay.open(&self.shared, Showing::run(entry.clone()));
            self.replay.wait_until_open()?;
        }
        self.replay.timeline().into_iter().for_each(|timeline| timeline.play());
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
        let ticked = match shared.screen {
            Screen::Replay => self.replay.tick(seconds * shared.speed),
            Screen::Play => self.play.live.tick(seconds * shared.speed),
            Screen::Train => Ok(()),
        };
        shared.report(ticked);
        self.train.tick(shared);
        if let Some(showing) = shared.to_replay.take() {
            self.replay.open(shared, showing);
            shared.screen = Screen::Replay;
        }
        if let Some(opponent) = shared.to_challenge.take() {
            self.play.challenge(shared, opponent);
            shared.screen = Screen::Play;
        }
    }

    pub fn shot(&mut self) -> Shot<G> {
        match (self.shared.screen, self.replay.timeline()) {
            (Screen::Replay, Some(timeline)) => timeline.shot(),
            (Screen::Play, _) => self.play.live.shot(),
            _ => Shot { state: self.shared.game.start(), action: None, entry: None, reader: None },
        }
    }

    pub fn show(&mut self, context: &Context, scene: &G::Scene) -> Viewport {
        self.top_bar(context);
        self.shared.show_message(context);
        let announcement = match self.shared.screen {
            Screen::Replay => self.replay.show(context, &mut self.shared),
            Screen::Play => self.play.show(context, &mut self.shared),
            Screen::Train => self.train.show(context, &mut self.shared),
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
            {
                let across = (pointer - rect.center()) / rect.size() * 2.0;
                let place = scene.pick(&self.play.live.shot(), lens.ray(vec2(across.x, -across.y)));
                self.play.live.click(place);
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
        board.inner
    }

    fn top_bar(&mut self, context: &Context) {
        egui::TopBottomPanel::top("top").frame(theme::panel(8)).show(context, |ui| {
            ui.horizontal(|ui| {
                ui.label(RichText::new(" tdlab  ").heading().color(theme::ACCENT));
                let train =
                    self.train.percent().map_or("Train".into(), |percent| format!("Train ({percent}%)"));
                for (screen, name) in
                    [(Screen::Replay, "Replay"), (Screen::Play, "Play"), (Screen::Train, &train)]
                {
                    ui.selectable_value(&mut self.shared.screen, screen, name);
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
