//! A round's buffers on the device. They are Burn tensors of `f32`, whatever their bits stand for.

use burn::tensor::Tensor;
use burn_wgpu::{Wgpu, WgpuRuntime};
use bytemuck::{cast_slice, cast_vec};
use cubecl::prelude::*;
use tdlab_core::{Error, Result};
use tdlab_net::gpu::{failures, gpu};
use tdlab_net::transfer::{download, typed, upload_tensor};

use super::image::{Image, Record, tables};
use super::kernel;
use super::layout::LANES;

pub(super) type Buffer = Tensor<Wgpu, 1>;

pub struct Buffers {
    tasks: u32,
    /// How many failures the device had reported before.
    earlier_failures: usize,
    records: Buffer,
    weights: Buffer,
    traces: Buffer,
    scratch: Buffer,
    games: Buffer,
    tables: Buffer,
}

/// The most bytes that one buffer can have.
pub fn capacity() -> Result<usize> {
    Ok(gpu()?.limits.max_storage_buffer_binding_size as usize)
}

pub(super) fn upload(numbers: Vec<f32>) -> Result<Buffer> {
    let shape = [numbers.len()];
    let tensor = upload_tensor::<Wgpu>(numbers, &shape, &gpu()?.device);
    Ok(typed(tensor))
}

pub(super) fn argument(buffer: &Buffer) -> ArrayArg<WgpuRuntime> {
    buffer.clone().into_primitive().tensor().into_array_arg()
}

pub(super) fn client(buffer: &Buffer) -> ComputeClient<WgpuRuntime> {
    buffer.clone().into_primitive().tensor().client
}

impl Buffers {
    pub fn upload(image: Image) -> Result<Self> {
        let device = &gpu()?.device;
        let longest = image.trace_numbers.max(image.scratch_words);
        if 4 * longest.max(image.weights.len()) > capacity()? {
            let reason = "the GPU has too little free memory for this run";
            return Err(Error::Failed(reason.into()));
        }
        Ok(Self {
            tasks: image.records.len() as u32,
            earlier_failures: failures().len(),
            records: upload(cast_slice(&image.records).to_vec())?,
            weights: upload(image.weights)?,
            // No buffer may be empty.
            traces: Buffer::zeros([image.trace_numbers.max(4)], device),
            scratch: Buffer::zeros([image.scratch_words], device),
            games: upload(cast_vec(image.games))?,
            tables: upload(cast_vec(tables()))?,
        })
    }

    pub fn launch(&self, budget: u32, may_start_games: bool) {
        kernel::advance::launch(
            &client(&self.records),
            CubeCount::new_1d(self.tasks),
            CubeDim::new_1d(LANES),
            argument(&self.records),
            argument(&self.weights),
            argument(&self.traces),
            argument(&self.scratch),
            argument(&self.games),
            argument(&self.tables),
            budget,
            u32::from(may_start_games),
        );
    }

    fn read(&self, buffer: &Buffer) -> Result<Vec<f32>> {
        match failures().get(self.earlier_failures) {
            Some(cause) => Err(Error::Failed(format!(
                "the wgpu device could not do its work: {cause}"
            ))),
            None => Ok(download(buffer.clone())),
        }
    }

    pub fn read_records(&self) -> Result<Vec<Record>> {
        Ok(cast_slice(&self.read(&self.records)?).to_vec())
    }

    /// The weights and the games.
    pub fn download(self) -> Result<Image> {
        Ok(Image {
            weights: self.read(&self.weights)?,
            games: cast_vec(self.read(&self.games)?),
            ..Image::default()
        })
    }
}
