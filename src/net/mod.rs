//! The network: its model and weights, checkpoints, and the devices that do its arithmetic.

mod adam;
mod appraisal;
mod architecture;
mod autodiff;
pub(crate) mod checkpoint;
mod config;
mod cpu;
mod device;
pub(crate) mod fingerprints;
#[cfg_attr(not(feature = "gpu"), path = "no_gpu.rs")]
pub(crate) mod gpu;
mod gradient;
mod head;
mod layout;
mod model;
mod models;
mod muon;
mod near_ties;
mod network;
pub(crate) mod run_files;
mod tensor_file;
#[cfg(test)]
mod tests;
mod vector;
mod weights;

pub(crate) use adam::{Adam, AdamSettings};
pub(crate) use appraisal::{Appraisal, first_best};
pub(crate) use architecture::Architecture;
#[cfg(feature = "gpu")]
pub(crate) use autodiff::transfer;
pub use checkpoint::Checkpoint;
pub use config::{Activation, NetworkConfig};
pub use device::Device;
pub(crate) use device::Hardware;
pub use gradient::{Addend, Gradient};
pub(crate) use gradient::{GradientSource, LogitGradient, Term, VectorPool};
pub use head::Head;
pub(crate) use head::{Estimate, MAX_OUTPUTS, Outputs};
pub(crate) use layout::{Layout, Place};
pub(crate) use model::{MODELS, ModelKind};
pub use model::{Model, Shape};
pub(crate) use network::{Evaluator, LogitAt, Network, Pass};
pub(crate) use tensor_file::TensorFile;
#[cfg(test)]
pub(crate) use tests::{assert_close, autodiff_gradient};
pub use vector::Vector;
pub(crate) use weights::Weights;
