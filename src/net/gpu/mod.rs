//! The `wgpu` device. Burn panics on first use when there is no GPU, so wgpu is asked first.

mod kernels;
mod link;
mod parcel;

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use burn::tensor::backend::Backend;
use burn_wgpu::graphics::{AutoGraphicsApi, GraphicsApi};
use burn_wgpu::{Wgpu, WgpuDevice};
use cubecl::config::{CubeClRuntimeConfig, RuntimeConfig};

use super::device::Hardware;
use super::tensor::TensorEngine;
use super::{Engine, Snapshot};
use crate::{Error, Result};

/// The adapter that Burn's default device picks.
static ADAPTER: LazyLock<Option<(wgpu::AdapterInfo, wgpu::Limits)>> = LazyLock::new(|| {
    use_one_stream();
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: AutoGraphicsApi::backend().into(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    pollster::block_on(instance.request_adapter(&options))
        .ok()
        .map(|adapter| (adapter.get_info(), adapter.limits()))
});

/// CubeCL gives each thread a stream and a memory pool of its own. A thread could then read weights before another's
/// last step had reached them, and every run's threads would leave a pool behind.
fn use_one_stream() {
    let mut config = (*CubeClRuntimeConfig::get()).clone();
    config.streaming.max_streams = 1;
    *CubeClRuntimeConfig::storage().lock() = Some(Arc::new(config));
}

/// A launch that fails is only noted in the queue. Reads ignore the note, and the first wait takes it away, so it is
/// kept here for every run to see.
pub(super) fn failures() -> Vec<String> {
    static FAILURES: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let mut failures = FAILURES.lock().unwrap_or_else(PoisonError::into_inner);
    if ADAPTER.is_some()
        && let Err(error) = <Wgpu>::sync(&WgpuDevice::DefaultDevice)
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

pub(super) fn probe() -> Result<Hardware> {
    let (adapter, limits) = ADAPTER.as_ref().ok_or_else(|| {
        Error::Failed(
            "no GPU adapter was found: install your GPU's Vulkan driver and the Vulkan loader \
             (on Debian, libvulkan1 and mesa-vulkan-drivers), or use `--device cpu`"
                .into(),
        )
    })?;
    Ok(Hardware {
        description: format!("{} ({:?})", adapter.name, adapter.backend),
        is_emulated: adapter.device_type == wgpu::DeviceType::Cpu,
        largest_tensor: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size),
    })
}

pub(super) fn engine(snapshot: &Snapshot) -> Result<Box<dyn Engine>> {
    probe()?;
    Ok(Box::new(TensorEngine::<Wgpu>::new(snapshot, WgpuDevice::DefaultDevice)))
}
