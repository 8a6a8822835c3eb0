//! A Burn backend that only notes the operations that it is asked for.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::pin::Pin;

use burn::tensor::backend::{
    DTypeUsage, DTypeUsageSet, Device, DeviceId, DeviceOps, ExecutionError,
};
use burn::tensor::ops::{FloatTensor, FloatTensorOps};
use burn::tensor::{DType, FloatDType, Shape, TensorData};
use burn_ir::{BaseOperationIr, OperationIr, TensorId, TensorIr};
use burn_router::{BackendRouter, MultiBackendBridge, RouterTensor, RunnerChannel, RunnerClient};
use tdlab_core::fault::Part;

use crate::structure::shape::TensorInfo;

pub type Tracer = BackendRouter<Notebook>;

/// An `init` that goes on reading until it sees some number would never see it here.
const MOST_READS: usize = 100_000;

/// What a module's `init` and `forward` have asked for.
#[derive(Default)]
pub struct Trace {
    pub operations: Vec<OperationIr>,
    /// The numbers of the tensors that were made from some.
    pub data: HashMap<TensorId, TensorData>,
    /// The module's tensors, and then the inputs.
    pub given: Vec<TensorIr>,
    /// `None` unless `forward` could be traced to its end.
    pub logits: Option<TensorIr>,
    /// How often a tensor's numbers were read, and were said to be zeros.
    pub reads: usize,
    tensors: u64,
}

thread_local! {
    static TRACE: RefCell<Trace> = RefCell::default();
}

impl Trace {
    /// What this thread has noted since it last asked.
    pub fn take() -> Self {
        TRACE.take()
    }

    pub fn reads_so_far() -> usize {
        TRACE.with_borrow(|trace| trace.reads)
    }

    /// Whether a gradient must pass through `repeat_dim` along a dimension longer than 1. Burn 0.21
    /// repeats the whole, but takes the gradient as if each number were repeated in its place.
    pub fn repeats_learnt_numbers(&self, tensors: &[TensorInfo]) -> bool {
        let trained = self
            .given
            .iter()
            .zip(tensors)
            .filter(|(_, info)| info.is_trained);
        let mut learnt: HashSet<TensorId> = trained.map(|(tensor, _)| tensor.id).collect();
        self.operations.iter().any(|operation| {
            let is_learnt = operation.inputs().any(|input| learnt.contains(&input.id));
            let results = operation
                .outputs()
                .filter(|out| is_learnt && out.dtype.is_float());
            learnt.extend(results.map(|out| out.id));
            let OperationIr::BaseFloat(BaseOperationIr::RepeatDim(it)) = operation else {
                return false;
            };
            is_learnt && it.times > 1 && it.tensor.shape[it.dim] > 1
        })
    }

    /// A tensor whose numbers will be known only when the program runs.
    pub fn given(dims: &[usize]) -> FloatTensor<Tracer> {
        let tensor = Tracer::float_empty(Shape::from(dims.to_vec()), &Notebook, FloatDType::F32);
        let description = tensor.clone().into_ir();
        TRACE.with_borrow_mut(|trace| trace.given.push(description));
        tensor
    }
}

/// It plays every part that Burn's router needs: the device, the channel to it and its client.
#[derive(Clone, Copy, PartialEq, Debug, Default)]
pub struct Notebook;

impl RunnerClient for Notebook {
    type Device = Self;

    fn register_op(&self, operation: OperationIr) {
        if !matches!(operation, OperationIr::Drop(_)) {
            TRACE.with_borrow_mut(|trace| trace.operations.push(operation));
        }
    }

    fn register_tensor_data(&self, data: TensorData) -> RouterTensor<Self> {
        let id = self.create_empty_handle();
        let tensor = RouterTensor::new(id, data.shape.clone(), data.dtype, Self);
        TRACE.with_borrow_mut(|trace| trace.data.insert(id, data));
        tensor
    }

    fn create_empty_handle(&self) -> TensorId {
        TRACE.with_borrow_mut(|trace| {
            trace.tensors += 1;
            TensorId::new(trace.tensors)
        })
    }

    fn read_tensor_async(
        &self,
        tensor: TensorIr,
    ) -> Pin<Box<dyn Future<Output = Result<TensorData, ExecutionError>> + Send>> {
        TRACE.with_borrow_mut(|trace| trace.reads += 1);
        if Trace::reads_so_far() > MOST_READS {
            Part::new("backend", "tracer").fail("has no numbers to read");
        }
        let bytes = vec![0; tensor.shape.num_elements() * tensor.dtype.size()];
        let zeros = TensorData::from_bytes_vec(bytes, tensor.shape, tensor.dtype);
        Box::pin(std::future::ready(Ok(zeros)))
    }

    fn sync(&self) -> Result<(), ExecutionError> {
        Ok(())
    }

    fn device(&self) -> Self {
        Self
    }

    fn seed(&self, _: u64) {}

    fn dtype_usage(&self, _: DType) -> DTypeUsageSet {
        DTypeUsage::general()
    }
}

impl Device for Notebook {
    fn from_id(_: DeviceId) -> Self {
        Self
    }

    fn to_id(&self) -> DeviceId {
        DeviceId::new(0, 0)
    }
}

impl DeviceOps for Notebook {}

/// There is one device, so no tensor ever moves to another.
impl RunnerChannel for Notebook {
    type Device = Self;
    type Bridge = Self;
    type Client = Self;
    type FloatElem = f32;
    type IntElem = i64;
    type BoolElem = bool;

    fn name(_: &Self) -> String {
        "tracer".into()
    }

    fn init_client(_: &Self) -> Self {
        Self
    }

    fn get_tensor_handle(tensor: &TensorIr, _: &Self) -> TensorId {
        tensor.id
    }

    fn register_tensor(_: &Self, id: TensorId, shape: Shape, dtype: DType) -> RouterTensor<Self> {
        RouterTensor::new(id, shape, dtype, Self)
    }
}

impl MultiBackendBridge for Notebook {
    type TensorHandle = TensorId;
    type Device = Self;

    fn change_backend_float(id: TensorId, _: Shape, _: &Self) -> TensorId {
        id
    }

    fn change_backend_int(id: TensorId, _: Shape, _: &Self) -> TensorId {
        id
    }

    fn change_backend_bool(id: TensorId, _: Shape, _: &Self) -> TensorId {
        id
    }
}
