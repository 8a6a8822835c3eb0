//! Building a model's module once, to learn its tensors and to find its faults before any training.

use std::sync::Arc;

use burn::tensor::backend::Backend;
use burn_ndarray::NdArray;
use tdlab_core::fault::Part;
use tdlab_core::random::{Purpose, Stream};

use super::any_module::{AnyModel, AnyModule};
use super::transfer::{download, numbers_of, upload, upload_tensor};
use crate::Shape;
use crate::structure::shape::TensorInfo;

/// Made-up positions that a model is tried on.
const POSITIONS: usize = 3;

/// Lists the model's tensors, or fails with what is wrong with it.
pub fn examine(model: &Arc<dyn AnyModel>, shape: &Shape, part: Part) -> Vec<TensorInfo> {
    let modules = part.call(|| model.clone().on_ndarray(shape, 0));
    let listed = modules.for_training.tensors();
    let tensors: Vec<TensorInfo> = listed.into_iter().map(|(info, _)| info).collect();
    if !tensors.iter().any(|it| it.is_trained && it.len() > 0) {
        part.fail("has no parameters to train");
    }
    let device = &Default::default();
    let trial = Trial::new(&*modules.for_play, shape, part);
    let in_play = trial.logits(device, &*modules.for_play, POSITIONS);
    let in_training = trial.logits(device, &*modules.for_training, POSITIONS);
    if !agree(&in_play, &in_training) {
        part.fail(
            "gives other logits in training than in play, as dropout and batch normalisation do",
        );
    }
    let alone = trial.logits(device, &*modules.for_play, 1);
    if !agree(&in_play[..shape.outputs], &alone) {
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
    reference: &dyn AnyModule<NdArray>,
    other: &dyn AnyModule<B>,
    device: &B::Device,
    shape: &Shape,
    part: Part,
) {
    let trial = Trial::new(reference, shape, part);
    let expected = trial.logits(&Default::default(), reference, POSITIONS);
    if !agree(&expected, &trial.logits(device, other, POSITIONS)) {
        part.fail(
            "gives other logits on the GPU than on the processor; \
             a random tensor in it must be a `Param`",
        );
    }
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
            let mut values = numbers_of::<NdArray>(tensor);
            for value in &mut values {
                *value += 0.02 * (stream.fraction() as f32 - 0.5);
            }
            tensors.push((info, values));
        }
        let draw = |_| stream.fraction() as f32;
        let inputs = (0..POSITIONS * shape.inputs).map(draw).collect();
        Self {
            shape,
            part,
            tensors,
            inputs,
        }
    }

    /// Of the first so many positions.
    fn logits<B: Backend>(
        &self,
        device: &B::Device,
        module: &dyn AnyModule<B>,
        positions: usize,
    ) -> Vec<f32> {
        let width = self.shape.inputs;
        let inputs = upload(self.inputs[..positions * width].to_vec(), width, device);
        let mut tensors = Vec::new();
        for (info, values) in &self.tensors {
            tensors.push(upload_tensor::<B>(values.clone(), &info.dims, device));
        }
        let module = module.with_tensors(tensors);
        download(module.logits(inputs, self.shape, self.part))
    }
}

/// NaN agrees with anything here: a model need not be defined on made-up inputs, and real ones are
/// checked later.
fn agree(a: &[f32], b: &[f32]) -> bool {
    let differ = |(a, b): (&f32, &f32)| (a - b).abs() > 1e-4 + 1e-3 * a.abs().max(b.abs());
    !a.iter().zip(b).any(differ)
}
