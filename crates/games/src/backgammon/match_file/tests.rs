use tdlab_core::game::Outcome;

use super::*;
use crate::backgammon::Move;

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

fn written(game: &Transcript<Backgammon>) -> String {
    game.written_moves(&Backgammon).join("; ")
}

#[test]
fn every_dialect_reads_as_the_same_game() {
    for text in DIALECTS {
        let games = read(text);
        assert_eq!(
            (
                games.len(),
                &games[0].problem,
                games[0].details.players.join("|")
            ),
            (1, &None, "Ann Lee|Bo".into()),
            "{text}"
        );
        assert_eq!(
            games[0].end(&Backgammon).cube.value(),
            if text.contains("Doubles") { 2 } else { 1 }
        );
        assert_eq!(
            written(&games[0]).replace(
                if text.contains("Doubles") {
                    "double; take; 31"
                } else {
                    "; ;"
                },
                "31"
            ),
            "Black 63; 24/18 13/10; 21; 24/23 13/11; 55; 8/3(2) 6/1*(2); 66; pass; 31; 18/14*"
        );
    }
}

#[test]
fn a_bad_game_is_reported_with_its_place_and_spoils_no_other() {
    let sound = DIALECTS[2];
    let games = read(
        &[
            &sound.replace("24/23", "24/20"),
            sound,
            &sound[..sound.find("  3)").unwrap()],
        ]
        .concat(),
    );
    assert!(
        games[0]
            .problem
            .as_ref()
            .unwrap()
            .starts_with("line 6, turn 2: `24/20 13/11` is not a legal play of 21")
    );
    assert_eq!(
        games
            .iter()
            .map(|game| game.moves.len())
            .collect::<Vec<_>>(),
        [2, 10, 6]
    );
    assert_eq!(
        [&games[1].problem, &games[2].problem],
        [&None, &Some("it is cut off after line 22".into())]
    );
}

#[test]
fn written_games_read_back() {
    let champion = tdlab_play::load_player(&Backgammon, "champion").unwrap();
    let mut table = tdlab_play::Table::new(&Backgammon, [&*champion, &*champion]);
    table.start = table.start.with_cube();
    let game = |number| {
        Transcript::new(
            ["Zoë B".into(), "x".into()],
            table.record(1, number).unwrap(),
        )
    };
    let games: Vec<_> = (0..20).map(game).collect();
    assert!(
        [Move::Take, Move::Drop]
            .iter()
            .all(|action| games.iter().any(|game| game.moves.contains(action)))
    );
    let again = read(&write(&games));
    assert_eq!(again.len(), 20);
    for (ours, read) in games.iter().zip(again) {
        assert_eq!(
            (&read.details, &read.moves, read.problem),
            (&ours.details, &ours.moves, None)
        );
    }
}

/// A file of one game between Ann and Ben, whose rows are parted by `|`.
fn file(head: &str, rows: &str) -> String {
    format!(
        "{head}\n\n Game 1\n Ann : 0                        Ben : 0\n{}\n",
        rows.replace('|', "\n")
    )
}

const OPENING: &str = "  1) 61: 13/7 8/7                31: 8/5 6/5";
const RIGHT: &str = "                                 ";

/// The same after an export and an import.
fn summary(text: &str) -> Vec<(usize, Option<i32>, Outcome, bool)> {
    let summarise = |game: &Transcript<Backgammon>| {
        let facts = (
            game.moves.len(),
            game.points(&Backgammon),
            game.outcome(&Backgammon),
            game.problem.is_some(),
        );
        (
            facts,
            game.start(&Backgammon).terms,
            game.details.clone(),
            game.moves.clone(),
            game.tags.clone(),
        )
    };
    let games = read(text);
    let [first, again] = [&games, &read(&write(&games))]
        .map(|games| games.iter().map(summarise).collect::<Vec<_>>());
    assert_eq!(first, again, "{}", write(&games));
    first.into_iter().map(|(facts, ..)| facts).collect()
}

