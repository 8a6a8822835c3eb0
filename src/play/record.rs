//! Games as files: JSON, with the moves in the game's own notation.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::game::{Playable, Transcript};
use crate::{Error, Result, files};

const FORMAT: u32 = 1;
const MAX_MIB: u64 = 16;

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    game: String,
    players: [String; 2],
    /// The first player's points before any doubling, or null if the game is unfinished.
    result: Option<i8>,
    moves: Vec<String>,
}

pub(crate) fn save<G: Playable>(game: &G, transcript: &Transcript<G>, path: &Path) -> Result<()> {
    let stored = Stored {
        format: FORMAT,
        game: G::NAME.into(),
        players: transcript.details.players.clone(),
        result: game.turn(&transcript.end(game)).result(),
        moves: transcript.written_moves(game),
    };
    files::save(path, serde_json::to_string(&stored).expect("records serialise") + "\n")
}

/// Saves games in their game's customary format or, if the file's name ends in `.json`, one game in ours.
pub(crate) fn export<G: Playable>(game: &G, games: &[Transcript<G>], path: &Path) -> Result<()> {
    let ends_in =
        |ending: &str| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(ending));
    let is_ours = ends_in("json");
    let is_another_games = ["mat", "pgn"]
        .into_iter()
        .any(|ending| ends_in(ending) && G::FILE_EXTENSION.is_some_and(|own| own != ending));
    match (games, game.export(games)) {
        ([only], _) if is_ours => save(game, only, path),
        _ if is_ours => Err(Error::in_file(path, "a .json file holds one game")),
        (_, Some(_)) if is_another_games => {
            let own = G::FILE_EXTENSION.unwrap_or_default();
            Err(Error::in_file(
                path,
                format!("{} is written as .{own}: end the name in .{own} or .json", G::NAME),
            ))
        }
        (_, Some(text)) => files::save(path, text),
        (_, None) => {
            Err(Error::in_file(path, format!("{} has no format but ours: end the name in .json", G::NAME)))
        }
    }
}

/// The name of the game that a file of ours records.
pub(crate) fn game_in(path: &Path) -> Option<String> {
    Some(serde_json::from_str::<Stored>(&files::read_text(path, MAX_MIB).ok()?).ok()?.game)
}

/// The games of a file of ours, which holds one, or of a file in the game's customary format.
pub(crate) fn load<G: Playable>(game: &G, path: &Path) -> Result<Vec<Transcript<G>>> {
    let text = files::read_text(path, MAX_MIB)?;
    // PGN may open with a comment in braces, but not with a quoted key.
    if text.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"')) {
        return Ok(vec![parse(game, path, &text)?]);
    }
    let games = game.import(&text);
    if games.iter().any(|game| !game.moves.is_empty()) {
        return Ok(games);
    }
    let problem = games.into_iter().find_map(|game| game.problem).unwrap_or("no game begins in it".into());
    Err(Error::in_file(path, format!("damaged, or not a {} game: {problem}", G::NAME)))
}

fn parse<G: Playable>(game: &G, path: &Path, text: &str) -> Result<Transcript<G>> {
    let stored: Stored = files::parse_versioned(path, text, FORMAT)?;
    if stored.game != G::NAME {
        return Err(Error::in_file(path, format!("this is a game of {}, not {}", stored.game, G::NAME)));
    }
    let moves = Transcript::read_moves(game, &stored.moves).map_err(|cause| Error::in_file(path, cause))?;
    let transcript = Transcript::new(stored.players, moves);
    if stored.result != transcript.result(game) {
        return Err(Error::in_file(path, "damaged: its moves do not lead to its `result`"));
    }
    Ok(transcript)
}
