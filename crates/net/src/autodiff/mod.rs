//! The `ndarray` and `wgpu` devices: any Burn module, with gradients from Burn's autodiff.
//!
//! The weights themselves stay in main memory, where the rules and the optimiser work on them. A
//! device gets a copy whenever they have moved, and gives back outputs and gradients.

mod any_module;
mod examination;
mod gradients;
mod pass;
mod traced;
pub mod transfer;

pub(crate) use any_module::{AnyModel, Modules};
pub(crate) use examination::Examination;
#[cfg(feature = "gpu")]
pub(crate) use pass::Batching;
pub(crate) use pass::BurnPass;
#[cfg(feature = "gpu")]
pub(crate) use pass::Ranker;
pub(crate) use traced::Traced;
