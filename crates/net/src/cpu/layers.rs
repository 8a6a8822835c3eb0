//! An `mlp`'s parameters as the kernels want them, and the arithmetic of its passes.
//!
//! The matrices are: for each hidden layer, a row for each of its inputs and then a row of biases;
//! a row for each output, since there are too few outputs to fill a vector; and the outputs'
//! biases. A network with no hidden layer has just one matrix, laid out like a hidden layer's.

use fearless_simd::Simd;
use tdlab_core::game::Input;

use super::activation::Finish;
use super::kernels;
use super::kernels::SparseRows;
use super::matrix::{Block, LANES, Matrix, Rows, floats, floats_mut};
use super::products::{InnerLayer, live_units, multiply_all};
use crate::{Activation, MAX_OUTPUTS, Outputs, Shape};

/// Working memory for a pass.
#[derive(Clone)]
pub struct Scratch {
    /// The blocks that one position's units take, layer after layer.
    pub stride: usize,
    pub live_units: Vec<u32>,
}

impl Scratch {
    pub fn new(shape: &Shape) -> Self {
        let blocks = shape.hidden.iter().map(|width| width.div_ceil(LANES));
        let stride = blocks.sum::<usize>().max(1);
        Self {
            stride,
            live_units: vec![0; stride * LANES],
        }
    }
}

/// From the module's tensors, end to end.
pub fn to_matrices(shape: &Shape, mut values: &[f32]) -> Vec<Matrix> {
    let mut matrices = Vec::new();
    for (depth, (fan_in, fan_out)) in shape.layers().into_iter().enumerate() {
        let (layer, rest) = values.split_at((fan_in + 1) * fan_out);
        values = rest;
        if depth > 0 && depth == shape.hidden.len() {
            let (weights, biases) = layer.split_at(fan_in * fan_out);
            matrices.push(padded(&transposed(weights, fan_out), fan_in));
            matrices.push(padded(biases, fan_out));
        } else {
            matrices.push(padded(layer, fan_out));
        }
    }
    matrices
}

/// The inverse of [`to_matrices`].
pub fn to_values(matrices: &[Matrix]) -> Vec<f32> {
    let mut values = Vec::new();
    for (at, matrix) in matrices.iter().enumerate() {
        let start = values.len();
        for row in 0..matrix.rows {
            values.extend_from_slice(&floats(matrix.row(row))[..matrix.columns]);
        }
        let is_output_layer = at + 2 == matrices.len();
        if is_output_layer {
            let weights = transposed(&values[start..], matrix.columns);
            values[start..].copy_from_slice(&weights);
        }
    }
    values
}

fn padded(values: &[f32], columns: usize) -> Matrix {
    let mut matrix = Matrix::zeros(values.len() / columns, columns);
    for (row, values) in values.chunks_exact(columns).enumerate() {
        floats_mut(matrix.row_mut(row))[..columns].copy_from_slice(values);
    }
    matrix
}

fn transposed(values: &[f32], columns: usize) -> Vec<f32> {
    let column = |column| values.iter().skip(column).step_by(columns);
    (0..columns).flat_map(column).copied().collect()
}

#[inline(always)]
fn first_outputs(block: &Block) -> Outputs {
    *block.0.first_chunk().expect("a block holds the outputs")
}

/// Fills in each position's `units` and logits. Going layer by layer keeps one layer's weights in
/// the cache for all the positions.
#[inline(always)]
pub fn forward<S: Simd>(
    simd: S,
    weights: &[Matrix],
    finish: Finish,
    inputs: SparseRows<'_>,
    units: &mut [Block],
    logits: &mut [Outputs],
    scratch: &mut Scratch,
) {
    let stride = scratch.stride;
    let units = &mut units[..logits.len() * stride];
    let (hidden, finish) = match weights {
        [hidden @ .., _, _] => (hidden, finish),
        linear => (linear, Finish::Nothing),
    };
    let mut layer = 0..0;
    for matrix in hidden {
        if layer.is_empty() {
            kernels::gather(simd, matrix, inputs, finish, units, stride);
        } else {
            let inner = InnerLayer {
                matrix,
                inputs: layer.clone(),
                finish,
            };
            multiply_all(simd, &inner, units, stride, &mut scratch.live_units);
        }
        layer = layer.end..layer.end + matrix.width;
        // A padding lane's sum is zero, but its sigmoid is a half, which would train weights that
        // do not exist.
        if matches!(finish, Finish::Sigmoid) && !matrix.columns.is_multiple_of(LANES) {
            for units in units.chunks_exact_mut(stride) {
                floats_mut(&mut units[layer.clone()])[matrix.columns..].fill(0.0);
            }
        }
    }

    let [.., output, biases] = weights else {
        for (logits, sums) in logits.iter_mut().zip(&*units) {
            *logits = first_outputs(sums);
        }
        return;
    };
    let biases = first_outputs(&biases.blocks[0]);
    if output.rows == MAX_OUTPUTS {
        let units = Rows::new(&units[layer.start..], stride);
        return kernels::five_dots(simd, output, biases, units, logits);
    }
    logits.fill(biases);
    for (number, logits) in logits.iter_mut().enumerate() {
        let top = &units[number * stride..][layer.clone()];
        logits[0] += kernels::dot(simd, &output.blocks, top);
    }
}