#[test]
fn every_ending_has_its_outcome_and_its_points() {
    use Outcome::*;
    let taken = format!("{OPENING}|  2)  Doubles => 2   Takes|  3) 65: 24/13");
    for (length, rows, moves, points, outcome) in [
        (
            5,
            "  1) 61: 13/7 8/7   Doubles => 2|  2)  Drops   Wins 1 point".to_owned(),
            4,
            -1,
            Dropped,
        ),
        (
            5,
            format!("{OPENING}|  2)  Doubles => 2|      Wins 1 point"),
            6,
            1,
            Dropped,
        ),
        (5, format!("{OPENING}|      Wins 3 points"), 4, 3, Resigned),
        (5, format!("{taken}|{RIGHT}Wins 4 points"), 8, -4, Resigned),
        (
            3,
            format!("{taken}|      Wins 3 points and the match"),
            8,
            3,
            Resigned,
        ),
        (
            5,
            format!("{OPENING}|  2) 65: 24/13      2)  Wins 1 point     Losses 1 point"),
            6,
            1,
            Resigned,
        ),
        (
            5,
            format!("{OPENING}|  2)  Losses 2 points"),
            4,
            -2,
            Resigned,
        ),
        (
            5,
            format!("{OPENING}|  2)  Resigns   Accepts|{RIGHT}Wins 2 points"),
            4,
            -2,
            Resigned,
        ),
        (
            5,
            format!("{OPENING}|  2)  Resigns   Rejects|  3) 65: 24/13|      Wins 1 point"),
            6,
            1,
            Resigned,
        ),
        (
            5,
            format!("{OPENING}|  2) 65: 24/13   Resigned Game|      Wins 1 points"),
            6,
            1,
            Resigned,
        ),
        (
            5,
            format!("{OPENING}|  2) 65: 24/13   Resigned Gammon"),
            6,
            2,
            Resigned,
        ),
        (5, format!("{OPENING}|  2) Resigned Game"), 4, -1, Resigned),
        (
            2,
            format!("{OPENING}|  2) 65: ????   Wins 4016 point"),
            4,
            -2,
            Resigned,
        ),
        (
            5,
            format!("  1){RIGHT}Losses 1 point|      Wins 1 point"),
            0,
            1,
            Forfeited,
        ),
        (
            5,
            format!("{OPENING}|{RIGHT}Wins 5 points"),
            4,
            -5,
            Forfeited,
        ),
        (
            5,
            format!("{OPENING}|      Wins 1 point and the match"),
            4,
            1,
            Forfeited,
        ),
        (
            0,
            format!(
                "{OPENING}|  2)  Doubles => 2  Beavers => 4|  3) 65: 24/13|      Wins 4 points"
            ),
            8,
            4,
            Resigned,
        ),
        (
            0,
            format!(
                "{OPENING}|  2) Doubles => 2 Doubles => 4|  3) Takes 65: 24/13|      Wins 8 points"
            ),
            8,
            8,
            Resigned,
        ),
        (
            0,
            format!(
                "{OPENING}|  2) Doubles => 2 Beavers => 4|  3) Raccoons => 8 65: 24/13|  4) Doubles => 16 Drops"
            ),
            11,
            -8,
            Dropped,
        ),
    ] {
        let text = file(&format!("{length} point match"), &rows);
        assert_eq!(
            summary(&text),
            [(moves, Some(points), outcome, false)],
            "{text}"
        );
    }
}

#[test]
fn a_result_outlives_an_illegal_play() {
    let text = file("", &format!("{OPENING}|  2) 65: 24/12|      Wins 2 points"));
    assert_eq!(summary(&text), [(4, Some(2), Outcome::Unknown, true)]);
}

