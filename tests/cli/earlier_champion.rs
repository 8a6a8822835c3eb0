//! Runs that were stored before a release replaced the champion.

use crate::json::Json;
use crate::sandbox::{RUN, Sandbox};

const EXPERIMENT: &str = "
game = 'pong'
games = 20
start_from = 'old.safetensors'
network.hidden = [4, 4]
learner.lambda = 0.5
learner.schedule = 'constant'
evaluation = { every = 10, games = 4, opponents = ['old.safetensors'], diagnostic_games = 0 }
";
const OTHER_SEED: &str = "checkpoints/trial/default/seed-2";

/// The folder has what an earlier release would have stored, had `old.safetensors` been its
/// champion. Below `expected` are longer runs from that file.
fn stored_earlier(options: &str) -> Sandbox {
    let sandbox = Sandbox::new(EXPERIMENT);
    let parent = "--set game=pong --set games=1 --set network.hidden=[4,4] --set seeds=[9]";
    sandbox.succeed(&format!("run --out parent {parent}"));
    let first = "parent/checkpoints/pong/default/seed-9/checkpoints/0000000000.safetensors";
    sandbox.copy(first, "old.safetensors");
    sandbox.succeed(&format!("run trial.toml {options}"));
    let longer = "--set games=40 --set seeds=2 --set evaluation.opponents=[champion]";
    sandbox.succeed(&format!("run trial.toml --out expected {options} {longer}"));

    let of_run = ["config.toml", "status.json", "metrics.csv"].map(|file| format!("{RUN}/{file}"));
    let of_experiment = ["trial.toml", "checkpoints/trial/plan.json"].map(String::from);
    for file in of_run.iter().chain(&of_experiment) {
        let text = sandbox.read(file).replace("old.safetensors", "champion");
        sandbox.write(file, text);
    }
    sandbox
}

#[test]
fn their_scores_do_not_pass_for_those_against_todays_champion() {
    let sandbox = stored_earlier("");
    let metric = |command: &str| sandbox.json(&format!("{command} trial.toml"))["metric"].take();
    for command in ["report", "status"] {
        assert_eq!(metric(command), "score/earlier-champion");
    }
    assert_eq!(
        metric("report --metric win_rate/champion"),
        "win_rate/earlier-champion"
    );
    let report = sandbox.succeed("report trial.toml");
    assert!(report.contains("started from the champion of an earlier"));
    sandbox.succeed("evaluate trial.toml --opponent tracker");
    assert!(
        !sandbox
            .read(&format!("{RUN}/metrics.csv"))
            .contains("earlier")
    );
    sandbox.succeed("evaluate trial.toml --opponent champion");
    assert_eq!(metric("report"), "score/champion");
}

#[test]
fn they_carry_on_and_new_seeds_start_where_they_did() {
    let sandbox = stored_earlier("");
    sandbox.succeed("run trial.toml --set games=40 --set seeds=2");
    for run in [RUN, OTHER_SEED] {
        sandbox.assert_same_run(run, &format!("expected/{run}"));
    }
}

#[test]
fn they_carry_on_without_a_copy_of_it_though_new_seeds_cannot() {
    for options in [
        "--set output.keep_checkpoints=1",
        "--set network.hidden=[6,4]",
    ] {
        let sandbox = stored_earlier(options);
        let longer = format!("run trial.toml {options} --set games=40");
        let runs = sandbox.json(&longer)["runs"].take();
        assert_eq!(runs.list().len(), 1);
        let expected = sandbox.final_weights(&format!("expected/{RUN}"));
        assert!(sandbox.final_weights(RUN) == expected, "{options}");
        sandbox.fail(&format!("{longer} --set seeds=2"), 1, "no copy");
        let from_file = "--set seeds=2 --set start_from=old.safetensors";
        sandbox.succeed(&format!("{longer} {from_file}"));
        assert!(!sandbox.has("checkpoints/trial/set-aside"));
    }
}

#[test]
fn they_move_to_their_new_labels_when_a_sweep_is_added() {
    let sandbox = stored_earlier("");
    let before = sandbox.final_checkpoint(RUN);
    sandbox.edit(
        "trial.toml",
        "learner.lambda = 0.5",
        "sweep.learner.lambda = [0.2, 0.5]",
    );
    sandbox.succeed("run trial.toml");
    assert!(sandbox.final_checkpoint("checkpoints/trial/lambda=0.5/seed-1") == before);
}
