//! After an edit to the file or to the code, the same command gives the answer that a fresh folder
//! gives.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::sandbox::{RUN, Sandbox, TINY, expect};

/// `odd_lab`'s own parts beside built-in ones.
const RACE: &str = "
    game = 'race'
    games = 40
    seeds = 2
    network.hidden = 4
    evaluation = { every = 20, games = 20, opponents = ['greedy'], diagnostic_games = 0 }
    sweep.learner.method = ['traces', 'momentum']
    sweep.network.model = ['mlp', 'odd']
";
const ODD_RUN: &str = "checkpoints/trial/model=odd,method=momentum/seed-1";

fn lab() -> Sandbox {
    Sandbox::new(RACE).of_lab("odd_lab")
}

/// The JSON and the messages of a command that succeeds, with one of `odd_lab`'s edits or with
/// none.
#[track_caller]
fn with(sandbox: &Sandbox, edit: &str, line: &str) -> (Value, String) {
    let output = expect(
        sandbox
            .command(&format!("{line} --json"))
            .env("FAULT", edit)
            .output()
            .unwrap(),
        0,
        "",
    );
    let said = String::from_utf8(output.stderr)
        .unwrap()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    (serde_json::from_slice(&output.stdout).unwrap(), said)
}

fn each(list: &Value, name: &str) -> Vec<Value> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|entry| entry[name].clone())
        .collect()
}

/// All of a report that no clock has a part in.
fn conclusion(report: &Value) -> Value {
    let configurations =
        ["label", "mean", "ci95"].map(|name| each(&report["configurations"], name));
    json!([
        report["metric"],
        configurations,
        report["comparisons"],
        report["looks"],
        report["warnings"]
    ])
}

/// How many of the runs are the very ones of an earlier command. No two trainings take the same
/// time.
fn kept(before: &Value, after: &Value) -> usize {
    let times = each(&before["runs"], "train_seconds");
    each(&after["runs"], "train_seconds")
        .iter()
        .filter(|time| times.contains(time))
        .count()
}

#[test]
fn each_part_can_be_edited_and_only_the_runs_that_use_it_train_again() {
    let lab = lab();
    let (first, _) = with(&lab, "", "run trial.toml");
    for (edit, part, untouched) in [
        ("rule-edit", "the rule `momentum` has changed", 4),
        ("rule-late", "the rule `momentum` has changed", 4),
        ("rule-clip", "the rule `momentum` has changed", 4),
        ("rule-other-log", "the rule `momentum` has changed", 4),
        ("model-edit", "the model `odd` has changed", 4),
        ("model-start", "the model `odd` has changed", 4),
        ("encoder-edit", "the encoder `stones` has changed", 0),
        ("game-edit", "the game `race` has changed", 0),
        ("opponent-edit", "`greedy` has changed", 8),
    ] {
        let (edited, said) = with(&lab, edit, "run trial.toml");
        let (fresh, _) = with(&lab, edit, &format!("run trial.toml --out {edit}"));
        assert!(
            said.contains(part) && kept(&first, &edited) == untouched,
            "{edit}: {said}"
        );
        assert_eq!(
            conclusion(&edited["report"]),
            conclusion(&fresh["report"]),
            "{edit}"
        );
        assert_eq!(
            lab.metrics(ODD_RUN),
            lab.metrics(&format!("{edit}/{ODD_RUN}")),
            "{edit}"
        );
        assert!(
            lab.final_weights(ODD_RUN) == lab.final_weights(&format!("{edit}/{ODD_RUN}")),
            "{edit}"
        );

        let (undone, _) = with(&lab, "", "run trial.toml");
        assert_eq!(kept(&first, &undone), 8, "{edit}");
        assert_eq!(
            conclusion(&undone["report"]),
            conclusion(&first["report"]),
            "{edit}"
        );
    }
}

#[test]
fn a_rebuild_that_changes_no_behaviour_trains_nothing() {
    let lab = lab();
    let (first, _) = with(&lab, "", "run trial.toml");
    for (edit, options) in [
        ("rule-rounding", ""),
        ("rule-idle-clip", ""),
        ("rule-quiet", ""),
        ("metric-absent", ""),
        ("game-words", ""),
        ("", "--device ndarray"),
    ] {
        let (again, said) = with(&lab, edit, &format!("run trial.toml {options}"));
        assert!(
            kept(&first, &again) == 8 && !said.contains("changed"),
            "{edit}: {said}"
        );
    }
    assert!(!lab.path("checkpoints/trial/set-aside").exists());
}

