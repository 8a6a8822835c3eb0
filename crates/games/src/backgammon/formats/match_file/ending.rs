//! Settles a game's result from its moves, its `Wins` cell and the next game's score, and checks
//! them against each other.

use tdlab_core::game::{Outcome, Side};

use super::cells::{Action, Cell};
use super::sheet::Sheet;
use super::tags::{Record, UNFINISHED_TAG, tag, terms_of};
use crate::backgammon::rules::{Backgammon, Move, Position, Terms};
use crate::sides::first_if;

pub fn settle(game: &mut Record, sheet: &Sheet, next: Option<&Sheet>) {
    let gains = next.and_then(|next| gains(sheet, next));
    match game.points(&Backgammon) {
        Some(points) => check_result(game, sheet, points),
        None => end_early(game, sheet, gains),
    }
    let cells = sheet.cells.iter();
    let mut after_result = cells.skip_while(|cell| cell.action != Action::Win).skip(1);
    if let Some(cell) = after_result.find(|cell| cell.is_move() || cell.action == Action::Win) {
        let problem = "the game goes on after its result, and the rest is not read";
        game.report(format!("line {}: {problem}", cell.line));
    }
    match (game.points(&Backgammon), gains.zip(next)) {
        (Some(points), Some((gains, next))) => check_next_score(game, points, gains, next),
        (None, _) if game.problem.is_none() && tag(&sheet.tags, UNFINISHED_TAG).is_none() => {
            game.report(match sheet.cells.last() {
                Some(last) => format!("it is cut off after line {}", last.line),
                None => "it has no moves".into(),
            });
        }
        _ => {}
    }
}

/// What each player has gained by the next sheet, if that has the same players.
fn gains(sheet: &Sheet, next: &Sheet) -> Option<[i64; 2]> {
    let (names, next_names) = (sheet.names.as_ref()?, next.names.as_ref()?);
    let (before, mut after) = (sheet.score?, next.score?);
    if names != next_names {
        if !names.iter().eq(next_names.iter().rev()) {
            return None;
        }
        after.reverse();
    }
    Some([0, 1].map(|side| i64::from(after[side]) - i64::from(before[side])))
}

fn stated_winner(sheet: &Sheet) -> Option<Side> {
    let cell = sheet.result_cell()?;
    match cell.action {
        Action::Win => Some(cell.column),
        _ => Some(cell.column.opponent()),
    }
}

fn in_words(game: &Record, points: i32) -> String {
    let winner = &game.details.players[first_if(points > 0).index()];
    format!("{winner} wins {}", points.abs())
}

/// Whether the sheet says "and the match" of points that are too few for that.
fn awards_the_match(sheet: &Sheet, terms: Terms, winner: Side, points: i32) -> bool {
    let says_match = |cell: &Cell| cell.rest.to_lowercase().contains("match");
    sheet.result_cell().is_some_and(says_match) && points < terms.away(winner)
}

fn check_next_score(game: &mut Record, points: i32, [white, black]: [i64; 2], next: &Sheet) {
    // Some writers keep no score for money, and a match that is over may be followed by another.
    let may_start_again = next.score == Some([0, 0]) && terms_of(game).after(points).is_none();
    if [white, black] != [points.max(0), -points.min(0)].map(i64::from) && !may_start_again {
        let (line, found) = (next.line, in_words(game, points));
        let problem = format!("adds {white}–{black}, but {found}");
        game.report(format!("the score of the game at line {line} {problem}"));
    }
}

