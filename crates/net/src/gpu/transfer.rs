//! Takes the transfers of Burn's generic code through the GPU's [`Queue`](super::queue::Queue), if
//! that is where they go. A failure is a fault, since a pass returns no `Result`.

use std::any::Any;

use burn::tensor::DType;
use burn::tensor::backend::Backend;
use burn::tensor::ops::FloatTensor;
use burn_wgpu::{Wgpu, WgpuDevice};
use tdlab_core::fault;

use super::gpu;

pub fn uploading<B: Backend, T: Send + 'static>(
    device: &B::Device,
    upload: impl FnOnce() -> T + Send,
) -> T {
    if !(device as &dyn Any).is::<WgpuDevice>() {
        return upload();
    }
    fault::or_raise(gpu().and_then(|gpu| gpu.queue.after_submitting(upload)))
}

/// `None` for a tensor of another backend, or of other numbers than `f32`.
pub fn download<B: Backend>(tensor: &FloatTensor<B>) -> Option<Vec<f32>> {
    let tensor: &FloatTensor<Wgpu> = (tensor as &dyn Any).downcast_ref()?;
    if tensor.dtype != DType::F32 {
        return None;
    }
    let numbers = gpu().and_then(|gpu| gpu.queue.read(tensor.clone())?.wait());
    Some(fault::or_raise(numbers))
}
