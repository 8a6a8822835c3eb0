//! What stands in for `gpu` in a build without that feature.

use tdlab_core::Result;

use super::{Pass, Weights};

pub(super) fn pass(_: &Weights) -> Result<Box<dyn Pass>> {
    Err(adapter::absent())
}

pub fn failures() -> Vec<String> {
    Vec::new()
}

pub mod adapter {
    use tdlab_core::{Error, Result};

    use crate::device::Hardware;

    pub fn absent() -> Error {
        Error::Input(
            "this build has no GPU support: build with `--features gpu`, or use `--device cpu`"
                .into(),
        )
    }

    pub fn adapters() -> Vec<Hardware> {
        Vec::new()
    }

    pub fn choose(_: &str) -> Result<()> {
        Err(absent())
    }

    pub fn probe() -> Result<Hardware> {
        Err(absent())
    }
}
