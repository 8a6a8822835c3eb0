//! The parameters as the kernels want them, and the passes through them.

use fearless_simd::Simd;

use super::activation::Finish;
use super::kernels::{self, Block, LANES, LiveUnit, Matrix, floats, floats_mut};
use crate::game::{Input, Positions};
use crate::net::{MAX_OUTPUTS, Outputs, Shape, Weights};

/// One number for each parameter, in padded rows.
#[derive(Clone)]
pub struct Params {
    /// For each hidden layer, a row for each input and then a row of biases.
    pub hidden: Vec<Matrix>,
    /// A row for each output: transposed, since there are too few outputs to fill a vector.
    output: Matrix,
    output_bias: Matrix,
}

/// Working memory for a pass.
#[derive(Clone)]
pub struct Scratch {
    /// Derivatives by the hidden layers' sums, laid out like their activations.
    deltas: Vec<Block>,
    active_units: Vec<Input>,
    live_units: Vec<LiveUnit>,
}

impl Scratch {
    pub fn new(params: &Params) -> Self {
        let blocks = params.activation_blocks();
        Self {
            deltas: vec![Block::default(); blocks],
            active_units: vec![Input { index: 0, value: 0.0 }; blocks * LANES],
            live_units: vec![LiveUnit::default(); blocks * LANES],
        }
    }
}

impl Params {
    pub fn zeros(shape: &Shape) -> Self {
        let mut layers = shape.layers();
        let (fan_in, outputs) = layers.pop().expect("there is an output layer");
        Self {
            hidden: layers.into_iter().map(|(fan_in, fan_out)| Matrix::zeros(fan_in + 1, fan_out)).collect(),
            output: Matrix::zeros(outputs, fan_in),
            output_bias: Matrix::zeros(1, outputs),
        }
    }

    pub fn from_weights(weights: &Weights) -> Self {
        let mut params = Self::zeros(&weights.shape);
        for (matrix, layer) in params.hidden.iter_mut().zip(&weights.layers) {
            for (row, values) in layer.chunks_exact(matrix.columns).enumerate() {
                floats_mut(matrix.row_mut(row))[..values.len()].copy_from_slice(values);
            }
        }
        let (outputs, units) = (params.output.rows, params.output.columns);
        let (unit_rows, biases) = weights.layers[params.hidden.len()].split_at(units * outputs);
        for (at, &value) in unit_rows.iter().enumerate() {
            floats_mut(params.output.row_mut(at % outputs))[at / outputs] = value;
        }
        params.output_bias.blocks[0].0[..outputs].copy_from_slice(biases);
        params
    }

    pub fn to_weights(&self, shape: &Shape) -> Weights {
        let unpad = |matrix: &Matrix| -> Vec<f32> {
            (0..matrix.rows).flat_map(|row| &floats(matrix.row(row))[..matrix.columns]).copied().collect()
        };
        let (outputs, units) = (self.output.rows, self.output.columns);
        let transposed = (0..units * outputs).map(|at| floats(self.output.row(at % outputs))[at / outputs]);
        let output_layer = transposed.chain(unpad(&self.output_bias)).collect();
        Weights {
            shape: shape.clone(),
            layers: self.hidden.iter().map(unpad).chain([output_layer]).collect(),
        }
    }

    /// The first layer, then the rest.
    #[inline(always)]
    pub fn matrices(&self) -> impl Iterator<Item = &Matrix> {
        self.hidden.iter().chain([&self.output, &self.output_bias])
    }

    #[inline(always)]
    pub fn matrices_mut(&mut self) -> impl Iterator<Item = &mut Matrix> {
        self.hidden.iter_mut().chain([&mut self.output, &mut self.output_bias])
    }

    /// `self += factor · other`, and then `other = 0`.
    #[inline(always)]
    pub fn absorb<S: Simd>(&mut self, simd: S, factor: f32, other: &mut Self) {
        for (matrix, other) in self.matrices_mut().zip(other.matrices_mut()) {
            kernels::add_scaled(simd, &mut matrix.blocks, factor, &other.blocks);
            other.blocks.fill(Block::default());
        }
    }

    /// The room that one position's hidden units take, layer after layer.
    pub fn activation_blocks(&self) -> usize {
        self.hidden.iter().map(|matrix| matrix.width).sum()
    }

