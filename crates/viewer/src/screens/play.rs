//! The Play screen.

use egui_macroquad::egui::{Context, Key, Label, RichText, TextWrapMode, Ui};
use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_core::game::{Chance, Details, Side};

use super::seats::Seats;
use super::{Overlay, Playing, Shared, details, hints, overlay, theme, turns, widgets};
use crate::library::{HUMAN, Setup, data_folder};
use crate::scene::{Entry, Shot, Viewable};
use crate::state::{Autosave, LiveGame, Series, Timeline};
use crate::terms::Terms;

pub struct PlayScreen<G: Viewable> {
    live: LiveGame<G>,
    autosave: Autosave,
    /// Where the game began, if not at the start.
    set_up: Option<G::State>,
    /// For the next game.
    seats: Seats,
    terms: G::Terms,
    editing: Option<Details>,
}

fn terms_of<G: Viewable>(live: &LiveGame<G>) -> G::Terms {
    G::Terms::of(live.state(), live.card.setup.allows_offers)
}

fn ask_hint<G: Viewable>(live: &mut LiveGame<G>, shared: &Shared) {
    live.ask_hint(
        shared
            .advisor
            .clone()
            .unwrap_or_else(|| shared.usual_player(G::OPPONENT)),
    );
}

impl<G: Viewable> PlayScreen<G> {
    pub fn new(
        game: &G,
        shared: &mut Shared,
        players: [String; 2],
        terms: G::Terms,
        set_up: Option<G::State>,
    ) -> Result<Self> {
        let (start, allows_offers) = terms.begin(game, set_up.clone());
        let setup = Setup {
            players,
            seed: shared.next_seed(),
            allows_offers,
        };
        let mut live = LiveGame::new(game, setup, start)?;
        if set_up.is_some() {
            // Whoever pastes a position wants to know what to do in it.
            live.tick(0.0, 1.0)?;
            ask_hint(&mut live, shared);
        }
        let mut screen = Self::around(live, None);
        screen.set_up = set_up;
        Ok(screen)
    }

    fn around(live: LiveGame<G>, id: Option<i64>) -> Self {
        Self {
            autosave: Autosave::new(data_folder(), id, &live),
            set_up: None,
            seats: Seats::new(live.card.setup.players.clone()),
            terms: terms_of(&live),
            editing: None,
            live,
        }
    }

    fn new_game(&mut self, shared: &mut Shared, set_up: Option<G::State>) {
        self.save(shared);
        let players = self.seats.names.clone();
        let started = Self::new(&self.live.game, shared, players, self.terms, set_up);
        if let Some(screen) = shared.report(started) {
            *self = screen;
        }
    }

    fn go_on_with_series(&mut self, shared: &mut Shared) {
        self.save(shared);
        let next = self.live.next_in_series(shared.next_seed());
        if let Some(next) = shared.report(next).flatten() {
            *self = Self::around(next, None);
        }
    }

    fn controls(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let (old_names, old_terms) = (self.seats.names.clone(), self.terms);
        for side in Side::BOTH {
            self.seats.show(ui, shared, side);
        }
        ui.horizontal(|ui| self.game_buttons(ui, shared));
        ui.separator();
        let (standings, card) = (self.live.standings(), &self.live.card);
        turns::players(ui, standings, &card.details.players, Some(card.seconds));
        self.next_step(ui, shared);
        ui.horizontal(|ui| self.turn_buttons(ui, shared));
        ui.horizontal(|ui| widgets::speed_slider(ui, &mut shared.speed, 190.0));

        // Before the first move of a game or a series there is nothing to lose, so a choice takes
        // effect at once.
        let (live, terms) = (&self.live, self.terms);
        let has_begun = !live.timeline.moves().is_empty()
            || self.set_up.is_none() && live.game.is_later_in_series(live.state());
        if !has_begun && (self.seats.names != old_names || terms != old_terms) {
            self.new_game(shared, self.set_up.clone());
            self.terms = terms;
        }
        if self.seats.names != self.live.card.setup.players || terms != terms_of(&self.live) {
            theme::note(ui, "Your new choices start with New Game.");
        }
        if let Some(rules) = G::RULES {
            ui.collapsing("Rules", |ui| ui.label(RichText::new(rules).size(12.5)));
        }
    }

    fn game_buttons(&mut self, ui: &mut Ui, shared: &mut Shared) {
        // In a small window the letters round up to whole pixels, and the row must still fit.
        ui.spacing_mut().button_padding.x = 7.0;
        if theme::button(ui, "New Game") {
            self.new_game(shared, None);
        }
        if theme::action(ui, "Abort", !self.live.is_over(), None) {
            self.live.abort();
        }
        if theme::button(ui, "Details") {
            self.editing = Some(self.live.card.details.clone());
        }
        if theme::action(ui, "Replay", self.autosave.id.is_some(), None) {
            self.save(shared);
            if let Some(id) = self.autosave.id {
                shared.replay_saved(id);
            }
        }
    }

