//! The Replay screen.

use egui_macroquad::egui::{Color32, Context, Key, Ui};
use tdlab_core::Result;
use tdlab_core::game::Details;

use super::choices::{self, Row};
use super::picker::Picker;
use super::study::{self, Change};
use super::turns::RowKind;
use super::{Overlay, Shared, comparison, theme, transport, turns, widgets};
use crate::scene::Viewable;
use crate::state::{Background, Blunders, Contender, Reel, Replay, Showing, StudyReader, Timeline};

pub struct ReplayScreen<G: Viewable> {
    replay: Option<Replay<G>>,
    opening: Background<Replay<G>>,
    /// Open while the user is choosing.
    picker: Option<Picker>,
    studies: StudyReader,
    hides_study: bool,
}

impl<G: Viewable> Default for ReplayScreen<G> {
    fn default() -> Self {
        Self {
            replay: None,
            opening: Background::default(),
            picker: Some(Picker::default()),
            studies: StudyReader::default(),
            hides_study: false,
        }
    }
}

impl<G: Viewable> ReplayScreen<G> {
    /// Starts loading in the background.
    pub fn open(&mut self, game: &G, shared: &Shared, showing: Showing) {
        let (game, judge) = (game.clone(), shared.advisor.clone());
        self.opening = Background::spawn(move || Replay::open(&game, showing, judge));
    }

    /// A picture cannot wait for a later frame, so it needs the study too.
    pub fn wait_until_open(&mut self, with_study: bool) -> Result<()> {
        self.opening.wait().map(|opened| self.adopt(opened))?;
        if with_study {
            self.studies.wait()?;
        }
        Ok(())
    }

    fn adopt(&mut self, opened: Option<Replay<G>>) {
        if let Some(replay) = opened {
            let game = replay.reel.timeline.game.facts().name;
            self.studies.turn_to(replay.showing.study(), game);
            self.replay = Some(replay);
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
        if self.studies.tick(seconds, shared.game.facts.name)?
            && let Some(study) = &self.studies.study
        {
            replay.refresh(&study.runs);
        }
        replay.tick(seconds * shared.speed)
    }

    /// Returns the colours of the two moves that may be set against each other.
    fn show_study(&mut self, context: &Context, shared: &mut Shared) -> [Color32; 2] {
        let Some(replay) = self.replay.as_mut().filter(|_| self.studies.is_open()) else {
            return theme::RIVALS;
        };
        self.hides_study ^= theme::pressed(context, Key::C);
        let study = self.studies.study.as_ref();
        let change = if self.hides_study {
            study::keys(context, &mut replay.showing)
        } else {
            study::show(context, study, &mut replay.showing)
        };
        match change {
            Some(Change::Checkpoint) => replay.reload(),
            Some(Change::Runs(cursors)) => {
                shared.to_replay = Showing::of_cursors(cursors, shared.next_seed())
            }
            None => {}
        }
        match replay.reel.comparison {
            Some(_) => study::rival_colours(study, &replay.showing),
            None => theme::RIVALS,
        }
    }

    pub fn show(&mut self, context: &Context, shared: &mut Shared) -> Overlay<G::Move> {
        let colours = self.show_study(context, shared);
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
                two_networks(ui, replay, colours);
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
        transport::show(context, &mut replay.reel, &mut shared.speed, colours);
        match replay.reel.rival_moves() {
            Some(moves) => Overlay {
                announcement: notice,
                arrows: moves.into(),
                colours,
            },
            None => notice.or(replay.reel.timeline.announcement()).into(),
        }
    }
}

fn one_game<G: Viewable>(ui: &mut Ui, replay: &mut Replay<G>, shared: &mut Shared) {
    ui.label(&replay.reel.title);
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
    let heading = match &reel.advisor {
        _ if reel.withheld.is_some() => "Best moves".into(),
        advisor if *advisor == reel.title => "Best moves, in its own opinion".into(),
        advisor => format!("Best moves, according to {advisor}"),
    };
    theme::section(ui, &heading);
    widgets::room_for_rows(ui, 7.0, &mut |ui| best_moves(ui, reel));
    let ink = |turn, kind| {
        let Blunders { in_move, in_offer } = reel.blunders_in(turn);
        // An offer that was missed has no row of its own.
        let has_row = reel.timeline.offers.iter().any(|offer| offer.turn == turn);
        let is_marked = match kind {
            RowKind::Offer => in_offer,
            RowKind::Move => in_move || in_offer && !has_row,
        };
        if is_marked {
            theme::TROUBLE
        } else {
            theme::TEXT
        }
    };
    if let Some(turn) = turn_list(ui, &reel.timeline, &ink) {
        reel.go_to(turn);
    }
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
        if let Some(offer) = &reel.opinions[turn - 1].offer {
            let ink = if reel.blunders_in(turn).in_offer {
                theme::TROUBLE
            } else {
                theme::FAINT
            };
            let text = format!("Before rolling: {}", offer.in_words());
            theme::line(ui, theme::faint(text).color(ink));
        }
        let mut rows = Vec::new();
        for (rank, choice) in &reel.opinions[turn - 1].choices {
            rows.push(Row::new(*rank, choice, Some(played), &arrows));
        }
        choices::show(ui, &rows, mover);
    }
}

fn two_networks<G: Viewable>(ui: &mut Ui, replay: &mut Replay<G>, colours: [Color32; 2]) {
    let (Showing::Pair { contenders, .. }, Some(both)) =
        (&mut replay.showing, &replay.reel.comparison)
    else {
        return;
    };
    let do_disagree = !both.disagreements.is_empty();
    if comparison::contenders(ui, contenders, &both.titles, colours) {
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
        comparison::verdict(
            ui,
            both,
            reel.timeline.head.current_turn(),
            &reel.advisor,
            colours,
        );
    }
    let ink = |turn, _| {
        if reel.is_notable(turn) {
            theme::ACCENT
        } else {
            theme::TEXT
        }
    };
    if let Some(turn) = turn_list(ui, &reel.timeline, &ink) {
        reel.go_to(turn);
    }
}

fn turn_list<G: Viewable>(ui: &mut Ui, timeline: &Timeline<G>, ink: turns::Ink) -> Option<usize> {
    ui.separator();
    let caption = |turn| timeline.caption(turn);
    turns::list(ui, &timeline.head, &caption, &timeline.offers, ink)
}
