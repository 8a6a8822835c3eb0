//! Experiments that decide on the way: tuning, successive halving and rounds of seeds.

use serde_json::{Value, json};

use crate::json::Json;
use crate::process::{assert_has, kill, wait_until};
use crate::sandbox::Sandbox;

/// A step size of 0.2 learns much in these games, and one of 0.003 or 3 nothing. The error has no
/// dice in it.
const QUICK: &str = "
    games = 800
    network = { hidden = 8, inputs = 'mover', outputs = 'points' }
    learner = { method = 'lambda-return', loss = 'cross-entropy', alpha = 0.2 }
    evaluation = { every = 800, games = 0 }
    output.recorded_games = 0
";

fn quick(seeds: u32, settings: &str) -> Sandbox {
    Sandbox::new(&format!("seeds = {seeds}\n{QUICK}{settings}"))
}

#[track_caller]
fn assert_warns(report: &Value, text: &str) {
    let tells = |warning: &Value| warning.text().contains(text);
    assert!(report["warnings"].list().iter().any(tells), "{report}");
}

/// What was trained, and what was concluded.
fn outcome(sandbox: &Sandbox, out: &str) -> Value {
    let status = sandbox.json(&format!("status {out}/checkpoints/trial"));
    let report = sandbox.json(&format!("report {out}/checkpoints/trial"));
    let runs = ["label", "seed", "status", "games", "score"].map(|name| status["runs"].each(name));
    json!([runs, report["comparisons"], report["warnings"]])
}

#[test]
fn until_stops_at_the_first_clear_look_and_reports_keep_its_correction() {
    let sandbox = quick(20, "sweep.learner.alpha = [0.003, 0.2]\nuntil.round = 4");
    let json = sandbox.json("run trial.toml");
    let (report, used) = (&json["report"], json["runs"].list().len() / 2);
    let test = &report["comparisons"][0]["test"];
    assert_eq!(used % 4, 0, "{json}");
    assert!(used < 20, "{json}");
    assert_eq!(test["conclusive"], true, "{json}");
    assert_eq!(report["warnings"], json!([]), "{json}");
    let correction = test["holm_p_value"].number() / test["p_value"].number();
    assert!((correction - 5.0).abs() < 0.003);
    assert_eq!(sandbox.json("report checkpoints/trial"), *report);
    assert_eq!(sandbox.json("run trial.toml --only 39")["runs"], json!([]));
    let status = sandbox.json("status checkpoints/trial");
    assert_eq!(status["planned"], 2 * used, "{status}");
    assert_eq!(status["finished"], 2 * used, "{status}");
    assert_eq!(status["later"], 0, "{status}");

    let json = sandbox.json("run trial.toml --set seeds=40");
    assert_eq!(json["report"]["looks"], 10);
    std::fs::remove_file(sandbox.path("checkpoints/trial/plan.json")).unwrap();
    assert!(sandbox.json("report checkpoints/trial")["looks"].as_u64() >= Some(5));
}

#[test]
fn until_stops_within_a_margin_or_else_at_its_cap() {
    let sandbox = quick(7, "sweep.learner.alpha = [0.2, 0.200001]\nuntil.round = 3");
    let open = sandbox.json("run trial.toml --out open");
    assert_eq!(open["runs"].list().len(), 14);
    assert_has(open["report"]["answer"].text(), "inconclusive");
    let settled = sandbox.json("run trial.toml --set until.margin=500");
    assert_eq!(settled["runs"].list().len(), 6);
    assert_has(settled["report"]["answer"].text(), "less than the margin");
}

#[test]
fn seeds_that_are_added_by_hand_are_another_look() {
    let sandbox = quick(2, "sweep.learner.alpha = [0.003, 0.2]");
    assert_eq!(sandbox.json("run trial.toml")["report"]["looks"], 1);
    let json = sandbox.json("run trial.toml --set evaluation.games=2");
    assert_eq!(json["report"]["warnings"], json!([]));
    for _ in 0..2 {
        let more = &sandbox.json("run trial.toml --set seeds=4")["report"];
        assert_warns(more, "Seeds were added after the first 2 had been compared");
        let test = &more["comparisons"][0]["test"];
        let correction = test["holm_p_value"].number() / test["p_value"].number();
        assert_eq!(more["looks"], 2);
        assert!((correction - 2.0).abs() < 1e-6, "{more}");
    }
    for (seeds, looks) in [
        ("[11,12,13,14]", 1),
        ("[11,12]", 1),
        ("[11,12,13]", 2),
        ("[11,12,13,14]", 1),
    ] {
        let json = sandbox.json(&format!("run trial.toml --set seeds={seeds}"));
        assert_eq!(json["report"]["looks"], looks, "{seeds}");
    }
    let played = sandbox.json("match checkpoints/trial/alpha=0.2 random --games 2");
    assert_eq!(played["pairs"].list().len(), 4, "the planned seeds alone");
}

