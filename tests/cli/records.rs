//! Games from other programs: read, kept and written again.

use serde_json::{Value, json};

use crate::json::Json;
use crate::process::assert_has;
use crate::sandbox::Sandbox;

/// A resigned gammon, a dropped redouble and a resigned game.
const MATCH: &str =
    "; [Site \"Café Noir\"]\n; [EventDate \"2024.11.02\"]\n; [Round \"2\"]\n\n 9 point match\n
 Game 1\n Inès : 0                       Björn : 0
  1) 61: 13/7 8/7                 Doubles => 2
  2)  Takes                      31: 8/5 6/5
                                  Wins 4 points\n
 Game 2\n Inès : 0                       Björn : 4
  1)                             42: 8/4 6/4
  2)  Doubles => 2                Takes
  3) 65: 24/13                    Doubles => 4
  4)  Drops                       Wins 2 points\n
 Game 3\n Inès : 0                       Björn : 6
  1) 53: 8/3 6/3
      Wins 1 point\n";

const CHESS: &str = "[White \"Inès\"]\n[Black \"Björn\"]\n[Result \"0-1\"]\n[WhiteElo \"1850\"]\n\
    [FEN \"4k3/8/8/8/8/8/4P3/4K2R b K - 3 40\"]\n\n40... Ke8-d7 41. 0-0 Kc7 0-1\n";

/// With the files in Latin-1, as old programs save them.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new("");
    for (name, text) in [("match.mat", MATCH), ("chess.pgn", CHESS)] {
        let latin_1: Vec<u8> = text.chars().map(|c| c as u8).collect();
        sandbox.write(name, latin_1);
    }
    sandbox
}

fn games(sandbox: &Sandbox, line: &str) -> Vec<Value> {
    sandbox.json(line)["games"].list().to_vec()
}

#[test]
fn outcomes_points_and_tags_survive_json_and_the_customary_formats() {
    let sandbox = sandbox();
    let played = games(&sandbox, "show match.mat");
    let ending = |at: usize| ["outcome", "points", "result"].map(|name| &played[at][name]);
    assert_eq!(played.len(), 3);
    assert_eq!(json!(ending(0)), json!(["resigned", -4, -2]));
    assert_eq!(json!(ending(1)), json!(["dropped", -2, -1]));
    assert_eq!(json!(ending(2)), json!(["resigned", 1, 1]));
    assert_eq!(played[2]["players"], json!(["Inès", "Björn"]));
    assert_eq!(played[2]["place"], "Café Noir");
    assert_eq!(played[2]["tags"], json!([["Round", "2"]]));
    assert_eq!(played[2]["start"], "match to 9, 0-6");
    sandbox.succeed("export match.mat --out again.mat");
    assert_eq!(games(&sandbox, "show again.mat"), played);

    sandbox.succeed("export chess.pgn --out chess.json");
    sandbox.succeed("export chess.json --out again.pgn");
    let chess = games(&sandbox, "show chess.pgn");
    assert!(chess[0]["moves"] == json!(["Kd7", "O-O", "Kc7"]) && chess[0]["outcome"] == "resigned");
    assert_eq!(games(&sandbox, "show chess.json"), chess);
    assert_eq!(games(&sandbox, "show again.pgn"), chess);
}

#[cfg(feature = "viewer")]
#[test]
fn an_import_goes_on_past_a_bad_file_and_keeps_everything() {
    let sandbox = sandbox();
    sandbox.write("atomic.pgn", "[Variant \"Atomic\"]\n1. e4 1-0");
    let import = "library import absent.mat match.mat atomic.pgn chess.pgn --json";
    let printed = sandbox.refuse(import, "Atomic");
    let added = crate::json::parse(&printed);
    assert_eq!(added["ids"], json!([1, 2, 3, 4]), "{added}");
    assert_eq!(added["refused"][1]["file"], "atomic.pgn", "{added}");

    let kept = [1, 2, 3, 4].map(|id| games(&sandbox, &format!("library show {id}")));
    let kept = kept.concat();
    assert_eq!(kept[..3], games(&sandbox, "show match.mat"));
    assert_eq!(kept[3..], games(&sandbox, "show chess.pgn"));
    sandbox.succeed("library export 1 --out first.json");
    assert_eq!(games(&sandbox, "show first.json"), kept[..1]);

    let players =
        |line: &str| sandbox.json(&format!("analyse --player champion {line}"))["players"].take();
    assert_eq!(players("--library"), players("match.mat"));
    assert_eq!(players("--library 1"), players("first.json"));
}

#[test]
#[ignore = "needs gnubg and pgn-extract"]
fn other_programs_read_our_exports_with_the_originals_score() {
    let sandbox = sandbox();

    sandbox.succeed("export match.mat --out ours.mat");
    let said = sandbox.gnubg("import mat ours.mat\nshow score\n");
    assert_has(&said, "Inès 1, Björn 6 (match to 9 points");

    sandbox.succeed("export chess.pgn --out ours.pgn");
    let said = sandbox.other_program("/usr/games/pgn-extract", "-s ours.pgn");
    assert_has(&said, "40... Kd7 41. O-O Kc7 0-1");
    assert_has(&said, "[WhiteElo \"1850\"]");
}
