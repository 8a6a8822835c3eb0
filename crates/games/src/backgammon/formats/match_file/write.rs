//! Writes match files in GNU Backgammon's dialect, with a step for each die.

use tdlab_core::game::{Game, Outcome, Side, Tag, UNREAD_TAG, dotted};

use super::cells::after_row_number;
use super::sheet::without_rating;
use super::tags::{DETAIL_TAGS, POST_CRAWFORD_TAG, Record, UNFINISHED_TAG, has_tag, tag, terms_of};
use crate::backgammon::rules::{Backgammon, Move, Play, Terms};
use crate::sides::first_if;

const COLUMN_WIDTH: usize = 34;

/// Games that follow on from each other become one match, or one session for money.
pub fn write(games: &[Record]) -> String {
    games.chunk_by(follows).map(session).collect()
}

fn has_swapped_sides(game: &Record, next: &Record) -> bool {
    let (players, next_players) = (&game.details.players, &next.details.players);
    players != next_players && players.iter().eq(next_players.iter().rev())
}

fn follows(game: &Record, next: &Record) -> bool {
    let (terms, mut next_terms) = (terms_of(game), terms_of(next));
    if !terms.is_match() {
        return !next_terms.is_match();
    }
    let is_swapped = has_swapped_sides(game, next);
    if is_swapped {
        next_terms.score.reverse();
    }
    let points = game.points(&Backgammon);
    let expected = points.and_then(|points| terms.after(points));
    let is_next = |own: Terms| own.length == next_terms.length && own.score == next_terms.score;
    (is_swapped || game.details.players == next.details.players) && expected.is_some_and(is_next)
}

fn session(games: &[Record]) -> String {
    let first = terms_of(&games[0]);
    let mut score = first.score.map(u64::from);
    let mut tags = tags_of(&games[0], None);
    let mut text = format!("{} {} point match\n\n", comments(&tags), first.length);
    for (at, game) in games.iter().enumerate() {
        if let Some(previous) = games[..at].last() {
            if has_swapped_sides(previous, game) {
                score.reverse();
            }
            let earlier = std::mem::replace(&mut tags, tags_of(game, Some(previous)));
            text += &comments(&changes(&earlier, &tags));
        }
        text += &format!(" Game {}\n{}{}\n", at + 1, names(game, score), rows(game));
        let points = game.points(&Backgammon).unwrap_or(0);
        score[usize::from(points < 0)] += u64::from(points.unsigned_abs());
    }
    text
}

/// The game's own tags, and any that are needed for it to read back the same.
fn tags_of(game: &Record, previous: Option<&Record>) -> Vec<Tag> {
    let date = dotted(&game.details.date);
    let details = [game.details.place.clone(), game.details.event.clone(), date];
    let names = DETAIL_TAGS.into_iter().map(String::from);
    let mut tags: Vec<Tag> = names.zip(details).collect();
    tags.retain(|(_, value)| !value.is_empty());
    tags.extend(game.tags.iter().cloned());

    let terms = terms_of(game);
    let has_double = game.moves.contains(&Move::Double);
    let looks_like_crawford_game = terms.is_match_point_for_one_side()
        && !previous.is_some_and(|previous| terms_of(previous).is_match_point_for_one_side())
        && !has_tag(&tags, "Crawford", "Off");
    let is_post_crawford = looks_like_crawford_game && !terms.is_crawford_game;
    let unread = game.reason_for_stopping(&Backgammon);
    let is_unfinished = unread.is_none() && game.result(&Backgammon).is_none();
    let needed = [
        (terms.has_jacoby_rule, "Jacoby", "On"),
        (!terms.has_cube && !has_double, "CubeLimit", "1"),
        (is_post_crawford, POST_CRAWFORD_TAG, "On"),
        (unread.is_some(), UNREAD_TAG, unread.unwrap_or_default()),
        (is_unfinished, UNFINISHED_TAG, "On"),
    ];
    for (is_needed, name, value) in needed {
        if is_needed && tag(&tags, name).is_none() {
            tags.push((name.into(), value.into()));
        }
    }
    tags
}

