//! A damaged folder is repaired where that is exact, and otherwise refused by name.

use std::fs;

use crate::lab::{Lab, RUN, TINY, copy};

const OTHER: &str = "checkpoints/trial/default/seed-2";
const LAST: &str = "checkpoints/0000000060.safetensors";

fn trained(learner: &str) -> Lab {
    let lab = Lab::new(&format!("{TINY}seeds = 2\n{learner}"));
    lab.succeed("run trial.toml");
    lab
}

fn delete(lab: &Lab, file: &str) {
    fs::remove_file(lab.path(RUN).join(file)).unwrap();
}

/// The report must name the file, and count the other seed alone.
#[track_caller]
fn assert_left_out(lab: &Lab, file: &str) {
    let report = lab.json("report checkpoints/trial");
    assert!(report["warnings"][0].as_str().unwrap().contains(&format!("seed-1/{file}")), "{report}");
    assert_eq!(report["configurations"][0]["runs"].as_array().unwrap().len(), 1);
}

#[test]
fn lost_rows_of_the_metrics_are_made_again_to_the_byte() {
    let lab = trained("");
    let (path, whole) = (lab.path(RUN).join("metrics.csv"), lab.read(&format!("{RUN}/metrics.csv")));
    let line_ends: Vec<usize> = whole.match_indices('\n').map(|(at, _)| at + 1).collect();
    for length in [0, 9, line_ends[0], line_ends[1], line_ends[2] + 12] {
        fs::write(&path, &whole[..length]).unwrap();
        assert_left_out(&lab, "metrics.csv");
        lab.succeed("run trial.toml --only 0");
        assert_eq!(fs::read_to_string(&path).unwrap(), whole);
    }
    delete(&lab, "metrics.csv");
    assert_left_out(&lab, "metrics.csv");
    lab.succeed("run trial.toml --only 0");
    assert_eq!(fs::read_to_string(&path).unwrap(), whole);

    delete(&lab, "metrics.csv");
    delete(&lab, "checkpoints/0000000030.safetensors");
    lab.fail("run trial.toml", 2, "row for 30 games is missing");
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
        let lab = trained("");
        copy(&lab.path(OTHER).join(file), &lab.path(RUN).join(file));
        lab.fail("run trial.toml", 2, cause);
    }
}

#[test]
fn another_runs_checkpoint_is_neither_played_nor_scored() {
    let lab = trained("");
    let middle = "checkpoints/0000000030.safetensors";
    copy(&lab.path(OTHER).join(middle), &lab.path(RUN).join(middle));
    lab.fail(&format!("evaluate {RUN} --opponent random"), 1, "0000000030.safetensors: damaged");
    copy(&lab.path(OTHER).join(LAST), &lab.path(RUN).join(LAST));
    lab.fail(&format!("match {RUN} random"), 2, "0000000060.safetensors: damaged");
}

#[test]
fn a_lost_last_checkpoint_is_never_replaced_by_an_earlier_one() {
    let lab = trained("learner.average = 0.5");
    let before = lab.final_weights(RUN);
    delete(&lab, LAST);
    lab.fail(&format!("match {RUN} random"), 2, "0000000060.safetensors");
    lab.fail(&format!("run trial.toml --set name=more --set start_from={RUN}"), 2, "is missing");
    lab.succeed("run trial.toml --only 0");
    assert!(lab.final_weights(RUN) == before);

    // A run with a schedule keeps no state from which to write it again.
    let lab = trained("learner.final_alpha = 0");
    delete(&lab, LAST);
    lab.fail("run trial.toml", 2, "0000000060.safetensors: the run's last checkpoint is missing");
}

