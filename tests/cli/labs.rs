//! The examples, each a whole lab, and `tests/labs/odd_lab.rs`. A plain `cargo test` builds them
//! all.

use safetensors::SafeTensors;
use serde_json::Value;

use crate::json::{Json, parse};
use crate::process::{assert_has, expect};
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
    let mut all = report["configurations"].list().iter();
    let group = all.find(|group| group["label"] == label);
    group.unwrap_or_else(|| panic!("{report}"))["mean"].number()
}

#[test]
fn own_game_learns_nim_and_gets_the_other_commands() {
    let nim = example("own_game");
    let report =
        &nim.json("run trial.toml --set seeds=2 --set evaluation.head_to_head=20")["report"];
    assert_eq!(mean_of(report, "hidden=80"), 0.0, "{report}");
    assert!(mean_of(report, "hidden=4") < -0.1, "{report}");
    assert_eq!(report["head_to_head"].list().len(), 3);

    let run = "checkpoints/trial/hidden=80/seed-1";
    assert_eq!(nim.json(&format!("match {run}@2 perfect"))["win_rate"], 0.5);
    let scored = nim.json(&format!("evaluate {run} --opponent uct-5 --last"));
    assert!(scored["runs"][0]["score"].as_f64() > Some(0.4));
    let text = nim.succeed(&format!("show {run}/games/0000100000-1.json"));
    assert_has(&text, "from heap");
    let text = nim.succeed("run trial.toml --slurm --dry-run");
    assert_has(&text, "examples/own_game run");
    nim.succeed("new nim.toml --game nim");
    nim.succeed("run nim.toml --dry-run");
    nim.succeed(&format!("show {run} --out nim.html"));
    nim.of_tdlab()
        .refuse("status checkpoints/trial", "`nim`, an unknown game");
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
    let (_, last_cell) = metrics.trim_end().rsplit_once(',').unwrap();
    let step_size: f64 = last_cell.parse().unwrap();
    assert_has(&metrics, ",rule/step_size\n");
    assert!(step_size > 0.0, "{metrics}");
    assert!(step_size < 1.0, "{metrics}");
    assert!(obgd.has("plots/trial/rule-log.png"));
    let line = "run trial.toml --set learner.options.kapa=1";
    obgd.refuse(line, "`learner.options.kapa` is not an option");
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
    let line = format!("run trial.toml {short}");
    let printed = expect(conv.command(&line).output().unwrap(), 0, "");
    assert!(!printed.stderr.contains("ndarray"));

    let run = "checkpoints/trial/model=conv/seed-1";
    let checkpoint = conv.final_checkpoint(run);
    let tensors = SafeTensors::deserialize(&checkpoint).unwrap();
    let filters = tensors.tensor("convolution.weight").unwrap();
    assert_eq!(filters.shape(), [4, 8, 3]);
    let hint = conv.json(&format!("hint 4HPwATDgc/ABMA 31 --player {run}@1"));
    assert_eq!(hint["plays"][0]["depth"], 1);
    let plain = conv.of_tdlab();
    let unknown = "`conv`, an unknown model";
    plain.refuse(&format!("match {run} pubeval"), unknown);
    let evaluate = format!("evaluate {run} --opponent random");
    assert_eq!(plain.fail(&evaluate, 1, unknown), "");
    let reported = plain.json("report checkpoints/trial");
    assert_eq!(
        mean_of(&reported, "model=conv"),
        mean_of(report, "model=conv")
    );
}

#[test]
fn connect_four_learns_with_nine_million_weights() {
    let game = Sandbox::new(
        "game = 'connect-four'\ngames = 4000\nnetwork = { model = 'table', outputs = 'equity' }\n\
         learner = { method = 'coherence', alpha = 0.005, exploration = 0.1 }\n\
         evaluation = { games = 200, opponents = ['random'] }",
    );
    let report = &game.of_lab("connect_four").json("run trial.toml")["report"];
    assert!(
        report["configurations"][0]["mean"].number() > 0.9,
        "{report}"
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
    let common = file.split("[sweep]").next().unwrap();
    walk.write("table.toml", common.to_owned() + &variants.concat());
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
    let text = walk.read("plots/trial/score-by-setting.svg");
    assert_has(&text, "RMS error, mean over the run");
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
            let resumed = race.final_weights(RUN);
            assert!(resumed == race.final_weights(&whole) && resumed != half_way);
            assert_eq!(
                race.metrics(RUN),
                race.metrics(&whole),
                "{method} {network}"
            );
        }
    }
}

