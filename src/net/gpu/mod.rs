//! The `wgpu` device. Burn panics on first use when there is no GPU, so wgpu is asked first.

mod kernels;
mod packed_rows;
mod ranking;

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use burn::tensor::backend::Backend;
use burn_wgpu::graphics::{AutoGraphicsApi, GraphicsApi};
use burn_wgpu::{Wgpu, WgpuDevice};
use cubecl::config::{CubeClRuntimeConfig, RuntimeConfig};

use super::autodiff::{Batching, BurnPass, Ranker, check_agreement};
use super::device::Hardware;
use super::{Pass, Shape, Weights};
use crate::{Error, Result};
use ranking::SparseRanker;

/// With less workgroup memory than this, Burn's product of two large matrices cannot launch.
const AMPLE_WORKGROUP_BYTES: u32 = 48 << 10;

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

fn adapter() -> Result<&'static (wgpu::AdapterInfo, wgpu::Limits)> {
    ADAPTER.as_ref().ok_or_else(|| {
        Error::Failed(
            "no GPU adapter was found: install your GPU's Vulkan driver and the Vulkan loader \
             (on Debian, libvulkan1 and mesa-vulkan-drivers), or use `--device cpu`"
                .into(),
        )
    })
}

pub(super) fn probe() -> Result<Hardware> {
    let (adapter, _) = adapter()?;
    Ok(Hardware {
        description: format!("{} ({:?})", adapter.name, adapter.backend),
        is_emulated: adapter.device_type == wgpu::DeviceType::Cpu,
    })
}

/// The most positions in one matrix of an `mlp`. It keeps a layer within the 128 MiB that every GPU can bind.
fn most_rows(shape: &Shape) -> usize {
    let widest = shape.hidden.iter().copied().fold(shape.inputs, usize::max);
    ((32 << 20) / (widest + 1).next_power_of_two()).clamp(32, 1 << 16)
}

pub(super) fn pass(weights: &Weights) -> Result<Box<dyn Pass>> {
    let (_, limits) = adapter()?;
    let architecture = &weights.architecture;
    let (shape, is_mlp) = (&architecture.shape, architecture.kind.has_kernels);
    let modules = architecture.kind.part().call(|| architecture.model.clone().on_wgpu(shape));
    if !is_mlp {
        check_agreement(architecture, &modules);
    }
    let rows = match limits.max_compute_workgroup_storage_size {
        // Apple's GPUs. With fewer than 512 rows, no product of either pass is large on both sides.
        ..AMPLE_WORKGROUP_BYTES => 1 << 8,
        _ if is_mlp => 1 << 14,
        // Another model's layers may be of any size.
        _ => 1 << 12,
    };
    let rows = most_rows(shape).min(rows);
    let batching = Batching {
        most_rows: rows,
        padded: packed_rows::padded,
        // Whole games go in together, so room is left for one to overshoot.
        preferred_positions: rows.max(1 << 12) * 7 / 8,
        // Enough games to fill the device, and few enough for a wide batch to keep many threads generating moves.
        games_in_a_part: 256,
        most_parts: 16,
    };
    let ranker = is_mlp.then(|| Box::new(SparseRanker { shape: shape.clone() }) as Box<dyn Ranker<Wgpu>>);
    Ok(Box::new(BurnPass::new(weights, modules, batching, ranker)))
}
