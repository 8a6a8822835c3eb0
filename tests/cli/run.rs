//! `tdlab run`, from an experiment's file to its report.

use crate::json::{Json, parse};
use crate::process::assert_has;
use crate::sandbox::{RUN, Sandbox, TINY};

#[test]
fn one_command_trains_compares_and_draws() {
    let sandbox = Sandbox::tiny("seeds = [1, 2]\nsweep.network.hidden = [4, 8]");
    let json = sandbox.json("run trial.toml --out results");
    assert_eq!(json["runs"].each("status"), ["finished"; 4]);
    for run in json["runs"].list() {
        assert_eq!(run["games"], 60);
        assert!(run["plies"].as_u64() > Some(60 * 30));
        assert!(run["train_seconds"].as_f64() > Some(0.0));
        assert!(sandbox.path(run["checkpoint"].text()).is_file());
        assert_eq!(sandbox.metrics(run["dir"].text()).len(), 3);
    }
    let report = sandbox.json("report results/checkpoints/trial");
    assert_eq!(report, json["report"]);
    let plots = sandbox.files("results/plots/trial");
    for name in [
        "strength-by-games.png",
        "strength-by-games.svg",
        "strength-by-time.png",
        "report.html",
        "summary.csv",
    ] {
        let plot = plots.iter().find(|(found, _)| found == name);
        assert!(plot.is_some_and(|(_, bytes)| !bytes.is_empty()), "{name}");
    }
}

#[test]
fn a_runs_stored_configuration_trains_it_again() {
    let sandbox = Sandbox::new(TINY);
    sandbox.succeed("run trial.toml --set learner.lambda=0.3 --only 0");
    sandbox.succeed(&format!("run {RUN}/config.toml --out again --only 0"));
    assert_eq!(
        sandbox.final_weights(&format!("again/{RUN}")),
        sandbox.final_weights(RUN)
    );
}

#[test]
fn a_dry_run_lists_the_runs_and_writes_nothing() {
    let sandbox = Sandbox::tiny("seeds = [1, 2, 3]");
    let json = sandbox.json("run trial.toml --dry-run");
    assert_eq!(json["runs"].each("status"), ["new"; 3]);
    sandbox.refuse("run trial.toml --only 3", "past the last run");
    sandbox.refuse("run trial.toml --metric elo", "win_rate/pubeval");
    sandbox.refuse("run trial.toml --set game=go", "unknown game");
    sandbox.refuse("run absent.toml", "absent.toml");
    assert!(!sandbox.has("checkpoints"));
}

#[test]
fn added_seeds_leave_finished_runs_alone() {
    let sandbox = Sandbox::new(TINY);
    sandbox.succeed("run trial.toml --only 0");
    let before = sandbox.files(RUN);
    let json = sandbox.json("run trial.toml --set seeds=[1,2]");
    assert!(sandbox.files(RUN) == before);
    assert_eq!(json["report"]["configurations"][0]["runs"].list().len(), 2);
}

#[test]
fn a_changed_configuration_makes_way_and_names_the_keys_that_differ() {
    let sandbox = Sandbox::new(TINY);
    sandbox.succeed("run trial.toml --only 0");
    let before = sandbox.files(RUN);
    let line = "run trial.toml --set learner.lambda=0.5";
    sandbox.fail(line, 0, "`learner.lambda` was");
    assert!(sandbox.files("checkpoints/trial/set-aside/1/default/seed-1") == before);
    let line = "run trial.toml --set learner.lambda=0.5 --set learner.batch=2 --set seeds=[2]";
    sandbox.fail(line, 0, "`learner.batch` was");
    assert!(
        !sandbox.has(RUN),
        "a configuration's folder holds one training"
    );
    sandbox.succeed(
        "run trial.toml --set learner.final_alpha=0.1 --set output.recorded_games=1 --only 0",
    );
    assert!(sandbox.files(RUN) == before);
}

#[test]
fn a_new_run_starts_from_a_checkpoint() {
    let sandbox = Sandbox::new(TINY);
    sandbox.succeed("run trial.toml --only 0");
    let continued = format!("run trial.toml --only 0 --set name=more --set start_from={RUN}");
    let line = format!("{continued} --set network.hidden=7");
    sandbox.refuse(&line, "has hidden=8");
    sandbox.refuse(&line, "no layer can be narrower");
    sandbox.succeed(&continued);
    let ask = |player: &str| sandbox.json(&format!("hint 4HPwATDgc/ABMA 31 --player {player}"));
    assert_eq!(
        ask("checkpoints/more/default/seed-1/checkpoints/0000000000.safetensors"),
        ask(RUN)
    );
}

