//! What stands in for `gpu` in a build without that feature.

use tdlab_core::Result;

use crate::{Pass, Weights};

pub(crate) fn pass(_: &Weights) -> Result<Box<dyn Pass>> {
    Err(adapter::absent())
}

pub mod failures {
    use tdlab_core::Result;

    pub fn count() -> usize {
        0
    }

    pub fn check_since(_: usize) -> Result<()> {
        Ok(())
    }

    pub fn check_for_loss() -> Result<()> {
        Ok(())
    }
}

pub(crate) mod transfer {
    use burn::tensor::backend::Backend;
    use burn::tensor::ops::FloatTensor;

    pub fn uploading<B: Backend, T>(_: &B::Device, upload: impl FnOnce() -> T) -> T {
        upload()
    }

    pub fn download<B: Backend>(_: &FloatTensor<B>) -> Option<Vec<f32>> {
        None
    }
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

    pub fn details() -> Result<Vec<(&'static str, String)>> {
        Err(absent())
    }

    pub fn probe() -> Result<Hardware> {
        Err(absent())
    }
}
