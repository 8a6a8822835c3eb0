//! The `wgpu` device, for runs that go through Burn.

pub mod adapter;
mod kernels;
mod opened;
mod packed_rows;
mod ranking;

use burn_wgpu::Wgpu;
pub use opened::{failures, gpu};
use ranking::SparseRanker;
use tdlab_core::Result;

use super::autodiff::{Batching, BurnPass, Ranker, check_agreement};
use super::{Pass, Shape, Weights};

/// With less workgroup memory than this, Burn's product of two large matrices cannot launch.
const AMPLE_WORKGROUP_BYTES: u32 = 48 << 10;

/// The most positions in one matrix of an `mlp`. It keeps a layer within the 128 MiB that every GPU
/// can bind.
fn most_rows(shape: &Shape) -> usize {
    let widest = shape.hidden.iter().copied().fold(shape.inputs, usize::max);
    ((32 << 20) / (widest + 1).next_power_of_two()).clamp(32, 1 << 16)
}

pub(super) fn pass(weights: &Weights) -> Result<Box<dyn Pass>> {
    let opened::Gpu { device, limits } = gpu()?;
    let architecture = &weights.architecture;
    let (shape, is_mlp) = (&architecture.shape, architecture.kind.has_kernels);
    let modules = architecture
        .kind
        .part()
        .call(|| architecture.model.clone().on_wgpu(shape, device));
    if !is_mlp {
        check_agreement(architecture, &modules, device);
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
        // Enough games to fill the device, and few enough for a wide batch to keep many threads
        // generating moves.
        games_in_a_part: 256,
        most_parts: 16,
    };
    let ranker = is_mlp.then(|| {
        Box::new(SparseRanker {
            shape: shape.clone(),
        }) as Box<dyn Ranker<Wgpu>>
    });
    Ok(Box::new(BurnPass::new(
        weights,
        modules,
        batching,
        ranker,
        device.clone(),
    )))
}
