//! `match`, `tournament`, `hint` and `analyse` on backgammon, and the small commands.

use serde_json::json;

use crate::json::Json;
use crate::process::assert_has;
use crate::sandbox::{RUN, Sandbox, TINY};

#[test]
fn a_match_gives_its_result_with_an_interval() {
    let sandbox = Sandbox::new("");
    let json = sandbox.json("match pubeval random --games 1e3 --seed 4");

    assert!(json["games"] == 1000 && json["draw_rate"] == 0.0 && json["win_rate"].number() > 0.98);
    let (mean, interval) = (json["points_per_game"].number(), &json["points_ci95"]);
    assert!(interval[0].number() <= mean && mean <= interval[1].number());
    let with = |options| sandbox.json(&format!("match pubeval random {options}"));
    assert_eq!(with("--games 1,000 --seed 4"), json);
    assert_ne!(with("--games 1000 --seed 5"), json);
    let played = sandbox.json("match pubeval pubeval --games 100");
    assert_eq!(played["points_ci95"], json!([0.0, 0.0]));
}

#[test]
fn luck_adjustment_is_shown_beside_the_raw_result() {
    let sandbox = Sandbox::new(TINY);
    sandbox.succeed("run trial.toml --only 0");
    let line = format!("match {RUN} pubeval --games 20");
    let adjusted = sandbox.json(&format!("{line} --luck"));
    let raw = &adjusted["points_per_game"];
    assert_eq!(*raw, sandbox.json(&line)["points_per_game"]);
    assert_ne!(*raw, adjusted["luck_adjusted"]["points_per_game"]);
    sandbox.refuse("match random pubeval --luck=pubeval", "is not a network");
}

#[test]
fn bad_players_are_refused_by_cause() {
    let sandbox = Sandbox::new("");
    sandbox.write("cut.safetensors", [9, 0, 0]);
    sandbox.refuse("match cut.safetensors random", "cut.safetensors: damaged");
    sandbox.refuse("match pubevil random", "unknown player `pubevil`");
    sandbox.refuse("match champion@9 random", "the limit is @3");
    sandbox.refuse("match . random", "no checkpoint here");
    sandbox.refuse("match pubeval random --games 0", "whole number");
}

#[test]
fn a_tournament_rates_everyone_against_the_first_player() {
    let json = Sandbox::new("").json("tournament pubeval random pubeval@0 --games 200");
    let rating = |player: usize| json["players"][player]["rating"].number();
    assert_eq!(rating(0), 0.0, "{json}");
    assert!(rating(1) < -600.0, "{json}");
    assert!(rating(2).abs() < 20.0, "{json}");
    assert!(json["players"][2]["rating_ci95"][1].as_f64() > Some(20.0));
    assert_eq!(json["matches"].list().len(), 3);
}

#[test]
fn hint_ranks_every_legal_play() {
    let sandbox = Sandbox::new("");
    let json = sandbox.json("hint 4HPwATDgc/ABMA 1-3 --player pubeval");
    let plays = json["plays"].list();
    assert_eq!(
        (plays.len(), &plays[0]["play"], &plays[0]["result"]),
        (16, &json!("8/5 6/5"), &json!("sGfwATDgc/ABMA"))
    );
    assert!(plays.is_sorted_by_key(|play| -play["score"].number()));
    assert_eq!(sandbox.json("hint 37YNAADg/wcAQA 31")["plays"], json!([]));
    sandbox.refuse("hint //8AAAAAAAAAAA 31", "more than 15 checkers");
    sandbox.refuse("hint 4HPwATDgc/ABMA 71", "not a roll");
}

#[test]
fn hint_answers_each_line_of_its_input() {
    let sandbox = Sandbox::new("");
    let lines = "\u{feff}8P8ZAAD/PwAAIA 65\r\n\r\nnonsense 31\n  4P8DYAD/PwAAIA\t44 ";
    let answers = sandbox.hints("", lines, 2, "line 3");
    assert_eq!(answers.len(), 3);
    assert_eq!(answers[0]["plays"][0]["play"], "24/13");
    assert_eq!(answers[1]["line"], 3);
    assert_eq!(answers[2]["plays"][0]["play"], "24/12");
}

#[test]
fn hint_without_dice_gives_the_cube_action() {
    let sandbox = Sandbox::new("");
    let opening = sandbox
        .json("hint XGID=-b----E-C---eE---c-e----B-:0:0:1:00:0:0:0:0:10 --player champion@1");
    assert_eq!(opening["action"], "no double, take", "{opening}");
    assert_eq!(opening["cube"]["double_pass"], 1.0, "{opening}");
    let hint = sandbox.json("hint 4HPwATDgc/ABMA:cIkFAAAAAAAE");
    assert_eq!(hint["plays"][0]["play"], "8/5 6/5");
    sandbox.refuse("hint 4HPwATDgc/ABMA --player pubeval", "not a network");
}

#[test]
fn analyse_grades_what_it_can_and_names_what_it_cannot() {
    let sandbox = Sandbox::new("");
    let game = "Game 1\r\n Zoë : 0  Bo B : 0\r\n 1) 31: 8/5 6/5  61: 8/2 6/5\r\n Wins 1 point\r\n";
    sandbox.write(
        "a.mat",
        format!("\u{feff}{game}{}", game.replace("8/2", "8/3")),
    );
    let json = sandbox.json("analyse a.mat --player champion");
    assert!(json["games"][0].get("problem").is_none());
    assert_has(json["games"][1]["problem"].text(), "line 7");
    let (zoe, bo) = (&json["players"][0], &json["players"][1]);
    assert_eq!(zoe["name"], "Zoë", "{zoe}");
    assert_eq!(zoe["error"], 0.0, "{zoe}");
    assert_eq!(zoe["decisions"], 2, "{zoe}");
    assert_eq!(bo["name"], "Bo B", "{bo}");
    assert_eq!(bo["blunders"], 1, "{bo}");
    assert!(bo["error"].as_f64() > Some(100.0), "{bo}");
    assert_has(sandbox.succeed("analyse a.mat"), "Blunder at turn 2: XGID=");
    sandbox.write("notes.txt", "no dice today");
    sandbox.refuse("analyse notes.txt", "no game begins in it");
}

