//! Games as files: JSON, with the moves in the game's own notation, or the game's customary format.

use std::path::Path;

use serde::{Deserialize, Serialize};
use tdlab_core::game::{Details, Notes, Playable, Transcript, WrittenGame};
use tdlab_core::{Error, Result, files};

const FORMAT: u32 = 2;
const MAX_MIB: u64 = 16;

/// Format 1 lacks all that has a default here.
#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    game: String,
    players: [String; 2],
    #[serde(default, skip_serializing_if = "String::is_empty")]
    event: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    place: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    date: String,
    #[serde(flatten)]
    notes: Notes,
    /// The first player's, if the moves do not end the game.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    points: Option<i32>,
    /// [`Transcript::result`].
    result: Option<i8>,
    moves: Vec<String>,
}

pub fn save<G: Playable>(game: &G, transcript: &Transcript<G>, path: &Path) -> Result<()> {
    let WrittenGame {
        details,
        notes,
        moves,
        points,
        ..
    } = transcript.written(game);
    let stored = Stored {
        format: FORMAT,
        game: G::NAME.into(),
        players: details.players,
        event: details.event,
        place: details.place,
        date: details.date,
        notes,
        points: points.filter(|_| transcript.has_ended_early()),
        result: transcript.result(game),
        moves,
    };
    files::save(
        path,
        serde_json::to_string(&stored).expect("records serialise") + "\n",
    )
}

/// Saves games in their game's customary format or, if the file's name ends in `.json`, one game in
/// ours.
pub fn export<G: Playable>(game: &G, games: &[Transcript<G>], path: &Path) -> Result<()> {
    if path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
    {
        return match games {
            [only] => save(game, only, path),
            _ => Err(Error::in_file(path, "a .json file holds one game")),
        };
    }
    let Some(text) = game.export(games) else {
        let problem = format!("{} has no format but ours: end the name in .json", G::NAME);
        return Err(Error::in_file(path, problem));
    };
    files::save(path, text)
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
    let text = files::as_foreign_text(&files::read(path, MAX_MIB)?);
    // PGN may open with a comment in braces, but not with a quoted key.
    if text
        .trim_start()
        .strip_prefix('{')
        .is_some_and(|rest| rest.trim_start().starts_with('"'))
    {
        return Ok(vec![parse(game, path, &text)?]);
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
    let written = WrittenGame {
        details: Details {
            players: stored.players,
            event: stored.event,
            place: stored.place,
            date: stored.date,
        },
        notes: stored.notes,
        moves: stored.moves,
        points: stored.points,
        place_in_session: 0,
    };
    let transcript =
        Transcript::from_written(game, written).map_err(|cause| Error::in_file(path, cause))?;
    if stored.result != transcript.result(game) {
        return Err(Error::in_file(
            path,
            "damaged: its moves do not lead to its `result`",
        ));
    }
    Ok(transcript)
}
