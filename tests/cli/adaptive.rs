//! Experiments that decide on the way: tuning, successive halving and rounds of seeds.

use serde_json::{Value, json};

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

fn each<'a>(list: &'a Value, name: &str) -> Vec<&'a Value> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|entry| &entry[name])
        .collect()
}

#[track_caller]
fn assert_warns(report: &Value, text: &str) {
    assert!(
        report["warnings"]
            .as_array()
            .unwrap()
            .iter()
            .any(|warning| warning.as_str().unwrap().contains(text)),
        "{report}"
    );
}

/// What was trained, and what was concluded.
fn outcome(sandbox: &Sandbox, out: &str) -> Value {
    let status = sandbox.json(&format!("status {out}/checkpoints/trial"));
    let report = sandbox.json(&format!("report {out}/checkpoints/trial"));
    let runs =
        ["label", "seed", "status", "games", "score"].map(|name| each(&status["runs"], name));
    json!([runs, report["comparisons"], report["warnings"]])
}

#[test]
fn until_stops_at_the_first_clear_look_and_reports_keep_its_correction() {
    let sandbox = Sandbox::new(&format!(
        "seeds = 20\n{QUICK}sweep.learner.alpha = [0.003, 0.2]\nuntil.round = 4"
    ));
    let json = sandbox.json("run trial.toml");
    let (report, used) = (&json["report"], json["runs"].as_array().unwrap().len() / 2);
    let test = &report["comparisons"][0]["test"];
    assert!(
        used % 4 == 0 && used < 20 && test["conclusive"] == true && report["warnings"] == json!([]),
        "{json}"
    );
    assert!(
        (test["holm_p_value"].as_f64().unwrap() / test["p_value"].as_f64().unwrap() - 5.0).abs()
            < 0.003
    );
    assert_eq!(sandbox.json("report checkpoints/trial"), *report);
    assert_eq!(sandbox.json("run trial.toml --only 39")["runs"], json!([]));
    let status = sandbox.json("status checkpoints/trial");
    assert!(
        status["planned"] == 2 * used && status["finished"] == 2 * used && status["later"] == 0,
        "{status}"
    );

    assert_eq!(
        sandbox.json("run trial.toml --set seeds=40")["report"]["looks"],
        10
    );
    std::fs::remove_file(sandbox.path("checkpoints/trial/plan.json")).unwrap();
    assert!(sandbox.json("report checkpoints/trial")["looks"].as_u64() >= Some(5));
}

#[test]
fn until_stops_within_a_margin_or_else_at_its_cap() {
    let sandbox = Sandbox::new(&format!(
        "seeds = 7\n{QUICK}sweep.learner.alpha = [0.2, 0.200001]\nuntil.round = 3"
    ));
    let open = sandbox.json("run trial.toml --out open");
    assert!(
        open["runs"].as_array().unwrap().len() == 14
            && open["report"]["answer"]
                .as_str()
                .unwrap()
                .contains("inconclusive")
    );
    let settled = sandbox.json("run trial.toml --set until.margin=500");
    assert_eq!(settled["runs"].as_array().unwrap().len(), 6);
    assert!(
        settled["report"]["answer"]
            .as_str()
            .unwrap()
            .contains("less than the margin"),
        "{settled}"
    );
}

