//! Every checkpoint that `--device wgpu` saves is the one that `cpu` saves, under any GPU's limits.

use std::collections::HashMap;
use std::process::Command;

use safetensors::SafeTensors;

use crate::process::{Run, assert_has};
use crate::sandbox::{RUN, Sandbox};

/// All the moves are random, so no near-tie can send the devices down different games. The inputs
/// and a batch's positions are both over 512, which makes the gradient a wide product.
pub const RANDOM_GAMES: &str = "
    game = 'ultimate'
    games = 48
    network = { hidden = 4, activation = 'sigmoid' }
    evaluation = { every = 16, games = 0, final_games = 0 }
    output.recorded_games = 0
    [learner]
    batch = 16
    optimiser = 'sgd'
    alpha = 0.001
    final_alpha = 0.001
    warmup = 0
    weight_decay = 0
    exploration = 1
";
pub const APPLE: [(&str, &str); 2] = [("SUBGROUP_SIZE", "32"), ("WORKGROUP_BYTES", "32768")];
const NVIDIA: [(&str, &str); 2] = [("SUBGROUP_SIZE", "32"), ("WORKGROUP_BYTES", "49152")];
const OLDER_AMD: [(&str, &str); 2] = [("SUBGROUP_SIZE", "64"), ("WORKGROUP_BYTES", "65536")];

fn weights(bytes: &[u8]) -> Vec<f32> {
    let file = SafeTensors::deserialize(bytes).unwrap();
    let mut tensors = file.tensors();
    tensors.sort_by(|a, b| a.0.cmp(&b.0));
    let numbers = tensors.iter().flat_map(|(_, own)| own.data().as_chunks().0);
    numbers.copied().map(f32::from_le_bytes).collect()
}

/// Compares what each checkpoint adds to the one before, since the weights themselves are mostly
/// the initial ones.
#[track_caller]
fn assert_steps_match_cpu(sandbox: &Sandbox, count: usize) {
    let [gpu, cpu] = ["gpu", "cpu"].map(|out| {
        let saved = sandbox.files(&format!("{out}/{RUN}/checkpoints"));
        Vec::from_iter(saved.iter().map(|(_, bytes)| weights(bytes)))
    });
    assert_eq!((gpu.len(), cpu.len()), (count, count));
    let distance = |a: &[f32], b: &[f32]| {
        let squares = a.iter().zip(b).map(|(a, b)| (a - b).powi(2));
        squares.sum::<f32>().sqrt()
    };
    for at in 1..count {
        let error = distance(&gpu[at], &cpu[at]);
        let step = distance(&cpu[at], &cpu[at - 1]);
        assert!(
            error < 0.01 * step,
            "checkpoint {at} is {error} from the right one, after a step of {step}"
        );
    }
}

/// A training for which the software adapter poses as `tests/vulkan_limits.c` describes.
pub fn posing(sandbox: &Sandbox, limits: &[(&str, &str)], options: &str) -> Command {
    let line = format!("run trial.toml --device wgpu {options}");
    command_posing(sandbox, limits, &line)
}

pub fn command_posing(sandbox: &Sandbox, limits: &[(&str, &str)], line: &str) -> Command {
    let library = sandbox.path("libvulkan.so.1");
    if !library.exists() {
        let cc = || Command::new("cc");
        let loader = cc().arg("-print-file-name=libvulkan.so.1").ends(0, "");
        let define = format!("-DLOADER=\"{}\"", loader.stdout.trim());
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/vulkan_limits.c");
        // Were it ever unloaded, the next search for its name would find the real loader.
        let options = ["-shared", "-fPIC", "-Wl,-z,nodelete", &define, source, "-o"];
        cc().args(options).arg(library).ends(0, "");
    }
    let mut command = sandbox.command(line);
    command
        .env("LD_LIBRARY_PATH", sandbox.path(""))
        .envs(limits.iter().copied());
    command
}

#[test]
fn each_checkpoint_holds_its_own_step_also_after_a_resume() {
    for learner in ["", "average = 0.5"] {
        let sandbox = Sandbox::new(&format!("{RANDOM_GAMES}{learner}"));
        sandbox.succeed("run trial.toml --only 0 --out cpu");
        sandbox.succeed("run trial.toml --only 0 --out gpu --device wgpu --set games=32");
        sandbox.succeed("run trial.toml --only 0 --out gpu --device wgpu");
        assert_steps_match_cpu(&sandbox, 4);
    }
}

#[test]
#[ignore = "needs a C compiler and Vulkan's headers"]
fn wide_products_are_right_under_each_makers_limits() {
    let deep = "--set network.hidden=[520,8] --set games=16";
    for (limits, network, checkpoints) in [
        (APPLE, "", 4),
        (APPLE, deep, 2),
        (NVIDIA, "", 4),
        (OLDER_AMD, "", 4),
    ] {
        let sandbox = Sandbox::new(RANDOM_GAMES);
        sandbox.succeed(&format!("run trial.toml --only 0 --out cpu {network}"));
        posing(&sandbox, &limits, &format!("--only 0 --out gpu {network}")).ends(0, "");
        assert_steps_match_cpu(&sandbox, checkpoints);
    }
}

#[test]
#[ignore = "needs a C compiler and Vulkan's headers"]
fn a_launch_that_fails_ends_the_run_with_its_cause() {
    let sandbox = Sandbox::new(RANDOM_GAMES);
    let too_small = [("SUBGROUP_SIZE", "32"), ("WORKGROUP_BYTES", "4096")];
    posing(&sandbox, &too_small, "--only 0").ends(1, "shared memory");
    assert_has(sandbox.status(RUN), "\"failed\"");
    assert_eq!(sandbox.rows(RUN), 0);
}

#[test]
#[ignore = "needs a C compiler and Vulkan's headers"]
fn device_memory_does_not_grow_from_run_to_run() {
    let sandbox = Sandbox::new(RANDOM_GAMES);
    let held_at_the_end = |seeds: u32| {
        let log = format!("memory-{seeds}.log");
        let line = format!("--set games=2 --set learner.batch=2 --set seeds={seeds} --out {seeds}");
        posing(&sandbox, &[("MEMORY_LOG", &log)], &line).ends(0, "");
        let (log, mut held) = (sandbox.read(&log), HashMap::new());
        let total = |(handle, bytes): (&str, &str)| {
            held.insert(handle.to_owned(), bytes.parse::<u64>().unwrap());
            held.values().sum::<u64>()
        };
        let entries = log.lines().filter_map(|line| line.split_once(' '));
        Vec::from_iter(entries.map(total)).pop().unwrap()
    };
    // The first also makes the proof.
    held_at_the_end(1);
    assert_eq!(held_at_the_end(6), held_at_the_end(2));
}
