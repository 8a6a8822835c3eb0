//! The commands, on the games other than backgammon.

use crate::json::Json;
use crate::process::{Run, assert_has};
use crate::sandbox::Sandbox;

const GAMES: [&str; 4] = ["ultimate", "pentagame", "chess", "pong"];
const BRIEF: &str = "--set games=4 --set network.hidden=4 --set evaluation.games=2 --set evaluation.final_games=2 \
                     --set evaluation.opponents=random --set output.recorded_games=1";

fn score(sandbox: &Sandbox, line: &str) -> f64 {
    sandbox.json(&format!("match {line}"))["score"].number()
}

#[test]
fn every_game_trains_reports_plays_and_prints() {
    for game in GAMES {
        let sandbox = Sandbox::new("");
        sandbox.succeed(&format!("new mine --game {game}"));
        let json = sandbox.json(&format!("run mine.toml {BRIEF}"));
        assert_eq!(json["report"]["metric"], "score/random");
        let run = "checkpoints/mine/default/seed-1";
        // The file tells which game is meant.
        let played = sandbox.json(&format!("tournament {run} random {run}@1 --games 2"));
        assert_eq!(played["matches"].list().len(), 3);
        let text = sandbox.succeed(&format!("show {run}/games/0000000004-1.json --brief"));
        assert_has(&text, "Result: ");
        let line = format!("match {run} random --game backgammon");
        sandbox.refuse(&line, &format!("plays {game}"));
    }
}

#[test]
fn a_new_file_holds_the_defaults_and_replaces_nothing() {
    let sandbox = Sandbox::new("");
    sandbox.succeed("new --game chess");
    sandbox.succeed(&format!("run experiment.toml {BRIEF} --only 0"));
    // A folder refuses any other configuration.
    sandbox.succeed(&format!(
        "run --set game=chess --set name=experiment {BRIEF} --dry-run"
    ));
    sandbox.refuse("new", "already exists");
}

fn trains_every_game_on(device: &str) {
    for game in GAMES {
        let sandbox = Sandbox::new("");
        // A search waits for the device at every node, which takes too long here.
        let plainly = if game == "chess" {
            "--set games=1 --set learner.targets=sampled"
        } else {
            ""
        };
        let json = sandbox.json(&format!(
            "run --set game={game} {BRIEF} {plainly} --device {device} --only 0"
        ));
        assert_eq!(json["runs"][0]["status"], "finished");
    }
}

#[test]
fn every_game_trains_on_ndarray() {
    trains_every_game_on("ndarray");
}

#[cfg(feature = "gpu")]
#[test]
fn every_game_trains_on_wgpu() {
    trains_every_game_on("wgpu");
}

#[test]
fn the_champions_reach_their_marks() {
    let sandbox = Sandbox::new("");
    for (line, mark) in [
        ("champion local --game ultimate", 0.85),
        ("champion aggressive --game ultimate", 0.85),
        ("champion defensive --game ultimate", 0.85),
        ("champion hybrid --game ultimate", 0.85),
        ("champion@2 uct-1000 --game ultimate --games 40", 0.5),
        ("champion random --game pentagame --games 100", 0.95),
        ("champion racer --game pentagame --games 100", 0.5),
        ("champion@2 finishing --game chess --games 20", 0.8),
        ("champion tracker --game pong", 26.0 / 32.0),
    ] {
        assert!(score(&sandbox, line) > mark, "{line}");
    }
}

#[test]
fn stats_gives_lengths_branching_and_histograms() {
    let json = Sandbox::new("").json("stats --game ultimate --games 300");
    assert_eq!(json["branching"]["most"], 81);
    assert_eq!(json["branching"]["least"], 1);
    assert!(json["length"]["median"].as_u64() > Some(50));
    let counts = json["length"]["histogram"].each("count");
    assert_eq!(counts.into_iter().map(Json::number).sum::<f64>(), 300.0);
}

