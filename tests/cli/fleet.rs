//! With `--device wgpu`, small backgammon runs train together, and their folders are like any
//! others.

use std::fs::File;

use serde_json::Value;

use crate::json::{Json, parse};
use crate::process::{Run, assert_has, kill, send, wait_until};
use crate::sandbox::{RUN, Sandbox};
use crate::wgpu::{APPLE, posing};

pub const SMALL: &str = "
    games = 6
    network = { hidden = 8, inputs = 'mover', outputs = 'points' }
    learner = { method = 'lambda-return', loss = 'cross-entropy', alpha = 0.08, average = 0.5 }
    evaluation = { every = 3, games = 4, diagnostic_games = 1 }
    output.recorded_games = 1
";
const TRAIN: &str = "run trial.toml --device wgpu";

fn column(sandbox: &Sandbox, run: &str, name: &str) -> Vec<String> {
    let text = sandbox.read(&format!("{run}/metrics.csv"));
    let mut header = text.lines().next().unwrap().split(',');
    let place = header.position(|column| column == name);
    let cell = |line: &str| match place {
        Some(place) => line.split(',').nth(place).unwrap().to_owned(),
        None => String::new(),
    };
    text.lines().skip(1).map(cell).collect()
}

#[test]
fn runs_go_where_they_can_and_say_so() {
    let sandbox = Sandbox::new(&format!("seeds = 2\nsweep.'learner.batch' = [1, 3]{SMALL}"));
    let line = format!("{TRAIN} --set evaluation.opponents=['pubeval','random'] --json");
    let printed = sandbox.command(&line).ends(0, "2 runs train in a fleet");
    let said = printed.stderr.replace('\n', " ");
    assert_has(&said, "since a fleet needs a batch of 1 (batch=3)");

    let [in_fleet, through_burn] =
        [1, 3].map(|batch| format!("checkpoints/trial/batch={batch}/seed-2"));
    let mark = |run: &str| parse(&sandbox.status(run))["provenance"][0]["fleet"].take();
    assert_eq!(mark(&in_fleet), true);
    assert_eq!(mark(&through_burn), Value::Null);
    assert_eq!(column(&sandbox, &in_fleet, "on_gpu/pubeval"), ["1"; 3]);
    assert_eq!(column(&sandbox, &in_fleet, "on_gpu/random"), [""; 3]);
    assert_eq!(column(&sandbox, &through_burn, "on_gpu/pubeval"), [""; 3]);
    assert_eq!(sandbox.files(&format!("{in_fleet}/games")).len(), 3);
    assert_eq!(sandbox.json("status checkpoints/trial")["finished"], 4);
    let report = sandbox
        .succeed("report checkpoints/trial")
        .replace('\n', " ");
    assert_has(&report, "no verdict at equal CPU time: runs in a fleet");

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

    for signal in ["INT", "KILL"] {
        let before = sandbox.rows(RUN);
        let child = sandbox.command(&format!("{line} --set seeds=2")).start();
        wait_until(|| sandbox.rows(RUN) > before + 1);
        send(signal, child.id());
        assert!(!child.wait_with_output().unwrap().status.success());
    }
    sandbox.succeed(&format!("{line} --set seeds=2"));
    let alone = format!("alone/{RUN}");
    assert_eq!(sandbox.metrics(RUN), sandbox.metrics(&alone));
    let checkpoints = |run: &str| sandbox.files(&format!("{run}/checkpoints"));
    assert!(checkpoints(RUN) == checkpoints(&alone));
}

#[test]
fn a_run_that_diverges_fails_alone() {
    let sandbox = Sandbox::new(
        &format!("sweep.'learner.alpha' = [0.01, 1e30]{SMALL}").replace("alpha = 0.08, ", ""),
    );
    let line = format!("{TRAIN} --set network.activation=relu");
    sandbox.fail(&line, 1, "1 of 2 runs failed");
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
    let json = sandbox.json(TRAIN);
    let count = |stage, state| {
        let is_counted = |run: &&Value| run["stage"] == stage && run["status"] == state;
        json["runs"].list().iter().filter(is_counted).count()
    };
    assert_eq!(count("tuning", "paused"), 2);
    assert_eq!(count("tuning", "finished"), 2);
    assert!(count("final", "finished") >= 4);
}

