//! Backgammon at a score: `hint`, `analyse` and `match --length`.

use serde_json::Value;

use crate::json::{Json, parse};
use crate::process::assert_has;
use crate::sandbox::Sandbox;

const OPENING: &str = "XGID=-b----E-C---eE---c-e----B-";

#[test]
fn a_hint_follows_the_score_unless_it_is_asked_for_money() {
    let sandbox = Sandbox::new("");
    // After the Crawford game, the trailer doubles at once and the leader never.
    let action =
        |fields: &str| sandbox.json(&format!("hint {OPENING}:0:0:1:00:{fields}"))["action"].take();
    assert_eq!(action("2:4:0:5:10"), "double, take");
    assert_eq!(action("2:4:0:5:10 --money"), "no double, take");
    assert_eq!(action("2:4:1:5:10"), "no double: this is the Crawford game");
    let text = sandbox.succeed(&format!("hint {OPENING}:0:0:1:D:4:1:0:5:10"));
    assert_has(&text, "double, pass");
    assert_eq!(action("4:1:0:5:10"), "no double: the cube is dead");

    let plays = |id: &str| sandbox.json(&format!("hint {id} --player champion@1"))["plays"].take();
    let at_match_point = format!("{OPENING}:0:0:1:43:0:0:0:1:10");
    let (cubeful, cubeless) = (plays(&at_match_point), plays("4HPwATDgc/ABMA 43"));
    assert_eq!(plays(&format!("{at_match_point} --money")), cubeless);
    let best = &cubeful[0];
    let mut others = cubeless.list().iter();
    let same_play = others.find(|play| play["play"] == best["play"]).unwrap();
    let difference = best["score"].number() - same_play["score"].number();
    assert!(difference.abs() < 1e-4, "{best} {same_play}");
    // There only the chance of winning counts.
    let equity = 2.0 * best["chances"]["win"].number() - 1.0;
    assert!((best["equity"].number() - equity).abs() < 1e-4, "{best}");
}

#[test]
fn analyse_gives_an_id_for_a_missed_double_that_hint_agrees_with() {
    let sandbox = Sandbox::new("");
    let game = "5 point match\n; [Crawford \"Off\"]\nGame 1\n a : 4  b : 1\n 1) 31: 8/5 6/5  61: 13/7 8/7\n      Wins 1 point";
    sandbox.write("a.mat", game);
    let printed = sandbox.refuse("analyse a.mat absent.mat --json", "absent.mat");
    let json = parse(&printed);
    let missed = &json["games"][0]["cube_decisions"][0];
    assert_eq!(missed["player"], "b", "{json}");
    assert_eq!(missed["action"], "no double", "{json}");
    assert_eq!(missed["best"], "double", "{json}");
    assert_eq!(json["players"][1]["cube"]["loss"], missed["loss"]);
    for id in ["xgid", "gnu_id"] {
        let hint = sandbox.json(&format!("hint {} --player champion@2", missed[id].text()));
        let cube = &hint["cube"];
        let gain = cube["double_take"].number() - cube["no_double"].number();
        assert!(
            (gain - missed["loss"].number()).abs() < 1e-5,
            "{cube} {missed}"
        );
    }
}

#[test]
fn matches_are_counted_and_have_no_points() {
    let sandbox = Sandbox::new("");
    let json = sandbox.json("match champion random --length 3 --games 10");
    assert_eq!(json["matches"], 10, "{json}");
    assert_eq!(json["length"], 3, "{json}");
    assert_eq!(json["win_rate"], 1.0, "{json}");
    assert!(json.get("points_per_game").is_none());
    sandbox.refuse("match champion random --length 26", "from 1 to 25");
    let line = "match champion random --length 3 --game chess";
    sandbox.refuse(line, "is for backgammon");
}

/// gnubg made the table at 2-ply, and at 0-ply it loses 4.7. With the scores swapped it would lose
/// twice that.
#[test]
#[ignore = "needs gnubg"]
fn gnubg_is_told_the_score() {
    let sandbox = Sandbox::new("");
    let table = include_str!("../../crates/games/src/backgammon/data/match-plays.tsv");
    let lines = table.lines().skip(1);
    let rows: Vec<Vec<&str>> = lines.map(|row| row.split('\t').collect()).collect();
    let ids: Vec<&str> = rows.iter().map(|row| row[0]).collect();
    let answers = sandbox.hints("--top 1 --player gnubg", &ids.join("\n"), 0, "");
    let loss = |(row, answer): (&Vec<&str>, &Value)| -> f64 {
        let result = format!("{}:", answer["plays"][0]["result"].text());
        let mut entries = row[2].split(' ');
        let loss = entries.find_map(|entry| entry.strip_prefix(&result));
        loss.unwrap().parse().unwrap()
    };
    let error = 1000.0 * rows.iter().zip(&answers).map(loss).sum::<f64>() / rows.len() as f64;
    assert!(answers.len() == rows.len() && error < 6.0, "{error}");

    // The two are about level, and these matches have a standard error of about 0.015.
    let json = sandbox.json("match gnubg champion --length 5 --games 60 --luck");
    assert!(
        (0.43..0.55).contains(&json["luck_adjusted"]["win_rate"].number()),
        "{json}"
    );
}
