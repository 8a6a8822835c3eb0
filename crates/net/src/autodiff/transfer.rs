//! Numbers on their way to a Burn backend, and back.

use std::cell::RefCell;

use burn::tensor::backend::Backend;
use burn::tensor::ops::FloatTensor;
use burn::tensor::{Tensor, TensorData, TensorMetadata, TensorPrimitive};

use crate::gpu::transfer as on_gpu;

thread_local! {
    /// This thread's uploads and downloads.
    pub static TRANSFERS: RefCell<[usize; 2]> = const { RefCell::new([0; 2]) };
}

pub enum Transfer {
    Upload,
    Download,
}

impl Transfer {
    /// For the tests that count them.
    pub fn note(self) {
        TRANSFERS.with_borrow_mut(|counts| counts[self as usize] += 1);
    }
}

pub fn upload<B: Backend>(values: Vec<f32>, columns: usize, device: &B::Device) -> Tensor<B, 2> {
    let rows = values.len() / columns;
    typed(upload_tensor::<B>(values, &[rows, columns], device))
}

/// A tensor of any number of dimensions.
pub fn upload_tensor<B: Backend>(
    values: Vec<f32>,
    dims: &[usize],
    device: &B::Device,
) -> FloatTensor<B> {
    Transfer::Upload.note();
    let data = TensorData::new(values, dims.to_vec());
    on_gpu::uploading::<B, _>(device, || B::float_from_data(data, device))
}

pub fn download<B: Backend, const D: usize>(tensor: Tensor<B, D>) -> Vec<f32> {
    Transfer::Download.note();
    on_gpu::download::<B>(&tensor.clone().into_primitive().tensor()).unwrap_or_else(|| {
        let data = tensor.into_data().convert::<f32>();
        data.into_vec().expect("they have just become f32")
    })
}

/// Gives a tensor its number of dimensions as a type.
pub fn typed<B: Backend, const D: usize>(tensor: FloatTensor<B>) -> Tensor<B, D> {
    Tensor::from_primitive(TensorPrimitive::Float(tensor))
}

/// Downloads a tensor of any number of dimensions.
pub fn numbers_of<B: Backend>(tensor: FloatTensor<B>) -> Vec<f32> {
    let count = tensor.shape().num_elements();
    download(typed::<B, 1>(B::float_reshape(tensor, [count].into())))
}
