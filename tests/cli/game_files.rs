//! Pasted IDs, repeated games, users' text, and paths of another kind than a command reads.

use serde_json::json;

use crate::sandbox::{RUN, Sandbox, TINY};

const OPENING: &str = "XGID=-b----E-C---eE---c-e----B-";

fn one_game(length: u32, name: &str) -> String {
    format!(
        "{length} point match\nGame 1\n {name} : 0  Bo : 0\n 1) 31: 24/20  61: 13/7 8/7\n      Wins 1 point\n"
    )
}

#[test]
fn an_id_reads_with_its_labels_and_spaces() {
    let sandbox = Sandbox::new("");
    let plain = sandbox.json("hint 4HPwAVDQ5+ADIA:QYkqASAAIAAA");
    for pasted in [
        "Position ID: 4HPwAVDQ5+ADIA Match ID: QYkqASAAIAAA",
        "4HPwAVDQ5+ADIA QYkqASAAIAAA",
    ] {
        assert_eq!(sandbox.json(&format!("hint {pasted}")), plain);
    }

    let lines = "Position ID: 4HPwAVDQ5+ADIA\nMatch ID   : QYkqASAAIAAA\n";
    let answers = sandbox.hints("", lines, 0, "");
    assert_eq!(answers.last(), Some(&plain));
    let parted = lines.replacen('\n', "\n\n", 1);
    let answers = sandbox.hints("", &parted, 2, "1 of the lines");
    assert_eq!(answers[1]["line"], 3);

    sandbox.refuse("hint 4HPwAVDQ5+ADI 31", "this has 13");
    let line = format!("hint {OPENING}:0:0:1:D:0:0:0:0:10 31");
    sandbox.refuse(&line, "waiting for its answer");
    #[cfg(feature = "viewer")]
    sandbox.refuse("view Position ID: 4HPwAVDQ5+ADI", "this has 13");
}

#[test]
fn a_score_beyond_the_table_gets_no_advice() {
    let sandbox = Sandbox::new("");
    for dice in ["00", "31"] {
        let hint = format!("hint {OPENING}:0:0:1:{dice}:2:30:0:31:10");
        sandbox.refuse(&hint, "ends at 25 away");
        sandbox.succeed(&format!("{hint} --money"));
    }
    let hint = sandbox.json(&format!("hint {OPENING}:0:0:1:00:20:30:0:31:10"));
    assert_eq!(hint["action"], "double, take");

    sandbox.write("a.mat", one_game(31, "Ann") + &one_game(3, "Cy"));
    let json = sandbox.json("analyse a.mat --player champion");
    assert!(json["games"][0]["withheld"].is_string(), "{json}");
    assert_eq!(json["players"][0]["name"], "Cy", "{json}");
}

#[test]
fn a_game_counts_once_however_often_it_is_named() {
    let sandbox = Sandbox::new("");
    sandbox.write("a.mat", one_game(3, "Ann"));
    sandbox.write("b.mat", one_game(3, "Ann") + &one_game(3, "Cy"));
    let players =
        |line: &str| sandbox.json(&format!("analyse --player champion {line}"))["players"].take();
    let once = players("b.mat");
    assert!(
        once[0]["checker"]["decisions"] == 1 && once[1]["checker"]["decisions"] == 2,
        "{once}"
    );
    assert_eq!(players("a.mat b.mat ./a.mat"), once);
    if cfg!(feature = "viewer") {
        let listed = sandbox.json("library import a.mat b.mat");
        assert_eq!(listed["ids"], json!([1, 2]));
        assert_eq!(sandbox.json("library import b.mat")["repeated"], 2);
        assert_eq!(
            [players("--library"), players("b.mat --library 1 1")],
            [once.clone(), once]
        );
    }
}

#[test]
fn no_escape_code_in_a_record_reaches_the_terminal() {
    let sandbox = Sandbox::new("");
    let name = "a\x1b]0;x\x07\u{9b}2J\rb";
    let record = |last_move: &str| {
        let moves = ["White 31", "24/20", last_move];
        json!({
            "format": 2, "game": "backgammon", "players": [name, "Bo"], "event": name,
            "tags": [[name, name]], "problem": name, "result": null, "moves": moves,
        })
    };
    sandbox.write("a.json", record("61").to_string());
    sandbox.write("bad.json", record(name).to_string());
    for line in [
        "show a.json",
        "show a.json --json",
        "show bad.json",
        "analyse a.json",
        "library import a.json",
        "library",
    ] {
        let output = sandbox.command(line).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(
            !printed.contains(|c: char| c.is_control() && c != '\n'),
            "{printed:?}"
        );
        assert!(
            printed.contains("]0;x") || !cfg!(feature = "viewer"),
            "{printed}"
        );
    }
    assert_eq!(sandbox.json("show a.json")["games"][0]["players"][0], name);
}

#[test]
fn a_run_or_its_experiment_stands_for_its_latest_games() {
    let sandbox = Sandbox::new(TINY);
    sandbox.refuse("show trial.toml", "no runs in checkpoints");
    sandbox.succeed("run trial.toml");
    let first_moves =
        |path: &str| sandbox.json(&format!("show {path}"))["games"][0]["moves"].take();
    let [first, latest] =
        [0, 60].map(|games| first_moves(&format!("{RUN}/games/{games:010}-1.json")));
    assert_ne!(first, latest);
    for path in [
        RUN,
        "trial.toml",
        "checkpoints/trial",
        &format!("{RUN}/config.toml"),
    ] {
        assert_eq!(first_moves(path), latest, "{path}");
    }
    for path in ["games", "checkpoints/0000000000.safetensors"] {
        assert_eq!(first_moves(&format!("{RUN}/{path}")), first, "{path}");
    }
    sandbox.succeed(&format!("export {RUN} --out latest.mat"));
    assert_eq!(first_moves("latest.mat"), latest);
    let shown = sandbox.json("show .");
    assert_eq!(
        shown["games"][0]["tags"][1],
        json!(["File", "./latest.mat"])
    );
    sandbox.succeed("analyse trial.toml --player champion");
    sandbox.refuse("hint latest.mat", "`analyse`");
    #[cfg(feature = "viewer")]
    sandbox.refuse("view trial.toml --turn 100000", "is past the game's");
}