#[test]
fn a_folder_without_its_configuration_takes_no_other() {
    let lab = trained("");
    let before = lab.files(RUN);
    fs::remove_dir_all(lab.path(OTHER)).unwrap();
    delete(&lab, "config.toml");
    lab.fail("run trial.toml --set learner.lambda=0.1", 2, "config.toml is missing");
    lab.succeed("run trial.toml --only 0");
    assert!(lab.files(RUN) == before);
    delete(&lab, "status.json");
    lab.fail("run trial.toml", 2, "status.json");
}

#[test]
fn a_copied_folder_is_not_another_seed() {
    let lab = trained("");
    copy(&lab.path(OTHER), &lab.path("checkpoints/trial/default/seed-3"));
    lab.fail("run trial.toml --set seeds=3", 2, "holds seed 2, and not seed 3");
    let report = lab.json("report checkpoints/trial");
    assert!(report["warnings"][0].as_str().unwrap().contains("seed-3: it holds seed 2"), "{report}");

    lab.fail(
        "run trial.toml --set seeds=3 --set name=more --set start_from=checkpoints/trial/default",
        2,
        "holds seed 2",
    );
    assert_eq!(lab.json("status checkpoints/trial")["finished"], 2);
    copy(&lab.path(OTHER), &lab.path("checkpoints/trial/default/backup"));
    assert!(
        lab.json("report checkpoints/trial")["warnings"][1]
            .as_str()
            .unwrap()
            .contains("backup repeats seed 2")
    );

    let config = lab.path("checkpoints/trial/default/seed-3/config.toml");
    fs::write(&config, fs::read_to_string(&config).unwrap().replace("seeds = [2]", "seeds = [3]")).unwrap();
    lab.fail("run trial.toml --set seeds=3", 2, "another seed");
    assert_eq!(
        lab.json("report checkpoints/trial")["configurations"][0]["runs"].as_array().unwrap().len(),
        2
    );
}

#[cfg(unix)]
#[test]
fn a_folder_that_cannot_be_read_is_not_an_empty_one() {
    // A link to itself stops even root.
    let lab = trained("");
    fs::remove_dir_all(lab.path(RUN)).unwrap();
    std::os::unix::fs::symlink("seed-1", lab.path(RUN)).unwrap();
    lab.fail("run trial.toml", 2, "seed-1: cannot be read");
    assert!(
        lab.json("report checkpoints/trial")["warnings"][0]
            .as_str()
            .unwrap()
            .contains("seed-1: cannot be read")
    );
}

#[test]
fn a_deleted_seed_is_missed() {
    let lab = trained("");
    fs::remove_dir_all(lab.path(RUN)).and_then(|()| fs::create_dir(lab.path(RUN))).unwrap();
    assert!(
        lab.json("report checkpoints/trial")["warnings"][0]
            .as_str()
            .unwrap()
            .contains("1 of the planned runs")
    );
}

#[cfg(unix)]
#[test]
fn rows_are_added_to_the_metrics_and_the_events_without_replacing_the_files() {
    use std::os::unix::fs::MetadataExt;
    let lab = Lab::new(&format!("{TINY}output.tensorboard = true"));
    let mut child = lab.command("run trial.toml --only 0 --set games=1e7").spawn().unwrap();
    let rows =
        || fs::read_to_string(lab.path(RUN).join("metrics.csv")).map_or(0, |text| text.lines().count());
    let growing = || {
        let paths = fs::read_dir(lab.path(RUN)).unwrap().map(|entry| entry.unwrap().path());
        let is_log = |name: &str| name == "metrics.csv" || name.starts_with("events.");
        paths.filter(move |path| is_log(path.file_name().unwrap().to_str().unwrap()))
    };
    crate::lab::wait_until(|| rows() > 2);
    let open: Vec<_> = growing().map(|path| (fs::File::open(&path).unwrap(), path)).collect();
    let seen = rows();
    crate::lab::wait_until(|| rows() > seen + 2);
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(
        open.len() == 2
            && open
                .iter()
                .all(|(file, path)| file.metadata().unwrap().ino() == path.metadata().unwrap().ino())
    );
}
