//! The chosen GPU once it is open, and what has gone wrong on it.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use burn::tensor::backend::Backend;
use burn_wgpu::{Wgpu, WgpuDevice, WgpuSetup, init_device};
use cubecl::config::{CubeClRuntimeConfig, RuntimeConfig};
use tdlab_core::{Error, Result};

use super::adapter::{INSTANCE, chosen_adapter};

/// A fleet of this size fills a large card.
const MOST_BUFFER_BYTES: u64 = 1 << 30;
const LEAST_BUFFER_BYTES: u64 = 1 << 20;
/// CubeCL takes memory in pages as large as the largest buffer. With those for transfers, it may
/// hold this many.
const PAGES: usize = 6;

static OPENED: OnceLock<Result<Gpu, String>> = OnceLock::new();
static FAILURES: Mutex<Vec<String>> = Mutex::new(Vec::new());

pub struct Gpu {
    pub device: WgpuDevice,
    pub limits: wgpu::Limits,
}

pub fn gpu() -> Result<&'static Gpu> {
    let adapter = chosen_adapter()?;
    let opened = OPENED.get_or_init(|| open(adapter).map_err(|cause| cause.to_string()));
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
        memory_hints: wgpu::MemoryHints::MemoryUsage,
        ..Default::default()
    };
    let (trial, _) = pollster::block_on(adapter.request_device(&request))?;
    request.required_limits.max_storage_buffer_binding_size = affordable_buffer_bytes(trial);

    let (device, queue) = pollster::block_on(adapter.request_device(&request))?;
    device.on_uncaptured_error(Arc::new(|error| note_failure(&error.to_string())));
    use_one_stream();
    let backend = adapter.get_info().backend;
    let setup = WgpuSetup {
        instance: INSTANCE.clone(),
        adapter: adapter.clone(),
        device,
        queue,
        backend,
    };
    Ok(Gpu {
        device: init_device(setup, Default::default()),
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

/// Waits for the GPU, and lists all that has failed on it.
///
/// A launch that fails is only noted in the queue. Reads ignore the note, and the first wait takes
/// it away, so it is kept here for every run to see.
pub fn failures() -> Vec<String> {
    static WAITING: Mutex<()> = Mutex::new(());
    let _only_waiter = locked(&WAITING);
    if let Some(Ok(gpu)) = OPENED.get()
        && let Err(error) = <Wgpu>::sync(&gpu.device)
    {
        note_failure(&error.to_string());
    }
    locked(&FAILURES).clone()
}

/// Keeps the message up to its first backtrace, on one line. The same cause follows for every
/// launch that failed.
fn note_failure(message: &str) {
    let first_cause = message.split("Backtrace").next().unwrap_or(message);
    locked(&FAILURES).push(first_cause.split_whitespace().collect::<Vec<_>>().join(" "));
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
