//! A game under way, between any two of people and programs.

use std::path::Path;

use super::{Advisor, Choice, Task, Timeline, player_title};
use crate::Result;
use crate::game::{Side, Turn, draw};
use crate::play::{Player, load_player, record};
use crate::random::{Purpose, Stream};
use crate::viewer::scene::{Entry, PlaceOf, Shot, Viewable};

/// The name of a seat that is played by clicks.
pub const HUMAN: &str = "human";

pub struct LiveGame<G: Viewable> {
    game: G,
    pub titles: [String; 2],
    /// `None` for a person.
    programs: [Option<Box<dyn Player<G>>>; 2],
    seed: u64,
    dice: Stream,
    pub timeline: Timeline<G>,
    pub entry: Option<G::Entry>,
    thinking: Task<G::Move>,
    hinting: Task<(String, Vec<Choice<G::Move>>)>,
    /// Who advised, and the moves of this turn, best first.
    pub hint: Option<(String, Vec<Choice<G::Move>>)>,
    pub is_aborted: bool,
}

impl<G: Viewable> LiveGame<G> {
    pub fn new(game: &G, names: [String; 2], seed: u64) -> Result<Self> {
        let program =
            |name: &str| (!name.eq_ignore_ascii_case(HUMAN)).then(|| load_player(game, name)).transpose();
        Ok(Self {
            game: game.clone(),
            programs: [program(&names[0])?, program(&names[1])?],
            titles: names.each_ref().map(|name| player_title(name)),
            seed,
            dice: Stream::new(seed, Purpose::MatchDice, 0),
            timeline: Timeline::new(game, &[]),
            entry: None,
            thinking: Task::default(),
            hinting: Task::default(),
            hint: None,
            is_aborted: false,
        })
    }

    fn is_human(&self, side: Side) -> bool {
        self.programs[side.index()].is_none()
    }

    /// What the game is waiting for, once the board has caught up.
    fn waiting_for(&self) -> Option<Turn> {
        (self.timeline.is_at_end() && !self.is_aborted).then(|| self.game.turn(self.timeline.last_state()))
    }

    pub fn is_over(&self) -> bool {
        self.is_aborted || matches!(self.waiting_for(), Some(Turn::Over(_)))
    }

    pub fn is_thinking(&self) -> bool {
        self.thinking.is_busy()
    }

    /// The opening roll belongs to both sides, so a person makes it whichever seat they have.
    pub fn can_roll(&self) -> bool {
        let is_opening = self.timeline.moves().is_empty();
        matches!(self.waiting_for(), Some(Turn::Chance(side)) if self.is_human(side) || is_opening && self.is_human(side.opponent()))
    }

    pub fn roll(&mut self) {
        if let Some(Turn::Chance(_)) = self.waiting_for() {
            let mut chances = Vec::new();
            self.game.chances(self.timeline.last_state(), &mut chances);
            let event = draw(&chances, &mut self.dice);
            self.show(event);
        }
    }

    fn show(&mut self, mv: G::Move) {
        self.timeline.push(mv);
        self.timeline.play();
        (self.entry, self.hint, self.hinting) = (None, None, Task::default());
    }

    /// Any click rolls the dice, and a click on nothing ends a turn whose move is whole.
    pub fn click(&mut self, place: Option<PlaceOf<G>>) {
        match &mut self.entry {
            Some(entry) if place.is_some() || entry.finished().is_none() => entry.click(place),
            _ => self.proceed(),
        }
    }

    /// Rolls, or ends the turn: whichever a person can do now.
    pub fn proceed(&mut self) {
        if let Some(mv) = self.entry.as_ref().and_then(Entry::finished) {
            // The pieces are already where the clicks put them.
            self.show(mv);
            self.timeline.seek(self.timeline.turns());
        } else if self.can_roll() {
            self.roll();
        }
    }

    /// Plays one of the hint's moves, in place of anything entered so far.
    pub fn follow_hint(&mut self, rank: usize) {
        if let Some(mv) =
            self.hint.as_ref().and_then(|(_, choices)| choices.get(rank)).map(|choice| choice.mv)
        {
            self.show(mv);
        }
    }

    pub fn ask_hint(&mut self, advisor: String) {
        if self.entry.is_some() {
            let (game, state) = (self.game.clone(), self.timeline.last_state().clone());
            self.hinting = Task::spawn(move || {
                Ok((player_title(&advisor), Advisor::named(&game, &advisor)?.rank(&state)?))
            });
        }
    }

    pub fn abort(&mut self) {
        (self.is_aborted, self.entry, self.hint) = (true, None, None);
        (self.thinking, self.hinting) = Default::default();
    }

    pub fn tick(&mut self, seconds: f32) -> Result<()> {
        self.timeline.tick(seconds);
        self.entry.iter_mut().for_each(|entry| entry.animate(seconds));
        if let Some(hint) = self.hinting.poll() {
            self.hint = Some(hint?);
        }
        match self.waiting_for() {
            Some(Turn::Chance(_)) if !self.can_roll() => self.roll(),
            Some(Turn::Decide(side)) if self.entry.is_none() => {
                self.decide(side).inspect_err(|_| self.abort())?
            }
            _ => {}
        }
        Ok(())
    }

    fn decide(&mut self, side: Side) -> Result<()> {
        if self.thinking.is_busy() {
            self.thinking.poll().transpose()?.into_iter().for_each(|mv| self.show(mv));
            return Ok(());
        }
        let (state, mut moves) = (self.timeline.last_state().clone(), Vec::new());
        self.game.moves(&state, &mut moves);
        if let Some(program) = &self.programs[side.index()] {
            let (mut program, mut stream) =
                (program.fork(), Stream::new(self.seed, Purpose::Choices, self.timeline.turns() as u64));
            self.thinking = Task::spawn(move || Ok(moves[program.choose(&state, &moves, &mut stream)?]));
        } else if let Some(entry) = G::Entry::begin(&self.game, &state) {
            self.entry = Some(entry);
        } else {
            self.show(moves[0]);
        }
        Ok(())
    }

    pub fn shot(&self) -> Shot<G> {
        let humans: Vec<Side> = Side::BOTH.into_iter().filter(|&side| self.is_human(side)).collect();
        let reader = (humans.len() == 1).then(|| humans[0]);
        match &self.entry {
            Some(_) => Shot {
                state: self.timeline.last_state().clone(),
                action: None,
                entry: self.entry.clone(),
                reader,
            },
            None => Shot { reader, ..self.timeline.shot() },
        }
    }

    pub fn announcement(&self) -> Option<String> {
        if self.is_aborted { Some("Game aborted".into()) } else { self.timeline.announcement() }
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        record::save(
            &self.game,
            &crate::game::Transcript::new(self.titles.clone(), self.timeline.moves().to_vec()),
            path,
        )
    }
}
