//! The shell that every game shares: the screens, and the bar that leads from one to another.

use std::path::Path;
use std::rc::Rc;

use egui_macroquad::egui;
use egui_macroquad::egui::{Align, Context, Key, Layout, RichText, Ui};
use tdlab_core::error::refuse;
use tdlab_core::{Error, Result};

use super::board_view::{BoardView, Viewport};
use super::render::{Canvas, Orbit};
use super::scene::{Scene, Shot, Viewable};
use super::screens::position::PositionDialog;
use super::screens::{
    ArcadeScreen, LibraryScreen, PlayScreen, ReplayScreen, Shared, Stakes, TrainScreen, position,
    theme,
};
use super::start::{Opener, Screen, Start};
use super::state::{Contender, DataFolder, Reel, Showing, Timeline};
use super::window::AnyApp;
use crate::library::HUMAN;

/// The turn that a picture shows unless one is asked for: late enough for a game to have taken
/// shape.
const PICTURESQUE_TURN: usize = 12;

/// The Play screen, by the kind of game.
enum Play<G: Viewable> {
    InTurns(Box<PlayScreen<G>>),
    InRealTime(Box<ArcadeScreen<G>>),
}

struct App<G: Viewable> {
    shared: Shared<G>,
    replay: ReplayScreen<G>,
    play: Play<G>,
    train: TrainScreen<G>,
    library: LibraryScreen,
    position_dialog: Option<PositionDialog>,
    board: BoardView<G>,
    /// What the board was last drawn with.
    drawn: Option<Shot<G>>,
}

pub fn opener<G: Viewable>(game: G) -> Opener {
    Opener {
        name: G::NAME,
        open: Rc::new(move |start| Ok(Box::new(App::new(&game, start)?))),
    }
}

/// The position that stands on the command line in place of a path.
fn named_position<G: Viewable>(game: &G, start: &Start) -> Result<Option<G::State>> {
    let path = start
        .path
        .as_ref()
        .filter(|path| start.rival.is_none() && !path.exists());
    path.and_then(|path| game.read_id(path.to_str()?))
        .transpose()
}

/// What the command line asks to see replayed.
fn named_showing<G: Viewable>(
    shared: &mut Shared<G>,
    start: &Start,
    seed: u64,
) -> Result<Option<Showing>> {
    match (&start.path, &start.rival) {
        (Some(first), Some(second)) => {
            let contenders = [
                Contender::locate(&shared.game, first)?,
                Contender::locate(&shared.game, second)?,
            ];
            for folder in [second, first].into_iter().filter(|path| path.is_dir()) {
                shared.locate(folder)?;
            }
            Showing::pair(contenders, seed).map(Some)
        }
        (Some(path), None) => shared.locate(path),
        (None, _) => {
            // Neither folder need hold any runs.
            for folder in [&shared.data.folder.clone(), Path::new("checkpoints")] {
                shared.locate(folder).ok();
            }
            Ok(None)
        }
    }
}

/// Two networks are shown at a disagreement, and any other game after a turn.
fn pause<G: Viewable>(reel: &mut Reel<G>, start: &Start) -> Result<()> {
    let turns = reel.timeline.turns();
    if let Some(turn) = start.turn.filter(|&turn| turn > turns) {
        refuse!("--turn {turn} is past the game's {turns} turns");
    }
    let widest = reel
        .comparison
        .as_ref()
        .and_then(|comparison| comparison.widest());
    match start.turn.or(start
        .is_for_picture
        .then(|| widest.unwrap_or(PICTURESQUE_TURN)))
    {
        Some(turn) if reel.comparison.is_some() => reel.go_to(turn),
        Some(turn) => reel.timeline.seek(turn),
        None => {}
    }
    Ok(())
}

