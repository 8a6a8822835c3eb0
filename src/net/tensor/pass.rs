//! The forward and backward passes on Burn tensors.
//!
//! Traces need a gradient for each game, which autodiff cannot give in one pass, so backpropagation is written
//! out here and tested against autodiff.

use burn::tensor::{Tensor, backend::Backend};
use burn_ndarray::NdArray;

use super::Matrices;
use crate::game::{Candidates, InputRows, Positions};
use crate::net::module::{Network, download, matrix, product};
use crate::net::{Activation, Appraisal, Evaluator, Outputs, Shape};

/// The most positions in one matrix. It keeps a layer within the 128 MiB that every GPU can bind.
pub fn most_rows(shape: &Shape) -> usize {
    let widest = shape.hidden.iter().copied().fold(shape.inputs, usize::max);
    ((32 << 20) / (widest + 1).next_power_of_two()).clamp(1 << 12, 1 << 16)
}

pub fn to_outputs(values: &[f32]) -> Outputs {
    std::array::from_fn(|k| values.get(k).copied().unwrap_or_default())
}

/// How sparse positions reach a backend. The defaults are the plain way, through dense matrices.
pub trait Link: Backend {
    /// As for [`Engine::parts`](crate::net::Engine::parts).
    fn parts(_games: usize) -> usize {
        1
    }

    /// A row for each position, and perhaps rows of zeros after them.
    fn expand(positions: Positions<'_>, inputs: usize, device: &Self::Device) -> Tensor<Self, 2> {
        let mut dense = vec![0.0; positions.len() * inputs];
        for (row, position) in dense.chunks_exact_mut(inputs).zip(positions.iter()) {
            position.iter().for_each(|input| row[input.index as usize] += input.value);
        }
        matrix(dense, inputs, device)
    }

    fn evaluate(pass: &Pass<Self>, candidates: &Candidates, outputs: &mut Vec<Outputs>) {
        let (mut whole, most) = (InputRows::default(), pass.preferred_positions());
        for (decision, shared) in candidates.shared.all().iter().enumerate() {
            for changes in candidates.changes.slice(candidates.of(decision)).iter() {
                whole.push(|inputs| inputs.extend(shared.iter().chain(changes)));
            }
        }
        outputs.clear();
        for start in (0..whole.len()).step_by(most) {
            pass.run(whole.slice(start..whole.len().min(start + most)), outputs);
        }
    }

    fn choose(pass: &mut Pass<Self>, appraisal: &mut Appraisal) {
        appraisal.evaluate(pass);
    }
}

impl Link for NdArray {}

/// One thread's view of the network. Copies share the weights on the device.
#[derive(Clone)]
pub struct Pass<B: Backend> {
    pub device: B::Device,
    pub network: Network<B>,
    /// What went into each layer in the latest `forward`: `[positions, fan_in]`.
    pub layer_inputs: Vec<Tensor<B, 2>>,
    pub direction: Option<Matrices<B>>,
}

impl<B: Link> Pass<B> {
    pub fn output_count(&self) -> usize {
        self.network.shape.head.outputs()
    }

    /// Appends the positions' outputs, and gives what went into each layer.
    fn run(&self, positions: Positions<'_>, outputs: &mut Vec<Outputs>) -> Vec<Tensor<B, 2>> {
        let (layer_inputs, logits) =
            self.network.forward(B::expand(positions, self.network.shape.inputs, &self.device));
        let values = download(self.network.squash(logits));
        outputs.extend(values.chunks_exact(self.output_count()).take(positions.len()).map(to_outputs));
        layer_inputs
    }

    /// The first `count` of `rows`, with zeros after them if need be.
    pub fn upload<'a>(&self, rows: impl IntoIterator<Item = &'a Outputs>, count: usize) -> Tensor<B, 2> {
        let mut values: Vec<f32> =
            rows.into_iter().flat_map(|row| &row[..self.output_count()]).copied().collect();
        values.resize(count * self.output_count(), 0.0);
        matrix(values, self.output_count(), &self.device)
    }

    /// For each layer, its inputs with a column of ones for the bias, `[n, fan_in + 1]`, and the derivatives by
    /// its sums, `[n, fan_out]`. The outer product of a row of each is one seed's gradient.
    pub fn backpropagate(
        &self,
        layer_inputs: Vec<Tensor<B, 2>>,
        seeds: &[Outputs],
    ) -> Vec<[Tensor<B, 2>; 2]> {
        let [rows, _] = layer_inputs[0].dims();
        let (ones, mut delta) = (Tensor::ones([rows, 1], &self.device), self.upload(seeds, rows));
        let mut factors = Vec::new();
        for (depth, x) in layer_inputs.into_iter().enumerate().rev() {
            factors.push([Tensor::cat(vec![x.clone(), ones.clone()], 1), delta.clone()]);
            if depth > 0 {
                let slope = match self.network.shape.activation {
                    Activation::Sigmoid => x.clone() * (-x + 1.0),
                    Activation::Relu => x.greater_elem(0.0).float(),
                };
                delta = product(delta, self.network.layers[depth].weight.val().transpose()) * slope;
            }
        }
        factors.reverse();
        factors
    }

    pub fn add_direction(&mut self, more: Matrices<B>) {
        self.direction = Some(match self.direction.take() {
            Some(earlier) => earlier.into_iter().zip(more).map(|(old, new)| old + new).collect(),
            None => more,
        });
    }
}

impl<B: Link> Evaluator for Pass<B> {
    fn evaluate(&mut self, candidates: &Candidates, outputs: &mut Vec<Outputs>) {
        B::evaluate(self, candidates, outputs);
    }

    fn choose(&mut self, appraisal: &mut Appraisal) {
        B::choose(self, appraisal);
    }

    fn forward(&mut self, positions: Positions<'_>, outputs: &mut Vec<Outputs>) {
        outputs.clear();
        self.layer_inputs = self.run(positions, outputs);
    }

    fn add_gradient(&mut self, _: Positions<'_>, seeds: &[Outputs]) {
        let factors = self.backpropagate(self.layer_inputs.clone(), seeds);
        self.add_direction(factors.into_iter().map(|[x, delta]| product(x.transpose(), delta)).collect());
    }

    /// Whole games go in together, so there is room left for one to overshoot.
    fn preferred_positions(&self) -> usize {
        most_rows(&self.network.shape).min(1 << 14) * 7 / 8
    }
}
