use std::fs::{self, File};

use serde_json::{Value, json};

use crate::sandbox::{RUN, Sandbox, TINY, expect};

#[test]
fn a_match_gives_its_result_with_an_interval() {
    let sandbox = Sandbox::new("");
    let json = sandbox.json("match pubeval random --games 1e3 --seed 4");
    let number = |value: &Value| value.as_f64().unwrap();
    assert!(json["games"] == 1000 && json["draw_rate"] == 0.0 && number(&json["win_rate"]) > 0.98);
    assert!(
        [
            &json["points_ci95"][0],
            &json["points_per_game"],
            &json["points_ci95"][1]
        ]
        .map(number)
        .is_sorted()
    );
    assert_eq!(
        sandbox.json("match pubeval random --games 1,000 --seed 4"),
        json
    );
    assert_ne!(
        sandbox.json("match pubeval random --games 1000 --seed 5"),
        json
    );
    assert_eq!(
        sandbox.json("match pubeval pubeval --games 100")["points_ci95"],
        json!([0.0, 0.0])
    );
}

#[test]
fn luck_adjustment_is_shown_beside_the_raw_result() {
    let sandbox = Sandbox::new(TINY);
    sandbox.succeed("run trial.toml --only 0");
    let line = format!("match {RUN} pubeval --games 20");
    let adjusted = sandbox.json(&format!("{line} --luck"));
    assert_eq!(
        adjusted["points_per_game"],
        sandbox.json(&line)["points_per_game"]
    );
    assert_ne!(
        adjusted["luck_adjusted"]["points_per_game"],
        adjusted["points_per_game"]
    );
    sandbox.fail("match random pubeval --luck=pubeval", 2, "is not a network");
}

#[test]
fn bad_players_are_refused_by_cause() {
    let sandbox = Sandbox::new("");
    fs::write(sandbox.path("cut.safetensors"), [9, 0, 0]).unwrap();
    sandbox.fail(
        "match cut.safetensors random",
        2,
        "cut.safetensors: damaged",
    );
    sandbox.fail("match pubevil random", 2, "unknown player `pubevil`");
    sandbox.fail("match champion@9 random", 2, "the limit is @3");
    sandbox.fail("match . random", 2, "no checkpoint here");
    sandbox.fail("match pubeval random --games 0", 2, "whole number");
}

#[test]
fn a_tournament_rates_everyone_against_the_first_player() {
    let json = Sandbox::new("").json("tournament pubeval random pubeval@0 --games 200");
    let rating = |player: usize| json["players"][player]["rating"].as_f64().unwrap();
    assert!(
        rating(0) == 0.0 && rating(1) < -600.0 && rating(2).abs() < 20.0,
        "{json}"
    );
    assert!(json["players"][2]["rating_ci95"][1].as_f64() > Some(20.0));
    assert_eq!(json["matches"].as_array().unwrap().len(), 3);
}

#[test]
fn hint_ranks_every_legal_play() {
    let sandbox = Sandbox::new("");
    let json = sandbox.json("hint 4HPwATDgc/ABMA 1-3 --player pubeval");
    let plays = json["plays"].as_array().unwrap();
    assert_eq!(
        (plays.len(), &plays[0]["play"], &plays[0]["result"]),
        (16, &json!("8/5 6/5"), &json!("sGfwATDgc/ABMA"))
    );
    assert!(
        plays
            .iter()
            .map(|play| -play["score"].as_f64().unwrap())
            .is_sorted()
    );
    assert_eq!(sandbox.json("hint 37YNAADg/wcAQA 31")["plays"], json!([]));
    sandbox.fail("hint //8AAAAAAAAAAA 31", 2, "more than 15 checkers");
    sandbox.fail("hint 4HPwATDgc/ABMA 71", 2, "not a roll");
}

#[test]
fn hint_answers_each_line_of_its_input() {
    let sandbox = Sandbox::new("");
    fs::write(
        sandbox.path("lines"),
        "\u{feff}8P8ZAAD/PwAAIA 65\r\n\r\nnonsense 31\n  4P8DYAD/PwAAIA\t44 ",
    )
    .unwrap();
    let output = sandbox
        .command("hint - --json")
        .stdin(File::open(sandbox.path("lines")).unwrap())
        .output()
        .unwrap();
    let text = String::from_utf8(expect(output, 2, "line 3").stdout).unwrap();
    let answers: Vec<Value> = text
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(answers.len(), 3);
    assert!(
        answers[0]["plays"][0]["play"] == "24/13"
            && answers[1]["line"] == 3
            && answers[2]["plays"][0]["play"] == "24/12"
    );
}

#[test]
fn hint_without_dice_gives_the_cube_action() {
    let sandbox = Sandbox::new("");
    let opening = sandbox
        .json("hint XGID=-b----E-C---eE---c-e----B-:0:0:1:00:0:0:0:0:10 --player champion@1");
    assert!(
        opening["action"] == "no double, take" && opening["cube"]["double_pass"] == 1.0,
        "{opening}"
    );
    assert_eq!(
        sandbox.json("hint 4HPwATDgc/ABMA:cIkFAAAAAAAE")["plays"][0]["play"],
        "8/5 6/5"
    );
    sandbox.fail("hint 4HPwATDgc/ABMA --player pubeval", 2, "not a network");
}