impl<G: Viewable> App<G> {
    /// Reads everything that was named, so that bad input is refused before a window opens.
    fn new(game: &G, mut start: Start) -> Result<Self> {
        let clock = || {
            std::time::UNIX_EPOCH
                .elapsed()
                .unwrap_or_default()
                .as_nanos() as u64
        };
        let seed = start
            .seed
            .unwrap_or_else(|| if start.is_for_picture { 1 } else { clock() });
        start
            .player
            .iter()
            .try_for_each(|name| tdlab_games::load_player::<G>(name).map(drop))?;
        let mut shared = Shared::new(
            game,
            DataFolder::for_game(G::NAME),
            start.player.clone(),
            seed,
        );
        shared.keeps_games = !start.is_for_picture;
        let set_up = named_position(game, &start)?;
        start.path.take_if(|_| set_up.is_some());
        let is_for_play = start.path.is_none()
            || start.white.is_some()
            || start.black.is_some()
            || start.length.is_some();
        shared.screen = start.screen.unwrap_or(if is_for_play {
            Screen::Play
        } else {
            Screen::Replay
        });

        let mut replay = ReplayScreen::default();
        let showing = named_showing(&mut shared, &start, seed)?;
        let usual_opponent = G::CONTROLS.map_or(G::OPPONENT, |controls| controls.levels[1].1);
        let opponent = showing
            .as_ref()
            .and_then(Showing::player)
            .unwrap_or(usual_opponent.into());
        if let Some(showing) = showing {
            replay.open(&shared, showing);
            replay.wait_until_open()?;
        }
        if let Some(reel) = replay.reel() {
            pause(reel, &start)?;
        }

        let players = [
            start.white.unwrap_or(HUMAN.into()),
            start.black.unwrap_or(opponent),
        ];
        let play = match (G::CONTROLS, start.resume) {
            (Some(_), Some(_)) => refuse!("a game of {} cannot be resumed", G::NAME),
            (Some(_), _) if start.length.is_some() => {
                refuse!("--length is for backgammon, not for {}", G::NAME)
            }
            (Some(controls), None) => {
                Play::InRealTime(ArcadeScreen::new(&mut shared, controls, players)?.into())
            }
            (None, resumed) => {
                let usual = if G::HAS_CUBE {
                    Stakes::Money
                } else {
                    Stakes::NoCube
                };
                let stakes = start.length.map_or(usual, Stakes::MatchTo);
                let mut play = PlayScreen::new(&mut shared, players, stakes, set_up)?;
                if start.is_for_picture {
                    play.live.wait_for_hint()?;
                }
                if let Some(id) = resumed {
                    play.resume(&mut shared, id)?;
                }
                Play::InTurns(play.into())
            }
        };
        Ok(Self {
            shared,
            replay,
            play,
            train: TrainScreen::new()?,
            library: LibraryScreen::default(),
            position_dialog: None,
            board: BoardView::new(if start.top { Orbit::TOP } else { Orbit::HOME }),
            drawn: None,
        })
    }

    /// Does what one screen has asked of another.
    fn pass_on_requests(&mut self) {
        let shared = &mut self.shared;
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
        let Play::InTurns(play) = &mut self.play else {
            return;
        };
        if let Some(set_up) = shared.to_set_up.take() {
            play.set_up(shared, set_up);
            shared.screen = Screen::Play;
        }
        if let Some(id) = shared.to_resume.take() {
            let resumed = play.resume(shared, id);
            if shared.report(resumed).is_some() {
                shared.screen = Screen::Play;
            }
        }
    }

    /// The game on the board.
    fn timeline(&self) -> Option<&Timeline<G>> {
        match (self.shared.screen, &self.play) {
            (Screen::Replay, _) => self.replay.timeline(),
            (Screen::Play, Play::InTurns(play)) => Some(&play.live.timeline),
            (Screen::Play, Play::InRealTime(play)) => Some(&play.arcade.timeline),
            (Screen::Train, _) => self.train.timeline(),
            (Screen::Library, _) => None,
        }
    }

    fn shot(&self) -> Shot<G> {
        match (self.shared.screen, &self.play) {
            (Screen::Play, Play::InTurns(play)) => Shot {
                held: self.board.held,
                ..play.live.shot()
            },
            _ => self
                .timeline()
                .map_or_else(|| Shot::of(self.shared.game.start(), None), Timeline::shot),
        }
    }

    fn has_ids(&self) -> bool {
        !self.shared.game.ids(&self.shared.game.start()).is_empty()
    }

    fn copy_and_paste(&mut self, context: &Context) {
        let state = self
            .timeline()
            .map_or(self.shared.game.start(), |timeline| {
                timeline.shown_state().clone()
            });
        position::shortcuts(context, &mut self.shared, &state);
        self.position_dialog
            .take_if(|dialog| !dialog.show(context, &mut self.shared, &state));
    }

    fn tabs(&mut self, ui: &mut Ui) {
        let train = self
            .train
            .percent()
            .map_or("Train".into(), |percent| format!("Train ({percent}%)"));
        let screens = [
            (Screen::Replay, "Replay"),
            (Screen::Play, "Play"),
            (Screen::Train, &train),
        ];
        let library = G::CONTROLS
            .is_none()
            .then_some((Screen::Library, "Library"));
        for (screen, name) in screens.into_iter().chain(library) {
            if ui
                .selectable_value(&mut self.shared.screen, screen, name)
                .clicked()
            {
                self.save();
            }
        }
    }