#[test]
fn seeds_that_are_added_by_hand_are_another_look() {
    let sandbox = Sandbox::new(&format!(
        "seeds = 2\n{QUICK}sweep.learner.alpha = [0.003, 0.2]"
    ));
    assert_eq!(sandbox.json("run trial.toml")["report"]["looks"], 1);
    assert_eq!(
        sandbox.json("run trial.toml --set evaluation.games=2")["report"]["warnings"],
        json!([])
    );
    for _ in 0..2 {
        let more = &sandbox.json("run trial.toml --set seeds=4")["report"];
        assert_warns(more, "Seeds were added after the first 2 had been compared");
        let [corrected, plain] = ["holm_p_value", "p_value"]
            .map(|name| more["comparisons"][0]["test"][name].as_f64().unwrap());
        assert!(
            more["looks"] == 2 && (corrected / plain - 2.0).abs() < 1e-6,
            "{more}"
        );
    }
    for (seeds, looks) in [
        ("[11,12,13,14]", 1),
        ("[11,12]", 1),
        ("[11,12,13]", 2),
        ("[11,12,13,14]", 1),
    ] {
        assert_eq!(
            sandbox.json(&format!("run trial.toml --set seeds={seeds}"))["report"]["looks"],
            looks,
            "{seeds}"
        );
    }
    let played = sandbox.json("match checkpoints/trial/alpha=0.2 random --games 2");
    assert_eq!(
        played["pairs"].as_array().unwrap().len(),
        4,
        "the planned seeds alone"
    );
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
        assert_eq!(
            sandbox.json("run trial.toml")["runs"]
                .as_array()
                .unwrap()
                .len(),
            12,
            "both looks are taken"
        );
        assert_eq!(
            sandbox.json(&format!("run trial.toml {change}"))["report"]["looks"],
            looks,
            "{change}"
        );
        assert_eq!(
            sandbox.json("report checkpoints/trial")["looks"],
            looks,
            "{change}"
        );
    }
    // With a schedule, other `games` train afresh, but on the same seeds.
    let sandbox = Sandbox::new(&format!("{file}\nlearner.final_alpha = 0.01"));
    for (games, looks) in [(20, 2), (40, 4), (20, 4)] {
        assert_eq!(
            sandbox.json(&format!("run trial.toml --set games={games}"))["report"]["looks"],
            looks
        );
    }
    let all = sandbox.json("report checkpoints/trial --all");
    assert_eq!(all["configurations"].as_array().unwrap().len(), 6, "{all}");
    sandbox.succeed("evaluate checkpoints/trial --opponent pubeval --games 30");
    let report = sandbox.json("report checkpoints/trial");
    assert!(
        report["answer"].as_str().unwrap().contains("no verdict")
            && report["comparisons"][0]["test"].is_null()
    );
}

const HALVING: &str = "
    sweep.learner.lambda = [0.2, 0.6]
    sweep.learner.alpha = [0.003, 0.2, 3, 30]
    confirm = { tune = 'learner.alpha', seeds = [11, 12, 13, 14], rungs = [500, 600], keep = 0.5 }
    until = { round = 2, margin = 1000 }
";

#[test]
fn halving_drops_poor_settings_and_decides_alike_however_it_is_run() {
    let sandbox = Sandbox::new(&format!("seeds = 2\n{QUICK}{HALVING}"));
    let json = sandbox.json("run trial.toml --jobs 1 --out one");
    let tuned = json["runs"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|run| run["stage"] == "tuning");
    let mut games: Vec<u64> = tuned.map(|run| run["games"].as_u64().unwrap()).collect();
    games.sort_unstable();
    assert_eq!(games, [[500; 4], [500; 4], [600; 4], [800; 4]].concat());
    assert_eq!(
        each(&json["report"]["configurations"], "label"),
        ["lambda=0.2", "lambda=0.6"]
    );
    assert!(
        each(&json["report"]["configurations"], "settings")
            .iter()
            .all(|settings| settings["learner.alpha"] == 0.2)
    );
    assert_eq!(sandbox.json("status one/checkpoints/trial")["dropped"], 12);

    sandbox.succeed("run trial.toml --jobs 3 --out three");
    sandbox.fail("run trial.toml --out tasks --only 16", 1, "until run 0");
    for index in 0..36 {
        sandbox.succeed(&format!("run trial.toml --out tasks --only {index}"));
    }
    sandbox.fail("run trial.toml --only 36", 2, "past the last run, 35");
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
    assert!(
        sandbox.final_weights(&format!("one/{winner}"))
            == sandbox.final_weights(&format!("full/{winner}"))
    );
    sandbox.succeed("run trial.toml --set confirm.rungs=[] --out one");
    assert_eq!(outcome(&sandbox, "one"), outcome(&sandbox, "full"));
    sandbox.fail(
        "run trial.toml --set learner.final_alpha=0",
        2,
        "learner.average",
    );
}

#[test]
fn claims_rest_on_the_fresh_seeds_of_the_present_winners() {
    let sandbox = Sandbox::new(&format!(
        "seeds = 2\n{QUICK}sweep.learner.alpha = [0.003, 0.05]"
    ));
    sandbox.succeed("run trial.toml");
    let tune = "run trial.toml --set confirm.tune=learner.alpha --set confirm.seeds=[11,12,13]";
    let at_edge = &sandbox.json(tune)["report"];
    assert_eq!(
        each(&at_edge["configurations"][0]["runs"], "seed"),
        [11, 12, 13]
    );
    assert_eq!(at_edge["configurations"].as_array().unwrap().len(), 1);
    assert_warns(at_edge, "at the edge");
    assert!(
        sandbox
            .read("plots/trial/report.html")
            .contains("at the edge")
            && sandbox.succeed("report checkpoints/trial").contains("edge")
    );

    let extended = &sandbox.json(&format!(
        "{tune} --set sweep.learner.alpha=[0.003,0.05,0.2,30]"
    ))["report"];
    assert_eq!(
        each(&extended["configurations"], "settings")
            .iter()
            .map(|own| &own["learner.alpha"])
            .collect::<Vec<_>>(),
        [0.2]
    );
    assert_eq!(extended["warnings"], json!([]));
    // The beaten winner. The runs from before `[confirm]` have become its tuning runs.
    assert_eq!(
        each(&extended["set_aside"][0]["runs"], "seed"),
        [11, 12, 13]
    );
    assert_eq!(extended["set_aside"].as_array().unwrap().len(), 1);
}

