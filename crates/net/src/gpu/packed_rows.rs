//! Sparse rows, packed so that one upload carries a whole step.
//!
//! There is a header for each row, and then the rows' inputs as pairs of an index and a value's
//! bits. A header of zeros is an empty row, so padding needs no more.

use burn::tensor::{Int, Tensor, TensorData};
use burn_wgpu::{Wgpu, WgpuDevice};
use tdlab_core::game::Input;

use super::transfer::uploading;
use crate::autodiff::transfer::Transfer;

/// Packed rows on the device.
pub type Words = Tensor<Wgpu, 1, Int>;

/// Words in a header, whose fields follow.
pub const HEADER: usize = 6;
pub const ENTRIES_START: usize = 0;
pub const ENTRIES_END: usize = 1;
/// The row of sums that this one starts from.
pub const PARENT: usize = 2;
/// A decision's first candidate, the one after its last, and one whose outputs are wanted in any
/// case.
pub const FIRST: usize = 3;
pub const LAST: usize = 4;
pub const WANTED: usize = 5;
/// A candidate's worth is its factor times its points, plus its offset.
pub const FACTOR: usize = 3;
pub const OFFSET: usize = 4;

/// Sizes are powers of two, so that the device sees few shapes and can reuse its memory.
pub fn padded(count: usize) -> usize {
    count.next_power_of_two().max(32)
}

pub struct PackedRows(Vec<i32>);

impl PackedRows {
    pub fn new(rows: usize) -> Self {
        Self(vec![0; rows * HEADER])
    }

    pub fn set(&mut self, row: usize, field: usize, value: usize) {
        self.0[row * HEADER + field] = value as i32;
    }

    pub fn set_real(&mut self, row: usize, field: usize, value: f32) {
        self.0[row * HEADER + field] = value.to_bits() as i32;
    }

    pub fn fill(&mut self, row: usize, inputs: &[Input]) {
        self.set(row, ENTRIES_START, self.0.len());
        let pair = |input: &Input| [input.index as i32, input.value.to_bits() as i32];
        self.0.extend(inputs.iter().flat_map(pair));
        self.set(row, ENTRIES_END, self.0.len());
    }

    pub fn send(mut self, device: &WgpuDevice) -> Words {
        let length = padded(self.0.len());
        self.0.resize(length, 0);
        Transfer::Upload.note();
        let data = TensorData::new(self.0, [length]);
        uploading::<Wgpu, _>(device, || Words::from_data(data, device))
    }
}
