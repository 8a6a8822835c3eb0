//! Runs under `ulimit -v`.

use std::process::Command;

use crate::json::parse;
use crate::process::Run;
use crate::sandbox::Sandbox;

const UNMEASURED: &str =
    "evaluation.games = 0\nevaluation.diagnostic_games = 0\noutput.recorded_games = 0\n";
const FORWARD_VIEW: &str = "learner.method = 'lambda-return'\nlearner.alpha = 1e-7\n";

fn run_within(sandbox: &Sandbox, megabytes: u32, options: &str) -> Command {
    let tdlab = env!("CARGO_BIN_EXE_tdlab");
    let line = format!("ulimit -v {megabytes}000; exec '{tdlab}' run trial.toml {options}");
    let mut command = Command::new("sh");
    command.args(["-c", &line]).current_dir(sandbox.path(""));
    command
}

#[test]
fn a_run_that_cannot_fit_fails_before_it_trains() {
    for settings in [
        "network.hidden = 160\nlearner.batch = 20_000".into(),
        format!("{FORWARD_VIEW}learner.batch = 60_000"),
        format!(
            "{FORWARD_VIEW}learner.batch = 8\nlearner.replay = 1\nlearner.replay_window = 2_000_000"
        ),
        format!("{FORWARD_VIEW}learner.optimiser = 'adam'\nnetwork.hidden = [3000, 3000]"),
        // Not even its weights fit.
        "network.hidden = [4096, 4096, 4096, 4096, 4096, 4096]\nlearner.optimiser = 'adam'".into(),
    ] {
        let sandbox = Sandbox::new(&format!("games = 60_000\n{UNMEASURED}{settings}"));
        let output = run_within(&sandbox, 900, "--only 0 --json").ends(1, "needs about");
        let json = parse(&output.stdout);
        assert_eq!(json["runs"][0]["status"], "failed", "{json}");
        assert_eq!(json["runs"][0]["games"], 0, "{json}");
    }
}

#[test]
fn runs_that_fit_only_one_at_a_time_take_turns() {
    // Each has 500 MB of traces.
    let wide = "games = 5000\nseeds = 3\nnetwork.hidden = 128\nlearner.batch = 5000\nlearner.alpha = 1e-6\n";
    let sandbox = Sandbox::new(&format!("{wide}{UNMEASURED}"));
    run_within(&sandbox, 950, "--only 0-2 --jobs 2").ends(0, "memory for only 1 of the runs");
}

#[test]
fn games_that_outgrow_the_memory_fail_their_run_alone() {
    // The untrained network of seed 2 takes over a thousand plies a game, and that of seed 3 about
    // a hundred.
    let wide = "games = 3000\nseeds = 3\nnetwork.hidden = 8\nlearner.batch = 3000\n";
    let sandbox = Sandbox::new(&format!("{wide}{FORWARD_VIEW}{UNMEASURED}"));
    let output = run_within(&sandbox, 700, "--only 1-2 --jobs 2 --json").ends(1, "grown too long");
    let json = parse(&output.stdout);
    assert_eq!(json["runs"][1]["status"], "finished");
}
