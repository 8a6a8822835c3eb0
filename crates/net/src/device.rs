//! The choice of who does the arithmetic.

use std::fmt;

use fearless_simd::Level;
use tdlab_core::Result;

use crate::gpu::adapter;
use crate::{Architecture, Hardware, kernels};

/// Who does the arithmetic. Every device runs the same algorithm from the same weights and dice.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Device {
    /// The Burn module, traced and run on sparse vector kernels. A module with an operation that
    /// they lack takes [`Device::Ndarray`].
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
    pub fn for_network(self, architecture: &Architecture) -> Self {
        match self {
            Self::Cpu if architecture.obstacle().is_some() => Self::Ndarray,
            _ => self,
        }
    }

    /// Finds the hardware, or says what to do about its absence.
    #[doc(hidden)]
    pub fn probe(self) -> Result<Hardware> {
        let instructions = kernels::instruction_set(Level::new());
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
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}
