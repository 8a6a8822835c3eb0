//! A GPU shows that it agrees with the processor before it trains, and `devices --check` shows it
//! too.

use std::process::Command;

use crate::fleet::SMALL;
use crate::json::{Json, parse};
use crate::process::{Run, assert_has};
use crate::sandbox::{RUN, Sandbox};
use crate::wgpu::command_posing;

const CHECKING: &str = "checking once that this GPU agrees with cpu";
const TRAIN: &str = "run trial.toml --device wgpu --only 0";

/// With no memory of the other tests' proofs.
fn command(sandbox: &Sandbox, pose: &[(&str, &str)], line: &str) -> Command {
    let mut command = command_posing(sandbox, pose, line);
    command.env("XDG_CACHE_HOME", sandbox.path("cache"));
    command
}

fn wrong(right: f32, wrong: f32) -> String {
    format!("{},{}", right.to_bits(), wrong.to_bits())
}

#[test]
#[ignore = "needs a C compiler and Vulkan's headers"]
fn a_pass_is_remembered_for_its_driver_and_its_path() {
    let sandbox = Sandbox::new(SMALL);
    for (out, driver, batch, proves) in [
        ("a", "1.0", 1, true),
        ("b", "1.0", 1, false),
        ("c", "1.0", 3, true),
        ("d", "1.0", 3, false),
        ("e", "1.1", 3, true),
    ] {
        let line = format!("{TRAIN} --out {out} --set learner.batch={batch} --set games=3");
        let printed = command(&sandbox, &[("DRIVER", driver)], &line).ends(0, "");
        assert_eq!(printed.stderr.contains(CHECKING), proves, "{out}");
    }
}

#[test]
#[ignore = "needs a C compiler and Vulkan's headers"]
fn a_wrong_result_is_refused_by_name_and_trains_nothing() {
    let sandbox = Sandbox::new(SMALL);
    let chacha = format!("{},1", 0x6170_7865);
    for (constants, options, named, spared) in [
        (chacha, "", "dice: ", "legal plays: "),
        // The set of the 24 points loses one.
        ("33554430,33554426".into(), "", "legal plays: ", "dice: "),
        // A trace is dropped too soon.
        (wrong(1e-6, 0.6), "", "traces: ", "λ-returns: "),
        // pubeval plays races by its weights for contact.
        ("416,0".into(), "", "a match: ", "traces: "),
        (
            wrong(1.0, 1.01),
            "--set learner.batch=3",
            "choice of moves: ",
            "dice: ",
        ),
    ] {
        let pose = [("WRONG_CONSTANT", &*constants)];
        let printed = command(&sandbox, &pose, &format!("{TRAIN} {options}")).ends(1, named);
        assert_has(&printed.stderr, "will not train on it");
        assert!(!printed.stderr.contains(spared), "{}", printed.stderr);
        assert!(sandbox.rows(RUN) == 0 && !sandbox.has("cache/tdlab"));
    }
}

#[test]
#[ignore = "needs a C compiler and Vulkan's headers"]
fn the_check_times_a_card_that_agrees_and_forgets_one_that_does_not() {
    let sandbox = Sandbox::new(SMALL);
    let json = parse(
        &command(&sandbox, &[], "devices --check --json")
            .ends(0, "")
            .stdout,
    );
    assert_eq!(json["proof"].list().len(), 8);
    let speeds = json["speeds"].list();
    let fleets = Vec::from_iter(speeds.iter().map(|row| &row["runs_in_fleet"]));
    assert_eq!(fleets, [0, 64, 256, 1024, 4096, 0, 0]);
    let is_timed = |row: &serde_json::Value| row["plies_per_second"].as_f64() > Some(0.0);
    assert!(speeds.iter().all(is_timed), "{json}");
    let said = command(&sandbox, &[], TRAIN).ends(0, "").stderr;
    assert!(!said.contains(CHECKING));

    let pose = [("WRONG_CONSTANT", &*wrong(1e-6, 0.6))];
    let table = command(&sandbox, &pose, "devices --check").ends(1, "traces: ");
    assert_has(&table.stdout, "DIFFERS in a fleet: traces");
    assert_has(&table.stdout, "Agrees in a fleet: dice, legal plays");
    command(&sandbox, &pose, &format!("{TRAIN} --out again")).ends(1, CHECKING);
}
