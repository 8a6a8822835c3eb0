//! A round's buffers on the device. They are Burn tensors of `f32`, whatever their bits stand for.

use burn::tensor::Tensor;
use burn_wgpu::{Wgpu, WgpuRuntime};
use bytemuck::{cast_slice, cast_vec};
use cubecl::prelude::*;
use tdlab_core::{Error, Result};
use tdlab_net::gpu::{Reading, gpu};
use tdlab_net::transfer::{Transfer, typed, upload_tensor};

use super::image::{Image, Record, Results, tables};
use super::kernel;
use super::layout::LANES;

pub(super) type Buffer = Tensor<Wgpu, 1>;

/// No buffer may be empty.
const LEAST_NUMBERS: usize = 4;

pub struct Buffers {
    tasks: u32,
    records: Buffer,
    weights: Buffer,
    traces: Buffer,
    scratch: Buffer,
    points: Buffer,
    settings: Buffer,
    tables: Buffer,
}

/// The tasks' records after one launch, on their way back.
pub struct Look(Reading);

/// The weights of a round that has ended, for the next to carry over.
pub struct Leftovers(Buffer);

/// Its weights and its points, on their way back.
pub struct Unread([Reading; 2]);

/// The most bytes that one buffer can have.
pub fn capacity() -> Result<usize> {
    Ok(gpu()?.limits.max_storage_buffer_binding_size as usize)
}

pub(super) fn upload(mut numbers: Vec<f32>) -> Result<Buffer> {
    let length = numbers.len().max(LEAST_NUMBERS);
    numbers.resize(length, 0.0);
    let tensor = upload_tensor::<Wgpu>(numbers, &[length], &gpu()?.device);
    Ok(typed(tensor))
}

pub(super) fn read(buffer: &Buffer) -> Result<Reading> {
    Transfer::Download.note();
    gpu()?.queue.read(buffer.clone().into_primitive().tensor())
}

pub(super) fn argument(buffer: &Buffer) -> ArrayArg<WgpuRuntime> {
    buffer.clone().into_primitive().tensor().into_array_arg()
}

pub(super) fn client(buffer: &Buffer) -> ComputeClient<WgpuRuntime> {
    buffer.clone().into_primitive().tensor().client
}

impl Buffers {
    pub fn upload(image: Image, earlier: Option<&Leftovers>) -> Result<Self> {
        let device = &gpu()?.device;
        let longest = image.trace_numbers.max(image.scratch_words);
        if 4 * longest.max(image.weight_numbers) > capacity()? {
            let reason = "the GPU has too little free memory for this run";
            return Err(Error::Failed(reason.into()));
        }
        let zeros = |length: usize| Buffer::zeros([length.max(LEAST_NUMBERS)], device);
        let uploaded = upload(image.uploaded)?;
        let buffers = Self {
            tasks: image.records.len() as u32,
            records: upload(cast_slice(&image.records).to_vec())?,
            settings: upload(cast_vec(image.settings))?,
            tables: upload(cast_vec(tables()))?,
            weights: Buffer::empty([image.weight_numbers], device),
            traces: zeros(image.trace_numbers),
            scratch: zeros(image.scratch_words),
            points: zeros(image.point_words),
        };
        kernel::fetch_weights::launch(
            &client(&uploaded),
            CubeCount::new_1d(buffers.tasks),
            CubeDim::new_1d(LANES),
            argument(&buffers.records),
            argument(&buffers.weights),
            argument(&uploaded),
            argument(earlier.map_or(&uploaded, |earlier| &earlier.0)),
        );
        Ok(buffers)
    }

    /// Each launch is a submission of its own, since that is what the system times.
    pub fn launch(&self, budget: u32, may_start_games: bool) -> Result<Look> {
        kernel::advance::launch(
            &client(&self.records),
            CubeCount::new_1d(self.tasks),
            CubeDim::new_1d(LANES),
            argument(&self.records),
            argument(&self.weights),
            argument(&self.traces),
            argument(&self.scratch),
            argument(&self.points),
            argument(&self.settings),
            argument(&self.tables),
            budget,
            u32::from(may_start_games),
        );
        read(&self.records).map(Look)
    }

    pub fn leave(self) -> Result<(Leftovers, Unread)> {
        let unread = Unread([read(&self.weights)?, read(&self.points)?]);
        Ok((Leftovers(self.weights), unread))
    }
}

impl Look {
    pub fn wait(self) -> Result<Vec<Record>> {
        Ok(cast_slice(&self.0.wait()?).to_vec())
    }
}

impl Unread {
    pub fn wait(self, records: &[Record]) -> Result<Results> {
        let [weights, points] = self.0;
        Ok(Results::new(
            records,
            &weights.wait()?,
            cast_vec(points.wait()?),
        ))
    }
}
