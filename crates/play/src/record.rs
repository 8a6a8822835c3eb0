//! Games as files: JSON, with the moves in the game's own notation, or the game's customary format.

use std::path::{Path, PathBuf};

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

impl Stored {
    fn new(game: &str, written: WrittenGame, result: Option<i8>) -> Self {
        let has_ended_early = written.notes.outcome.is_some();
        Self {
            format: FORMAT,
            game: game.into(),
            players: written.details.players,
            event: written.details.event,
            place: written.details.place,
            date: written.details.date,
            notes: written.notes,
            points: written.points.filter(|_| has_ended_early),
            result,
            moves: written.moves,
        }
    }

    fn save(self, path: &Path) -> Result<()> {
        let json = serde_json::to_string(&self).expect("records serialise");
        files::save(path, json + "\n")
    }

    /// The game in a file of ours, and the result that its moves must lead to.
    fn parse(game: &str, path: &Path, text: &str) -> Result<(WrittenGame, Option<i8>)> {
        let stored: Self = files::parse_versioned(path, text, FORMAT)?;
        if stored.game != game {
            let problem = format!("this is a game of {}, not {game}", stored.game);
            return Err(Error::in_file(path, problem));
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
        Ok((written, stored.result))
    }
}

pub fn save<G: Playable>(game: &G, transcript: &Transcript<G>, path: &Path) -> Result<()> {
    Stored::new(G::NAME, transcript.written(game), transcript.result(game)).save(path)
}

/// Saves games in their game's customary format or, if the file's name ends in `.json`, one game in
/// ours.
pub fn export<G: Playable>(game: &G, games: &[Transcript<G>], path: &Path) -> Result<()> {
    let extension = path.extension().unwrap_or_default();
    if extension.eq_ignore_ascii_case("json") {
        return match games {
            [only] => save(game, only, path),
            _ => Err(Error::in_file(path, "a .json file holds one game")),
        };
    }
    let Some(text) = game.export(games) else {
        let problem = match G::FILE_EXTENSION {
            Some(extension) => format!(
                "a .{extension} file cannot hold a game from a set-up position: end the name in .json"
            ),
            None => format!("{} has no format but ours: end the name in .json", G::NAME),
        };
        return Err(Error::in_file(path, problem));
    };
    files::save(path, text)
}

/// The files of a folder that may be ours, in order.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut inside = files::list(folder)?;
    inside.retain(|file| file.extension().is_some_and(|own| own == "json"));
    Ok(inside)
}

/// The name of the game that a file of ours records.
pub fn game_in(path: &Path) -> Option<String> {
    let text = files::read_text(path, MAX_MIB).ok()?;
    Some(serde_json::from_str::<Stored>(&text).ok()?.game)
}

/// The games of a file of ours, which holds one, or of a file in the game's customary format.
pub fn load<G: Playable>(game: &G, path: &Path) -> Result<Vec<Transcript<G>>> {
    let text = files::as_foreign_text(&files::read(path, MAX_MIB)?);
    if is_ours(&text) {
        let (written, result) = Stored::parse(G::NAME, path, &text)?;
        let transcript = Transcript::from_written(game, written);
        let transcript = transcript.map_err(|cause| Error::in_file(path, cause))?;
        if transcript.result(game) != result {
            let problem = "damaged: its moves do not lead to its `result`";
            return Err(Error::in_file(path, problem));
        }
        return Ok(vec![transcript]);
    }
    let games = game.import(&text);
    if games.iter().any(|game| !game.is_unreadable()) {
        return Ok(games);
    }
    let cause = games.iter().find_map(|game| game.problem.as_deref());
    let cause = cause.unwrap_or("no game begins in it");
    let problem = format!("no game of {} can be read from it: {cause}", G::NAME);
    Err(Error::in_file(path, problem))
}

/// PGN may open with a comment in braces, but not with a quoted key.
fn is_ours(text: &str) -> bool {
    let inside = text.trim_start().strip_prefix('{');
    inside.is_some_and(|inside| inside.trim_start().starts_with('"'))
}
