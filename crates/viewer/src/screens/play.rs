//! The Play screen.

use egui_macroquad::egui;
use egui_macroquad::egui::{Align2, Context, Key, Rect, RichText, Ui};
use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_core::game::{Chance, Details, Side};

use super::seats::Seats;
use super::{Overlay, Shared, Stakes, details, hints, theme, widgets};
use crate::library::{HUMAN, Setup, data_folder};
use crate::scene::{Entry, Viewable};
use crate::state::{Autosave, LiveGame, saved_match};

pub struct PlayScreen<G: Viewable> {
    pub live: LiveGame<G>,
    autosave: Autosave,
    /// Where the game began, if not at the start. The library cannot hold such a game.
    set_up: Option<G::State>,
    /// For the next game.
    seats: Seats,
    stakes: Stakes,
    editing: Option<Details>,
}

fn stakes_of<G: Viewable>(game: &G, live: &LiveGame<G>) -> Stakes {
    match game.match_length(live.timeline.last_state()) {
        Some(length) => Stakes::MatchTo(length),
        None if live.card.setup.has_cube => Stakes::Money,
        None => Stakes::NoCube,
    }
}

impl<G: Viewable> PlayScreen<G> {
    /// A set-up position keeps any score that it has, whatever the stakes.
    pub fn new(
        shared: &mut Shared<G>,
        players: [String; 2],
        stakes: Stakes,
        set_up: Option<G::State>,
    ) -> Result<Self> {
        let seed = shared.next_seed();
        let game = &shared.game;
        let start = match (&set_up, stakes) {
            (Some(set_up), _) => set_up.clone(),
            (None, Stakes::MatchTo(length)) => match game.start_of_match(length) {
                Some(start) => start,
                None => refuse!("--length is for backgammon, not for {}", G::NAME),
            },
            (None, _) => game.start(),
        };
        let has_cube = stakes != Stakes::NoCube || game.score(&start).is_some();
        let mut live = LiveGame::new(
            game,
            Setup {
                players,
                seed,
                has_cube,
            },
            start,
        )?;
        if set_up.is_some() {
            // Whoever pastes a position wants to know what to do in it.
            live.tick(0.0, 1.0)?;
            live.ask_hint(shared.advisor());
        }
        Ok(Self {
            set_up,
            ..Self::around(game, live, None)
        })
    }

    fn around(game: &G, live: LiveGame<G>, id: Option<i64>) -> Self {
        Self {
            autosave: Autosave::new(data_folder(), id, &live),
            set_up: None,
            seats: Seats::new(live.card.setup.players.clone()),
            stakes: stakes_of(game, &live),
            editing: None,
            live,
        }
    }

    fn is_kept(&self, shared: &Shared<G>) -> bool {
        shared.keeps_games && self.set_up.is_none()
    }

    /// Brings the library up to date, as the game is left.
    pub fn save(&mut self, shared: &mut Shared<G>) {
        let saved = if self.is_kept(shared) {
            self.autosave.save(&mut self.live)
        } else {
            Ok(())
        };
        shared.report(saved);
    }

    fn new_game(&mut self, shared: &mut Shared<G>, set_up: Option<G::State>) {
        self.save(shared);
        let started = Self::new(shared, self.seats.names.clone(), self.stakes, set_up);
        if let Some(screen) = shared.report(started) {
            *self = screen;
        }
    }

    pub fn challenge(&mut self, shared: &mut Shared<G>, opponent: String) {
        self.seats = Seats::new([HUMAN.into(), opponent]);
        self.new_game(shared, None);
    }

    /// A person takes the first side, which an ID has on roll, against whichever program was
    /// playing.
    pub fn set_up(&mut self, shared: &mut Shared<G>, set_up: G::State) {
        let program = self
            .seats
            .names
            .iter()
            .rfind(|name| !name.eq_ignore_ascii_case(HUMAN));
        self.seats = Seats::new([HUMAN.into(), program.map_or(HUMAN.into(), String::clone)]);
        self.new_game(shared, Some(set_up));
    }

    pub fn resume(&mut self, shared: &mut Shared<G>, id: i64) -> Result<()> {
        self.save(shared);
        let library = shared.library()?;
        let (card, transcript) = library.load(&shared.game, id)?;
        if !saved_match::can_resume(
            &shared.game,
            &library.find(id)?,
            &library.list(Some(G::NAME))?,
        ) {
            refuse!("game {id} of the library is over; the Library screen can open it");
        }
        let live = LiveGame::resume(
            &shared.game,
            card,
            transcript.start(&shared.game),
            &transcript.moves,
        )?;
        *self = match live.next_in_match(shared.next_seed())? {
            Some(next) => Self::around(&shared.game, next, None),
            None => Self::around(&shared.game, live, Some(id)),
        };
        Ok(())
    }

