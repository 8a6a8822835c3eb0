//! The network's arithmetic, held to Burn's autodiff and to equations that are written out afresh.

mod models;
mod passes;
mod random_module;
mod tracing;
mod vectors;

use fearless_simd::Level;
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

/// Every instruction set that this processor has.
fn levels() -> impl Iterator<Item = Level> {
    let levels = [
        Some(Level::new()),
        #[cfg(target_arch = "x86_64")]
        Level::new().as_avx2().map(Level::Avx2),
        Some(Level::baseline()),
    ];
    levels.into_iter().flatten()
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
        inputs: rows.slice(position..position + 1),
        logit,
    }
}