#[test]
fn the_cube_raises_the_stakes_and_rewards_knowing_it() {
    let sandbox = Sandbox::new("");
    let points = |options: &str| {
        sandbox.json(&format!("match champion pubeval --games 600 {options}"))["points_per_game"]
            .as_f64()
    };
    assert!(points("--cube") > points("").map(|plain| 1.5 * plain));
    let played = sandbox.json("match champion champion --games 20 --cube");
    assert_eq!(played["points_per_game"], 0.0);
}

#[test]
fn a_rollout_comes_near_the_networks_estimate() {
    let json = Sandbox::new("").json("hint 4HPwATDgc/ABMA 31 --rollout 30 --top 1");
    let best = &json["plays"][0];
    let difference = best["rollout"]["points"].number() - best["score"].number();
    assert!(difference.abs() < 0.15, "{best}");
    assert!(best["rollout"]["games"] == 30 && json["plays"][1].get("rollout").is_none());
}

#[test]
fn bench_measures_each_device_and_saves_nothing() {
    let sandbox = Sandbox::new(TINY);
    let json = sandbox.json("bench trial.toml --seconds 0.05 --device cpu --device ndarray");
    for at in [0, 1] {
        let speed = &json["measurements"][at]["plies_per_second"];
        assert!(speed.number() > 0.0, "{json}");
    }
    assert!(!sandbox.has("checkpoints"));
}

#[test]
fn completions_name_the_commands() {
    assert_has(Sandbox::new("").succeed("completions bash"), "tournament");
}

#[test]
fn winning_all_of_a_short_match_leaves_honest_doubt() {
    let sandbox = Sandbox::new("");
    let json = sandbox.json("match champion random --games 20");
    assert_eq!(json["win_rate"], 1.0);
    // Clopper and Pearson's interval for ten pairs out of ten.
    assert!(
        (json["win_ci95"][0].number() - 0.6915).abs() < 1e-4,
        "{json}"
    );
    assert_eq!(json["win_ci95"][1], 1.0, "{json}");
    assert!(json["points_ci95"][1].as_f64() <= Some(3.0));
    let text = sandbox.succeed("match champion random --games 20");
    assert_has(&text, "69.15% to 100.00%");
}

#[test]
fn a_hint_gives_each_play_its_own_score_and_depth() {
    let sandbox = Sandbox::new("");
    let plays = |player: &str| {
        let hint = sandbox.json(&format!("hint 4HPwATDgc/ABMA 43 --player {player}"));
        hint["plays"].list().to_vec()
    };
    let (shallow, deep) = (plays("champion"), plays("champion@2"));
    let searched = deep.iter().take_while(|play| play["depth"] == 2).count();
    assert!((2..=6).contains(&searched));
    assert!(deep[searched..].iter().all(|play| shallow.contains(play)));
}

#[test]
fn a_hint_can_be_cut_to_its_top_plays() {
    let sandbox = Sandbox::new("");
    let [all, two] =
        ["", "--top 2"].map(|top| sandbox.json(&format!("hint 4HPwATDgc/ABMA 43 {top}")));
    assert_eq!(two["plays"].list()[..], all["plays"].list()[..2]);
}

#[test]
fn hint_ranks_and_values_in_any_game() {
    let sandbox = Sandbox::new("");
    let json = sandbox.json("hint --game chess f3, e5, g4");
    assert_eq!(json["side"], "Black");
    assert_eq!(json["plays"].list().len(), 30);
    assert_eq!(json["plays"][0]["play"], "Qh4#");
    assert_eq!(json["plays"][0]["score"].number().round(), 1.0);

    // What a move scores for one side, the position after it is worth less to the other.
    let best = sandbox.json("hint --game ultimate --top 1")["plays"][0].take();
    let after = sandbox.json(&format!("hint --game ultimate {}", best["play"].text()));
    assert!((after["value"].number() + best["score"].number()).abs() < 1e-4);
    assert!((2.0 * after["win"].number() - 1.0 - after["value"].number()).abs() < 1e-6);

    for player in ["material", "champion@1"] {
        let json = sandbox.json(&format!("hint --game chess e4 --player {player}"));
        assert!(json["value"].is_null() && json["plays"].list().len() == 20);
    }
    let answers = sandbox.hints("--game chess --top 2", "e4\ne5\nd4, d5\n", 2, "line 2");
    assert_eq!(answers[2]["plays"].list().len(), 2);
    sandbox.refuse("hint --game chess f3, e5, g4, Qh4", "the game is over");
    sandbox.refuse("hint --game chess --rollout", "for backgammon");
    sandbox.refuse("hint", "give a position");
}

#[test]
fn hint_gives_the_value_of_a_network_that_ignores_gammons() {
    let sandbox = Sandbox::new(TINY);
    sandbox.succeed("run trial.toml --only 0 --set network.inputs=mover");
    let hint = |position: &str| sandbox.json(&format!("hint {position} --player {RUN}"));
    let best = hint("4HPwATDgc/ABMA 31")["plays"][0].take();
    let after = hint(best["result"].text());
    assert!((after["value"].number() + best["score"].number()).abs() < 1e-4);
    let line = format!("hint 4HPwATDgc/ABMA --player {RUN}@1");
    sandbox.refuse(&line, "only its own value");
}
