//! The choice of who does the arithmetic.

use std::fmt;

use burn_ndarray::NdArray;

use super::tensor::TensorEngine;
use super::{CpuEngine, Engine, Snapshot, cpu};
use crate::Result;

/// Who does the arithmetic. Every device runs the same algorithm from the same weights and dice.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, clap::ValueEnum)]
#[non_exhaustive]
pub enum Device {
    /// Fused, sparse vector kernels: the fastest for small networks
    #[default]
    Cpu,
    /// Burn tensors on burn-ndarray: the readable reference
    Ndarray,
    /// The same Burn code on a GPU; needs the Cargo feature `gpu`
    Wgpu,
}

/// What a device turned out to be on this machine.
pub(crate) struct Hardware {
    pub description: String,
    /// A GPU imitated by the processor: right, but very slow.
    pub is_emulated: bool,
    /// In bytes.
    pub largest_tensor: u64,
}

impl Device {
    pub(crate) const ALL: [Self; 3] = [Self::Cpu, Self::Ndarray, Self::Wgpu];

    /// Finds the hardware, or says what to do about its absence.
    pub(crate) fn probe(self) -> Result<Hardware> {
        let real = |description| Ok(Hardware { description, is_emulated: false, largest_tensor: u64::MAX });
        match self {
            Self::Cpu => real(format!("sparse vector kernels ({})", cpu::instruction_set())),
            Self::Ndarray => real("Burn tensors on the processor, for reference".into()),
            Self::Wgpu => gpu::probe(),
        }
    }

    /// Waits for the work that the device has been given, and lists all of it that has failed in this process. Runs
    /// share a GPU's queue, so a failure puts in doubt every run that was under way.
    pub(crate) fn failures(self) -> Vec<String> {
        match self {
            Self::Cpu | Self::Ndarray => Vec::new(),
            Self::Wgpu => gpu::failures(),
        }
    }

    pub(crate) fn engine(self, snapshot: &Snapshot) -> Result<Box<dyn Engine>> {
        match self {
            Self::Cpu => Ok(Box::new(CpuEngine::new(snapshot))),
            Self::Ndarray => Ok(Box::new(TensorEngine::<NdArray>::new(snapshot, Default::default()))),
            Self::Wgpu => gpu::engine(snapshot),
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

#[cfg(feature = "gpu")]
use super::gpu;

#[cfg(not(feature = "gpu"))]
mod gpu {
    use super::{Engine, Hardware, Result, Snapshot};

    fn absent() -> crate::Error {
        crate::Error::Input(
            "this build has no GPU support: build with `--features gpu`, or use `--device cpu`".into(),
        )
    }

    pub fn probe() -> Result<Hardware> {
        Err(absent())
    }

    pub fn failures() -> Vec<String> {
        Vec::new()
    }

    pub fn engine(_: &Snapshot) -> Result<Box<dyn Engine>> {
        Err(absent())
    }
}