/// The tags that turn one game's into the next's. An empty one removes its name.
fn changes(earlier: &[Tag], tags: &[Tag]) -> Vec<Tag> {
    let removed = earlier.iter().filter(|(name, _)| tag(tags, name).is_none());
    let added = tags.iter().filter(|own| !earlier.contains(own));
    let emptied = removed.map(|(name, _)| (name.clone(), String::new()));
    emptied.chain(added.cloned()).collect()
}

fn comments(tags: &[Tag]) -> String {
    let comment = |(name, value): &Tag| {
        format!("; [{} \"{value}\"]", name.replace('"', "'")).replace(char::is_control, " ") + "\n"
    };
    tags.iter().map(comment).collect::<String>() + if tags.is_empty() { "" } else { "\n" }
}

fn row(left: &str, right: &str) -> String {
    let padded = format!("{left:COLUMN_WIDTH$} {right}");
    format!("{}\n", padded.trim_end())
}

/// Without what would be taken for the format's own: a score's colon, a line break, a row's number
/// or a rating.
fn plain_name(name: &str) -> String {
    let mut name = name.replace(|c: char| c == ':' || c.is_control(), " ");
    if after_row_number(name.trim_start()).is_some() {
        name = name.replacen(')', " ", 1);
    }
    if without_rating(&name) != name.trim() {
        name = name.replace([',', '(', ')'], " ");
    }
    name.trim().into()
}

fn names(game: &Record, score: [u64; 2]) -> String {
    let [left, right] = &game.details.players;
    let left = format!(" {} : {}", plain_name(left), score[0]);
    row(&left, &format!("{} : {}", plain_name(right), score[1]))
}

fn rows(game: &Record) -> String {
    let mut rows: Vec<[String; 2]> = Vec::new();
    let mut last_column = Side::Second;
    for (position, mv) in game.steps(&Backgammon) {
        let raised = position.raised_cube();
        let cell = match (mv, position.dice()) {
            (Move::Play(play), Some(dice)) => format!("{dice}: {}", spelt_out(play)),
            (Move::Double, _) => format!(" Doubles => {raised}"),
            (Move::Beaver, _) => format!(" Beavers => {raised}"),
            (Move::Raccoon, _) => format!(" Raccoons => {raised}"),
            (Move::Take, _) => " Takes".into(),
            (Move::Drop, _) => " Drops".into(),
            _ => continue,
        };
        let column = Backgammon.turn(&position).side().expect("the game goes on");
        if column == Side::First || last_column == Side::Second {
            rows.push(Default::default());
        }
        rows.last_mut().expect("a row has begun")[column.index()] = cell;
        last_column = column;
    }
    // GNU Backgammon counts a dropped redouble twice unless the result is in the next free cell.
    let last_line = match (result(game), rows.last_mut()) {
        (Some((Side::Second, wins)), Some([_, right])) if right.is_empty() => {
            *right = format!(" {wins}");
            String::new()
        }
        (Some((Side::Second, wins)), _) => row("", &wins),
        (Some((Side::First, wins)), _) => row(&format!("      {wins}"), ""),
        (None, _) => String::new(),
    };
    let numbered = (1..)
        .zip(rows)
        .map(|(number, [left, right])| row(&format!("{number:3}) {left}"), &right));
    numbered.chain([last_line]).collect()
}

fn spelt_out(play: Play) -> String {
    let steps = play.steps().map(|step| {
        let star = if step.hits { "*" } else { "" };
        format!("{}/{}{star}", step.from, step.to)
    });
    steps.collect::<Vec<_>>().join(" ")
}

/// The winner, and the cell that says so.
fn result(game: &Record) -> Option<(Side, String)> {
    let points = game.points(&Backgammon).filter(|&points| points != 0)?;
    let terms = terms_of(game);
    let is_forfeited_in_play =
        game.outcome(&Backgammon) == Outcome::Forfeited && !game.moves.is_empty();
    let ends_match = terms.is_match() && (terms.after(points).is_none() || is_forfeited_in_play);
    let count = points.unsigned_abs();
    let plural = if count > 1 { "s" } else { "" };
    let and_match = if ends_match { " and the match" } else { "" };
    let wins = format!("Wins {count} point{plural}{and_match}");
    Some((first_if(points > 0), wins))
}
