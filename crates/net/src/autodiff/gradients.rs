//! Asking Burn's autodiff for a gradient.

use burn::tensor::Tensor;
use burn::tensor::backend::{AutodiffBackend, Backend};
use burn::tensor::ops::{FloatTensor, FloatTensorOps};
use burn_autodiff::Autodiff;
use tdlab_core::fault::Part;

use super::transfer::{numbers_of, upload};
use crate::Outputs;
use crate::structure::shape::TensorInfo;

/// The same tensors, of which autodiff follows the trained ones.
pub fn tracked<B: Backend>(
    tensors: Vec<FloatTensor<B>>,
    infos: &[TensorInfo],
) -> Vec<FloatTensor<Autodiff<B>>> {
    let track = |(tensor, info): (_, &TensorInfo)| {
        Autodiff::<B>::float_set_require_grad(Autodiff::<B>::from_inner(tensor), info.is_trained)
    };
    tensors.into_iter().zip(infos).map(track).collect()
}

/// The gradient of `Σ output_gradient · logits` over some matrices of logits, with the tensors end
/// to end. It is zero for those that are frozen or unused.
pub fn gradients_of<'a, B: Backend>(
    matrices: impl IntoIterator<Item = (Tensor<Autodiff<B>, 2>, &'a [Outputs])>,
    parameters: &[FloatTensor<Autodiff<B>>],
    infos: &[TensorInfo],
    part: Part,
) -> Vec<f32> {
    let weighted = |(logits, rows): (Tensor<Autodiff<B>, 2>, &[Outputs])| {
        let [positions, count] = logits.dims();
        let mut factors: Vec<f32> = rows.iter().flat_map(|row| &row[..count]).copied().collect();
        factors.resize(positions * count, 0.0);
        let factors = upload(factors, count, &logits.device());
        (logits * Tensor::from_inner(factors)).sum()
    };
    let total = matrices.into_iter().map(weighted).reduce(Tensor::add);
    let total = total.expect("there is a position");
    let mut gradients = part.call(|| total.backward());

    let mut values = Vec::with_capacity(infos.iter().map(TensorInfo::len).sum());
    for (parameter, info) in parameters.iter().zip(infos) {
        match Autodiff::<B>::grad_remove(parameter, &mut gradients) {
            Some(gradient) => values.extend(numbers_of::<B>(gradient)),
            None => values.resize(values.len() + info.len(), 0.0),
        }
    }
    values
}
