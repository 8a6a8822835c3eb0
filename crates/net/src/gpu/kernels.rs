//! CubeCL kernels, for the steps at which Burn's dense operations would waste the sparsity. They
//! read [`PackedRows`](super::packed_rows::PackedRows).

use burn::tensor::TensorPrimitive;
use burn_wgpu::{Wgpu, WgpuRuntime};
use cubecl::calculate_cube_count_elemwise;
use cubecl::prelude::*;

use super::packed_rows::{
    ENTRIES_END, ENTRIES_START, FACTOR, FIRST, HEADER, LAST, OFFSET, PARENT, WANTED, Words,
};
use crate::Activation;

type Matrix = burn::tensor::Tensor<Wgpu, 2>;

#[cube]
fn field(packed: &Array<i32>, row: usize, #[comptime] field: usize) -> usize {
    packed[row * HEADER + field] as usize
}

#[cube]
fn at(matrix: &Tensor<f32>, row: usize, column: usize) -> usize {
    row * matrix.stride(0) + column * matrix.stride(1)
}

/// As `Activation::apply`, in one step. `None` changes nothing.
#[cube]
fn activate(sum: f32, #[comptime] activation: Option<Activation>) -> f32 {
    if comptime![activation == Some(Activation::Relu)] {
        f32::max(sum, 0.0)
    } else if comptime![activation == Some(Activation::Sigmoid)] {
        1.0 / (1.0 + f32::exp(f32::min(-sum, 30.0)))
    } else if comptime![activation == Some(Activation::Tanh)] {
        2.0 / (1.0 + f32::exp(f32::min(-2.0 * sum, 30.0))) - 1.0
    } else {
        sum
    }
}

#[cube(launch)]
fn finish_kernel(
    products: &Tensor<f32>,
    biases: &Tensor<f32>,
    out: &mut Tensor<f32>,
    #[comptime] activation: Option<Activation>,
) {
    let (row, column) = (ABSOLUTE_POS / out.shape(1), ABSOLUTE_POS % out.shape(1));
    if row < out.shape(0) {
        let place = row * out.stride(0) + column * out.stride(1);
        let sum = products[at(products, row, column)] + biases[at(biases, 0, column)];
        out[place] = activate(sum, activation);
    }
}

/// One unit for each number of `out`, so that neighbouring units read neighbouring weights.
#[cube(launch)]
fn gather_kernel(
    packed: &Array<i32>,
    weights: &Tensor<f32>,
    start: &Tensor<f32>,
    out: &mut Tensor<f32>,
    first_row: usize,
    #[comptime] activation: Option<Activation>,
) {
    let (row, column) = (ABSOLUTE_POS / out.shape(1), ABSOLUTE_POS % out.shape(1));
    if row < out.shape(0) {
        let mut sum = start[at(start, field(packed, first_row + row, PARENT), column)];
        let mut entry = field(packed, first_row + row, ENTRIES_START);
        while entry < field(packed, first_row + row, ENTRIES_END) {
            sum += f32::reinterpret(packed[entry + 1])
                * weights[at(weights, packed[entry] as usize, column)];
            entry += 2;
        }
        let place = row * out.stride(0) + column * out.stride(1);
        out[place] = activate(sum, activation);
    }
}

/// One unit for each decision. The points are those of `Head::points`.
#[cube(launch)]
fn choose_kernel(
    packed: &Array<i32>,
    outputs: &Tensor<f32>,
    out: &mut Tensor<f32>,
    #[comptime] is_signed: bool,
) {
    let (decision, count) = (ABSOLUTE_POS, outputs.shape(1));
    if decision < out.shape(0) {
        let first = field(packed, decision, FIRST);
        let mut best = first;
        let mut top = f32::new(-1e30);
        for candidate in first..field(packed, decision, LAST) {
            let mut points = outputs[at(outputs, candidate, 0)];
            if comptime![!is_signed] {
                points = 2.0 * points - 1.0;
            }
            if count > 1 {
                points += outputs[at(outputs, candidate, 1)] + outputs[at(outputs, candidate, 2)];
                points -= outputs[at(outputs, candidate, 3)] + outputs[at(outputs, candidate, 4)];
            }
            let header = (out.shape(0) + candidate) * HEADER;
            let score = f32::reinterpret(packed[header + FACTOR]) * points
                + f32::reinterpret(packed[header + OFFSET]);
            if score > top {
                top = score;
                best = candidate;
            }
        }
        let row = decision * out.stride(0);
        let step = out.stride(1);
        let wanted = field(packed, decision, WANTED);
        out[row] = f32::cast_from(best - first);
        for k in 0..count {
            out[row + (1 + k) * step] = outputs[at(outputs, best, k)];
            out[row + (1 + count + k) * step] = outputs[at(outputs, wanted, k)];
        }
    }
}

fn argument(matrix: &Matrix) -> TensorArg<WgpuRuntime> {
    matrix.clone().into_primitive().tensor().into_tensor_arg()
}

fn words(packed: &Words) -> ArrayArg<WgpuRuntime> {
    packed.clone().into_primitive().into_array_arg()
}

/// Has `launch` fill in `out` with this many units.
fn fill(
    out: Matrix,
    units: usize,
    launch: impl FnOnce(&ComputeClient<WgpuRuntime>, CubeCount, CubeDim, TensorArg<WgpuRuntime>),
) -> Matrix {
    let out = out.into_primitive().tensor();
    let dim = CubeDim::new(&out.client, units);
    let count = calculate_cube_count_elemwise(&out.client, units, dim);
    launch(&out.client, count, dim, out.clone().into_tensor_arg());
    Matrix::from_primitive(TensorPrimitive::Float(out))
}

/// For each of the packed `rows`, the activation of its parent's row of `start` plus
/// `Σ value · weights[index]`.
pub fn gather(
    packed: &Words,
    rows: std::ops::Range<usize>,
    weights: &Matrix,
    start: &Matrix,
    activation: Option<Activation>,
) -> Matrix {
    let shape = [rows.len(), weights.dims()[1]];
    let out = Matrix::empty(shape, &packed.device());
    let (packed, weights, start) = (words(packed), argument(weights), argument(start));
    fill(out, shape[0] * shape[1], |client, count, dim, out| {
        gather_kernel::launch(
            client, count, dim, packed, weights, start, out, rows.start, activation,
        );
    })
}

/// Adds a layer's biases and applies its activation, which would take Burn up to ten launches.
pub fn finish(products: &Matrix, biases: &Matrix, activation: Option<Activation>) -> Matrix {
    let shape = products.dims();
    let out = Matrix::empty(shape, &products.device());
    let (products, biases) = (argument(products), argument(biases));
    fill(out, shape[0] * shape[1], |client, count, dim, out| {
        finish_kernel::launch(client, count, dim, products, biases, out, activation);
    })
}

/// For each decision: the place of its best candidate, that one's outputs, and those of the wanted
/// one.
pub fn choose(packed: &Words, decisions: usize, outputs: &Matrix, is_signed: bool) -> Matrix {
    let out = Matrix::empty([decisions, 1 + 2 * outputs.dims()[1]], &packed.device());
    let (packed, outputs) = (words(packed), argument(outputs));
    fill(out, decisions, |client, count, dim, out| {
        choose_kernel::launch(client, count, dim, packed, outputs, out, is_signed);
    })
}
