//! One thread's passes through a program.

use std::sync::Arc;

use fearless_simd::Level;
use tdlab_core::fault::Part;
use tdlab_core::game::{Candidate, Candidates, Positions};

use super::operation::{Batch, Scratch, Stores, Values, Window};
use super::steps::Program;
use crate::evaluation::pass::check_finite;
use crate::kernels::blocks::{Block, LANES, floats};
use crate::kernels::curves::sigmoid;
use crate::kernels::dispatch::dispatch;
use crate::kernels::products::GROUP;
use crate::{Activation, Head, LogitAt, MAX_OUTPUTS, MoveValues, Outputs, Pass, Vector};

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
#[inline]
fn room(blocks: &mut Vec<Block>, count: usize) -> &mut [Block] {
    if blocks.len() < count {
        blocks.resize(count, Block::default());
    }
    &mut blocks[..count]
}

#[inline]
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

    /// Turns logits into outputs.
    #[inline]
    fn squash(&self, weights: &Vector, logits: &mut Vec<Outputs>) {
        if self.program.is_partial {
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
        let chunks = logits.as_flattened_mut().as_chunks_mut().0;
        dispatch!(self.level, simd => for chunk in chunks {
            let mut block = Block(*chunk);
            block.store(sigmoid(block.load(simd)));
            *chunk = block.0;
        });
        logits.truncate(count);
    }

    fn evaluate_with(
        &mut self,
        is_rough: bool,
        trained: &Vector,
        candidates: &Candidates,
        outputs: &mut Vec<Outputs>,
    ) {
        let (program, scratch, fixed) = (&*self.program, &mut self.scratch, &*self.fixed);
        let (weights, shared) = (Stores { trained, fixed }, &candidates.shared);
        outputs.resize(candidates.kinds.len(), Outputs::default());
        let ranking = room(&mut self.ranking, (1 + TOGETHER) * program.blocks);
        let (sums, values) = ranking.split_at_mut(program.blocks);
        for decision in 0..shared.len() {
            // The rolls of one position all start from the same sums.
            if decision == 0 || shared.row(decision) != shared.row(decision - 1) {
                let batch = Batch::new(self.level, shared.slice(decision..decision + 1));
                program.share(&batch, weights, sums, scratch);
            }
            let all = candidates.of(decision);
            for start in all.clone().step_by(TOGETHER) {
                let some = start..all.end.min(start + TOGETHER);
                let (blocks, window) = (&*sums, Window::whole(1));
                let batch = Batch {
                    shared: Some(Values { blocks, window }),
                    is_rough,
                    ..Batch::new(self.level, candidates.changes.slice(some.clone()))
                };
                program.forward(&batch, weights, values, scratch);
                read_logits(program, values, &mut outputs[some]);
            }
        }
        if program.is_partial {
            // A move that ends the game has no inputs of its own, and a model need not be defined
            // there.
            for (logits, kind) in outputs.iter_mut().zip(&candidates.kinds) {
                if matches!(kind, Candidate::Over(_)) {
                    *logits = Outputs::default();
                }
            }
        }
        self.squash(trained, outputs);
    }

    /// Finds the deltas of some positions of the latest forward pass, from the block `start` on.
    /// `first` is the first one's number.
    #[inline(always)]
    fn find_deltas(
        &mut self,
        trained: &Vector,
        batch: &Batch,
        first: usize,
        output_gradients: impl Iterator<Item = Outputs>,
        start: usize,
    ) {
        let (program, fixed, count) = (&*self.program, &*self.fixed, batch.positions.len());
        let deltas = &mut room(&mut self.deltas, start + count * program.blocks)[start..];
        deltas.fill(Block::default());
        let (of_logits, logits) = (
            Window::whole(count).of(program.logits),
            program.logits.columns,
        );
        for (block, gradient) in deltas[of_logits].iter_mut().zip(output_gradients) {
            for (k, derivative) in gradient.into_iter().enumerate() {
                block.0[k] = if k < logits { derivative } else { 0.0 };
            }
        }
        let values = Values {
            blocks: &self.values,
            window: Window {
                all: self.count,
                first,
                count,
            },
        };
        program.backward(
            batch,
            Stores { trained, fixed },
            values,
            deltas,
            &mut self.scratch,
        );
        if program.is_partial {
            for step in program.steps.iter().filter(|step| step.out.is_learnt) {
                let own = floats(&deltas[Window::whole(count).of(step.out)]);
                check_finite(own, "a gradient", trained, self.part);
            }
        }
    }

    /// Adds the gradient of the same positions, whose deltas lie in `window` from `start` on.
    #[inline(always)]
    fn add_gradient(
        &mut self,
        batch: &Batch,
        first: usize,
        (start, window): (usize, Window),
        factor: f32,
        target: &mut Vector,
    ) {
        let values = Values {
            blocks: &self.values,
            window: Window {
                all: self.count,
                first,
                ..window
            },
        };
        let blocks = &self.deltas[start..];
        let both = [values, Values { blocks, window }];
        self.program
            .add_gradient(batch, both, factor, target, &mut self.scratch);
    }
}

