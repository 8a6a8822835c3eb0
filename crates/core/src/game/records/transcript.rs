//! The record of one game: who played it, its moves and its result.

use serde::{Deserialize, Serialize};

use crate::game::Game;

/// Who played a game, where and when. Any of it may be empty.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Details {
    /// `First`'s name and `Second`'s.
    pub players: [String; 2],
    /// The tournament or occasion.
    pub event: String,
    /// Where it was played.
    pub place: String,
    /// When, as the user wrote it.
    pub date: String,
}

/// How a game came to its end.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// By the rules.
    #[serde(rename = "played out")]
    PlayedOut,
    /// A side gave up rather than play on for more.
    Dropped,
    /// A side gave up.
    Resigned,
    /// A side lost by a rule of the event, as on time.
    Forfeited,
    /// The players settled on a draw.
    Agreed,
    /// It has no result.
    Unfinished,
    /// Its file gives a result, but the moves that led there cannot be read.
    Unknown,
}

/// A name and its value, from the head of a game in a file.
pub type Tag = (String, String);

/// An ending that the moves do not show.
#[derive(Clone, Copy)]
pub(super) struct EarlyEnding {
    pub outcome: Outcome,
    /// `First`'s, as they were scored.
    pub points: i32,
}

/// One game from its start, as a file or the library holds it.
#[derive(Clone)]
#[non_exhaustive]
pub struct Transcript<G: Game> {
    /// Who played, where and when.
    pub details: Details,
    /// The moves and events, as far as they are legal.
    pub moves: Vec<G::Move>,
    /// Where and why the game stops being readable, or its file contradicts itself.
    pub problem: Option<String>,
    /// `None` for the game's usual start.
    #[doc(hidden)]
    pub start: Option<G::State>,
    /// Those that no other field holds, in their file's order.
    #[doc(hidden)]
    pub tags: Vec<Tag>,
    /// Tells apart two games of one session that are alike in all else.
    #[doc(hidden)]
    pub place_in_session: u64,
    pub(super) early_ending: Option<EarlyEnding>,
}

impl<G: Game> Transcript<G> {
    /// A sound game between two players.
    pub fn new(players: [String; 2], moves: Vec<G::Move>) -> Self {
        Self {
            details: Details {
                players,
                ..Details::default()
            },
            moves,
            problem: None,
            start: None,
            tags: Vec::new(),
            place_in_session: 0,
            early_ending: None,
        }
    }

    /// Stands for a whole file that is refused.
    #[doc(hidden)]
    pub fn unreadable(problem: String) -> Self {
        let mut transcript = Self::new(Default::default(), Vec::new());
        transcript.report(problem);
        transcript
    }

    /// The state before the first move. It may be a set-up position, or hold the terms of play.
    pub fn start(&self, game: &G) -> G::State {
        self.start.clone().unwrap_or_else(|| game.start())
    }

    /// Each move with the state before it.
    pub fn steps<'a>(&'a self, game: &'a G) -> impl Iterator<Item = (G::State, G::Move)> + 'a {
        self.moves.iter().scan(self.start(game), |state, &mv| {
            let next = game.after(state, mv);
            Some((std::mem::replace(state, next), mv))
        })
    }

    /// The state after the last move.
    pub fn end(&self, game: &G) -> G::State {
        let step = |state, &mv| game.after(&state, mv);
        self.moves.iter().fold(self.start(game), step)
    }

    /// `First`'s result as the rules count it, before [`Game::points`], unless the game is
    /// unfinished.
    pub fn result(&self, game: &G) -> Option<i8> {
        let end = self.end(game);
        if let Some(result) = game.turn(&end).result() {
            return Some(result);
        }
        let points = self.early_ending?.points;
        let size = (points / game.points(&end, 1)).unsigned_abs();
        Some(points.signum() as i8 * size.clamp(1, G::MAX_POINTS.into()) as i8)
    }

    /// Ends the game after its moves, before the rules do, with these points for `First`.
    pub fn end_early(&mut self, outcome: Outcome, points: i32) {
        self.early_ending = Some(EarlyEnding { outcome, points });
    }

    /// Whether it has ended before the rules ended it.
    pub fn has_ended_early(&self) -> bool {
        self.early_ending.is_some()
    }

    /// The points that `First` scored, unless the game is unfinished.
    pub fn points(&self, game: &G) -> Option<i32> {
        let end = self.end(game);
        match game.turn(&end).result() {
            Some(result) => Some(game.points(&end, result)),
            None => self.early_ending.map(|ending| ending.points),
        }
    }

    /// Whether not even its first move could be read, as in a variant that tdlab does not play.
    #[doc(hidden)]
    pub fn is_unreadable(&self) -> bool {
        self.moves.is_empty() && self.problem.is_some()
    }

    /// Adds to the game's problems.
    #[doc(hidden)]
    pub fn report(&mut self, problem: String) {
        self.problem = Some(match self.problem.take() {
            Some(earlier) => format!("{earlier}; {problem}"),
            None => problem,
        });
    }
}

/// Files have dots where a date such as 2025-02-03 has dashes.
pub fn dotted(date: &str) -> String {
    let is_plain_date = date.split('-').map(str::len).eq([4, 2, 2]);
    if is_plain_date {
        date.replace('-', ".")
    } else {
        date.into()
    }
}

/// In an exported game, holds the problem that cut its moves short, so that it does not pass for a
/// resignation.
pub const UNREAD_TAG: &str = "Unread";
