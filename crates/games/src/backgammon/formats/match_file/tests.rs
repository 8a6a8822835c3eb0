use tdlab_core::game::Outcome;

use super::tags::{Record, terms_of};
use super::{read, write};
use crate::backgammon::rules::{Backgammon, Move};
use crate::testing::{recorded, rows, table_of};

/// One short game, in which Black starts, hits twice and is resigned to, in each writer's habits.
const DIALECTS: [&str; 5] = [
    // GNU Backgammon
    " 3 point match\n\n Game 1\n Ann Lee : 0                    Bo : 0\n  1)                             63: 24/18 13/10\n  \
     2) 21: 24/23 13/11             55: 8/3 8/3 6/1* 6/1\n  3) 66:                          Doubles => 2\n  4)  Takes                      \
     31: 18/15 15/14*\n  5) 42:\n                                  Wins 2 points\n",
    // eXtreme Gammon
    "; [Player 1 \"Bo\"]\r\n\r\n0 point match\r\n\r\n Game 1\r\n Ann Lee : 0                Bo : 0\r\n  1)                      63: 24/18 13/10\r\n  \
     2) 21: 24/23 13/11   55: 8/3(2) 6/1*(2)\r\n  3) 66: Cannot Move    Doubles => 2\r\n  4)  Takes    31: 18/14*\r\n      Wins 2 point\r\n",
    // Galaxy
    "16 point match\n\n Game 1\n Ann Lee : 0 Bo : 0\n  1)              63: 24/18 13/10\n  2) 21: 24/23 13/11 55: 8/3 8/3 6/1 6/1\n  \
     3) 66: 31: 18/17 17/14\n  4)  Losses 1 point     Wins 1 point\n",
    // Backgammon Studio
    "3 point match\n\n\n Game 1\n Ann Lee : 0        Bo : 0\n  1) 00:             63: 24/18 13/10\n  2) 21: 24/23 13/11    55: 8/3(2) 6/1*(2)\n  \
     3) 66: Cannot Move    31: 18/14*\n  4) 42: ????     Wins 4016 point\n  5)      \n",
    // OpenGammon
    "5 point match\n\n Game 1\n Ann Lee: 0        Bo: 0    \n  1)                  36: 13/10 24/18  \n  2) 12: 24/23 13/11     55: 8/3 8/3 6/1 6/1\n  \
     3) 66:       13: 18/15 15/14\n                    Wins 1 points and the match",
];

#[test]
fn every_dialect_reads_as_the_same_game() {
    for text in DIALECTS {
        let games = read(text);
        assert_eq!((games.len(), &games[0].problem), (1, &None), "{text}");
        assert_eq!(games[0].details.players, ["Ann Lee", "Bo"], "{text}");
        let (cube, actions) = if text.contains("Doubles") {
            (2, "double; take; ")
        } else {
            (1, "")
        };
        assert_eq!(games[0].end(&Backgammon).cube.value(), cube);
        let opening = "Black 63; 24/18 13/10; 21; 24/23 13/11; 55; 8/3(2) 6/1*(2); 66; pass";
        let written = games[0].written_moves(&Backgammon).join("; ");
        assert_eq!(written, format!("{opening}; {actions}31; 18/14*"));
    }
}

#[test]
fn a_bad_game_is_reported_with_its_place_and_spoils_no_other() {
    let sound = DIALECTS[2];
    let illegal = sound.replace("24/23", "24/20");
    let games = read(&[&illegal, sound, &sound[..sound.find("  3)").unwrap()]].concat());
    let start = "line 6, turn 2: `24/20 13/11` is not a legal play of 21";
    assert!(games[0].problem.as_ref().unwrap().starts_with(start));
    let lengths: Vec<_> = games.iter().map(|game| game.moves.len()).collect();
    assert_eq!(lengths, [2, 10, 6]);
    assert_eq!(games[1].problem, None);
    assert_eq!(games[2].problem, Some("it is cut off after line 22".into()));
}

#[test]
fn written_games_read_back() {
    let mut table = table_of(&Backgammon, ["champion"; 2]);
    table.start = table.start.with_cube();
    let game = |number| recorded(&mut table, ["Zoë B", "x"], number);
    let games: Vec<_> = (0..20).map(game).collect();
    for action in [Move::Take, Move::Drop] {
        assert!(games.iter().any(|game| game.moves.contains(&action)));
    }
    let again = read(&write(&games));
    assert_eq!(again.len(), 20);
    for (ours, read) in games.iter().zip(again) {
        assert_eq!((&read.details, &read.moves), (&ours.details, &ours.moves));
        assert_eq!(read.problem, None);
    }
}

