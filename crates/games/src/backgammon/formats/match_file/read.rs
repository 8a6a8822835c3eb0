//! Builds games from a file's score sheets.

use tdlab_core::game::{Tag, UNREAD_TAG};

use super::sheet::{Session, Sheet, sessions};
use super::tags::{DETAIL_TAGS, POST_CRAWFORD_TAG, Record, UNFINISHED_TAG, has_tag, tag, terms_of};
use super::{ending, replay};
use crate::backgammon::rules::{Backgammon, Move, Terms};

pub fn read(text: &str) -> Vec<Record> {
    match sessions(text) {
        Ok(sessions) => sessions.iter().flat_map(read_session).collect(),
        Err(problem) => vec![Record::unreadable(problem)],
    }
}

fn read_session(session: &Session) -> Vec<Record> {
    // Some writers do not state the Jacoby rule, and then it shows only in a gammon that scores one
    // point.
    let shows_jacoby_rule = |sheet: &Sheet| {
        if tag(&sheet.tags, "Jacoby").is_some() || sheet.stated_points() != Some(1) {
            return false;
        }
        let game = replay::replay(sheet, Terms::MONEY);
        let points = game.result(&Backgammon).unwrap_or(0);
        game.end(&Backgammon).cube.owner.is_none() && points.abs() > 1
    };
    let implies_jacoby_rule = session.length == 0 && session.sheets.iter().any(shows_jacoby_rule);

    let mut games = Vec::new();
    let mut has_been_match_point = false;
    for (at, sheet) in session.sheets.iter().enumerate() {
        let is = |name, value| has_tag(&sheet.tags, name, value);
        let is_due_crawford_game =
            !(has_been_match_point || is("Crawford", "Off") || is(POST_CRAWFORD_TAG, "On"));
        let score = sheet.score.unwrap_or_default();
        let is_crawford_game = is_due_crawford_game && !sheet.has_double();
        let stated = Terms::stated(session.length, score, is_crawford_game);
        let terms = Terms {
            has_cube: sheet.has_double() || !is("CubeLimit", "1"),
            has_jacoby_rule: session.length == 0 && (implies_jacoby_rule || is("Jacoby", "On")),
            ..stated.clone().unwrap_or(Terms::MONEY)
        };
        has_been_match_point = terms.is_match_point_for_one_side();

        let mut game = replay::replay(sheet, terms);
        ending::settle(&mut game, sheet, session.sheets.get(at + 1));
        if let Err(problem) = stated {
            let problem = format!("{problem}, so this game is read as for money");
            game.report(format!("line {}: {problem}", sheet.line));
        }
        // A file may start after the Crawford game, so its first game is given the benefit of the
        // doubt.
        if at > 0 && has_been_match_point && is_due_crawford_game && sheet.has_double() {
            game.report("there is a double in what should be the Crawford game".into());
        }
        if terms.is_match() && game.moves.contains(&Move::Beaver) {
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
pub fn full_terms(game: &Record) -> Terms {
    let mut terms = terms_of(game);
    if terms.has_cube {
        let limit = tag(&game.tags, "CubeLimit").and_then(|value| value.parse::<u16>().ok());
        let doublings = limit.and_then(u16::checked_ilog2).map(|limit| limit as u8);
        // A limit that the game itself has passed was not in force.
        terms.cube_limit = doublings.filter(|&limit| limit >= highest_offer(game));
        let is_tagged = has_tag(&game.tags, "Beaver", "On");
        terms.allows_beavers =
            !terms.is_match() && (is_tagged || game.moves.contains(&Move::Beaver));
    }
    terms
}

/// In doublings.
fn highest_offer(game: &Record) -> u8 {
    game.end(&Backgammon).cube.doublings + u8::from(game.moves.last() == Some(&Move::Drop))
}

fn add_tags(game: &mut Record, tags: &[Tag]) {
    let details = &mut game.details;
    [details.place, details.event, details.date] =
        DETAIL_TAGS.map(|name| tag(tags, name).unwrap_or_default().to_owned());
    game.tags = tags.to_vec();
    // These are held in other fields.
    for held in [DETAIL_TAGS, [POST_CRAWFORD_TAG, UNFINISHED_TAG, UNREAD_TAG]].concat() {
        game.tags
            .retain(|(name, _)| !held.eq_ignore_ascii_case(name));
    }
}
