//! A game under way, between any two of people and programs.

use tdlab_core::Result;
use tdlab_core::game::{Chance, Outcome, Side, Turn};
use tdlab_core::random::{Purpose, Stream};
use tdlab_play::Player;
use tdlab_play::advice::Choice;

use super::{Background, Standings, Timeline, player_title};
use crate::library::{Card, HUMAN, Setup};
use crate::scene::{Entry, PlaceOf, Prospects, Shot, Viewable};
use crate::terms::Terms;

/// Advice on the decision at hand.
pub struct Hint<G: Viewable> {
    pub advisor: String,
    pub advice: Advice<G::Move>,
}

pub enum Advice<M> {
    /// Best first.
    Moves(Vec<Choice<M>>),
    /// Before chance acts.
    Offer(Prospects),
}

/// The players of a setup; `None` for a person.
pub(super) fn seat<G: Viewable>(
    game: &G,
    names: &[String; 2],
) -> Result<[Option<Box<dyn Player<G>>>; 2]> {
    let mut programs = [None, None];
    for (program, name) in programs.iter_mut().zip(names) {
        if !name.eq_ignore_ascii_case(HUMAN) {
            *program = Some(game.load_player(name)?);
        }
    }
    Ok(programs)
}

pub struct LiveGame<G: Viewable> {
    pub game: G,
    pub card: Card,
    programs: [Option<Box<dyn Player<G>>>; 2],
    dice: Stream,
    pub timeline: Timeline<G>,
    pub entry: Option<G::Entry>,
    /// A program's move, or `None` if it has decided to roll.
    thinking: Background<Option<G::Move>>,
    hinting: Background<Hint<G>>,
    pub hint: Option<Hint<G>>,
    is_aborted: bool,
    /// Counts the moves, takebacks and resignations.
    pub changes: u64,
    /// The fewest moves that takebacks have left since the game was last saved.
    pub taken_back_to: Option<usize>,
}

impl<G: Viewable> LiveGame<G> {
    pub fn new(game: &G, setup: Setup, start: G::State) -> Result<Self> {
        let mut card = Card::default();
        card.details.players = setup.players.each_ref().map(|name| player_title(name));
        card.setup = setup;
        card.notes.start = game.write_start(&start);
        Self::resume(game, card, start, &[])
    }

    /// Where the series goes on from, if this game is over and the series is not.
    pub fn next_start(&self) -> Option<G::State> {
        self.game.next_game(self.state(), self.card.result?)
    }

    /// The series' next game, between the same players.
    pub fn next_in_series(&self, seed: u64) -> Result<Option<Self>> {
        let Some(start) = self.next_start() else {
            return Ok(None);
        };
        let mut setup = self.card.setup.clone();
        setup.seed = seed;
        let terms = G::Terms::of(&start, setup.allows_offers);
        let (start, _) = terms.begin(&self.game, Some(start));
        let mut next = Self::new(&self.game, setup, start)?;
        next.card.details = self.card.details.clone();
        next.card.notes.tags = self.card.notes.tags.clone();
        Ok(Some(next))
    }

    /// Carries on after `moves`, with the dice that would have come next.
    pub fn resume(game: &G, card: Card, start: G::State, moves: &[G::Move]) -> Result<Self> {
        let mut live = Self {
            game: game.clone(),
            programs: seat(game, &card.setup.players)?,
            dice: Stream::new(card.setup.seed, Purpose::MatchDice, 0),
            card,
            timeline: Timeline::new(game, start, &[]),
            entry: None,
            thinking: Background::default(),
            hinting: Background::default(),
            hint: None,
            is_aborted: false,
            changes: 0,
            taken_back_to: None,
        };
        for &mv in moves {
            let state = live.timeline.last_state();
            if matches!(game.turn(state), Turn::Chance(_)) && game.offer(state) != Some(mv) {
                live.next_event();
            }
            live.timeline.push(mv);
        }
        live.timeline.head.seek(usize::MAX);
        Ok(live)
    }

    /// After all the moves, whether or not they have been shown.
    pub fn state(&self) -> &G::State {
        self.timeline.last_state()
    }

    fn is_human(&self, side: Side) -> bool {
        self.programs[side.index()].is_none()
    }

    /// What the game is waiting for, once the board has caught up.
    fn waiting_for(&self) -> Option<Turn> {
        let goes_on = self.timeline.head.is_at_end() && !self.is_aborted && !self.is_resigned();
        goes_on.then(|| self.game.turn(self.state()))
    }

    fn is_resigned(&self) -> bool {
        self.card.notes.outcome == Some(Outcome::Resigned)
    }

    pub fn is_over(&self) -> bool {
        self.is_aborted || self.is_resigned() || matches!(self.waiting_for(), Some(Turn::Over(_)))
    }

    pub fn is_thinking(&self) -> bool {
        self.thinking.is_busy()
    }

