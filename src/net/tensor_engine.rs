//! The `ndarray` and `wgpu` devices: one piece of Burn code over dense tensors.
//!
//! Traces need a gradient for each game, which autodiff cannot give in one pass, so backpropagation is written
//! out here and tested against autodiff.

use burn::tensor::{Int, Tensor, TensorData, backend::Backend};

use super::engine::{BETAS, EPSILON};
use super::module::{Network, download, matrix, to_tensors, to_weights};
use super::{Activation, Adam, Engine, Evaluator, Outputs, Snapshot};
use crate::game::{Candidates, Input, Positions};

/// The most positions in one dense matrix, which bounds the memory that a wide batch takes.
const CHUNK: usize = 8192;

/// A matrix for each layer, laid out like [`Network::matrices`].
type Matrices<B> = Vec<Tensor<B, 2>>;

pub(super) struct TensorEngine<B: Backend> {
    device: B::Device,
    network: Network<B>,
    adam: Option<Adam<Matrices<B>>>,
    /// What went into each layer in the latest `forward`: `[positions, fan_in]`.
    layer_inputs: Vec<Tensor<B, 2>>,
    direction: Option<Matrices<B>>,
    /// For each layer, `[traced games × outputs, fan_in + 1, fan_out]`; empty while they are all zero.
    traces: Vec<Tensor<B, 3>>,
    traced_games: Vec<usize>,
}

impl<B: Backend> TensorEngine<B> {
    pub fn new(snapshot: &Snapshot, device: B::Device) -> Self {
        Self {
            network: Network::new(&snapshot.weights, &device),
            adam: snapshot.adam.as_ref().map(|adam| adam.convert(|moment| to_tensors(moment, &device))),
            device,
            layer_inputs: Vec::new(),
            direction: None,
            traces: Vec::new(),
            traced_games: Vec::new(),
        }
    }

    fn output_count(&self) -> usize {
        self.network.shape.head.outputs()
    }

    /// Runs positions, each given as two lists of inputs to add up. Appends their outputs.
    fn run(&self, positions: &[[&[Input]; 2]], outputs: &mut Vec<Outputs>) -> Vec<Tensor<B, 2>> {
        let width = self.network.shape.inputs;
        let mut dense = vec![0.0; positions.len() * width];
        for (row, parts) in dense.chunks_exact_mut(width).zip(positions) {
            parts.iter().copied().flatten().for_each(|input| row[input.index as usize] += input.value);
        }
        let (layer_inputs, logits) = self.network.forward(matrix(dense, width, &self.device));
        for values in download(self.network.squash(logits)).chunks_exact(self.output_count()) {
            outputs.push(std::array::from_fn(|k| values.get(k).copied().unwrap_or_default()));
        }
        layer_inputs
    }

    fn upload<'a>(&self, rows: impl IntoIterator<Item = &'a Outputs>) -> Tensor<B, 2> {
        let count = self.output_count();
        matrix(rows.into_iter().flat_map(|row| &row[..count]).copied().collect(), count, &self.device)
    }

    fn indices(&self, indices: impl Iterator<Item = usize>) -> Tensor<B, 1, Int> {
        let indices: Vec<i32> = indices.map(|index| index as i32).collect();
        Tensor::from_data(TensorData::from(&indices[..]), &self.device)
    }

    /// For each layer, its inputs with a column of ones for the bias, `[n, fan_in + 1]`, and the derivatives by
    /// its sums, `[n, fan_out]`. The outer product of a row of each is one seed's gradient.
    fn backpropagate(&self, layer_inputs: Vec<Tensor<B, 2>>, seeds: &[Outputs]) -> Vec<[Tensor<B, 2>; 2]> {
        let ones = Tensor::ones([seeds.len(), 1], &self.device);
        let mut delta = self.upload(seeds);
        let mut factors = Vec::new();
        for (depth, x) in layer_inputs.into_iter().enumerate().rev() {
            factors.push([Tensor::cat(vec![x.clone(), ones.clone()], 1), delta.clone()]);
            if depth > 0 {
                let slope = match self.network.shape.activation {
                    Activation::Sigmoid => x.clone() * (-x + 1.0),
                    Activation::Relu => x.greater_elem(0.0).float(),
                };
                delta = delta.matmul(self.network.layers[depth].weight.val().transpose()) * slope;
            }
        }
        factors.reverse();
        factors
    }

    fn drop_ended_games(&mut self, games: &[usize]) {
        if games.len() < self.traced_games.len() {
            let count = self.output_count();
            let kept =
                self.traced_games.iter().enumerate().filter(|(_, game)| games.binary_search(game).is_ok());
            let rows = self.indices(kept.flat_map(|(place, _)| place * count..(place + 1) * count));
            self.traces = self.traces.drain(..).map(|traces| traces.select(0, rows.clone())).collect();
        }
        games.clone_into(&mut self.traced_games);
    }
}