/// Fills in `deltas`, the derivatives of `output_gradient · logits` by every hidden unit's sum.
/// They are laid out like the position's `units`.
#[inline(always)]
pub fn backpropagate<S: Simd>(
    simd: S,
    weights: &[Matrix],
    activation: Activation,
    units: &[Block],
    output_gradient: &Outputs,
    deltas: &mut [Block],
    scratch: &mut Scratch,
) {
    let [hidden @ .., output, _] = weights else {
        let outputs = weights[0].columns;
        return deltas[0].0[..outputs].copy_from_slice(&output_gradient[..outputs]);
    };
    let mut at = units.len() - output.width;
    let (mut below, mut delta) = deltas.split_at_mut(at);
    kernels::combine_rows(simd, output, output_gradient, delta);
    kernels::apply_slope(simd, activation, &units[at..], delta);

    for pair in hidden.windows(2).rev() {
        let (layer, layer_above, delta_above) = (&pair[0], &pair[1], &*delta);
        at -= layer.width;
        (below, delta) = below.split_at_mut(at);
        delta.fill(Block::default());
        let units = &units[at..at + layer.width];
        if activation == Activation::Relu {
            // Most of them are at zero, where they pass no gradient. A tanh at zero passes all of
            // it.
            let live = live_units(simd, [units], &mut scratch.live_units);
            let live = live.iter().map(|&unit| unit as usize);
            kernels::add_dots(simd, layer_above, live, delta_above, floats_mut(delta));
        } else {
            let all = 0..layer.columns;
            kernels::add_dots(simd, layer_above, all, delta_above, floats_mut(delta));
        }
        kernels::apply_slope(simd, activation, units, delta);
    }
}

/// One position's gradient, as the two passes leave it. Each layer's is the outer product of its
/// inputs and its deltas.
#[derive(Clone, Copy)]
pub struct Factors<'a> {
    pub inputs: &'a [Input],
    pub units: &'a [Block],
    pub deltas: &'a [Block],
    pub output_gradient: &'a Outputs,
}

/// `target ← target + factor · gradient`.
#[inline(always)]
pub fn add_gradient<S: Simd>(
    simd: S,
    target: &mut [Matrix],
    factor: f32,
    gradient: Factors<'_>,
    scratch: &mut Scratch,
) {
    let Factors { units, deltas, .. } = gradient;
    let depth = target.len().saturating_sub(2).max(1);
    let (hidden, output_layer) = target.split_at_mut(depth);
    let mut below = 0..0;
    for matrix in hidden {
        let layer = below.end..below.end + matrix.width;
        let delta = &deltas[layer.clone()];
        if below.is_empty() {
            kernels::scatter(simd, matrix, gradient.inputs.iter().copied(), factor, delta);
        } else {
            let (blocks, values) = (&units[below.clone()], floats(&units[below]));
            let live = live_units(simd, [blocks], &mut scratch.live_units);
            let inputs = live.iter().map(|&index| Input {
                index,
                value: values[index as usize],
            });
            kernels::scatter(simd, matrix, inputs, factor, delta);
        }
        kernels::add_scaled(simd, matrix.row_mut(matrix.rows - 1), factor, delta);
        below = layer;
    }
    if let [output, biases] = output_layer {
        for (k, derivative) in gradient.output_gradient[..output.rows].iter().enumerate() {
            let row = output.row_mut(k);
            kernels::add_scaled(simd, row, factor * derivative, &units[below.clone()]);
            biases.blocks[0].0[k] += factor * derivative;
        }
    }
}