#[test]
fn more_seeds_more_games_and_tasks_never_mix_two_codes() {
    for more in ["--set seeds=3", "--set games=60"] {
        let lab = lab();
        with(&lab, "", "run trial.toml --set learner.method=momentum");
        let line = format!("run trial.toml --set learner.method=momentum {more}");
        let (fresh, _) = with(&lab, "rule-late", &format!("{line} --out fresh"));
        for index in (0..fresh["runs"].as_array().unwrap().len()).rev() {
            with(&lab, "rule-late", &format!("{line} --only {index}"));
        }
        let (report, _) = with(&lab, "rule-late", "report checkpoints/trial");
        assert_eq!(conclusion(&report), conclusion(&fresh["report"]), "{more}");
    }
}

#[test]
fn looks_at_the_old_codes_runs_count_only_for_those() {
    let lab = lab();
    let looks = |edit, seeds: u32| {
        with(
            &lab,
            edit,
            &format!("run trial.toml --set network.model=mlp --set seeds={seeds}"),
        )
        .0["report"]["looks"]
            .take()
    };
    assert_eq!(
        [
            looks("", 2),
            looks("", 3),
            looks("rule-edit", 3),
            looks("", 3)
        ],
        [1, 2, 1, 2]
    );
}

#[test]
fn a_report_gives_no_verdict_on_earlier_code_and_never_pools_it() {
    let lab = lab();
    let line = "run trial.toml --set network.model=mlp";
    with(&lab, "", line);
    let (listed, said) = with(&lab, "rule-edit", &format!("{line} --dry-run"));
    assert_eq!(
        each(&listed["runs"], "status"),
        ["finished", "new", "finished", "new"]
    );
    assert!(
        said.contains("the rule `momentum`") && !lab.path("checkpoints/trial/set-aside").exists()
    );
    let (stale, _) = with(&lab, "rule-edit", "report checkpoints/trial");
    assert!(
        stale["answer"]
            .as_str()
            .unwrap()
            .contains("no verdict, since the rule `momentum` has changed"),
        "{stale}"
    );

    with(&lab, "rule-edit", line);
    let page = lab.read("plots/trial/report.html");
    let (all, _) = with(&lab, "rule-edit", "report checkpoints/trial --all");
    let mut labels = each(&all["configurations"], "label");
    labels.sort_by_key(Value::to_string);
    assert_eq!(
        labels,
        [
            "code=current, method=momentum",
            "code=set-aside/1, method=momentum",
            "method=traces"
        ]
    );
    assert!(
        lab.read("plots/trial/report.html") == page
            && lab.path("plots/trial/all/report.html").exists()
    );
}

#[test]
fn a_checkpoint_is_refused_by_a_program_whose_parts_differ() {
    let lab = lab();
    with(&lab, "", "run trial.toml --only 3");
    let before = lab.files(ODD_RUN);
    for (edit, part) in [
        ("encoder-edit", "encoder `stones`"),
        ("game-edit", "game `race`"),
        ("model-edit", "model `odd`"),
    ] {
        let cause = format!("saved before the {part} was changed");
        lab.faulty(edit, &format!("match {ODD_RUN} random"), 2, &cause);
        lab.faulty(
            edit,
            &format!("evaluate {ODD_RUN} --opponent random"),
            1,
            &cause,
        );
        lab.faulty(
            edit,
            &format!("run trial.toml --set name=child --set start_from={ODD_RUN}"),
            2,
            &cause,
        );
    }
    assert!(lab.files(ODD_RUN) == before);
    for harmless in ["rule-edit", "model-start"] {
        with(&lab, harmless, &format!("match {ODD_RUN} random"));
    }
}

#[test]
fn a_setting_that_a_labs_model_ignores_gets_no_verdict() {
    let line = "run trial.toml --set network.model=odd --set learner.method=traces --set sweep.network.hidden=[3,5]";
    let report = lab().json(line)["report"].take();
    assert!(
        report["answer"].as_str().unwrap().contains("had no effect"),
        "{report}"
    );
}