#[test]
fn a_change_after_a_look_of_until_is_another_look_or_has_no_verdict() {
    let file = "seeds = 4\ngames = 20\nnetwork.hidden = 4\nevaluation = { every = 20, games = 10, diagnostic_games = 0 }\n\
                sweep.learner.lambda = [0, 0.5, 1]\nuntil.round = 2";
    for (change, looks) in [
        ("", 2),
        ("--set evaluation.opponents=[pubeval,random]", 2),
        ("--set games=40", 4),
        ("--set sweep.learner.lambda=[0,1]", 4),
        ("--set evaluation.games=20", 4),
        ("--set learner.alpha=0.2", 2),
    ] {
        let sandbox = Sandbox::new(file);
        let json = sandbox.json("run trial.toml");
        assert_eq!(json["runs"].list().len(), 12, "both looks are taken");
        let json = sandbox.json(&format!("run trial.toml {change}"));
        assert_eq!(json["report"]["looks"], looks, "{change}");
        let reported = sandbox.json("report checkpoints/trial");
        assert_eq!(reported["looks"], looks, "{change}");
    }
    // With a schedule, other `games` train afresh, but on the same seeds.
    let sandbox = Sandbox::new(&format!("{file}\nlearner.final_alpha = 0.01"));
    for (games, looks) in [(20, 2), (40, 4), (20, 4)] {
        let json = sandbox.json(&format!("run trial.toml --set games={games}"));
        assert_eq!(json["report"]["looks"], looks);
    }
    let all = sandbox.json("report checkpoints/trial --all");
    assert_eq!(all["configurations"].list().len(), 6, "{all}");
    sandbox.succeed("evaluate checkpoints/trial --opponent pubeval --games 30");
    let report = sandbox.json("report checkpoints/trial");
    assert_has(report["answer"].text(), "no verdict");
    assert!(report["comparisons"][0]["test"].is_null());
}

const HALVING: &str = "
    sweep.learner.lambda = [0.2, 0.6]
    sweep.learner.alpha = [0.003, 0.2, 3, 30]
    confirm = { tune = 'learner.alpha', seeds = [11, 12, 13, 14], rungs = [500, 600], keep = 0.5 }
    until = { round = 2, margin = 1000 }
";

#[test]
fn halving_drops_poor_settings_and_decides_alike_however_it_is_run() {
    let sandbox = quick(2, HALVING);
    let json = sandbox.json("run trial.toml --jobs 1 --out one");
    let runs = json["runs"].list().iter();
    let tuned = runs.filter(|run| run["stage"] == "tuning");
    let mut games: Vec<u64> = tuned.map(|run| run["games"].as_u64().unwrap()).collect();
    games.sort_unstable();
    assert_eq!(games, [[500; 4], [500; 4], [600; 4], [800; 4]].concat());
    let winners = &json["report"]["configurations"];
    assert_eq!(winners.each("label"), ["lambda=0.2", "lambda=0.6"]);
    for settings in winners.each("settings") {
        assert_eq!(settings["learner.alpha"], 0.2);
    }
    assert_eq!(sandbox.json("status one/checkpoints/trial")["dropped"], 12);

    sandbox.succeed("run trial.toml --jobs 3 --out three");
    sandbox.fail("run trial.toml --out tasks --only 16", 1, "until run 0");
    for index in 0..36 {
        sandbox.succeed(&format!("run trial.toml --out tasks --only {index}"));
    }
    sandbox.refuse("run trial.toml --only 36", "past the last run, 35");
    for index in 0..21 {
        sandbox.succeed(&format!("run trial.toml --out resumed --only {index}"));
    }
    sandbox.succeed("run trial.toml --out resumed");
    for out in ["three", "tasks", "resumed"] {
        assert_eq!(outcome(&sandbox, out), outcome(&sandbox, "one"), "{out}");
    }

    // A setting that passes its rungs is the run that it would have been without them.
    sandbox.succeed("run trial.toml --set confirm.rungs=[] --out full");
    let winner = "checkpoints/trial/tuning/alpha=0.2,lambda=0.2/seed-1";
    let weights = |out| sandbox.final_weights(&format!("{out}/{winner}"));
    assert!(weights("one") == weights("full"));
    sandbox.succeed("run trial.toml --set confirm.rungs=[] --out one");
    assert_eq!(outcome(&sandbox, "one"), outcome(&sandbox, "full"));
    let line = "run trial.toml --set learner.final_alpha=0";
    sandbox.refuse(line, "learner.average");
}

#[test]
fn claims_rest_on_the_fresh_seeds_of_the_present_winners() {
    let sandbox = quick(2, "sweep.learner.alpha = [0.003, 0.05]");
    sandbox.succeed("run trial.toml");
    let tune = "run trial.toml --set confirm.tune=learner.alpha --set confirm.seeds=[11,12,13]";
    let at_edge = &sandbox.json(tune)["report"];
    let runs = &at_edge["configurations"][0]["runs"];
    assert_eq!(runs.each("seed"), [11, 12, 13]);
    assert_eq!(at_edge["configurations"].list().len(), 1);
    assert_warns(at_edge, "at the edge");
    assert_has(sandbox.read("plots/trial/report.html"), "at the edge");
    assert_has(sandbox.succeed("report checkpoints/trial"), "edge");

    let wider = format!("{tune} --set sweep.learner.alpha=[0.003,0.05,0.2,30]");
    let extended = &sandbox.json(&wider)["report"];
    let settings = extended["configurations"].each("settings");
    assert!(settings.len() == 1 && settings[0]["learner.alpha"] == 0.2);
    assert_eq!(extended["warnings"], json!([]));
    // The beaten winner. The runs from before `[confirm]` have become its tuning runs.
    assert_eq!(extended["set_aside"][0]["runs"].each("seed"), [11, 12, 13]);
    assert_eq!(extended["set_aside"].list().len(), 1);
}

