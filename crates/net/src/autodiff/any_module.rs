//! Models and modules behind trait objects, so that the rest of tdlab is compiled once for all of
//! them.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use burn::module::{Module, ModuleMapper, ModuleVisitor, Param, ParamId};
use burn::tensor::Tensor;
use burn::tensor::backend::Backend;
use burn::tensor::ops::FloatTensor;
use burn_autodiff::Autodiff;
use burn_ndarray::NdArray;
#[cfg(feature = "gpu")]
use burn_wgpu::Wgpu;
#[cfg(feature = "gpu")]
use burn_wgpu::WgpuDevice;
use tdlab_core::Stream;
use tdlab_core::fault::Part;

use super::transfer::typed;
use crate::structure::shape::TensorInfo;
use crate::tracing::tracer::{Notebook, Tracer};
use crate::{FirstWeights, Model, Shape};

/// Burn has one random generator for the whole process, so modules are built one at a time.
static BUILDING: Mutex<()> = Mutex::new(());

thread_local! {
    static IS_BUILDING: Cell<bool> = const { Cell::new(false) };
}

struct Building {
    _lock: MutexGuard<'static, ()>,
}

impl Building {
    fn begin() -> Self {
        assert!(
            !IS_BUILDING.replace(true),
            "`init` may not load or build another network"
        );
        let _lock = BUILDING.lock().unwrap_or_else(PoisonError::into_inner);
        Self { _lock }
    }
}

impl Drop for Building {
    fn drop(&mut self) {
        IS_BUILDING.set(false);
    }
}

/// A model's module on one backend.
pub trait AnyModule<B: Backend>: Send + Sync {
    /// Its parameters in order. One that several fields share is listed once.
    fn tensors(&self) -> Vec<(TensorInfo, FloatTensor<B>)>;

    /// The same module with these in place of its [`AnyModule::tensors`].
    fn with_tensors(&self, tensors: Vec<FloatTensor<B>>) -> Box<dyn AnyModule<B>>;

    fn forward(&self, inputs: Tensor<B, 2>) -> Tensor<B, 2>;
}

impl<B: Backend> dyn AnyModule<B> + '_ {
    /// Runs it, and checks the shape of its answer.
    pub fn logits(&self, inputs: Tensor<B, 2>, shape: &Shape, part: Part) -> Tensor<B, 2> {
        let expected = [inputs.dims()[0], shape.outputs];
        let logits = part.call(|| self.forward(inputs));
        let found = logits.dims();
        if found != expected {
            part.fail(format!(
                "gave logits of the shape {found:?}, and not [positions, outputs] = {expected:?}"
            ));
        }
        logits
    }
}

/// One module twice: with no record of its operations, and with the record that gradients need.
pub struct Modules<B: Backend> {
    pub for_play: Box<dyn AnyModule<B>>,
    pub for_training: Box<dyn AnyModule<Autodiff<B>>>,
}

/// A [`Model`] with its options set.
pub trait AnyModel: Send + Sync {
    fn check(&self, shape: &Shape) -> Result<(), String>;

    fn redraw(&self, shape: &Shape, tensor: FirstWeights, stream: &mut Stream);

    fn on_tracer(self: Arc<Self>, shape: &Shape) -> Box<dyn AnyModule<Tracer>>;

    /// Only this one tells which tensors are frozen.
    fn for_training(self: Arc<Self>, shape: &Shape) -> Box<dyn AnyModule<Autodiff<NdArray>>>;

    fn on_ndarray(self: Arc<Self>, shape: &Shape, seed: u64) -> Modules<NdArray>;

    #[cfg(feature = "gpu")]
    fn on_wgpu(self: Arc<Self>, shape: &Shape, device: &WgpuDevice) -> Modules<Wgpu>;
}

impl<M: Model> AnyModel for M {
    fn check(&self, shape: &Shape) -> Result<(), String> {
        Model::check(self, shape)
    }

