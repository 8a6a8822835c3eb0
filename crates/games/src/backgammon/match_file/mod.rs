//! Match files (.mat, .txt), as GNU Backgammon, eXtreme Gammon, Galaxy, Backgammon Studio and
//! OpenGammon write them.
//!
//! A file holds matches or money sessions, each with tags and a score sheet for each game. The left
//! player is White.

mod cells;
mod ending;
mod replay;
mod sheet;
#[cfg(test)]
mod tests;
mod write;

use tdlab_core::game::{Tag, Transcript, UNREAD_TAG};

use self::sheet::{Session, Sheet};
pub use self::write::write;
use super::{Backgammon, Move, Terms};

/// The tags that become a game's place, event and date.
const DETAIL_TAGS: [&str; 3] = ["Site", "Event", "EventDate"];
// An export has these where its games would otherwise read back differently.
const POST_CRAWFORD_TAG: &str = "PostCrawford";
const UNFINISHED_TAG: &str = "Unfinished";

pub fn read(text: &str) -> Vec<Transcript<Backgammon>> {
    match sheet::sessions(text) {
        Ok(sessions) => sessions.iter().flat_map(read_session).collect(),
        Err(problem) => vec![Transcript::unreadable(problem)],
    }
}

fn read_session(session: &Session) -> Vec<Transcript<Backgammon>> {
    // Some writers do not state the Jacoby rule, and then it shows only in a gammon that scores one
    // point.
    let shows_jacoby_rule = |sheet: &Sheet| {
        if tag(&sheet.tags, "Jacoby").is_some() || sheet.stated_points() != Some(1) {
            return false;
        }
        let game = replay::replay(sheet, Terms::MONEY);
        game.end(&Backgammon).cube.owner.is_none()
            && game
                .result(&Backgammon)
                .is_some_and(|points| points.abs() > 1)
    };
    let implies_jacoby_rule = session.length == 0 && session.sheets.iter().any(shows_jacoby_rule);

    let mut games = Vec::new();
    let mut has_been_match_point = false;
    for (at, sheet) in session.sheets.iter().enumerate() {
        let is = |name, value: &str| {
            tag(&sheet.tags, name).is_some_and(|own| own.eq_ignore_ascii_case(value))
        };
        let is_due_crawford_game =
            !(has_been_match_point || is("Crawford", "Off") || is(POST_CRAWFORD_TAG, "On"));
        let score = sheet.score.unwrap_or_default();
        let stated = Terms::stated(
            session.length,
            score,
            is_due_crawford_game && !sheet.has_double(),
        );
        let terms = Terms {
            has_cube: sheet.has_double() || !is("CubeLimit", "1"),
            has_jacoby_rule: session.length == 0 && (implies_jacoby_rule || is("Jacoby", "On")),
            ..stated.clone().unwrap_or(Terms::MONEY)
        };
        has_been_match_point = terms.is_match_point_for_one_side();

        let mut game = replay::replay(sheet, terms);
        ending::settle(&mut game, sheet, session.sheets.get(at + 1));
        if let Err(problem) = stated {
            game.report(format!(
                "line {}: {problem}, so this game is read as for money",
                sheet.line
            ));
        }
        // A file may start after the Crawford game, so its first game is given the benefit of the
        // doubt.
        if at > 0 && has_been_match_point && is_due_crawford_game && sheet.has_double() {
            game.report("there is a double in what should be the Crawford game".into());
        }
        if terms.is_match() && has_beaver(&game) {
            game.report("there is a beaver, which a match does not allow".into());
        }
        add_tags(&mut game, &sheet.tags);
        game.place_in_session = at as u64;
        games.push(game);
    }
    games
}

/// A game's terms, with the house rules that only its tags or its moves show: beavers, and a limit
/// to the cube.
pub fn full_terms(game: &Transcript<Backgammon>) -> Terms {
    let terms = game.start(&Backgammon).terms;
    if !terms.has_cube {
        return terms;
    }
    let limit =
        tag(&game.tags, "CubeLimit").and_then(|value| value.parse::<u16>().ok()?.checked_ilog2());
    let is_tagged = tag(&game.tags, "Beaver").is_some_and(|value| value.eq_ignore_ascii_case("On"));
    Terms {
        // A limit that the game itself has passed was not in force.
        cube_limit: limit
            .map(|limit| limit as u8)
            .filter(|&limit| limit >= highest_offer(game)),
        allows_beavers: !terms.is_match() && (is_tagged || has_beaver(game)),
        ..terms
    }
}

/// In doublings.
fn highest_offer(game: &Transcript<Backgammon>) -> u8 {
    game.end(&Backgammon).cube.doublings + u8::from(game.moves.last() == Some(&Move::Drop))
}

fn has_beaver(game: &Transcript<Backgammon>) -> bool {
    game.moves.windows(2).any(|pair| pair == [Move::Double; 2])
}

fn tag<'a>(tags: &'a [Tag], name: &str) -> Option<&'a str> {
    tags.iter()
        .find(|(own, _)| own.eq_ignore_ascii_case(name))
        .map(|(_, value)| value.as_str())
}

fn add_tags(game: &mut Transcript<Backgammon>, tags: &[Tag]) {
    let details = &mut game.details;
    [details.place, details.event, details.date] =
        DETAIL_TAGS.map(|name| tag(tags, name).unwrap_or_default().to_owned());
    let is_held_elsewhere = |name: &str| {
        DETAIL_TAGS
            .iter()
            .chain(&[POST_CRAWFORD_TAG, UNFINISHED_TAG, UNREAD_TAG])
            .any(|own| own.eq_ignore_ascii_case(name))
    };
    game.tags = tags
        .iter()
        .filter(|(name, _)| !is_held_elsewhere(name))
        .cloned()
        .collect();
}