    /// What to do next, and the wide button that does it.
    fn next_step(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let live = &mut self.live;
        let moves = live.timeline.moves().len();
        let text = match &live.entry {
            Some(entry) => live.timeline.events_before(moves) + &entry.prompt(),
            None if live.is_over() => "The game is over.".into(),
            None if live.can_roll() => "Your roll.".into(),
            None if live.is_thinking() => "Thinking…".into(),
            None => live.question().unwrap_or_default().into(),
        };
        prompt(ui, text);
        let (name, is_ready) = match &live.entry {
            Some(entry) if G::Entry::WAITS_FOR_DONE => ("Done", entry.finished().is_some()),
            _ => ("Roll Dice", live.can_roll()),
        };
        let has_dice = live.game.facts().chance == Chance::Throughout || live.can_roll();
        if live.is_over() && live.next_start().is_some() {
            if theme::main_action(ui, "Next Game", true, Some(Key::Space)) {
                self.go_on_with_series(shared);
            }
        } else if has_dice && theme::main_action(ui, name, is_ready, Some(Key::Space)) {
            live.proceed();
        }
    }

    fn turn_buttons(&mut self, ui: &mut Ui, shared: &Shared) {
        let live = &mut self.live;
        let can_undo = live.entry.as_ref().is_some_and(Entry::can_undo);
        let takes_back = !can_undo && live.takeback().is_some();
        let name = if takes_back { "Take back" } else { "Undo" };
        if theme::action(ui, name, can_undo || takes_back, Some(Key::U)) {
            match &mut live.entry {
                Some(entry) if can_undo => entry.undo(),
                _ => live.take_back(),
            }
        }
        if theme::action(ui, "Hint", live.can_ask_hint(), Some(Key::H)) {
            ask_hint(live, shared);
        }
        if let Some((name, key)) = G::OFFER_BUTTON
            && theme::action(ui, name, live.offer().is_some(), Some(key))
            && let Some(offer) = live.offer()
        {
            live.play(offer);
        }
        if live.game.facts().max_points == 1
            && theme::action(ui, "Resign", live.resigner().is_some(), None)
        {
            live.resign();
        }
        let choices = G::Terms::MENU;
        if !choices.is_empty() {
            widgets::wide_menu(ui, "terms", self.terms.short_name()).show_ui(ui, |ui| {
                ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
                for &terms in choices {
                    ui.selectable_value(&mut self.terms, terms, terms.name());
                }
            });
        }
    }
}

impl<G: Viewable> Playing<G> for PlayScreen<G> {
    fn tick(&mut self, seconds: f32, shared: &mut Shared) -> Result<()> {
        if let Some((id, details)) = shared.described.take()
            && Some(id) == self.autosave.id
        {
            self.live.card.details = details;
        }
        let ticked = self.live.tick(seconds, shared.speed);
        if shared.keeps_games {
            self.autosave.follow(&mut self.live)?;
        }
        ticked
    }

    fn show(&mut self, context: &Context, shared: &mut Shared) -> Overlay<G::Move> {
        let mut arrows = Vec::new();
        theme::side_panel(context, |ui| {
            self.controls(ui, shared);
            arrows = hints::show(ui, &mut self.live);
            ui.separator();
            let timeline = &self.live.timeline;
            let caption = |turn| timeline.caption(turn);
            turns::list(ui, &timeline.head, &caption, &timeline.offers, &|_, _| {
                theme::TEXT
            });
        });
        let buttons = self.live.buttons();
        let names = buttons.iter().map(|(name, _)| name.clone());
        if !buttons.is_empty()
            && let Some(at) = overlay::ask(context, names.collect())
        {
            self.live.play(buttons[at].1);
        }
        if let Some(details) =
            details::edit(context, &mut self.editing, self.live.game.facts().sides)
        {
            if let Some(id) = self.autosave.id {
                shared.report(shared.describe(id, &details));
            }
            self.live.card.details = details;
        }
        Overlay {
            arrows,
            ..self.live.announcement().into()
        }
    }

    fn challenge(&mut self, shared: &mut Shared, opponent: String) {
        self.seats = Seats::new([HUMAN.into(), opponent]);
        self.new_game(shared, None);
    }

    /// A person takes the first side, which an ID has to move, against whichever program was
    /// playing.
    fn set_up(&mut self, shared: &mut Shared, set_up: G::State) {
        let mut names = self.seats.names.iter();
        let program = names.rfind(|name| !name.eq_ignore_ascii_case(HUMAN));
        self.seats = Seats::new([HUMAN.into(), program.map_or(HUMAN.into(), String::clone)]);
        self.new_game(shared, Some(set_up));
    }

    fn save(&mut self, shared: &mut Shared) {
        if shared.keeps_games {
            shared.report(self.autosave.save(&mut self.live));
        }
    }

    fn resume(&mut self, shared: &mut Shared, id: i64) -> Result<()> {
        self.save(shared);
        let (game, library) = (&self.live.game, shared.library()?);
        let (card, transcript) = library.load(game, id)?;
        if !game.can_resume(&library.find(id)?, &library.list(Some(game.facts().name))?) {
            refuse!("game {id} of the library is over; the Library screen can open it");
        }
        let live = LiveGame::resume(game, card, transcript.start(game), &transcript.moves)?;
        *self = match live.next_in_series(shared.next_seed())? {
            Some(next) => Self::around(next, None),
            None => Self::around(live, Some(id)),
        };
        Ok(())
    }

    fn timeline(&self) -> &Timeline<G> {
        &self.live.timeline
    }

    fn live(&mut self) -> Option<&mut LiveGame<G>> {
        Some(&mut self.live)
    }

    fn shot(&self) -> Shot<G> {
        self.live.shot()
    }
}

fn prompt(ui: &mut Ui, text: String) {
    let text = RichText::new(text).color(theme::ACCENT).size(13.0);
    ui.add_sized([ui.available_width(), 26.0], Label::new(text).truncate());
}