    fn redraw(&self, shape: &Shape, tensor: FirstWeights, stream: &mut Stream) {
        Model::redraw(self, shape, tensor, stream);
    }

    fn on_tracer(self: Arc<Self>, shape: &Shape) -> Box<dyn AnyModule<Tracer>> {
        build(&self, shape, 0, &Notebook)
    }

    fn for_training(self: Arc<Self>, shape: &Shape) -> Box<dyn AnyModule<Autodiff<NdArray>>> {
        build(&self, shape, 0, &Default::default())
    }

    fn on_ndarray(self: Arc<Self>, shape: &Shape, seed: u64) -> Modules<NdArray> {
        let device = &Default::default();
        Modules {
            for_play: build(&self, shape, seed, device),
            for_training: build(&self, shape, seed, device),
        }
    }

    #[cfg(feature = "gpu")]
    fn on_wgpu(self: Arc<Self>, shape: &Shape, device: &WgpuDevice) -> Modules<Wgpu> {
        Modules {
            for_play: build(&self, shape, 0, device),
            for_training: build(&self, shape, 0, device),
        }
    }
}

fn build<M: Model, B: Backend>(
    model: &Arc<M>,
    shape: &Shape,
    seed: u64,
    device: &B::Device,
) -> Box<dyn AnyModule<B>> {
    let _only_builder = Building::begin();
    B::seed(device, seed);
    let built = Built::<M, B> {
        module: model.init(shape, device),
        model: model.clone(),
    };
    // Burn draws a parameter when it is first read, and that must happen while the generator is
    // ours.
    built.tensors();
    Box::new(built)
}

struct Built<M: Model, B: Backend> {
    model: Arc<M>,
    module: M::Module<B>,
}

impl<M: Model, B: Backend> AnyModule<B> for Built<M, B> {
    fn tensors(&self) -> Vec<(TensorInfo, FloatTensor<B>)> {
        let mut lister = Lister::default();
        self.module.visit(&mut lister);
        lister.tensors
    }

    fn with_tensors(&self, tensors: Vec<FloatTensor<B>>) -> Box<dyn AnyModule<B>> {
        let mut replacer = Replacer::<B> {
            waiting: tensors.into_iter(),
            placed: HashMap::new(),
        };
        Box::new(Self {
            model: self.model.clone(),
            module: self.module.clone().map(&mut replacer),
        })
    }

    fn forward(&self, inputs: Tensor<B, 2>) -> Tensor<B, 2> {
        self.model.forward(&self.module, inputs)
    }
}

#[derive(Default)]
struct Lister<B: Backend> {
    path: Vec<String>,
    seen: HashSet<ParamId>,
    tensors: Vec<(TensorInfo, FloatTensor<B>)>,
}

impl<B: Backend> ModuleVisitor<B> for Lister<B> {
    fn enter_module(&mut self, name: &str, _: &str) {
        self.path.push(name.into());
    }

    fn exit_module(&mut self, _: &str, _: &str) {
        self.path.pop();
    }

    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<B, D>>) {
        let tensor = param.val();
        if self.seen.insert(param.id) {
            let name = if self.path.is_empty() {
                "weight".into()
            } else {
                self.path.join(".")
            };
            let info = TensorInfo {
                name,
                dims: tensor.dims().into(),
                is_trained: tensor.is_require_grad(),
            };
            self.tensors.push((info, tensor.into_primitive().tensor()));
        }
    }
}

struct Replacer<B: Backend> {
    waiting: std::vec::IntoIter<FloatTensor<B>>,
    placed: HashMap<ParamId, FloatTensor<B>>,
}

impl<B: Backend> ModuleMapper<B> for Replacer<B> {
    fn map_float<const D: usize>(&mut self, param: Param<Tensor<B, D>>) -> Param<Tensor<B, D>> {
        let next = || self.waiting.next().expect("each parameter has a tensor");
        let tensor = self.placed.entry(param.id).or_insert_with(next).clone();
        param.map(|_| typed(tensor))
    }
}