    /// Fills in each position's `activations` and logits. `inputs` are the sums that the first layer starts from, and
    /// the positions. Going layer by layer keeps one layer's weights in the cache for all the positions.
    #[inline(always)]
    pub fn forward<S: Simd>(
        &self,
        simd: S,
        finish: Finish,
        inputs: (&[Block], Positions<'_>),
        activations: &mut [Block],
        logits: &mut [Outputs],
        scratch: &mut Scratch,
    ) {
        let stride = scratch.deltas.len();
        let activations = &mut activations[..logits.len() * stride];
        let mut layer = 0..0;
        for matrix in &self.hidden {
            if layer.is_empty() {
                kernels::gather(simd, matrix, inputs, finish, (activations, stride));
            } else {
                for group in activations.chunks_mut(kernels::GROUP * stride) {
                    kernels::multiply(
                        simd,
                        matrix,
                        group,
                        stride,
                        layer.clone(),
                        finish,
                        &mut scratch.live_units,
                    );
                }
            }
            layer = layer.end..layer.end + matrix.width;
            // A padding lane's sum is zero, but its sigmoid is a half, which would train weights that do not exist.
            if matches!(finish, Finish::Sigmoid) && !matrix.columns.is_multiple_of(LANES) {
                for units in activations.chunks_exact_mut(stride) {
                    floats_mut(&mut units[layer.clone()])[matrix.columns..].fill(0.0);
                }
            }
        }

        let biases: Outputs = *self.output_bias.blocks[0].0.first_chunk().expect("a block holds the outputs");
        logits.fill(biases);
        if self.output.rows == MAX_OUTPUTS {
            return kernels::add_five_dots(simd, &self.output, (&activations[layer.start..], stride), logits);
        }
        for (number, logits) in logits.iter_mut().enumerate() {
            logits[0] +=
                kernels::dot(simd, &self.output.blocks, &activations[number * stride..][layer.clone()]);
        }
    }

    /// Leaves in `scratch` the derivatives of `seed · logits` by every hidden unit's sum.
    #[inline(always)]
    pub fn backpropagate<S: Simd>(
        &self,
        simd: S,
        shape: &Shape,
        activations: &[Block],
        seed: &Outputs,
        scratch: &mut Scratch,
    ) {
        let mut at = activations.len() - self.output.width;
        let (mut below, mut delta) = scratch.deltas.split_at_mut(at);
        kernels::combine_rows(simd, &self.output, seed, delta);
        kernels::apply_slope(simd, shape.activation, &activations[at..], delta);

        for pair in self.hidden.windows(2).rev() {
            let delta_above = &*delta;
            at -= pair[0].width;
            (below, delta) = below.split_at_mut(at);
            delta.fill(Block::default());
            let units = &activations[at..at + pair[0].width];
            for unit in kernels::non_zero(simd, units, &mut scratch.active_units) {
                let index = unit.index as usize;
                floats_mut(delta)[index] = kernels::dot(simd, pair[1].row(index), delta_above);
            }
            kernels::apply_slope(simd, shape.activation, units, delta);
        }
    }

    /// Adds the gradient that [`Params::backpropagate`] prepared for this seed.
    #[inline(always)]
    pub fn add_gradient<S: Simd>(
        &mut self,
        simd: S,
        inputs: &[Input],
        activations: &[Block],
        seed: &Outputs,
        scratch: &mut Scratch,
    ) {
        let (mut inputs, mut at) = (inputs, 0);
        let depth = self.hidden.len();
        for (number, matrix) in (1..).zip(&mut self.hidden) {
            let layer = at..at + matrix.width;
            let delta = &scratch.deltas[layer.clone()];
            kernels::scatter(simd, matrix, inputs, delta);
            kernels::add_scaled(simd, matrix.row_mut(matrix.rows - 1), 1.0, delta);
            if number < depth {
                at = layer.end;
                inputs = kernels::non_zero(simd, &activations[layer], &mut scratch.active_units);
            }
        }
        for (k, &factor) in seed[..self.output.rows].iter().enumerate() {
            kernels::add_scaled(simd, self.output.row_mut(k), factor, &activations[at..]);
            self.output_bias.blocks[0].0[k] += factor;
        }
    }
}
