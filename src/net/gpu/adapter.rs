//! Choosing one of the machine's GPUs, and opening it. A process uses only one.

use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use burn::tensor::backend::Backend;
use burn_wgpu::graphics::{AutoGraphicsApi, GraphicsApi};
use burn_wgpu::{Wgpu, WgpuDevice, WgpuSetup, init_device};
use cubecl::config::{CubeClRuntimeConfig, RuntimeConfig};
use wgpu::DeviceType;

use crate::error::refuse;
use crate::net::device::Hardware;
use crate::{Error, Result};

static INSTANCE: LazyLock<wgpu::Instance> = LazyLock::new(|| {
    wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: AutoGraphicsApi::backend().into(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    })
});

/// The fastest kind comes first. Cards of one kind are in the order of the PCI bus, in which Slurm numbers them too.
static ADAPTERS: LazyLock<Vec<wgpu::Adapter>> = LazyLock::new(|| {
    let mut adapters = pollster::block_on(INSTANCE.enumerate_adapters(AutoGraphicsApi::backend().into()));
    adapters.sort_by_cached_key(|adapter| {
        let info = adapter.get_info();
        let rank = match info.device_type {
            DeviceType::DiscreteGpu => 0,
            DeviceType::VirtualGpu | DeviceType::Other => 1,
            DeviceType::IntegratedGpu => 2,
            DeviceType::Cpu => 3,
        };
        (rank, info.device_pci_bus_id)
    });
    adapters
});

static CHOSEN: OnceLock<usize> = OnceLock::new();
static OPENED: OnceLock<Result<WgpuDevice, String>> = OnceLock::new();
static FAILURES: Mutex<Vec<String>> = Mutex::new(Vec::new());

pub fn adapters() -> Vec<Hardware> {
    (0..ADAPTERS.len()).map(describe).collect()
}

fn describe(number: usize) -> Hardware {
    let info = ADAPTERS[number].get_info();
    Hardware {
        description: format!("{} ({:?})", info.name, info.backend),
        is_emulated: info.device_type == DeviceType::Cpu,
        adapter: Some(number),
    }
}

/// Takes an adapter's number or a part of its name. It must come before any other use of the GPU.
pub fn choose(wanted: &str) -> Result<()> {
    check_presence()?;
    let adapters = adapters();
    let wanted = wanted.trim();
    let fits = |number: &usize| match wanted.parse::<usize>() {
        Ok(wanted) => *number == wanted,
        Err(_) => adapters[*number].description.to_lowercase().contains(&wanted.to_lowercase()),
    };
    let found: Vec<usize> = (0..adapters.len()).filter(fits).collect();
    let [number] = found[..] else {
        let line = |(number, adapter): (usize, &Hardware)| format!("\n  {number}: {}", adapter.description);
        let list: String = adapters.iter().enumerate().map(line).collect();
        let count = if found.is_empty() { "none" } else { "more than one" };
        refuse!("--adapter `{wanted}` fits {count} of this machine's adapters:{list}");
    };
    CHOSEN.get_or_init(|| number);
    Ok(())
}

fn check_presence() -> Result<()> {
    if ADAPTERS.is_empty() {
        return Err(Error::Failed(
            "no GPU adapter was found: install your GPU's Vulkan driver and the Vulkan loader \
             (on Debian, libvulkan1 and mesa-vulkan-drivers), or use `--device cpu`"
                .into(),
        ));
    }
    Ok(())
}

fn chosen() -> Result<usize> {
    check_presence()?;
    Ok(*CHOSEN.get_or_init(|| 0))
}

pub fn probe() -> Result<Hardware> {
    chosen().map(describe)
}

pub fn limits() -> Result<wgpu::Limits> {
    Ok(ADAPTERS[chosen()?].limits())
}

/// The chosen adapter, as Burn knows it.
pub fn device() -> Result<WgpuDevice> {
    let adapter = &ADAPTERS[chosen()?];
    let opened = OPENED.get_or_init(|| open(adapter).map_err(|cause| cause.to_string()));
    opened.clone().map_err(|cause| Error::Failed(format!("cannot open {}: {cause}", adapter.get_info().name)))
}

/// Burn could open it too, but can name a card only by its kind, and panics if that fails.
fn open(adapter: &wgpu::Adapter) -> Result<WgpuDevice, wgpu::RequestDeviceError> {
    use_one_stream();
    let unwanted = wgpu::Features::MAPPABLE_PRIMARY_BUFFERS | wgpu::Features::all_experimental_mask();
    let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
        required_features: adapter.features().difference(unwanted),
        required_limits: adapter.limits(),
        memory_hints: wgpu::MemoryHints::MemoryUsage,
        ..Default::default()
    }))?;
    let backend = AutoGraphicsApi::backend();
    let setup = WgpuSetup { instance: INSTANCE.clone(), adapter: adapter.clone(), device, queue, backend };
    Ok(init_device(setup, Default::default()))
}

/// CubeCL gives each thread a stream and a memory pool of its own. A thread could then read weights before another's
/// last step had reached them, and every run's threads would leave a pool behind.
fn use_one_stream() {
    let mut config = (*CubeClRuntimeConfig::get()).clone();
    config.streaming.max_streams = 1;
    *CubeClRuntimeConfig::storage().lock() = Some(Arc::new(config));
}

/// A launch that fails is only noted in the queue. Reads ignore the note, and the first wait takes it away, so it is
/// kept here for every run to see.
pub fn failures() -> Vec<String> {
    let mut failures = FAILURES.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(Ok(device)) = OPENED.get()
        && let Err(error) = <Wgpu>::sync(device)
    {
        failures.push(summary(&error.to_string()));
    }
    failures.clone()
}

/// CubeCL's message up to its first backtrace, on one line. The same cause follows for every launch that failed.
fn summary(message: &str) -> String {
    let first_cause = message.split("Backtrace").next().unwrap_or(message);
    first_cause.split_whitespace().collect::<Vec<_>>().join(" ")
}