    /// From right to left.
    fn tools(&mut self, ui: &mut Ui, games: &[&'static str], chosen: &mut &'static str) {
        egui::ComboBox::from_id_salt("game")
            .width(130.0)
            .selected_text(G::NAME)
            .show_ui(ui, |ui| {
                for &name in games {
                    ui.selectable_value(chosen, name, name);
                }
            });
        for (orbit, name, key) in [
            (Orbit::HOME, "Reset view", Key::R),
            (Orbit::TOP, "Top view", Key::T),
        ] {
            if theme::action(ui, name, true, Some(key)) {
                self.board.orbit_goal = orbit;
            }
        }
        if self.has_ids() && theme::action(ui, "Position…", true, Some(Key::P)) {
            self.position_dialog = Some(PositionDialog::default());
        }
        if ui.available_width() > 230.0 {
            ui.label(
                RichText::new("Drag the table to orbit, scroll to zoom  ")
                    .small()
                    .weak(),
            );
        }
    }
}

impl<G: Viewable> AnyApp for App<G> {
    fn game(&self) -> &'static str {
        G::NAME
    }

    /// Only the screen in view moves on, though training carries on behind any of them.
    fn tick(&mut self, seconds: f32) {
        let shared = &mut self.shared;
        self.board.tick(seconds);
        let ticked = match (shared.screen, &mut self.play) {
            (Screen::Replay, _) => self.replay.tick(seconds, shared),
            (Screen::Play, Play::InTurns(play)) => play.tick(seconds, shared),
            (Screen::Play, Play::InRealTime(play)) => play.tick(seconds),
            (Screen::Train | Screen::Library, _) => Ok(()),
        };
        shared.report(ticked);
        self.train.tick(seconds, shared);
        self.pass_on_requests();
    }

    fn show(
        &mut self,
        context: &Context,
        games: &[&'static str],
        chosen: &mut &'static str,
    ) -> Option<Viewport> {
        egui::TopBottomPanel::top("top")
            .frame(theme::panel(8))
            .show(context, |ui| {
                ui.horizontal(|ui| {
                    ui.label(RichText::new(" tdlab  ").heading().color(theme::ACCENT));
                    self.tabs(ui);
                    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                        self.tools(ui, games, chosen)
                    });
                });
            });
        self.shared.show_message(context);
        if self.has_ids() {
            self.copy_and_paste(context);
        }
        let overlay = match (self.shared.screen, &mut self.play) {
            (Screen::Replay, _) => self.replay.show(context, &mut self.shared),
            (Screen::Play, Play::InTurns(play)) => play.show(context, &mut self.shared),
            (Screen::Play, Play::InRealTime(play)) => play.show(context, &mut self.shared).into(),
            (Screen::Train, _) => self.train.show(context, &mut self.shared).into(),
            (Screen::Library, _) => {
                self.library.show(context, &mut self.shared);
                return None;
            }
        };
        let shot = self.shot();
        let live = match (self.shared.screen, &mut self.play) {
            (Screen::Play, Play::InTurns(play)) => Some(&mut play.live),
            _ => None,
        };
        Some(self.board.show(context, &shot, overlay, live))
    }

    fn has_moved(&mut self) -> bool {
        let before = self.drawn.replace(self.shot());
        before != self.drawn
    }

    fn draw(&self, canvas: &mut Canvas) {
        self.board.scene().draw(&self.shot(), canvas);
    }

    fn set_going(&mut self) -> Result<()> {
        if let (Screen::Replay, None, Some(entry)) = (
            self.shared.screen,
            self.replay.timeline(),
            self.shared.runs.first(),
        ) {
            self.replay.open(&self.shared, Showing::run(entry.clone()));
            self.replay.wait_until_open()?;
        }
        if let Play::InRealTime(play) = &mut self.play {
            play.arcade.is_running = true;
        }
        if let Some(reel) = self.replay.reel() {
            reel.timeline.play();
        }
        Ok(())
    }

    fn turn_camera(&mut self, yaw: f32, pitch: f32) {
        self.board.turn_camera(yaw, pitch);
    }

    fn report(&mut self, error: Error) {
        self.shared.report::<()>(Err(error));
    }

    fn save(&mut self) {
        if let Play::InTurns(play) = &mut self.play {
            play.save(&mut self.shared);
        }
        self.library.refresh();
    }
}
