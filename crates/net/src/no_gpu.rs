//! What stands in for `gpu` in a build without that feature.

use tdlab_core::Result;

use crate::{Pass, Weights};

pub(crate) fn pass(_: &Weights) -> Result<Box<dyn Pass>> {
    Err(adapter::absent())
}

pub fn failures() -> Vec<String> {
    Vec::new()
}

pub mod adapter {
    use tdlab_core::{Error, Result};

    use crate::Hardware;

    pub fn absent() -> Error {
        let advice = "build with `--features gpu`, or use `--device cpu`";
        Error::Input(format!("this build has no GPU support: {advice}"))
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
