//! Labels, pages that follow a run, and games that are saved to be watched. `tests/page` has what
//! needs a browser.

use std::process::Stdio;

use serde_json::json;

use crate::json::Json;
use crate::process::{Run, assert_has, send, wait_until};
use crate::sandbox::{RUN, Sandbox};

const PAGE: &str = "plots/trial/report.html";
const VARIANTS: &str = "seeds = 2\n[[variants]]\nlabel = 'Slow & steady'\nlearner.alpha = 0.01\n\
                        [[variants]]\nlabel = 'TD-Gammon 2.1'\nlearner.alpha = 0.2\n";

#[test]
fn a_label_names_its_variant_everywhere_and_a_new_one_trains_nothing() {
    let sandbox = Sandbox::trained(VARIANTS);
    let run = "checkpoints/trial/alpha=0.2/seed-1";
    let status = sandbox.status(run);
    sandbox.edit("trial.toml", "TD-Gammon 2.1", "Bold");
    let report = sandbox.json("run trial.toml --baseline Bold --paper")["report"].take();
    assert_eq!(sandbox.status(run), status);
    assert_eq!(report["configurations"][0]["label"], "Slow & steady");
    assert_eq!(
        (&report["baseline"], &report["looks"]),
        (&json!("Bold"), &json!(1))
    );
    assert_has(sandbox.succeed("status trial.toml"), "Bold");
    assert_has(sandbox.succeed("report trial.toml"), "alpha=0.2");
    for file in [
        "report.html",
        "curves.csv",
        "final-scores.svg",
        "paper/scores.tex",
    ] {
        assert_has(sandbox.read(&format!("plots/trial/{file}")), "Bold");
    }
}

#[test]
fn a_swept_key_is_not_fixed_while_only_one_of_its_values_has_begun() {
    let sandbox = Sandbox::tiny("sweep.learner.lambda = [0.1, 0.9]");
    sandbox.succeed("run trial.toml --only 1");
    let text = sandbox.succeed("report trial.toml");
    let (answer, fixed) = text.split_once("Fixed settings").unwrap();
    assert!(
        answer.contains("lambda=0.9") && !fixed.contains("lambda"),
        "{text}"
    );
    // It has the second colour already, which it will keep.
    let curves = sandbox.read("plots/trial/strength-by-games.svg");
    assert!(curves.contains("#D55E00") && !curves.contains("#0072B2"));
}

#[test]
fn halving_has_a_picture_and_its_dropped_settings_have_all_their_seeds() {
    let tuning = "seeds = 2\nsweep.learner.alpha = [0.01, 0.1, 0.3]\n\
                  confirm = { tune = 'learner.alpha', seeds = [5], rungs = [30] }";
    let sandbox = Sandbox::trained(tuning);
    assert_has(
        sandbox.read("plots/trial/tuning.svg"),
        "1 went on after 30 games",
    );
    let page = sandbox.read(PAGE);
    let count = |fate| page.matches(&format!("\"Tuning\">{fate}<")).count();
    assert_eq!((count("dropped"), count("picked")), (2, 1));
    assert!(!page.contains("0 of 2<"));
}

#[cfg(unix)]
#[test]
fn run_refreshes_the_page_without_a_verdict_and_leaves_it_still_when_stopped() {
    let lengths = "seeds = 2\n[[variants]]\ngames = 30\n[[variants]]\ngames = 60\n\
                   [[variants]]\ngames = 1e9\nevaluation.every = 1e6";
    let sandbox = Sandbox::tiny(lengths);
    let mut run = sandbox.command("run trial.toml --jobs 3");
    let mut run = run
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_until(|| sandbox.has(PAGE) && sandbox.read(PAGE).contains("ended: 4 of 6"));
    let page = sandbox.read(PAGE);
    send("INT", run.id());
    run.wait().unwrap();
    assert_has(
        &page,
        "There is no verdict, since the experiment has not finished",
    );
    assert_has(&page, "\"following\":{");
    assert!(!page.contains("conclusive") && !page.contains("stronger"));
    assert_has(sandbox.read(PAGE), "\"following\":null");
}

