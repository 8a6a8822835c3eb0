//! Burn's pass, with its work divided as this GPU likes it.

use burn_wgpu::Wgpu;
use tdlab_core::Result;

use super::opened::{Gpu, gpu};
use super::packed_rows::padded;
use super::ranking::{SparseRanker, most_rows};
use crate::autodiff::{Batching, BurnPass, Ranker};
use crate::{Pass, Weights};

/// With less workgroup memory than this, Burn's product of two large matrices cannot launch.
const AMPLE_WORKGROUP_BYTES: u32 = 48 << 10;

pub fn pass(weights: &Weights) -> Result<Box<dyn Pass>> {
    let Gpu { device, limits, .. } = gpu()?;
    let architecture = &weights.architecture;
    let (shape, part) = (&architecture.shape, architecture.kind.part());
    let modules = part.call(|| architecture.model.clone().on_wgpu(shape, device));
    architecture.examine();
    let layers = architecture.dense_layers();
    let ranker: Option<Box<dyn Ranker<Wgpu>>> = if let Some(layers) = layers {
        let (shape, layers) = (shape.clone(), layers.clone());
        Some(Box::new(SparseRanker { shape, layers }))
    } else {
        architecture
            .examination()
            .check_agreement(&*modules.for_play, device);
        None
    };
    let rows = match limits.max_compute_workgroup_storage_size {
        // Apple's GPUs. With fewer than 512 rows, no product of either pass is large on both sides.
        ..AMPLE_WORKGROUP_BYTES => 1 << 8,
        _ if layers.is_some() => 1 << 14,
        // Another model's layers may be of any size.
        _ => 1 << 12,
    };
    let rows = most_rows(shape.inputs, layers.map_or(&shape.hidden, |it| &it.hidden)).min(rows);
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
