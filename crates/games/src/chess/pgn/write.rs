//! Writes a game in PGN's export format.

use cozy_chess::Color;
use tdlab_core::game::{Game, Playable, Transcript, UNREAD_TAG, dotted};

use super::result;
use super::tags::{ROSTER, UNKNOWN_DATE, known_tag};
use crate::chess::Chess;

const LINE_WIDTH: usize = 79;

pub fn write(game: &Transcript<Chess>) -> String {
    let result = result::write(game.result(&Chess));
    let numbered = game.steps(&Chess).enumerate().map(|(ply, (position, mv))| {
        let number = position.board.fullmove_number();
        let text = Chess.write_move(&position, mv);
        match position.board.side_to_move() {
            Color::White => format!("{number}. {text}"),
            Color::Black if ply == 0 => format!("{number}... {text}"),
            Color::Black => text,
        }
    });
    let mut lines: Vec<String> = Vec::new();
    for word in numbered.chain([result.into()]) {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < LINE_WIDTH => *line += &format!(" {word}"),
            _ => lines.push(word),
        }
    }
    format!("{}\n{}\n\n", head(game, result), lines.join("\n"))
}

/// The seven tags that every game has, and then the rest.
fn head(game: &Transcript<Chess>, result: &str) -> String {
    let details = &game.details;
    let ([white, black], event, place) = (&details.players, &details.event, &details.place);
    let date = match details.date.as_str() {
        "" => UNKNOWN_DATE.into(),
        date => dotted(date),
    };
    let round = game.tags.iter().find(|(name, _)| name == "Round");
    let round = round.map_or("", |(_, value)| value);
    let values: [&str; 7] = [event, place, &date, round, white, black, result];
    let mut head = String::new();
    for (name, value) in ROSTER.into_iter().zip(values) {
        head += &tag_line(name, if value.is_empty() { "?" } else { value });
    }
    let fen = game.start(&Chess).board.to_string();
    if fen != Chess.start().board.to_string() {
        head += &tag_line("SetUp", "1");
        head += &tag_line("FEN", &fen);
    }
    for (name, value) in game.tags.iter().filter(|(name, _)| name != "Round") {
        head += &tag_line(&tag_name(name), value);
    }
    if let Some(problem) = game.reason_for_stopping(&Chess) {
        head += &tag_line(UNREAD_TAG, problem);
    }
    head
}

fn tag_line(name: &str, value: &str) -> String {
    let value = value.replace('\\', "\\\\").replace('"', "\\\"");
    format!("[{name} \"{value}\"]").replace(char::is_control, " ") + "\n"
}

/// PGN has no way to escape a name, which holds only letters, digits and underscores. Nor may a
/// game's other tags pass for those that give its players, its start or its result.
fn tag_name(name: &str) -> String {
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let is_known = known_tag(&name).is_some() || UNREAD_TAG.eq_ignore_ascii_case(&name);
    let is_taken = is_known && !["Variant", "Termination"].contains(&name.as_str());
    let starts_well = name.starts_with(|c: char| c.is_ascii_alphanumeric());
    if starts_well && !is_taken {
        name
    } else {
        format!("Tag_{name}")
    }
}