#[test]
fn a_task_reads_no_other_seed() {
    let sandbox = Sandbox::new(&format!(
        "seeds = 2\n{QUICK}sweep.learner.alpha = [0.01, 0.2]\nconfirm = {{ tune = 'learner.alpha', seeds = [11, 12] }}"
    ));
    for index in 0..5 {
        sandbox.succeed(&format!("run trial.toml --only {index}"));
    }
    std::fs::write(
        sandbox.path("checkpoints/trial/tuning/alpha=0.01/seed-1/status.json"),
        "unreadable",
    )
    .unwrap();
    assert_eq!(
        sandbox.json("run trial.toml --only 5")["runs"][0]["status"],
        "finished"
    );
}

#[test]
fn status_follows_a_sweep_from_its_folder_alone() {
    let sandbox = Sandbox::new(&format!(
        "seeds = 2\n{QUICK}sweep.learner.alpha = [0.2, 3e38]\nsweep.games = [800, 1e8]"
    ));
    sandbox.succeed("run trial.toml --only 0");
    sandbox.fail("run trial.toml --only 2", 1, "finite");
    let mut long = sandbox.command("run trial.toml --only 1").spawn().unwrap();
    crate::sandbox::wait_until(|| sandbox.json("status checkpoints/trial")["running"] == 1);
    let (status, text) = (
        sandbox.json("status checkpoints/trial"),
        sandbox.succeed("status checkpoints/trial"),
    );
    long.kill().and_then(|()| long.wait()).unwrap();
    assert_eq!(
        ["planned", "finished", "running", "failed", "waiting"].map(|name| &status[name]),
        [8, 1, 1, 1, 5]
    );
    assert!(
        status["seconds_left"].as_f64() > Some(1000.0) && status["runs"][0]["score"].is_f64(),
        "{status}"
    );
    assert!(text.contains("left") && text.contains("Failed: "), "{text}");
    assert_eq!(
        sandbox.json("status checkpoints/trial")["running"],
        0,
        "a killed run is not running"
    );
    sandbox.fail("status nowhere", 2, "nowhere");
}

#[test]
fn configurations_play_each_other_seed_against_seed() {
    let sandbox = Sandbox::new(&format!(
        "seeds = 4\n{QUICK}sweep.learner.alpha = [0.003, 0.2]"
    ));
    let report = &sandbox.json("run trial.toml --set evaluation.head_to_head=200")["report"];
    let direct = &report["head_to_head"][0];
    assert!(
        direct["a"] == "alpha=0.2" && direct["difference"].as_f64() > Some(0.5),
        "{report}"
    );
    assert!(
        sandbox
            .read("plots/trial/comparisons.csv")
            .contains("\nhead_to_head,alpha=0.2,")
    );

    let played =
        sandbox.json("match checkpoints/trial/alpha=0.2 checkpoints/trial/alpha=0.003 --games 200");
    assert_eq!(
        each(&played["pairs"], "seeds"),
        [1, 2, 3, 4].map(|seed| json!([seed, seed])).each_ref()
    );
    // Student's interval over the four pairs, whose quantile at three degrees of freedom is 3.182.
    let leads: Vec<f64> = each(&played["pairs"], "points_per_game")
        .iter()
        .map(|lead| lead.as_f64().unwrap())
        .collect();
    let mean = leads.iter().sum::<f64>() / 4.0;
    let error = (leads.iter().map(|lead| (lead - mean).powi(2)).sum::<f64>() / 12.0).sqrt();
    for low in [&played["points_ci95"][0], &direct["test"]["holm_ci95"][0]] {
        assert!(
            (low.as_f64().unwrap() - (mean - 3.182 * error)).abs() < 1e-3,
            "{played} {direct}"
        );
    }
    assert_eq!(
        sandbox.json("match checkpoints/trial/alpha=0.2 random --games 2")["pairs"]
            .as_array()
            .unwrap()
            .len(),
        4
    );
}