#[test]
fn a_file_that_contradicts_itself_is_reported() {
    let dropped = format!("{OPENING}|  2)  Doubles => 2   Drops");
    for (rows, problem) in [
        (
            format!("{dropped}|{RIGHT}Wins 1 point"),
            "line 7: the file says that Ben wins 1, but by the moves Ann wins 1",
        ),
        (
            format!("{dropped}|      Wins 2 points"),
            "says that Ann wins 2, but by the moves Ann wins 1",
        ),
        (
            format!("{dropped}| Game 2| Ben : 1  Ann : 0"),
            "adds 0–1, but Ann wins 1",
        ),
        (
            format!("{OPENING}|  2)  Doubles => 4   Drops"),
            "turns the cube to 4, but it would go to 2",
        ),
        (
            format!("{OPENING}|  2)  Doubles => 2   Takes|      Wins 1 point"),
            "which a cube of 2 cannot give",
        ),
        (
            format!("{OPENING}|  2) 65: 24/13|  3) 65: 24/13  21: 13/10"),
            "Black's turn, but this is the other",
        ),
        (format!("{OPENING}|  2)  Takes"), "no double to answer"),
        (
            format!("{OPENING}|  2) 65 24/13|      Wins 1 point"),
            "`65 24/13` is not a roll",
        ),
        (
            format!("{OPENING}|      Wins 1 point|Round 2|{OPENING}"),
            "line 8: the game goes on after its result",
        ),
        (
            format!("{OPENING}|      Wins 4016 points"),
            "scores 4016 for it",
        ),
        (
            format!("{dropped}|      Wins 1 point and the match"),
            "Ann wins the match, but by the moves Ann wins 1",
        ),
        (
            format!("{dropped}| Game 2:| Ann : 0  Ben : 0"),
            "adds 0–0, but Ann wins 1",
        ),
        (
            format!("{OPENING}|  2) Doubles => 2 Beavers => 4|      Wins 4 points"),
            "a match does not allow",
        ),
    ] {
        let found = read(&file("7 point match", &rows))
            .remove(0)
            .problem
            .unwrap_or_default();
        assert!(found.contains(problem), "{found}");
    }
}

