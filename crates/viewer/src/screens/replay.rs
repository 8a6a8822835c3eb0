//! The Replay screen.

use egui_macroquad::egui;
use egui_macroquad::egui::{Context, Key, Ui};
use tdlab_core::Result;
use tdlab_core::game::Details;

use super::picker::Picker;
use super::{Overlay, Shared, comparison, theme, transport, widgets};
use crate::scene::Viewable;
use crate::state::{Contender, Reel, Replay, Showing, Task, Timeline};

pub struct ReplayScreen<G: Viewable> {
    replay: Option<Replay<G>>,
    opening: Task<Replay<G>>,
    /// Open while the user is choosing.
    picker: Option<Picker>,
}

impl<G: Viewable> Default for ReplayScreen<G> {
    fn default() -> Self {
        Self {
            replay: None,
            opening: Task::default(),
            picker: Some(Picker::default()),
        }
    }
}

impl<G: Viewable> ReplayScreen<G> {
    /// Starts loading in the background.
    pub fn open(&mut self, shared: &Shared<G>, showing: Showing) {
        let (game, judges) = (shared.game.clone(), shared.judges());
        self.opening = Task::spawn(move || Replay::open(&game, showing, judges));
    }

    pub fn wait_until_open(&mut self) -> Result<()> {
        let opened = self.opening.wait();
        self.adopt(opened)
    }

    fn adopt(&mut self, opened: Option<Result<Replay<G>>>) -> Result<()> {
        if let Some(replay) = opened {
            (self.replay, self.picker) = (Some(replay?), None);
        }
        Ok(())
    }

    pub fn reel(&mut self) -> Option<&mut Reel<G>> {
        self.replay.as_mut().map(|replay| &mut replay.reel)
    }

    pub fn timeline(&self) -> Option<&Timeline<G>> {
        self.replay.as_ref().map(|replay| &replay.reel.timeline)
    }

    pub fn tick(&mut self, seconds: f32, shared: &mut Shared<G>) -> Result<()> {
        let opened = self.opening.poll();
        self.adopt(opened)?;
        let has_news = shared.look_for_new_checkpoints(seconds);
        let Some(replay) = &mut self.replay else {
            return Ok(());
        };
        if has_news {
            replay.refresh(&shared.runs);
        }
        replay.tick(seconds * shared.speed)
    }

    pub fn show(&mut self, context: &Context, shared: &mut Shared<G>) -> Overlay<G::Move> {
        theme::side_panel(context, |ui| match (&mut self.picker, &mut self.replay) {
            (Some(picker), replay) => {
                let is_closed = widgets::heading(
                    ui,
                    "Pick something to watch",
                    replay.is_some().then_some("Back"),
                );
                picker.show(ui, shared);
                self.picker.take_if(|_| is_closed);
            }
            (None, Some(replay)) if replay.reel.comparison.is_some() => {
                self.picker =
                    widgets::heading(ui, "Two networks", Some("Open…")).then(Picker::comparing);
                comparison::panel(ui, replay, shared);
            }
            (None, Some(replay)) => {
                self.picker = widgets::heading(ui, "Replay", Some("Open…")).then(Picker::default);
                about_the_game(ui, replay);
                buttons(ui, replay, shared);
                ui.separator();
                players(ui, &shared.game, &replay.reel);
                opinions(ui, &mut replay.reel);
            }
            (None, None) => {}
        });
        let is_loading =
            self.opening.is_busy() || self.replay.as_ref().is_some_and(Replay::is_loading);
        let notice = is_loading.then(|| "Loading…".to_owned());
        let Some(replay) = &mut self.replay else {
            return notice.into();
        };
        transport::show(context, replay, &mut shared.speed);
        match replay.reel.rival_moves() {
            Some(moves) => Overlay {
                announcement: notice,
                arrows: moves.into(),
            },
            None => notice.or(replay.reel.timeline.announcement()).into(),
        }
    }
}

