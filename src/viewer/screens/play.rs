//! The Play screen.

use egui_macroquad::egui::{self, Align2, Context, Key, Rect, RichText, Ui};

use super::{Shared, details, theme, widgets};
use crate::Result;
use crate::error::refuse;
use crate::game::{Chance, Details, Side};
use crate::library::{HUMAN, Setup, data_folder};
use crate::play::names::built_in_names;
use crate::viewer::scene::{Entry, Viewable};
use crate::viewer::state::{Autosave, LiveGame, player_title};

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
    autosave: Autosave,
    /// For the next game.
    seats: [Seat; 2],
    has_cube: bool,
    /// The side whose checkpoint's path is being typed, and the text so far.
    typing: Option<(Side, String)>,
    editing: Option<Details>,
}

impl<G: Viewable> PlayScreen<G> {
    pub fn new(shared: &mut Shared<G>, players: [String; 2], has_cube: bool) -> Result<Self> {
        let setup = Setup { players, seed: shared.next_seed(), has_cube };
        Ok(Self::around(LiveGame::new(&shared.game, setup)?, None))
    }

    fn around(live: LiveGame<G>, id: Option<i64>) -> Self {
        let Setup { players, has_cube, .. } = live.card.setup.clone();
        let autosave = Autosave::new(data_folder(), id, &live);
        Self { live, autosave, seats: players.map(Seat::of), has_cube, typing: None, editing: None }
    }

    /// Brings the library up to date, as the game is left.
    pub fn save(&mut self, shared: &mut Shared<G>) {
        let saved = if shared.keeps_games { self.autosave.save(&mut self.live) } else { Ok(()) };
        shared.report(saved);
    }

    fn new_game(&mut self, shared: &mut Shared<G>) {
        self.save(shared);
        let started = Self::new(shared, self.seats.clone().map(|seat| seat.name), self.has_cube);
        if let Some(screen) = shared.report(started) {
            *self = screen;
        }
    }

    pub fn challenge(&mut self, shared: &mut Shared<G>, opponent: String) {
        self.seats = [Seat::of(HUMAN), Seat::of(opponent)];
        self.new_game(shared);
    }

    pub fn resume(&mut self, shared: &mut Shared<G>, id: i64) -> Result<()> {
        self.save(shared);
        let (card, transcript) = shared.library()?.load(&shared.game, id)?;
        if card.result.is_some() {
            refuse!("game {id} of the library is over; the Library screen can open it");
        }
        *self = Self::around(LiveGame::resume(&shared.game, card, &transcript.moves)?, Some(id));
        Ok(())
    }

    pub fn tick(&mut self, seconds: f32, shared: &mut Shared<G>) -> Result<()> {
        if let Some((_, details)) = shared.described.take().filter(|&(id, _)| Some(id) == self.autosave.id) {
            self.live.card.details = details;
        }
        let ticked = self.live.tick(seconds, shared.speed);
        if shared.keeps_games { self.autosave.follow(&mut self.live).and(ticked) } else { ticked }
    }

    /// Returns what to announce over the board.
    pub fn show(&mut self, context: &Context, shared: &mut Shared<G>) -> Option<String> {
        theme::side_panel(context, |ui| {
            let chosen = |screen: &Self| (screen.seats.clone().map(|seat| seat.name), screen.has_cube);
            let before = chosen(self);
            for side in Side::BOTH {
                self.choose_seat(ui, shared, side);
            }
            self.game_buttons(ui, shared);
            ui.separator();
            let LiveGame { timeline, card, .. } = &self.live;
            widgets::players(
                ui,
                &shared.game,
                timeline,
                (&card.details.players, Some(card.seconds)),
                timeline.shown_state(),
            );
            self.turn_controls(ui, shared);
            ui.horizontal(|ui| {
                ui.spacing_mut().slider_width = 190.0;
                widgets::speed_slider(ui, &mut shared.speed);
            });
            // Before the first move there is nothing to lose, so a choice takes effect at once.
            if chosen(self) != before && self.live.timeline.moves().is_empty() {
                self.new_game(shared);
            }
            let Setup { players, has_cube, .. } = self.live.card.setup.clone();
            if chosen(self) != (players, has_cube) {
                ui.label(theme::faint("Your new choices start with New Game."));
            }
            self.hints(ui, shared);
            ui.separator();
            widgets::move_list(ui, &self.live.timeline, |_| false);
        });
        self.questions(context, shared, context.available_rect());
        if let Some(details) = details::edit(context, &mut self.editing, G::SIDES) {
            let saved = self.autosave.id.map_or(Ok(()), |id| shared.library()?.describe(id, &details));
            shared.report(saved);
            self.live.card.details = details;
        }
        self.live.announcement()
    }

