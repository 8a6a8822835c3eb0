//! Games as files: JSON, with the moves in the game's own notation.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::game::{ImportedGame, Playable, Turn};
use crate::{Error, Result, files};

const FORMAT: u32 = 1;

/// A game from its start. Every move in it is legal.
#[derive(Clone)]
pub(crate) struct GameRecord<G: Playable> {
    pub players: [String; 2],
    /// Decisions and chance events, in order.
    pub moves: Vec<G::Move>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    game: String,
    players: [String; 2],
    /// The first player's points, or null if the game is unfinished.
    result: Option<i8>,
    moves: Vec<String>,
}

fn result_of(turn: Turn) -> Option<i8> {
    match turn {
        Turn::Over(points) => Some(points),
        _ => None,
    }
}

impl<G: Playable> GameRecord<G> {
    pub fn save(&self, game: &G, path: &Path) -> Result<()> {
        let (mut state, mut moves) = (game.start(), Vec::new());
        for &mv in &self.moves {
            moves.push(game.write_move(&state, mv));
            game.apply(&mut state, mv);
        }
        let result = result_of(game.turn(&state));
        let stored =
            Stored { format: FORMAT, game: G::NAME.into(), players: self.players.clone(), result, moves };
        files::save(path, serde_json::to_string(&stored).expect("records serialise") + "\n")
    }

    /// The games of a file of ours, which holds one, or of a file in the game's customary format.
    pub fn load_all(game: &G, path: &Path) -> Result<Vec<ImportedGame<G>>> {
        let text = files::read_text(path, 16)?;
        if text.trim_start().starts_with('{') {
            let Self { players, moves } = Self::parse(game, path, &text)?;
            return Ok(vec![ImportedGame { players, moves, problem: None }]);
        }
        let games = game.import(&text);
        match games.iter().find(|game| !game.moves.is_empty()) {
            Some(_) => Ok(games),
            None => {
                let problem = games.into_iter().find_map(|game| game.problem);
                Err(Error::in_file(
                    path,
                    format!(
                        "damaged, or not a {} game: {}",
                        G::NAME,
                        problem.as_deref().unwrap_or("no game begins in it")
                    ),
                ))
            }
        }
    }

    fn parse(game: &G, path: &Path, text: &str) -> Result<Self> {
        let stored: Stored = files::parse_versioned(path, text, FORMAT)?;
        if stored.game != G::NAME {
            return Err(Error::in_file(path, format!("this is a game of {}, not {}", stored.game, G::NAME)));
        }
        let (mut state, mut moves) = (game.start(), Vec::new());
        for (number, text) in (1..).zip(&stored.moves) {
            let damaged =
                |cause| Error::in_file(path, format!("damaged at entry {number} of `moves`: {cause}"));
            let mv = game.read_move(&state, text).map_err(damaged)?;
            game.apply(&mut state, mv);
            moves.push(mv);
        }
        if stored.result != result_of(game.turn(&state)) {
            return Err(Error::in_file(path, "damaged: its moves do not lead to its `result`"));
        }
        Ok(Self { players: stored.players, moves })
    }
}