    /// The opening roll belongs to both sides, so a person makes it whichever seat they have.
    pub fn can_roll(&self) -> bool {
        let Some(Turn::Chance(side)) = self.waiting_for() else {
            return false;
        };
        let is_opening = self.timeline.moves().is_empty() && self.open_offer().is_none();
        self.is_human(side) || is_opening && self.is_human(side.opponent())
    }

    fn open_offer(&self) -> Option<G::Move> {
        let offer = self.game.offer(self.state());
        offer.filter(|_| self.card.setup.allows_offers)
    }

    /// What a person can do now instead of rolling.
    pub fn offer(&self) -> Option<G::Move> {
        self.open_offer().filter(|_| self.can_roll())
    }

    /// What a person has to answer now, with one of the legal moves.
    pub fn question(&self) -> Option<&'static str> {
        match self.waiting_for()? {
            Turn::Decide(side) if self.is_human(side) => self.game.question(self.state()),
            _ => None,
        }
    }

    /// The moves that a person can make now but cannot click on the board, by name.
    pub fn buttons(&self) -> Vec<(String, G::Move)> {
        let mut answers = Vec::new();
        if self.question().is_some() {
            self.game.moves(self.state(), &mut answers);
        }
        let mut buttons = self.entry.as_ref().map_or(Vec::new(), Entry::buttons);
        for mv in answers {
            let mut word = self.game.write_move(self.state(), mv);
            if let Some(initial) = word.get_mut(..1) {
                initial.make_ascii_uppercase();
            }
            buttons.push((word, mv));
        }
        buttons
    }

    fn next_event(&mut self) -> G::Move {
        let state = self.timeline.last_state();
        self.game
            .draw_chance(state, &mut self.dice, &mut Vec::new())
    }

    pub fn roll(&mut self) {
        if let Some(Turn::Chance(_)) = self.waiting_for() {
            let event = self.next_event();
            self.play(event);
        }
    }

    /// Makes a legal move, in place of anything entered so far.
    pub fn play(&mut self, mv: G::Move) {
        self.timeline.push(mv);
        self.timeline.head.play();
        self.forget_decision();
        self.changes += 1;
        // Wherever its file stopped, the game has now gone on.
        self.card.notes.problem = None;
        let state = self.timeline.last_state();
        let result = self.game.turn(state).result();
        self.card.result = result.map(|result| self.game.points(state, result));
        if self.card.result.is_some() {
            for program in self.programs.iter_mut().flatten() {
                program.review(self.timeline.moves());
            }
        }
    }

    fn forget_decision(&mut self) {
        self.entry = None;
        self.hint = None;
        self.hinting = Background::default();
    }

    /// Any click rolls the dice, and a click on nothing ends a turn whose move is whole.
    pub fn click(&mut self, place: Option<PlaceOf<G>>) {
        match &mut self.entry {
            Some(entry) if place.is_some() || entry.finished().is_none() => {
                entry.click(place);
                if let Some(mv) = entry.finished().filter(|_| !G::Entry::WAITS_FOR_DONE) {
                    self.play(mv);
                }
            }
            _ => self.proceed(),
        }
    }

    /// Picks up the piece at a place, and says whether there was one that a person can move.
    pub fn lift(&mut self, place: PlaceOf<G>) -> bool {
        self.entry.as_mut().is_some_and(|entry| entry.lift(place))
    }

    pub fn put_down(&mut self, place: Option<PlaceOf<G>>) {
        if let Some(entry) = &mut self.entry {
            entry.put_down(place);
            if !G::Entry::WAITS_FOR_DONE {
                self.proceed();
            }
        }
    }

    /// Rolls, or ends the turn: whichever a person can do now.
    pub fn proceed(&mut self) {
        if let Some(mv) = self.entry.as_ref().and_then(Entry::finished) {
            // The pieces are already where the clicks put them.
            self.play(mv);
            self.timeline.head.seek(self.timeline.head.turns());
        } else if self.can_roll() {
            self.roll();
        }
    }

    pub fn can_ask_hint(&self) -> bool {
        self.entry.is_some() || self.offer().is_some() || self.question().is_some()
    }

    pub fn ask_hint(&mut self, name: String) {
        if self.can_ask_hint() {
            let (game, state) = (self.game.clone(), self.state().clone());
            let is_before_roll = self.can_roll();
            self.hinting = Background::spawn(move || {
                game.check_can_be_judged(&state)?;
                let advice = if is_before_roll {
                    Advice::Offer(game.prospects(&state, &name)?)
                } else {
                    Advice::Moves(game.load_advisor(&name)?.rank(&game, &state, None)?)
                };
                let advisor = player_title(&name);
                Ok(Hint { advisor, advice })
            });
        }
    }

    /// For a picture, which cannot wait for a later frame.
    pub fn wait_for_hint(&mut self) -> Result<()> {
        self.hint = self.hinting.wait()?;
        Ok(())
    }

    pub fn abort(&mut self) {
        self.is_aborted = true;
        self.thinking = Background::default();
        self.forget_decision();
    }

    /// The side that would resign: the person to move, or else the one who waits. Where a win can
    /// be worth more than a point, that would take an offer and an answer.
    pub fn resigner(&self) -> Option<Side> {
        let can =
            self.game.facts().max_points == 1 && !self.is_over() && self.timeline.head.turns() > 0;
        let mover = self.game.turn(self.state()).side().filter(|_| can)?;
        [mover, mover.opponent()]
            .into_iter()
            .find(|&side| self.is_human(side))
    }

    pub fn resign(&mut self) {
        if let Some(side) = self.resigner() {
            self.end_early(Some(-i32::from(side.sign())));
        }
    }

    /// A resignation with these points for `First`, or none after all.
    fn end_early(&mut self, points: Option<i32>) {
        self.card.result = points;
        self.card.notes.outcome = points.map(|_| Outcome::Resigned);
        self.thinking = Background::default();
        self.forget_decision();
        self.changes += 1;
    }

    /// How many moves a takeback would leave. With dice there is none, since they would be known.
    pub fn takeback(&self) -> Option<usize> {
        if self.is_aborted || self.game.facts().chance == Chance::Throughout && !self.is_resigned()
        {
            return None;
        }
        let decisions =
            (1..=self.timeline.head.turns()).map(|turn| self.timeline.head.decision(turn));
        let own = decisions.rev().find(|&(_, side)| self.is_human(side));
        let all = self.is_resigned().then_some(self.timeline.moves().len());
        all.or(own.map(|(at, _)| at))
    }

    /// Undoes a resignation, or else a person's last move and any reply.
    pub fn take_back(&mut self) {
        if let Some(kept) = self.takeback() {
            self.timeline.truncate(kept);
            self.taken_back_to = Some(self.taken_back_to.map_or(kept, |it| it.min(kept)));
            self.end_early(None);
        }
    }

    /// Runs the clock of whoever is being waited for, from the first move on. `speed` hurries only
    /// the pieces.
    pub fn tick(&mut self, seconds: f32, speed: f32) -> Result<()> {
        let has_begun = !self.timeline.moves().is_empty();
        if has_begun && let Some(side) = self.waiting_for().and_then(Turn::side) {
            self.card.seconds[side.index()] += f64::from(seconds);
        }
        self.timeline.head.tick(seconds * speed);
        if let Some(entry) = &mut self.entry {
            entry.animate(seconds * speed);
        }
        if let Some(hint) = self.hinting.poll()? {
            self.hint = Some(hint);
        }
        let thought = self.thinking.poll().inspect_err(|_| self.abort())?;
        match (thought, self.waiting_for()) {
            (Some(Some(mv)), _) => self.play(mv),
            (Some(None), _) => self.roll(),
            _ if self.thinking.is_busy() => {}
            (None, Some(Turn::Chance(side))) if !self.can_roll() => self.consider_offer(side),
            (None, Some(Turn::Decide(side))) if !self.can_ask_hint() => self.decide(side),
            _ => {}
        }
        Ok(())
    }

    fn consider_offer(&mut self, side: Side) {
        let (Some(_), Some(program)) = (self.open_offer(), &self.programs[side.index()]) else {
            return self.roll();
        };
        let (mut program, state) = (program.fork(), self.state().clone());
        self.thinking = Background::spawn(move || program.before_chance(&state));
    }

    fn decide(&mut self, side: Side) {
        let (state, mut moves) = (self.state().clone(), Vec::new());
        self.game.moves(&state, &mut moves);
        if let Some(program) = &self.programs[side.index()] {
            let mut program = program.fork();
            let turns = self.timeline.head.turns() as u64;
            let mut stream = Stream::new(self.card.setup.seed, Purpose::Choices, turns);
            self.thinking = Background::spawn(move || {
                Ok(Some(moves[program.choose(&state, &moves, &mut stream)?]))
            });
        } else if let Some(entry) = G::Entry::begin(&self.game, &state) {
            self.entry = Some(entry);
        } else {
            self.play(moves[0]);
        }
    }

    /// As the pieces stand, with any that a person has moved so far.
    pub fn standings(&self) -> Standings {
        let mut standings = self.timeline.standings(self.timeline.shown_state());
        if let Some(position) = self.entry.as_ref().and_then(Entry::position) {
            standings.texts = Side::BOTH.map(|side| self.game.standing(&position, side));
        }
        standings
    }

    pub fn shot(&self) -> Shot<G> {
        let mut shot = self.timeline.shot();
        shot.entry = self.entry.clone();
        shot.reader = match &self.programs {
            [None, Some(_)] => Some(Side::First),
            [Some(_), None] => Some(Side::Second),
            _ => None,
        };
        shot
    }

    pub fn announcement(&self) -> Option<String> {
        if self.is_aborted {
            Some("Game aborted".into())
        } else if self.is_resigned() {
            let loser = self.game.facts().sides[usize::from(self.card.result > Some(0))];
            Some(format!("{loser} resigns"))
        } else {
            self.timeline.announcement()
        }
    }
}
