//! Backgammon at a score: `hint`, `analyse` and `match --length`.

use std::fs;

use serde_json::Value;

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
    assert!(
        sandbox
            .succeed(&format!("hint {OPENING}:0:0:1:D:4:1:0:5:10"))
            .contains("double, pass")
    );
    assert_eq!(action("4:1:0:5:10"), "no double: the cube is dead");

    let plays = |id: &str| sandbox.json(&format!("hint {id} --player champion@1"))["plays"].take();
    let at_match_point = format!("{OPENING}:0:0:1:43:0:0:0:1:10");
    let (cubeful, cubeless) = (plays(&at_match_point), plays("4HPwATDgc/ABMA 43"));
    assert_eq!(plays(&format!("{at_match_point} --money")), cubeless);
    let number = |value: &Value| value.as_f64().unwrap();
    let best = &cubeful[0];
    let same_play = cubeless
        .as_array()
        .unwrap()
        .iter()
        .find(|play| play["play"] == best["play"])
        .unwrap();
    assert!(
        (number(&best["score"]) - number(&same_play["score"])).abs() < 1e-4,
        "{best} {same_play}"
    );
    // There only the chance of winning counts.
    assert!(
        (number(&best["equity"]) - (2.0 * number(&best["chances"]["win"]) - 1.0)).abs() < 1e-4,
        "{best}"
    );
}

#[test]
fn analyse_gives_an_id_for_a_missed_double_that_hint_agrees_with() {
    let sandbox = Sandbox::new("");
    let game = "5 point match\n; [Crawford \"Off\"]\nGame 1\n a : 4  b : 1\n 1) 31: 8/5 6/5  61: 13/7 8/7\n      Wins 1 point";
    fs::write(sandbox.path("a.mat"), game).unwrap();
    let printed = sandbox.fail("analyse a.mat absent.mat --json", 2, "absent.mat");
    let json: Value = serde_json::from_str(&printed).unwrap();
    let missed = &json["games"][0]["cube_decisions"][0];
    assert!(
        missed["player"] == "b" && missed["action"] == "no double" && missed["best"] == "double",
        "{json}"
    );
    assert_eq!(json["players"][1]["cube"]["loss"], missed["loss"]);
    for id in ["xgid", "gnu_id"] {
        let cube = sandbox.json(&format!(
            "hint {} --player champion@2",
            missed[id].as_str().unwrap()
        ))["cube"]
            .take();
        let gain = cube["double_take"].as_f64().unwrap() - cube["no_double"].as_f64().unwrap();
        assert!(
            (gain - missed["loss"].as_f64().unwrap()).abs() < 1e-5,
            "{cube} {missed}"
        );
    }
}

#[test]
fn matches_are_counted_and_have_no_points() {
    let sandbox = Sandbox::new("");
    let json = sandbox.json("match champion random --length 3 --games 10");
    assert!(
        json["matches"] == 10 && json["length"] == 3 && json["win_rate"] == 1.0,
        "{json}"
    );
    assert!(json.get("points_per_game").is_none());
    sandbox.fail("match champion random --length 26", 2, "from 1 to 25");
    sandbox.fail(
        "match champion random --length 3 --game chess",
        2,
        "is for backgammon",
    );
}

/// gnubg made the table at 2-ply, and at 0-ply it loses 4.7. With the scores swapped it would lose
/// twice that.
#[test]
#[ignore = "needs gnubg"]
fn gnubg_is_told_the_score() {
    let sandbox = Sandbox::new("");
    let rows: Vec<Vec<&str>> =
        include_str!("../../crates/games/src/backgammon/data/match-plays.tsv")
            .lines()
            .skip(1)
            .map(|row| row.split('\t').collect())
            .collect();
    fs::write(
        sandbox.path("ids"),
        rows.iter().map(|row| row[0]).collect::<Vec<_>>().join("\n"),
    )
    .unwrap();
    let mut hint = sandbox.command("hint - --json --top 1 --player gnubg");
    let answers = hint
        .stdin(fs::File::open(sandbox.path("ids")).unwrap())
        .output()
        .unwrap()
        .stdout;
    let answers: Vec<Value> = String::from_utf8(answers)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let loss = |(row, answer): (&Vec<&str>, &Value)| -> f64 {
        let result = format!("{}:", answer["plays"][0]["result"].as_str().unwrap());
        row[2]
            .split(' ')
            .find_map(|entry| entry.strip_prefix(&result))
            .unwrap()
            .parse()
            .unwrap()
    };
    let error = 1000.0 * rows.iter().zip(&answers).map(loss).sum::<f64>() / rows.len() as f64;
    assert!(answers.len() == rows.len() && error < 6.0, "{error}");

    // The two are about level, and these matches have a standard error of about 0.015.
    let json = sandbox.json("match gnubg champion --length 5 --games 60 --luck");
    assert!(
        (0.43..0.55).contains(&json["luck_adjusted"]["win_rate"].as_f64().unwrap()),
        "{json}"
    );
}
