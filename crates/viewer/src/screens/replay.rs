//! The Replay screen.

use egui_macroquad::egui::{Color32, Context, Key, Ui};
use tdlab_core::Result;
use tdlab_core::game::Details;

use super::choices::{self, Row};
use super::picker::Picker;
use super::{Overlay, Shared, comparison, theme, transport, turns, widgets};
use crate::scene::Viewable;
use crate::state::{Background, Contender, Reel, Replay, Showing, Timeline};

pub struct ReplayScreen<G: Viewable> {
    replay: Option<Replay<G>>,
    opening: Background<Replay<G>>,
    /// Open while the user is choosing.
    picker: Option<Picker>,
}

impl<G: Viewable> Default for ReplayScreen<G> {
    fn default() -> Self {
        Self {
            replay: None,
            opening: Background::default(),
            picker: Some(Picker::default()),
        }
    }
}

impl<G: Viewable> ReplayScreen<G> {
    /// Starts loading in the background.
    pub fn open(&mut self, game: &G, shared: &Shared, showing: Showing) {
        let (game, judge) = (game.clone(), shared.advisor.clone());
        self.opening = Background::spawn(move || Replay::open(&game, showing, judge));
    }

    pub fn wait_until_open(&mut self) -> Result<()> {
        self.opening.wait().map(|opened| self.adopt(opened))
    }

    fn adopt(&mut self, opened: Option<Replay<G>>) {
        if opened.is_some() {
            self.replay = opened;
            self.picker = None;
        }
    }

    pub fn reel(&mut self) -> Option<&mut Reel<G>> {
        self.replay.as_mut().map(|replay| &mut replay.reel)
    }

    pub fn timeline(&self) -> Option<&Timeline<G>> {
        self.replay.as_ref().map(|replay| &replay.reel.timeline)
    }

    pub fn tick(&mut self, seconds: f32, shared: &mut Shared) -> Result<()> {
        let opened = self.opening.poll()?;
        self.adopt(opened);
        let has_news = shared.look_for_new_checkpoints(seconds);
        let Some(replay) = &mut self.replay else {
            return Ok(());
        };
        if has_news {
            replay.refresh(&shared.runs);
        }
        replay.tick(seconds * shared.speed)
    }

