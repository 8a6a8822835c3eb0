//! The `wgpu` device, for runs that go through Burn.

pub mod adapter;
mod kernels;
mod opened;
mod packed_rows;
mod pass;
mod ranking;

pub use opened::{failures, gpu};
pub(crate) use pass::pass;
