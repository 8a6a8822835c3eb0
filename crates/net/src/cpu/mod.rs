//! The `cpu` device: the fast path of `mlp`, in sparse vector kernels that are picked at run time.
//!
//! A backgammon position sets about 27 of its inputs and a play changes about six of them, so
//! ranking a play costs a few row additions and one pass of the activation.

mod activation;
mod backward;
pub(crate) mod dispatch;
pub(super) mod kernels;
mod layers;
pub(super) mod matrix;
mod pass;
pub(super) mod products;
mod tiles;

pub(super) use pass::KernelPass;

/// The name of the instruction set that the kernels use at a level.
pub(super) fn instruction_set(level: fearless_simd::Level) -> &'static str {
    match level {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        _ if level.as_avx512().is_some() => "AVX-512",
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        _ if level.as_avx2().is_some() => "AVX2",
        _ if cfg!(target_arch = "aarch64") => "NEON",
        _ => "portable",
    }
}
