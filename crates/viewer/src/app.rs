//! The shell that every game shares: its screens, its board, and what passes between them.

use std::path::Path;
use std::rc::Rc;

use egui_macroquad::egui::Context;
use tdlab_core::error::refuse;
use tdlab_core::{Error, Result};
use tdlab_games::GameKind;

use crate::board_view::{BoardView, Viewport};
use crate::library::HUMAN;
use crate::render::{Canvas, Orbit};
use crate::scene::{Scene, Shot, Viewable};
use crate::screens::position::{self, Pasteboard, PositionDialog};
use crate::screens::{
    ArcadeScreen, GameMenu, LibraryScreen, PlayScreen, Playing, ReplayScreen, Shared, TopBar,
    TrainScreen, theme,
};
use crate::start::{Screen, Start};
use crate::state::{Comparison, Reel, Showing, Timeline};
use crate::terms::Terms;
use crate::window::{AnyApp, Opener};

/// The turn that a picture shows unless one is asked for: late enough for a game to have taken
/// shape.
const PICTURESQUE_TURN: usize = 12;

struct App<G: Viewable> {
    game: G,
    shared: Shared,
    /// A position for the Play screen to start a game from.
    to_set_up: Option<G::State>,
    replay: ReplayScreen<G>,
    play: Box<dyn Playing<G>>,
    train: TrainScreen<G>,
    library: LibraryScreen,
    position_dialog: Option<PositionDialog>,
    board: BoardView<G>,
    /// What the board was last drawn with.
    drawn: Option<Shot<G>>,
}

pub fn opener<G: Viewable>(game: G) -> Opener {
    Opener {
        name: game.facts().name,
        open: Rc::new(move |start| Ok(Box::new(App::new(&game, start)?))),
    }
}

/// The position that stands on the command line in place of a path.
fn named_position<G: Viewable>(game: &G, start: &Start) -> Result<Option<G::State>> {
    match start.path.as_ref().and_then(|path| path.to_str()) {
        Some(text) if start.rival.is_none() && !Path::new(text).exists() => {
            game.read_id(text).transpose()
        }
        _ => Ok(None),
    }
}

/// Two networks are shown at a disagreement, and any other game after a turn.
fn pause<G: Viewable>(reel: &mut Reel<G>, start: &Start) -> Result<()> {
    let turns = reel.timeline.head.turns();
    if let Some(turn) = start.turn.filter(|&turn| turn > turns) {
        refuse!("--turn {turn} is past the game's {turns} turns");
    }
    if let Some(number) = start.number.filter(|&number| number > reel.count) {
        refuse!("--number {number} is past the last game, {}", reel.count);
    }
    let widest = reel.comparison.as_ref().and_then(Comparison::widest);
    let pictured = widest.unwrap_or(PICTURESQUE_TURN);
    match start.turn.or(start.is_for_picture.then_some(pictured)) {
        Some(turn) if reel.comparison.is_some() => reel.go_to(turn),
        Some(turn) => reel.timeline.head.seek(turn),
        None => {}
    }
    Ok(())
}

impl<G: Viewable> App<G> {
    /// Reads everything that was named, so that bad input is refused before a window opens.
    fn new(game: &G, mut start: Start) -> Result<Self> {
        let mut shared = Shared::new(GameKind::named(game.facts().name)?, &start)?;
        let set_up = named_position(game, &start)?;
        start.path.take_if(|_| set_up.is_some());
        shared.screen = start.screen();

        let mut replay = ReplayScreen::default();
        let showing = shared.named_showing(&start)?;
        let usual_opponent = G::CONTROLS.map_or(G::OPPONENT, |controls| controls.levels[1].1);
        let opponent = showing.as_ref().and_then(Showing::player);
        let opponent = opponent.unwrap_or_else(|| shared.usual_player(usual_opponent));
        if let Some(showing) = showing {
            replay.open(game, &shared, showing);
            replay.wait_until_open(start.is_for_picture)?;
        }
        if let Some(reel) = replay.reel() {
            pause(reel, &start)?;
        }

        let players = [
            start.white.unwrap_or(HUMAN.into()),
            start.black.unwrap_or(opponent),
        ];
        let Some(terms) = G::Terms::asked_for(start.length) else {
            refuse!("--length is for backgammon, not for {}", game.facts().name);
        };
        // With `const`, a game compiles only its own kind of screen.
        let mut play: Box<dyn Playing<G>> = if const { G::CONTROLS.is_some() } {
            Box::new(ArcadeScreen::new(game, &mut shared, players)?)
        } else {
            Box::new(PlayScreen::new(game, &mut shared, players, terms, set_up)?)
        };
        if start.is_for_picture
            && let Some(live) = play.live()
        {
            live.wait_for_hint()?;
        }
        if let Some(id) = start.resume {
            play.resume(&mut shared, id)?;
        }
        Ok(Self {
            game: game.clone(),
            train: TrainScreen::new(&shared)?,
            shared,
            to_set_up: None,
            replay,
            play,
            library: LibraryScreen::default(),
            position_dialog: None,
            board: BoardView::new(game, if start.top { Orbit::TOP } else { Orbit::HOME }),
            drawn: None,
        })
    }

