//! A damaged folder is repaired where that is exact, and otherwise refused by name.

use std::fs;

use crate::sandbox::{RUN, Sandbox, TINY, copy};

const OTHER: &str = "checkpoints/trial/default/seed-2";
const LAST: &str = "checkpoints/0000000060.safetensors";

fn trained(learner: &str) -> Sandbox {
    let sandbox = Sandbox::new(&format!("{TINY}seeds = 2\n{learner}"));
    sandbox.succeed("run trial.toml");
    sandbox
}

fn delete(sandbox: &Sandbox, file: &str) {
    fs::remove_file(sandbox.path(RUN).join(file)).unwrap();
}

/// The report must name the file, and count the other seed alone.
#[track_caller]
fn assert_left_out(sandbox: &Sandbox, file: &str) {
    let report = sandbox.json("report checkpoints/trial");
    assert!(
        report["warnings"][0]
            .as_str()
            .unwrap()
            .contains(&format!("seed-1/{file}")),
        "{report}"
    );
    assert_eq!(
        report["configurations"][0]["runs"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn lost_rows_of_the_metrics_are_made_again_to_the_byte() {
    let sandbox = trained("");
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
    sandbox.fail("run trial.toml", 2, "row for 30 games is missing");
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
        let sandbox = trained("");
        copy(
            &sandbox.path(OTHER).join(file),
            &sandbox.path(RUN).join(file),
        );
        sandbox.fail("run trial.toml", 2, cause);
    }
}

#[test]
fn another_runs_checkpoint_is_neither_played_nor_scored() {
    let sandbox = trained("");
    let middle = "checkpoints/0000000030.safetensors";
    copy(
        &sandbox.path(OTHER).join(middle),
        &sandbox.path(RUN).join(middle),
    );
    sandbox.fail(
        &format!("evaluate {RUN} --opponent random"),
        1,
        "0000000030.safetensors: damaged",
    );
    copy(
        &sandbox.path(OTHER).join(LAST),
        &sandbox.path(RUN).join(LAST),
    );
    sandbox.fail(
        &format!("match {RUN} random"),
        2,
        "0000000060.safetensors: damaged",
    );
}

#[test]
fn a_lost_last_checkpoint_is_never_replaced_by_an_earlier_one() {
    let sandbox = trained("learner.average = 0.5");
    let before = sandbox.final_weights(RUN);
    delete(&sandbox, LAST);
    sandbox.fail(&format!("match {RUN} random"), 2, "0000000060.safetensors");
    sandbox.fail(
        &format!("run trial.toml --set name=more --set start_from={RUN}"),
        2,
        "is missing",
    );
    sandbox.succeed("run trial.toml --only 0");
    assert!(sandbox.final_weights(RUN) == before);

    delete(&sandbox, "resume.safetensors");
    delete(&sandbox, LAST);
    sandbox.fail(
        "run trial.toml",
        2,
        "0000000060.safetensors: the run's last checkpoint is missing",
    );
}

#[test]
fn a_folder_without_its_configuration_takes_no_other() {
    let sandbox = trained("");
    let before = sandbox.files(RUN);
    fs::remove_dir_all(sandbox.path(OTHER)).unwrap();
    delete(&sandbox, "config.toml");
    sandbox.fail(
        "run trial.toml --set learner.lambda=0.1",
        2,
        "config.toml is missing",
    );
    sandbox.succeed("run trial.toml --only 0");
    assert!(sandbox.files(RUN) == before);
    delete(&sandbox, "status.json");
    sandbox.fail("run trial.toml", 2, "status.json");
}

#[test]
fn a_copied_folder_is_not_another_seed() {
    let sandbox = trained("");
    copy(
        &sandbox.path(OTHER),
        &sandbox.path("checkpoints/trial/default/seed-3"),
    );
    sandbox.fail(
        "run trial.toml --set seeds=3",
        2,
        "holds seed 2, and not seed 3",
    );
    let report = sandbox.json("report checkpoints/trial");
    assert!(
        report["warnings"][0]
            .as_str()
            .unwrap()
            .contains("seed-3: it holds seed 2"),
        "{report}"
    );

    sandbox.fail(
        "run trial.toml --set seeds=3 --set name=more --set start_from=checkpoints/trial/default",
        2,
        "holds seed 2",
    );
    assert_eq!(sandbox.json("status checkpoints/trial")["finished"], 2);
    copy(
        &sandbox.path(OTHER),
        &sandbox.path("checkpoints/trial/default/backup"),
    );
    let all = sandbox.json("report checkpoints/trial --all");
    assert!(
        all["warnings"]
            .to_string()
            .contains("backup repeats seed 2"),
        "{all}"
    );

    let config = sandbox.path("checkpoints/trial/default/seed-3/config.toml");
    fs::write(
        &config,
        fs::read_to_string(&config)
            .unwrap()
            .replace("seeds = [2]", "seeds = [3]"),
    )
    .unwrap();
    sandbox.fail("run trial.toml --set seeds=3", 2, "another seed");
    assert_eq!(
        sandbox.json("report checkpoints/trial")["configurations"][0]["runs"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
}

#[cfg(unix)]
#[test]
fn a_folder_that_cannot_be_read_is_not_an_empty_one() {
    // A link to itself stops even root.
    let sandbox = trained("");
    fs::remove_dir_all(sandbox.path(RUN)).unwrap();
    std::os::unix::fs::symlink("seed-1", sandbox.path(RUN)).unwrap();
    sandbox.fail("run trial.toml", 2, "seed-1: cannot be read");
    assert!(
        sandbox.json("report checkpoints/trial")["warnings"][0]
            .as_str()
            .unwrap()
            .contains("seed-1: cannot be read")
    );
}

#[test]
fn a_deleted_seed_is_missed() {
    let sandbox = trained("");
    fs::remove_dir_all(sandbox.path(RUN))
        .and_then(|()| fs::create_dir(sandbox.path(RUN)))
        .unwrap();
    assert!(
        sandbox.json("report checkpoints/trial")["warnings"][0]
            .as_str()
            .unwrap()
            .contains("1 of the planned runs")
    );
}

#[cfg(unix)]
#[test]
fn rows_are_added_to_the_metrics_and_the_events_without_replacing_the_files() {
    use std::os::unix::fs::MetadataExt;
    let sandbox = Sandbox::new(&format!("{TINY}output.tensorboard = true"));
    let mut child = sandbox
        .command("run trial.toml --only 0 --set games=1e7")
        .spawn()
        .unwrap();
    let rows = || {
        fs::read_to_string(sandbox.path(RUN).join("metrics.csv"))
            .map_or(0, |text| text.lines().count())
    };
    let growing = || {
        let paths = fs::read_dir(sandbox.path(RUN))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let is_log = |name: &str| name == "metrics.csv" || name.starts_with("events.");
        paths.filter(move |path| is_log(path.file_name().unwrap().to_str().unwrap()))
    };
    crate::sandbox::wait_until(|| rows() > 2);
    let open: Vec<_> = growing()
        .map(|path| (fs::File::open(&path).unwrap(), path))
        .collect();
    let seen = rows();
    crate::sandbox::wait_until(|| rows() > seen + 2);
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(
        open.len() == 2
            && open.iter().all(
                |(file, path)| file.metadata().unwrap().ino() == path.metadata().unwrap().ino()
            )
    );
}
