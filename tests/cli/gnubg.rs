//! The real GNU Backgammon.

use std::fs;
use std::process::{Child, Command, Stdio};

use crate::sandbox::{RUN, Sandbox, TINY, expect, wait_until};

fn children(process: &str) -> Vec<String> {
    let tasks = fs::read_dir(format!("/proc/{process}/task"))
        .into_iter()
        .flatten()
        .flatten();
    let lists = tasks.filter_map(|task| fs::read_to_string(task.path().join("children")).ok());
    lists
        .collect::<String>()
        .split_whitespace()
        .map(String::from)
        .collect()
}

/// An endless match, and the process number of a gnubg that has connected to it.
fn endless_match(sandbox: &Sandbox) -> (Child, String) {
    let mut command = sandbox.command("match pubeval gnubg --games 1e9");
    command.stdin(Stdio::null()).stdout(Stdio::null());
    let tdlab = command
        .env("RAYON_NUM_THREADS", "1")
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let open_files = || {
        fs::read_dir(format!("/proc/{}/fd", tdlab.id()))
            .unwrap()
            .flatten()
    };
    let has_socket = || {
        open_files().any(|file| {
            fs::read_link(file.path())
                .is_ok_and(|target| target.to_string_lossy().starts_with("socket"))
        })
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
    assert_eq!(
        sandbox.json("hint 4HPwATDgc/ABMA 61 --player gnubg@1")["plays"][0]["play"],
        "13/7 8/7"
    );
    sandbox.succeed(
        "run trial.toml --only 0 --set evaluation.opponents=[gnubg] --set evaluation.games=2",
    );
    assert!(
        sandbox
            .read(&format!("{RUN}/metrics.csv"))
            .contains("points/gnubg")
    );
}

/// With the cube gnubg trails by about 0.02, and 800 games have a standard error of 0.02. The
/// bounds are four of those.
#[test]
#[ignore = "needs gnubg"]
fn gnubg_doubles_takes_and_drops_sensibly() {
    let json = Sandbox::new("").json("match gnubg champion --games 800 --cube --luck");
    assert!(
        (-0.10..0.06).contains(&json["luck_adjusted"]["points_per_game"].as_f64().unwrap()),
        "{json}"
    );
}

#[test]
#[ignore = "needs gnubg"]
fn gnubg_ends_even_if_tdlab_is_killed() {
    let sandbox = Sandbox::new("");
    let (mut tdlab, gnubg) = endless_match(&sandbox);
    tdlab.kill().and_then(|()| tdlab.wait()).unwrap();
    wait_until(|| {
        fs::read_to_string(format!("/proc/{gnubg}/stat")).map_or(true, |stat| stat.contains(") Z "))
    });
}

#[test]
#[ignore = "needs gnubg"]
fn the_death_of_gnubg_is_explained() {
    let sandbox = Sandbox::new("");
    let (tdlab, gnubg) = endless_match(&sandbox);
    Command::new("sh")
        .args(["-c", &format!("kill -KILL {gnubg}")])
        .status()
        .unwrap();
    expect(tdlab.wait_with_output().unwrap(), 1, "gnubg has stopped");
}

#[test]
fn a_missing_or_broken_gnubg_is_explained() {
    let sandbox = Sandbox::new("");
    for (program, cause) in [
        ("absent", "cannot find gnubg"),
        ("/bin/false", "never began to listen"),
    ] {
        expect(
            sandbox
                .command("match gnubg random")
                .env("GNUBG", program)
                .output()
                .unwrap(),
            1,
            cause,
        );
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
    fs::write(
        sandbox.path("commands"),
        "import mat ours.mat\nexport match mat theirs.mat\n",
    )
    .unwrap();
    let mut gnubg = Command::new("/usr/games/gnubg");
    gnubg
        .args(["-t", "-q", "-r", "-c", "commands"])
        .current_dir(sandbox.path(""))
        .env("HOME", sandbox.path(""));
    let said = String::from_utf8(gnubg.stdin(Stdio::null()).output().unwrap().stdout).unwrap();

    let positions = |file: &str| {
        let games = sandbox.json(&format!("analyse {file} --player champion"))["games"]
            .as_array()
            .unwrap()
            .clone();
        assert!(
            games.len() == 3 && games.iter().all(|game| game.get("problem").is_none()),
            "{file}: {said}"
        );
        games
            .iter()
            .flat_map(|game| game["plays"].as_array().unwrap())
            .map(|play| play["position"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(positions("theirs.mat"), positions("ours.mat"));
}
