//! Faults that people have reported against other experiment tools. Resuming has a file of its own.

use std::fs;
use std::fs::File;

use crate::process::{Run, assert_has, expect, kill, wait_until};
use crate::sandbox::{RUN, Sandbox, TINY};

#[test]
fn results_do_not_depend_on_the_job_count() {
    let sandbox = Sandbox::tiny("seeds = [1, 2, 3, 4, 5]");
    let results = [1, 2, 5].map(|jobs| {
        sandbox.succeed(&format!("run trial.toml --jobs {jobs} --out {jobs}"));
        [1, 2, 3, 4, 5].map(|seed| {
            let run = format!("{jobs}/checkpoints/trial/default/seed-{seed}");
            (sandbox.final_weights(&run), sandbox.metrics(&run))
        })
    });
    assert!(results[0] == results[1] && results[0] == results[2]);
    assert!(results[0][0].0 != results[0][1].0, "seeds must differ");
}

#[test]
fn results_do_not_depend_on_evaluation_logging_or_saving() {
    for batch in [1, 7] {
        let sandbox = Sandbox::new(&format!(
            "{TINY}learner.batch = {batch}\nlearner.final_alpha = 0.01"
        ));
        sandbox.succeed("run trial.toml --only 0");
        sandbox.succeed(
            "run trial.toml --only 0 --out busy --set evaluation.every=9 --set output.tensorboard=true",
        );
        let busy = format!("busy/{RUN}");
        assert!(sandbox.final_weights(RUN) == sandbox.final_weights(&busy));
        assert_eq!(sandbox.metrics(RUN).last(), sandbox.metrics(&busy).last());
    }
}

#[test]
fn intervals_and_schedules_count_games_and_not_batches() {
    let sandbox = Sandbox::tiny("learner = { batch = 8, alpha = 0.06, final_alpha = 0 }");
    sandbox.succeed("run trial.toml --only 0");
    let games_and_alpha = |row: &String| {
        let cells: Vec<&str> = row.split(',').collect();
        format!("{} {}", cells[0], cells[2])
    };
    let rows: Vec<String> = sandbox.metrics(RUN).iter().map(games_and_alpha).collect();
    assert_eq!(rows, ["0 0.06", "32 0.028", "60 0"]);
}

#[test]
fn a_misspelt_key_is_an_error_before_anything_trains() {
    let sandbox = Sandbox::tiny("[sweep]\n\"network.hiden\" = [1, 2]");
    sandbox.refuse("run trial.toml", "did you mean `network.hidden`");
    assert!(!sandbox.has("checkpoints"));
}

#[test]
fn of_two_jobs_in_one_folder_one_wins_and_the_other_says_why() {
    let sandbox = Sandbox::tiny("seeds = [1]");
    let long = "run trial.toml --set games=1e9 --set evaluation.every=1e9 --only 0";
    let mut winner = sandbox.command(long).spawn().unwrap();
    wait_until(|| sandbox.path(RUN).join("metrics.csv").exists());
    let loser = sandbox.command(long).output().unwrap();
    let is_still_training = winner.try_wait().unwrap().is_none();
    kill(winner);
    expect(loser, 1, "another process is training");
    assert!(is_still_training);
    assert!(!sandbox.status(RUN).contains("failed"));
}

#[test]
fn a_failed_save_fails_the_run_loudly_and_the_same_command_retries_it() {
    let sandbox = Sandbox::new(TINY);
    sandbox.succeed("run trial.toml --only 0 --out unbroken");
    // A folder in the way stops even root from writing the file.
    let obstacle = sandbox.path(RUN).join("checkpoints/0000000060.safetensors");
    fs::create_dir_all(obstacle.join("occupied")).unwrap();
    assert_has(
        sandbox.fail("run trial.toml", 1, "cannot write"),
        "1 failed",
    );
    fs::remove_dir_all(obstacle).unwrap();
    assert_has(sandbox.succeed("run trial.toml"), "0 failed");
    assert!(sandbox.final_weights(RUN) == sandbox.final_weights(&format!("unbroken/{RUN}")));

    File::create(sandbox.path("file")).unwrap();
    sandbox.fail("run trial.toml --out file", 1, "cannot write");
}

#[test]
fn a_diverged_run_fails_keeps_its_last_good_checkpoint_and_stops_no_other() {
    let sandbox =
        Sandbox::tiny("learner.loss = 'cross-entropy'\nsweep.learner.alpha = [3e38, 0.01]");
    let report = sandbox.fail("run trial.toml --jobs 1", 1, "stopped being finite");
    assert_has(&report, "1 finished, 0 unfinished, 1 failed");
    assert_has(&report, "Failed: alpha=3e38");
    let text = sandbox.read("plots/trial/report.html");
    assert_has(&text, "stopped being finite");
    let last_good = "checkpoints/trial/alpha=3e38/seed-1/checkpoints/0000000000.safetensors";
    let played = sandbox.json(&format!("match {last_good} random --games 2"));
    assert_eq!(played["games"], 2);
}

#[test]
fn a_damaged_run_is_refused_before_any_other_trains() {
    for file in ["resume.safetensors", "status.json", "metrics.csv"] {
        let sandbox = Sandbox::new(TINY);
        sandbox.succeed("run trial.toml --only 0");
        fs::write(sandbox.path(RUN).join(file), "cut short").unwrap();
        let line = "run trial.toml --set seeds=[2,1]";
        sandbox.refuse(line, &format!("{file}: damaged"));
        assert!(!sandbox.has("checkpoints/trial/default/seed-2"));
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let sandbox = Sandbox::new("");
    let mut hint = sandbox.command("hint 4HPwATDgc/ABMA 11");
    hint.stdout(writer).ends(0, "");
}
