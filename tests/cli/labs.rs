//! The examples, each a whole lab, and `tests/labs/odd_lab.rs`. A plain `cargo test` builds them
//! all.

use safetensors::SafeTensors;
use serde_json::Value;

use crate::sandbox::{RUN, Sandbox};

fn example(name: &str) -> Sandbox {
    let file = format!("{}/examples/{name}.toml", env!("CARGO_MANIFEST_DIR"));
    Sandbox::new(&std::fs::read_to_string(file).unwrap()).of_lab(name)
}

fn odd(experiment: &str) -> Sandbox {
    let usual = "game = 'race'\ngames = 40\nevaluation.every = 10\nevaluation.games = 10\n";
    Sandbox::new(&format!("{usual}{experiment}")).of_lab("odd_lab")
}

fn mean_of(report: &Value, label: &str) -> f64 {
    let all = report["configurations"].as_array().unwrap();
    all.iter()
        .find(|group| group["label"] == label)
        .unwrap_or_else(|| panic!("{report}"))["mean"]
        .as_f64()
        .unwrap()
}

#[test]
fn own_game_learns_nim_and_gets_the_other_commands() {
    let nim = example("own_game");
    let report =
        &nim.json("run trial.toml --set seeds=2 --set evaluation.head_to_head=20")["report"];
    assert!(
        mean_of(report, "hidden=80") == 0.0 && mean_of(report, "hidden=4") < -0.1,
        "{report}"
    );
    assert_eq!(report["head_to_head"].as_array().unwrap().len(), 3);

    let run = "checkpoints/trial/hidden=80/seed-1";
    assert_eq!(nim.json(&format!("match {run}@2 perfect"))["win_rate"], 0.5);
    assert!(
        nim.json(&format!("evaluate {run} --opponent uct-5 --last"))["runs"][0]["score"].as_f64()
            > Some(0.4)
    );
    assert!(
        nim.succeed(&format!("show {run}/games/0000100000-1.json"))
            .contains("from heap")
    );
    assert!(
        nim.succeed("run trial.toml --slurm --dry-run")
            .contains("examples/own_game run")
    );
    nim.succeed("new nim.toml --game nim");
    nim.succeed("run nim.toml --dry-run");
    #[cfg(feature = "viewer")]
    nim.fail(&format!("view {run}"), 2, "nim has no 3D scene");
    nim.of_tdlab()
        .fail("status checkpoints/trial", 2, "`nim`, an unknown game");
}

#[test]
fn own_rule_learns_and_logs_its_step_size() {
    let obgd = example("own_rule");
    let report = &obgd
        .json("run trial.toml --set seeds=1 --set games=8000 --metric reference_error")["report"];
    // An untrained network's error is about 300.
    assert!(
        mean_of(report, "alpha=1, method=obgd, options.kappa=0.05") < 150.0,
        "{report}"
    );
    assert!(
        mean_of(report, "alpha=0.3, method=traces") < 150.0,
        "{report}"
    );
    let metrics =
        obgd.read("checkpoints/trial/alpha=1,method=obgd,options.kappa=2/seed-1/metrics.csv");
    let step_size: f64 = metrics
        .trim_end()
        .rsplit(',')
        .next()
        .unwrap()
        .parse()
        .unwrap();
    assert!(
        metrics.contains(",rule/step_size\n") && step_size > 0.0 && step_size < 1.0,
        "{metrics}"
    );
    assert!(obgd.path("plots/trial/rule-log.png").exists());
    obgd.fail(
        "run trial.toml --set learner.options.kapa=1",
        2,
        "`learner.options.kapa` is not an option",
    );
}

#[test]
fn own_network_learns_plays_and_is_refused_by_a_program_that_lacks_it() {
    let conv = example("own_network");
    let short =
        "--set seeds=1 --set games=600 --set evaluation.games=0 --set evaluation.final_games=0";
    let report = &conv.json(&format!("run trial.toml {short}"))["report"];
    assert!(
        mean_of(report, "model=conv") < 240.0,
        "an untrained network's error is about 300: {report}"
    );
    conv.fail(
        &format!("run trial.toml {short}"),
        0,
        "1 run trains on ndarray",
    );

    let run = "checkpoints/trial/model=conv/seed-1";
    let checkpoint = conv.final_checkpoint(run);
    assert_eq!(
        SafeTensors::deserialize(&checkpoint)
            .unwrap()
            .tensor("convolution.weight")
            .unwrap()
            .shape(),
        [4, 8, 3]
    );
    assert_eq!(
        conv.json(&format!("hint 4HPwATDgc/ABMA 31 --player {run}@1"))["plays"][0]["depth"],
        1
    );
    let plain = conv.of_tdlab();
    plain.fail(
        &format!("match {run} pubeval"),
        2,
        "`conv`, an unknown model",
    );
    assert_eq!(
        plain.fail(
            &format!("evaluate {run} --opponent random"),
            1,
            "`conv`, an unknown model"
        ),
        ""
    );
    assert_eq!(
        mean_of(&plain.json("report checkpoints/trial"), "model=conv"),
        mean_of(report, "model=conv")
    );
}