const OPENING: &str = "  1) 61: 13/7 8/7                31: 8/5 6/5";
/// The indentation of the right player's column.
const RIGHT: &str = "                                 ";

/// A file of one game between Ann and Ben, whose rows are parted by `|`. The capital words in them
/// stand for the two constants and for two longer beginnings.
fn file(head: &str, rows: &str) -> String {
    let rows = rows
        .replace("TAKEN", "OPENING|  2)  Doubles => 2   Takes|  3) 65: 24/13")
        .replace("DROPPED", "OPENING|  2)  Doubles => 2   Drops")
        .replace("OPENING", OPENING)
        .replace("RIGHT", RIGHT)
        .replace('|', "\n");
    format!("{head}\n\n Game 1\n Ann : 0                        Ben : 0\n{rows}\n")
}

/// The same after an export and an import.
fn summary(text: &str) -> Vec<(usize, Option<i32>, Outcome, bool)> {
    let summarise = |game: &Record| {
        let (points, outcome) = (game.points(&Backgammon), game.outcome(&Backgammon));
        (game.moves.len(), points, outcome, game.problem.is_some())
    };
    let games = read(text);
    let written = write(&games);
    let again = read(&written);
    assert_eq!(games.len(), again.len(), "{written}");
    for (game, again) in games.iter().zip(&again) {
        assert_eq!(summarise(game), summarise(again), "{written}");
        assert_eq!(terms_of(game), terms_of(again), "{written}");
        assert_eq!(game.details, again.details, "{written}");
        assert_eq!(game.moves, again.moves, "{written}");
        assert_eq!(game.tags, again.tags, "{written}");
    }
    games.iter().map(summarise).collect()
}

#[test]
fn every_ending_has_its_outcome_and_its_points() {
    // The match's length; the number of moves, White's points and the outcome; the game's rows.
    let table = "
        5 | 4 -1 Dropped   |   1) 61: 13/7 8/7   Doubles => 2|  2)  Drops   Wins 1 point
        5 | 6 1 Dropped    | OPENING|  2)  Doubles => 2|      Wins 1 point
        5 | 4 3 Resigned   | OPENING|      Wins 3 points
        5 | 8 -4 Resigned  | TAKEN|RIGHTWins 4 points
        3 | 8 3 Resigned   | TAKEN|      Wins 3 points and the match
        5 | 6 1 Resigned   | OPENING|  2) 65: 24/13      2)  Wins 1 point     Losses 1 point
        5 | 4 -2 Resigned  | OPENING|  2)  Losses 2 points
        5 | 4 -2 Resigned  | OPENING|  2)  Resigns   Accepts|RIGHTWins 2 points
        5 | 6 1 Resigned   | OPENING|  2)  Resigns   Rejects|  3) 65: 24/13|      Wins 1 point
        5 | 6 1 Resigned   | OPENING|  2) 65: 24/13   Resigned Game|      Wins 1 points
        5 | 6 2 Resigned   | OPENING|  2) 65: 24/13   Resigned Gammon
        5 | 4 -1 Resigned  | OPENING|  2) Resigned Game
        2 | 4 -2 Resigned  | OPENING|  2) 65: ????   Wins 4016 point
        5 | 0 1 Forfeited  |   1)RIGHTLosses 1 point|      Wins 1 point
        5 | 4 -5 Forfeited | OPENING|RIGHTWins 5 points
        5 | 4 1 Forfeited  | OPENING|      Wins 1 point and the match
        0 | 8 4 Resigned   | OPENING|  2)  Doubles => 2  Beavers => 4|  3) 65: 24/13|\
                             \x20     Wins 4 points
        0 | 8 8 Resigned   | OPENING|  2) Doubles => 2 Doubles => 4|  3) Takes 65: 24/13|\
                             \x20     Wins 8 points
        0 | 11 -8 Dropped  | OPENING|  2) Doubles => 2 Beavers => 4|  3) Raccoons => 8 \
                             65: 24/13|  4) Doubles => 16 Drops";
    for [length, expected, game] in rows(table) {
        let text = file(&format!("{length} point match"), game);
        let [(moves, Some(points), outcome, false)] = summary(&text)[..] else {
            panic!("{text}");
        };
        assert_eq!(format!("{moves} {points} {outcome:?}"), expected, "{text}");
    }
}

