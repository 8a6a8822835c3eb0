//! The chosen GPU once it is open.

use std::sync::{Arc, OnceLock};

use burn::tensor::Tensor;
use burn_wgpu::{RuntimeOptions, Wgpu, WgpuDevice, WgpuSetup, init_device};
use cubecl::config::{CubeClRuntimeConfig, RuntimeConfig};
use tdlab_core::{Error, Result};

use super::adapter::{INSTANCE, chosen_adapter};
use super::failures;
use super::queue::Queue;

/// A fleet of this size fills a large card.
const MOST_BUFFER_BYTES: u64 = 1 << 30;
const LEAST_BUFFER_BYTES: u64 = 1 << 20;
/// CubeCL takes memory in pages as large as the largest buffer. With those for transfers, it may
/// hold this many.
const PAGES: usize = 6;
/// Small buffers share blocks of this size. wgpu would double it for each block in use, and so ask a
/// card that is short of memory for far more than a transfer needs.
const BLOCK_BYTES: u64 = 8 << 20;

static OPENED: OnceLock<Result<Gpu, String>> = OnceLock::new();

pub struct Gpu {
    pub device: WgpuDevice,
    pub limits: wgpu::Limits,
    pub queue: Queue,
}

pub fn gpu() -> Result<&'static Gpu> {
    let adapter = chosen_adapter()?;
    let opened = OPENED.get_or_init(|| open(adapter).map_err(|cause| cause.to_string()));
    failures::check_for_loss()?;
    opened
        .as_ref()
        .map_err(|cause| Error::Failed(format!("cannot open {}: {cause}", adapter.get_info().name)))
}

/// Burn could open it too, but can name a card only by its kind, and would take no heed of its
/// memory.
fn open(adapter: &wgpu::Adapter) -> Result<Gpu, wgpu::RequestDeviceError> {
    let unwanted =
        wgpu::Features::MAPPABLE_PRIMARY_BUFFERS | wgpu::Features::all_experimental_mask();
    let mut request = wgpu::DeviceDescriptor {
        required_features: adapter.features().difference(unwanted),
        required_limits: adapter.limits(),
        memory_hints: wgpu::MemoryHints::Manual {
            suballocated_device_memory_block_size: BLOCK_BYTES..BLOCK_BYTES,
        },
        ..Default::default()
    };
    let (trial, _) = pollster::block_on(adapter.request_device(&request))?;
    request.required_limits.max_storage_buffer_binding_size = affordable_buffer_bytes(trial);

    let (device, queue) = pollster::block_on(adapter.request_device(&request))?;
    failures::watch(&device);
    use_one_stream();
    let backend = adapter.get_info().backend;
    let setup = WgpuSetup {
        instance: INSTANCE.clone(),
        adapter: adapter.clone(),
        device,
        queue,
        backend,
    };
    let options = RuntimeOptions {
        // It is for the queue to say when launches are submitted.
        tasks_max: usize::MAX,
        ..Default::default()
    };
    let device = init_device(setup.clone(), options);
    let zero = Tensor::<Wgpu, 1>::from_floats([0.0], &device);
    Ok(Gpu {
        device,
        queue: Queue::new(setup, zero.into_primitive().tensor()),
        limits: request.required_limits,
    })
}

/// wgpu cannot say how much memory is free, and CubeCL does not recover from running out. So this
/// tries it out.
fn affordable_buffer_bytes(device: wgpu::Device) -> u64 {
    let can_afford = |size| {
        let scope = device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let page = wgpu::BufferDescriptor {
            label: None,
            size,
            usage: wgpu::BufferUsages::STORAGE,
            mapped_at_creation: false,
        };
        let _pages = [(); PAGES].map(|()| device.create_buffer(&page));
        pollster::block_on(scope.pop()).is_none()
    };
    let limits = device.limits();
    let largest = limits.max_buffer_size.min(MOST_BUFFER_BYTES);
    let mut bytes = limits.max_storage_buffer_binding_size.min(largest);
    while bytes > LEAST_BUFFER_BYTES && !can_afford(bytes) {
        bytes /= 2;
    }
    bytes
}

/// CubeCL gives each thread a stream and a memory pool of its own. A thread could then read weights
/// before another's last step had reached them, and every run's threads would leave a pool behind.
fn use_one_stream() {
    let mut config = (*CubeClRuntimeConfig::get()).clone();
    config.streaming.max_streams = 1;
    *CubeClRuntimeConfig::storage().lock() = Some(Arc::new(config));
}
