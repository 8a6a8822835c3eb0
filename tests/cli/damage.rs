//! A damaged folder is repaired where that is exact, and otherwise refused by name.

use std::fs;

use crate::json::Json;
use crate::process::{assert_has, kill, wait_until};
use crate::sandbox::{RUN, Sandbox};

const OTHER: &str = "checkpoints/trial/default/seed-2";
const LAST: &str = "checkpoints/0000000060.safetensors";

fn delete(sandbox: &Sandbox, file: &str) {
    fs::remove_file(sandbox.path(RUN).join(file)).unwrap();
}

/// Puts the other seed's file in the place of the first one's.
fn mix_up(sandbox: &Sandbox, file: &str) {
    sandbox.copy(format!("{OTHER}/{file}"), format!("{RUN}/{file}"));
}

/// The report must name the file, and count the other seed alone.
#[track_caller]
fn assert_left_out(sandbox: &Sandbox, file: &str) {
    let report = sandbox.json("report checkpoints/trial");
    assert_has(report["warnings"][0].text(), &format!("seed-1/{file}"));
    assert_eq!(report["configurations"][0]["runs"].list().len(), 1);
}

#[test]
fn lost_rows_of_the_metrics_are_made_again_to_the_byte() {
    let sandbox = Sandbox::trained("seeds = 2");
    let path = sandbox.path(RUN).join("metrics.csv");
    let whole = sandbox.read(&format!("{RUN}/metrics.csv"));
    let line_ends: Vec<usize> = whole.match_indices('\n').map(|(at, _)| at + 1).collect();
    for length in [0, 9, line_ends[0], line_ends[1], line_ends[2] + 12] {
        fs::write(&path, &whole[..length]).unwrap();
        assert_left_out(&sandbox, "metrics.csv");
        sandbox.succeed("run trial.toml --only 0");
        assert_eq!(fs::read_to_string(&path).unwrap(), whole);
    }
    delete(&sandbox, "metrics.csv");
    assert_left_out(&sandbox, "metrics.csv");
    sandbox.succeed("run trial.toml --only 0");
    assert_eq!(fs::read_to_string(&path).unwrap(), whole);

    delete(&sandbox, "metrics.csv");
    delete(&sandbox, "checkpoints/0000000030.safetensors");
    sandbox.refuse("run trial.toml", "row for 30 games is missing");
}

#[test]
fn another_runs_files_are_refused() {
    for (file, cause) in [
        ("resume.safetensors", "resume.safetensors: damaged"),
        ("metrics.csv", "metrics.csv: damaged"),
        ("status.json", "config.toml: damaged"),
        ("config.toml", "it holds seed 2"),
        (LAST, "0000000060.safetensors: damaged"),
    ] {
        let sandbox = Sandbox::trained("seeds = 2");
        mix_up(&sandbox, file);
        sandbox.refuse("run trial.toml", cause);
    }
}

#[test]
fn another_runs_checkpoint_is_neither_played_nor_scored() {
    let sandbox = Sandbox::trained("seeds = 2");
    let middle = "checkpoints/0000000030.safetensors";
    mix_up(&sandbox, middle);
    let line = format!("evaluate {RUN} --opponent random");
    sandbox.fail(&line, 1, "0000000030.safetensors: damaged");
    mix_up(&sandbox, LAST);
    let line = format!("match {RUN} random");
    sandbox.refuse(&line, "0000000060.safetensors: damaged");
}

#[test]
fn a_lost_last_checkpoint_is_never_replaced_by_an_earlier_one() {
    let sandbox = Sandbox::trained("seeds = 2\nlearner.average = 0.5");
    let before = sandbox.final_weights(RUN);
    delete(&sandbox, LAST);
    sandbox.refuse(&format!("match {RUN} random"), "0000000060.safetensors");
    let line = format!("run trial.toml --set name=more --set start_from={RUN}");
    sandbox.refuse(&line, "is missing");
    sandbox.succeed("run trial.toml --only 0");
    assert!(sandbox.final_weights(RUN) == before);

    delete(&sandbox, "resume.safetensors");
    delete(&sandbox, LAST);
    let cause = "0000000060.safetensors: the run's last checkpoint is missing";
    sandbox.refuse("run trial.toml", cause);
}

