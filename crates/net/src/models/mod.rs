//! The built-in models.

mod layers;
mod mlp;
mod residual;

pub(super) use mlp::Mlp;
#[cfg(feature = "gpu")]
pub(super) use mlp::product;
pub(super) use residual::Residual;