#[test]
fn the_chosen_adapter_is_used_and_recorded() {
    let sandbox = Sandbox::new(SMALL);
    let devices = sandbox.json("devices");
    let adapters = devices["adapters"].list();
    let last = adapters.len() - 1;
    let line = format!("{TRAIN} --adapter {}", last + 1);
    sandbox.refuse(&line, "fits none of this machine's adapters");
    sandbox.refuse("run trial.toml --adapter 0", "needs --device wgpu");
    sandbox.succeed(&format!("{TRAIN} --adapter {last}"));
    let made = &parse(&sandbox.status(RUN))["provenance"][0];
    assert_eq!(
        [&made["adapter"], &made["hardware"]],
        [&adapters[last]["number"], &adapters[last]["name"]]
    );
}

/// Any GPU is far slower than the processor for one small run.
#[test]
fn a_far_slower_device_gives_both_estimates_before_it_trains() {
    let sandbox = Sandbox::new(SMALL);
    let line = format!("{TRAIN} --set games=1000000 --set evaluation.every=100000");
    let log = File::create(sandbox.path("log")).unwrap();
    let child = sandbox.command(&line).stderr(log).spawn().unwrap();
    wait_until(|| sandbox.has(RUN));
    kill(child);
    let said = sandbox.read("log").replace('\n', " ");
    assert_has(&said, "on wgpu, and about");
    assert_has(&said, "on cpu. To change");
}

#[test]
fn slurm_gives_a_fleet_one_task_and_warns_of_a_missing_gpu() {
    let sandbox = Sandbox::new(&format!("seeds = 3\nsweep.'learner.batch' = [1, 3]{SMALL}"));
    let scripts = sandbox.fail(&format!("{TRAIN} --slurm --dry-run"), 0, "add --gpus 1");
    assert_has(&scripts, "fleets=(0,2,4)");
    assert_has(&scripts, "--array=1,3,5");
}

#[test]
fn a_slurm_job_takes_the_software_adapter_only_by_its_name() {
    let sandbox = Sandbox::new(SMALL);
    let in_a_job = |adapter: &str| {
        let mut command = sandbox.command(&format!("{TRAIN} --only 0 --adapter {adapter}"));
        command.env("SLURM_JOB_ID", "7");
        command
    };
    let devices = sandbox.json("devices");
    let last = devices["adapters"].list().last().unwrap();
    let mut by_number = in_a_job(&last["number"].to_string());
    if last["name"].to_string().contains("llvmpipe") {
        by_number.ends(1, "`--adapter llvmpipe` uses it all the same");
        assert!(!sandbox.has(RUN));
        in_a_job("llvmpipe").ends(0, "software adapter");
    } else {
        // This machine has only cards.
        by_number.ends(0, "in a fleet");
    }
}

/// The device has nothing more to do when the host waits for the newest submission.
#[test]
#[ignore = "needs a C compiler and Vulkan's headers"]
fn the_device_has_a_launch_queued_while_the_host_waits() {
    let sandbox = Sandbox::new(SMALL);
    sandbox.succeed(&format!("{TRAIN} --only 0 --out proved"));
    let rounds = "--set games=90 --set evaluation.every=30 --set evaluation.games=0 --only 0";
    posing(&sandbox, &[("WAIT_LOG", "log")], rounds).ends(0, "");
    let (mut newest, mut waits, mut last_in_line) = ("", 0, Vec::new());
    let log = sandbox.read("log");
    for (event, number) in log.lines().filter_map(|line| line.split_once(' ')) {
        match event {
            "0" => newest = number,
            _ if number == newest => last_in_line.push(number),
            _ => waits += 1,
        }
    }
    last_in_line.dedup();
    // That may happen once a round, and there are three or four rounds of some thirty launches.
    assert!(
        waits > 30 && 10 * last_in_line.len() < waits,
        "{waits}, {last_in_line:?}"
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
        let options = format!("{wide} --out {out}");
        posing(&sandbox, &[APPLE[0], APPLE[1], limit], &options).ends(0, "");
        let last =
            |out| sandbox.final_checkpoint(&format!("{out}/checkpoints/trial/default/seed-24"));
        assert!(last(out) == last("ample"), "{out}");
    }
}
