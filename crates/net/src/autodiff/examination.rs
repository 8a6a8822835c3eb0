//! Trying a model on made-up positions: to find its faults before any training, and to hold its
//! traced program to Burn's autodiff.

use std::sync::Arc;

use burn::tensor::backend::Backend;
use burn::tensor::ops::FloatTensor;
use burn_autodiff::Autodiff;
use burn_ndarray::NdArray;
use fearless_simd::Level;
use tdlab_core::fault::Part;
use tdlab_core::game::{Input, InputRows};
use tdlab_core::random::{Purpose, Stream};

use super::any_module::{AnyModule, Modules};
use super::gradients::{gradients_of, tracked};
use super::transfer::{download, upload, upload_tensor};
use crate::program::pass::KernelPass;
use crate::program::steps::Program;
use crate::structure::shape::TensorInfo;
use crate::tracing::Obstacle;
use crate::{Head, Outputs, Pass, Place, Shape, Vector};

const POSITIONS: usize = 3;
const MOST_INPUTS_ON: usize = 1024;
/// Rounding can tip a ReLU over, which changes a gradient by far more than rounding. A real
/// difference shows every time.
const ATTEMPTS: u64 = 3;
/// A gradient may be off by this share of its tensor's largest number, plus the next share of the
/// largest in any tensor.
const OWN_TOLERANCE: f32 = 2e-3;
const COMMON_TOLERANCE: f32 = 1e-5;
/// The range of the biases in the last trials. That takes units past the usual clamps,
/// beyond which a `detach` may first make a difference.
const FAR: f32 = 30.0;
const UNDEFINED: &str =
    "gives NaN or infinity at made-up positions, so its trace cannot be checked";

/// A model with its first weights.
pub struct Examination<'a> {
    pub modules: Modules<NdArray>,
    pub shape: &'a Shape,
    pub part: Part<'static>,
    pub tensors: &'a [TensorInfo],
    pub first_weights: Vec<f32>,
}

/// Made-up weights and positions.
struct Trial {
    weights: Vec<f32>,
    positions: InputRows,
    output_gradients: Vec<Outputs>,
}