/// The figures are means of 1,000 runs of an independent NumPy program, with standard errors of at
/// most 0.004.
#[test]
fn random_walk_gives_the_books_errors() {
    let walk = example("random_walk");
    let cells = [
        (0.0, 0.8),
        (0.8, 0.2),
        (0.8, 0.4),
        (0.9, 0.3),
        (0.95, 0.2),
        (1.0, 0.04),
    ];
    let variants = cells.map(|(lambda, alpha)| {
        format!("[[variants]]\nlearner.lambda = {lambda}\nlearner.alpha = {alpha}\n")
    });
    let file = walk.read("trial.toml");
    std::fs::write(
        walk.path("table.toml"),
        file.split("[sweep]").next().unwrap().to_owned() + &variants.concat(),
    )
    .unwrap();
    for (method, errors) in [
        ("traces", [0.345, 0.298, 0.273, 0.327, 0.381, 0.565]),
        ("true-online", [0.345, 0.312, 0.254, 0.277, 0.315, 0.497]),
    ] {
        let report = &walk.json(&format!(
            "run table.toml --set seeds=30 --set learner.method={method} --out {method}"
        ))["report"];
        assert_eq!(report["metric"], "value_error");
        for ((lambda, alpha), expected) in cells.into_iter().zip(errors) {
            let found = mean_of(report, &format!("alpha={alpha}, lambda={lambda}"));
            // Three standard errors of 30 runs, where the runs differ most.
            assert!(
                (found - expected).abs() < 3.0 * 0.004 * (1000.0_f64 / 30.0).sqrt(),
                "{method} {lambda} {alpha}: {found}"
            );
        }
    }
    walk.succeed("run trial.toml --set seeds=1 --x learner.alpha --by learner.lambda");
    assert!(
        walk.read("plots/trial/score-by-setting.svg")
            .contains("RMS error, mean over the run")
    );
}

#[test]
fn every_rule_trains_any_model_and_resumes_bit_for_bit() {
    for method in ["traces", "lambda-return", "true-online", "tdc", "momentum"] {
        for network in [
            "{ hidden = 4 }",
            "{ model = 'odd' }",
            "{ model = 'residual', hidden = 4, outputs = 'points' }",
        ] {
            let race = odd(&format!(
                "network = {network}\nlearner.method = '{method}'\nlearner.batch = 2"
            ));
            race.succeed("run trial.toml --only 0 --out whole");
            race.succeed("run trial.toml --only 0 --set games=20");
            let half_way = race.final_weights(RUN);
            race.succeed("run trial.toml --only 0");
            let whole = format!("whole/{RUN}");
            assert!(
                race.final_weights(RUN) == race.final_weights(&whole)
                    && race.final_weights(RUN) != half_way
            );
            assert_eq!(
                race.metrics(RUN),
                race.metrics(&whole),
                "{method} {network}"
            );
        }
    }
}

#[test]
fn frozen_layers_stay_and_tied_ones_are_one() {
    let race = odd(
        "network.model = 'odd'\nlearner = { optimiser = 'adam', weight_decay = 0.1, alpha = 0.01 }",
    );
    race.succeed("run trial.toml --only 0");
    let saved = race.files(&format!("{RUN}/checkpoints"));
    let [first, last] =
        [&saved[0].1, &saved[4].1].map(|bytes| SafeTensors::deserialize(bytes).unwrap());
    let has_moved = |name| first.tensor(name).unwrap() != last.tensor(name).unwrap();
    assert!(
        !has_moved("frozen.weight")
            && has_moved("tied.0.weight")
            && last.tensor("tied.1.weight").is_err()
    );
    race.faulty(
        "model-changed",
        &format!("match {RUN} random"),
        2,
        "saved before the model `odd` was changed",
    );
}

