//! Games as files: JSON, with the moves in the game's own notation, or the game's customary format.

use std::path::Path;

use serde::{Deserialize, Serialize};
use tdlab_core::game::{Details, Notes, Playable, Transcript};
use tdlab_core::{Error, Result, files};

const FORMAT: u32 = 2;
const MAX_MIB: u64 = 16;

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    game: String,
    players: [String; 2],
    #[serde(flatten)]
    additions: Additions,
    /// The first player's points before any doubling, or null if the game is unfinished.
    result: Option<i8>,
    moves: Vec<String>,
}

/// What format 2 adds. A record that needs none of it is written as format 1.
#[derive(Serialize, Deserialize, Default, PartialEq)]
#[serde(default)]
struct Additions {
    #[serde(skip_serializing_if = "String::is_empty")]
    event: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    place: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    date: String,
    #[serde(flatten)]
    notes: Notes,
    /// The first player's, cube included, if the moves do not end the game.
    #[serde(skip_serializing_if = "Option::is_none")]
    points: Option<i32>,
}

pub fn save<G: Playable>(game: &G, transcript: &Transcript<G>, path: &Path) -> Result<()> {
    let Details {
        players,
        event,
        place,
        date,
    } = transcript.details.clone();
    let notes = transcript.notes(game);
    let points = notes.outcome.and(transcript.points(game));
    let additions = Additions {
        event,
        place,
        date,
        notes,
        points,
    };
    let stored = Stored {
        format: if additions == Additions::default() {
            1
        } else {
            FORMAT
        },
        game: G::NAME.into(),
        players,
        additions,
        result: transcript.result(game),
        moves: transcript.written_moves(game),
    };
    files::save(
        path,
        serde_json::to_string(&stored).expect("records serialise") + "\n",
    )
}

/// Saves games in their game's customary format or, if the file's name ends in `.json`, one game in ours.
pub fn export<G: Playable>(game: &G, games: &[Transcript<G>], path: &Path) -> Result<()> {
    let ends_in = |ending: &str| {
        path.extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case(ending))
    };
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
                format!(
                    "{} is written as .{own}: end the name in .{own} or .json",
                    G::NAME
                ),
            ))
        }
        (_, Some(text)) => files::save(path, text),
        (_, None) => Err(Error::in_file(
            path,
            format!("{} has no format but ours: end the name in .json", G::NAME),
        )),
    }
}

/// The name of the game that a file of ours records.
pub fn game_in(path: &Path) -> Option<String> {
    Some(
        serde_json::from_str::<Stored>(&files::read_text(path, MAX_MIB).ok()?)
            .ok()?
            .game,
    )
}

/// The games of a file of ours, which holds one, or of a file in the game's customary format.
pub fn load<G: Playable>(game: &G, path: &Path) -> Result<Vec<Transcript<G>>> {
    let bytes = files::read(path, MAX_MIB)?;
    let text = files::as_foreign_text(&bytes);
    // PGN may open with a comment in braces, but not with a quoted key.
    if text
        .trim_start()
        .strip_prefix('{')
        .is_some_and(|rest| rest.trim_start().starts_with('"'))
    {
        return Ok(vec![parse(game, path, &files::as_text(path, &bytes)?)?]);
    }
    let games = game.import(&text);
    if games.iter().any(|game| !game.is_unreadable()) {
        return Ok(games);
    }
    let problem = games
        .into_iter()
        .find_map(|game| game.problem)
        .unwrap_or("no game begins in it".into());
    Err(Error::in_file(
        path,
        format!("no game of {} can be read from it: {problem}", G::NAME),
    ))
}

fn parse<G: Playable>(game: &G, path: &Path, text: &str) -> Result<Transcript<G>> {
    let stored: Stored = files::parse_versioned(path, text, FORMAT)?;
    if stored.game != G::NAME {
        return Err(Error::in_file(
            path,
            format!("this is a game of {}, not {}", stored.game, G::NAME),
        ));
    }
    let Additions {
        event,
        place,
        date,
        notes,
        points,
    } = stored.additions;
    let mut transcript = Transcript::from_written(game, notes, &stored.moves, points)
        .map_err(|cause| Error::in_file(path, cause))?;
    transcript.details = Details {
        players: stored.players,
        event,
        place,
        date,
    };
    if stored.result != transcript.result(game) {
        return Err(Error::in_file(
            path,
            "damaged: its moves do not lead to its `result`",
        ));
    }
    Ok(transcript)
}
