//! `tournament` of a run's or a configuration's folder.

use serde_json::json;

use crate::json::Json;
use crate::process::assert_has;
use crate::sandbox::{RUN, Sandbox};

const LEARNING: &str = "
    games = 1600
    seeds = 3
    network = { hidden = 16, inputs = 'mover', outputs = 'points' }
    learner = { method = 'lambda-return', loss = 'cross-entropy', alpha = 0.08, lambda = 0.3 }
    evaluation = { every = 25, spacing = 'log', games = 0, diagnostic_games = 0 }
";

#[test]
fn later_beats_earlier_in_a_run_that_learns_and_a_swap_is_found_out() {
    let sandbox = Sandbox::new(LEARNING);
    sandbox.succeed("run trial.toml --only 0-2");
    let line = format!("tournament {RUN} --games 300 --checkpoints 3");
    let json = sandbox.json(&line);
    assert_eq!(json["players"].each("training_games"), [25, 200, 1600]);
    assert_eq!(json["matches"][1]["is_sure"], true, "{json}");
    assert_has(json["answer"].text(), "the earlier in 0.");
    assert!(sandbox.has("plots/trial/default/seed-1/cross-table.png"));

    let line_of_seeds = "tournament checkpoints/trial/default --games 200 --checkpoints 2";
    let of_seeds = sandbox.json(&format!("{line_of_seeds} --figure table.SVG"));
    assert_eq!(of_seeds["seeds"], json!([1, 2, 3]));
    assert_has(sandbox.read("table.SVG"), "for each of 3 seeds");
    let alone = |seed: u32| {
        let run = format!("checkpoints/trial/default/seed-{seed}");
        let json = sandbox.json(&format!("tournament {run} --games 200 --checkpoints 2"));
        json["matches"][0]["points_per_game"].number()
    };
    let mean = (1..=3).map(alone).sum::<f64>() / 3.0;
    assert!((of_seeds["matches"][0]["points_per_game"].number() - mean).abs() < 1e-9);

    let file = |games: u32| format!("{RUN}/checkpoints/{games:010}.safetensors");
    sandbox.copy(file(800), file(25));
    let answer = sandbox.succeed(&line).replace('\n', " ");
    assert_has(answer, "most after 25 games against 200.");
}

#[test]
fn one_name_that_is_no_such_folder_is_refused() {
    let sandbox = Sandbox::trained("output.keep_checkpoints = 1");
    sandbox.refuse("tournament pubeval", "two or more");
    sandbox.refuse("tournament checkpoints/trial", "checkpoints/trial/default");
    sandbox.refuse(&format!("tournament {RUN}"), "output.keep_checkpoints");
    sandbox.refuse("tournament pubeval random --figure a.gif", ".png");
    sandbox.refuse("tournament pubeval random --checkpoints 3", "one folder");
}

#[test]
fn no_lead_is_sure_while_its_interval_holds_an_even_result() {
    let sandbox = Sandbox::new("");
    for seed in 1..20 {
        let line = format!("tournament pubeval random minimax --games 10 --seed {seed}");
        for pair in sandbox.json(&line)["matches"].list() {
            let [low, high] = [0, 1].map(|end| pair["score_ci95"][end].number());
            assert!(
                pair["is_sure"] == false || low > 0.5 || high < 0.5,
                "{pair}"
            );
        }
    }
}