#[test]
fn a_task_reads_no_other_seed() {
    let sandbox = quick(
        2,
        "sweep.learner.alpha = [0.01, 0.2]\nconfirm = { tune = 'learner.alpha', seeds = [11, 12] }",
    );
    for index in 0..5 {
        sandbox.succeed(&format!("run trial.toml --only {index}"));
    }
    sandbox.write(
        "checkpoints/trial/tuning/alpha=0.01/seed-1/status.json",
        "unreadable",
    );
    let json = sandbox.json("run trial.toml --only 5");
    assert_eq!(json["runs"][0]["status"], "finished");
}

#[test]
fn a_task_does_not_trust_a_tuning_against_an_opponent_that_has_changed() {
    let sandbox = quick(
        1,
        "sweep.learner.alpha = [0.01, 0.2]\nconfirm = { tune = 'learner.alpha', seeds = [11] }",
    );
    let checkpoints = "other/checkpoints/trial/tuning/alpha=0.2/seed-1/checkpoints";
    sandbox.succeed("run trial.toml --out other --only 1");
    sandbox.copy(format!("{checkpoints}/0000000000.safetensors"), "rival");
    let run = "run trial.toml --set evaluation.opponents=[rival] --set evaluation.games=2";
    sandbox.succeed(run);
    sandbox.copy(format!("{checkpoints}/0000000800.safetensors"), "rival");
    sandbox.fail(&format!("{run} --only 2"), 1, "until run 0");
}

#[test]
fn status_follows_a_sweep_from_its_folder_alone() {
    let sandbox = quick(
        2,
        "sweep.learner.alpha = [0.2, 3e38]\nsweep.games = [800, 1e8]",
    );
    sandbox.succeed("run trial.toml --only 0");
    sandbox.fail("run trial.toml --only 2", 1, "finite");
    let long = sandbox.command("run trial.toml --only 1").spawn().unwrap();
    wait_until(|| sandbox.json("status checkpoints/trial")["running"] == 1);
    let status = sandbox.json("status checkpoints/trial");
    let text = sandbox.succeed("status checkpoints/trial");
    kill(long);
    assert_eq!(
        ["planned", "finished", "running", "failed", "waiting"].map(|name| &status[name]),
        [8, 1, 1, 1, 5]
    );
    assert!(status["seconds_left"].as_f64() > Some(1000.0), "{status}");
    assert!(status["runs"][0]["score"].is_f64(), "{status}");
    assert!(text.contains("left") && text.contains("Failed: "), "{text}");
    let status = sandbox.json("status checkpoints/trial");
    assert_eq!(status["running"], 0, "a killed run is not running");
    sandbox.refuse("status nowhere", "nowhere");
}

#[test]
fn configurations_play_each_other_seed_against_seed() {
    let sandbox = quick(4, "sweep.learner.alpha = [0.003, 0.2]");
    let report = &sandbox.json("run trial.toml --set evaluation.head_to_head=200")["report"];
    let direct = &report["head_to_head"][0];
    assert_eq!(direct["a"], "alpha=0.2", "{report}");
    assert!(direct["difference"].as_f64() > Some(0.5), "{report}");
    let text = sandbox.read("plots/trial/comparisons.csv");
    assert_has(&text, "\nhead_to_head,alpha=0.2,");

    let played =
        sandbox.json("match checkpoints/trial/alpha=0.2 checkpoints/trial/alpha=0.003 --games 200");
    assert_eq!(
        played["pairs"].each("seeds"),
        [1, 2, 3, 4].map(|seed| json!([seed, seed])).each_ref()
    );
    // Student's interval over the four pairs, whose quantile at three degrees of freedom is 3.182.
    let leads = played["pairs"].each("points_per_game");
    let leads: Vec<f64> = leads.into_iter().map(Value::number).collect();
    let mean = leads.iter().sum::<f64>() / 4.0;
    let error = (leads.iter().map(|lead| (lead - mean).powi(2)).sum::<f64>() / 12.0).sqrt();
    for low in [&played["points_ci95"][0], &direct["test"]["holm_ci95"][0]] {
        let miss = low.number() - (mean - 3.182 * error);
        assert!(miss.abs() < 1e-3, "{played} {direct}");
    }
    let played = sandbox.json("match checkpoints/trial/alpha=0.2 random --games 2");
    assert_eq!(played["pairs"].list().len(), 4);
}