/// For a game that its moves have ended.
fn check_result(game: &mut Record, sheet: &Sheet, points: i32) {
    let (Some(cell), Some(winner)) = (sheet.result_cell(), stated_winner(sheet)) else {
        return;
    };
    let stated = cell.number().unwrap_or(points.abs());
    // Some writers count only the points that the match still needed.
    let terms = terms_of(game);
    let both_win_the_match = terms.is_match() && stated.min(points.abs()) >= terms.away(winner);
    let is_other_winner = winner != first_if(points > 0);
    let claim = if is_other_winner || stated != points.abs() && !both_win_the_match {
        stated.to_string()
    } else if awards_the_match(sheet, terms, winner, stated) {
        "the match".into()
    } else {
        return;
    };
    let (name, found) = (
        &game.details.players[winner.index()],
        in_words(game, points),
    );
    let problem = format!("the file says that {name} wins {claim}, but by the moves {found}");
    game.report(format!("line {}: {problem}", cell.line));
}

/// For a game that its moves have not ended.
fn end_early(game: &mut Record, sheet: &Sheet, gains: Option<[i64; 2]>) {
    let gain = |side: Side| {
        let points = i32::try_from(gains?[side.index()]).ok()?;
        (points > 0).then_some(points)
    };
    let gainer = || Side::BOTH.into_iter().find(|&side| gain(side).is_some());
    let Some(winner) = stated_winner(sheet).or_else(gainer) else {
        return;
    };
    let end = game.end(&Backgammon);
    let known = known_points(sheet, &end, winner, gain(winner));
    let points = known.unwrap_or_else(|| least_resignation(&end, winner));

    let cube = end.cube.value();
    let is_forfeit = game.moves.is_empty()
        || points > 3 * cube
        || awards_the_match(sheet, end.terms, winner, points);
    let outcome = if game.problem.is_some() {
        Outcome::Unknown
    } else if end.is_doubled() && winner == end.on_roll && points == cube {
        return game.moves.push(Move::Drop);
    } else if is_forfeit {
        Outcome::Forfeited
    } else {
        Outcome::Resigned
    };
    let is_possible = match outcome {
        Outcome::Resigned => can_be_resigned(&end, winner, points),
        Outcome::Forfeited => points <= (3 * cube).max(end.terms.length.into()),
        _ => true,
    };
    if known.is_none() && !end.terms.is_match() {
        game.report(format!(
            "the file does not say how many points it was worth, so it counts for {points}"
        ));
    } else if !is_possible {
        game.report(format!(
            "the file scores {points} for it, which a cube of {cube} cannot give"
        ));
    }
    game.end_early(outcome, points * i32::from(winner.sign()));
}

/// `gain` is the winner's by the next game's score.
fn known_points(sheet: &Sheet, end: &Position, winner: Side, gain: Option<i32>) -> Option<i32> {
    let stated = sheet.stated_points().filter(|&points| points > 0);
    // After Backgammon Studio's `????`, the count may be any number at all.
    if sheet.cells.iter().any(|cell| cell.rest.starts_with('?')) {
        gain.or(stated.filter(|&points| can_be_resigned(end, winner, points)))
    } else {
        stated.or(gain).or_else(|| named_resignation(sheet, end))
    }
}

/// The points of `Resigned Game`, or of `Resigns a gammon`.
fn named_resignation(sheet: &Sheet, end: &Position) -> Option<i32> {
    let cell = sheet
        .result_cell()
        .filter(|cell| cell.action == Action::Lose)?;
    let words = cell.rest.to_lowercase();
    let sizes = [("backgammon", 3), ("gammon", 2), ("game", 1), ("single", 1)];
    let (_, size) = sizes.iter().find(|(name, _)| words.contains(name))?;
    Some(size * end.cube.value())
}

/// A single game, a gammon and a backgammon.
fn resignations(end: &Position) -> [i32; 3] {
    [1, 2, 3].map(|points| points * end.cube.value())
}

fn can_be_resigned(end: &Position, winner: Side, points: i32) -> bool {
    resignations(end).contains(&points) || end.terms.is_match() && points == end.terms.away(winner)
}

/// For a game with no other after it: in a match, the least that ends the match.
fn least_resignation(end: &Position, winner: Side) -> i32 {
    let needed = end.terms.away(winner);
    let mut sizes = resignations(end).into_iter();
    sizes.find(|&points| points >= needed).unwrap_or(needed)
}