impl Pass for KernelPass {
    fn evaluate(&mut self, weights: &Vector, candidates: &Candidates, outputs: &mut Vec<Outputs>) {
        self.evaluate_with(false, weights, candidates, outputs);
    }

    fn choose(&mut self, weights: &Vector, move_values: &mut MoveValues) {
        let is_rough = self.program.ranks_roughly;
        move_values.evaluate_by(|candidates, outputs| {
            self.evaluate_with(is_rough, weights, candidates, outputs)
        });
    }

    fn forward(&mut self, trained: &Vector, positions: Positions<'_>, outputs: &mut Vec<Outputs>) {
        let (program, fixed) = (&*self.program, &*self.fixed);
        self.count = positions.len();
        let values = room(&mut self.values, self.count * program.blocks);
        let batch = Batch::new(self.level, positions);
        program.forward(&batch, Stores { trained, fixed }, values, &mut self.scratch);
        outputs.resize(self.count, Outputs::default());
        read_logits(program, values, outputs);
        self.squash(trained, outputs);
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
        for first in (0..positions.len()).step_by(together) {
            let some = first..positions.len().min(first + together);
            let batch = Batch::new(self.level, positions.slice(some.clone()));
            let window = Window::whole(some.len());
            self.find_deltas(
                weights,
                &batch,
                first,
                output_gradients[some].iter().copied(),
                0,
            );
            self.add_gradient(&batch, first, (0, window), 1.0, sum);
        }
    }

    fn backward_into_weights(&mut self, weights: &mut Vector, position: Positions, step: &Outputs) {
        let batch = Batch::new(self.level, position);
        self.find_deltas(weights, &batch, 0, std::iter::once(*step), 0);
        self.add_gradient(&batch, 0, (0, Window::whole(1)), 1.0, weights);
    }

    fn differentiate(
        &mut self,
        weights: &Vector,
        positions: Positions,
        outputs: &mut Vec<Outputs>,
    ) {
        self.forward(weights, positions, outputs);
        let batch = Batch::new(self.level, positions);
        for logit in 0..self.program.logits.columns {
            let only_it = std::array::from_fn(|k| f32::from(k == logit));
            let start = logit * self.count * self.program.blocks;
            self.find_deltas(weights, &batch, 0, std::iter::repeat(only_it), start);
        }
    }

    fn add_logit_gradient(&mut self, at: LogitAt<'_>, factor: f32, target: &mut Vector) {
        let start = at.logit * self.count * self.program.blocks;
        let window = Window {
            all: self.count,
            first: at.position,
            count: 1,
        };
        let batch = Batch::new(self.level, at.inputs);
        self.add_gradient(&batch, at.position, (start, window), factor, target);
    }

    fn saturated_share(&mut self, weights: &Vector, positions: Positions<'_>) -> Option<f64> {
        let layers = self.program.dense_layers.as_ref()?;
        let (width, activation) = (*layers.hidden.first()?, layers.activation);
        if positions.len() == 0 {
            return None;
        }
        self.forward(weights, positions, &mut Vec::new());
        let is_saturated = |&&h: &&f32| match activation {
            Activation::Sigmoid => !(0.01..=0.99).contains(&h),
            Activation::Tanh => h.abs() > 0.98,
            Activation::Relu => h == 0.0,
        };
        let slot = self
            .program
            .steps
            .iter()
            .find(|it| it.activation.is_some())?
            .out;
        let rows = self.values[Window::whole(self.count).of(slot)].chunks_exact(slot.width);
        let units = rows.flat_map(|row| &floats(row)[..width]);
        Some(units.filter(is_saturated).count() as f64 / (self.count * width) as f64)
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
