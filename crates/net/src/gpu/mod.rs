//! The `wgpu` device: finding and opening a GPU, its queue, and the pass of a run that goes through
//! Burn.

pub mod adapter;
pub mod failures;
mod kernels;
mod opened;
mod packed_rows;
mod pass;
mod queue;
mod ranking;
pub(crate) mod transfer;

pub use opened::gpu;
pub(crate) use pass::pass;
pub use queue::Reading;