#[test]
fn old_checkpoints_are_thinned_but_the_curve_is_whole() {
    let sandbox = Sandbox::new(TINY);
    sandbox.succeed(
        "run trial.toml --only 0 --set evaluation.every=10 --set output.keep_checkpoints=2",
    );
    let kept = sandbox.files(&format!("{RUN}/checkpoints"));
    assert_eq!(
        (kept.len(), kept[1].0.as_str(), sandbox.metrics(RUN).len()),
        (2, "0000000060.safetensors", 7)
    );
    sandbox.succeed(
        "run trial.toml --only 0 --set evaluation.every=10 --set output.keep_checkpoints=1",
    );
    assert!(sandbox.files(&format!("{RUN}/checkpoints")) == kept[1..]);
}

#[test]
fn tuning_confirms_each_winner_on_fresh_seeds() {
    let sandbox = Sandbox::new(
        "games = 600\nevaluation = { every = 600, games = 0 }\n\
         network = { inputs = 'mover', outputs = 'points' }\nlearner = { method = 'lambda-return', loss = 'cross-entropy' }\n\
         [sweep]\nnetwork.hidden = [8, 16]\nlearner.alpha = [1e-9, 0.05, 3e38]\n\
         [confirm]\ntune = ['learner.alpha']\nseeds = [11, 12]\nset.games = 50",
    );
    sandbox.fail("run trial.toml --only 6", 1, "until run 0");
    let json = parse(&sandbox.fail("run trial.toml --json", 1, "2 of 10 runs failed"));
    assert_eq!(
        json["runs"].each("label")[6..],
        ["hidden=8, alpha=0.05", "hidden=16, alpha=0.05"].repeat(2)
    );
    assert_eq!(json["runs"].each("seed")[6..], [11, 11, 12, 12]);
    assert_eq!(json["runs"].each("games")[6..], [50; 4]);
    let count = |name: &str| json["report"][name].list().len();
    assert_eq!((count("configurations"), count("tuning")), (2, 6));
}

#[test]
fn a_report_spans_experiments_and_names_what_it_cannot_read() {
    let sandbox = Sandbox::new(TINY);
    sandbox.succeed("run trial.toml --only 0");
    sandbox.succeed("run trial.toml --set name=other --set learner.lambda=0.2 --set seeds=[1,2]");
    sandbox.write(
        "checkpoints/other/default/seed-2/metrics.csv",
        "games\nmany",
    );
    let text = sandbox.succeed("report checkpoints/trial checkpoints/other");
    for words in ["lambda=0.2", "lambda=0.7", "Left out", "metrics.csv"] {
        assert_has(&text, words);
    }
    assert!(sandbox.path("plots/other+trial/report.html").is_file());
    sandbox.refuse("report plots", "no runs here");
}

#[test]
fn a_report_leaves_no_figure_of_an_earlier_one() {
    let sandbox = Sandbox::tiny("sweep.learner.lambda = [0.1, 0.5]");
    sandbox.refuse("run trial.toml --x hidden", "these do: learner.lambda");
    sandbox.refuse("run trial.toml --baseline lambda=0.2", "lambda=0.5");
    assert!(!sandbox.has("checkpoints"));
    sandbox.succeed("run trial.toml --x lambda --baseline lambda=0.5");
    let has_figure = |kind| sandbox.has(format!("plots/trial/score-by-setting.{kind}"));
    let figures = || ["svg", "png"].map(has_figure);
    assert_eq!(figures(), [true; 2]);
    sandbox.succeed("report checkpoints/trial");
    assert_eq!(figures(), [false; 2]);
}

#[test]
fn seeds_of_two_single_parents_are_one_run_against_one_run() {
    let sandbox = Sandbox::trained("seeds = 2");
    let json = sandbox.json(&format!(
        "run trial.toml --set name=more --set sweep.start_from=[{RUN},checkpoints/trial/default/seed-2]"
    ));
    assert_has(
        json["report"]["warnings"].to_string(),
        "one run against one run",
    );
}

#[test]
fn a_dry_run_for_slurm_prints_what_a_shell_reads_back() {
    let sandbox = Sandbox::tiny("name = \"it's $HOME\"");
    let text = sandbox.succeed("run trial.toml --slurm --dry-run --jobs 3 --throttle 5");
    let words = shlex::split(text.lines().next().unwrap()).unwrap();
    for word in [
        "--job-name=tdlab-it's $HOME",
        "--cpus-per-task=3",
        "--array=0%5",
    ] {
        assert!(words.iter().any(|own| own == word), "{word}: {words:?}");
    }
    assert!(text.contains("--jobs=3") && !sandbox.has("checkpoints"));
    let text = sandbox.succeed("run trial.toml --slurm --dry-run --gpus 1");
    assert_has(&text, "--cpus-per-task=4");
}

