//! The passes through a Burn module.

use std::sync::Arc;

use burn::tensor::Tensor;
use burn::tensor::backend::Backend;
use burn::tensor::ops::FloatTensor;
use burn_autodiff::Autodiff;
use burn_ndarray::NdArray;
use tdlab_core::fault::Part;
use tdlab_core::game::{Candidates, Input, Positions};

use super::any_module::{AnyModule, Modules};
use super::gradients::{gradients_of, tracked};
use super::transfer::{download, upload, upload_tensor};
use crate::evaluation::pass::check_finite;
use crate::kernels::blocks::Block;
use crate::vectors::vector::Revision;
use crate::{Architecture, LogitAt, MoveValues, Outputs, Pass, Shape, Vector, Weights};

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
    architecture: Arc<Architecture>,
    /// The tensors that are not trained.
    fixed: Vec<Block>,
    modules: Modules<B>,
    batching: Batching,
    ranker: Option<Box<dyn Ranker<B>>>,
    device: B::Device,
}

/// The weights on the device.
struct Loaded<B: Backend> {
    revision: Revision,
    tensors: Vec<FloatTensor<B>>,
    module: Box<dyn AnyModule<B>>,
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
    logit_gradients: Vec<Vector>,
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
            architecture: weights.architecture.clone(),
            fixed: weights.architecture.layout.fixed(&weights.values),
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
        &self.shared.architecture.shape
    }

    fn part(&self) -> Part<'static> {
        self.shared.architecture.kind.part()
    }

    /// Sends the weights to the device, unless they are there.
    fn load(&mut self, weights: &Vector) -> Arc<Loaded<B>> {
        if let Some(loaded) = &self.loaded
            && loaded.revision == weights.revision()
        {
            return loaded.clone();
        }
        let shared = &*self.shared;
        let mut tensors = Vec::new();
        for (info, place) in shared
            .architecture
            .tensors
            .iter()
            .zip(&weights.layout.places)
        {
            let mut values = Vec::with_capacity(info.len());
            place.read(
                if place.is_trained {
                    &weights.blocks
                } else {
                    &shared.fixed
                },
                &mut values,
            );
            tensors.push(upload_tensor::<B>(values, &info.dims, &shared.device));
        }
        let module = shared.modules.for_play.with_tensors(tensors.clone());
        let loaded = Loaded {
            revision: weights.revision(),
            tensors,
            module,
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

    /// Appends the outputs of a matrix of positions, until there are `count` in all.
    fn read_outputs(
        &self,
        weights: &Vector,
        logits: Tensor<B, 2>,
        count: usize,
        outputs: &mut Vec<Outputs>,
    ) {
        let (shape, logits) = (self.shape(), download(logits));
        check_finite(&logits, "a logit", weights, self.part());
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
        let Shared {
            architecture,
            modules,
            ..
        } = &*self.shared;
        let parameters = tracked::<B>(loaded.tensors.clone(), &architecture.tensors);
        let module = modules.for_training.with_tensors(parameters.clone());
        let mut logits = Vec::new();
        for inputs in self.matrices(positions.len(), |at| [positions[at], &[]]) {
            logits.push(module.logits(Tensor::from_inner(inputs), self.shape(), self.part()));
        }
        Graph { parameters, logits }
    }

    /// The gradient of `Σ output_gradient · logits`.
    fn gradient(&self, weights: &Vector, graph: Graph<B>, output_gradients: &[Outputs]) -> Vector {
        let chunks = output_gradients.chunks(self.shared.batching.most_rows);
        let matrices = graph.logits.into_iter().zip(chunks);
        let (tensors, layout) = (&self.shared.architecture.tensors, &weights.layout);
        let values = gradients_of(matrices, &graph.parameters, tensors, self.part());
        check_finite(&values, "a gradient", weights, self.part());
        Vector::new(layout, layout.trained(&values), weights.level)
    }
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
            self.read_outputs(weights, logits, open.len(), &mut found);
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
            self.read_outputs(weights, logits.clone().inner(), positions.len(), outputs);
        }
        self.graph = Some(graph);
    }

    fn backward(
        &mut self,
        weights: &Vector,
        _: Positions,
        gradients: &[Outputs],
        sum: &mut Vector,
    ) {
        let graph = self.graph.take().expect("a forward pass comes first");
        sum.add(&self.gradient(weights, graph, gradients));
    }

    fn backward_into_weights(&mut self, weights: &mut Vector, _: Positions, step: &Outputs) {
        let graph = self.graph.take().expect("a forward pass comes first");
        let change = self.gradient(weights, graph, &[*step]);
        weights.add(&change);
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
                    self.read_outputs(
                        weights,
                        graph.logits[0].clone().inner(),
                        outputs.len() + 1,
                        outputs,
                    );
                }
                let mut output_gradient = Outputs::default();
                output_gradient[logit] = 1.0;
                self.logit_gradients
                    .push(self.gradient(weights, graph, &[output_gradient]));
            }
        }
    }

    fn add_logit_gradient(&mut self, at: LogitAt<'_>, factor: f32, target: &mut Vector) {
        let number = at.position * self.shape().outputs + at.logit;
        target.add_scaled(factor, &self.logit_gradients[number]);
    }

    fn preferred_positions(&self) -> usize {
        self.shared.batching.preferred_positions
    }

    fn sub_batches(&self, games: usize) -> usize {
        let batching = self.shared.batching;
        (games / batching.games_in_a_sub_batch).clamp(1, batching.most_sub_batches)
    }

    fn fork(&self) -> Box<dyn Pass> {
        Box::new(Self::sharing(self.shared.clone(), self.loaded.clone()))
    }
}
