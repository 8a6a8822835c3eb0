//! The Play screen.

use std::path::PathBuf;

use egui_macroquad::egui::{self, Context, Key, RichText, Ui};

use super::{Shared, theme, widgets};
use crate::Result;
use crate::game::{Side, Turn};
use crate::play::CHAMPION;
use crate::viewer::scene::{Entry, Viewable};
use crate::viewer::state::{HUMAN, LiveGame, Showing, player_title};

const HINTS: usize = 4;

/// Who takes a side.
#[derive(Clone, PartialEq)]
struct Seat {
    name: String,
    title: String,
}

impl Seat {
    fn of(name: impl Into<String>) -> Self {
        let name = name.into();
        Self { title: player_title(&name), name }
    }
}

pub struct PlayScreen<G: Viewable> {
    pub live: LiveGame<G>,
    playing: [Seat; 2],
    seats: [Seat; 2],
    /// The side whose checkpoint's path is being typed, and the text so far.
    typing: Option<(Side, String)>,
    saved: Option<PathBuf>,
}

impl<G: Viewable> PlayScreen<G> {
    pub fn new(shared: &mut Shared<G>, names: [String; 2]) -> Result<Self> {
        let live = LiveGame::new(&shared.game.clone(), names.clone(), shared.next_seed())?;
        let seats = names.map(Seat::of);
        Ok(Self { live, playing: seats.clone(), seats, typing: None, saved: None })
    }

    fn new_game(&mut self, shared: &mut Shared<G>) {
        let started = Self::new(shared, self.seats.clone().map(|seat| seat.name));
        shared.report(started).into_iter().for_each(|screen| *self = screen);
    }

    pub fn challenge(&mut self, shared: &mut Shared<G>, opponent: String) {
        self.seats = [Seat::of(HUMAN), Seat::of(opponent)];
        self.new_game(shared);
    }

    /// Returns what to announce over the board.
    pub fn show(&mut self, context: &Context, shared: &mut Shared<G>) -> Option<String> {
        theme::side_panel(context, |ui| {
            let before = self.seats.clone();
            Side::BOTH.into_iter().for_each(|side| self.choose_seat(ui, shared, side));
            // Before the first roll there is nothing to lose, so a choice takes effect at once.
            if self.seats != before && self.live.timeline.moves().is_empty() {
                self.new_game(shared);
            }
            if self.seats != self.playing {
                ui.label(theme::faint("New Game starts with these players."));
            }
            self.game_buttons(ui, shared);
            ui.separator();
            let timeline = &self.live.timeline;
            widgets::players(ui, &shared.game, timeline, &self.live.titles, timeline.shown_state());
            self.turn_controls(ui, shared);
            ui.horizontal(|ui| {
                ui.spacing_mut().slider_width = 190.0;
                widgets::speed_slider(ui, &mut shared.speed);
            });
            if let Some(path) = &self.saved {
                ui.label(theme::faint(format!("Saved as {}", path.display())));
            }
            self.hints(ui, shared);
            ui.separator();
            widgets::move_list(ui, &self.live.timeline, |_| false);
        });
        self.live.announcement()
    }

    fn choose_seat(&mut self, ui: &mut Ui, shared: &mut Shared<G>, side: Side) {
        let seat = &mut self.seats[side.index()];
        ui.horizontal(|ui| {
            widgets::side_dot(ui, side);
            ui.add_sized([44.0, 24.0], egui::Label::new(G::SIDES[side.index()]));
            let menu =
                egui::ComboBox::from_id_salt(side).width(ui.available_width()).height(420.0).truncate();
            menu.selected_text(&seat.title).show_ui(ui, |ui| {
                let (game, names) = (&shared.game, [HUMAN, "random"].into_iter());
                let names = names
                    .chain(game.baselines().into_iter().map(|baseline| baseline.name))
                    .chain(game.champion().map(|_| CHAMPION));
                let names = names.chain(game.programs().into_iter().map(|(name, _)| name)).map(String::from);
                for name in names.chain(shared.library.opponent()) {
                    let choice = Seat::of(name);
                    ui.selectable_value(seat, choice.clone(), choice.title);
                }
                if ui.selectable_label(false, "a path, or a name such as champion@2…").clicked() {
                    self.typing = Some((side, String::new()));
                }
                for entry in &shared.runs {
                    let name = entry.run.folder.path.to_string_lossy().into_owned();
                    ui.selectable_value(seat, Seat { name, title: entry.title() }, entry.title());
                }
            });
        });
        let Some((_, text)) = self.typing.as_mut().filter(|(typed_for, _)| *typed_for == side) else {
            return;
        };
        if let Some(path) = widgets::path_field(ui, text, "path or name", "Use")
            && shared.report(crate::play::load_player(&shared.game, &path)).is_some()
        {
            (*seat, self.typing) = (Seat::of(path), None);
        }
    }

    fn game_buttons(&mut self, ui: &mut Ui, shared: &mut Shared<G>) {
        let has_begun = self.live.timeline.turns() > 0;
        ui.horizontal(|ui| {
            if theme::action(ui, "New Game", true, None) {
                self.new_game(shared);
            }
            if theme::action(ui, "Abort", !self.live.is_over(), None) {
                self.live.abort();
            }
            let (saves, replays) =
                (theme::action(ui, "Save", has_begun, None), theme::action(ui, "Replay", has_begun, None));
            if saves || replays {
                let path = self.saved.clone().unwrap_or_else(|| shared.library.next_game_path());
                self.saved = shared.report(self.live.save(&path)).map(|()| path);
                shared.to_replay = self.saved.clone().filter(|_| replays).map(Showing::file);
            }
        });
    }

    fn turn_controls(&mut self, ui: &mut Ui, shared: &mut Shared<G>) {
        let live = &mut self.live;
        let prompt = match &live.entry {
            Some(entry) => entry.prompt(),
            None if live.is_over() => "The game is over.".into(),
            None if live.can_roll() => "Your roll.".into(),
            None if live.is_thinking() => "Thinking…".into(),
            None => String::new(),
        };
        ui.add_sized(
            [ui.available_width(), 26.0],
            egui::Label::new(RichText::new(prompt).color(theme::ACCENT).size(13.0)).truncate(),
        );
        let (name, is_ready) = match &live.entry {
            Some(entry) => ("Done", entry.finished().is_some()),
            None => ("Roll Dice", live.can_roll()),
        };
        if theme::main_action(ui, name, is_ready, Some(Key::Space)) {
            live.proceed();
        }
        ui.horizontal(|ui| {
            if theme::action(ui, "Undo", live.entry.as_ref().is_some_and(Entry::can_undo), Some(Key::U)) {
                live.entry.iter_mut().for_each(Entry::undo);
            }
            if theme::action(ui, "Hint", live.entry.is_some(), Some(Key::H)) {
                live.ask_hint(shared.advisor());
            }
        });
    }

    fn hints(&mut self, ui: &mut Ui, shared: &Shared<G>) {
        let (Some((advisor, choices)), Turn::Decide(mover)) =
            (&self.live.hint, shared.game.turn(self.live.timeline.last_state()))
        else {
            return;
        };
        theme::section(ui, &format!("Click one to play it. Advice from {advisor}"));
        if let Some(rank) = widgets::choices(ui, (1..).zip(choices.iter().take(HINTS)), mover, None) {
            self.live.follow_hint(rank - 1);
        }
    }
}