#[test]
fn a_result_outlives_an_illegal_play() {
    let text = file("", "OPENING|  2) 65: 24/12|      Wins 2 points");
    assert_eq!(summary(&text), [(4, Some(2), Outcome::Unknown, true)]);
}

#[test]
fn a_file_that_contradicts_itself_is_reported() {
    let table = "
        line 7: the file says that Ben wins 1, but by the moves Ann wins 1 | \
            DROPPED|RIGHTWins 1 point
        says that Ann wins 2, but by the moves Ann wins 1 | DROPPED|      Wins 2 points
        adds 0–1, but Ann wins 1                  | DROPPED| Game 2| Ben : 1  Ann : 0
        turns the cube to 4, but it would go to 2 | OPENING|  2)  Doubles => 4   Drops
        which a cube of 2 cannot give | OPENING|  2)  Doubles => 2   Takes|      Wins 1 point
        Black's turn, but this is the other | OPENING|  2) 65: 24/13|  3) 65: 24/13  21: 13/10
        no double to answer                       | OPENING|  2)  Takes
        `65 24/13` is not a roll                  | OPENING|  2) 65 24/13|      Wins 1 point
        line 8: the game goes on after its result | OPENING|      Wins 1 point|Round 2|OPENING
        scores 4016 for it                        | OPENING|      Wins 4016 points
        Ann wins the match, but by the moves Ann wins 1 | DROPPED|      Wins 1 point and the match
        adds 0–0, but Ann wins 1                  | DROPPED| Game 2:| Ann : 0  Ben : 0
        a match does not allow | OPENING|  2) Doubles => 2 Beavers => 4|      Wins 4 points";
    for [problem, game] in rows(table) {
        let game = read(&file("7 point match", game)).remove(0);
        let found = game.problem.unwrap_or_default();
        assert!(found.contains(problem), "{found}");
    }
}

#[test]
fn a_variant_or_a_set_up_position_is_named_and_not_replayed() {
    let rows = "OPENING|      Wins 1 point";
    let variant = file("; [Variation \"HyperGammon (3)\"]\n1 point match", rows);
    let set_up = format!("; Set Pos=-b----E-C---eE---c-e----B-/0|{rows}");
    let set_up = file("1 point match", &set_up);
    for (text, name) in [(variant, "HyperGammon (3)"), (set_up, "`Set Pos`")] {
        let game = read(&text).remove(0);
        assert!(game.is_unreadable() && game.problem.unwrap().contains(name));
    }
}

#[test]
fn a_match_keeps_its_scores_its_crawford_game_and_its_tags() {
    let game = |names: &str, ending: &str| format!(" Game 1\n {names}\n{OPENING}\n{ending}\n");
    let text = [
        "; [Site \"Café \"Zum Zwei\"\"]\n; [EventDate \"2025.02.03\"]\n; [Player 1 Elo \"1600/0\"]\n3 point match\n".into(),
        // Only the next game's score shows this resignation.
        game("Ann : 0  Ben : 0", ""),
        game("Ben : 2  Ann : 0", &format!("{RIGHT}Wins 1 point")),
        game("Ann : 1  Ben : 2", "      Wins 2 points and the match"),
        "\u{feff}; [Jacoby \"On\"]\n0 point match\n".into(),
        game("Cy : 0  Di : 0", "      Wins 1 point"),
    ]
    .concat();
    for (_, _, outcome, has_problem) in summary(&text) {
        assert!(outcome == Outcome::Resigned && !has_problem);
    }
    let games = read(&text);
    let terms = |games: &[Record]| -> Vec<String> {
        let written = games.iter().map(|game| terms_of(game).to_string());
        written.collect()
    };
    let expected = "match to 3, 0-0; match to 3, 2-0, Crawford game; match to 3, 1-2; \
                    money, Jacoby rule";
    assert_eq!(terms(&games).join("; "), expected);
    let alone = read(&write(&games[2..3]));
    assert_eq!(terms(&alone), ["match to 3, 1-2"]);
    assert_eq!(alone[0].details.place, "Café \"Zum Zwei\"");
    assert_eq!(alone[0].details.date, "2025.02.03");
    assert_eq!(alone[0].tags, [("Player 1 Elo".into(), "1600/0".into())]);
    assert_eq!(games[3].details.place, "");
}

