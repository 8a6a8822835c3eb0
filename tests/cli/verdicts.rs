//! What an answer says of runs that diverged or died.

use crate::json::{Json, parse};
use crate::process::assert_has;
use crate::sandbox::Sandbox;

const SHORT: &str =
    "games = 200\nseeds = 2\nevaluation = { every = 200, games = 0, final_games = 20 }\n";

#[test]
fn the_answer_names_dead_networks_and_no_live_one_with_or_without_diagnostics() {
    let saturating =
        "learner.method = 'lambda-return'\nlearner.loss = 'cross-entropy'\nlearner.batch = 8\n";
    let tanh = format!("{saturating}network.activation = 'tanh'\n");
    for (settings, too_large, sign) in [
        (saturating, 1.0, "saturated"),
        (tanh.as_str(), 1.0, "saturated"),
        ("network.activation = 'relu'\n", 10.0, "the same value"),
        // Here the output saturates, and no hidden unit does.
        ("", 10.0, "the same value"),
    ] {
        let sandbox = Sandbox::new(&format!(
            "{SHORT}{settings}sweep.learner.alpha = [0.0001, {too_large:?}]"
        ));
        for games in [10, 0] {
            let line =
                format!("run trial.toml --set evaluation.diagnostic_games={games} --out {games}");
            let report = &sandbox.json(&line)["report"];
            let answer = report["answer"].text();
            let dead = format!("dead in 2 of the 2 runs of alpha={too_large}:");
            for words in [&dead, sign, "step size"] {
                assert!(answer.contains(words), "{settings}{answer}");
            }
            assert_eq!(report["configurations"][0]["dead"], 0);
        }
    }
}

/// Marks a finished run as one that diverged.
fn diverge(sandbox: &Sandbox, run: &str) {
    let path = format!("checkpoints/trial/{run}/status.json");
    let mut status = parse(&sandbox.read(&path));
    status["state"] = "diverged".into();
    sandbox.write(&path, status.to_string());
}

#[test]
fn a_diverged_run_forfeits_its_match_and_counts_in_status_as_in_the_report() {
    let sandbox = Sandbox::new(&format!("{SHORT}sweep.network.hidden = [4, 8]"));
    sandbox.succeed(
        "run trial.toml --set evaluation.head_to_head=10 --set evaluation.opponents=[random]",
    );
    diverge(&sandbox, "hidden=4/seed-1");
    diverge(&sandbox, "hidden=8/seed-2");
    let report = sandbox.json("report checkpoints/trial");
    assert_eq!(
        report["head_to_head"][0]["difference"], 0.0,
        "each side forfeits one of the two matches"
    );

    let narrow = &report["configurations"][0];
    let mean = narrow["runs"][1]["score"].number() / 2.0;
    assert!(mean > 0.0 && narrow["mean"] == mean, "{narrow}");
    let status = sandbox.succeed("status checkpoints/trial");
    let row = status
        .lines()
        .find(|line| line.contains(" hidden=4 "))
        .unwrap();
    assert!(row.contains(&format!(" {:.2}%", 100.0 * mean)), "{status}");
    assert_has(&status, "counts as 0.00%");
}