#[test]
fn an_edited_metric_is_measured_again() {
    let lab = lab();
    let (first, _) = with(&lab, "", "run trial.toml --metric age");
    let (stale, _) = with(&lab, "metric-edit", "report checkpoints/trial --metric age");
    assert!(stale["configurations"][0]["mean"].is_null(), "{stale}");
    let (edited, said) = with(&lab, "metric-edit", "run trial.toml --metric age");
    assert!(
        said.contains("`age` has changed") && kept(&first, &edited) == 8,
        "{said}"
    );
    // The means of 20 and 40, and of twice those.
    assert_eq!(
        [&first, &edited].map(|run| &run["report"]["configurations"][0]["mean"]),
        [30.0, 60.0]
    );
}

/// Hides the fingerprints in every file below a folder, as if an earlier release had written them.
fn remove_fingerprints(folder: &Path) {
    for path in fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if path.is_dir() {
            remove_fingerprints(&path);
            continue;
        }
        let mut bytes = fs::read(&path).unwrap();
        for field in ["fingerprints", "behaviour", "lesson"] {
            if let Some(at) = bytes
                .windows(field.len())
                .position(|window| window == field.as_bytes())
            {
                bytes[at] = b'_';
            }
        }
        fs::write(path, bytes).unwrap();
    }
}

#[test]
fn a_labs_files_without_fingerprints_need_trust_once() {
    let lab = lab();
    let (first, _) = with(&lab, "", "run trial.toml");
    remove_fingerprints(&lab.path("checkpoints"));
    assert_eq!(
        conclusion(&lab.json("report checkpoints/trial")),
        conclusion(&first["report"])
    );
    lab.fail("run trial.toml", 2, "--trust");
    lab.fail(&format!("match {ODD_RUN} random"), 2, "--trust");
    lab.fail(
        &format!("match {ODD_RUN} random --trust"),
        0,
        "fingerprints: 1.",
    );
    lab.succeed(&format!("match {ODD_RUN} random"));

    let (trusted, said) = with(&lab, "", "run trial.toml --trust");
    assert!(
        kept(&first, &trusted) == 8 && said.contains("stamped"),
        "{said}"
    );
    assert_eq!(kept(&first, &with(&lab, "", "run trial.toml").0), 8);
    assert_eq!(
        kept(&first, &with(&lab, "rule-late", "run trial.toml").0),
        4
    );
}

#[test]
fn the_answer_is_about_the_file_whatever_was_run_before() {
    let sandbox = Sandbox::new(&format!(
        "{TINY}seeds = 3\nsweep.learner.lambda = [0.2, 0.8]"
    ));
    let first = sandbox.json("run trial.toml");
    for (number, (change, found, set_aside)) in [
        ("--set sweep.learner.alpha=[0.1,0.4]", 6, 0),
        ("--set sweep.learner.lambda=[0.8,0.5]", 3, 9),
        ("--set network.hidden=5", 0, 15),
        ("--set games=30", 0, 21),
        ("--set seeds=2 --set evaluation.opponents=[random]", 4, 23),
        ("--set learner.lambda=0.2", 3, 24),
    ]
    .into_iter()
    .enumerate()
    {
        let changed = sandbox.json(&format!("run trial.toml {change}"));
        let fresh = sandbox.json(&format!("run trial.toml {change} --out {number}"));
        assert_eq!(
            conclusion(&changed["report"]),
            conclusion(&fresh["report"]),
            "{change}"
        );
        assert_eq!(
            sandbox.json("report checkpoints/trial"),
            changed["report"],
            "{change}"
        );
        assert_eq!(
            sandbox.json("status checkpoints/trial")["planned"],
            fresh["runs"].as_array().unwrap().len()
        );
        // Every run that was ever trained is either planned or set aside.
        let others = each(&changed["report"]["set_aside"], "runs");
        let others: usize = others
            .iter()
            .map(|runs| runs.as_array().unwrap().len())
            .sum();
        assert_eq!(
            [kept(&first, &changed), others],
            [found, set_aside],
            "{change}"
        );
    }
    let again = sandbox.json("run trial.toml");
    assert!(
        kept(&first, &again) == 6 && conclusion(&again["report"]) == conclusion(&first["report"])
    );
}

#[test]
fn a_report_on_some_configurations_leaves_the_experiments_own_alone() {
    let sandbox = Sandbox::new(&format!(
        "{TINY}seeds = 2\nsweep.learner.lambda = [0.2, 0.5, 0.8]"
    ));
    sandbox.succeed("run trial.toml");
    let before = sandbox.files("plots/trial");
    let some = sandbox.json("report checkpoints/trial/lambda=0.2 checkpoints/trial/lambda=0.8");
    crate::sandbox::copy(
        &sandbox.path("checkpoints/trial/lambda=0.5"),
        &sandbox.path("copy"),
    );
    sandbox.succeed("report copy");
    assert!(
        each(&some["configurations"], "label").len() == 2 && sandbox.files("plots/trial") == before
    );
}

