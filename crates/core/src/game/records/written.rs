//! A game in its own notation, as records and the library hold it.

use serde::{Deserialize, Serialize};

use crate::game::{Details, Outcome, Playable, Tag, Transcript};
use crate::{Error, Result};

/// A [`Transcript`] of any game, as text.
#[derive(Clone)]
pub struct WrittenGame {
    pub details: Details,
    pub notes: Notes,
    pub moves: Vec<String>,
    /// `First`'s, unless the game is unfinished.
    pub points: Option<i32>,
    /// Tells apart two games of one session that are alike in all else.
    pub place_in_session: u64,
}

impl WrittenGame {
    /// Whether not even its first move could be read, as in a variant that tdlab does not play.
    pub fn is_unreadable(&self) -> bool {
        self.moves.is_empty() && self.notes.problem.is_some()
    }
}

/// What records and the library hold of a game besides its details, its moves and its points. Most
/// games have none of it.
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

#[doc(hidden)]
impl<G: Playable> Transcript<G> {
    pub fn written_moves(&self, game: &G) -> Vec<String> {
        let write = |(state, mv)| game.write_move(&state, mv);
        self.steps(game).map(write).collect()
    }

    pub fn written(&self, game: &G) -> WrittenGame {
        WrittenGame {
            details: self.details.clone(),
            notes: Notes {
                start: game.write_start(&self.start(game)),
                outcome: self.has_ended_early().then(|| self.outcome(game)),
                tags: self.tags.clone(),
                problem: self.problem.clone(),
            },
            moves: self.written_moves(game),
            points: self.points(game),
            place_in_session: self.place_in_session,
        }
    }

    /// The inverse of [`Transcript::written`].
    pub fn from_written(game: &G, written: WrittenGame) -> Result<Self> {
        let notes = written.notes;
        let start = notes.start.map(|text| game.read_start(&text)).transpose();
        let start = start.map_err(|cause| damaged("in its `start`", cause))?;
        let mut transcript = Self {
            details: written.details,
            moves: Vec::new(),
            problem: notes.problem,
            start,
            tags: notes.tags,
            place_in_session: written.place_in_session,
            early_ending: None,
        };
        let mut state = transcript.start(game);
        for (number, text) in (1..).zip(written.moves) {
            let mv = game.read_move(&state, &text);
            let mv =
                mv.map_err(|cause| damaged(&format!("at entry {number} of `moves`"), cause))?;
            game.apply(&mut state, mv);
            transcript.moves.push(mv);
        }
        if let (None, Some(points)) = (game.turn(&state).result(), written.points) {
            let usual = match points {
                0 => Outcome::Agreed,
                _ => Outcome::Resigned,
            };
            transcript.end_early(notes.outcome.unwrap_or(usual), points);
        }
        Ok(transcript)
    }

    pub fn outcome(&self, game: &G) -> Outcome {
        let is_over = game.turn(&self.end(game)).result().is_some();
        match (self.moves.last(), self.early_ending) {
            (Some(&last), _) if is_over => game.outcome_of(last),
            (None, _) if is_over => Outcome::PlayedOut,
            (_, Some(ending)) => ending.outcome,
            (_, None) => Outcome::Unfinished,
        }
    }

    /// The problem that has cut its moves short, if one has.
    pub fn reason_for_stopping(&self, game: &G) -> Option<&str> {
        let stops_short = matches!(self.outcome(game), Outcome::Unknown | Outcome::Unfinished);
        self.problem.as_deref().filter(|_| stops_short)
    }

    /// The result in a few words, with the outcome if the moves do not show it.
    pub fn verdict(&self, game: &G) -> String {
        let how = match self.outcome(game) {
            Outcome::Resigned => " by resignation",
            Outcome::Forfeited => " by forfeit",
            Outcome::Agreed => " by agreement",
            Outcome::Unknown => ", says its file",
            Outcome::PlayedOut | Outcome::Dropped | Outcome::Unfinished => "",
        };
        verdict(game.facts().sides, self.points(game)) + how
    }
}

fn damaged(place: &str, cause: Error) -> Error {
    Error::Input(format!("damaged {place}: {cause}"))
}

/// `First`'s points in a few words.
pub fn verdict(sides: [&str; 2], points: Option<i32>) -> String {
    let winner = |points: i32| sides[usize::from(points < 0)];
    match points {
        None => "unfinished".into(),
        Some(0) => "drawn".into(),
        Some(points @ (1 | -1)) => format!("{} won", winner(points)),
        Some(points) => format!("{} won {}", winner(points), points.unsigned_abs()),
    }
}
