//! The network: its shape and weights, the Burn module that defines it, checkpoints, and the devices that do
//! its arithmetic.

mod appraisal;
pub(crate) mod checkpoint;
mod config;
mod cpu;
mod device;
mod engine;
#[cfg(feature = "gpu")]
mod gpu;
mod head;
mod module;
mod tensor;
mod tensor_file;
#[cfg(test)]
mod tests;
mod weights;

pub(crate) use appraisal::Appraisal;
pub use checkpoint::Checkpoint;
pub use config::{Activation, NetworkConfig};
pub(crate) use cpu::CpuEngine;
pub use device::Device;
pub(crate) use engine::{Adam, Engine, Evaluator, Snapshot};
pub use head::Head;
pub(crate) use head::{Estimate, MAX_OUTPUTS, Outputs};
#[cfg(all(test, feature = "gpu"))]
pub(crate) use module::TRANSFERS;
pub(crate) use tensor_file::TensorFile;
pub(crate) use weights::{Shape, Weights};
#[cfg(test)]
pub(crate) use {module::tests::autodiff_gradient, tests::assert_close};
