//! Running a kernel with the best vector instructions that the processor has.

/// `fearless_simd`'s macro of this name, without its copy of every kernel for SSE4.2. Processors
/// that stop there get SSE2's.
#[cfg(target_arch = "x86_64")]
macro_rules! dispatch {
    ($level:expr, $simd:pat => $kernel:expr) => {{
        let level: fearless_simd::Level = $level;
        if let Some(token) = level.as_avx512() {
            dispatch!(@with token, $simd => $kernel)
        } else if let Some(token) = level.as_avx2() {
            dispatch!(@with token, $simd => $kernel)
        } else {
            let token = level.as_sse2().expect("every x86-64 processor has SSE2");
            dispatch!(@with token, $simd => $kernel)
        }
    }};
    (@with $token:ident, $simd:pat => $kernel:expr) => {{
        let $simd = $token;
        fearless_simd::Simd::vectorize($token, #[inline(always)] || $kernel)
    }};
}

#[cfg(target_arch = "x86_64")]
pub(crate) use dispatch;
#[cfg(not(target_arch = "x86_64"))]
pub(crate) use fearless_simd::dispatch;