#[test]
fn a_folder_without_its_configuration_takes_no_other() {
    let sandbox = Sandbox::trained("seeds = 2");
    let before = sandbox.files(RUN);
    fs::remove_dir_all(sandbox.path(OTHER)).unwrap();
    delete(&sandbox, "config.toml");
    let line = "run trial.toml --set learner.lambda=0.1";
    sandbox.refuse(line, "config.toml is missing");
    sandbox.succeed("run trial.toml --only 0");
    assert!(sandbox.files(RUN) == before);
    delete(&sandbox, "status.json");
    sandbox.refuse("run trial.toml", "status.json");
}

#[test]
fn a_copied_folder_is_not_another_seed() {
    let sandbox = Sandbox::trained("seeds = 2");
    sandbox.copy(OTHER, "checkpoints/trial/default/seed-3");
    let line = "run trial.toml --set seeds=3";
    sandbox.refuse(line, "holds seed 2, and not seed 3");
    let report = sandbox.json("report checkpoints/trial");
    assert_has(report["warnings"][0].text(), "seed-3: it holds seed 2");

    let line =
        "run trial.toml --set seeds=3 --set name=more --set start_from=checkpoints/trial/default";
    sandbox.refuse(line, "holds seed 2");
    assert_eq!(sandbox.json("status checkpoints/trial")["finished"], 2);
    sandbox.copy(OTHER, "checkpoints/trial/default/backup");
    let all = sandbox.json("report checkpoints/trial --all");
    assert_has(all["warnings"].to_string(), "backup repeats seed 2");

    let config = "checkpoints/trial/default/seed-3/config.toml";
    sandbox.edit(config, "seeds = [2]", "seeds = [3]");
    sandbox.refuse("run trial.toml --set seeds=3", "another seed");
    let report = sandbox.json("report checkpoints/trial");
    assert_eq!(report["configurations"][0]["runs"].list().len(), 2);
}

#[cfg(unix)]
#[test]
fn a_folder_that_cannot_be_read_is_not_an_empty_one() {
    // A link to itself stops even root.
    let sandbox = Sandbox::trained("seeds = 2");
    fs::remove_dir_all(sandbox.path(RUN)).unwrap();
    std::os::unix::fs::symlink("seed-1", sandbox.path(RUN)).unwrap();
    sandbox.refuse("run trial.toml", "seed-1: cannot be read");
    let report = sandbox.json("report checkpoints/trial");
    assert_has(report["warnings"][0].text(), "seed-1: cannot be read");
}

#[test]
fn a_deleted_seed_is_missed() {
    let sandbox = Sandbox::trained("seeds = 2");
    fs::remove_dir_all(sandbox.path(RUN)).unwrap();
    fs::create_dir(sandbox.path(RUN)).unwrap();
    let report = sandbox.json("report checkpoints/trial");
    assert_has(report["warnings"][0].text(), "1 of the planned runs");
}

#[cfg(unix)]
#[test]
fn rows_are_added_to_the_metrics_and_the_events_without_replacing_the_files() {
    use std::os::unix::fs::MetadataExt;
    let sandbox = Sandbox::tiny("output.tensorboard = true");
    let line = "run trial.toml --only 0 --set games=1e7";
    let child = sandbox.command(line).spawn().unwrap();
    wait_until(|| sandbox.rows(RUN) > 1);
    let mut open = Vec::new();
    for entry in fs::read_dir(sandbox.path(RUN)).unwrap().flatten() {
        let name = entry.file_name().into_string().unwrap();
        if name == "metrics.csv" || name.starts_with("events.") {
            open.push((fs::File::open(entry.path()).unwrap(), entry.path()));
        }
    }
    let seen = sandbox.rows(RUN);
    wait_until(|| sandbox.rows(RUN) > seen + 2);
    kill(child);
    assert_eq!(open.len(), 2);
    for (file, path) in open {
        let (then, now) = (file.metadata().unwrap(), path.metadata().unwrap());
        assert_eq!(then.ino(), now.ino());
    }
}
