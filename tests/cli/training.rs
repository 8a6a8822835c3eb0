//! A run is its training: how it is measured can change afterwards, and it can be made longer.

use serde_json::json;

use crate::json::Json;
use crate::process::assert_has;
use crate::sandbox::{RUN, Sandbox, TINY};

const TRAIN: &str = "run trial.toml --only 0";

#[test]
fn a_changed_evaluation_gives_what_a_fresh_run_gives_and_trains_nothing() {
    let sandbox = Sandbox::new(TINY);
    let trained = sandbox.json(TRAIN)["runs"][0]["cpu_seconds"].clone();
    let changes = [
        "--set evaluation.opponents=[random,pubeval]",
        "--set evaluation.opponents=[random,pubeval] --set evaluation.final_games=40",
        "--set evaluation.games=2 --set evaluation.look_ahead=1",
    ];
    for (number, change) in changes.iter().enumerate() {
        let json = sandbox.json(&format!("{TRAIN} {change}"));
        assert_eq!(json["runs"][0]["cpu_seconds"], trained);
        sandbox.succeed(&format!("{TRAIN} {change} --out {number}"));
        sandbox.assert_same_run(RUN, &format!("{number}/{RUN}"));
    }
    let text = sandbox.read(&format!("{RUN}/earlier/1/measures.json"));
    assert_has(&text, "\"final_games\": 20");
}

#[test]
fn evaluate_scores_stored_checkpoints_as_the_run_would_have() {
    let sandbox = Sandbox::trained("seeds = 2");
    let line = "evaluate checkpoints/trial --opponent nobody";
    sandbox.refuse(line, "unknown player");
    let line = "report checkpoints/trial --metric points/random";
    sandbox.refuse(line, "not a metric");
    let json = sandbox.json("evaluate checkpoints/trial --opponent random");
    assert_eq!(json["runs"][1]["checkpoints"].list().len(), 3);

    sandbox.succeed("run trial.toml");
    sandbox.succeed("run trial.toml --out both --set evaluation.opponents=[pubeval,random]");
    sandbox.assert_same_run(RUN, &format!("both/{RUN}"));
    let report = sandbox.json("report checkpoints/trial --metric points/random");
    assert_eq!(report["warnings"], json!([]));

    let last = sandbox.json(&format!(
        "evaluate {RUN} --opponent champion --games 4 --last"
    ));
    assert_eq!(last["runs"][0]["checkpoints"].list().len(), 1);
}

#[test]
fn a_run_that_is_made_longer_equals_an_unbroken_one() {
    for learner in [
        "average = 0.3",
        "method = 'lambda-return', optimiser = 'adam', alpha = 0.003, batch = 10, average = 0.5",
    ] {
        let sandbox = Sandbox::new(&format!(
            "{TINY}evaluation.final_games = 30\nlearner = {{ {learner} }}"
        ));
        sandbox.succeed(&format!("{TRAIN} --set games=150 --out unbroken"));
        for games in [60, 90, 150] {
            let json = sandbox.json(&format!("{TRAIN} --set games={games}"));
            assert_eq!(json["runs"][0]["status"], "finished");
        }
        sandbox.assert_same_run(RUN, &format!("unbroken/{RUN}"));
        assert_eq!(sandbox.json(TRAIN)["runs"][0]["games"], 60);
        sandbox.assert_same_run(
            "checkpoints/trial/set-aside/1/default/seed-1",
            &format!("unbroken/{RUN}"),
        );
    }
}

#[test]
fn a_run_that_has_yet_to_be_made_longer_is_unfinished() {
    let sandbox = Sandbox::trained("seeds = 2");
    sandbox.succeed(&format!("{TRAIN} --set games=90"));
    let report = sandbox.json("report checkpoints/trial");
    assert_has(
        report["warnings"][0].text(),
        "1 of the 2 runs has not finished",
    );
    assert_eq!(report["configurations"].list().len(), 1);
}

#[test]
fn a_run_that_cannot_be_made_longer_exactly_says_why_and_trains_afresh() {
    for (learner, reason) in [
        ("final_alpha = 0.01", "`learner.final_alpha`"),
        ("final_lambda = 0.1", "`learner.final_lambda`"),
        ("batch = 7", "`learner.batch`"),
    ] {
        let sandbox = Sandbox::new(&format!("{TINY}learner.{learner}"));
        sandbox.succeed(TRAIN);
        let before = sandbox.files(RUN);
        sandbox.fail("run trial.toml --set games=140", 0, reason);
        sandbox.succeed(&format!("{TRAIN} --set games=140 --out fresh"));
        sandbox.assert_same_run(RUN, &format!("fresh/{RUN}"));
        assert!(sandbox.files("checkpoints/trial/set-aside/1/default/seed-1") == before);
    }
}

