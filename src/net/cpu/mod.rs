//! The `cpu` device: sparse vector kernels, picked at run time.
//!
//! A backgammon position sets about 35 of its inputs and a play changes 2 to 8 of them, so ranking a play
//! costs a few row additions and one pass of the activation.

mod kernels;
mod params;
mod traces;

use fearless_simd::{Level, Simd, dispatch};

use super::engine::{BETAS, EPSILON};
use super::{Activation, Adam, Engine, Head, Outputs, Shape, Snapshot};
use crate::game::{Candidates, Positions};
use kernels::{Block, floats, floats_mut};
use params::{Params, Scratch};
use traces::Traces;

/// Few enough candidates for their hidden units to share the first-level cache with the weights.
const RANKED_TOGETHER: usize = 3 * kernels::GROUP;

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
    /// Made when first needed: plain online steps go straight into the weights.
    direction: Option<Params>,
    traces: Traces,
    /// The hidden units of each position in the latest `forward`, `stride` blocks apart.
    activations: Vec<Block>,
    stride: usize,
    /// The first layer's sums for a decision's shared inputs, then the hidden units of some candidates.
    ranking: Vec<Block>,
    scratch: Scratch,
}

impl CpuEngine {
    pub fn new(snapshot: &Snapshot) -> Self {
        Self::with_level(snapshot, Level::new())
    }

    pub fn with_level(snapshot: &Snapshot, level: Level) -> Self {
        let weights = Params::from_weights(&snapshot.weights);
        let stride = weights.activation_blocks();
        Self {
            level,
            shape: snapshot.weights.shape.clone(),
            adam: snapshot.adam.as_ref().map(|adam| adam.convert(Params::from_weights)),
            direction: None,
            traces: Traces::default(),
            activations: Vec::new(),
            stride,
            ranking: vec![Block::default(); weights.hidden[0].width + RANKED_TOGETHER * stride],
            scratch: Scratch::new(&weights),
            weights,
        }
    }

    /// The share of the first layer's units, over the latest `forward`, that pass almost no gradient.
    pub fn saturated_share(&self) -> f64 {
        let units = self.shape.hidden[0];
        let is_saturated = |&&h: &&f32| match self.shape.activation {
            Activation::Sigmoid => !(0.01..=0.99).contains(&h),
            Activation::Relu => h == 0.0,
        };
        let positions = self.activations.chunks_exact(self.stride);
        let seen = positions.len() * units;
        positions.flat_map(|blocks| &floats(blocks)[..units]).filter(is_saturated).count() as f64
            / seen as f64
    }

    #[inline(always)]
    fn squash<S: Simd>(&self, simd: S, logits: &mut [Outputs]) {
        let values = logits.as_flattened_mut();
        if self.shape.head == Head::Equity {
            values.iter_mut().for_each(|z| *z = z.tanh());
        } else {
            kernels::sigmoid_in_place(simd, values);
        }
    }
}

impl Engine for CpuEngine {
    fn evaluate(&mut self, candidates: &Candidates, outputs: &mut Vec<Outputs>) {
        outputs.resize(candidates.kinds.len(), Outputs::default());
        dispatch!(self.level, simd => {
            let first = &self.weights.hidden[0];
            let (shared, units) = self.ranking.split_at_mut(first.width);
            for (decision, inputs) in candidates.shared.all().iter().enumerate() {
                kernels::gather(simd, first, first.last_row(), inputs, shared);
                let all = candidates.of(decision);
                for start in all.clone().step_by(RANKED_TOGETHER) {
                    let some = start..all.end.min(start + RANKED_TOGETHER);
                    let changes = (&*shared, candidates.changes.slice(some.clone()));
                    self.weights.forward(simd, &self.shape, changes, units, &mut outputs[some], &mut self.scratch);
                }
            }
            self.squash(simd, outputs);
        });
    }

    fn forward(&mut self, positions: Positions<'_>, outputs: &mut Vec<Outputs>) {
        outputs.resize(positions.len(), Outputs::default());
        self.activations.resize(positions.len() * self.stride, Block::default());
        dispatch!(self.level, simd => {
            let inputs = (self.weights.hidden[0].last_row(), positions);
            self.weights.forward(simd, &self.shape, inputs, &mut self.activations, outputs, &mut self.scratch);
            self.squash(simd, outputs);
        });
    }

    fn add_gradient(&mut self, positions: Positions<'_>, seeds: &[Outputs]) {
        let direction = self.direction.get_or_insert_with(|| Params::zeros(&self.shape));
        dispatch!(self.level, simd => {
            for ((inputs, units), seed) in positions.iter().zip(self.activations.chunks_exact(self.stride)).zip(seeds) {
                self.weights.backpropagate(simd, &self.shape, units, seed, &mut self.scratch);
                direction.add_gradient(simd, inputs, units, seed, &mut self.scratch);
            }
        });
    }

    fn step(&mut self, alpha: f32) {
        let Some(direction) = &mut self.direction else { return };
        dispatch!(self.level, simd => {
            if let Some(adam) = &mut self.adam {
                adapt(adam, direction, &self.weights);
            }
            for (weights, direction) in self.weights.matrices_mut().zip(direction.matrices_mut()) {
                kernels::add_scaled(simd, &mut weights.blocks, alpha, &direction.blocks);
                direction.blocks.fill(Block::default());
            }
        });
    }

    fn step_at(&mut self, position: Positions<'_>, seed: Outputs, alpha: f32) {
        if self.adam.is_some() {
            self.add_gradient(position, &[seed]);
            return self.step(alpha);
        }
        let seed = seed.map(|factor| alpha * factor);
        dispatch!(self.level, simd => for inputs in position.iter() {
            self.weights.backpropagate(simd, &self.shape, &self.activations, &seed, &mut self.scratch);
            self.weights.add_gradient(simd, inputs, &self.activations, &seed, &mut self.scratch);
        });
    }

    fn reset_traces(&mut self, games: usize) {
        dispatch!(self.level, _simd => self.traces.reset(&self.shape, games));
    }

    fn update_traces(&mut self, decay: f32, positions: Positions<'_>, games: &[usize], seeds: &[Outputs]) {
        dispatch!(self.level, simd => {
            self.traces.decay(decay, games);
            let (unscale, mut seeds) = (self.traces.scale.recip(), seeds.iter());
            for ((inputs, units), &game) in positions.iter().zip(self.activations.chunks_exact(self.stride)).zip(games) {
                let traces = &mut self.traces.games[game];
                traces.mark_live(inputs);
                for (trace, seed) in traces.per_output.iter_mut().zip(&mut seeds) {
                    let seed = seed.map(|factor| factor * unscale);
                    self.weights.backpropagate(simd, &self.shape, units, &seed, &mut self.scratch);
                    trace.add_gradient(simd, inputs, units, &seed, &mut self.scratch);
                }
            }
        });
    }

    fn step_along_traces(&mut self, errors: &[Outputs], alpha: f32) {
        let (target, factor) = match self.adam {
            None => (&mut self.weights, alpha),
            Some(_) => (self.direction.get_or_insert_with(|| Params::zeros(&self.shape)), 1.0),
        };
        dispatch!(self.level, simd => self.traces.add_to(simd, target, errors, factor));
        if self.adam.is_some() {
            self.step(alpha);
        }
    }

    fn preferred_positions(&self) -> usize {
        // Few enough for their hidden units to stay in the cache until the backward pass.
        1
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
