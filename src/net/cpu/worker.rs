//! One thread's passes through weights that several threads may be reading.

use fearless_simd::{Level, Simd, dispatch};

use super::kernels::{self, Block};
use super::params::{Params, Scratch};
use crate::game::{Candidates, Positions};
use crate::net::{Activation, Appraisal, Evaluator, Head, MAX_OUTPUTS, Outputs, Shape};

/// Few enough candidates for their hidden units to share the first-level cache with the weights.
const RANKED_TOGETHER: usize = 3 * kernels::GROUP;
/// Few enough positions for their hidden units to stay in the cache until the backward pass.
pub const PREFERRED_POSITIONS: usize = 1;

/// All that a pass writes to.
#[derive(Clone)]
pub struct Workspace {
    /// Made when first needed: plain online steps go straight into the weights.
    pub direction: Option<Params>,
    /// The hidden units of each position in the latest `forward`, `stride` blocks apart.
    pub activations: Vec<Block>,
    pub stride: usize,
    /// The first layer's sums for a decision's shared inputs, then the hidden units of some candidates.
    ranking: Vec<Block>,
    pub scratch: Scratch,
}

impl Workspace {
    pub fn new(weights: &Params) -> Self {
        let stride = weights.activation_blocks();
        Self {
            direction: None,
            activations: Vec::new(),
            stride,
            ranking: vec![Block::default(); weights.hidden[0].width + RANKED_TOGETHER * stride],
            scratch: Scratch::new(weights),
        }
    }
}

pub struct Worker<'a> {
    pub level: Level,
    pub shape: &'a Shape,
    pub weights: &'a Params,
    pub space: &'a mut Workspace,
}

#[inline(always)]
fn squash<S: Simd>(simd: S, head: Head, logits: &mut [Outputs]) {
    if head == Head::Equity {
        logits.iter_mut().for_each(|z| z[0] = z[0].tanh());
    } else {
        kernels::sigmoid_in_place(simd, logits.as_flattened_mut());
    }
}

impl Worker<'_> {
    /// [`Evaluator::evaluate`] for one hidden layer of sigmoids and `K` outputs, to within about 1e-4.
    fn evaluate_roughly<const K: usize>(&mut self, candidates: &Candidates, outputs: &mut Vec<Outputs>) {
        let (first, shared) = (&self.weights.hidden[0], &mut self.space.ranking);
        outputs.resize(candidates.kinds.len(), Outputs::default());
        dispatch!(self.level, simd => {
            for (decision, inputs) in candidates.shared.all().iter().enumerate() {
                kernels::gather(simd, first, first.last_row(), inputs, shared);
                let all = candidates.of(decision);
                self.weights.forward_roughly::<_, K>(simd, (shared, candidates.changes.slice(all.clone())), &mut outputs[all]);
            }
            squash(simd, self.shape.head, outputs);
        });
    }
}

impl Evaluator for Worker<'_> {
    fn evaluate(&mut self, candidates: &Candidates, outputs: &mut Vec<Outputs>) {
        let (shape, weights) = (self.shape, self.weights);
        let Workspace { ranking, scratch, .. } = self.space;
        outputs.resize(candidates.kinds.len(), Outputs::default());
        dispatch!(self.level, simd => {
            let first = &weights.hidden[0];
            let (shared, units) = ranking.split_at_mut(first.width);
            for (decision, inputs) in candidates.shared.all().iter().enumerate() {
                kernels::gather(simd, first, first.last_row(), inputs, shared);
                let all = candidates.of(decision);
                for start in all.clone().step_by(RANKED_TOGETHER) {
                    let some = start..all.end.min(start + RANKED_TOGETHER);
                    let changes = (&*shared, candidates.changes.slice(some.clone()));
                    weights.forward(simd, shape, changes, units, &mut outputs[some], scratch);
                }
            }
            squash(simd, shape.head, outputs);
        });
    }

    fn choose(&mut self, appraisal: &mut Appraisal) {
        let is_shallow = self.shape.hidden.len() == 1 && self.shape.activation == Activation::Sigmoid;
        appraisal.evaluate_by(|candidates, outputs| match self.shape.head {
            _ if !is_shallow => self.evaluate(candidates, outputs),
            Head::Points => self.evaluate_roughly::<MAX_OUTPUTS>(candidates, outputs),
            Head::Win | Head::Equity => self.evaluate_roughly::<1>(candidates, outputs),
        });
    }

    fn forward(&mut self, positions: Positions<'_>, outputs: &mut Vec<Outputs>) {
        let Workspace { activations, stride, scratch, .. } = self.space;
        outputs.resize(positions.len(), Outputs::default());
        activations.resize(positions.len() * *stride, Block::default());
        dispatch!(self.level, simd => {
            let inputs = (self.weights.hidden[0].last_row(), positions);
            self.weights.forward(simd, self.shape, inputs, activations, outputs, scratch);
            squash(simd, self.shape.head, outputs);
        });
    }

    fn add_gradient(&mut self, positions: Positions<'_>, seeds: &[Outputs]) {
        let Workspace { direction, activations, stride, scratch, .. } = self.space;
        let direction = direction.get_or_insert_with(|| Params::zeros(self.shape));
        dispatch!(self.level, simd => {
            for ((inputs, units), seed) in positions.iter().zip(activations.chunks_exact(*stride)).zip(seeds) {
                self.weights.backpropagate(simd, self.shape, units, seed, scratch);
                direction.add_gradient(simd, inputs, units, seed, scratch);
            }
        });
    }

    fn preferred_positions(&self) -> usize {
        PREFERRED_POSITIONS
    }
}