    pub fn show(&mut self, context: &Context, shared: &mut Shared) -> Overlay<G::Move> {
        theme::side_panel(context, |ui| match (&mut self.picker, &mut self.replay) {
            (Some(picker), replay) => {
                let back = replay.is_some().then_some("Back");
                let is_closed = widgets::heading(ui, "Pick something to watch", back);
                picker.show(ui, shared);
                self.picker.take_if(|_| is_closed);
            }
            (None, Some(replay)) if replay.reel.comparison.is_some() => {
                self.picker =
                    widgets::heading(ui, "Two networks", Some("Open…")).then(Picker::comparing);
                two_networks(ui, replay);
            }
            (None, Some(replay)) => {
                self.picker = widgets::heading(ui, "Replay", Some("Open…")).then(Picker::default);
                one_game(ui, replay, shared);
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

fn one_game<G: Viewable>(ui: &mut Ui, replay: &mut Replay<G>, shared: &mut Shared) {
    ui.label(replay.showing.title());
    let is_behind = replay.is_behind();
    let reel = &replay.reel;
    let ending = reel.early_result.as_deref().unwrap_or_default();
    facts(ui, &reel.place, &reel.details, ending, is_behind);
    if let Some(problem) = &reel.problem {
        ui.label(theme::faint(format!("Problem: {problem}")).color(theme::TROUBLE));
    }
    ui.horizontal_wrapped(|ui| {
        let has_next = replay.showing.number_mut().is_some();
        if theme::action(ui, "Next game", has_next, Some(Key::N)) {
            replay.next_game();
        }
        let has_blunders = !replay.reel.notable_turns().is_empty();
        if has_blunders && theme::action(ui, "Next blunder", true, Some(Key::B)) {
            replay.reel.next_notable();
        }
        checkpoint_buttons(ui, &replay.showing, shared);
    });
    ui.separator();
    let reel = &mut replay.reel;
    turns::players(ui, reel.standings(), &reel.details.players, reel.seconds);
    theme::section(ui, &format!("Best moves, says {}", reel.advisor));
    widgets::room_for_rows(ui, 5.0, &mut |ui| best_moves(ui, reel));
    turn_list(ui, reel, theme::TROUBLE);
}

fn facts(ui: &mut Ui, place: &str, details: &Details, ending: &str, is_behind: bool) {
    let mut facts = vec![place, &details.event, &details.place, &details.date, ending];
    if is_behind {
        facts.push("a newer checkpoint plays the next game");
    }
    facts.retain(|fact| !fact.is_empty());
    if !facts.is_empty() {
        theme::note(ui, &facts.join(" · "));
    }
}

fn checkpoint_buttons(ui: &mut Ui, showing: &Showing, shared: &mut Shared) {
    if showing.player().is_some() && theme::button(ui, "Play against it") {
        shared.to_challenge = showing.player();
    }
    if let Showing::Run { cursor, .. } = showing {
        let has_two = cursor.entry.checkpoints.len() > 1;
        if theme::action(ui, "Compare early and late", has_two, None) {
            shared.compare([Contender::of(&cursor.entry), Contender::of(&cursor.entry)]);
        }
    }
}

/// Of the turn in view.
fn best_moves<G: Viewable>(ui: &mut Ui, reel: &Reel<G>) {
    let turn = reel.timeline.head.current_turn();
    if let Some(reason) = &reel.withheld {
        ui.label(format!("No move is judged: {reason}."));
    } else if turn > 0 {
        let (_, mover) = reel.timeline.head.decision(turn);
        let (_, played) = reel.timeline.turn(turn);
        let arrows = reel.rival_moves().map(Vec::from).unwrap_or_default();
        let mut rows = Vec::new();
        for (rank, choice) in &reel.opinions[turn - 1].choices {
            rows.push(Row::new(*rank, choice, Some(played), &arrows));
        }
        choices::show(ui, &rows, mover);
    }
}

fn two_networks<G: Viewable>(ui: &mut Ui, replay: &mut Replay<G>) {
    let (Showing::Pair { contenders, .. }, Some(both)) =
        (&mut replay.showing, &replay.reel.comparison)
    else {
        return;
    };
    let do_disagree = !both.disagreements.is_empty();
    if comparison::contenders(ui, contenders, &both.titles) {
        replay.reload();
    }
    ui.separator();
    ui.horizontal(|ui| {
        ui.spacing_mut().button_padding.x = 7.0;
        if theme::action(ui, "◀", do_disagree, Some(Key::S)) {
            replay.reel.previous_notable();
        }
        if theme::action(ui, "Next disagreement", do_disagree, Some(Key::D)) {
            replay.reel.next_notable();
        }
        if theme::action(ui, "Next game", true, Some(Key::N)) {
            replay.next_game();
        }
    });
    let reel = &mut replay.reel;
    turns::players(ui, reel.standings(), &reel.details.players, reel.seconds);
    ui.separator();
    if let Some(both) = &reel.comparison {
        comparison::verdict(ui, both, reel.timeline.head.current_turn(), &reel.advisor);
    }
    turn_list(ui, reel, theme::ACCENT);
}

/// `colour` is for the notable turns.
fn turn_list<G: Viewable>(ui: &mut Ui, reel: &mut Reel<G>, colour: Color32) {
    ui.separator();
    let (head, caption) = (&reel.timeline.head, |turn| reel.timeline.caption(turn));
    if let Some(turn) = turns::list(ui, head, &caption, &reel.notable_turns(), colour) {
        reel.go_to(turn);
    }
}