    /// Buttons over the board, for a choice that clicks on it cannot make.
    fn questions(&mut self, context: &Context, shared: &Shared<G>, board: Rect) {
        let (live, state) = (&self.live, self.live.timeline.last_state());
        let answers = live.cube_actions().into_iter().filter(|_| !live.can_roll());
        let mut buttons: Vec<_> = answers.map(|mv| (shared.game.write_move(state, mv), mv)).collect();
        buttons.extend(live.entry.iter().flat_map(Entry::buttons));
        if buttons.is_empty() {
            return;
        }
        let area = egui::Area::new("question".into()).pivot(Align2::CENTER_BOTTOM).fade_in(false);
        area.fixed_pos(board.center_bottom() - egui::vec2(0.0, 12.0)).show(context, |ui| {
            theme::dialog().show(ui, |ui| {
                ui.horizontal(|ui| {
                    for (mut name, mv) in buttons {
                        if let Some(initial) = name.get_mut(..1) {
                            initial.make_ascii_uppercase();
                        }
                        if ui.button(RichText::new(name).size(19.0)).clicked() {
                            self.live.play(mv);
                        }
                    }
                })
            })
        });
    }

    fn choose_seat(&mut self, ui: &mut Ui, shared: &mut Shared<G>, side: Side) {
        let seat = &mut self.seats[side.index()];
        ui.horizontal(|ui| {
            widgets::side_dot(ui, side);
            ui.add_sized([44.0, 24.0], egui::Label::new(G::SIDES[side.index()]));
            let menu =
                egui::ComboBox::from_id_salt(side).width(ui.available_width()).height(420.0).truncate();
            menu.selected_text(&seat.title).show_ui(ui, |ui| {
                let names = [HUMAN]
                    .into_iter()
                    .chain(built_in_names(&shared.game))
                    .filter(|&name| name != "uci")
                    .map(String::from);
                for name in names.chain(shared.data.opponent()) {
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
        ui.horizontal(|ui| {
            // In a small window the letters round up to whole pixels, and the row must still fit.
            ui.spacing_mut().button_padding.x = 7.0;
            if theme::action(ui, "New Game", true, None) {
                self.new_game(shared);
            }
            if theme::action(ui, "Abort", !self.live.is_over(), None) {
                self.live.abort();
            }
            if theme::action(ui, "Details", true, None) {
                self.editing = Some(self.live.card.details.clone());
            }
            if theme::action(ui, "Replay", self.autosave.id.is_some(), None) {
                self.save(shared);
                shared.to_replay = self.autosave.id.map(|id| shared.saved(id));
            }
        });
    }

    fn turn_controls(&mut self, ui: &mut Ui, shared: &mut Shared<G>) {
        let live = &mut self.live;
        let prompt = match &live.entry {
            Some(entry) => entry.prompt(),
            None if live.is_over() => "The game is over.".into(),
            None if live.can_roll() => "Your roll.".into(),
            None if !live.cube_actions().is_empty() => "Take the cube, or drop?".into(),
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
        let has_dice = G::CHANCE == Chance::Throughout;
        if has_dice && theme::main_action(ui, name, is_ready, Some(Key::Space)) {
            live.proceed();
        }
        ui.horizontal(|ui| {
            if theme::action(ui, "Undo", live.entry.as_ref().is_some_and(Entry::can_undo), Some(Key::U))
                && let Some(entry) = &mut live.entry
            {
                entry.undo();
            }
            if theme::action(ui, "Hint", live.can_ask_hint(), Some(Key::H)) {
                live.ask_hint(shared.advisor());
            }
            if G::HAS_CUBE {
                let double = live.cube_actions().pop().filter(|_| live.can_roll());
                if theme::action(ui, "Double", double.is_some(), Some(Key::D))
                    && let Some(double) = double
                {
                    live.play(double);
                }
                ui.checkbox(&mut self.has_cube, "Use cube");
            }
        });
    }

    fn hints(&mut self, ui: &mut Ui, shared: &Shared<G>) {
        let (Some(hint), Some(mover)) =
            (&self.live.hint, shared.game.turn(self.live.timeline.last_state()).side())
        else {
            return;
        };
        if let Some(doubles) = hint.doubles {
            ui.label(format!("{} would {}.", hint.advisor, if doubles { "double" } else { "not double" }));
            return;
        }
        theme::section(ui, &format!("Click one to play it. Advice from {}", hint.advisor));
        if let Some(rank) = widgets::choices(ui, (1..).zip(hint.choices.iter().take(HINTS)), mover, None) {
            self.live.play(hint.choices[rank - 1].mv);
        }
    }
}
