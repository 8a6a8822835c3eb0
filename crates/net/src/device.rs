//! The choice of who does the arithmetic.

use std::fmt;

use fearless_simd::Level;
use tdlab_core::Result;
use tdlab_core::registry::Kind;

use crate::autodiff::BurnPass;
use crate::cpu::KernelPass;
use crate::gpu::adapter;
use crate::{Hardware, ModelKind, NetworkConfig, Pass, Weights, cpu, gpu};

/// Who does the arithmetic. Every device runs the same algorithm from the same weights and dice.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Device {
    /// Sparse vector kernels, which are the fastest for an `mlp`. Any other model takes
    /// [`Device::Ndarray`].
    #[default]
    Cpu,
    /// The Burn module on the processor, with gradients from Burn's autodiff.
    Ndarray,
    /// The same on a GPU. It needs the Cargo feature `gpu`.
    Wgpu,
}

impl Device {
    #[doc(hidden)]
    pub const ALL: [Self; 3] = [Self::Cpu, Self::Ndarray, Self::Wgpu];

    /// The inverse of its `Display`, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        let is_named = |device: &Self| name.eq_ignore_ascii_case(&device.to_string());
        Self::ALL.into_iter().find(is_named)
    }

    /// The device that does the work when this one is asked to train such a network.
    #[doc(hidden)]
    pub fn for_network(self, config: &NetworkConfig) -> Self {
        let has_kernels = |kind: &ModelKind| kind.name == config.model && kind.has_kernels;
        match self {
            Self::Cpu if !ModelKind::all().iter().any(has_kernels) => Self::Ndarray,
            _ => self,
        }
    }

    /// Finds the hardware, or says what to do about its absence.
    #[doc(hidden)]
    pub fn probe(self) -> Result<Hardware> {
        let instructions = cpu::instruction_set(Level::new());
        let description = match self {
            Self::Cpu => format!("sparse vector kernels ({instructions})"),
            Self::Ndarray => "Burn tensors on the processor".into(),
            Self::Wgpu => return adapter::probe(),
        };
        Ok(Hardware {
            description,
            is_emulated: false,
            adapter: None,
        })
    }

    /// Waits for the work that the device has been given, and lists all of it that has failed in
    /// this process. Runs share a GPU's queue, so a failure puts in doubt every run that was under
    /// way.
    #[doc(hidden)]
    pub fn failures(self) -> Vec<String> {
        match self {
            Self::Cpu | Self::Ndarray => Vec::new(),
            Self::Wgpu => gpu::failures(),
        }
    }

    pub(crate) fn pass(self, weights: &Weights) -> Result<Box<dyn Pass>> {
        match self {
            Self::Cpu => Ok(Self::processor_pass(weights, Level::new())),
            Self::Ndarray => Ok(Box::new(BurnPass::on_ndarray(weights))),
            Self::Wgpu => gpu::pass(weights),
        }
    }

    /// The kernels if the model has them, and otherwise Burn.
    pub(crate) fn processor_pass(weights: &Weights, level: Level) -> Box<dyn Pass> {
        let architecture = &weights.architecture;
        if architecture.kind.has_kernels {
            Box::new(KernelPass::new(&architecture.shape, level))
        } else {
            Box::new(BurnPass::on_ndarray(weights))
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}
