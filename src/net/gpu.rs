//! Finding a GPU. Burn panics on first use when there is none, so wgpu is asked first.

use std::sync::LazyLock;

use burn_wgpu::graphics::{AutoGraphicsApi, GraphicsApi};
use burn_wgpu::{Wgpu, WgpuDevice};

use super::device::Hardware;
use super::tensor_engine::TensorEngine;
use super::{Engine, Snapshot};
use crate::{Error, Result};

/// The adapter that Burn's default device picks.
static ADAPTER: LazyLock<Option<wgpu::AdapterInfo>> = LazyLock::new(|| {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: AutoGraphicsApi::backend().into(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    pollster::block_on(instance.request_adapter(&options)).ok().map(|adapter| adapter.get_info())
});

pub(super) fn probe() -> Result<Hardware> {
    let adapter = ADAPTER.as_ref().ok_or_else(|| {
        Error::Failed(
            "no GPU adapter was found: install your GPU's Vulkan driver and the Vulkan loader \
             (on Debian, libvulkan1 and mesa-vulkan-drivers), or use `--device cpu`"
                .into(),
        )
    })?;
    Ok(Hardware {
        description: format!("{} ({:?})", adapter.name, adapter.backend),
        is_emulated: adapter.device_type == wgpu::DeviceType::Cpu,
    })
}

pub(super) fn engine(snapshot: &Snapshot) -> Result<Box<dyn Engine>> {
    probe()?;
    Ok(Box::new(TensorEngine::<Wgpu>::new(snapshot, WgpuDevice::DefaultDevice)))
}
