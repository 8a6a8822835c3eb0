//! The `wgpu` device. Burn panics on first use when there is no GPU, so wgpu is asked first.

mod kernels;
mod link;
mod parcel;

use std::sync::LazyLock;

use burn_wgpu::graphics::{AutoGraphicsApi, GraphicsApi};
use burn_wgpu::{Wgpu, WgpuDevice};

use super::device::Hardware;
use super::tensor::TensorEngine;
use super::{Engine, Snapshot};
use crate::{Error, Result};

/// The adapter that Burn's default device picks.
static ADAPTER: LazyLock<Option<(wgpu::AdapterInfo, wgpu::Limits)>> = LazyLock::new(|| {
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
