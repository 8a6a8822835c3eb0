//! The real GNU Backgammon.

use std::fs;
use std::process::{Child, Stdio};

use crate::json::Json;
use crate::process::{Run, assert_has, expect, kill, send, wait_for_end, wait_until};
use crate::sandbox::{RUN, Sandbox, TINY};

fn children(process: &str) -> Vec<String> {
    let tasks = fs::read_dir(format!("/proc/{process}/task")).into_iter();
    let tasks = tasks.flatten().flatten();
    let lists = tasks.filter_map(|task| fs::read_to_string(task.path().join("children")).ok());
    let all: String = lists.collect();
    all.split_whitespace().map(String::from).collect()
}

/// An endless match, and the process number of a gnubg that has connected to it.
fn endless_match(sandbox: &Sandbox) -> (Child, String) {
    let mut command = sandbox.command("match pubeval gnubg --games 1e9");
    command.stdin(Stdio::null()).env("RAYON_NUM_THREADS", "1");
    let tdlab = command.start();
    let has_socket = || {
        let open_files = fs::read_dir(format!("/proc/{}/fd", tdlab.id())).unwrap();
        let mut targets = open_files
            .flatten()
            .flat_map(|file| file.path().read_link());
        targets.any(|target| target.to_string_lossy().starts_with("socket"))
    };
    let gnubg = || children(&children(&tdlab.id().to_string()).pop()?).pop();
    wait_until(|| gnubg().is_some() && has_socket());
    let gnubg = gnubg().unwrap();
    (tdlab, gnubg)
}

#[test]
#[ignore = "needs gnubg"]
fn gnubg_plays_matches_and_evaluations() {
    let sandbox = Sandbox::new(TINY);
    let json = sandbox.json("match gnubg pubeval --games 400");
    assert!(json["points_ci95"][0].as_f64() > Some(0.3), "{json}");
    let hint = sandbox.json("hint 4HPwATDgc/ABMA 61 --player gnubg@1");
    assert_eq!(hint["plays"][0]["play"], "13/7 8/7");
    sandbox.succeed(
        "run trial.toml --only 0 --set evaluation.opponents=[gnubg] --set evaluation.games=2",
    );
    assert_has(sandbox.read(&format!("{RUN}/metrics.csv")), "points/gnubg");
}

/// With the cube gnubg trails by about 0.06, and 800 games have a standard error of 0.02. The
/// bounds are four of those.
#[test]
#[ignore = "needs gnubg"]
fn gnubg_doubles_takes_and_drops_sensibly() {
    let json = Sandbox::new("").json("match gnubg champion --games 800 --cube --luck");
    assert!(
        (-0.14..0.02).contains(&json["luck_adjusted"]["points_per_game"].number()),
        "{json}"
    );
}

#[test]
#[ignore = "needs gnubg"]
fn gnubg_ends_even_if_tdlab_is_killed() {
    let sandbox = Sandbox::new("");
    let (tdlab, gnubg) = endless_match(&sandbox);
    kill(tdlab);
    wait_for_end(&gnubg);
}

#[test]
#[ignore = "needs gnubg"]
fn the_death_of_gnubg_is_explained() {
    let sandbox = Sandbox::new("");
    let (tdlab, gnubg) = endless_match(&sandbox);
    send("KILL", gnubg);
    expect(tdlab.wait_with_output().unwrap(), 1, "gnubg has stopped");
}

#[test]
fn a_missing_or_broken_gnubg_is_explained() {
    let sandbox = Sandbox::new("");
    for (program, cause) in [
        ("absent", "cannot find gnubg"),
        ("/bin/false", "never began to listen"),
    ] {
        let mut command = sandbox.command("match gnubg random");
        command.env("GNUBG", program).ends(1, cause);
    }
}

#[test]
#[ignore = "needs gnubg"]
fn gnubg_imports_exported_games_and_its_own_export_reads_back() {
    let sandbox = Sandbox::new(TINY);
    sandbox.succeed("run trial.toml --only 0");
    let games = [1, 2, 3]
        .map(|number| format!("{RUN}/games/0000000060-{number}.json"))
        .join(" ");
    sandbox.succeed(&format!("export {games} --out ours.mat"));

    let said = sandbox.gnubg("import mat ours.mat\nexport match mat theirs.mat\n");

    let positions = |file: &str| {
        let json = sandbox.json(&format!("analyse {file} --player champion"));
        let games = json["games"].list();
        assert!(
            games.len() == 3 && games.iter().all(|game| game.get("problem").is_none()),
            "{file}: {said}"
        );
        let positions = games.iter().flat_map(|game| game["plays"].each("position"));
        positions.cloned().collect::<Vec<_>>()
    };
    assert_eq!(positions("theirs.mat"), positions("ours.mat"));
}
