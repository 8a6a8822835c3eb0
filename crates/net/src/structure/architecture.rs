//! A network without its numbers: the model, its tensors, and its program for the `cpu` device.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use burn_ndarray::NdArray;
use tdlab_core::Options;
use tdlab_core::error::Invalid;
use tdlab_core::random::{Purpose, Stream};
use tdlab_core::registry::Kind;

use super::model_kind::ConfiguredModel;
use super::shape::TensorInfo;
use crate::autodiff::transfer::numbers_of;
use crate::autodiff::{AnyModel, Examination, Modules, Traced};
use crate::kernels::blocks::Block;
use crate::program::steps::{DenseLayers, Program};
use crate::tracing::{Obstacle, compile};
use crate::vectors::layout::{Layout, Placer};
use crate::{FirstWeights, ModelKind, NetworkConfig, Place, Shape};

const MAX_INPUTS: usize = 1 << 24;
/// Keeps a checkpoint within the size that can be read back.
const MAX_PARAMETERS: usize = 400_000_000;
/// A larger model is examined only once its room in memory is sure.
const MOST_EXAMINED_AT_ONCE: usize = 1 << 22;

/// Every run, checkpoint and report asks for its architecture, and building one takes milliseconds.
static KNOWN: Mutex<Vec<Arc<Architecture>>> = Mutex::new(Vec::new());

pub struct Architecture {
    pub shape: Shape,
    pub kind: ModelKind,
    /// With the defaults filled in.
    pub options: Options,
    pub(crate) model: Arc<dyn AnyModel>,
    /// In the module's order.
    pub tensors: Vec<TensorInfo>,
    pub(crate) layout: Arc<Layout>,
    repeats_learnt_numbers: bool,
    traced: Result<Arc<Program>, Obstacle>,
    /// Whether that program has passed its check, once the model has been examined.
    verdict: OnceLock<Result<(), Obstacle>>,
}

impl Architecture {
    /// Checks the settings, and that the model behaves.
    pub fn new(config: &NetworkConfig, inputs: usize) -> Result<Arc<Self>, Invalid> {
        config.check()?;
        if !(1..=MAX_INPUTS).contains(&inputs) {
            let name = &config.inputs;
            let problem =
                format!("is `{name}`, which has {inputs} inputs; it needs 1 to {MAX_INPUTS}");
            return Err(Invalid::new("network.inputs", problem));
        }
        let kind = ModelKind::find("network.model", &config.model)?;
        let configured = kind.configure(&config.options)?;
        let shape = Shape {
            inputs,
            outputs: config.outputs.outputs(),
            hidden: config.hidden.clone(),
            activation: config.activation,
            head: config.outputs,
        };
        let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        let is_it = |it: &&Arc<Self>| {
            it.shape == shape && it.kind == kind && it.options == configured.options
        };
        if let Some(architecture) = known().iter().find(is_it) {
            return Ok(architecture.clone());
        }
        let part = kind.part();
        let architecture = part.vet("network.model", || Self::build(kind, configured, shape))??;
        known().push(architecture.clone());
        Ok(architecture)
    }

    fn build(
        kind: ModelKind,
        configured: ConfiguredModel,
        shape: Shape,
    ) -> Result<Arc<Self>, Invalid> {
        let (ConfiguredModel { model, options }, part) = (configured, kind.part());
        part.vet_settings("network.model", || model.check(&shape))?;
        // Tracing takes no memory for the weights, so it comes first.
        let of_one = Traced::of(&model, &shape, part, 1);
        check_size(of_one.parameters)?;
        let listed = model.clone().for_training(&shape).tensors();
        let tensors: Vec<TensorInfo> = listed.into_iter().map(|(info, _)| info).collect();
        if !tensors.iter().any(|it| it.is_trained && it.len() > 0) {
            part.fail("has no parameters to train");
        }
        let traced = match of_one.obstacle {
            Some(obstacle) => Err(obstacle),
            None => compile(&of_one.trace, &tensors).map(Arc::new),
        };
        // With one position, a repeat along the batch would look harmless.
        let of_two = || Traced::of(&model, &shape, part, 2).trace;
        let repeats_learnt_numbers =
            of_one.trace.logits.is_some() && of_two().repeats_learnt_numbers(&tensors);
        let layout = match &traced {
            Ok(program) => program.layout.clone(),
            Err(_) => Arc::new(Placer::new(&tensors).finish()),
        };
        let architecture = Self {
            shape,
            kind,
            options,
            model,
            tensors,
            layout,
            repeats_learnt_numbers,
            traced,
            verdict: OnceLock::new(),
        };
        check_size(architecture.parameters())?;
        if architecture.parameters() <= MOST_EXAMINED_AT_ONCE {
            architecture.examine();
        }
        Ok(Arc::new(architecture))
    }

    /// Fails if the model has a fault. Only the first call does any work.
    pub fn examine(&self) {
        self.verdict.get_or_init(|| {
            let examination = self.examination();
            examination.find_faults();
            let program = self.traced.as_ref();
            program.map_or(Ok(()), |program| examination.check(program))
        });
    }