impl<B: Backend> Evaluator for TensorEngine<B> {
    fn evaluate(&mut self, candidates: &Candidates, outputs: &mut Vec<Outputs>) {
        let of_decision = |decision| {
            let shared = candidates.shared.row(decision);
            candidates.of(decision).map(move |candidate| [shared, candidates.changes.row(candidate)])
        };
        let positions: Vec<_> = (0..candidates.decisions()).flat_map(of_decision).collect();
        outputs.clear();
        for chunk in positions.chunks(CHUNK) {
            self.run(chunk, outputs);
        }
    }

    fn forward(&mut self, positions: Positions<'_>, outputs: &mut Vec<Outputs>) {
        outputs.clear();
        self.layer_inputs =
            self.run(&positions.iter().map(|inputs| [inputs, &[]]).collect::<Vec<_>>(), outputs);
    }

    fn add_gradient(&mut self, _: Positions<'_>, seeds: &[Outputs]) {
        let factors = self.backpropagate(self.layer_inputs.clone(), seeds);
        let gradient = factors.into_iter().map(|[x, delta]| x.transpose().matmul(delta));
        self.direction = Some(match self.direction.take() {
            Some(earlier) => gradient.zip(earlier).map(|(new, old)| new + old).collect(),
            None => gradient.collect(),
        });
    }

    fn preferred_positions(&self) -> usize {
        CHUNK
    }
}

impl<B: Backend> Engine for TensorEngine<B> {
    fn share_out(&mut self, parts: usize, work: &(dyn Fn(usize, &mut dyn Evaluator) + Sync)) {
        (0..parts).for_each(|part| work(part, self));
    }

    fn step(&mut self, alpha: f32) {
        let Some(mut direction) = self.direction.take() else { return };
        if let Some(adam) = &mut self.adam {
            let unbias = adam.advance();
            let [means, squares] = &mut adam.moments;
            for (((g, m), v), w) in direction.iter_mut().zip(means).zip(squares).zip(self.network.matrices())
            {
                *m = m.clone() * BETAS[0] + g.clone() * (1.0 - BETAS[0]);
                *v = v.clone() * BETAS[1] + g.clone() * g.clone() * (1.0 - BETAS[1]);
                *g = m.clone() * unbias[0] / ((v.clone() * unbias[1]).sqrt() + EPSILON)
                    - w * adam.weight_decay;
            }
        }
        self.network.add(direction.into_iter().map(|layer| layer * alpha).collect());
    }

    fn reset_traces(&mut self, _: usize) {
        self.traces.clear();
        self.traced_games.clear();
    }

    fn cut_traces(&mut self, game: usize) {
        if let Ok(place) = self.traced_games.binary_search(&game) {
            let rows = place * self.output_count()..(place + 1) * self.output_count();
            self.traces = self.traces.drain(..).map(|traces| traces.slice_fill(rows.clone(), 0.0)).collect();
        }
    }

    fn update_traces(&mut self, decay: f32, _: Positions<'_>, games: &[usize], seeds: &[Outputs]) {
        self.drop_ended_games(games);
        let count = self.output_count();
        let position_of_seed = self.indices((0..seeds.len()).map(|seed| seed / count));
        let layer_inputs = self.layer_inputs.iter().map(|x| x.clone().select(0, position_of_seed.clone()));
        let gradients = (self.backpropagate(layer_inputs.collect(), seeds).into_iter())
            .map(|[x, delta]| x.unsqueeze_dim::<3>(2) * delta.unsqueeze_dim::<3>(1));
        self.traces = if self.traces.is_empty() {
            gradients.collect()
        } else {
            self.traces.drain(..).zip(gradients).map(|(trace, gradient)| trace * decay + gradient).collect()
        };
    }

    fn step_along_traces(&mut self, errors: &[Outputs], alpha: f32) {
        let errors = self.upload(self.traced_games.iter().map(|&game| &errors[game])).reshape([1, -1]);
        let weigh = |traces: &Tensor<B, 3>| {
            let [count, rows, columns] = traces.dims();
            errors.clone().matmul(traces.clone().reshape([count, rows * columns])).reshape([rows, columns])
        };
        self.direction = Some(self.traces.iter().map(weigh).collect());
        self.step(alpha);
    }

    fn snapshot(&self) -> Snapshot {
        let shape = &self.network.shape;
        Snapshot {
            weights: to_weights(shape, &self.network.matrices()),
            adam: self.adam.as_ref().map(|adam| adam.convert(|moment| to_weights(shape, moment))),
        }
    }
}
