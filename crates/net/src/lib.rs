//! The network: its model and weights, checkpoints, and the devices that do its arithmetic.

mod adam;
mod architecture;
mod autodiff;
pub mod checkpoint;
mod config;
mod cpu;
mod device;
pub mod fingerprints;
#[cfg_attr(not(feature = "gpu"), path = "no_gpu.rs")]
pub mod gpu;
mod gradient;
mod head;
mod layout;
mod model;
mod models;
mod move_values;
mod muon;
mod network;
pub mod reference;
pub mod run_files;
mod tensor_file;
#[cfg(test)]
mod tests;
mod vector;
mod weights;

pub use adam::{Adam, AdamSettings};
pub use architecture::Architecture;
#[cfg(feature = "gpu")]
pub use autodiff::transfer;
pub use checkpoint::{Checkpoint, SavedNetwork};
pub use config::{Activation, NetworkConfig};
pub use device::{Device, Hardware};
pub use gradient::{Addend, Gradient, GradientSource, LogitGradient, Term, VectorPool};
pub use head::{Estimate, Head, MAX_OUTPUTS, Outputs};
pub use layout::{Layout, Place};
pub use model::{Model, ModelKind, Shape};
pub use move_values::MoveValues;
pub use network::{Evaluator, LogitAt, Network, Pass};
pub use tensor_file::TensorFile;
pub use vector::Vector;
pub use weights::Weights;
