//! One thread's passes through a program.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x16};
use tdlab_core::fault::Part;
use tdlab_core::game::{Candidate, Candidates, Positions};

use super::operation::{Batch, Scratch, Stores, Values, Window};
use super::steps::{AnyOperation, Program};
use crate::evaluation::pass::check_finite;
use crate::kernels::blocks::{Block, LANES, floats};
use crate::kernels::curves::sigmoid;
use crate::kernels::dispatch::dispatch;
use crate::kernels::products::GROUP;
use crate::{Head, LogitAt, MAX_OUTPUTS, MoveValues, Outputs, Pass, Vector};

/// Few enough positions for their results to share the first-level cache with the weights.
const TOGETHER: usize = 6 * GROUP;
/// A sub-batch has at least this many games, to outweigh the cost of summing its gradient.
const GAMES_IN_A_SUB_BATCH: usize = 4;
const MOST_SUB_BATCHES: usize = 64;
/// Each has a gradient of its own, and together they may hold this many numbers.
const MOST_NUMBERS_IN_SUB_BATCHES: usize = 1 << 26;

#[derive(Clone)]
pub struct KernelPass {
    program: Arc<Program>,
    fixed: Arc<[Block]>,
    head: Head,
    part: Part<'static>,
    level: Level,
    /// The results of the latest forward pass, and how many positions it had.
    values: Vec<Block>,
    count: usize,
    /// For some of those positions, or after `differentiate` for all of them, logit after logit.
    deltas: Vec<Block>,
    /// The sums of a decision's shared inputs, and then the results of some of its moves.
    ranking: Vec<Block>,
    scratch: Scratch,
}

/// The first `count` blocks, which hold anything.
#[inline(always)]
fn room(blocks: &mut Vec<Block>, count: usize) -> &mut [Block] {
    if blocks.len() < count {
        blocks.resize(count, Block::default());
    }
    &mut blocks[..count]
}

#[inline(always)]
fn read_logits(program: &Program, values: &[Block], logits: &mut [Outputs]) {
    let blocks = &values[Window::whole(logits.len()).of(program.logits)];
    for (logits, block) in logits.iter_mut().zip(blocks) {
        logits.copy_from_slice(&block.0[..MAX_OUTPUTS]);
    }
}

impl KernelPass {
    pub fn new(
        program: Arc<Program>,
        fixed: Arc<[Block]>,
        head: Head,
        part: Part<'static>,
        level: Level,
    ) -> Self {
        Self {
            program,
            fixed,
            head,
            part,
            level,
            values: Vec::new(),
            count: 0,
            deltas: Vec::new(),
            ranking: Vec::new(),
            scratch: Scratch::default(),
        }
    }