#[test]
fn a_labs_optimiser_resumes_bit_for_bit_and_is_known_by_its_options_and_code() {
    let race = odd("network.model = 'odd'\nlearner = { optimiser = 'signs', alpha = 0.01 }");
    race.succeed("run trial.toml --only 0 --out whole");
    race.succeed("run trial.toml --only 0 --set games=20");
    race.succeed("run trial.toml --only 0");
    assert!(race.final_weights(RUN) == race.final_weights(&format!("whole/{RUN}")));
    race.faulty(
        "optimiser-edit",
        "run trial.toml",
        0,
        "the optimiser `signs`",
    );
    race.faulty(
        "optimiser-panic",
        "run trial.toml --out panic",
        1,
        "the optimiser `signs` panicked",
    );
    race.faulty(
        "optimiser-nan",
        "run trial.toml --out nan",
        1,
        "NaN in the optimiser `signs`",
    );

    let swept = "--set sweep.learner.optimiser_options.decay=[0.5,0.9] --set seeds=2";
    let report = &race.json(&format!("run trial.toml --out swept {swept}"))["report"];
    assert!(mean_of(report, "optimiser_options.decay=0.5").is_finite());
    let two_sweeps = odd(
        "[[variants]]\nlearner.optimiser = 'adam'\nsweep.learner.optimiser_options.beta2 = [0.9, 0.99]\n\
         [[variants]]\nlearner.optimiser = 'muon'\nsweep.learner.optimiser_options.beta1 = [0.5, 0.9]",
    );
    let report = &two_sweeps.json("run trial.toml --set network.hidden=[4,4]")["report"];
    assert!(mean_of(report, "optimiser=adam, optimiser_options.beta2=0.9").is_finite());
    let unknown = "`learner.optimiser_options.beta1` is not an option of the optimiser `signs`";
    race.refuse(
        "run trial.toml --set learner.optimiser_options.beta1=0.5",
        unknown,
    );
}

#[test]
fn a_model_that_cannot_be_traced_trains_on_ndarray_and_says_why() {
    let race = odd("network.model = 'odd'");
    race.faulty(
        "model-reads",
        "run trial.toml",
        0,
        "1 run trains on ndarray",
    );
    race.faulty("model-reads", "run trial.toml", 0, "`into_data`");
    assert_has(race.read(&format!("{RUN}/status.json")), "ndarray");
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
    assert!(!has_moved("frozen.weight"));
    assert!(has_moved("tied.0.weight"));
    assert!(last.tensor("tied.1.weight").is_err());
    let cause = "saved before the model `odd` was changed";
    race.faulty("model-changed", &format!("match {RUN} random"), 2, cause);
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
    assert_has(report["warnings"][0].text(), "different numbers of games");
    let tuning = "--set confirm.tune=games --set confirm.seeds=[7] --set confirm.metric=age --set name=tuned";
    let line = format!("run trial.toml {tuning}");
    race.fail(&line, 0, "games=40 (age 25.000)");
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
    assert_has(
        thinned["warnings"].to_string(),
        "`output.keep_checkpoints` has deleted",
    );
}

#[test]
fn values_that_blow_up_but_stay_finite_are_named_in_the_answer() {
    let linear = odd(
        "seeds = 1\nnetwork = { hidden = [], outputs = 'linear' }\nsweep.learner.alpha = [0.01, 1.3]",
    );
    let answer = linear.json("run trial.toml")["report"]["answer"].to_string();
    assert_has(
        &answer,
        "dead in the one run of alpha=1.3: its values have blown up",
    );
}

#[test]
fn a_part_that_goes_wrong_is_named() {
    let settings = "network.model = 'odd'\nlearner.method = 'momentum'";
    for (fault, cause) in [
        (
            "model-shape",
            "the model `odd` gave logits of the shape [3, 2]",
        ),
        (
            "model-dropout",
            "the model `odd` gives other logits in training",
        ),
        ("encoder-count", "the encoder `stones` panicked: countless"),
        ("options-panic", "the model `odd` panicked: no defaults"),
        ("name-taken", "model `mlp` needs another name"),
        (
            "name-odd",
            "model `Odd_One` needs a name of lower-case letters",
        ),
    ] {
        odd(settings).faulty(fault, "run trial.toml --only 0", 2, cause);
    }
    for (fault, cause) in [
        ("model-nan", "the model `odd` gave a logit that is NaN"),
        ("model-panic", "the model `odd` panicked: too sparse"),
        ("rule-panic", "the rule `momentum` panicked: lost its way"),
        ("rule-nan", "NaN in the rule `momentum`"),
        ("rule-log", "the rule `momentum` logged NaN as `steps`"),
        (
            "encoder-index",
            "the encoder `stones` gave the index 9, but it has only 9 inputs",
        ),
        (
            "encoder-clear",
            "the encoder `stones` cleared or reordered its list",
        ),
        ("encoder-nan", "the encoder `stones` gave the value NaN"),
        ("encoder-panic", "the encoder `stones` panicked: lost count"),
        ("metric-nan", "the metric `age` gave NaN"),
        ("metric-panic", "the metric `age` panicked: no birthday"),
        ("game-panic", "the game `race` panicked"),
        ("game-stuck", "listed no move"),
    ] {
        let race = odd(settings);
        race.faulty(fault, "run trial.toml --only 0", 1, cause);
        assert_has(race.status(RUN), cause);
    }
    let race = odd("sweep.network.inputs = ['hasty', 'stones']");
    let cause = "the encoder `hasty` must add";
    let json = parse(&race.fail("run trial.toml --json", 1, cause));
    assert!(json["runs"][0]["status"] == "failed" && json["runs"][1]["status"] == "finished");
    let line = "match random random --game race --cube";
    race.refuse(line, "race has no doubling cube");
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
