//! The network: its model and weights, checkpoints, and the devices that do its arithmetic.
//!
//! A [`Network`] is some [`Weights`] on a [`Device`]. Each device implements [`Pass`]. For `cpu`,
//! `tracing` turns the Burn module into a `program`, which runs on the `kernels`. `autodiff` and
//! `gpu` run the module with Burn.

mod autodiff;
mod device;
mod evaluation;
#[cfg_attr(not(feature = "gpu"), path = "no_gpu.rs")]
pub mod gpu;
mod hardware;
mod kernels;
mod models;
mod network;
mod program;
pub mod reference;
mod storage;
mod structure;
#[cfg(test)]
mod tests;
mod tracing;
mod vectors;

#[cfg(feature = "gpu")]
pub use autodiff::transfer;
pub use device::Device;
pub use evaluation::evaluator::Evaluator;
pub use evaluation::move_values::MoveValues;
pub use evaluation::pass::{LogitAt, Pass};
pub use hardware::Hardware;
pub use network::Network;
pub use program::steps::DenseLayers;
pub use storage::checkpoint::{Checkpoint, SavedNetwork};
pub use storage::tensor_file::TensorFile;
pub use storage::{checkpoint, fingerprints, run_files};
pub use structure::architecture::Architecture;
pub use structure::config::NetworkConfig;
pub use structure::head::{Estimate, Head, MAX_OUTPUTS, Outputs};
pub use structure::model::{FirstWeights, Model};
pub use structure::model_kind::ModelKind;
pub use structure::shape::{Activation, Shape};
pub use structure::weights::Weights;
pub use vectors::gradient::{Addend, Gradient, GradientSource, LogitGradient, Term, VectorPool};
pub use vectors::matrix::Matrix;
pub use vectors::place::Place;
pub use vectors::vector::Vector;
pub use vectors::weight_by_weight::Alongside;
