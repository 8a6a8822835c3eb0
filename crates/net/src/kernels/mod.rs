//! Vector arithmetic, compiled once for each instruction set and picked at run time.
//!
//! Whatever takes a `simd` must be inlined into its caller's `dispatch!`, or it is compiled for the
//! baseline processor instead.

pub mod blocks;
pub mod curves;
pub mod dispatch;
pub mod function;
pub mod products;
pub mod rows;
pub mod tiles;

/// The name of the instruction set that the kernels use at a level.
pub fn instruction_set(level: fearless_simd::Level) -> &'static str {
    match level {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        _ if level.as_avx512().is_some() => "AVX-512",
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        _ if level.as_avx2().is_some() => "AVX2",
        _ if cfg!(target_arch = "aarch64") => "NEON",
        _ => "portable",
    }
}
