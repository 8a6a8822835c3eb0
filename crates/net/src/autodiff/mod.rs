//! The `ndarray` and `wgpu` devices: any Burn module, with gradients from Burn's autodiff.
//!
//! The weights themselves stay in main memory, where the rules and the optimiser work on them. A
//! device gets a copy whenever they have moved, and gives back outputs and gradients.

mod any_module;
mod examination;
mod pass;
pub mod transfer;

pub(super) use any_module::AnyModel;
#[cfg(feature = "gpu")]
pub(super) use examination::check_agreement;
pub(super) use examination::{examine, initial_values};
#[cfg(feature = "gpu")]
pub(super) use pass::Batching;
pub(super) use pass::BurnPass;
#[cfg(feature = "gpu")]
pub(super) use pass::Ranker;