    /// The results of the latest forward pass.
    fn latest(&self) -> Values<'_> {
        Values {
            blocks: &self.values,
            window: Window::whole(self.count),
        }
    }

    /// Turns logits into outputs.
    #[inline(always)]
    fn squash<S: Simd>(&self, simd: S, weights: &Vector, logits: &mut Vec<Outputs>) {
        if self.program.can_give_nan {
            check_finite(logits.as_flattened(), "a logit", weights, self.part);
        }
        if self.head.is_signed() {
            for logits in logits {
                logits[0] = self.head.squash(logits[0]);
            }
            return;
        }
        // Spare entries fill the last vector.
        let count = logits.len();
        logits.extend([Outputs::default(); LANES / MAX_OUTPUTS]);
        for chunk in logits.as_flattened_mut().as_chunks_mut().0 {
            sigmoid(f32x16::load_array_ref(simd, chunk)).store_array(chunk);
        }
        logits.truncate(count);
    }

    fn evaluate_with(
        &mut self,
        is_rough: bool,
        trained: &Vector,
        candidates: &Candidates,
        outputs: &mut Vec<Outputs>,
    ) {
        outputs.resize(candidates.kinds.len(), Outputs::default());
        dispatch!(self.level, simd => {
            self.find_logits(simd, is_rough, trained, candidates, outputs);
            self.squash(simd, trained, outputs);
        });
    }

    #[inline(always)]
    fn find_logits<S: Simd>(
        &mut self,
        simd: S,
        is_rough: bool,
        trained: &Vector,
        candidates: &Candidates,
        logits: &mut [Outputs],
    ) {
        let (program, fixed) = (&*self.program, &*self.fixed);
        let (weights, shared) = (Stores { trained, fixed }, &candidates.shared);
        let ranking = room(&mut self.ranking, (1 + TOGETHER) * program.blocks);
        let (sums, values) = ranking.split_at_mut(program.blocks);
        for decision in 0..shared.len() {
            // The rolls of one position all start from the same sums.
            if decision == 0 || shared.row(decision) != shared.row(decision - 1) {
                program.share(
                    simd,
                    Batch::new(shared.slice(decision..decision + 1)),
                    weights,
                    sums,
                );
            }
            let all = candidates.of(decision);
            for start in all.clone().step_by(TOGETHER) {
                let some = start..all.end.min(start + TOGETHER);
                let batch = Batch {
                    positions: candidates.changes.slice(some.clone()),
                    shared: Some(sums),
                    is_rough,
                };
                program.forward(simd, batch, weights, values, &mut self.scratch);
                read_logits(program, values, &mut logits[some]);
            }
        }
        if program.can_give_nan {
            // A move that ends the game has no inputs of its own, and a model need not be defined
            // there.
            for (logits, kind) in logits.iter_mut().zip(&candidates.kinds) {
                if matches!(kind, Candidate::Over(_)) {
                    *logits = Outputs::default();
                }
            }
        }
    }

    /// Finds the deltas of some positions of the latest forward pass, and keeps them from the block
    /// `start` on.
    #[inline(always)]
    fn find_deltas<S: Simd>(
        &mut self,
        simd: S,
        trained: &Vector,
        some: Range<usize>,
        output_gradients: impl Iterator<Item = Outputs>,
        start: usize,
    ) {
        let (program, fixed, window) = (&*self.program, &*self.fixed, Window::whole(some.len()));
        let deltas = &mut room(&mut self.deltas, start + some.len() * program.blocks)[start..];
        deltas.fill(Block::default());
        let logits = program.logits.columns;
        for (block, gradient) in deltas[window.of(program.logits)]
            .iter_mut()
            .zip(output_gradients)
        {
            for (k, derivative) in gradient.into_iter().enumerate() {
                block.0[k] = if k < logits { derivative } else { 0.0 };
            }
        }
        let values = Values {
            blocks: &self.values,
            window: Window::part(self.count, some),
        };
        program.backward(
            simd,
            Stores { trained, fixed },
            values,
            deltas,
            &mut self.scratch,
        );
        if program.can_give_nan {
            // Any other step's infinite delta may yet be masked on its way down.
            for step in &program.steps {
                if step.out.is_learnt && !matches!(step.operation, AnyOperation::Other(_)) {
                    check_finite(
                        floats(&deltas[window.of(step.out)]),
                        "a gradient",
                        trained,
                        self.part,
                    );
                }
            }
        }
    }

    /// Adds the gradient of some positions, whose deltas are the only ones kept.
    #[inline(always)]
    fn add_gradient<S: Simd>(
        &mut self,
        simd: S,
        positions: Positions,
        some: Range<usize>,
        target: &mut Vector,
    ) {
        let deltas = Values {
            blocks: &self.deltas,
            window: Window::whole(some.len()),
        };
        let values = Values {
            blocks: &self.values,
            window: Window::part(self.count, some),
        };
        self.program.add_gradient(
            simd,
            positions,
            [values, deltas],
            1.0,
            target,
            &mut self.scratch,
        );
    }
}

impl Pass for KernelPass {
    fn evaluate(&mut self, weights: &Vector, candidates: &Candidates, outputs: &mut Vec<Outputs>) {
        self.evaluate_with(false, weights, candidates, outputs);
    }