#[test]
fn children_keep_the_weights_that_they_started_from() {
    for parent in ["checkpoints/trial/default", RUN] {
        let sandbox = Sandbox::new(&format!("{TINY}seeds = 2\noutput.keep_checkpoints = 1"));
        sandbox.succeed("run trial.toml");
        let child = format!("run trial.toml --set start_from={parent} --set name=");
        sandbox.succeed(&format!("{child}unbroken"));
        sandbox.succeed(&format!("{child}child --set games=30 --only 0"));
        sandbox.succeed("run trial.toml --set games=120");
        for _ in 0..2 {
            assert!(
                sandbox.json(&format!("{child}child"))["report"]["warnings"]
                    .to_string()
                    .contains("after 60 games")
            );
        }
        for seed in ["default/seed-1", "default/seed-2"] {
            let [child, unbroken] = ["child", "unbroken"]
                .map(|name| sandbox.final_weights(&format!("checkpoints/{name}/{seed}")));
            assert!(child == unbroken, "{parent} {seed}");
        }
        let [again, fresh] = ["unbroken", "fresh"].map(|name| {
            sandbox.succeed(&format!("{child}{name}"));
            sandbox.final_weights(&format!("checkpoints/{name}/default/seed-1"))
        });
        assert!(again == fresh, "a finished child starts from the new end");
    }
}

#[test]
fn a_diverged_run_is_no_player_and_an_unfinished_one_is_no_parent() {
    let sandbox = Sandbox::new(&format!("{TINY}learner.loss = 'cross-entropy'"));
    sandbox.fail(
        "run trial.toml --set learner.alpha=3e38 --only 0",
        1,
        "finite",
    );
    let child = |parent: &str| format!("run trial.toml --set name=child --set start_from={parent}");
    let as_opponent = format!("run trial.toml --set name=other --set evaluation.opponents=[{RUN}]");
    for line in [
        format!("match {RUN} random"),
        child(RUN),
        child("checkpoints/trial/default"),
        as_opponent,
    ] {
        sandbox.fail(&line, 2, "this run diverged");
    }
    assert!(
        sandbox.json(&format!("evaluate {RUN} --opponent random"))["runs"][0]["score"].is_null()
    );

    sandbox.succeed("run trial.toml --only 0");
    let status = format!("{RUN}/status.json");
    fs::write(
        sandbox.path(&status),
        sandbox
            .read(&status)
            .replace("\"finished\"", "\"unfinished\""),
    )
    .unwrap();
    sandbox.fail(&child(RUN), 2, "this run is unfinished");
    sandbox.fail(
        &format!("hint 4HPwATDgc/ABMA 31 --player {RUN}"),
        0,
        "unfinished",
    );
    assert!(
        sandbox.json(&format!("match {RUN}@1 random --games 2"))["warnings"]
            .to_string()
            .contains("unfinished")
    );
}

#[test]
fn a_kill_leaves_no_run_waiting_and_no_litter() {
    let sandbox = Sandbox::new(&format!(
        "{TINY}sweep.learner.alpha = [0.1, 0.3]\nconfirm = {{ tune = 'learner.alpha', seeds = [9], rungs = [30], keep = 0.5 }}"
    ));
    let runs = sandbox.json("run trial.toml")["runs"].take();
    let dropped = runs
        .as_array()
        .unwrap()
        .iter()
        .find(|run| run["status"] == "paused")
        .unwrap()["dir"]
        .as_str()
        .unwrap();
    let status = format!("{dropped}/status.json");
    fs::write(
        sandbox.path(&status),
        sandbox
            .read(&status)
            .replace("\"paused\"", "\"unfinished\""),
    )
    .unwrap();
    let litter = [
        format!("{dropped}/.status.json.a1B2c3"),
        "checkpoints/trial/.plan.json.a1B2c3".into(),
        "plots/trial/.report.html.a1B2c3".into(),
    ];
    for path in &litter {
        fs::write(sandbox.path(path), "half").unwrap();
    }
    assert_eq!(sandbox.json("status checkpoints/trial")["waiting"], 0);
    assert_eq!(
        each(&sandbox.json("run trial.toml")["runs"], "status"),
        each(&runs, "status")
    );
    assert!(litter.iter().all(|path| !sandbox.path(path).exists()));
}
