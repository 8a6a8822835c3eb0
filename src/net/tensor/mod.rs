//! The `ndarray` and `wgpu` devices: one piece of Burn code. Weights, traces and Adam's moments stay on the device.

mod pass;

use burn::tensor::{Int, Tensor, TensorData};
pub(super) use pass::{Link, Pass};
#[cfg(feature = "gpu")]
pub(super) use pass::{most_rows, to_outputs};
use rayon::prelude::*;

use super::engine::{BETAS, EPSILON};
use super::module::{Network, Transfer, to_tensors, to_weights};
use super::{Adam, Appraisal, Engine, Evaluator, Outputs, Snapshot};
use crate::game::{Candidates, Positions};

/// A matrix for each layer, laid out like [`Network::matrices`].
type Matrices<B> = Vec<Tensor<B, 2>>;

pub(super) struct TensorEngine<B: Link> {
    pass: Pass<B>,
    adam: Option<Adam<Matrices<B>>>,
    /// For each layer, `[traced games × outputs, fan_in + 1, fan_out]`; empty while they are all zero.
    traces: Vec<Tensor<B, 3>>,
    traced_games: Vec<usize>,
}

impl<B: Link> TensorEngine<B> {
    pub fn new(snapshot: &Snapshot, device: B::Device) -> Self {
        Self {
            adam: snapshot.adam.as_ref().map(|adam| adam.convert(|moment| to_tensors(moment, &device))),
            pass: Pass {
                network: Network::new(&snapshot.weights, &device),
                device,
                layer_inputs: Vec::new(),
                direction: None,
            },
            traces: Vec::new(),
            traced_games: Vec::new(),
        }
    }

    fn indices(&self, indices: impl Iterator<Item = usize>) -> Tensor<B, 1, Int> {
        let indices: Vec<i32> = indices.map(|index| index as i32).collect();
        Transfer::Upload.note();
        Tensor::from_data(TensorData::from(&indices[..]), &self.pass.device)
    }

    fn drop_ended_games(&mut self, games: &[usize]) {
        if games.len() < self.traced_games.len() {
            let count = self.pass.output_count();
            let kept =
                self.traced_games.iter().enumerate().filter(|(_, game)| games.binary_search(game).is_ok());
            let rows = self.indices(kept.flat_map(|(place, _)| place * count..(place + 1) * count));
            self.traces = self.traces.drain(..).map(|traces| traces.select(0, rows.clone())).collect();
        }
        games.clone_into(&mut self.traced_games);
    }
}

impl<B: Link> Evaluator for TensorEngine<B> {
    fn evaluate(&mut self, candidates: &Candidates, outputs: &mut Vec<Outputs>) {
        self.pass.evaluate(candidates, outputs);
    }

    fn choose(&mut self, appraisal: &mut Appraisal) {
        self.pass.choose(appraisal);
    }

    fn forward(&mut self, positions: Positions<'_>, outputs: &mut Vec<Outputs>) {
        self.pass.forward(positions, outputs);
    }

    fn add_gradient(&mut self, positions: Positions<'_>, seeds: &[Outputs]) {
        self.pass.add_gradient(positions, seeds);
    }

    fn preferred_positions(&self) -> usize {
        self.pass.preferred_positions()
    }
}

impl<B: Link> Engine for TensorEngine<B> {
    fn parts(&self, games: usize) -> usize {
        B::parts(games)
    }

    /// While one thread waits for the device's choices, the others generate moves.
    fn share_out(&mut self, parts: usize, work: &(dyn Fn(usize, &mut dyn Evaluator) + Sync)) {
        let mut passes = vec![Pass { direction: None, ..self.pass.clone() }; parts];
        passes.par_iter_mut().with_max_len(1).enumerate().for_each(|(part, pass)| work(part, pass));
        passes
            .into_iter()
            .filter_map(|pass| pass.direction)
            .for_each(|direction| self.pass.add_direction(direction));
    }

    fn step(&mut self, alpha: f32) {
        let Some(mut direction) = self.pass.direction.take() else { return };
        if let Some(adam) = &mut self.adam {
            let unbias = adam.advance();
            let [means, squares] = &mut adam.moments;
            for (((g, m), v), w) in
                direction.iter_mut().zip(means).zip(squares).zip(self.pass.network.matrices())
            {
                *m = m.clone() * BETAS[0] + g.clone() * (1.0 - BETAS[0]);
                *v = v.clone() * BETAS[1] + g.clone() * g.clone() * (1.0 - BETAS[1]);
                *g = m.clone() * unbias[0] / ((v.clone() * unbias[1]).sqrt() + EPSILON)
                    - w * adam.weight_decay;
            }
        }
        self.pass.network.add(direction.into_iter().map(|layer| layer * alpha).collect());
    }

    fn reset_traces(&mut self, _: usize) {
        self.traces.clear();
        self.traced_games.clear();
    }

    fn cut_traces(&mut self, game: usize) {
        if let Ok(place) = self.traced_games.binary_search(&game) {
            let rows = place * self.pass.output_count()..(place + 1) * self.pass.output_count();
            self.traces = self.traces.drain(..).map(|traces| traces.slice_fill(rows.clone(), 0.0)).collect();
        }
    }

    fn update_traces(&mut self, decay: f32, _: Positions<'_>, games: &[usize], seeds: &[Outputs]) {
        self.drop_ended_games(games);
        let count = self.pass.output_count();
        let position_of_seed = self.indices((0..seeds.len()).map(|seed| seed / count));
        let layer_inputs =
            self.pass.layer_inputs.iter().map(|x| x.clone().select(0, position_of_seed.clone()));
        let gradients = (self.pass.backpropagate(layer_inputs.collect(), seeds).into_iter())
            .map(|[x, delta]| x.unsqueeze_dim::<3>(2) * delta.unsqueeze_dim::<3>(1));
        self.traces = if self.traces.is_empty() {
            gradients.collect()
        } else {
            self.traces.drain(..).zip(gradients).map(|(trace, gradient)| trace * decay + gradient).collect()
        };
    }

    fn step_along_traces(&mut self, errors: &[Outputs], alpha: f32) {
        let errors = self
            .pass
            .upload(self.traced_games.iter().map(|&game| &errors[game]), self.traced_games.len())
            .reshape([1, -1]);
        let weigh = |traces: &Tensor<B, 3>| {
            let [count, rows, columns] = traces.dims();
            errors.clone().matmul(traces.clone().reshape([count, rows * columns])).reshape([rows, columns])
        };
        self.pass.direction = Some(self.traces.iter().map(weigh).collect());
        self.step(alpha);
    }

    fn snapshot(&self) -> Snapshot {
        let shape = &self.pass.network.shape;
        Snapshot {
            weights: to_weights(shape, &self.pass.network.matrices()),
            adam: self.adam.as_ref().map(|adam| adam.convert(|moment| to_weights(shape, moment))),
        }
    }
}
