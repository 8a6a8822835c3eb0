//! After an edit to the file or to the code, the same command gives the answer that a fresh folder
//! gives.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::json::{Json, parse};
use crate::process::{Run, assert_has};
use crate::sandbox::{RUN, Sandbox};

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
    let mut command = sandbox.command(&format!("{line} --json"));
    let printed = command.env("FAULT", edit).ends(0, "");
    let words: Vec<&str> = printed.stderr.split_whitespace().collect();
    (parse(&printed.stdout), words.join(" "))
}

/// All of a report that no clock affects.
fn conclusion(report: &Value) -> Value {
    let configurations = ["label", "mean", "ci95"].map(|name| report["configurations"].each(name));
    json!([
        report["metric"],
        configurations,
        report["comparisons"],
        report["looks"],
        report["warnings"]
    ])
}

#[track_caller]
fn assert_same_answer(run: &Value, other: &Value, case: &str) {
    let (report, other) = (&run["report"], &other["report"]);
    assert_eq!(conclusion(report), conclusion(other), "{case}");
}

/// How many of the runs are the very ones of an earlier command. No two trainings take the same
/// time.
fn kept(before: &Value, after: &Value) -> usize {
    let times = before["runs"].each("train_seconds");
    let later = after["runs"].each("train_seconds");
    later.iter().filter(|time| times.contains(time)).count()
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
        assert_same_answer(&edited, &fresh, edit);
        let fresh_run = format!("{edit}/{ODD_RUN}");
        assert_eq!(lab.metrics(ODD_RUN), lab.metrics(&fresh_run), "{edit}");
        let weights = lab.final_weights(ODD_RUN);
        assert!(weights == lab.final_weights(&fresh_run), "{edit}");

        let (undone, _) = with(&lab, "", "run trial.toml");
        assert_eq!(kept(&first, &undone), 8, "{edit}");
        assert_same_answer(&undone, &first, edit);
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
    assert!(!lab.has("checkpoints/trial/set-aside"));
}

#[test]
fn more_seeds_more_games_and_tasks_never_mix_two_codes() {
    for more in ["--set seeds=3", "--set games=60"] {
        let lab = lab();
        with(&lab, "", "run trial.toml --set learner.method=momentum");
        let line = format!("run trial.toml --set learner.method=momentum {more}");
        let (fresh, _) = with(&lab, "rule-late", &format!("{line} --out fresh"));
        for index in (0..fresh["runs"].list().len()).rev() {
            with(&lab, "rule-late", &format!("{line} --only {index}"));
        }
        let (report, _) = with(&lab, "rule-late", "report checkpoints/trial");
        assert_eq!(conclusion(&report), conclusion(&fresh["report"]), "{more}");
    }
}

#[test]
fn looks_at_the_old_codes_runs_count_only_for_those() {
    let lab = lab();
    for (edit, seeds, looks) in [("", 2, 1), ("", 3, 2), ("rule-edit", 3, 1), ("", 3, 2)] {
        let line = format!("run trial.toml --set network.model=mlp --set seeds={seeds}");
        assert_eq!(with(&lab, edit, &line).0["report"]["looks"], looks);
    }
}

#[test]
fn a_report_gives_no_verdict_on_earlier_code_and_never_pools_it() {
    let lab = lab();
    let line = "run trial.toml --set network.model=mlp";
    with(&lab, "", line);
    let (listed, said) = with(&lab, "rule-edit", &format!("{line} --dry-run"));
    assert_eq!(
        listed["runs"].each("status"),
        ["finished", "new", "finished", "new"]
    );
    assert_has(&said, "the rule `momentum`");
    assert!(!lab.has("checkpoints/trial/set-aside"));
    let (stale, _) = with(&lab, "rule-edit", "report checkpoints/trial");
    assert_has(
        stale["answer"].text(),
        "no verdict, since the rule `momentum` has changed",
    );

    with(&lab, "rule-edit", line);
    let page = lab.read("plots/trial/report.html");
    let (all, _) = with(&lab, "rule-edit", "report checkpoints/trial --all");
    let mut labels = all["configurations"].each("label");
    labels.sort_by_key(|label| label.to_string());
    assert_eq!(
        labels,
        [
            "code=current, method=momentum",
            "code=set-aside/1, method=momentum",
            "method=traces"
        ]
    );
    assert!(lab.read("plots/trial/report.html") == page);
    assert!(lab.has("plots/trial/all/report.html"));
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
        let child = format!("run trial.toml --set name=child --set start_from={ODD_RUN}");
        let evaluate = format!("evaluate {ODD_RUN} --opponent random");
        lab.faulty(edit, &format!("match {ODD_RUN} random"), 2, &cause);
        lab.faulty(edit, &evaluate, 1, &cause);
        lab.faulty(edit, &child, 2, &cause);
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
    assert_has(report["answer"].text(), "had no effect");
}

