//! One thread's passes through weights that several threads may be reading.

use fearless_simd::{Level, Simd, dispatch};

use super::activation::{Finish, sigmoid_in_place};
use super::kernels::{self, Block, LANES};
use super::params::{Params, Scratch};
use crate::game::{Candidates, Positions};
use crate::net::{Activation, Appraisal, Evaluator, Head, MAX_OUTPUTS, Outputs, Shape};

/// Few enough candidates for their hidden units to share the first-level cache with the weights.
const RANKED_TOGETHER: usize = 3 * kernels::GROUP;
/// So that games go in one at a time, and their hidden units stay in the cache until the backward pass.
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
fn squash<S: Simd>(simd: S, head: Head, logits: &mut Vec<Outputs>) {
    if head == Head::Equity {
        return logits.iter_mut().for_each(|z| z[0] = z[0].tanh());
    }
    // Spare entries fill the last vector.
    let count = logits.len();
    logits.extend([Outputs::default(); LANES / MAX_OUTPUTS]);
    sigmoid_in_place(simd, logits.as_flattened_mut().as_chunks_mut().0);
    logits.truncate(count);
}

impl Worker<'_> {
    fn evaluate_with(&mut self, finish: Finish, candidates: &Candidates, outputs: &mut Vec<Outputs>) {
        let (shape, weights) = (self.shape, self.weights);
        let Workspace { ranking, scratch, .. } = self.space;
        outputs.resize(candidates.kinds.len(), Outputs::default());
        dispatch!(self.level, simd => {
            let first = &weights.hidden[0];
            let (shared, units) = ranking.split_at_mut(first.width);
            for decision in 0..candidates.shared.len() {
                let inputs = (first.last_row(), candidates.shared.slice(decision..decision + 1));
                kernels::gather(simd, first, inputs, Finish::Nothing, (shared, 0));
                let all = candidates.of(decision);
                for start in all.clone().step_by(RANKED_TOGETHER) {
                    let some = start..all.end.min(start + RANKED_TOGETHER);
                    let changes = (&*shared, candidates.changes.slice(some.clone()));
                    weights.forward(simd, finish, changes, units, &mut outputs[some], scratch);
                }
            }
            squash(simd, shape.head, outputs);
        });
    }
}

impl Evaluator for Worker<'_> {
    fn evaluate(&mut self, candidates: &Candidates, outputs: &mut Vec<Outputs>) {
        self.evaluate_with(self.shape.activation.into(), candidates, outputs);
    }

    fn choose(&mut self, appraisal: &mut Appraisal) {
        let finish = match (self.shape.activation, self.shape.hidden.len()) {
            (Activation::Sigmoid, 1) => Finish::RoughSigmoid,
            (activation, _) => activation.into(),
        };
        appraisal.evaluate_by(|candidates, outputs| self.evaluate_with(finish, candidates, outputs));
    }

    fn forward(&mut self, positions: Positions<'_>, outputs: &mut Vec<Outputs>) {
        let Workspace { activations, stride, scratch, .. } = self.space;
        outputs.resize(positions.len(), Outputs::default());
        activations.resize(positions.len() * *stride, Block::default());
        dispatch!(self.level, simd => {
            let inputs = (self.weights.hidden[0].last_row(), positions);
            self.weights.forward(simd, self.shape.activation.into(), inputs, activations, outputs, scratch);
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
