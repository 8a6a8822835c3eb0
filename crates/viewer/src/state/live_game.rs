//! A game under way, between any two of people and programs.

use tdlab_core::Result;
use tdlab_core::game::{Details, Notes, Side, Turn};
use tdlab_core::random::{Purpose, Stream};
use tdlab_games::backgammon::cube::Equities;
use tdlab_play::Player;

use super::{Advisor, Choice, Task, Timeline, player_title};
use crate::library::{Card, HUMAN, Setup};
use crate::scene::{Entry, PlaceOf, Shot, Viewable};

/// Advice on the decision at hand.
pub struct Hint<G: Viewable> {
    pub advisor: String,
    pub advice: Advice<G::Move>,
}

pub enum Advice<M> {
    /// Best first.
    Moves(Vec<Choice<M>>),
    /// Before a roll. `None` from an advisor that cannot judge the cube.
    Cube(Option<Equities>),
}

/// The players of a setup; `None` for a person.
pub(super) fn seat<G: Viewable>(names: &[String; 2]) -> Result<[Option<Box<dyn Player<G>>>; 2]> {
    let [first, second] = names.each_ref().map(|name| {
        (!name.eq_ignore_ascii_case(HUMAN)).then(|| tdlab_games::load_player::<G>(name))
    });
    Ok([first.transpose()?, second.transpose()?])
}

pub struct LiveGame<G: Viewable> {
    game: G,
    pub card: Card,
    programs: [Option<Box<dyn Player<G>>>; 2],
    dice: Stream,
    pub timeline: Timeline<G>,
    pub entry: Option<G::Entry>,
    /// A program's move, or `None` if it has decided to roll.
    thinking: Task<Option<G::Move>>,
    hinting: Task<Hint<G>>,
    pub hint: Option<Hint<G>>,
    pub is_aborted: bool,
}

impl<G: Viewable> LiveGame<G> {
    pub fn new(game: &G, setup: Setup, start: G::State) -> Result<Self> {
        let details = Details {
            players: setup.players.each_ref().map(|name| player_title(name)),
            ..Details::default()
        };
        let start = if setup.has_cube {
            game.with_cube(start)
        } else {
            start
        };
        let notes = Notes {
            start: game.write_start(&start),
            ..Notes::default()
        };
        Self::resume(
            game,
            Card {
                details,
                setup,
                seconds: [0.0; 2],
                result: None,
                notes,
            },
            start,
            &[],
        )
    }

    /// Where the match goes on from, if this game is over and the match is not.
    pub fn next_start(&self) -> Option<G::State> {
        self.game
            .next_game(self.timeline.last_state(), self.card.result?)
    }

    /// Before any move, whether the match has had earlier games.
    pub fn is_later_in_match(&self) -> bool {
        let state = self.timeline.last_state();
        let first = self
            .game
            .match_length(state)
            .and_then(|length| self.game.start_of_match(length));
        first.is_some_and(|first| first != *state)
    }

    /// The match's next game, between the same players.
    pub fn next_in_match(&self, seed: u64) -> Result<Option<Self>> {
        let Some(start) = self.next_start() else {
            return Ok(None);
        };
        let mut next = Self::new(
            &self.game,
            Setup {
                seed,
                ..self.card.setup.clone()
            },
            start,
        )?;
        next.card.details = self.card.details.clone();
        next.card.notes.tags = self.card.notes.tags.clone();
        Ok(Some(next))
    }

    /// Carries on after `moves`, with the dice that would have come next.
    pub fn resume(game: &G, card: Card, start: G::State, moves: &[G::Move]) -> Result<Self> {
        let mut live = Self {
            game: game.clone(),
            programs: seat(&card.setup.players)?,
            dice: Stream::new(card.setup.seed, Purpose::MatchDice, 0),
            card,
            timeline: Timeline::from_state(game, start, &[]),
            entry: None,
            thinking: Task::default(),
            hinting: Task::default(),
            hint: None,
            is_aborted: false,
        };
        for &mv in moves {
            let state = live.timeline.last_state();
            if matches!(game.turn(state), Turn::Chance(_)) && game.double(state) != Some(mv) {
                live.next_event();
            }
            live.timeline.push(mv);
        }
        live.timeline.seek(usize::MAX);
        Ok(live)
    }

    fn is_human(&self, side: Side) -> bool {
        self.programs[side.index()].is_none()
    }

    /// What the game is waiting for, once the board has caught up.
    fn waiting_for(&self) -> Option<Turn> {
        (self.timeline.is_at_end() && !self.is_aborted)
            .then(|| self.game.turn(self.timeline.last_state()))
    }

    pub fn is_over(&self) -> bool {
        self.is_aborted || matches!(self.waiting_for(), Some(Turn::Over(_)))
    }

    pub fn is_thinking(&self) -> bool {
        self.thinking.is_busy()
    }

    /// The opening roll belongs to both sides, so a person makes it whichever seat they have.
    pub fn can_roll(&self) -> bool {
        let is_opening = self.timeline.moves().is_empty() && self.open_double().is_none();
        matches!(self.waiting_for(), Some(Turn::Chance(side)) if self.is_human(side) || is_opening && self.is_human(side.opponent()))
    }

