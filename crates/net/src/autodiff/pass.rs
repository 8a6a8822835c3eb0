//! The passes through a Burn module.

use std::sync::Arc;

use burn::tensor::Tensor;
use burn::tensor::backend::{AutodiffBackend, Backend};
use burn::tensor::ops::{FloatTensor, FloatTensorOps};
use burn_autodiff::Autodiff;
use burn_ndarray::NdArray;
use fearless_simd::Level;
use tdlab_core::fault::Part;
use tdlab_core::game::{Candidates, Input, Positions};

use super::any_module::{AnyModule, Modules};
use super::transfer::{download, numbers_of, upload, upload_tensor};
use crate::cpu::matrix::{Matrix, floats, floats_mut};
use crate::structure::shape::TensorInfo;
use crate::{Architecture, Layout, LogitAt, MoveValues, Outputs, Pass, Shape, Vector, Weights};

/// With weights beyond this, NaN is put down to a run that has diverged and not to its model.
const LARGEST_SOUND_WEIGHT: f32 = 1e3;

/// How a device likes its work divided.
#[derive(Clone, Copy)]
pub struct Batching {
    /// The most positions in one matrix.
    pub most_rows: usize,
    /// How many rows a matrix of so many positions has. The rest repeat its first.
    pub padded: fn(usize) -> usize,
    pub preferred_positions: usize,
    pub games_in_a_sub_batch: usize,
    pub most_sub_batches: usize,
}

/// Matrices of this size stay in the processor's cache.
const ON_NDARRAY: Batching = Batching {
    most_rows: 256,
    padded: |rows| rows,
    preferred_positions: 200,
    games_in_a_sub_batch: 16,
    most_sub_batches: 64,
};

/// A quicker way than the module's to rank moves, for one model on one device. `tensors` are the
/// module's.
pub trait Ranker<B: Backend>: Send + Sync {
    fn evaluate(
        &self,
        tensors: &[FloatTensor<B>],
        candidates: &Candidates,
        outputs: &mut Vec<Outputs>,
    );

    fn choose(&self, tensors: &[FloatTensor<B>], move_values: &mut MoveValues);
}

/// What the passes of one network share.
struct Shared<B: Backend> {
    /// The network as it was given, for the tensors that are not trained.
    given: Weights,
    modules: Modules<B>,
    batching: Batching,
    ranker: Option<Box<dyn Ranker<B>>>,
    device: B::Device,
}

/// The weights on the device.
struct Loaded<B: Backend> {
    revision: u64,
    tensors: Vec<FloatTensor<B>>,
    module: Box<dyn AnyModule<B>>,
    has_diverged: bool,
}

/// A forward pass that waits for its backward one.
struct Graph<B: Backend> {
    parameters: Vec<FloatTensor<Autodiff<B>>>,
    /// Of each matrix of positions.
    logits: Vec<Tensor<Autodiff<B>, 2>>,
}

pub struct BurnPass<B: Backend> {
    shared: Arc<Shared<B>>,
    loaded: Option<Arc<Loaded<B>>>,
    graph: Option<Graph<B>>,
    /// For each position of the latest `differentiate`, the gradient of each logit.
    logit_gradients: Vec<Vec<f32>>,
}

impl BurnPass<NdArray> {
    pub fn on_ndarray(weights: &Weights) -> Self {
        let modules = weights.architecture.on_ndarray(0);
        Self::new(weights, modules, ON_NDARRAY, None, Default::default())
    }
}

impl<B: Backend> BurnPass<B> {
    pub fn new(
        weights: &Weights,
        modules: Modules<B>,
        batching: Batching,
        ranker: Option<Box<dyn Ranker<B>>>,
        device: B::Device,
    ) -> Self {
        let shared = Shared {
            given: weights.clone(),
            modules,
            batching,
            ranker,
            device,
        };
        Self::sharing(Arc::new(shared), None)
    }

    fn sharing(shared: Arc<Shared<B>>, loaded: Option<Arc<Loaded<B>>>) -> Self {
        Self {
            shared,
            loaded,
            graph: None,
            logit_gradients: Vec::new(),
        }
    }

    fn shape(&self) -> &Shape {
        &self.shared.given.architecture.shape
    }