    fn go_on_with_match(&mut self, shared: &mut Shared<G>) {
        self.save(shared);
        let next = self.live.next_in_match(shared.next_seed());
        if let Some(Some(next)) = shared.report(next) {
            *self = Self::around(&shared.game, next, None);
        }
    }

    pub fn tick(&mut self, seconds: f32, shared: &mut Shared<G>) -> Result<()> {
        if let Some((_, details)) = shared
            .described
            .take()
            .filter(|&(id, _)| Some(id) == self.autosave.id)
        {
            self.live.card.details = details;
        }
        let ticked = self.live.tick(seconds, shared.speed);
        if self.is_kept(shared) {
            self.autosave.follow(&mut self.live).and(ticked)
        } else {
            ticked
        }
    }

    pub fn show(&mut self, context: &Context, shared: &mut Shared<G>) -> Overlay<G::Move> {
        let mut arrows = Vec::new();
        theme::side_panel(context, |ui| {
            let chosen = |screen: &Self| (screen.seats.names.clone(), screen.stakes);
            let before = chosen(self);
            for side in Side::BOTH {
                self.seats.show(ui, shared, side);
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
            // Before the first move of a game or a match there is nothing to lose, so a choice
            // takes effect at once.
            let is_within_match = self.set_up.is_none() && self.live.is_later_in_match();
            if chosen(self) != before && self.live.timeline.moves().is_empty() && !is_within_match {
                let stakes = self.stakes;
                self.new_game(shared, self.set_up.clone());
                self.stakes = stakes;
            }
            if chosen(self)
                != (
                    self.live.card.setup.players.clone(),
                    stakes_of(&shared.game, &self.live),
                )
            {
                ui.label(theme::faint("Your new choices start with New Game."));
            }
            if self.set_up.is_some() {
                ui.label(theme::faint("A game from a set-up position is not saved."));
            }
            arrows = hints::show(ui, &shared.game, &mut self.live);
            ui.separator();
            widgets::move_list(ui, &self.live.timeline, |_| theme::TEXT);
        });
        self.questions(context, shared, context.available_rect());
        if let Some(details) = details::edit(context, &mut self.editing, G::SIDES) {
            let saved = self
                .autosave
                .id
                .map_or(Ok(()), |id| shared.library()?.describe(id, &details));
            shared.report(saved);
            self.live.card.details = details;
        }
        Overlay {
            announcement: self.live.announcement(),
            arrows,
        }
    }

    /// Buttons over the board, for a choice that clicks on it cannot make.
    fn questions(&mut self, context: &Context, shared: &Shared<G>, board: Rect) {
        let (live, state) = (&self.live, self.live.timeline.last_state());
        let answers = live.cube_actions().into_iter().filter(|_| !live.can_roll());
        let mut buttons: Vec<_> = answers
            .map(|mv| (shared.game.write_move(state, mv), mv))
            .collect();
        buttons.extend(live.entry.iter().flat_map(Entry::buttons));
        if buttons.is_empty() {
            return;
        }
        let area = egui::Area::new("question".into())
            .pivot(Align2::CENTER_BOTTOM)
            .fade_in(false);
        area.fixed_pos(board.center_bottom() - egui::vec2(0.0, 12.0))
            .show(context, |ui| {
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

    fn game_buttons(&mut self, ui: &mut Ui, shared: &mut Shared<G>) {
        ui.horizontal(|ui| {
            // In a small window the letters round up to whole pixels, and the row must still fit.
            ui.spacing_mut().button_padding.x = 7.0;
            if theme::action(ui, "New Game", true, None) {
                self.new_game(shared, None);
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
        if live.is_over() && live.next_start().is_some() {
            if theme::main_action(ui, "Next Game", true, Some(Key::Space)) {
                self.go_on_with_match(shared);
            }
        } else if has_dice && theme::main_action(ui, name, is_ready, Some(Key::Space)) {
            live.proceed();
        }
        let live = &mut self.live;
        ui.horizontal(|ui| {
            if theme::action(
                ui,
                "Undo",
                live.entry.as_ref().is_some_and(Entry::can_undo),
                Some(Key::U),
            ) && let Some(entry) = &mut live.entry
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
                self.stakes.choose(ui);
            }
        });
    }
}