#[test]
fn a_file_of_an_unknown_game_is_refused_by_name() {
    let sandbox = Sandbox::new("");
    let record =
        r#"{"format": 1, "game": "nim", "players": ["", ""], "result": null, "moves": []}"#;
    sandbox.write("nim.json", record);
    sandbox.refuse("show nim.json", "nim.json: this is a game of nim");
}

#[test]
fn what_does_not_suit_a_game_is_refused() {
    let sandbox = Sandbox::new("");
    sandbox.refuse("match random random --game chess --cube", "for backgammon");
    sandbox.refuse("match local@2 random --game ultimate", "cannot look ahead");
    sandbox.refuse("match uct-0 random --game ultimate", "playouts");
    sandbox.refuse("match pubeval random --game pong", "tracker");
    sandbox.refuse("run --set learner.targets=leaf", "dice");
    for game in ["pong", "ultimate"] {
        sandbox.succeed(&format!("run --set game={game} {BRIEF} --only 0"));
    }
    sandbox.refuse("report checkpoints", "both pong and ultimate");
    sandbox.refuse("stats --game go", "the games are");
}

#[cfg(feature = "viewer")]
#[test]
fn pgn_goes_into_the_library_and_out_again() {
    let sandbox = Sandbox::new("");
    sandbox.write(
        "in.pgn",
        "\u{feff}[White \"Zoë\"]\r\n1. e4 {best} e5 (1... c5) 2. Nf3 1-0\r\n\r\n1. d4 Qh4 *",
    );
    sandbox.fail("library import in.pgn", 0, "game 2: line 4, move 1…: `Qh4`");
    assert_eq!(sandbox.json("library")["games"][1]["players"][0], "Zoë");
    sandbox.succeed("library export 1 --out out.pgn");
    let exported = sandbox.read("out.pgn");
    assert!(exported.ends_with("[Result \"1-0\"]\n\n1. e4 e5 2. Nf3 1-0\n\n"));
    sandbox.refuse("library export 1 --out out.pgn", "already exists");
    sandbox.refuse("library export 1 --out out.mat", "chess is written as .pgn");
    sandbox.refuse("library show 9", "no game 9");
}

#[test]
#[ignore = "needs stockfish"]
fn stockfish_plays_under_both_its_names() {
    let sandbox = Sandbox::new("");
    for engine in [
        "stockfish",
        "stockfish:2000@2",
        "uci:/usr/games/stockfish@3",
    ] {
        let line = format!("{engine} random --game chess --games 4");
        assert!(score(&sandbox, &line) > 0.7, "{engine}");
    }
    for jobs in [1, 3] {
        let engine = "uci:/usr/games/stockfish@3";
        let line = format!("{engine} {engine} --game chess --games 6 --jobs {jobs}");
        assert_eq!(score(&sandbox, &line), 0.5);
    }
    sandbox.refuse("match stockfish:5 random --game chess", "must be from");
}

#[cfg(unix)]
#[test]
fn a_missing_or_broken_engine_is_explained() {
    let sandbox = Sandbox::new("");
    let mut command = sandbox.command("match stockfish random --game chess");
    command.env("STOCKFISH", "absent").ends(1, "cannot find");
    sandbox.fail("match uci:/bin/false random --game chess", 1, "has failed");
}

#[test]
#[ignore = "needs pgn-extract"]
fn pgn_extract_reads_our_pgn_and_we_read_its() {
    let sandbox = Sandbox::new("");
    sandbox.succeed(&format!("run --set game=chess {BRIEF} --only 0"));
    sandbox
        .succeed("export checkpoints/chess/default/seed-1/games/0000000004-1.json --out ours.pgn");
    let mut extract = std::process::Command::new("/usr/games/pgn-extract");
    extract.args(["-s", "-F", "-otheirs.pgn", "ours.pgn"]);
    extract.current_dir(sandbox.path("")).ends(0, "");
    assert_eq!(
        sandbox.json("show theirs.pgn"),
        sandbox.json("show ours.pgn")
    );
}