    fn choose(&mut self, weights: &Vector, move_values: &mut MoveValues) {
        let is_rough = self.program.ranks_roughly();
        move_values.evaluate_by(|candidates, outputs| {
            self.evaluate_with(is_rough, weights, candidates, outputs)
        });
    }

    fn forward(&mut self, trained: &Vector, positions: Positions<'_>, outputs: &mut Vec<Outputs>) {
        self.count = positions.len();
        outputs.resize(self.count, Outputs::default());
        dispatch!(self.level, simd => {
            let (program, fixed) = (&*self.program, &*self.fixed);
            let values = room(&mut self.values, self.count * program.blocks);
            let weights = Stores { trained, fixed };
            program.forward(simd, Batch::new(positions), weights, values, &mut self.scratch);
            read_logits(program, values, outputs);
            self.squash(simd, trained, outputs);
        });
    }

    fn backward(
        &mut self,
        weights: &Vector,
        positions: Positions<'_>,
        output_gradients: &[Outputs],
        sum: &mut Vector,
    ) {
        let rounds = positions.len().div_ceil(TOGETHER).max(1);
        let together = positions
            .len()
            .div_ceil(rounds)
            .max(1)
            .next_multiple_of(GROUP);
        dispatch!(self.level, simd => for first in (0..positions.len()).step_by(together) {
            let some = first..positions.len().min(first + together);
            let output_gradients = output_gradients[some.clone()].iter().copied();
            self.find_deltas(simd, weights, some.clone(), output_gradients, 0);
            self.add_gradient(simd, positions.slice(some.clone()), some, sum);
        });
    }

    fn backward_into_weights(&mut self, weights: &mut Vector, position: Positions, step: &Outputs) {
        dispatch!(self.level, simd => {
            self.find_deltas(simd, weights, 0..1, std::iter::once(*step), 0);
            self.add_gradient(simd, position.one(0), 0..1, weights);
        });
    }

    fn differentiate(
        &mut self,
        weights: &Vector,
        positions: Positions,
        outputs: &mut Vec<Outputs>,
    ) {
        self.forward(weights, positions, outputs);
        dispatch!(self.level, simd => for logit in 0..self.program.logits.columns {
            let only_it = std::array::from_fn(|k| f32::from(k == logit));
            let start = logit * self.count * self.program.blocks;
            self.find_deltas(simd, weights, 0..self.count, std::iter::repeat(only_it), start);
        });
    }

    fn add_logit_gradient(&mut self, at: LogitAt<'_>, factor: f32, target: &mut Vector) {
        dispatch!(self.level, simd => {
            let window = Window::part(self.count, at.position..at.position + 1);
            let deltas = &self.deltas[at.logit * self.count * self.program.blocks..];
            let both = [Values { blocks: &self.values, window }, Values { blocks: deltas, window }];
            self.program.add_gradient(simd, at.inputs.one(0), both, factor, target, &mut self.scratch);
        });
    }

    fn saturated_share(&mut self, weights: &Vector, positions: Positions<'_>) -> Option<f64> {
        if positions.len() == 0 {
            return None;
        }
        self.forward(weights, positions, &mut Vec::new());
        self.program.saturated_share(self.level, self.latest())
    }

    fn features(&self) -> Option<Vec<Vec<f32>>> {
        self.program.features(self.latest())
    }

    /// Games go in one at a time, so that their hidden units stay in the cache until the backward
    /// pass.
    fn preferred_positions(&self) -> usize {
        1
    }

    fn sub_batches(&self, games: usize) -> usize {
        let places = self.program.layout.places.iter();
        let parameters: usize = places.map(|it| it.form.rows * it.form.columns).sum();
        (games / GAMES_IN_A_SUB_BATCH)
            .min(MOST_NUMBERS_IN_SUB_BATCHES / parameters)
            .clamp(1, MOST_SUB_BATCHES)
    }

    fn fork(&self) -> Box<dyn Pass> {
        Box::new(self.clone())
    }
}
