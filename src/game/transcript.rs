//! The record of one game: who played it, its moves and its result.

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

/// One game from its start, as a file or the library holds it.
#[derive(Clone)]
#[non_exhaustive]
pub struct Transcript<G: Game> {
    /// Who played, where and when.
    pub details: Details,
    /// The moves and events, as far as they are legal.
    pub moves: Vec<G::Move>,
    /// `First`'s points, if the players ended the game before the rules did.
    pub agreed_result: Option<i8>,
    /// Where and why the game stops being readable, if it does.
    pub problem: Option<String>,
}

impl<G: Game> Transcript<G> {
    /// A sound game between two players.
    pub fn new(players: [String; 2], moves: Vec<G::Move>) -> Self {
        Self { details: Details { players, ..Details::default() }, moves, agreed_result: None, problem: None }
    }

    /// Each move with the state before it.
    pub fn steps<'a>(&'a self, game: &'a G) -> impl Iterator<Item = (G::State, G::Move)> + 'a {
        self.moves.iter().scan(game.start(), |state, &mv| {
            let next = game.after(state, mv);
            Some((std::mem::replace(state, next), mv))
        })
    }

    /// The state after the last move.
    pub fn end(&self, game: &G) -> G::State {
        self.moves.iter().fold(game.start(), |state, &mv| game.after(&state, mv))
    }

    /// `First`'s points, unless the game is unfinished.
    pub fn result(&self, game: &G) -> Option<i8> {
        game.turn(&self.end(game)).result().or(self.agreed_result)
    }
}

impl<G: Playable> Transcript<G> {
    /// The result times the stake.
    pub(crate) fn points(&self, game: &G) -> Option<i32> {
        self.result(game).map(|points| staked(game, &self.end(game), points))
    }

    pub(crate) fn written_moves(&self, game: &G) -> Vec<String> {
        self.steps(game).map(|(state, mv)| game.write_move(&state, mv)).collect()
    }

    /// The inverse of [`Transcript::written_moves`].
    pub(crate) fn read_moves(game: &G, texts: &[String]) -> Result<Vec<G::Move>> {
        let mut state = game.start();
        let read = |(number, text): (usize, &String)| match game.read_move(&state, text) {
            Ok(mv) => {
                game.apply(&mut state, mv);
                Ok(mv)
            }
            Err(cause) => refuse!("damaged at entry {number} of `moves`: {cause}"),
        };
        (1..).zip(texts).map(read).collect()
    }
}

/// `First`'s points in a few words.
pub(crate) fn verdict<G: Playable>(_: &G, points: Option<i32>) -> String {
    let winner = |points: i32| G::SIDES[usize::from(points < 0)];
    match points {
        None => "unfinished".into(),
        Some(0) => "drawn".into(),
        Some(points @ (1 | -1)) => format!("{} won", winner(points)),
        Some(points) => format!("{} won {}", winner(points), points.abs()),
    }
}