    /// Refuses to train a model whose gradient Burn gets wrong. It can still play.
    pub fn check_gradient(&self) -> Result<(), Invalid> {
        if self.repeats_learnt_numbers {
            let problem = format!(
                "cannot be trained: {} uses `repeat` or `repeat_dim` along a dimension longer than 1, \
                 whose gradient Burn gets wrong; use `Tensor::cat(vec![x; times], dim)`",
                self.kind.part()
            );
            return Err(Invalid::new("network.model", problem));
        }
        Ok(())
    }

    pub(crate) fn examination(&self) -> Examination<'_> {
        let (modules, first_weights) = self.first_weights(0);
        Examination {
            modules,
            shape: &self.shape,
            part: self.kind.part(),
            tensors: &self.tensors,
            first_weights,
        }
    }

    /// What keeps the model from the `cpu` device's kernels, as far as is known before
    /// [`Architecture::examine`]. It completes a sentence that starts with the model.
    pub fn obstacle(&self) -> Option<&str> {
        let failed_check = self
            .verdict
            .get()
            .and_then(|verdict| verdict.as_ref().err());
        self.traced
            .as_ref()
            .err()
            .or(failed_check)
            .map(String::as_str)
    }

    pub(crate) fn program(&self) -> Option<&Arc<Program>> {
        self.traced
            .as_ref()
            .ok()
            .filter(|_| self.obstacle().is_none())
    }

    pub fn dense_layers(&self) -> Option<&DenseLayers> {
        self.program()?.dense_layers.as_ref()
    }

    pub fn parameters(&self) -> usize {
        self.tensors.iter().map(TensorInfo::len).sum()
    }

    /// The bytes of a [`Vector`](crate::Vector).
    pub fn vector_bytes(&self) -> usize {
        self.layout.trained_blocks * size_of::<Block>()
    }

    /// The bytes that the kernels work out for one position.
    pub fn position_bytes(&self) -> Option<usize> {
        Some(self.program()?.blocks * size_of::<Block>())
    }

    /// The trained matrices of weights, in the module's order.
    pub fn matrices(&self) -> impl Iterator<Item = Place> {
        let all = self.tensors.iter().zip(&self.layout.places);
        let matrices = all.filter(|(tensor, _)| tensor.is_trained && tensor.dims.len() == 2);
        matrices.map(|(_, &place)| place)
    }

    /// Those but for the first and the last.
    pub fn inner_layers(&self) -> Vec<Place> {
        let mut places: Vec<Place> = self.matrices().skip(1).collect();
        places.pop();
        places
    }

    /// The trained biases of the layers that ReLUs follow. Only a trace shows which those are.
    pub fn relu_biases(&self) -> &[Place] {
        self.program().map_or(&[], |program| &program.relu_biases)
    }

    /// Builds its module on the processor, with weights that Burn draws from this seed.
    pub(crate) fn on_ndarray(&self, seed: u64) -> Modules<NdArray> {
        let model = self.model.clone();
        self.kind
            .part()
            .call(|| model.on_ndarray(&self.shape, seed))
    }

    /// The module of a run's seed, and its first weights end to end.
    pub(crate) fn first_weights(&self, seed: u64) -> (Modules<NdArray>, Vec<f32>) {
        let modules = self.on_ndarray(Stream::derive_seed(seed, Purpose::InitialWeights, 0));
        let mut stream = Stream::new(seed, Purpose::InitialWeights, 0);
        let (mut values, part) = (Vec::with_capacity(self.parameters()), self.kind.part());
        for (info, tensor) in modules.for_play.tensors() {
            let mut numbers = numbers_of::<NdArray>(tensor);
            let tensor = FirstWeights {
                name: &info.name,
                dims: &info.dims,
                values: &mut numbers,
            };
            part.call(|| self.model.redraw(&self.shape, tensor, &mut stream));
            values.extend(numbers);
        }
        if values.len() != self.parameters() {
            part.fail("starts with weights whose number varies");
        }
        (modules, values)
    }

    /// Each tensor, with its place among all the network's numbers.
    pub fn places(&self) -> impl Iterator<Item = (&TensorInfo, Range<usize>)> {
        let mut end = 0;
        self.tensors.iter().map(move |tensor| {
            end += tensor.len();
            (tensor, end - tensor.len()..end)
        })
    }
}

fn check_size(parameters: usize) -> Result<(), Invalid> {
    let problem = if parameters > MAX_PARAMETERS {
        format!("and may have {MAX_PARAMETERS}")
    } else if std::hint::black_box(&mut Vec::<f32>::new())
        .try_reserve_exact(parameters)
        .is_err()
    {
        "for which this process lacks the memory".into()
    } else {
        return Ok(());
    };
    let problem = format!("has {parameters} parameters with these settings, {problem}");
    Err(Invalid::new("network.model", problem))
}

impl PartialEq for Architecture {
    fn eq(&self, other: &Self) -> bool {
        self.shape == other.shape
            && self.kind.name == other.kind.name
            && self.options == other.options
    }
}

impl fmt::Debug for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?} {:?}", self.kind.name, self.shape, self.options)
    }
}