fn about_the_game<G: Viewable>(ui: &mut Ui, replay: &mut Replay<G>) {
    ui.label(match &replay.showing {
        Showing::Run { cursor, .. } => cursor.entry.title(),
        Showing::Saved { id, .. } => format!("Game {id} of the library"),
        Showing::File { path, .. } | Showing::Checkpoint { path, .. } => path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned(),
        Showing::Pair { .. } => String::new(),
    });
    let is_behind = replay.is_behind();
    let Reel {
        details: Details {
            event, place, date, ..
        },
        early_result,
        problem,
        ..
    } = &replay.reel;
    let news = if is_behind {
        "a newer checkpoint plays the next game"
    } else {
        ""
    };
    let mut facts = vec![
        replay.reel.place.as_str(),
        event,
        place,
        date,
        early_result.as_deref().unwrap_or_default(),
        news,
    ];
    facts.retain(|fact| !fact.is_empty());
    if !facts.is_empty() {
        ui.label(theme::faint(facts.join(" · ")));
    }
    if let Some(problem) = problem {
        ui.label(theme::faint(format!("Problem: {problem}")).color(theme::TROUBLE));
    }
}

fn buttons<G: Viewable>(ui: &mut Ui, replay: &mut Replay<G>, shared: &mut Shared<G>) {
    ui.horizontal_wrapped(|ui| {
        if theme::action(
            ui,
            "Next game",
            replay.showing.game_mut().is_some(),
            Some(Key::N),
        ) {
            replay.next_game();
        }
        if !replay.reel.notable_turns().is_empty()
            && theme::action(ui, "Next blunder", true, Some(Key::B))
        {
            replay.reel.next_notable();
        }
        if replay.showing.player().is_some() && theme::action(ui, "Play against it", true, None) {
            shared.to_challenge = replay.showing.player();
        }
        if let Showing::Run { cursor, .. } = &replay.showing
            && theme::action(
                ui,
                "Compare early and late",
                cursor.entry.checkpoints.len() > 1,
                None,
            )
        {
            shared.compare([(); 2].map(|()| Contender::of(&cursor.entry)));
        }
    });
}

pub(super) fn players<G: Viewable>(ui: &mut Ui, game: &G, reel: &Reel<G>) {
    let (turn, in_view) = (reel.timeline.current_turn(), reel.timeline.shot());
    let state = if turn > 0 {
        reel.timeline.turn(turn).1
    } else {
        &in_view.state
    };
    widgets::players(
        ui,
        game,
        &reel.timeline,
        (&reel.details.players, reel.seconds),
        state,
    );
}

/// The best moves of the turn in view, and the list of turns.
fn opinions<G: Viewable>(ui: &mut Ui, reel: &mut Reel<G>) {
    let turn = reel.timeline.current_turn();
    theme::section(ui, &format!("Best moves, says {}", reel.advisor));
    ui.allocate_ui(
        egui::vec2(ui.available_width(), 5.0 * widgets::ROW_HEIGHT),
        |ui| {
            ui.set_min_height(5.0 * widgets::ROW_HEIGHT);
            if let Some(reason) = &reel.withheld {
                ui.label(format!("No move is judged: {reason}."));
            } else if turn > 0 {
                let (mover, _, played) = reel.timeline.turn(turn);
                let ranked = reel.opinions[turn - 1]
                    .choices
                    .iter()
                    .map(|(rank, choice)| (*rank, choice));
                let arrows = reel.rival_moves().map(Vec::from).unwrap_or_default();
                widgets::choices(ui, ranked, mover, Some(played), &arrows);
            }
        },
    );
    ui.separator();
    let colour_of = |turn| {
        if reel.is_notable(turn) {
            theme::TROUBLE
        } else {
            theme::TEXT
        }
    };
    if let Some(turn) = widgets::move_list(ui, &reel.timeline, colour_of) {
        reel.go_to(turn);
    }
}
