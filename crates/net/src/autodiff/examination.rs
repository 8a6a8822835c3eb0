//! Building a model's module once, to learn its tensors and to find its faults before any training.

use std::sync::Arc;

use burn::tensor::backend::Backend;
use burn_ndarray::NdArray;
use tdlab_core::fault::Part;
use tdlab_core::random::{Purpose, Stream};

use super::AnyModel;
use super::any_module::{AnyModule, Modules};
use super::pass::logits_of;
use super::transfer::{download, flattened, upload, upload_tensor};
use crate::architecture::TensorInfo;
use crate::{Architecture, Shape};

/// Made-up positions that a model is tried on.
const POSITIONS: usize = 3;

/// Lists the model's tensors, or fails with what is wrong with it.
pub fn examine(model: &Arc<dyn AnyModel>, shape: &Shape, part: Part) -> Vec<TensorInfo> {
    let modules = part.call(|| model.clone().on_ndarray(shape, 0));
    let tensors: Vec<TensorInfo> = modules
        .for_training
        .tensors()
        .into_iter()
        .map(|(info, _)| info)
        .collect();
    if !tensors
        .iter()
        .any(|tensor| tensor.is_trained && tensor.len() > 0)
    {
        part.fail("has no parameters to train");
    }
    let trial = Trial::new(&*modules.for_play, shape, part);
    let in_play = trial.logits(&*modules.for_play, POSITIONS);
    if !agree(&in_play, &trial.logits(&*modules.for_training, POSITIONS)) {
        part.fail(
            "gives other logits in training than in play, as dropout and batch normalisation do",
        );
    }
    if !agree(
        &in_play[..shape.outputs],
        &trial.logits(&*modules.for_play, 1),
    ) {
        part.fail(
            "lets one position's logits depend on the other positions in its batch, or on chance",
        );
    }
    tensors
}

/// Fails unless the model computes on another backend what it does on ndarray, where its matches
/// are played.
#[cfg(feature = "gpu")]
pub fn check_agreement<B: Backend>(
    architecture: &Architecture,
    other: &Modules<B>,
    device: &B::Device,
) {
    let part = architecture.kind.part();
    let reference = on_ndarray(architecture, 0).for_play;
    let trial = Trial::new(&*reference, &architecture.shape, part);
    if !agree(
        &trial.logits(&*reference, POSITIONS),
        &trial.logits_on(device, &*other.for_play, POSITIONS),
    ) {
        part.fail(
            "gives other logits on the GPU than on the processor; a random tensor in it must be a `Param`",
        );
    }
}

pub fn on_ndarray(architecture: &Architecture, seed: u64) -> Modules<NdArray> {
    architecture.kind.part().call(|| {
        architecture
            .model
            .clone()
            .on_ndarray(&architecture.shape, seed)
    })
}

/// The module's own initial weights, drawn from this seed.
pub fn initial_values(architecture: &Architecture, seed: u64) -> Vec<f32> {
    let tensors = on_ndarray(architecture, seed).for_play.tensors();
    let values: Vec<f32> = tensors
        .into_iter()
        .flat_map(|(_, tensor)| download(flattened::<NdArray>(tensor)))
        .collect();
    if values.len() != architecture.parameters() || !values.iter().all(|value| value.is_finite()) {
        architecture
            .kind
            .part()
            .fail("starts with weights that are NaN or infinite, or whose number varies");
    }
    values
}

/// Made-up weights and positions.
struct Trial<'a> {
    shape: &'a Shape,
    part: Part<'a>,
    tensors: Vec<(TensorInfo, Vec<f32>)>,
    inputs: Vec<f32>,
}

impl<'a> Trial<'a> {
    /// The weights are moved off their initial values, since zeros would hide any fault.
    fn new(module: &dyn AnyModule<NdArray>, shape: &'a Shape, part: Part<'a>) -> Self {
        let mut stream = Stream::new(0, Purpose::InitialWeights, 0);
        let mut tensors = Vec::new();
        for (info, tensor) in module.tensors() {
            let mut values = download(flattened::<NdArray>(tensor));
            for value in &mut values {
                *value += 0.02 * (stream.fraction() as f32 - 0.5);
            }
            tensors.push((info, values));
        }
        let inputs = (0..POSITIONS * shape.inputs)
            .map(|_| stream.fraction() as f32)
            .collect();
        Self {
            shape,
            part,
            tensors,
            inputs,
        }
    }

    /// Of the first so many positions.
    fn logits<B: Backend>(&self, module: &dyn AnyModule<B>, positions: usize) -> Vec<f32> {
        self.logits_on(&B::Device::default(), module, positions)
    }

    fn logits_on<B: Backend>(
        &self,
        device: &B::Device,
        module: &dyn AnyModule<B>,
        positions: usize,
    ) -> Vec<f32> {
        let tensors = self
            .tensors
            .iter()
            .map(|(info, values)| upload_tensor::<B>(values.clone(), &info.dims, device));
        let inputs = upload(
            self.inputs[..positions * self.shape.inputs].to_vec(),
            self.shape.inputs,
            device,
        );
        download(logits_of(
            &*module.with_tensors(tensors.collect()),
            inputs,
            self.shape,
            self.part,
        ))
    }
}

/// NaN agrees with anything here: a model need not be defined on made-up inputs, and real ones are
/// checked later.
fn agree(a: &[f32], b: &[f32]) -> bool {
    !a.iter()
        .zip(b)
        .any(|(a, b)| (a - b).abs() > 1e-4 + 1e-3 * a.abs().max(b.abs()))
}
