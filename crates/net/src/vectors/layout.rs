//! Where a device keeps those tensors of a network that an optimiser treats apart.

use crate::cpu::matrix::{LANES, floats, floats_mut};
use crate::{Architecture, Vector};

/// Where one tensor's rows lie in a [`Vector`].
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub rows: usize,
    pub columns: usize,
    matrix: usize,
    first: usize,
    /// From the start of one row to that of the next.
    stride: usize,
}

impl Place {
    pub(crate) fn row(self, vector: &Vector, row: usize) -> &[f32] {
        let numbers = floats(&vector.matrices[self.matrix].blocks);
        &numbers[self.first + row * self.stride..][..self.columns]
    }

    pub(crate) fn row_mut(self, vector: &mut Vector, row: usize) -> &mut [f32] {
        let numbers = floats_mut(&mut vector.matrices[self.matrix].blocks);
        &mut numbers[self.first + row * self.stride..][..self.columns]
    }
}

#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// The weight matrices but for the first and the last.
    pub inner_weights: Vec<Place>,
    /// Those of an `mlp`'s hidden layers.
    pub hidden_biases: Vec<Place>,
}

impl Layout {
    /// The kernels have a matrix for each hidden layer, with padded rows and the biases last.
    pub(crate) fn of_kernels(architecture: &Architecture) -> Self {
        let mut layout = Self::default();
        let shape = &architecture.shape;
        for (matrix, &(rows, columns)) in shape.layers()[..shape.hidden.len()].iter().enumerate() {
            let stride = columns.next_multiple_of(LANES);
            let weights = Place {
                rows,
                columns,
                matrix,
                first: 0,
                stride,
            };
            if matrix > 0 {
                layout.inner_weights.push(weights);
            }
            layout.hidden_biases.push(Place {
                rows: 1,
                first: rows * stride,
                ..weights
            });
        }
        layout
    }

    /// Burn's devices have the trained tensors end to end.
    pub(crate) fn end_to_end(architecture: &Architecture) -> Self {
        let (mut matrices, mut biases, mut first) = (Vec::new(), Vec::new(), 0);
        let tensors = architecture.tensors.iter();
        for tensor in tensors.filter(|tensor| tensor.is_trained) {
            let place = |rows, columns| Place {
                rows,
                columns,
                matrix: 0,
                first,
                stride: columns,
            };
            match tensor.dims[..] {
                [rows, columns] => matrices.push(place(rows, columns)),
                [columns] if architecture.kind.has_kernels => biases.push(place(1, columns)),
                _ => {}
            }
            first += tensor.len();
        }
        matrices.pop();
        biases.pop();
        Self {
            inner_weights: matrices.into_iter().skip(1).collect(),
            hidden_biases: biases,
        }
    }
}
