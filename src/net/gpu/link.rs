//! How positions reach the GPU, and choices come back: one upload and one download a step.

use std::ops::Range;

use burn::tensor::Tensor;
use burn_wgpu::{Wgpu, WgpuDevice};

use super::kernels::{self, Words};
use super::parcel::{FACTOR, FIRST, LAST, OFFSET, PARENT, Parcel, WANTED, padded};
use crate::game::{Candidates, Positions};
use crate::net::appraisal::terms;
use crate::net::module::{Network, download};
use crate::net::tensor::{Link, Pass, most_rows, to_outputs};
use crate::net::{Appraisal, Head, Outputs};

/// Enough games to fill the device, and few enough for a wide batch to keep many threads generating moves meanwhile.
const GAMES_IN_A_PART: usize = 256;
const MOST_PARTS: usize = 16;

/// Some decisions that go to the device together. Their rows come first in the parcel, and then their candidates'.
struct Chunk {
    decisions: Range<usize>,
    candidates: Range<usize>,
    parcel: Parcel,
}

impl Chunk {
    fn all(candidates: &Candidates, most: usize) -> impl Iterator<Item = Self> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let start = (next < candidates.shared.len()).then(|| candidates.of(next).start)?;
            let fitting =
                (next..candidates.shared.len()).take_while(|&at| candidates.of(at).end - start <= most);
            let decisions = next..next + fitting.count().max(1);
            next = decisions.end;
            Some(Self::new(candidates, decisions, start..candidates.of(next - 1).end))
        })
    }

    fn new(all: &Candidates, decisions: Range<usize>, candidates: Range<usize>) -> Self {
        let parcel = Parcel::new(padded(decisions.len()) + padded(candidates.len()));
        let mut chunk = Self { decisions, candidates, parcel };
        for (row, decision) in chunk.decisions.clone().enumerate() {
            chunk.parcel.fill(row, all.shared.row(decision));
            for candidate in all.of(decision) {
                chunk.parcel.fill(chunk.row_of(candidate), all.changes.row(candidate));
                chunk.parcel.set(chunk.row_of(candidate), PARENT, row);
            }
        }
        chunk
    }

    fn row_of(&self, candidate: usize) -> usize {
        padded(self.decisions.len()) + candidate - self.candidates.start
    }

    /// Gives the parcel on the device, and every candidate's outputs there.
    fn run(self, network: &Network<Wgpu>, device: &WgpuDevice) -> (Words, Tensor<Wgpu, 2>) {
        let [decisions, candidates] = [self.decisions.len(), self.candidates.len()].map(padded);
        let (parcel, (weights, biases)) = (self.parcel.send(device), network.first_layer());
        let shared = kernels::gather(&parcel, 0..decisions, &weights, &biases);
        let sums = kernels::gather(&parcel, decisions..decisions + candidates, &weights, &shared);
        (parcel, network.squash(network.forward_from_sums(sums).1))
    }
}

impl Link for Wgpu {
    fn parts(games: usize) -> usize {
        (games / GAMES_IN_A_PART).clamp(1, MOST_PARTS)
    }

    fn expand(positions: Positions<'_>, inputs: usize, device: &WgpuDevice) -> Tensor<Self, 2> {
        let rows = padded(positions.len());
        let mut parcel = Parcel::new(rows);
        positions.iter().enumerate().for_each(|(row, inputs)| parcel.fill(row, inputs));
        kernels::expand(&parcel.send(device), [rows, inputs])
    }

    fn evaluate(
        Pass { network, device, .. }: &Pass<Self>,
        candidates: &Candidates,
        outputs: &mut Vec<Outputs>,
    ) {
        outputs.clear();
        for chunk in Chunk::all(candidates, most_rows(&network.shape)) {
            let (count, values) = (chunk.candidates.len(), download(chunk.run(network, device).1));
            outputs.extend(values.chunks_exact(network.shape.head.outputs()).take(count).map(to_outputs));
        }
    }

    fn choose(Pass { network, device, .. }: &mut Pass<Self>, appraisal: &mut Appraisal) {
        let Appraisal { head, candidates, decisions, outputs } = appraisal;
        outputs.resize(candidates.kinds.len(), Outputs::default());
        for mut chunk in Chunk::all(candidates, most_rows(&network.shape)) {
            let (numbers, start) = (chunk.decisions.clone(), chunk.candidates.start);
            for (row, number) in numbers.clone().enumerate() {
                let (own, decision) = (candidates.of(number), decisions[number]);
                for (field, candidate) in
                    [(FIRST, own.start), (LAST, own.end), (WANTED, own.start + decision.detour.unwrap_or(0))]
                {
                    chunk.parcel.set(row, field, candidate - start);
                }
                for candidate in own {
                    for (field, term) in
                        [FACTOR, OFFSET].into_iter().zip(terms(candidates.kinds[candidate], decision.mover))
                    {
                        chunk.parcel.set_real(chunk.row_of(candidate), field, term);
                    }
                }
            }
            let (parcel, all_outputs) = chunk.run(network, device);
            let answers = download(kernels::choose(
                &parcel,
                padded(numbers.len()),
                &all_outputs,
                *head == Head::Equity,
            ));
            for (number, answer) in numbers.zip(answers.chunks_exact(1 + 2 * head.outputs())) {
                let (first, decision) = (candidates.of(number).start, &mut decisions[number]);
                let (best, wanted) = answer[1..].split_at(head.outputs());
                decision.best = answer[0] as usize;
                outputs[first + decision.best] = to_outputs(best);
                outputs[first + decision.detour.unwrap_or(0)] = to_outputs(wanted);
            }
        }
    }
}
