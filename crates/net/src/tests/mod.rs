//! The network's arithmetic, held to Burn's autodiff and to equations that are written out afresh.

mod models;
mod optimisers;
mod passes;
mod vectors;

use tdlab_core::Stream;
use tdlab_core::game::{Input, InputRows};

use super::reference::{assert_close, autodiff_gradient};
use super::*;

const INPUTS: usize = 70;

fn config(hidden: &[usize], activation: Activation, outputs: Head) -> NetworkConfig {
    NetworkConfig {
        hidden: hidden.into(),
        activation,
        outputs,
        ..Default::default()
    }
}

fn first_weights(config: &NetworkConfig, inputs: usize, seed: u64) -> Weights {
    Weights::initial(&Architecture::new(config, inputs).unwrap(), seed)
}

fn random_positions(stream: &mut Stream, count: usize) -> InputRows {
    let mut rows = InputRows::default();
    for _ in 0..count {
        let input = |_| Input::new(stream.below(INPUTS), 3.0 * stream.fraction() as f32 - 1.0);
        rows.push(|inputs| inputs.extend((0..20).map(input)));
    }
    rows
}

fn logit_at(rows: &InputRows, position: usize, logit: usize) -> LogitAt<'_> {
    LogitAt {
        position,
        inputs: rows.row(position),
        logit,
    }
}
