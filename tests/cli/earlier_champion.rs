//! Runs that were stored before a release replaced the champion.

use tdlab_experiment::{GameKind, RunFolder};

use crate::json::Json;
use crate::process::assert_has;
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

fn with_an_old_champion() -> Sandbox {
    let sandbox = Sandbox::new(EXPERIMENT);
    let parent = "--set game=pong --set games=1 --set network.hidden=[4,4] --set seeds=[9]";
    sandbox.succeed(&format!("run --out parent {parent}"));
    let first = "parent/checkpoints/pong/default/seed-9/checkpoints/0000000000.safetensors";
    sandbox.copy(first, "old.safetensors");
    sandbox
}

/// Leaves what an earlier release would have stored, had `old.safetensors` been its champion.
fn call_it_the_champion(sandbox: &Sandbox) {
    let mut files = vec!["trial.toml".into(), "checkpoints/trial/plan.json".into()];
    for run in RunFolder::find_all(&sandbox.path("checkpoints/trial")) {
        let run = run.unwrap();
        let of_run = ["config.toml", "status.json", "metrics.csv"];
        files.extend(of_run.map(|file| run.path.join(file).display().to_string()));
    }
    for file in files {
        let text = sandbox.read(&file).replace("old.safetensors", "champion");
        sandbox.write(&file, text);
    }
}

/// Below `expected` are longer runs from the old champion's file.
fn stored_earlier(options: &str) -> Sandbox {
    let sandbox = with_an_old_champion();
    sandbox.succeed(&format!("run trial.toml {options}"));
    let longer = "--set games=40 --set seeds=2 --set evaluation.opponents=[champion]";
    sandbox.succeed(&format!("run trial.toml --out expected {options} {longer}"));
    call_it_the_champion(&sandbox);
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
fn a_report_on_both_champions_keeps_its_judge_and_gives_no_verdict() {
    let sandbox = stored_earlier("");
    let report = sandbox.json("report checkpoints/trial expected/checkpoints/trial");
    assert_eq!(report["metric"], "score/champion");
    let configurations = report["configurations"].list();
    let unscored = configurations.iter().filter(|it| it["mean"].is_null());
    assert_eq!((configurations.len(), unscored.count()), (2, 1));
}

#[test]
fn runs_that_were_scored_again_after_a_look_still_get_no_verdict() {
    let sandbox = with_an_old_champion();
    let rounds = "--set seeds=3 --set until.round=3 --set sweep.learner.alpha=[0.01,0.02]";
    sandbox.succeed(&format!("run trial.toml {rounds}"));
    sandbox.succeed("evaluate trial.toml --opponent old.safetensors --games 6");
    call_it_the_champion(&sandbox);
    let report = sandbox.json("report trial.toml");
    assert_has(report["answer"].to_string(), "earlier-champion again");
}

#[test]
fn a_run_knows_which_champion_it_trained_against() {
    let sandbox = Sandbox::trained("learner.opponent = 'champion'");
    let mut run = RunFolder::new(sandbox.path(RUN)).read().unwrap();
    let game = GameKind::named("backgammon").unwrap();
    assert!(!run.trained_against_an_earlier_champion(&game));
    let opponent = run.config.contents.get_mut("learner.opponent").unwrap();
    *opponent = opponent.replace(&game.champion_fingerprint().unwrap(), "0123456789abcdef");
    assert!(run.trained_against_an_earlier_champion(&game));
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
        sandbox.refuse(&format!("{longer} --set learner.alpha=0.5"), "no copy");
        let from_file = "--set seeds=2 --set start_from=old.safetensors";
        sandbox.succeed(&format!("{longer} {from_file}"));
        assert!(!sandbox.has("checkpoints/trial/set-aside"));
    }
}

#[test]
fn a_grown_networks_new_seed_takes_the_copy_of_a_size_that_has_left_the_experiment() {
    let sandbox = stored_earlier("--set sweep.network.hidden=[[4,4],[6,4]]");
    sandbox.succeed("run trial.toml --set network.hidden=[6,4] --set games=40 --set seeds=2");
    let expected = "expected/checkpoints/trial/hidden=6-4/seed-2";
    assert!(sandbox.final_weights(OTHER_SEED) == sandbox.final_weights(expected));
}

#[test]
fn a_tuning_keeps_it_when_the_winners_are_to_grow() {
    let sandbox = with_an_old_champion();
    let tuning = "--set sweep.learner.alpha=[0.01,0.02] --set confirm.tune=learner.alpha \
                  --set confirm.seeds=[7] --set confirm.set.network.hidden=[6,4]";
    sandbox.succeed(&format!("run trial.toml {tuning} --only 0"));
    call_it_the_champion(&sandbox);
    let runs = sandbox.json(&format!("run trial.toml {tuning}"))["runs"].take();
    assert_eq!(runs.each("status"), ["finished"; 3]);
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
