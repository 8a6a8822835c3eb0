//! Work of any length stops at a signal with nothing lost, and takes other programs with it.
#![cfg(target_os = "linux")]

use std::process::Child;

use crate::json::parse;
use crate::process::{Run, expect, kill, send, wait_for_end, wait_until};
use crate::sandbox::{RUN, Sandbox};

/// The work would take far longer than `wait_until` waits.
fn terminate(mut tdlab: Child) {
    send("TERM", tdlab.id());
    wait_until(|| tdlab.try_wait().unwrap().is_some());
    expect(tdlab.wait_with_output().unwrap(), 1, "stopped and saved");
}

#[test]
fn endless_measurements_stop_and_leave_no_half_result() {
    for settings in [
        "game = 'chess'\nevaluation = { games = 0, diagnostic_games = 100_000 }",
        "game = 'chess'\nevaluation = { games = 2, look_ahead = 8 }",
        "evaluation = { games = 2000, look_ahead = 3 }",
        "game = 'ultimate'\nevaluation = { games = 200, opponents = ['uct-1000000'] }",
    ] {
        let sandbox = Sandbox::new(settings);
        let tdlab = sandbox.command("run trial.toml --only 0").start();
        wait_until(|| sandbox.path(RUN).join("status.json").exists());
        terminate(tdlab);
        assert!(sandbox.status(RUN).contains("\"unfinished\""), "{settings}");
        let first = format!("{RUN}/checkpoints/0000000000.safetensors");
        assert!(!sandbox.has(first), "{settings}");
    }
}

#[test]
fn an_endless_batch_is_abandoned_and_not_learnt_from() {
    let sandbox = Sandbox::new(
        "network.hidden = 4096
        learner = { method = 'lambda-return', batch = 8192, targets = 'averaged', alpha = 1e-6 }
        evaluation = { games = 0, diagnostic_games = 0 }
        output.recorded_games = 0",
    );
    let tdlab = sandbox.command("run trial.toml --only 0 --jobs 1").start();
    wait_until(|| sandbox.path(RUN).join("resume.safetensors").exists());
    terminate(tdlab);
    let status = parse(&sandbox.status(RUN));
    assert_eq!(status["state"], "unfinished", "{status}");
    assert_eq!(status["games"], 0, "{status}");
}

/// It notes what it is told, and does `on_go` when it is asked for a move.
fn with_engine(on_go: &str) -> Sandbox {
    let sandbox = Sandbox::new("game = 'chess'\nevaluation.opponents = ['uci:sh engine']");
    let script = format!(
        "while read -r command rest; do
            echo $command >> heard
            case $command in
                uci) echo uciok;;
                isready) echo readyok;;
                quit) exit;;
                go) echo $$ > id.new; mv id.new id; {on_go};;
            esac
        done"
    );
    sandbox.write("engine", script);
    sandbox
}

#[test]
fn an_engine_that_hangs_or_floods_ends_with_tdlab() {
    for on_go in ["exec sleep 1000", "exec yes info string"] {
        for is_killed in [false, true] {
            let sandbox = with_engine(on_go);
            let tdlab = sandbox.command("run trial.toml --only 0 --jobs 1").start();
            wait_until(|| sandbox.has("id"));
            if is_killed {
                kill(tdlab);
            } else {
                terminate(tdlab);
            }
            wait_for_end(sandbox.read("id").trim());
        }
    }
}

#[test]
fn an_engine_is_addressed_as_the_protocol_says() {
    let sandbox = with_engine("echo bestmove a1a1");
    let mut command = sandbox.command("match --game chess --games 2 --jobs 1 random");
    command.arg("uci:sh engine");
    command.ends(1, "`a1a1` is not a legal");
    let text = sandbox.read("heard");
    assert_eq!(
        text,
        "uci\nisready\nucinewgame\nisready\nposition\ngo\nquit\n"
    );
}