    /// Does what one screen has asked of another.
    fn pass_on_requests(&mut self) {
        let shared = &mut self.shared;
        if let Some(showing) = shared.to_replay.take() {
            self.replay.open(&self.game, shared, showing);
            shared.screen = Screen::Replay;
        }
        if let Some(opponent) = shared.to_challenge.take() {
            self.play.challenge(shared, opponent);
            shared.screen = Screen::Play;
        }

        if let Some(set_up) = self.to_set_up.take() {
            self.play.set_up(shared, set_up);
            shared.screen = Screen::Play;
        }
        if let Some(id) = shared.to_resume.take() {
            let resumed = self.play.resume(shared, id);
            if shared.report(resumed).is_some() {
                shared.screen = Screen::Play;
            }
        }
    }

    /// The game on the board.
    fn timeline(&self) -> Option<&Timeline<G>> {
        match self.shared.screen {
            Screen::Replay => self.replay.timeline(),
            Screen::Play => Some(self.play.timeline()),
            Screen::Train => Some(&self.train.exhibition.as_ref()?.timeline),
            Screen::Library => None,
        }
    }

    fn shot(&self) -> Shot<G> {
        if self.shared.screen == Screen::Play {
            let mut shot = self.play.shot();
            shot.held = self.board.held;
            return shot;
        }
        let start = || Shot::of(self.game.start(), None);
        self.timeline().map_or_else(start, Timeline::shot)
    }

    fn copy_and_paste(&mut self, context: &Context) {
        position::shortcuts(context, self);
        if let Some(mut dialog) = self.position_dialog.take() {
            let is_closed = dialog.show(context, self) || self.to_set_up.is_some();
            self.position_dialog = (!is_closed).then_some(dialog);
        }
    }
}

impl<G: Viewable> Pasteboard for App<G> {
    fn ids(&self) -> Vec<(&'static str, String)> {
        match self.timeline() {
            Some(timeline) => self.game.ids(timeline.shown_state()),
            None => self.game.ids(&self.game.start()),
        }
    }

    fn paste(&mut self, text: &str) -> Result<()> {
        let Some(state) = self.game.read_id(text) else {
            let kinds: Vec<_> = self.ids().iter().map(|&(kind, _)| kind).collect();
            refuse!("that text holds no {}", kinds.join(" or "));
        };
        self.to_set_up = Some(state?);
        Ok(())
    }

    fn shared(&mut self) -> &mut Shared {
        &mut self.shared
    }
}

impl<G: Viewable> AnyApp for App<G> {
    fn game(&self) -> &'static str {
        self.game.facts().name
    }

    /// Only the screen in view moves on, though training carries on behind any of them.
    fn tick(&mut self, seconds: f32) {
        let shared = &mut self.shared;
        self.board.camera.tick(seconds);
        let ticked = match shared.screen {
            Screen::Replay => self.replay.tick(seconds, shared),
            Screen::Play => self.play.tick(seconds, shared),
            Screen::Train | Screen::Library => Ok(()),
        };
        shared.report(ticked);
        self.train.tick(seconds, shared);
        self.pass_on_requests();
    }

    fn show(&mut self, context: &Context, games: &mut GameMenu) -> Option<Viewport> {
        theme::set_side_colours(context, self.game.facts().side_colours);
        let has_ids = !self.game.ids(&self.game.start()).is_empty();
        let mut bar = TopBar {
            screen: &mut self.shared.screen,
            train_tab: self.train.panels.tab_name(),
            has_library: G::CONTROLS.is_none(),
            has_ids,
            games,
            orbit: &mut self.board.camera.goal,
        };
        let clicked = bar.show(context);
        if clicked.tab {
            self.save();
        }
        if clicked.position {
            self.position_dialog = Some(PositionDialog::default());
        }
        self.shared.show_message(context);
        if has_ids {
            self.copy_and_paste(context);
        }
        let shared = &mut self.shared;
        let overlay = match shared.screen {
            Screen::Replay => self.replay.show(context, shared),
            Screen::Play => self.play.show(context, shared),
            Screen::Train => self.train.show(context, &self.game, shared).into(),
            Screen::Library => {
                self.library.show(context, shared, &self.game);
                return None;
            }
        };
        let shot = self.shot();
        let is_playing = self.shared.screen == Screen::Play;
        let live = self.play.live().filter(|_| is_playing);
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
        let is_unpicked = self.shared.screen == Screen::Replay && self.replay.timeline().is_none();
        if is_unpicked && let Some(entry) = self.shared.runs.first() {
            let showing = Showing::run(entry.clone());
            self.replay.open(&self.game, &self.shared, showing);
            self.replay.wait_until_open(true)?;
        }
        self.play.set_going();
        if let Some(reel) = self.replay.reel() {
            reel.timeline.head.play();
        }
        Ok(())
    }

    fn turn_camera(&mut self, yaw: f32, pitch: f32) {
        self.board.camera.turn(yaw, pitch);
    }

    fn report(&mut self, error: Error) {
        self.shared.report::<()>(Err(error));
    }

    fn save(&mut self) {
        self.play.save(&mut self.shared);
        self.library.refresh();
    }
}
