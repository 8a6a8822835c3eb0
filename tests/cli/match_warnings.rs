//! What matches and tournaments count, and what they say of it in every form.

use serde_json::Value;

use crate::process::assert_has;
use crate::sandbox::Sandbox;

/// The JSON of a command, whose warnings its text must have too.
#[track_caller]
fn in_both_forms(sandbox: &Sandbox, line: &str) -> (Value, Vec<String>) {
    let (json, text) = (sandbox.json(line), sandbox.succeed(line).replace('\n', " "));
    let warnings: Vec<String> = serde_json::from_value(json["warnings"].clone()).unwrap();
    assert_eq!(text.matches("Warning:").count(), warnings.len(), "{text}");
    assert!(
        warnings.iter().all(|warning| text.contains(warning)),
        "{text}"
    );
    (json, warnings)
}

#[test]
fn repeated_games_narrow_no_interval() {
    let sandbox = Sandbox::new("");
    let line = "match champion champion@1 --game pentagame --opening 0 --games 6";
    let (one_pair, warnings) = in_both_forms(&sandbox, line);
    assert!(one_pair["games"] == 2 && one_pair["repeats"] == 4 && one_pair["score_ci95"].is_null());
    assert!(warnings[0].starts_with("4 of the 6 games"), "{warnings:?}");

    let line = "tournament tracker predictor still --game pong --games";
    let (whole, none) = in_both_forms(&sandbox, &format!("{line} 32"));
    let (longer, warnings) = in_both_forms(&sandbox, &format!("{line} 100"));
    assert_eq!(longer["players"], whole["players"]);
    assert!(
        none.is_empty() && warnings[0].starts_with("204 of the 300 games"),
        "{warnings:?}"
    );
    assert_has(sandbox.succeed(&format!("{line} 100")), "over 32 games");
    assert!(sandbox.json(&format!("{line} 100 --opening 8"))["matches"][0]["games"] == 100);
}

#[test]
fn the_seeds_of_a_configuration_count_their_repeated_games_once() {
    let sandbox = Sandbox::trained("game = 'pong'\nseeds = 2");
    let line = "match checkpoints/trial/default tracker --games 50";
    let (json, warnings) = in_both_forms(&sandbox, line);
    assert_eq!(json["games"], 64, "{json}");
    assert_eq!(json["pairs"][1]["games"], 32, "{json}");
    assert_eq!(warnings.len(), 1, "{json}");
}

#[test]
fn the_runs_that_did_not_diverge_do_not_play_for_their_configuration() {
    let sandbox = Sandbox::trained("seeds = 2");
    let status = "checkpoints/trial/default/seed-2/status.json";
    sandbox.edit(status, "\"finished\"", "\"diverged\"");
    let line = "match checkpoints/trial/default random --games 2";
    sandbox.refuse(line, "1 of its 2 runs diverged");
}

#[test]
fn every_form_names_the_player_that_cannot_double() {
    let sandbox = Sandbox::trained("seeds = 2\n[sweep]\n'network.outputs' = ['win', 'points']");
    let [plain, aware] =
        ["win", "points"].map(|outputs| format!("checkpoints/trial/outputs={outputs}"));
    for option in ["--cube", "--length 3"] {
        let warnings = |players: String| {
            in_both_forms(&sandbox, &format!("match {players} {option} --games 2")).1
        };
        for name in ["pubeval", &plain, &format!("{plain}/seed-1")] {
            let found = warnings(format!("champion {name}"));
            assert!(
                found.len() == 1 && found[0].starts_with(&format!("`{name}` never doubles")),
                "{found:?}"
            );
        }
        assert!(warnings(format!("Champion {aware}")).is_empty());
    }
    let (_, without_cube) = in_both_forms(&sandbox, "match champion pubeval --games 2");
    assert!(without_cube.is_empty());
}
