//! The choice of who does the arithmetic.

use std::fmt;

use fearless_simd::Level;
use tdlab_core::Result;
use tdlab_core::registry::Kind;

use super::autodiff::BurnPass;
use super::cpu::KernelPass;
use super::gpu::adapter;
use super::{ModelKind, NetworkConfig, Pass, Weights, cpu, gpu};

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

/// What a device turned out to be on this machine.
pub struct Hardware {
    pub description: String,
    /// A GPU imitated by the processor: right, but very slow.
    pub is_emulated: bool,
    /// A GPU's number for `--adapter`.
    pub adapter: Option<usize>,
}

impl Device {
    #[doc(hidden)]
    pub const ALL: [Self; 3] = [Self::Cpu, Self::Ndarray, Self::Wgpu];

    /// The inverse of its `Display`, in any letter case.
    #[doc(hidden)]
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|device| name.eq_ignore_ascii_case(&device.to_string()))
    }

    /// The device that does the work when this one is asked to train such a network.
    #[doc(hidden)]
    pub fn for_network(self, config: &NetworkConfig) -> Self {
        let has_kernels = || {
            ModelKind::all()
                .iter()
                .any(|kind| kind.name == config.model && kind.has_kernels)
        };
        if self == Self::Cpu && !has_kernels() {
            Self::Ndarray
        } else {
            self
        }
    }

    /// Finds the hardware, or says what to do about its absence.
    #[doc(hidden)]
    pub fn probe(self) -> Result<Hardware> {
        let real = |description| {
            Ok(Hardware {
                description,
                is_emulated: false,
                adapter: None,
            })
        };
        match self {
            Self::Cpu => real(format!(
                "sparse vector kernels ({})",
                cpu::instruction_set(Level::new())
            )),
            Self::Ndarray => real("Burn tensors on the processor".into()),
            Self::Wgpu => adapter::probe(),
        }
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

    pub(super) fn pass(self, weights: &Weights) -> Result<Box<dyn Pass>> {
        match self {
            Self::Cpu => Ok(Self::processor_pass(weights, Level::new())),
            Self::Ndarray => Ok(Box::new(BurnPass::on_ndarray(weights))),
            Self::Wgpu => gpu::pass(weights),
        }
    }

    /// The kernels if the model has them, and otherwise Burn.
    pub(super) fn processor_pass(weights: &Weights, level: Level) -> Box<dyn Pass> {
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
