//! A GPU that fails in the middle of a training ends its runs, and spoils nothing that they saved.

use crate::fleet::SMALL;
use crate::process::{Run, assert_has, expect, send, wait_until};
use crate::sandbox::{RUN, Sandbox};
use crate::wgpu::{RANDOM_GAMES, posing};

const IN_A_FLEET: &str = "--set games=60 --set seeds=2 --only 0-1";
const THROUGH_BURN: &str = "--set games=16 --set evaluation.every=2 --set learner.batch=2 --set seeds=2 \
     --set output.recorded_games=1 --only 0-1";

/// Has each accident after one more checkpoint, and then trains to the end.
fn survives(experiment: &str, options: &str, accidents: &[(&str, &str)]) {
    let sandbox = Sandbox::new(experiment);
    posing(&sandbox, &[], &format!("{options} --out unbroken")).ends(0, "");
    for (accident, cause) in accidents {
        let before = sandbox.rows(RUN);
        let mut child = posing(&sandbox, &[], options).start();
        wait_until(|| sandbox.rows(RUN) > before.max(1));
        sandbox.write(accident, "");
        wait_until(|| child.try_wait().unwrap().is_some());
        let printed = expect(child.wait_with_output().unwrap(), 1, cause);
        assert_has(printed.stderr, "2 of 2 runs failed");
        assert_has(sandbox.status(RUN), cause);
        std::fs::remove_file(sandbox.path(accident)).ok();
    }
    posing(&sandbox, &[], options).ends(0, "");
    sandbox.assert_same_run(RUN, &format!("unbroken/{RUN}"));
}

const LOSS: (&str, &str) = ("lose", "the GPU was lost (its driver says");
const DROP: (&str, &str) = ("drop", "the system ended a launch before it was done");

#[test]
#[ignore = "needs a C compiler and Vulkan's headers"]
fn a_fleet_carries_on_after_a_lost_device_or_a_launch_that_did_not_end() {
    survives(SMALL, IN_A_FLEET, &[LOSS, DROP]);
}

#[test]
#[ignore = "needs a C compiler and Vulkan's headers"]
fn so_does_a_run_through_burn() {
    survives(RANDOM_GAMES, THROUGH_BURN, &[LOSS, DROP]);
}

#[test]
#[ignore = "needs a C compiler and Vulkan's headers"]
fn a_task_that_a_launch_leaves_out_is_noticed() {
    let sandbox = Sandbox::new(SMALL);
    // The proof's launches are then out of the way.
    posing(&sandbox, &[], "--only 0 --out proved").ends(0, "");
    // The first launch of the two runs fetches their weights, and the others train.
    for launch in ["1", "3"] {
        // So few games are not timed first, which would use up the accident.
        let options =
            format!("--set games=49 --set seeds=2 --set evaluation.games=0 --out {launch}");
        let cause = "did not run a launch to its end";
        posing(&sandbox, &[("SHORTEN", launch)], &options).ends(1, cause);
    }
}

#[test]
#[ignore = "needs a C compiler and Vulkan's headers"]
fn a_card_that_hangs_is_given_up_and_sooner_at_a_signal() {
    let sandbox = Sandbox::new(SMALL);
    for (signal, cause, state) in [
        (true, "stopped and saved", "\"unfinished\""),
        (false, "no answer in 20 s", "\"failed\""),
    ] {
        let before = sandbox.rows(RUN);
        let child = posing(&sandbox, &[("CARD", "yes")], IN_A_FLEET).start();
        wait_until(|| sandbox.rows(RUN) > before.max(1));
        sandbox.write("hang", "");
        if signal {
            send("TERM", child.id());
        }
        expect(child.wait_with_output().unwrap(), 1, cause);
        assert_has(sandbox.status(RUN), state);
        std::fs::remove_file(sandbox.path("hang")).unwrap();
    }
}
