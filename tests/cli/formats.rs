//! Files of every stored format, which every release must open whole. Never change those in
//! `tests/data`.

use serde_json::json;

use crate::json::Json;
use crate::sandbox::Sandbox;

#[test]
fn a_checkpoint_gives_the_score_that_it_gave() {
    let json = Sandbox::of_data("format-1").json("hint 4HPwATDgc/ABMA 31 --player net.safetensors");
    assert!(
        (json["plays"][0]["score"].number() - 0.002912).abs() < 1e-5,
        "{json}"
    );
}

#[test]
fn an_unfinished_run_reports_and_resumes() {
    let sandbox = Sandbox::of_data("format-1");
    let run = "checkpoints/old/default/seed-1";
    let before = sandbox.cells(run);
    let report = sandbox.json("report checkpoints/old");
    assert_eq!(report["unreadable"], json!([]));
    let json = sandbox.json(&format!("run {run}/config.toml"));
    assert_eq!(json["runs"][0]["status"], "finished", "{json}");
    assert_eq!(json["runs"][0]["games"], 6000, "{json}");
    assert!(!before.is_empty() && sandbox.cells(run).is_superset(&before));
}

#[test]
fn a_finished_run_reports_makes_way_for_a_longer_one_and_is_measured_again() {
    let (sandbox, run) = (Sandbox::new(""), "checkpoints/pong/default/seed-1");
    let data = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/finished-format-1");
    sandbox.copy(data, "checkpoints");
    let before = sandbox.files(run);
    let score = sandbox.json("report checkpoints/pong")["configurations"][0]["mean"].clone();
    let again = format!("run {run}/config.toml");
    assert!(score.is_f64());
    assert_eq!(
        sandbox.json(&again)["report"]["configurations"][0]["mean"],
        score
    );
    assert!(sandbox.files(run) == before);
    sandbox.fail(&format!("{again} --set games=16"), 0, "Setting 1 run aside");
    let report = &sandbox.json(&format!(
        "{again} --set games=8 --set evaluation.opponents=[tracker,random]"
    ))["report"];
    assert_eq!(report["configurations"][0]["mean"], score);
    assert_eq!(report["warnings"], json!([]));
    let report = sandbox.json("report checkpoints/pong --metric score/random");
    assert!(report["configurations"][0]["mean"].is_f64());
}

#[test]
fn an_unfinished_run_takes_no_other_runs_state() {
    let sandbox = Sandbox::of_data("format-1");
    let run = "checkpoints/old/default/seed-1";
    sandbox.edit(&format!("{run}/status.json"), "70865", "70866");
    let line = format!("run {run}/config.toml");
    sandbox.refuse(&line, "the state of another run");
}

#[test]
fn a_game_record_reads() {
    let json = Sandbox::of_data("format-1").json("show game.json");
    assert_eq!(
        json["games"][0]["moves"],
        json!(["White 31", "8/5 6/5", "64", "24/14", "double", "drop"])
    );
    assert_eq!(json["games"][0]["result"], 1);
}

#[cfg(feature = "viewer")]
#[cfg(target_os = "linux")]
#[test]
fn a_library_reads() {
    let sandbox = Sandbox::of_data("format-1");
    let [listed, shown] =
        ["library", "library show 1"].map(|line| sandbox.json(line)["games"][0].clone());
    assert_eq!(listed["seconds"], json!([12.5, 3.0]));
    assert!(shown["players"][0] == "Zoë" && shown["place"] == "Köln" && shown["result"] == -1);
    assert_eq!(shown["moves"], json!(["e4", "e5", "Nf3"]));
}

/// Its two runs have a model and a rule with options, a memory, a log, Adam's moments and averaged
/// weights.
#[test]
fn a_folder_of_format_2_reports_as_it_did_and_is_extended() {
    let sandbox = Sandbox::of_data("format-2");
    let run = "checkpoints/kept/model=residual/seed-1";
    let (rows, cells, files) = (sandbox.rows(run), sandbox.cells(run), sandbox.files(run));
    let json = sandbox.json("run kept.toml");
    assert_eq!(json["report"]["warnings"], json!([]), "{json}");
    assert!(sandbox.files(run) == files, "{json}");
    assert_eq!(json["report"]["configurations"].list().len(), 2);
    let json = sandbox.json("run kept.toml --set games=8");
    assert_eq!(json["runs"][1]["games"], 8);
    assert!(sandbox.cells(run).is_superset(&cells));
    assert_eq!(sandbox.rows(run), rows + 1);
}

/// If this fails, a change to a game, an encoder, a rule or the fingerprints themselves has
/// disowned users' runs.
#[test]
fn runs_of_format_3_are_still_known_by_their_fingerprints() {
    let sandbox = Sandbox::of_data("format-3");
    for name in ["backgammon", "chess", "pentagame", "pong", "ultimate"] {
        let folder = format!("checkpoints/{name}");
        let runs = sandbox.json(&format!("status {folder}"))["runs"].take();
        let folders = || runs.list().iter().map(|run| run["dir"].text());
        let status = |run| sandbox.status(run);
        let before: Vec<_> = folders().map(status).collect();
        sandbox.succeed(&format!("run {name}.toml"));
        assert!(folders().map(status).eq(before), "{name}");
        for run in folders() {
            sandbox.succeed(&format!("match {run} random --games 2"));
        }
    }
    if cfg!(all(feature = "viewer", target_os = "linux")) {
        let listed = sandbox.json("library import game.pgn");
        assert_eq!(listed["ids"], json!([]), "it has that game");
        assert_eq!(sandbox.json("library show 1")["games"][0]["moves"][1], "e5");
    }
}

#[test]
fn records_and_a_library_of_format_2_read() {
    let sandbox = Sandbox::of_data("records-format-2");
    let shown = |line: &str| sandbox.json(line)["games"][0].take();
    let [scored, unread] = ["show match.json", "show chess.json"].map(shown);
    assert_eq!(scored["start"], "match to 5, 1-3");
    assert_eq!(scored["points"], -5);
    assert_eq!(scored["place"], "Köln");
    assert_eq!(scored["moves"][5], "take", "{scored}");
    assert_eq!(scored["tags"][0][1], "3", "{scored}");
    assert_eq!(unread["outcome"], "unknown");
    assert_eq!(unread["moves"][1], "Rb7+");
    assert!(unread["problem"].is_string());
    if cfg!(all(feature = "viewer", target_os = "linux")) {
        assert_eq!(
            ["library show 1", "library show 2"].map(shown),
            [scored, unread]
        );
    }
}
