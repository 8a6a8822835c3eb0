//! With `--device wgpu`, small backgammon runs train together, and their folders are like any
//! others.

use std::fs::File;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::sandbox::{RUN, Sandbox, expect, wait_until};
use crate::wgpu::{APPLE, posing};

const SMALL: &str = "
    games = 6
    network = { hidden = 8, inputs = 'mover', outputs = 'points' }
    learner = { method = 'lambda-return', loss = 'cross-entropy', alpha = 0.08, average = 0.5 }
    evaluation = { every = 3, games = 4, diagnostic_games = 1 }
    output.recorded_games = 1
";
const TRAIN: &str = "run trial.toml --device wgpu";

fn status(sandbox: &Sandbox, run: &str) -> Value {
    serde_json::from_str(&sandbox.read(&format!("{run}/status.json"))).unwrap()
}

fn column(sandbox: &Sandbox, run: &str, name: &str) -> Vec<String> {
    let text = sandbox.read(&format!("{run}/metrics.csv"));
    let place = text
        .lines()
        .next()
        .unwrap()
        .split(',')
        .position(|column| column == name);
    let cell = |line: &str| {
        place
            .map_or("", |place| line.split(',').nth(place).unwrap())
            .to_owned()
    };
    text.lines().skip(1).map(cell).collect()
}

#[test]
fn runs_go_where_they_can_and_say_so() {
    let sandbox = Sandbox::new(&format!("seeds = 2\nsweep.'learner.batch' = [1, 3]{SMALL}"));
    let line = format!("{TRAIN} --set evaluation.opponents=['pubeval','random'] --json");
    let output = expect(
        sandbox.command(&line).output().unwrap(),
        0,
        "2 runs train in a fleet",
    );
    let said = String::from_utf8(output.stderr).unwrap().replace('\n', " ");
    assert!(
        said.contains("since a fleet needs a batch of 1 (batch=3)"),
        "{said}"
    );

    let [in_fleet, through_burn] =
        [1, 3].map(|batch| format!("checkpoints/trial/batch={batch}/seed-2"));
    assert_eq!(status(&sandbox, &in_fleet)["provenance"][0]["fleet"], true);
    assert_eq!(
        status(&sandbox, &through_burn)["provenance"][0]["fleet"],
        Value::Null
    );
    assert_eq!(column(&sandbox, &in_fleet, "on_gpu/pubeval"), ["1"; 3]);
    assert_eq!(column(&sandbox, &in_fleet, "on_gpu/random"), [""; 3]);
    assert_eq!(column(&sandbox, &through_burn, "on_gpu/pubeval"), [""; 3]);
    assert_eq!(sandbox.files(&format!("{in_fleet}/games")).len(), 3);
    assert_eq!(sandbox.json("status checkpoints/trial")["finished"], 4);
    let report = sandbox
        .succeed("report checkpoints/trial")
        .replace('\n', " ");
    assert!(
        report.contains("no verdict at equal CPU time: runs in a fleet"),
        "{report}"
    );

    // The processor measures stored checkpoints again, and on the same dice.
    let on_gpu = column(&sandbox, &in_fleet, "points/pubeval");
    sandbox.succeed(&format!("{TRAIN} --set evaluation.games=2"));
    sandbox.succeed(TRAIN);
    assert_eq!(column(&sandbox, &in_fleet, "on_gpu/pubeval"), [""; 3]);
    assert_eq!(column(&sandbox, &in_fleet, "points/pubeval"), on_gpu);
}

#[test]
fn a_run_that_is_cut_among_others_ends_as_an_unbroken_one_alone() {
    let sandbox = Sandbox::new(SMALL);
    let line = format!("{TRAIN} --set games=36");
    sandbox.succeed(&format!("{line} --out alone"));
    let rows = || {
        if sandbox.path(RUN).join("metrics.csv").exists() {
            sandbox.metrics(RUN).len()
        } else {
            0
        }
    };
    for signal in ["INT", "KILL"] {
        let before = rows();
        let mut command = sandbox.command(&format!("{line} --set seeds=2"));
        let child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        wait_until(|| rows() > before + 1);
        Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", child.id())])
            .status()
            .unwrap();
        assert!(!child.wait_with_output().unwrap().status.success());
    }
    sandbox.succeed(&format!("{line} --set seeds=2"));
    assert_eq!(
        sandbox.metrics(RUN),
        sandbox.metrics(&format!("alone/{RUN}"))
    );
    assert!(
        sandbox.files(&format!("{RUN}/checkpoints"))
            == sandbox.files(&format!("alone/{RUN}/checkpoints"))
    );
}

