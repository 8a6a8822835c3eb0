//! The pieces of the kernel that have an exact answer.

use cubecl::prelude::*;
use tdlab_games::backgammon::samples::legal_table;
use tdlab_net::gpu::adapter;

use super::loops_still_turn;
use crate::buffers::{argument, client};
use crate::proof::exact::{self, read_words, upload_words};

/// `games` holds the processor to GNU Backgammon's plays in these positions.
#[test]
fn the_legal_plays_are_gnubgs_in_the_processors_order() {
    let positions: Vec<_> = legal_table().map(|(position, _)| position).collect();
    assert_eq!(positions.len(), 2000);
    assert_eq!(exact::legal_plays(&positions).unwrap(), None);
}

#[cube(launch)]
fn turn_often(out: &mut Array<u32>, turns: u32) {
    let mut state = out[0];
    for _ in 0..turns {
        state = state * 1_664_525 + 1;
    }
    out[0] = state;
    out[1] = u32::cast_from(loops_still_turn(turns));
}

#[test]
fn a_loop_that_the_driver_cuts_short_is_noticed() {
    for turns in [1000, 100_000] {
        let out = upload_words(vec![0, 0]).unwrap();
        turn_often::launch(
            &client(&out),
            CubeCount::new_1d(1),
            CubeDim::new_1d(1),
            argument(&out),
            turns,
        );
        let right = (0..turns).fold(0u32, |state, _| {
            state.wrapping_mul(1_664_525).wrapping_add(1)
        });
        let out = read_words(&out).unwrap();
        let device = &adapter::probe().unwrap().description;
        assert_eq!(out[1] == 1, out[0] == right, "{turns} turns on {device}");
    }
}