#[test]
fn a_gammon_that_scores_one_point_shows_the_jacoby_rule() {
    let mut table = table_of(&Backgammon, ["champion", "random"]);
    let mut games = (0..).map(|number| recorded(&mut table, ["a", "b"], number));
    let is_gammon = |game: &Record| game.result(&Backgammon) == Some(2);
    let gammon = games.find(is_gammon).unwrap();
    let game = read(&write(&[gammon]).replace("Wins 2 points", "Wins 1 point")).remove(0);
    assert!(terms_of(&game).has_jacoby_rule && game.problem.is_none());
    assert_eq!(game.points(&Backgammon), Some(1));
}

#[test]
fn names_stay_names() {
    let names = "; x|Game 2|3 point match|Wins 1 point|12) x|  2) x|\t3)|a: 3 b|a,1500";
    for name in names.split('|') {
        let mut game = read(&file("", "OPENING|      Wins 1 point")).remove(0);
        game.details.players[0] = name.into();
        let again = read(&write(&[game]));
        assert_eq!((again.len(), &again[0].problem), (1, &None), "{name}");
        assert_eq!(again[0].points(&Backgammon), Some(1), "{name}");
        let plain = name.replace([':', ')', ','], " ");
        assert_eq!(again[0].details.players[0], plain.trim());
    }
}

#[test]
fn a_double_in_the_crawford_game_is_reported() {
    let rows = "OPENING|      Wins 1 point|Game 2 (Crawford)| Ann : 1  Ben : 0|\
                OPENING|  2) Doubles => 2 Drops";
    let problem = |head| read(&file(head, rows)).remove(1).problem;
    let found = problem("Match to 2 points").unwrap();
    assert!(found.contains("should be the Crawford game"));
    assert_eq!(problem("; [Crawford \"Off\"]\n2-point match"), None);
}

#[test]
fn a_tag_between_games_changes_only_itself() {
    let rows = "OPENING|      Wins 1 point|; [Round \"2\"]|; [Table \"\"]| Game 2|\
                ; [Event \"Final\"]| Ann : 1  Ben : 0|OPENING|      Wins 1 point";
    let head = "; [Site \"Club\"]\n; [Round \"1\"]\n; [Table \"4\"]\n0 point match";
    let text = file(head, rows);
    assert_eq!(summary(&text).len(), 2);
    let games = read(&text);
    assert_eq!((&*games[0].details.event, games[0].tags.len()), ("", 2));
    let details = &games[1].details;
    assert_eq!([&details.event, &details.place], ["Final", "Club"]);
    assert_eq!(games[1].tags, [("Round".into(), "2".into())]);
    let variants = read(&text.replace("Site", "variation"));
    assert!(variants.iter().all(Record::is_unreadable));
}

#[test]
fn an_unfinished_game_of_ours_is_no_damaged_one() {
    let mut game = read(&file("", OPENING)).remove(0);
    assert!(game.problem.take().unwrap().contains("cut off"));
    let again = summary(&write(&[game]));
    assert_eq!(again, [(4, None, Outcome::Unfinished, false)]);
}

#[test]
fn a_file_past_a_limit_is_refused() {
    let tag = |number| format!("; [Tag{number} \"x\"]\n");
    let tags = file(&(0..65).map(tag).collect::<String>(), OPENING);
    let games = "Game 1\n".repeat(50_001);
    for (text, limit) in [(tags, "64 tags"), (games, "50000 games")] {
        let games = read(&text);
        assert!(games.len() == 1 && games[0].problem.as_ref().unwrap().contains(limit));
    }
}

#[test]
fn a_rating_is_no_part_of_a_name() {
    for (written, name) in [
        ("Ann,1712.40", "Ann"),
        ("Ann2, 1712,40/85", "Ann2"),
        ("Lee, Ann (1712)", "Lee, Ann"),
        ("Lee, Ann", "Lee, Ann"),
        ("Ann 1712", "Ann 1712"),
        ("Ann (2)", "Ann (2)"),
    ] {
        let text = file("", OPENING).replace("Ann", written);
        let games = read(&text.replace("Ben", written));
        assert_eq!(games[0].details.players, [name; 2]);
    }
}

#[test]
fn an_unknown_word_beside_a_play_is_named_and_the_play_is_kept() {
    let text = file("", "OPENING|  2) 65: 24/13   Timed out|      Wins 1 point");
    let game = read(&text).remove(0);
    assert!(game.moves.len() == 6 && game.problem.unwrap().contains("`Timed out`"));
}