#[test]
fn watching_follows_a_clusters_tasks_and_ends_with_the_report() {
    let sandbox = Sandbox::tiny("sweep.learner.lambda = [0.1, 0.9]");
    sandbox.succeed("run trial.toml --only 0");
    std::thread::scope(|scope| {
        let watcher = scope.spawn(|| sandbox.succeed("report trial.toml --watch"));
        wait_until(|| sandbox.has(PAGE));
        assert_has(sandbox.read(PAGE), "ended: 1 of 2");
        sandbox.succeed("run trial.toml --only 1");
        assert_has(watcher.join().unwrap(), "2 finished");
    });
    assert_has(sandbox.read(PAGE), "\"following\":null");
    sandbox.refuse("report checkpoints/absent --watch", "absent");
}

#[test]
fn a_page_stops_reloading_when_no_report_follows() {
    let sandbox = Sandbox::tiny("sweep.learner.lambda = [0.1, 0.9]");
    sandbox.succeed("run trial.toml --only 0");
    std::thread::scope(|scope| {
        scope.spawn(|| sandbox.refuse("report trial.toml --watch --baseline absent", "absent"));
        wait_until(|| sandbox.has(PAGE));
        sandbox.succeed("run trial.toml --only 1");
    });
    assert_has(sandbox.read(PAGE), "\"following\":null");
}

#[test]
fn a_label_names_the_baseline_whatever_tuning_picks_for_it() {
    let sandbox = Sandbox::tiny(
        "sweep.learner.alpha = [0.1, 0.2]\nconfirm = { tune = 'learner.alpha', seeds = [9] }\n\
         variants = [{ label = 'A', learner.lambda = 0 }, { label = 'B', learner.lambda = 1 }]",
    );
    let told = sandbox.fail("run trial.toml --baseline A", 0, "Tuning picked A, alpha=");
    assert_has(&told, "The baseline is #");
}

#[test]
fn a_match_saves_the_very_games_that_it_has_counted() {
    let sandbox = Sandbox::new("");
    for (options, saved) in [
        ("--cube", "a.mat"),
        ("--game ultimate", "b"),
        ("--game chess", "c.pgn"),
    ] {
        let result = sandbox.json(&format!(
            "match random uct-2 --games 6 {options} --save {saved}"
        ));
        let games = sandbox.json(&format!("show {saved}"))["games"].take();
        let mut points = 0.0;
        for (game, seat) in games.list().iter().zip([0, 1].into_iter().cycle()) {
            assert_eq!(game["players"][seat], "random");
            points += game["points"].as_f64().unwrap() * [1.0, -1.0][seat];
        }
        assert_eq!(games.list().len(), 6);
        assert!((points / 6.0 - result["points_per_game"].as_f64().unwrap()).abs() < 1e-9);
    }
    sandbox.succeed("match champion champion --length 3 --games 4 --save d.mat --save-first 3");
    assert_eq!(sandbox.read("d.mat").matches("3 point match").count(), 3);
    sandbox.refuse("match random random --save a.mat", "already exists");
    sandbox.refuse(
        "match random random --save e.pgn",
        "a .mat file or a folder",
    );
}

#[test]
fn show_writes_a_page_of_a_run_a_checkpoint_or_a_file_and_replaces_nothing_else() {
    let sandbox = Sandbox::trained("output.recorded_games = 2");
    sandbox.copy(
        format!("{RUN}/checkpoints/0000000060.safetensors"),
        "net.safetensors",
    );
    sandbox.succeed(&format!("export {RUN} --out games.mat"));
    for (source, games) in [
        (RUN, 6),
        ("trial.toml", 2),
        ("net.safetensors", 1),
        ("games.mat", 2),
    ] {
        assert_eq!(
            sandbox.json(&format!("show {source} --out a.html"))["games"],
            games
        );
    }
    assert_has(sandbox.succeed("show net.safetensors --brief"), "Result: ");
    sandbox.refuse(&format!("show games.mat --out {PAGE}"), "already exists");
    sandbox.refuse("show games.mat --out b.mat", ".html");
    let mut view = sandbox.command("view games.mat --number 3");
    view.ends(
        2,
        if cfg!(feature = "viewer") {
            "past the last game, 2"
        } else {
            ""
        },
    );
}