    fn part(&self) -> Part<'static> {
        self.shared.given.architecture.kind.part()
    }

    /// Sends the weights to the device, unless they are there.
    fn load(&mut self, weights: &Vector) -> Arc<Loaded<B>> {
        if let Some(loaded) = &self.loaded
            && loaded.revision == weights.revision
        {
            return loaded.clone();
        }
        let shared = &*self.shared;
        let tensors: Vec<FloatTensor<B>> = tensors_in(weights, &shared.given)
            .map(|(info, values)| upload_tensor::<B>(values.to_vec(), &info.dims, &shared.device))
            .collect();
        let trained = floats(&weights.matrices[0].blocks);
        let is_sound = are_all_below(trained, LARGEST_SOUND_WEIGHT);
        let module = shared.modules.for_play.with_tensors(tensors.clone());
        let loaded = Loaded {
            revision: weights.revision,
            tensors,
            module,
            has_diverged: !is_sound,
        };
        self.loaded.insert(Arc::new(loaded)).clone()
    }

    /// Dense matrices of `count` positions, each of which is the sum of two lists of inputs.
    fn matrices<'a>(
        &self,
        count: usize,
        position: impl Fn(usize) -> [&'a [Input]; 2],
    ) -> impl Iterator<Item = Tensor<B, 2>> {
        let (width, batching) = (self.shape().inputs, self.shared.batching);
        (0..count).step_by(batching.most_rows).map(move |first| {
            let rows = batching.most_rows.min(count - first);
            let mut dense = vec![0.0; (batching.padded)(rows) * width];
            for (at, row) in dense.chunks_exact_mut(width).enumerate() {
                // Padding repeats a real position, since a model need not be defined on zeros.
                let lists = position(first + if at < rows { at } else { 0 });
                for input in lists.into_iter().flatten() {
                    row[input.index as usize] += input.value;
                }
            }
            upload(dense, width, &self.shared.device)
        })
    }

    fn check_finite(&self, numbers: &[f32], what: &str) {
        let has_diverged = self.loaded.as_ref().is_some_and(|it| it.has_diverged);
        if !are_all_below(numbers, f32::INFINITY) && !has_diverged {
            let problem = format!("gave {what} that is NaN or infinite");
            self.part().fail(problem);
        }
    }

    /// Appends the outputs of a matrix of positions, until there are `count` in all.
    fn read_outputs(&self, logits: Tensor<B, 2>, count: usize, outputs: &mut Vec<Outputs>) {
        let (shape, logits) = (self.shape(), download(logits));
        self.check_finite(&logits, "a logit");
        let rows = logits.chunks_exact(shape.outputs);
        for row in rows.take(count - outputs.len()) {
            let output = |k| row.get(k).map_or(0.0, |&logit| shape.head.squash(logit));
            outputs.push(std::array::from_fn(output));
        }
    }

    /// A forward pass that autodiff records. Each has parameters of its own, so that threads share
    /// no graph.
    fn record(&mut self, weights: &Vector, positions: &[&[Input]]) -> Graph<B> {
        let loaded = self.load(weights);
        let Shared { given, modules, .. } = &*self.shared;
        let mut parameters = Vec::new();
        for (tensor, info) in loaded.tensors.iter().zip(&given.architecture.tensors) {
            let tensor = Autodiff::<B>::from_inner(tensor.clone());
            let parameter = Autodiff::<B>::float_set_require_grad(tensor, info.is_trained);
            parameters.push(parameter);
        }
        let module = modules.for_training.with_tensors(parameters.clone());
        let mut logits = Vec::new();
        for inputs in self.matrices(positions.len(), |at| [positions[at], &[]]) {
            logits.push(module.logits(Tensor::from_inner(inputs), self.shape(), self.part()));
        }
        Graph { parameters, logits }
    }

    /// The gradient of `Σ output_gradient · logits`, laid out like a vector.
    fn gradient(&self, graph: Graph<B>, output_gradients: &[Outputs]) -> Vec<f32> {
        let Shared { given, device, .. } = &*self.shared;
        let count = self.shape().outputs;
        let weighted = |(logits, rows): (Tensor<Autodiff<B>, 2>, &[Outputs])| {
            let mut factors: Vec<f32> =
                rows.iter().flat_map(|row| &row[..count]).copied().collect();
            factors.resize(logits.dims()[0] * count, 0.0);
            (logits * Tensor::from_inner(upload(factors, count, device))).sum()
        };
        let chunks = output_gradients.chunks(self.shared.batching.most_rows);
        let sums = graph.logits.into_iter().zip(chunks).map(weighted);
        let total = sums.reduce(Tensor::add).expect("there is a position");
        let mut gradients = self.part().call(|| total.backward());

        let mut values = Vec::with_capacity(given.values.len());
        for (parameter, info) in graph.parameters.iter().zip(&given.architecture.tensors) {
            match Autodiff::<B>::grad_remove(parameter, &mut gradients) {
                Some(gradient) => values.extend(numbers_of::<B>(gradient)),
                // The module did not use this parameter.
                None if info.is_trained => values.resize(values.len() + info.len(), 0.0),
                None => {}
            }
        }
        self.check_finite(&values, "a gradient");
        values
    }
}

/// Each tensor's numbers: from the vector if it is trained, and otherwise as they were given.
fn tensors_in<'a>(
    vector: &'a Vector,
    given: &'a Weights,
) -> impl Iterator<Item = (&'a TensorInfo, &'a [f32])> {
    let mut trained = floats(&vector.matrices[0].blocks);
    given.architecture.places().map(move |(tensor, place)| {
        if !tensor.is_trained {
            return (tensor, &given.values[place]);
        }
        let (values, rest) = trained.split_at(place.len());
        trained = rest;
        (tensor, values)
    })
}