#[test]
fn a_variant_or_a_set_up_position_is_named_and_not_replayed() {
    let rows = format!("{OPENING}|      Wins 1 point");
    for (text, name) in [
        (
            file("; [Variation \"HyperGammon (3)\"]\n1 point match", &rows),
            "HyperGammon (3)",
        ),
        (
            file(
                "1 point match",
                &format!("; Set Pos=-b----E-C---eE---c-e----B-/0|{rows}"),
            ),
            "`Set Pos`",
        ),
    ] {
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
    assert!(
        summary(&text)
            .iter()
            .all(|&(_, _, outcome, has_problem)| outcome == Outcome::Resigned && !has_problem)
    );
    let games = read(&text);
    let terms = |games: &[Transcript<Backgammon>]| -> Vec<String> {
        games
            .iter()
            .map(|game| game.start(&Backgammon).terms.to_string())
            .collect()
    };
    assert_eq!(
        terms(&games),
        [
            "match to 3, 0-0",
            "match to 3, 2-0, Crawford game",
            "match to 3, 1-2",
            "money, Jacoby rule"
        ]
    );
    let alone = read(&write(&games[2..3]));
    assert_eq!(terms(&alone), ["match to 3, 1-2"]);
    assert_eq!(
        [&alone[0].details.place, &alone[0].details.date],
        ["Café \"Zum Zwei\"", "2025.02.03"]
    );
    assert_eq!(alone[0].tags, [("Player 1 Elo".into(), "1600/0".into())]);
    assert_eq!(games[3].details.place, "");
}

#[test]
fn a_gammon_that_scores_one_point_shows_the_jacoby_rule() {
    let [champion, random] =
        ["champion", "random"].map(|name| tdlab_play::load_player(&Backgammon, name).unwrap());
    let mut table = tdlab_play::Table::new(&Backgammon, [&*champion, &*random]);
    let mut games = (0..)
        .map(|number| Transcript::new(["a".into(), "b".into()], table.record(1, number).unwrap()));
    let gammon = games
        .find(|game| game.result(&Backgammon) == Some(2))
        .unwrap();
    let game = read(&write(&[gammon]).replace("Wins 2 points", "Wins 1 point")).remove(0);
    assert!(game.start(&Backgammon).terms.has_jacoby_rule && game.problem.is_none());
    assert_eq!(game.points(&Backgammon), Some(1));
}

#[test]
fn names_stay_names() {
    for name in [
        "; x",
        "Game 2",
        "3 point match",
        "Wins 1 point",
        "12) x",
        "  2) x",
        "\t3)",
        "a: 3 b",
        "a,1500",
    ] {
        let mut game = read(&file("", &format!("{OPENING}|      Wins 1 point"))).remove(0);
        game.details.players[0] = name.into();
        let again = read(&write(&[game]));
        assert_eq!(
            (again.len(), again[0].points(&Backgammon), &again[0].problem),
            (1, Some(1), &None),
            "{name}"
        );
        assert_eq!(
            again[0].details.players[0],
            name.replace([':', ')', ','], " ").trim()
        );
    }
}

#[test]
fn a_double_in_the_crawford_game_is_reported() {
    let second = format!(
        "{OPENING}|      Wins 1 point|Game 2 (Crawford)| Ann : 1  Ben : 0|{OPENING}|  2) Doubles => 2 Drops"
    );
    let problem = |head| read(&file(head, &second)).remove(1).problem;
    assert!(
        problem("Match to 2 points")
            .unwrap()
            .contains("should be the Crawford game")
    );
    assert_eq!(problem("; [Crawford \"Off\"]\n2-point match"), None);
}

#[test]
fn a_tag_between_games_changes_only_itself() {
    let rows = format!(
        "{OPENING}|      Wins 1 point|; [Round \"2\"]|; [Table \"\"]| Game 2|; [Event \"Final\"]| Ann : 1  Ben : 0|\
         {OPENING}|      Wins 1 point"
    );
    let text = file(
        "; [Site \"Club\"]\n; [Round \"1\"]\n; [Table \"4\"]\n0 point match",
        &rows,
    );
    assert_eq!(summary(&text).len(), 2);
    let games = read(&text);
    assert_eq!(
        [
            &games[0].details.event,
            &games[1].details.event,
            &games[1].details.place
        ],
        ["", "Final", "Club"]
    );
    assert_eq!(
        (games[0].tags.len(), &games[1].tags[..]),
        (2, &[("Round".into(), "2".into())][..])
    );
    assert!(
        read(&text.replace("Site", "variation"))
            .iter()
            .all(Transcript::is_unreadable)
    );
}

#[test]
fn an_unfinished_game_of_ours_is_no_damaged_one() {
    let mut game = read(&file("", OPENING)).remove(0);
    assert!(game.problem.take().unwrap().contains("cut off"));
    assert_eq!(
        summary(&write(&[game])),
        [(4, None, Outcome::Unfinished, false)]
    );
}

#[test]
fn a_file_past_a_limit_is_refused() {
    let tags: String = (0..65)
        .map(|number| format!("; [Tag{number} \"x\"]\n"))
        .collect();
    for (text, limit) in [
        (file(&tags, OPENING), "64 tags"),
        ("Game 1\n".repeat(50_001), "50000 games"),
    ] {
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
        let games = read(
            &file("", OPENING)
                .replace("Ann", written)
                .replace("Ben", written),
        );
        assert_eq!(games[0].details.players, [name; 2]);
    }
}

#[test]
fn an_unknown_word_beside_a_play_is_named_and_the_play_is_kept() {
    let game = read(&file(
        "",
        &format!("{OPENING}|  2) 65: 24/13   Timed out|      Wins 1 point"),
    ))
    .remove(0);
    assert!(game.moves.len() == 6 && game.problem.unwrap().contains("`Timed out`"));
}
