//! Writes a game in PGN's export format.

use cozy_chess::Color;
use tdlab_core::game::{Details, Game, Playable, Transcript, UNREAD_TAG, dotted};

use super::{KNOWN_TAGS, UNKNOWN_DATE, written_result};
use crate::chess::Chess;

const LINE_WIDTH: usize = 79;

pub fn write(game: &Transcript<Chess>) -> String {
    let result = written_result(game.result(&Chess));
    let numbered = game.steps(&Chess).enumerate().map(|(ply, (position, mv))| {
        let (number, text) = (
            position.board.fullmove_number(),
            Chess.write_move(&position, mv),
        );
        match position.board.side_to_move() {
            Color::White => format!("{number}. {text}"),
            Color::Black if ply == 0 => format!("{number}... {text}"),
            Color::Black => text,
        }
    });
    let mut lines: Vec<String> = Vec::new();
    for word in numbered.chain([result.into()]) {
        match lines
            .last_mut()
            .filter(|line| line.len() + word.len() < LINE_WIDTH)
        {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word),
        }
    }
    format!("{}\n{}\n\n", head(game, result), lines.join("\n"))
}

/// The seven tags that every game has, and then the rest.
fn head(game: &Transcript<Chess>, result: &str) -> String {
    let Details {
        players: [white, black],
        event,
        place,
        date,
    } = &game.details;
    let date = if date.is_empty() {
        UNKNOWN_DATE.into()
    } else {
        dotted(date)
    };
    let round = game
        .tags
        .iter()
        .find(|(name, _)| name == "Round")
        .map_or("", |(_, value)| value);
    let values = [event, place, &date, round, white, black, result].map(|value| match value {
        "" => "?",
        value => value,
    });
    let mut tags: Vec<(&str, &str)> =
        ["Event", "Site", "Date", "Round", "White", "Black", "Result"]
            .into_iter()
            .zip(values)
            .collect();
    let fen = game.start(&Chess).board.to_string();
    if fen != Chess.start().board.to_string() {
        tags.extend([("SetUp", "1"), ("FEN", &fen)]);
    }
    let others = game.tags.iter().filter(|(name, _)| name != "Round");
    let others: Vec<_> = others
        .map(|(name, value)| (tag_name(name), value))
        .collect();
    tags.extend(
        others
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str())),
    );
    tags.extend(
        game.reason_for_stopping(&Chess)
            .map(|problem| (UNREAD_TAG, problem)),
    );
    let line = |(name, value): (&str, &str)| {
        let value = value.replace('\\', "\\\\").replace('"', "\\\"");
        format!("[{name} \"{value}\"]").replace(char::is_control, " ") + "\n"
    };
    tags.into_iter().map(line).collect()
}

/// PGN has no way to escape a name, which holds only letters, digits and underscores. Nor may a
/// game's other tags pass for those that give its players, its start or its result.
fn tag_name(name: &str) -> String {
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let is_taken = KNOWN_TAGS
        .iter()
        .chain(&[UNREAD_TAG])
        .any(|known| known.eq_ignore_ascii_case(&name))
        && !["Variant", "Termination"].contains(&name.as_str());
    let starts_well = name.starts_with(|c: char| c.is_ascii_alphanumeric());
    if starts_well && !is_taken {
        name
    } else {
        format!("Tag_{name}")
    }
}