impl Examination<'_> {
    /// Fails with what is wrong with the model, if anything is.
    pub fn find_faults(&self) {
        let (trial, device) = (self.trial(1, &[]), &Default::default());
        let in_play = self.logits(&trial, device, &*self.modules.for_play, POSITIONS);
        let in_training = self.logits(&trial, device, &*self.modules.for_training, POSITIONS);
        if !agree(&in_play, &in_training) {
            self.part.fail(
                "gives other logits in training than in play, as dropout and batch normalisation do",
            );
        }
        let alone = self.logits(&trial, device, &*self.modules.for_play, 1);
        if !agree(&in_play[..self.shape.outputs], &alone) {
            self.part.fail(
                "lets one position's logits depend on the other positions in its batch, or on chance",
            );
        }
    }

    /// Fails unless the model computes on another backend what it does on ndarray.
    #[cfg(feature = "gpu")]
    pub fn check_agreement<B: Backend>(&self, other: &dyn AnyModule<B>, device: &B::Device) {
        let trial = self.trial(1, &[]);
        let expected = self.logits(
            &trial,
            &Default::default(),
            &*self.modules.for_play,
            POSITIONS,
        );
        if !agree(&expected, &self.logits(&trial, device, other, POSITIONS)) {
            self.part.fail(
                "gives other logits on the GPU than on the processor; \
                 a random tensor in it must be a `Param`",
            );
        }
    }

    /// Whether the program gives the module's logits and gradients.
    pub fn check(&self, program: &Arc<Program>) -> Result<(), Obstacle> {
        let attempts = |far: &[bool]| {
            let attempt = |number| self.compare(program, &self.trial(number, far));
            (1..ATTEMPTS).fold(attempt(0), |verdict, number| {
                verdict.or_else(|_| attempt(number))
            })
        };
        attempts(&[])?;
        // Large matrices would multiply up to sizes at which nothing but rounding is left.
        let tensors = self.tensors.iter().zip(&program.layout.places);
        let is_bias =
            |(tensor, place): (&TensorInfo, &Place)| tensor.dims.len() == 1 && place.form.rows == 1;
        let biases: Vec<bool> = tensors.map(is_bias).collect();
        match attempts(&biases) {
            Err(obstacle) if obstacle != UNDEFINED => Err(obstacle),
            _ => Ok(()),
        }
    }

    fn compare(&self, program: &Arc<Program>, trial: &Trial) -> Result<(), Obstacle> {
        let device = &Default::default();
        let parameters = tracked(self.upload::<NdArray>(trial, device), self.tensors);
        let module = self.modules.for_training.with_tensors(parameters.clone());
        let inputs = self.inputs::<Autodiff<NdArray>>(trial, device, POSITIONS);
        let logits = module.logits(inputs, self.shape, self.part);
        let expected_logits = download(logits.clone());
        let all = [(logits, &trial.output_gradients[..])];
        let expected = gradients_of(all, &parameters, self.tensors, self.part);
        drop((module, parameters));
        if !expected_logits
            .iter()
            .chain(&expected)
            .all(|number| number.is_finite())
        {
            return Err(UNDEFINED.into());
        }

        let (layout, level) = (&program.layout, Level::baseline());
        let weights = Vector::new(layout, layout.trained(&trial.weights), level);
        let fixed = layout.fixed(&trial.weights).into();
        let mut pass = KernelPass::new(program.clone(), fixed, Head::Linear, self.part, level);
        let (mut logits, mut sum) = (Vec::new(), weights.zeros_like());
        let run = || {
            pass.forward(&weights, trial.positions.all(), &mut logits);
            pass.backward(
                &weights,
                trial.positions.all(),
                &trial.output_gradients,
                &mut sum,
            );
            Ok(())
        };
        let has_fault = tdlab_core::fault::catch(run).is_err();
        let logits = logits
            .iter()
            .flat_map(|logits| &logits[..self.shape.outputs]);
        let logits: Vec<f32> = logits.copied().collect();
        if has_fault || logits.iter().any(|it| it.is_nan()) || !agree(&expected_logits, &logits) {
            return Err("gives other logits when it is traced".into());
        }

        let size = |numbers: &[f32]| numbers.iter().fold(0.0, |size, it| it.abs().max(size));
        let (floor, mut rest) = (COMMON_TOLERANCE * size(&expected), &expected[..]);
        for (tensor, place) in self.tensors.iter().zip(&layout.places) {
            let expected = rest
                .split_off(..tensor.len())
                .expect("each tensor has a gradient");
            let mut found = Vec::new();
            if place.is_trained {
                place.read(&sum.blocks, &mut found);
            }
            let tolerance = OWN_TOLERANCE * size(expected) + floor;
            if !found
                .iter()
                .zip(expected)
                .all(|(a, b)| (a - b).abs() <= tolerance)
            {
                let name = &tensor.name;
                return Err(format!(
                    "gives `{name}` another gradient when it is traced, as it does with `detach`"
                ));
            }
        }
        Ok(())
    }

    /// The weights are moved off their first values, since zeros would hide any fault. Trial 0 has
    /// sparse positions too, where a model need not be defined. `far` picks tensors to move far.
    fn trial(&self, number: u64, far: &[bool]) -> Trial {
        let mut stream = Stream::new(0, Purpose::InitialWeights, number);
        let mut draw = || stream.fraction() as f32;
        let (mut weights, mut first_weights) = (Vec::new(), self.first_weights.iter());
        for (at, tensor) in self.tensors.iter().enumerate() {
            let range = if far.get(at) == Some(&true) {
                FAR
            } else {
                0.02
            };
            let own = first_weights.by_ref().take(tensor.len());
            weights.extend(own.map(|weight| weight + range * (draw() - 0.5)));
        }
        let spacing = self.shape.inputs.div_ceil(MOST_INPUTS_ON);
        let mut positions = InputRows::default();
        for position in 0..POSITIONS {
            let is_sparse = number == 0 && position > 0;
            let value = |drawn: f32| {
                if is_sparse {
                    f32::from(drawn < 0.15)
                } else {
                    drawn
                }
            };
            let indices = (position % spacing..self.shape.inputs).step_by(spacing);
            positions.push(|row| row.extend(indices.map(|index| Input::new(index, value(draw())))));
        }
        let output_gradient = |_| std::array::from_fn(|_| draw() + 0.5);
        Trial {
            weights,
            positions,
            output_gradients: (0..POSITIONS).map(output_gradient).collect(),
        }
    }

    fn upload<B: Backend>(&self, trial: &Trial, device: &B::Device) -> Vec<FloatTensor<B>> {
        let mut rest = &trial.weights[..];
        let upload = |tensor: &TensorInfo| {
            let values = rest
                .split_off(..tensor.len())
                .expect("each tensor has weights");
            upload_tensor::<B>(values.to_vec(), &tensor.dims, device)
        };
        self.tensors.iter().map(upload).collect()
    }

    /// Of the first so many positions.
    fn inputs<B: Backend>(
        &self,
        trial: &Trial,
        device: &B::Device,
        count: usize,
    ) -> burn::Tensor<B, 2> {
        let width = self.shape.inputs;
        let mut dense = vec![0.0; count * width];
        for (row, inputs) in dense
            .chunks_exact_mut(width)
            .zip(trial.positions.all().iter())
        {
            for input in inputs {
                row[input.index as usize] = input.value;
            }
        }
        upload(dense, width, device)
    }

    fn logits<B: Backend>(
        &self,
        trial: &Trial,
        device: &B::Device,
        module: &dyn AnyModule<B>,
        count: usize,
    ) -> Vec<f32> {
        let module = module.with_tensors(self.upload::<B>(trial, device));
        download(module.logits(self.inputs(trial, device, count), self.shape, self.part))
    }
}

/// NaN agrees with anything here: a model need not be defined on made-up inputs, and real ones are
/// checked later.
fn agree(a: &[f32], b: &[f32]) -> bool {
    let differ = |(a, b): (&f32, &f32)| (a - b).abs() > 1e-4 + 1e-3 * a.abs().max(b.abs());
    !a.iter().zip(b).any(differ)
}
