//! CubeCL kernels, for the steps at which Burn's dense operations would waste the sparsity. They read a
//! [`Parcel`](super::parcel::Parcel).

use burn::tensor::{Int, TensorPrimitive};
use burn_wgpu::{CubeTensor, Wgpu, WgpuRuntime};
use cubecl::calculate_cube_count_elemwise;
use cubecl::prelude::*;

use super::parcel::{ENTRIES_END, ENTRIES_START, FACTOR, FIRST, HEADER, LAST, OFFSET, PARENT, WANTED};

type Matrix = burn::tensor::Tensor<Wgpu, 2>;
pub type Words = burn::tensor::Tensor<Wgpu, 1, Int>;

#[cube]
fn field(parcel: &Array<i32>, row: usize, #[comptime] field: usize) -> usize {
    parcel[row * HEADER + field] as usize
}

#[cube]
fn at(matrix: &Tensor<f32>, row: usize, column: usize) -> usize {
    row * matrix.stride(0) + column * matrix.stride(1)
}

/// One unit for each number of `out`, so that neighbouring units read neighbouring weights.
#[cube(launch)]
fn gather_kernel(
    parcel: &Array<i32>,
    weights: &Tensor<f32>,
    start: &Tensor<f32>,
    out: &mut Tensor<f32>,
    first_row: usize,
) {
    let (row, column) = (ABSOLUTE_POS / out.shape(1), ABSOLUTE_POS % out.shape(1));
    if row < out.shape(0) {
        let mut sum = start[at(start, field(parcel, first_row + row, PARENT), column)];
        let mut entry = field(parcel, first_row + row, ENTRIES_START);
        while entry < field(parcel, first_row + row, ENTRIES_END) {
            sum += f32::reinterpret(parcel[entry + 1]) * weights[at(weights, parcel[entry] as usize, column)];
            entry += 2;
        }
        let place = row * out.stride(0) + column * out.stride(1);
        out[place] = sum;
    }
}

/// One unit for each row, since a row may name an input twice.
#[cube(launch)]
fn expand_kernel(parcel: &Array<i32>, out: &mut Tensor<f32>) {
    if ABSOLUTE_POS < out.shape(0) {
        let mut entry = field(parcel, ABSOLUTE_POS, ENTRIES_START);
        while entry < field(parcel, ABSOLUTE_POS, ENTRIES_END) {
            let place = ABSOLUTE_POS * out.stride(0) + parcel[entry] as usize * out.stride(1);
            out[place] += f32::reinterpret(parcel[entry + 1]);
            entry += 2;
        }
    }
}

/// One unit for each decision. The points are those of `Head::points`.
#[cube(launch)]
fn choose_kernel(
    parcel: &Array<i32>,
    outputs: &Tensor<f32>,
    out: &mut Tensor<f32>,
    #[comptime] is_equity: bool,
) {
    let (decision, count) = (ABSOLUTE_POS, outputs.shape(1));
    if decision < out.shape(0) {
        let first = field(parcel, decision, FIRST);
        let mut best = first;
        let mut top = f32::new(-1e30);
        for candidate in first..field(parcel, decision, LAST) {
            let mut points = outputs[at(outputs, candidate, 0)];
            if comptime![!is_equity] {
                points = 2.0 * points - 1.0;
            }
            if count > 1 {
                points += outputs[at(outputs, candidate, 1)] + outputs[at(outputs, candidate, 2)];
                points -= outputs[at(outputs, candidate, 3)] + outputs[at(outputs, candidate, 4)];
            }
            let header = (out.shape(0) + candidate) * HEADER;
            let score = f32::reinterpret(parcel[header + FACTOR]) * points
                + f32::reinterpret(parcel[header + OFFSET]);
            if score > top {
                top = score;
                best = candidate;
            }
        }
        let (row, step, wanted) = (decision * out.stride(0), out.stride(1), field(parcel, decision, WANTED));
        out[row] = f32::cast_from(best - first);
        for k in 0..count {
            out[row + (1 + k) * step] = outputs[at(outputs, best, k)];
            out[row + (1 + count + k) * step] = outputs[at(outputs, wanted, k)];
        }
    }
}

fn raw(matrix: &Matrix) -> CubeTensor<WgpuRuntime> {
    matrix.clone().into_primitive().tensor()
}

/// Has `launch` fill in `out` with this many units.
fn fill(
    out: Matrix,
    units: usize,
    launch: impl FnOnce(&ComputeClient<WgpuRuntime>, CubeCount, CubeDim, TensorArg<WgpuRuntime>),
) -> Matrix {
    let out = out.into_primitive().tensor();
    let dim = CubeDim::new(&out.client, units);
    launch(
        &out.client,
        calculate_cube_count_elemwise(&out.client, units, dim),
        dim,
        out.clone().into_tensor_arg(),
    );
    Matrix::from_primitive(TensorPrimitive::Float(out))
}

fn words(parcel: &Words) -> ArrayArg<WgpuRuntime> {
    parcel.clone().into_primitive().into_array_arg()
}

/// For each of the parcel's `rows`, its parent's row of `start` plus `Σ value · weights[index]`.
pub fn gather(parcel: &Words, rows: std::ops::Range<usize>, weights: &Matrix, start: &Matrix) -> Matrix {
    let shape = [rows.len(), weights.dims()[1]];
    fill(Matrix::empty(shape, &parcel.device()), shape[0] * shape[1], |client, count, dim, out| {
        let [weights, start] = [weights, start].map(|matrix| raw(matrix).into_tensor_arg());
        gather_kernel::launch(client, count, dim, words(parcel), weights, start, out, rows.start);
    })
}

/// The parcel's rows as a dense matrix.
pub fn expand(parcel: &Words, shape: [usize; 2]) -> Matrix {
    fill(Matrix::zeros(shape, &parcel.device()), shape[0], |client, count, dim, out| {
        expand_kernel::launch(client, count, dim, words(parcel), out);
    })
}

/// For each decision: the place of its best candidate, that one's outputs, and those of the wanted one.
pub fn choose(parcel: &Words, decisions: usize, outputs: &Matrix, is_equity: bool) -> Matrix {
    fill(
        Matrix::empty([decisions, 1 + 2 * outputs.dims()[1]], &parcel.device()),
        decisions,
        |client, count, dim, out| {
            choose_kernel::launch(
                client,
                count,
                dim,
                words(parcel),
                raw(outputs).into_tensor_arg(),
                out,
                is_equity,
            );
        },
    )
}