/// In size. NaN is below nothing. With no early exit, the compiler can use vector instructions.
fn are_all_below(numbers: &[f32], bound: f32) -> bool {
    numbers.iter().fold(true, |all, x| all & (x.abs() < bound))
}

fn add_scaled(target: &mut Vector, factor: f32, gradient: &[f32]) {
    let factor = factor / target.scale;
    let numbers = floats_mut(&mut target.matrices[0].blocks);
    for (number, gradient) in numbers.iter_mut().zip(gradient) {
        *number += factor * gradient;
    }
    target.note_change_everywhere();
}

impl<B: Backend> Pass for BurnPass<B> {
    fn evaluate(&mut self, weights: &Vector, candidates: &Candidates, outputs: &mut Vec<Outputs>) {
        let loaded = self.load(weights);
        if let Some(ranker) = &self.shared.ranker {
            return ranker.evaluate(&loaded.tensors, candidates, outputs);
        }
        // A move that ends the game has no inputs, and the network's opinion of it is not wanted.
        let open = candidates.open();
        let mut found = Vec::with_capacity(open.len());
        for inputs in self.matrices(open.len(), |at| [open[at].shared, open[at].changes]) {
            let logits = loaded.module.logits(inputs, self.shape(), self.part());
            self.read_outputs(logits, open.len(), &mut found);
        }
        outputs.clear();
        outputs.resize(candidates.kinds.len(), Outputs::default());
        for (candidate, found) in open.iter().zip(found) {
            outputs[candidate.number] = found;
        }
    }

    fn choose(&mut self, weights: &Vector, move_values: &mut MoveValues) {
        let loaded = self.load(weights);
        match &self.shared.ranker {
            Some(ranker) => ranker.choose(&loaded.tensors, move_values),
            None => move_values
                .evaluate_by(|candidates, outputs| self.evaluate(weights, candidates, outputs)),
        }
    }

    fn forward(&mut self, weights: &Vector, positions: Positions<'_>, outputs: &mut Vec<Outputs>) {
        let graph = self.record(weights, &positions.iter().collect::<Vec<_>>());
        outputs.clear();
        for logits in &graph.logits {
            self.read_outputs(logits.clone().inner(), positions.len(), outputs);
        }
        self.graph = Some(graph);
    }

    fn backward(&mut self, _: &Vector, _: Positions, gradients: &[Outputs], sum: &mut Vector) {
        let graph = self.graph.take().expect("a forward pass comes first");
        add_scaled(sum, 1.0, &self.gradient(graph, gradients));
    }

    fn backward_into_weights(&mut self, weights: &mut Vector, _: &[Input], step: &Outputs) {
        let graph = self.graph.take().expect("a forward pass comes first");
        add_scaled(weights, 1.0, &self.gradient(graph, &[*step]));
    }

    /// Autodiff gives one gradient for each backward pass, so every logit of every position takes
    /// its own.
    fn differentiate(
        &mut self,
        weights: &Vector,
        positions: Positions<'_>,
        outputs: &mut Vec<Outputs>,
    ) {
        outputs.clear();
        self.logit_gradients.clear();
        for inputs in positions.iter() {
            for logit in 0..self.shape().outputs {
                let graph = self.record(weights, &[inputs]);
                if logit == 0 {
                    self.read_outputs(graph.logits[0].clone().inner(), outputs.len() + 1, outputs);
                }
                let mut output_gradient = Outputs::default();
                output_gradient[logit] = 1.0;
                self.logit_gradients
                    .push(self.gradient(graph, &[output_gradient]));
            }
        }
    }

    fn add_logit_gradient(&mut self, at: LogitAt<'_>, factor: f32, target: &mut Vector) {
        let number = at.position * self.shape().outputs + at.logit;
        add_scaled(target, factor, &self.logit_gradients[number]);
    }

    fn preferred_positions(&self) -> usize {
        self.shared.batching.preferred_positions
    }

    fn sub_batches(&self, games: usize) -> usize {
        let batching = self.shared.batching;
        (games / batching.games_in_a_sub_batch).clamp(1, batching.most_sub_batches)
    }

    /// The trained tensors, end to end in one row.
    fn to_vector(&self, weights: &Weights) -> Vector {
        let mut values = Vec::new();
        for (tensor, place) in weights.architecture.places() {
            if tensor.is_trained {
                values.extend_from_slice(&weights.values[place]);
            }
        }
        let mut matrix = Matrix::zeros(1, values.len());
        floats_mut(&mut matrix.blocks)[..values.len()].copy_from_slice(&values);
        Vector::from_matrices(vec![matrix], Level::new())
    }

    fn to_values(&self, vector: &Vector) -> Vec<f32> {
        let tensors = tensors_in(vector, &self.shared.given);
        let slices: Vec<&[f32]> = tensors.map(|(_, values)| values).collect();
        slices.concat()
    }

    fn layout(&self, architecture: &Architecture) -> Layout {
        Layout::end_to_end(architecture)
    }

    fn fork(&self) -> Box<dyn Pass> {
        Box::new(Self::sharing(self.shared.clone(), self.loaded.clone()))
    }
}