#[test]
fn a_run_that_diverges_fails_alone() {
    let sandbox = Sandbox::new(
        &format!("sweep.'learner.alpha' = [0.01, 1e30]{SMALL}").replace("alpha = 0.08, ", ""),
    );
    sandbox.fail(
        &format!("{TRAIN} --set network.activation=relu"),
        1,
        "1 of 2 runs failed",
    );
    let counts = sandbox.json("status checkpoints/trial");
    assert_eq!([&counts["finished"], &counts["failed"]], [1, 1]);
}

#[test]
fn tuning_rungs_and_rounds_work_in_a_fleet() {
    let steps = "
        sweep = { 'network.hidden' = [4, 8], 'learner.lambda' = [0.2, 0.8] }
        confirm = { tune = ['learner.lambda'], seeds = [11, 12, 13, 14], rungs = [3], keep = 0.5 }
        until.round = 2";
    let sandbox = Sandbox::new(&format!("{steps}{}", SMALL.replace("hidden = 8, ", "")));
    let runs = sandbox.json(TRAIN)["runs"].as_array().unwrap().clone();
    let count = |stage, state| {
        runs.iter()
            .filter(|run| run["stage"] == stage && run["status"] == state)
            .count()
    };
    assert_eq!(
        [count("tuning", "paused"), count("tuning", "finished")],
        [2, 2]
    );
    assert!(count("final", "finished") >= 4);
}

#[test]
fn the_chosen_adapter_is_used_and_recorded() {
    let sandbox = Sandbox::new(SMALL);
    let adapters = sandbox.json("devices")["adapters"]
        .as_array()
        .unwrap()
        .clone();
    let last = adapters.len() - 1;
    sandbox.fail(
        &format!("{TRAIN} --adapter {}", last + 1),
        2,
        "fits none of this machine's adapters",
    );
    sandbox.fail("run trial.toml --adapter 0", 2, "needs --device wgpu");
    sandbox.succeed(&format!("{TRAIN} --adapter {last}"));
    let made = &status(&sandbox, RUN)["provenance"][0];
    assert_eq!(
        [&made["adapter"], &made["hardware"]],
        [&adapters[last]["number"], &adapters[last]["name"]]
    );
}

/// Any GPU is far slower than the processor for one small run.
#[test]
fn a_far_slower_device_gives_both_estimates_before_it_trains() {
    let sandbox = Sandbox::new(SMALL);
    let mut command = sandbox.command(&format!(
        "{TRAIN} --set games=1000000 --set evaluation.every=100000"
    ));
    let mut child = command
        .stderr(File::create(sandbox.path("log")).unwrap())
        .spawn()
        .unwrap();
    wait_until(|| sandbox.path(RUN).exists());
    child.kill().and_then(|()| child.wait()).unwrap();
    let said = sandbox.read("log").replace('\n', " ");
    assert!(
        said.contains("on wgpu, and about") && said.contains("on cpu. To change"),
        "{said}"
    );
}

#[test]
fn slurm_gives_a_fleet_one_task_and_warns_of_a_missing_gpu() {
    let sandbox = Sandbox::new(&format!("seeds = 3\nsweep.'learner.batch' = [1, 3]{SMALL}"));
    let output = sandbox
        .command(&format!("{TRAIN} --slurm --dry-run"))
        .output()
        .unwrap();
    let scripts = String::from_utf8(expect(output, 0, "add --gpus 1").stdout).unwrap();
    assert!(
        scripts.contains("fleets=(0,2,4)") && scripts.contains("--array=1,3,5"),
        "{scripts}"
    );
}

#[test]
fn bench_times_the_whole_fleet() {
    let json = Sandbox::new(SMALL)
        .json("bench trial.toml --set seeds=5 --device cpu --device wgpu --seconds 0.2");
    let [cpu, gpu] = [0, 1].map(|at| &json["experiment"][at]);
    assert_eq!(
        [&cpu["runs_in_fleet"], &gpu["runs_in_fleet"], &gpu["runs"]],
        [0, 5, 5]
    );
    assert!(gpu["seconds"].as_f64() > Some(0.0), "{json}");
}

#[test]
#[ignore = "needs a C compiler and Vulkan's headers"]
fn a_fleet_gives_the_same_weights_on_a_small_card() {
    let sandbox = Sandbox::new(SMALL);
    let wide = "--set network.hidden=512 --set seeds=24 --set games=1 --set evaluation.games=0 --only 0-23";
    sandbox.succeed(&format!("{TRAIN} {wide} --out ample"));
    for (out, limit) in [
        ("narrow", ("BINDING_BYTES", "4194304")),
        ("short", ("LARGEST_ALLOCATION", "16777216")),
    ] {
        let mut command = posing(
            &sandbox,
            &[APPLE[0], APPLE[1], limit],
            &format!("{wide} --out {out}"),
        );
        expect(command.output().unwrap(), 0, "");
        let last =
            |out| sandbox.final_checkpoint(&format!("{out}/checkpoints/trial/default/seed-24"));
        assert!(last(out) == last("ample"), "{out}");
    }
}
