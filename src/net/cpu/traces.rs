//! Eligibility traces for the `cpu` device.

use fearless_simd::Simd;

use super::kernels::{self, Block, floats_mut, members};
use super::params::Params;
use crate::game::Input;
use crate::net::{Outputs, Shape};

/// When the common factor falls below this it is multiplied in, before the stored numbers can overflow.
const SMALLEST_SCALE: f32 = 1e-6;
/// Traces that have decayed below this cannot move any weight. They are dropped, as subnormal numbers are slow.
const NEGLIGIBLE: f32 = 1e-12;

/// One game's traces: a number for each parameter and output.
#[derive(Clone)]
pub struct GameTraces {
    pub per_output: Vec<Params>,
    /// The first layer's rows that may be non-zero, as a bit set. The rest are skipped.
    live_rows: Vec<u64>,
}

/// Each true trace is `scale` times the stored one, so that decaying them all is one multiplication.
#[derive(Clone, Default)]
pub struct Traces {
    pub games: Vec<GameTraces>,
    pub scale: f32,
    playing: Vec<usize>,
}

impl GameTraces {
    #[inline(always)]
    pub fn mark_live(&mut self, inputs: &[Input]) {
        let bias_row = self.per_output[0].hidden[0].rows - 1;
        for row in inputs.iter().map(|input| input.index as usize).chain([bias_row]) {
            self.live_rows[row / 64] |= 1 << (row % 64);
        }
    }

    #[inline(always)]
    pub fn rescale(&mut self, factor: f32) {
        for (word, rows) in self.live_rows.iter_mut().enumerate() {
            for row in members(word, *rows) {
                let mut is_live = false;
                for trace in &mut self.per_output {
                    is_live |= rescale(trace.hidden[0].row_mut(row), factor);
                }
                *rows &= !(u64::from(!is_live) << (row % 64));
            }
        }
        for trace in &mut self.per_output {
            for matrix in trace.matrices_mut().skip(1) {
                rescale(&mut matrix.blocks, factor);
            }
        }
    }
}

impl Traces {
    #[inline(always)]
    pub fn reset(&mut self, shape: &Shape, games: usize) {
        self.games.truncate(games);
        for game in &mut self.games {
            game.rescale(0.0);
        }
        self.games.resize_with(games, || GameTraces {
            per_output: vec![Params::zeros(shape); shape.head.outputs()],
            live_rows: vec![0; shape.inputs / 64 + 1],
        });
        self.scale = 1.0;
        self.playing.clear();
    }

    /// Decays the traces of the games still playing, and forgets the others.
    #[inline(always)]
    pub fn decay(&mut self, factor: f32, playing: &[usize]) {
        playing.clone_into(&mut self.playing);
        self.scale *= factor;
        if self.scale < SMALLEST_SCALE {
            for &game in playing {
                self.games[game].rescale(self.scale);
            }
            self.scale = 1.0;
        }
    }

    /// `target += factor · Σ error · trace`.
    #[inline(always)]
    pub fn add_to<S: Simd>(&self, simd: S, target: &mut Params, errors: &[Outputs], factor: f32) {
        for &number in &self.playing {
            let game = &self.games[number];
            for (trace, error) in game.per_output.iter().zip(errors[number]) {
                let factor = factor * self.scale * error;
                kernels::add_rows_scaled(
                    simd,
                    &mut target.hidden[0],
                    factor,
                    &trace.hidden[0],
                    &game.live_rows,
                );
                for (target, trace) in target.matrices_mut().zip(trace.matrices()).skip(1) {
                    kernels::add_scaled(simd, &mut target.blocks, factor, &trace.blocks);
                }
            }
        }
    }
}

/// Returns whether anything is left.
#[inline(always)]
fn rescale(blocks: &mut [Block], factor: f32) -> bool {
    let mut is_live = false;
    for value in floats_mut(blocks) {
        let scaled = *value * factor;
        let matters = scaled.abs() >= NEGLIGIBLE;
        *value = if matters { scaled } else { 0.0 };
        is_live |= matters;
    }
    is_live
}