#[test]
fn a_metric_is_measured_afterwards_scored_by_its_mean_and_decides() {
    let race = odd("sweep.games = [20, 40]");
    race.faulty("metric-absent", "run trial.toml", 0, "");
    let report = &race.json("run trial.toml --metric age")["report"];
    assert_eq!(
        [mean_of(report, "games=20"), mean_of(report, "games=40")],
        [15.0, 25.0]
    );
    assert!(
        report["warnings"][0]
            .as_str()
            .unwrap()
            .contains("different numbers of games")
    );
    let tuning = "--set confirm.tune=games --set confirm.seeds=[7] --set confirm.metric=age --set name=tuned";
    race.fail(
        &format!("run trial.toml {tuning}"),
        0,
        "games=40 (age 25.000)",
    );
}

#[test]
fn a_mean_depends_on_the_settings_alone_or_says_why_it_is_missing() {
    let race = odd("");
    race.succeed("run trial.toml --set games=11");
    let extended = &race.json("run trial.toml --metric age")["report"];
    assert_eq!(
        extended["configurations"][0]["mean"], 25.0,
        "the mean of 10, 20, 30 and 40"
    );

    let race = odd("output.keep_checkpoints = 2");
    race.faulty("metric-absent", "run trial.toml", 0, "");
    let thinned = &race.json("run trial.toml --metric age")["report"];
    assert!(thinned["configurations"][0]["mean"].is_null(), "{thinned}");
    assert!(
        thinned["warnings"]
            .to_string()
            .contains("`output.keep_checkpoints` has deleted"),
        "{thinned}"
    );
}

#[test]
fn values_that_blow_up_but_stay_finite_are_named_in_the_answer() {
    let linear = odd(
        "seeds = 1\nnetwork = { hidden = [], outputs = 'linear' }\nsweep.learner.alpha = [0.01, 1.3]",
    );
    let answer = linear.json("run trial.toml")["report"]["answer"].to_string();
    assert!(
        answer.contains("dead in the one run of alpha=1.3: its values have blown up"),
        "{answer}"
    );
}

#[test]
fn a_part_that_goes_wrong_is_named() {
    for (fault, status, cause) in [
        (
            "model-shape",
            2,
            "the model `odd` gave logits of the shape [3, 2]",
        ),
        (
            "model-dropout",
            2,
            "the model `odd` gives other logits in training",
        ),
        ("model-nan", 1, "the model `odd` gave a logit that is NaN"),
        ("model-panic", 1, "the model `odd` panicked: too sparse"),
        (
            "rule-panic",
            1,
            "the rule `momentum` panicked: lost its way",
        ),
        ("rule-nan", 1, "NaN in the rule `momentum`"),
        ("rule-log", 1, "the rule `momentum` logged NaN as `steps`"),
        (
            "encoder-index",
            1,
            "the encoder `stones` gave the index 9, but it has only 9 inputs",
        ),
        (
            "encoder-count",
            2,
            "the encoder `stones` panicked: countless",
        ),
        ("options-panic", 2, "the model `odd` panicked: no defaults"),
        (
            "encoder-clear",
            1,
            "the encoder `stones` cleared or reordered its list",
        ),
        ("encoder-nan", 1, "the encoder `stones` gave the value NaN"),
        (
            "encoder-panic",
            1,
            "the encoder `stones` panicked: lost count",
        ),
        ("metric-nan", 1, "the metric `age` gave NaN"),
        ("metric-panic", 1, "the metric `age` panicked: no birthday"),
        ("game-panic", 1, "the game `race` panicked"),
        ("game-stuck", 1, "listed no move"),
        ("name-taken", 2, "model `mlp` needs another name"),
        (
            "name-odd",
            2,
            "model `Odd_One` needs a name of lower-case letters",
        ),
    ] {
        let race = odd("network.model = 'odd'\nlearner.method = 'momentum'");
        race.faulty(fault, "run trial.toml --only 0", status, cause);
        assert!(
            status == 2 || race.read(&format!("{RUN}/status.json")).contains(cause),
            "{fault}"
        );
    }
    let race = odd("sweep.network.inputs = ['hasty', 'stones']");
    let json: Value = serde_json::from_str(&race.fail(
        "run trial.toml --json",
        1,
        "the encoder `hasty` must add",
    ))
    .unwrap();
    assert!(json["runs"][0]["status"] == "failed" && json["runs"][1]["status"] == "finished");
    race.fail(
        "match random random --game race --cube",
        2,
        "race has no doubling cube",
    );
}

#[test]
fn the_conformance_suite_names_a_games_faults() {
    for (fault, status, cause) in [
        ("", 0, ""),
        ("game-points", 1, "past `MAX_POINTS`"),
        ("game-unclear", 1, "must clear its list"),
        ("game-stuck", 1, "listed none"),
        ("game-notation", 1, "does not read back"),
        ("encoder-index", 1, "the encoder `stones` gave the index 9"),
    ] {
        odd("").faulty(fault, "conform", status, cause);
    }
}
