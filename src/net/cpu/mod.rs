//! The `cpu` device: sparse vector kernels, picked at run time.
//!
//! A backgammon position sets about 27 of its inputs and a play changes about six of them, so ranking a play
//! costs a few row additions and one pass of the activation.

mod activation;
mod kernels;
mod params;
mod traces;
mod worker;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::engine::{BETAS, EPSILON};
use super::{Activation, Adam, Appraisal, Engine, Evaluator, Outputs, Shape, Snapshot};
use crate::game::{Candidates, Positions};
use kernels::{floats, floats_mut};
use params::Params;
use traces::Traces;
use worker::{Worker, Workspace};

/// A part of a wave has at least this many games, to outweigh the cost of summing its gradient.
const GAMES_IN_A_PART: usize = 4;
const MOST_PARTS: usize = 64;
/// Each part has a gradient of its own, and together they may hold this many numbers.
const ROOM_FOR_PARTS: usize = 1 << 26;

/// The name of the instruction set that the kernels use here.
pub(super) fn instruction_set() -> &'static str {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    match Level::new() {
        level if level.as_avx512().is_some() => return "AVX-512",
        level if level.as_avx2().is_some() => return "AVX2",
        _ => {}
    }
    if cfg!(target_arch = "aarch64") { "NEON" } else { "portable" }
}

#[derive(Clone)]
pub(crate) struct CpuEngine {
    level: Level,
    shape: Shape,
    weights: Params,
    adam: Option<Adam<Params>>,
    traces: Traces,
    /// The engine's own, which also serves the first part of a wave.
    space: Workspace,
    /// One for each further part.
    more_spaces: Vec<Workspace>,
}

impl CpuEngine {
    pub fn new(snapshot: &Snapshot) -> Self {
        Self::with_level(snapshot, Level::new())
    }

    pub fn with_level(snapshot: &Snapshot, level: Level) -> Self {
        let weights = Params::from_weights(&snapshot.weights);
        Self {
            level,
            shape: snapshot.weights.shape.clone(),
            adam: snapshot.adam.as_ref().map(|adam| adam.convert(Params::from_weights)),
            traces: Traces::default(),
            space: Workspace::new(&weights),
            more_spaces: Vec::new(),
            weights,
        }
    }

    fn worker(&mut self) -> Worker<'_> {
        Worker { level: self.level, shape: &self.shape, weights: &self.weights, space: &mut self.space }
    }

    /// The share of the first layer's units, over the latest `forward`, that pass almost no gradient.
    pub fn saturated_share(&self) -> f64 {
        let units = self.shape.hidden[0];
        let is_saturated = |&&h: &&f32| match self.shape.activation {
            Activation::Sigmoid => !(0.01..=0.99).contains(&h),
            Activation::Relu => h == 0.0,
        };
        let positions = self.space.activations.chunks_exact(self.space.stride);
        let seen = positions.len() * units;
        positions.flat_map(|blocks| &floats(blocks)[..units]).filter(is_saturated).count() as f64
            / seen as f64
    }
}

impl Evaluator for CpuEngine {
    fn evaluate(&mut self, candidates: &Candidates, outputs: &mut Vec<Outputs>) {
        self.worker().evaluate(candidates, outputs);
    }

    fn choose(&mut self, appraisal: &mut Appraisal) {
        self.worker().choose(appraisal);
    }

    fn forward(&mut self, positions: Positions<'_>, outputs: &mut Vec<Outputs>) {
        self.worker().forward(positions, outputs);
    }

    fn add_gradient(&mut self, positions: Positions<'_>, seeds: &[Outputs]) {
        self.worker().add_gradient(positions, seeds);
    }

    fn preferred_positions(&self) -> usize {
        worker::PREFERRED_POSITIONS
    }
}

impl Engine for CpuEngine {
    fn parts(&self, games: usize) -> usize {
        (games / GAMES_IN_A_PART).min(ROOM_FOR_PARTS / self.shape.parameters()).clamp(1, MOST_PARTS)
    }

    fn share_out(&mut self, parts: usize, work: &(dyn Fn(usize, &mut dyn Evaluator) + Sync)) {
        let Self { level, shape, weights, space, more_spaces, .. } = self;
        more_spaces.resize_with(parts - 1, || Workspace::new(weights));
        let spaces: Vec<_> = [&mut *space].into_iter().chain(&mut *more_spaces).collect();
        (spaces.into_par_iter().with_max_len(1).enumerate())
            .for_each(|(part, space)| work(part, &mut Worker { level: *level, shape, weights, space }));
        for part in more_spaces.iter_mut().filter_map(|space| space.direction.as_mut()) {
            let total = space.direction.get_or_insert_with(|| Params::zeros(shape));
            dispatch!(*level, simd => total.absorb(simd, 1.0, part));
        }
    }