#[test]
fn ndarray_trains_a_checkpoint_that_any_device_can_use() {
    let sandbox = Sandbox::new(TINY);
    sandbox.succeed("run trial.toml --device ndarray --set games=2 --only 0");
    assert_has(sandbox.status(RUN), "ndarray");
    let played = sandbox.json(&format!("match {RUN} random --games 10"));
    assert_eq!(played["games"], 10);
}

#[cfg(not(feature = "gpu"))]
#[test]
fn a_build_without_the_gpu_feature_says_how_to_get_it() {
    let sandbox = Sandbox::new(TINY);
    sandbox.refuse("run trial.toml --device wgpu", "--features gpu");
    assert_eq!(sandbox.json("devices")["devices"][2]["available"], false);
    assert!(!sandbox.has("checkpoints"));
}

#[cfg(all(feature = "gpu", target_os = "linux"))]
#[test]
fn wgpu_trains_or_says_what_is_missing() {
    use crate::process::Run;

    let sandbox = Sandbox::new(TINY);
    let line = "run trial.toml --device wgpu --set games=2 --set learner.batch=2 --only 0";
    let mut without_drivers = sandbox.command(line);
    without_drivers.env("VK_ICD_FILENAMES", "absent.json");
    without_drivers.ends(1, "Vulkan driver");
    assert_eq!(sandbox.json(line)["runs"].each("status"), ["finished"]);
    let diverging = "--set name=wild --set learner.alpha=3e38 --set learner.loss=cross-entropy --set network.activation=relu";
    sandbox.fail(&format!("{line} {diverging}"), 1, "stopped being finite");
}

#[test]
fn a_wider_network_starts_with_its_parents_values() {
    let sandbox = Sandbox::trained("");
    let wider =
        format!("run trial.toml --set name=wide --set start_from={RUN} --set network.hidden=20");
    sandbox.refuse(
        &format!("{wider} --set network.activation=tanh"),
        "activation=sigmoid",
    );
    sandbox.succeed(&wider);
    let score = |player: &str| {
        let hint = sandbox.json(&format!("hint 4HPwATDgc/ABMA 31 --player {player}"));
        hint["plays"][0]["score"].as_f64().unwrap()
    };
    let child = "checkpoints/wide/default/seed-1";
    let first = score(&format!("{child}/checkpoints/0000000000.safetensors"));
    assert!((first - score(RUN)).abs() < 1e-5 && first != score(child));
    assert!(sandbox.final_weights(child).len() > 2 * sandbox.final_weights(RUN).len());
}

#[test]
fn seeds_that_another_release_continued_are_of_one_configuration_with_new_ones() {
    let sandbox = Sandbox::trained("seeds = 2");
    let more = "run trial.toml --set name=more --set start_from=checkpoints/trial/default";
    sandbox.succeed(&format!("{more} --set seeds=1"));
    let run = "checkpoints/more/default/seed-1";
    let status = crate::json::parse(&sandbox.status(run));
    let lineage = status["parent"]["lineage"].as_str().unwrap();
    sandbox.edit(&format!("{run}/status.json"), lineage, "0123456789abcdef");
    let report = &sandbox.json(more)["report"];
    assert_eq!(report["configurations"].as_array().unwrap().len(), 1);
}

#[test]
fn checkpoints_at_doublings_and_a_temperature_resume_as_an_unbroken_run() {
    let sandbox = Sandbox::tiny("evaluation.spacing = 'Log'\nlearner.temperature = 0.05");
    let line = "run trial.toml --only 0 --set evaluation.every=5";
    sandbox.succeed(&format!("{line} --set games=20"));
    sandbox.succeed(line);
    sandbox.succeed(&format!("{line} --out unbroken"));
    sandbox.assert_same_run(RUN, &format!("unbroken/{RUN}"));
    let games = |row: &String| row.split(',').next().unwrap().parse::<u64>().unwrap();
    let rows = Vec::from_iter(sandbox.metrics(RUN).iter().map(games));
    assert_eq!(rows, [0, 5, 10, 20, 40, 60]);

    sandbox.succeed(&format!("{line} --out greedy --set learner.temperature=0"));
    assert!(sandbox.final_weights(RUN) != sandbox.final_weights(&format!("greedy/{RUN}")));
    sandbox.refuse(
        &format!("{line} --set learner.temperature=-1"),
        "from 0.0 to 10.0",
    );
}