#[test]
fn an_edited_metric_is_measured_again() {
    let lab = lab();
    let (first, _) = with(&lab, "", "run trial.toml --metric age");
    let (stale, _) = with(&lab, "metric-edit", "report checkpoints/trial --metric age");
    assert!(stale["configurations"][0]["mean"].is_null(), "{stale}");
    let (edited, said) = with(&lab, "metric-edit", "run trial.toml --metric age");
    assert_has(&said, "`age` has changed");
    assert_eq!(kept(&first, &edited), 8, "{said}");
    // The means of 20 and 40, and of twice those.
    assert_eq!(
        [&first, &edited].map(|run| &run["report"]["configurations"][0]["mean"]),
        [30.0, 60.0]
    );
}

/// Hides the fingerprints in every file below a folder, as if an earlier release had written them.
fn remove_fingerprints(folder: &Path) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            remove_fingerprints(&path);
            continue;
        }
        let mut bytes = fs::read(&path).unwrap();
        for field in ["fingerprints", "behaviour", "lesson"] {
            let mut windows = bytes.windows(field.len());
            if let Some(at) = windows.position(|window| window == field.as_bytes()) {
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
    let report = lab.json("report checkpoints/trial");
    assert_eq!(conclusion(&report), conclusion(&first["report"]));
    lab.refuse("run trial.toml", "--trust");
    lab.refuse(&format!("match {ODD_RUN} random"), "--trust");
    let line = format!("match {ODD_RUN} random --trust");
    lab.fail(&line, 0, "fingerprints: 1.");
    lab.succeed(&format!("match {ODD_RUN} random"));

    let (trusted, said) = with(&lab, "", "run trial.toml --trust");
    assert_eq!(kept(&first, &trusted), 8, "{said}");
    assert_has(&said, "stamped");
    assert_eq!(kept(&first, &with(&lab, "", "run trial.toml").0), 8);
    let (edited, _) = with(&lab, "rule-late", "run trial.toml");
    assert_eq!(kept(&first, &edited), 4);
}

#[test]
fn the_answer_is_about_the_file_whatever_was_run_before() {
    let sandbox = Sandbox::tiny("seeds = 3\nsweep.learner.lambda = [0.2, 0.8]");
    let first = sandbox.json("run trial.toml");
    let changes = [
        ("--set sweep.learner.alpha=[0.1,0.4]", 6, 0),
        ("--set sweep.learner.lambda=[0.8,0.5]", 3, 9),
        ("--set network.hidden=5", 0, 15),
        ("--set games=30", 0, 21),
        ("--set seeds=2 --set evaluation.opponents=[random]", 4, 23),
        ("--set learner.lambda=0.2", 3, 24),
    ];
    for (number, (change, found, set_aside)) in changes.into_iter().enumerate() {
        let changed = sandbox.json(&format!("run trial.toml {change}"));
        let fresh = sandbox.json(&format!("run trial.toml {change} --out {number}"));
        assert_same_answer(&changed, &fresh, change);
        let report = sandbox.json("report checkpoints/trial");
        assert_eq!(report, changed["report"], "{change}");
        let status = sandbox.json("status checkpoints/trial");
        assert_eq!(status["planned"], fresh["runs"].list().len());
        // Every run that was ever trained is either planned or set aside.
        let others = changed["report"]["set_aside"].each("runs");
        let others: usize = others.iter().map(|runs| runs.list().len()).sum();
        assert_eq!(kept(&first, &changed), found, "{change}");
        assert_eq!(others, set_aside, "{change}");
    }
    let again = sandbox.json("run trial.toml");
    assert_eq!(kept(&first, &again), 6);
    assert_eq!(conclusion(&again["report"]), conclusion(&first["report"]));
}

#[test]
fn a_report_on_some_configurations_leaves_the_experiments_own_alone() {
    let sandbox = Sandbox::trained("seeds = 2\nsweep.learner.lambda = [0.2, 0.5, 0.8]");
    let before = sandbox.files("plots/trial");
    let some = sandbox.json("report checkpoints/trial/lambda=0.2 checkpoints/trial/lambda=0.8");
    sandbox.copy("checkpoints/trial/lambda=0.5", "copy");
    sandbox.succeed("report copy");
    assert_eq!(some["configurations"].each("label").len(), 2);
    assert!(sandbox.files("plots/trial") == before);
}

#[test]
fn children_keep_the_weights_that_they_started_from() {
    for parent in ["checkpoints/trial/default", RUN] {
        let sandbox = Sandbox::trained("seeds = 2\noutput.keep_checkpoints = 1");
        let child = format!("run trial.toml --set start_from={parent} --set name=");
        sandbox.succeed(&format!("{child}unbroken"));
        sandbox.succeed(&format!("{child}child --set games=30 --only 0"));
        sandbox.succeed("run trial.toml --set games=120");
        for _ in 0..2 {
            assert_has(
                sandbox.json(&format!("{child}child"))["report"]["warnings"].to_string(),
                "after 60 games",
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
    let sandbox = Sandbox::tiny("learner.loss = 'cross-entropy'");
    let command = "run trial.toml --set learner.alpha=3e38 --only 0";
    sandbox.fail(command, 1, "finite");
    let child = |parent: &str| format!("run trial.toml --set name=child --set start_from={parent}");
    let as_opponent = format!("run trial.toml --set name=other --set evaluation.opponents=[{RUN}]");
    for line in [
        format!("match {RUN} random"),
        child(RUN),
        child("checkpoints/trial/default"),
        as_opponent,
    ] {
        sandbox.refuse(&line, "this run diverged");
    }
    let scored = sandbox.json(&format!("evaluate {RUN} --opponent random"));
    assert!(scored["runs"][0]["score"].is_null());

    sandbox.succeed("run trial.toml --only 0");
    let status = format!("{RUN}/status.json");
    sandbox.edit(&status, "\"finished\"", "\"unfinished\"");
    sandbox.refuse(&child(RUN), "this run is unfinished");
    let line = format!("hint 4HPwATDgc/ABMA 31 --player {RUN}");
    sandbox.fail(&line, 0, "unfinished");
    let played = sandbox.json(&format!("match {RUN}@1 random --games 2"));
    assert_has(played["warnings"].to_string(), "unfinished");
}

#[test]
fn a_kill_leaves_no_run_waiting_and_no_litter() {
    let sandbox = Sandbox::tiny(
        "sweep.learner.alpha = [0.1, 0.3]\nconfirm = { tune = 'learner.alpha', seeds = [9], rungs = [30], keep = 0.5 }",
    );
    let runs = sandbox.json("run trial.toml")["runs"].take();
    let dropped = runs.list().iter().find(|run| run["status"] == "paused");
    let dropped = dropped.unwrap()["dir"].text();
    let status = format!("{dropped}/status.json");
    sandbox.edit(&status, "\"paused\"", "\"unfinished\"");
    let litter = [
        format!("{dropped}/.status.json.a1B2c3"),
        "checkpoints/trial/.plan.json.a1B2c3".into(),
        "plots/trial/.report.html.a1B2c3".into(),
    ];
    for path in &litter {
        sandbox.write(path, "half");
    }
    assert_eq!(sandbox.json("status checkpoints/trial")["waiting"], 0);
    let json = sandbox.json("run trial.toml");
    assert_eq!(json["runs"].each("status"), runs.each("status"));
    assert!(litter.iter().all(|path| !sandbox.has(path)));
}
