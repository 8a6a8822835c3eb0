//! The record of one game: who played it, its moves and its result.

use serde::{Deserialize, Serialize};

use super::cube::staked;
use super::{Game, Playable};
use crate::Result;
use crate::error::refuse;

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
    #[serde(rename = "played out")]
    PlayedOut,
    /// A double was refused.
    Dropped,
    Resigned,
    Forfeited,
    /// The players settled on a draw.
    Agreed,
    Unfinished,
    /// Its file gives a result, but the moves that led there cannot be read.
    Unknown,
}

/// A name and its value, from the head of a game in a file.
pub type Tag = (String, String);

/// An ending that the moves do not show.
#[derive(Clone, Copy)]
struct EarlyEnding {
    outcome: Outcome,
    /// `First`'s, as they were scored.
    points: i32,
    /// The [`Transcript::agreed_result`] that goes with them. A program may since have set another.
    result: i8,
}

/// One game from its start, as a file or the library holds it.
#[derive(Clone)]
#[non_exhaustive]
pub struct Transcript<G: Game> {
    /// Who played, where and when.
    pub details: Details,
    /// The moves and events, as far as they are legal.
    pub moves: Vec<G::Move>,
    /// `First`'s points before any doubling, if the game ended before the rules ended it.
    pub agreed_result: Option<i8>,
    /// Where and why the game stops being readable, or its file contradicts itself.
    pub problem: Option<String>,
    /// `None` for the game's usual start.
    #[doc(hidden)]
    pub start: Option<G::State>,
    /// Those that no other field holds, in their file's order.
    #[doc(hidden)]
    pub tags: Vec<Tag>,
    /// Tells apart two games of one file's match or session that are alike in all else.
    #[doc(hidden)]
    pub place_in_session: u64,
    early_ending: Option<EarlyEnding>,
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
            agreed_result: None,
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
        Self {
            problem: Some(problem),
            ..Self::new(Default::default(), Vec::new())
        }
    }

    /// The state before the first move. It may be a set-up position, or hold a match's score.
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
        self.moves
            .iter()
            .fold(self.start(game), |state, &mv| game.after(&state, mv))
    }

    /// `First`'s points before any doubling, unless the game is unfinished.
    pub fn result(&self, game: &G) -> Option<i8> {
        game.turn(&self.end(game)).result().or(self.agreed_result)
    }

    /// Ends the game after its moves, with these points for `First`, cube included.
    #[doc(hidden)]
    pub fn end_early(&mut self, game: &G, outcome: Outcome, points: i32) {
        let size = (points / game.stake(&self.end(game)))
            .unsigned_abs()
            .clamp(1, G::MAX_POINTS.into());
        let result = points.signum() as i8 * size as i8;
        self.agreed_result = Some(result);
        self.early_ending = Some(EarlyEnding {
            outcome,
            points,
            result,
        });
    }

    fn early_ending(&self) -> Option<EarlyEnding> {
        self.early_ending
            .filter(|ending| Some(ending.result) == self.agreed_result)
    }

    /// The points that `First` scored, cube included.
    #[doc(hidden)]
    pub fn points(&self, game: &G) -> Option<i32> {
        let end = self.end(game);
        match (game.turn(&end).result(), self.early_ending()) {
            (None, Some(ending)) => Some(ending.points),
            (result, _) => result
                .or(self.agreed_result)
                .map(|points| staked(game, &end, points)),
        }
    }

    #[doc(hidden)]
    pub fn outcome(&self, game: &G) -> Outcome {
        if game.turn(&self.end(game)).result().is_some() {
            let was_doubled = self
                .steps(game)
                .last()
                .is_some_and(|(state, _)| game.is_doubled(&state));
            return if was_doubled {
                Outcome::Dropped
            } else {
                Outcome::PlayedOut
            };
        }
        match (self.early_ending(), self.agreed_result) {
            (Some(ending), _) => ending.outcome,
            (None, Some(0)) => Outcome::Agreed,
            (None, Some(_)) => Outcome::Resigned,
            (None, None) => Outcome::Unfinished,
        }
    }

    /// Whether not even its first move could be read, as in a variant that tdlab does not play.
    #[doc(hidden)]
    pub fn is_unreadable(&self) -> bool {
        self.moves.is_empty() && self.problem.is_some()
    }

    /// The problem that has cut its moves short, if one has.
    #[doc(hidden)]
    pub fn reason_for_stopping(&self, game: &G) -> Option<&str> {
        self.problem
            .as_deref()
            .filter(|_| matches!(self.outcome(game), Outcome::Unknown | Outcome::Unfinished))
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

/// What records and the library hold of a game besides its details, its moves and its points. Most games have none of it.
#[derive(Clone, PartialEq, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Notes {
    /// As [`Playable::write_start`] gives it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<String>,
    /// Only if the moves do not show it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<Tag>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

impl<G: Playable> Transcript<G> {
    #[doc(hidden)]
    pub fn written_moves(&self, game: &G) -> Vec<String> {
        self.steps(game)
            .map(|(state, mv)| game.write_move(&state, mv))
            .collect()
    }

    #[doc(hidden)]
    pub fn notes(&self, game: &G) -> Notes {
        Notes {
            start: game.write_start(&self.start(game)),
            outcome: self.agreed_result.map(|_| self.outcome(game)),
            tags: self.tags.clone(),
            problem: self.problem.clone(),
        }
    }

    /// The inverse of [`Transcript::notes`], [`Transcript::written_moves`] and [`Transcript::points`].
    #[doc(hidden)]
    pub fn from_written(
        game: &G,
        Notes {
            start,
            outcome,
            tags,
            problem,
        }: Notes,
        moves: &[String],
        points: Option<i32>,
    ) -> Result<Self> {
        let start = start.map(|text| game.read_start(&text)).transpose();
        let start = start.or_else(|cause| refuse!("damaged in its `start`: {cause}"))?;
        let mut transcript = Self {
            start,
            tags,
            problem,
            ..Self::new(Default::default(), Vec::new())
        };
        let mut state = transcript.start(game);
        for (number, text) in (1..).zip(moves) {
            let mv = game
                .read_move(&state, text)
                .or_else(|cause| refuse!("damaged at entry {number} of `moves`: {cause}"))?;
            game.apply(&mut state, mv);
            transcript.moves.push(mv);
        }
        if let (None, Some(points)) = (game.turn(&state).result(), points) {
            let usual = if points == 0 {
                Outcome::Agreed
            } else {
                Outcome::Resigned
            };
            transcript.end_early(game, outcome.unwrap_or(usual), points);
        }
        Ok(transcript)
    }

    /// The result in a few words, with the outcome if the moves do not show it.
    #[doc(hidden)]
    pub fn verdict(&self, game: &G) -> String {
        let how = match self.outcome(game) {
            Outcome::Resigned => " by resignation",
            Outcome::Forfeited => " by forfeit",
            Outcome::Agreed => " by agreement",
            Outcome::Unknown => ", says its file",
            Outcome::PlayedOut | Outcome::Dropped | Outcome::Unfinished => "",
        };
        verdict(game, self.points(game)) + how
    }
}

/// `First`'s points in a few words.
pub fn verdict<G: Playable>(_: &G, points: Option<i32>) -> String {
    let winner = |points: i32| G::SIDES[usize::from(points < 0)];
    match points {
        None => "unfinished".into(),
        Some(0) => "drawn".into(),
        Some(points @ (1 | -1)) => format!("{} won", winner(points)),
        Some(points) => format!("{} won {}", winner(points), points.unsigned_abs()),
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

/// In an exported game, holds the problem that cut its moves short, so that it does not pass for a resignation.
pub const UNREAD_TAG: &str = "Unread";