    fn step(&mut self, alpha: f32) {
        let Some(direction) = &mut self.space.direction else { return };
        dispatch!(self.level, simd => {
            if let Some(adam) = &mut self.adam {
                adapt(adam, direction, &self.weights);
            }
            self.weights.absorb(simd, alpha, direction);
        });
    }

    fn step_at(&mut self, position: Positions<'_>, seed: Outputs, alpha: f32) {
        if self.adam.is_some() {
            self.add_gradient(position, &[seed]);
            return self.step(alpha);
        }
        let seed = seed.map(|factor| alpha * factor);
        let Workspace { activations, scratch, .. } = &mut self.space;
        dispatch!(self.level, simd => for inputs in position.iter() {
            self.weights.backpropagate(simd, &self.shape, activations, &seed, scratch);
            self.weights.add_gradient(simd, inputs, activations, &seed, scratch);
        });
    }

    fn reset_traces(&mut self, games: usize) {
        dispatch!(self.level, _simd => self.traces.reset(&self.shape, games));
    }

    fn cut_traces(&mut self, game: usize) {
        dispatch!(self.level, _simd => self.traces.games[game].rescale(0.0));
    }

    fn update_traces(&mut self, decay: f32, positions: Positions<'_>, games: &[usize], seeds: &[Outputs]) {
        let Workspace { activations, stride, scratch, .. } = &mut self.space;
        dispatch!(self.level, simd => {
            self.traces.decay(decay, games);
            let (unscale, mut seeds) = (self.traces.scale.recip(), seeds.iter());
            for ((inputs, units), &game) in positions.iter().zip(activations.chunks_exact(*stride)).zip(games) {
                let traces = &mut self.traces.games[game];
                traces.mark_live(inputs);
                for (trace, seed) in traces.per_output.iter_mut().zip(&mut seeds) {
                    let seed = seed.map(|factor| factor * unscale);
                    self.weights.backpropagate(simd, &self.shape, units, &seed, scratch);
                    trace.add_gradient(simd, inputs, units, &seed, scratch);
                }
            }
        });
    }

    fn step_along_traces(&mut self, errors: &[Outputs], alpha: f32) {
        let (target, factor) = match self.adam {
            None => (&mut self.weights, alpha),
            Some(_) => (self.space.direction.get_or_insert_with(|| Params::zeros(&self.shape)), 1.0),
        };
        dispatch!(self.level, simd => self.traces.add_to(simd, target, errors, factor));
        if self.adam.is_some() {
            self.step(alpha);
        }
    }

    fn snapshot(&self) -> Snapshot {
        let plain = |params: &Params| params.to_weights(&self.shape);
        Snapshot { weights: plain(&self.weights), adam: self.adam.as_ref().map(|adam| adam.convert(plain)) }
    }
}

/// Replaces a summed gradient with Adam's direction.
#[inline(always)]
fn adapt(adam: &mut Adam<Params>, direction: &mut Params, weights: &Params) {
    // The moments of a unit that never fires would otherwise sink into slow subnormal numbers.
    let flush = |moment: f32| if moment.abs() < 1e-30 { 0.0 } else { moment };
    let (unbias, weight_decay) = (adam.advance(), adam.weight_decay);
    let [means, squares] = &mut adam.moments;
    let moments = means.matrices_mut().zip(squares.matrices_mut());
    for ((g, w), (m, v)) in direction.matrices_mut().zip(weights.matrices()).zip(moments) {
        let moments = floats_mut(&mut m.blocks).iter_mut().zip(floats_mut(&mut v.blocks));
        for ((g, w), (m, v)) in floats_mut(&mut g.blocks).iter_mut().zip(floats(&w.blocks)).zip(moments) {
            *m = flush(*m * BETAS[0] + *g * (1.0 - BETAS[0]));
            *v = flush(*v * BETAS[1] + *g * *g * (1.0 - BETAS[1]));
            *g = *m * unbias[0] / ((*v * unbias[1]).sqrt() + EPSILON) - w * weight_decay;
        }
    }
}