#[test]
fn analyse_grades_what_it_can_and_names_what_it_cannot() {
    let sandbox = Sandbox::new("");
    let game = "Game 1\r\n Zoë : 0  Bo B : 0\r\n 1) 31: 8/5 6/5  61: 8/2 6/5\r\n Wins 1 point\r\n";
    fs::write(
        sandbox.path("a.mat"),
        format!("\u{feff}{game}{}", game.replace("8/2", "8/3")),
    )
    .unwrap();
    let json = sandbox.json("analyse a.mat --player champion");
    assert!(
        json["games"][0].get("problem").is_none()
            && json["games"][1]["problem"]
                .as_str()
                .unwrap()
                .contains("line 7")
    );
    let (zoe, bo) = (&json["players"][0], &json["players"][1]);
    assert!(
        zoe["name"] == "Zoë" && zoe["error"] == 0.0 && zoe["decisions"] == 2,
        "{zoe}"
    );
    assert!(
        bo["name"] == "Bo B" && bo["blunders"] == 1 && bo["error"].as_f64() > Some(100.0),
        "{bo}"
    );
    assert!(
        sandbox
            .succeed("analyse a.mat")
            .contains("Blunder at turn 2: XGID=")
    );
    std::fs::write(sandbox.path("notes.txt"), "no dice today").unwrap();
    sandbox.fail("analyse notes.txt", 2, "no game begins in it");
}

#[test]
fn the_cube_raises_the_stakes_and_rewards_knowing_it() {
    let sandbox = Sandbox::new("");
    let points = |options: &str| {
        sandbox.json(&format!("match champion pubeval --games 600 {options}"))["points_per_game"]
            .as_f64()
    };
    assert!(points("--cube") > points("").map(|plain| 1.5 * plain));
    assert_eq!(
        sandbox.json("match champion champion --games 20 --cube")["points_per_game"],
        0.0
    );
}

#[test]
fn a_rollout_comes_near_the_networks_estimate() {
    let json = Sandbox::new("").json("hint 4HPwATDgc/ABMA 31 --rollout 30 --top 1");
    let best = &json["plays"][0];
    assert!(
        (best["rollout"]["points"].as_f64().unwrap() - best["score"].as_f64().unwrap()).abs()
            < 0.15,
        "{best}"
    );
    assert!(best["rollout"]["games"] == 30 && json["plays"][1].get("rollout").is_none());
}

#[test]
fn bench_measures_each_device_and_saves_nothing() {
    let sandbox = Sandbox::new(TINY);
    let json = sandbox.json("bench trial.toml --seconds 0.05 --device cpu --device ndarray");
    assert!(
        [0, 1]
            .iter()
            .all(|&at| json["measurements"][at]["plies_per_second"].as_f64() > Some(0.0)),
        "{json}"
    );
    assert!(!sandbox.path("checkpoints").exists());
}

#[test]
fn completions_name_the_commands() {
    assert!(
        Sandbox::new("")
            .succeed("completions bash")
            .contains("tournament")
    );
}

#[test]
fn winning_all_of_a_short_match_leaves_honest_doubt() {
    let sandbox = Sandbox::new("");
    let json = sandbox.json("match champion random --games 20");
    assert_eq!(json["win_rate"], 1.0);
    // Clopper and Pearson's interval for ten pairs out of ten.
    assert!(
        (json["win_ci95"][0].as_f64().unwrap() - 0.6915).abs() < 1e-4 && json["win_ci95"][1] == 1.0,
        "{json}"
    );
    assert!(json["points_ci95"][1].as_f64() <= Some(3.0));
    assert!(
        sandbox
            .succeed("match champion random --games 20")
            .contains("69.15% to 100.00%")
    );
}

#[test]
fn a_hint_gives_each_play_its_own_score_and_depth() {
    let sandbox = Sandbox::new("");
    let plays = |player: &str| {
        sandbox.json(&format!("hint 4HPwATDgc/ABMA 43 --player {player}"))["plays"]
            .as_array()
            .unwrap()
            .clone()
    };
    let (shallow, deep) = (plays("champion"), plays("champion@2"));
    let searched = deep.iter().take_while(|play| play["depth"] == 2).count();
    assert!(
        (2..=6).contains(&searched) && deep[searched..].iter().all(|play| shallow.contains(play))
    );
}

#[test]
fn a_hint_can_be_cut_to_its_top_plays() {
    let sandbox = Sandbox::new("");
    let [all, two] =
        ["", "--top 2"].map(|top| sandbox.json(&format!("hint 4HPwATDgc/ABMA 43 {top}")));
    assert_eq!(
        two["plays"].as_array().unwrap()[..],
        all["plays"].as_array().unwrap()[..2]
    );
}