    fn open_double(&self) -> Option<G::Move> {
        self.game
            .double(self.timeline.last_state())
            .filter(|_| self.card.setup.has_cube)
    }

    /// What a person can do with the cube now: double, or take or drop.
    pub fn cube_actions(&self) -> Vec<G::Move> {
        let (state, mut actions) = (self.timeline.last_state(), Vec::new());
        match self.waiting_for() {
            Some(Turn::Chance(side)) if self.is_human(side) => actions.extend(self.open_double()),
            Some(Turn::Decide(side)) if self.is_human(side) && self.game.is_doubled(state) => {
                self.game.moves(state, &mut actions)
            }
            _ => {}
        }
        actions
    }

    fn next_event(&mut self) -> G::Move {
        self.game
            .draw_chance(self.timeline.last_state(), &mut self.dice, &mut Vec::new())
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
        self.timeline.play();
        (self.entry, self.hint, self.hinting) = (None, None, Task::default());
        // Wherever its file stopped, the game has now gone on.
        self.card.notes.problem = None;
        let state = self.timeline.last_state();
        self.card.result = self
            .game
            .turn(state)
            .result()
            .map(|points| self.game.points(state, points));
        if self.card.result.is_some() {
            for program in self.programs.iter_mut().flatten() {
                program.review(self.timeline.moves());
            }
        }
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
            self.timeline.seek(self.timeline.turns());
        } else if self.can_roll() {
            self.roll();
        }
    }

    pub fn can_ask_hint(&self) -> bool {
        self.entry.is_some() || !self.cube_actions().is_empty()
    }

    pub fn ask_hint(&mut self, name: String) {
        if self.can_ask_hint() {
            let game = self.game.clone();
            let state = self.timeline.last_state().clone();
            let is_before_roll = self.can_roll();
            self.hinting = Task::spawn(move || {
                game.check_can_be_judged(&state)?;
                let mut advisor = Advisor::named(&game, &name)?;
                let advice = match is_before_roll {
                    true => Advice::Cube(advisor.cube_equities(&state)),
                    false => Advice::Moves(advisor.rank(&state, None)?),
                };
                Ok(Hint {
                    advisor: player_title(&name),
                    advice,
                })
            });
        }
    }

    /// For a picture, which cannot wait for a later frame.
    pub fn wait_for_hint(&mut self) -> Result<()> {
        self.hint = self.hinting.wait().transpose()?;
        Ok(())
    }

    pub fn abort(&mut self) {
        (self.is_aborted, self.entry, self.hint) = (true, None, None);
        (self.thinking, self.hinting) = Default::default();
    }

    /// Runs the clock of whoever is being waited for, from the first move on. `speed` hurries only
    /// the pieces.
    pub fn tick(&mut self, seconds: f32, speed: f32) -> Result<()> {
        if let Some(side) = self
            .waiting_for()
            .and_then(Turn::side)
            .filter(|_| !self.timeline.moves().is_empty())
        {
            self.card.seconds[side.index()] += f64::from(seconds);
        }
        self.timeline.tick(seconds * speed);
        if let Some(entry) = &mut self.entry {
            entry.animate(seconds * speed);
        }
        if let Some(hint) = self.hinting.poll() {
            self.hint = Some(hint?);
        }
        match (
            self.thinking
                .poll()
                .transpose()
                .inspect_err(|_| self.abort())?,
            self.waiting_for(),
        ) {
            (Some(Some(mv)), _) => self.play(mv),
            (Some(None), _) => self.roll(),
            _ if self.thinking.is_busy() => {}
            (None, Some(Turn::Chance(side))) if !self.can_roll() => self.consider_doubling(side),
            (None, Some(Turn::Decide(side))) if !self.can_ask_hint() => self.decide(side),
            _ => {}
        }
        Ok(())
    }

    fn consider_doubling(&mut self, side: Side) {
        let (Some(_), Some(program)) = (self.open_double(), &self.programs[side.index()]) else {
            return self.roll();
        };
        let (mut program, state) = (program.fork(), self.timeline.last_state().clone());
        self.thinking = Task::spawn(move || program.before_chance(&state));
    }

    fn decide(&mut self, side: Side) {
        let (state, mut moves) = (self.timeline.last_state().clone(), Vec::new());
        self.game.moves(&state, &mut moves);
        if let Some(program) = &self.programs[side.index()] {
            let mut program = program.fork();
            let mut stream = Stream::new(
                self.card.setup.seed,
                Purpose::Choices,
                self.timeline.turns() as u64,
            );
            self.thinking =
                Task::spawn(move || Ok(Some(moves[program.choose(&state, &moves, &mut stream)?])));
        } else if let Some(entry) = G::Entry::begin(&self.game, &state) {
            self.entry = Some(entry);
        } else {
            self.play(moves[0]);
        }
    }

    pub fn shot(&self) -> Shot<G> {
        let humans: Vec<Side> = Side::BOTH
            .into_iter()
            .filter(|&side| self.is_human(side))
            .collect();
        let (reader, shot) = ((humans.len() == 1).then(|| humans[0]), self.timeline.shot());
        Shot {
            reader,
            entry: self.entry.clone(),
            ..shot
        }
    }

    pub fn announcement(&self) -> Option<String> {
        if self.is_aborted {
            Some("Game aborted".into())
        } else {
            self.timeline.announcement()
        }
    }
}
