//! However a run is cut, it ends as an unbroken one does.

use std::time::Duration;

use crate::process::{Run, assert_has, expect, send, wait_until};
use crate::sandbox::{RUN, Sandbox};

const TRAIN: &str = "run trial.toml --only 0";

fn survives_every_kind_of_cut(learner: &str) {
    let sandbox = Sandbox::new(&format!(
        "games = 6000\nnetwork.hidden = 16\nevaluation = {{ every = 150, games = 20 }}\n{learner}"
    ));
    sandbox.succeed(&format!("{TRAIN} --out unbroken"));

    let mut cuts = 0;
    for (number, signal) in (0..).zip(["INT", "KILL", "TERM", "KILL", "KILL"].repeat(2)) {
        let before = sandbox.rows(RUN);
        if before > 28 {
            break;
        }
        let child = sandbox.command(TRAIN).start();
        // A new row appears in the middle of a save, and the delays spread the cuts from there into
        // the training.
        wait_until(|| sandbox.rows(RUN) > before);
        std::thread::sleep(Duration::from_millis(number * number / 2));
        send(signal, child.id());
        let output = child.wait_with_output().unwrap();
        if signal != "KILL" {
            expect(output, 1, "the same command carries on");
        }
        sandbox.succeed(&format!("hint 4HPwATDgc/ABMA 31 --player {RUN}"));
        cuts += 1;
    }
    assert!(cuts >= 3);
    assert_has(sandbox.succeed("report checkpoints/trial"), "1 unfinished");

    sandbox.succeed(TRAIN);
    sandbox.assert_same_run(RUN, &format!("unbroken/{RUN}"));
}

#[test]
fn traces_resume_exactly() {
    survives_every_kind_of_cut("learner = { final_alpha = 0.01, batch = 3 }");
}

#[test]
fn lambda_returns_resume_exactly() {
    survives_every_kind_of_cut("learner = { method = 'lambda-return' }");
}

#[test]
fn muon_replay_and_shortlists_resume_exactly() {
    let sandbox = Sandbox::new(
        "games = 48
        network = { hidden = [24, 8], activation = 'relu' }
        evaluation = { every = 8, games = 0, diagnostic_games = 0 }
        [learner]
        method = 'lambda-return'
        batch = 8
        optimiser = 'muon'
        revive = true
        alpha = 0.003
        replay = 2
        replay_window = 1500
        targets = 'averaged'
        shortlist = 2",
    );
    sandbox.succeed("run trial.toml --only 0 --out whole");
    sandbox.succeed("run trial.toml --only 0 --set games=32");
    let part_way = sandbox.final_weights(RUN);
    sandbox.succeed("run trial.toml --only 0");
    let resumed = sandbox.final_weights(RUN);
    assert!(resumed == sandbox.final_weights(&format!("whole/{RUN}")) && resumed != part_way);
}

#[test]
fn adam_resumes_exactly() {
    survives_every_kind_of_cut(
        "learner = { method = 'lambda-return', batch = 7, optimiser = 'adam', alpha = 0.003 }",
    );
}