#[test]
fn schedules_move_lambda_and_exploration() {
    let sandbox = Sandbox::tiny(
        "learner = { schedule = 'Cosine', final_lambda = 0.1, final_exploration = 0.5 }",
    );
    sandbox.succeed(&format!("{TRAIN} --set evaluation.every=20"));
    let rates = |row: &String| row.split(',').skip(3).take(2).collect::<Vec<_>>().join(" ");
    assert_eq!(
        sandbox.metrics(RUN).iter().map(rates).collect::<Vec<_>>(),
        ["0.7 0", "0.55 0.125", "0.25 0.375", "0.1 0.5"]
    );
    for (name, constant) in [
        ("lambda", "final_lambda=0.7"),
        ("exploration", "final_exploration=0"),
    ] {
        sandbox.succeed(&format!("{TRAIN} --set learner.{constant} --out {name}"));
        assert!(
            sandbox.final_weights(RUN) != sandbox.final_weights(&format!("{name}/{RUN}")),
            "{name} made no difference"
        );
    }
}

#[test]
fn each_seed_can_continue_its_own_parent() {
    let sandbox = Sandbox::trained("seeds = 2");
    let more = "run trial.toml --set name=more --set start_from=checkpoints/trial/default";
    sandbox.refuse(&format!("{more} --set seeds=3"), "no run here has seed 3");
    let report = &sandbox.json(more)["report"];
    assert_eq!(report["configurations"].list().len(), 1);
    assert_eq!(report["warnings"], json!([]));
    let ask = |player: String| sandbox.json(&format!("hint 4HPwATDgc/ABMA 31 --player {player}"));
    for seed in 1..=2 {
        let first =
            format!("checkpoints/more/default/seed-{seed}/checkpoints/0000000000.safetensors");
        assert_eq!(
            ask(first),
            ask(format!("checkpoints/trial/default/seed-{seed}"))
        );
    }
}

#[test]
fn files_are_known_by_their_content_and_not_their_path() {
    let sandbox = Sandbox::trained("seeds = 2");
    let put = |name: &str, seed: u32| {
        let run = format!("checkpoints/trial/default/seed-{seed}");
        sandbox.write(name, sandbox.final_checkpoint(&run));
    };
    let child = "run trial.toml --set name=child --set start_from=";
    put("parent.safetensors", 1);
    put("moved.safetensors", 1);
    sandbox.succeed(&format!("{child}parent.safetensors"));
    sandbox.succeed(&format!("{child}moved.safetensors"));
    put("parent.safetensors", 2);
    let line = format!("{child}parent.safetensors --set seeds=[3]");
    sandbox.fail(&line, 0, "`start_from`");
    assert!(sandbox.has("checkpoints/child/set-aside/1/default/seed-2"));

    let rival = "run trial.toml --set evaluation.opponents=rival.safetensors --set name=";
    put("rival.safetensors", 1);
    sandbox.succeed(&format!("{rival}early"));
    put("rival.safetensors", 2);
    sandbox.succeed(&format!("{rival}late --set learner.lambda=0.2"));
    let mixed = sandbox.json("report checkpoints/early checkpoints/late");
    assert_has(mixed["warnings"][0].text(), "not the same file");
    assert_eq!(mixed["comparisons"], json!([]));

    sandbox.succeed(&format!("{rival}early"));
    sandbox.succeed(&format!("{rival}early --out fresh"));
    let early = "checkpoints/early/default/seed-1";
    sandbox.assert_same_run(early, &format!("fresh/{early}"));
    sandbox.succeed("evaluate checkpoints/trial --opponent parent.safetensors");
    let renamed = sandbox.json("report checkpoints/trial checkpoints/late");
    assert_eq!(renamed["comparisons"].list().len(), 1, "{renamed}");
    assert_eq!(renamed["warnings"], json!([]), "{renamed}");
}

#[test]
fn a_run_can_start_from_the_champion() {
    let sandbox =
        Sandbox::new("game = 'pong'\ngames = 2\nstart_from = 'champion'\nevaluation.games = 0");
    sandbox.succeed("run trial.toml --only 0");
    let first = format!("{RUN}/checkpoints/0000000000.safetensors");
    let [start, champion] =
        [&first, "champion"].map(|name| sandbox.json(&format!("match {name} tracker --game pong")));
    assert!(start["score"] == champion["score"] && start["score"].as_f64() > Some(0.9));
}
