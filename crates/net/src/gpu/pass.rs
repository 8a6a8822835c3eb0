//! Burn's pass, with its work divided as this GPU likes it.

use burn_wgpu::Wgpu;
use tdlab_core::Result;

use super::opened::{Gpu, gpu};
use super::packed_rows::padded;
use super::ranking::{SparseRanker, most_rows};
use crate::autodiff::{Batching, BurnPass, Ranker, check_agreement};
use crate::{Pass, Weights};

/// With less workgroup memory than this, Burn's product of two large matrices cannot launch.
const AMPLE_WORKGROUP_BYTES: u32 = 48 << 10;

pub fn pass(weights: &Weights) -> Result<Box<dyn Pass>> {
    let Gpu { device, limits } = gpu()?;
    let architecture = &weights.architecture;
    let (shape, is_mlp) = (&architecture.shape, architecture.kind.has_kernels);
    let part = architecture.kind.part();
    let modules = part.call(|| architecture.model.clone().on_wgpu(shape, device));
    let ranker: Option<Box<dyn Ranker<Wgpu>>> = if is_mlp {
        let shape = shape.clone();
        Some(Box::new(SparseRanker { shape }))
    } else {
        let reference = architecture.on_ndarray(0).for_play;
        check_agreement(&*reference, &*modules.for_play, device, shape, part);
        None
    };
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
        padded,
        // Whole games go in together, so room is left for one to overshoot.
        preferred_positions: rows.max(1 << 12) * 7 / 8,
        // Enough games to fill the device, and few enough for a wide batch to keep many threads
        // generating moves.
        games_in_a_sub_batch: 256,
        most_sub_batches: 16,
    };
    let pass = BurnPass::new(weights, modules, batching, ranker, device.clone());
    Ok(Box::new(pass))
}
