//! Submitting launches to the GPU, and reading their results.
//!
//! CubeCL's own reads wait for ever on a device that is lost. They also take it on trust that the
//! launches ran, though macOS may end a submission part way and report success. So every submission
//! here ends with a launch that counts it, and every read checks that count.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use burn_wgpu::{CubeTensor, WgpuRuntime, WgpuSetup, into_contiguous};
use bytemuck::cast_slice;
use cubecl::prelude::*;
use tdlab_core::{Result, fault, stop};
use wgpu::{BufferUsages, PollError, PollType};

use super::failures;

/// A card that takes longer than this over a submission has hung.
const PATIENCE: Duration = Duration::from_secs(20);
const PATIENCE_WITH_SOFTWARE: Duration = Duration::from_secs(1200);
const PATIENCE_AFTER_A_STOP: Duration = Duration::from_secs(5);
const WORD: u64 = 4;

pub struct Queue {
    device: wgpu::Device,
    queue: wgpu::Queue,
    client: ComputeClient<WgpuRuntime>,
    patience: Duration,
    /// wgpu can panic if one wait times out just as another ends.
    waiting: Mutex<()>,
    /// How many submissions the host has made, and how many the GPU has finished.
    submitted: AtomicU32,
    finished: CubeTensor<WgpuRuntime>,
}

/// A tensor on its way back, as it was after the launches before it. Later ones can be queued
/// meanwhile.
pub struct Reading {
    queue: &'static Queue,
    /// The numbers, and then the GPU's count of submissions.
    copy: wgpu::Buffer,
    submission: wgpu::SubmissionIndex,
    expected_count: u32,
    has_arrived: Receiver<bool>,
    earlier_failures: usize,
}

#[cube(launch)]
fn count_submission(finished: &mut Array<u32>) {
    finished[0] += 1;
}

impl Queue {
    /// `zero` is one word on the device.
    pub(super) fn new(setup: WgpuSetup, zero: CubeTensor<WgpuRuntime>) -> Self {
        let is_software = setup.adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        Self {
            device: setup.device,
            queue: setup.queue,
            client: zero.client.clone(),
            patience: if is_software {
                PATIENCE_WITH_SOFTWARE
            } else {
                PATIENCE
            },
            waiting: Mutex::new(()),
            submitted: AtomicU32::new(0),
            finished: zero,
        }
    }

    /// Submits the launches so far, and does `next` before any thread can add another. An upload
    /// must go through this, since CubeCL would submit them by itself, uncounted.
    pub fn after_submitting<T: Send + 'static>(
        &self,
        next: impl FnOnce() -> T + Send,
    ) -> Result<T> {
        failures::check_for_loss()?;
        let earlier_failures = failures::count();
        let done = self.client.exclusive(|| {
            let (tasks, lanes) = (CubeCount::new_single(), CubeDim::new_single());
            let finished = self.finished.clone().into_array_arg();
            count_submission::launch(&self.client, tasks, lanes, finished);
            self.submitted.fetch_add(1, Ordering::Relaxed);
            // This is the only word of a launch that could not start, and it comes just once.
            if let Err(error) = self.client.flush() {
                failures::note(&error.to_string());
            }
            next()
        });
        if let Err(error) = &done {
            failures::note(&error.to_string());
        }
        failures::check_since(earlier_failures)?;
        Ok(done.expect("a failure would have been noted"))
    }

    pub fn read(&'static self, tensor: CubeTensor<WgpuRuntime>) -> Result<Reading> {
        let earlier_failures = failures::count();
        let tensor = into_contiguous(tensor);
        let bytes = WORD * tensor.meta.shape().num_elements() as u64;
        self.after_submitting(|| {
            let copy = self.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: bytes + WORD,
                usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST,
                mapped_at_creation: false,
            });
            let mut commands = self.device.create_command_encoder(&Default::default());
            for (source, place, length) in [(&tensor, 0, bytes), (&self.finished, bytes, WORD)] {
                let memory = self.client.get_resource(source.handle.clone());
                let memory = memory.expect("a tensor has memory");
                let source = memory.resource();
                commands.copy_buffer_to_buffer(&source.buffer, source.offset, &copy, place, length);
            }
            let submission = self.queue.submit([commands.finish()]);
            let (arrival, has_arrived) = mpsc::channel();
            copy.map_async(wgpu::MapMode::Read, .., move |mapped| {
                arrival.send(mapped.is_ok()).ok();
            });
            Reading {
                queue: self,
                copy,
                submission,
                expected_count: self.submitted.load(Ordering::Relaxed),
                has_arrived,
                earlier_failures,
            }
        })
    }
}

impl Reading {
    pub fn wait(self) -> Result<Vec<f32>> {
        let numbers = fault::catch_on_gpu(|| {
            if !self.arrives()? {
                failures::note("its results could not be read");
                return Ok(Vec::new());
            }
            let mut numbers: Vec<f32> = cast_slice(&self.copy.get_mapped_range(..)).to_vec();
            if numbers.pop().map(f32::to_bits) != Some(self.expected_count) {
                failures::give_up("the system ended a launch before it was done");
            }
            Ok(numbers)
        });
        failures::check_since(self.earlier_failures)?;
        numbers
    }

    /// The time is counted in waits, so that a suspended process does not blame the GPU.
    fn arrives(&self) -> Result<bool> {
        let mut waited = Duration::ZERO;
        loop {
            failures::check_for_loss()?;
            if let Ok(is_readable) = self.has_arrived.try_recv() {
                return Ok(is_readable);
            }
            let turn = self.queue.waiting.lock();
            let answer = self.queue.device.poll(PollType::Wait {
                submission_index: Some(self.submission.clone()),
                timeout: Some(stop::POLL),
            });
            drop(turn);
            if let Err(PollError::Timeout) = answer {
                waited += stop::POLL;
            }
            let is_in_the_way =
                stop::has_waited(PATIENCE_AFTER_A_STOP) && waited > PATIENCE_AFTER_A_STOP;
            if is_in_the_way || waited > self.queue.patience {
                failures::give_up(&format!("it gave no answer in {} s", waited.as_secs()));
            }
        }
    }
}
