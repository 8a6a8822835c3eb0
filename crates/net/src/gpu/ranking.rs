//! Ranking the moves of dense layers on the GPU, from sparse inputs: one upload and one download a
//! step.

use std::ops::Range;

use burn::tensor::Tensor;
use burn::tensor::ops::FloatTensor;
use burn_wgpu::Wgpu;
use tdlab_core::game::Candidates;

use super::kernels;
use super::packed_rows::{FACTOR, FIRST, LAST, OFFSET, PARENT, PackedRows, WANTED, Words, padded};
use crate::autodiff::Ranker;
use crate::autodiff::transfer::{download, typed};
use crate::evaluation::move_values::terms;
use crate::models::product;
use crate::{Activation, DenseLayers, Head, MoveValues, Outputs, Shape};

/// The most positions in one matrix. It keeps a layer within the 128 MiB that every GPU
/// can bind.
pub fn most_rows(inputs: usize, hidden: &[usize]) -> usize {
    let widest = hidden.iter().copied().fold(inputs, usize::max);
    ((32 << 20) / (widest + 1).next_power_of_two()).clamp(1, 1 << 16)
}

/// Some decisions that go to the device together. Their own rows come first, and then their
/// candidates'.
struct Chunk {
    decisions: Range<usize>,
    candidates: Range<usize>,
    packed: PackedRows,
}

impl Chunk {
    fn all(candidates: &Candidates, most: usize) -> impl Iterator<Item = Self> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let start = (next < candidates.shared.len()).then(|| candidates.of(next).start)?;
            let fitting = (next..candidates.shared.len())
                .take_while(|&at| candidates.of(at).end - start <= most);
            let decisions = next..next + fitting.count().max(1);
            next = decisions.end;
            let end = candidates.of(next - 1).end;
            Some(Self::new(candidates, decisions, start..end))
        })
    }

    fn new(all: &Candidates, decisions: Range<usize>, candidates: Range<usize>) -> Self {
        let packed = PackedRows::new(padded(decisions.len()) + padded(candidates.len()));
        let mut chunk = Self {
            decisions,
            candidates,
            packed,
        };
        for (row, decision) in chunk.decisions.clone().enumerate() {
            chunk.packed.fill(row, all.shared.row(decision));
            for candidate in all.of(decision) {
                let own_row = chunk.row_of(candidate);
                chunk.packed.fill(own_row, all.changes.row(candidate));
                chunk.packed.set(own_row, PARENT, row);
            }
        }
        chunk
    }

    fn row_of(&self, candidate: usize) -> usize {
        padded(self.decisions.len()) + candidate - self.candidates.start
    }
}

pub struct SparseRanker {
    pub shape: Shape,
    pub layers: DenseLayers,
}

impl SparseRanker {
    /// Gives the chunk's rows on the device, and every candidate's outputs there.
    fn run(&self, tensors: &[FloatTensor<Wgpu>], chunk: Chunk) -> (Words, Tensor<Wgpu, 2>) {
        let layers = &self.layers.tensors;
        let weights = |layer: usize| typed::<Wgpu, 2>(tensors[layers[layer][0]].clone());
        let biases = |layer: usize| typed::<Wgpu, 1>(tensors[layers[layer][1]].clone()).unsqueeze();
        let activation = |layer: usize| match self.shape.head {
            _ if layer + 1 < layers.len() => Some(self.layers.activation),
            Head::Win | Head::Points => Some(Activation::Sigmoid),
            Head::Equity => Some(Activation::Tanh),
            Head::Linear => None,
        };

        let decisions = padded(chunk.decisions.len());
        let candidates = decisions..decisions + padded(chunk.candidates.len());
        let packed = chunk.packed.send(&weights(0).device());
        let shared = kernels::gather(&packed, 0..decisions, &weights(0), &biases(0), None);
        let mut units = kernels::gather(&packed, candidates, &weights(0), &shared, activation(0));
        for layer in 1..layers.len() {
            let products = product(units, weights(layer));
            units = kernels::finish(&products, &biases(layer), activation(layer));
        }
        (packed, units)
    }
}

fn to_outputs(values: &[f32]) -> Outputs {
    std::array::from_fn(|k| values.get(k).copied().unwrap_or_default())
}

impl Ranker<Wgpu> for SparseRanker {
    fn evaluate(
        &self,
        tensors: &[FloatTensor<Wgpu>],
        candidates: &Candidates,
        outputs: &mut Vec<Outputs>,
    ) {
        outputs.clear();
        for chunk in Chunk::all(
            candidates,
            most_rows(self.shape.inputs, &self.layers.hidden),
        ) {
            let count = chunk.candidates.len();
            let values = download(self.run(tensors, chunk).1);
            let rows = values.chunks_exact(self.shape.outputs);
            outputs.extend(rows.take(count).map(to_outputs));
        }
    }

    fn choose(&self, tensors: &[FloatTensor<Wgpu>], move_values: &mut MoveValues) {
        let (head, candidates) = (move_values.head, &move_values.candidates);
        let (decisions, outputs) = (&mut move_values.decisions, &mut move_values.outputs);
        outputs.resize(candidates.kinds.len(), Outputs::default());
        for mut chunk in Chunk::all(
            candidates,
            most_rows(self.shape.inputs, &self.layers.hidden),
        ) {
            let (numbers, start) = (chunk.decisions.clone(), chunk.candidates.start);
            for (row, number) in numbers.clone().enumerate() {
                let (own, decision) = (candidates.of(number), decisions[number]);
                let wanted = own.start + decision.exploratory_move.unwrap_or(0);
                chunk.packed.set(row, FIRST, own.start - start);
                chunk.packed.set(row, LAST, own.end - start);
                chunk.packed.set(row, WANTED, wanted - start);
                for candidate in own {
                    let own_row = chunk.row_of(candidate);
                    let [factor, offset] = terms(candidates.kinds[candidate], decision.mover);
                    chunk.packed.set_real(own_row, FACTOR, factor);
                    chunk.packed.set_real(own_row, OFFSET, offset);
                }
            }
            let (packed, all) = self.run(tensors, chunk);
            let answers = kernels::choose(&packed, padded(numbers.len()), &all, head.is_signed());
            let answers = download(answers);
            for (number, answer) in numbers.zip(answers.chunks_exact(1 + 2 * head.outputs())) {
                let first = candidates.of(number).start;
                let decision = &mut decisions[number];
                let (best, wanted) = answer[1..].split_at(head.outputs());
                decision.best = answer[0] as usize;
                outputs[first + decision.best] = to_outputs(best);
                outputs[first + decision.exploratory_move.unwrap_or(0)] = to_outputs(wanted);
            }
        }
    }
}
