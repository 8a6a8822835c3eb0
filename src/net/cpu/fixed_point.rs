//! Arithmetic on 16-bit numbers, of which a vector holds twice as many. As with the kernels, everything must be inlined
//! into the caller's `dispatch!`.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x8, f32x16, i16x16, i32x16, prelude::*, u8x32, u16x16};

use super::activation::ROUNDER;
use super::matrix::LANES;

/// What 1 is stored as in a unit's sum and in the weights that go into it, which therefore stop at ±32.
pub const SUM_SCALE: f32 = 1024.0;
/// What 1 is stored as in a unit.
pub const UNIT_SCALE: f32 = 16384.0;

/// The 16-bit counterpart of a [`Block`](super::matrix::Block).
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct ShortBlock([i16; LANES]);

impl ShortBlock {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> i16x16<S> {
        i16x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, vector: i16x16<S>) {
        vector.store_array(&mut self.0);
    }
}

#[inline(always)]
pub fn load_tile<S: Simd, const N: usize>(simd: S, blocks: &[ShortBlock; N]) -> [i16x16<S>; N] {
    let mut tile = [i16x16::splat(simd, 0); N];
    for (vector, block) in tile.iter_mut().zip(blocks) {
        *vector = block.load(simd);
    }
    tile
}

#[inline(always)]
pub fn store_tile<S: Simd, const N: usize>(tile: [i16x16<S>; N], blocks: &mut [ShortBlock; N]) {
    for (block, vector) in blocks.iter_mut().zip(tile) {
        block.store(vector);
    }
}

/// The nearest whole numbers that fit.
#[inline(always)]
pub fn rounded<S: Simd>(numbers: f32x16<S>) -> i16x16<S> {
    let (low, high) = numbers.min(f32::from(i16::MAX)).round_ties_even().to_int::<i32x16<S>>().split();
    low.saturating_narrow(high)
}

/// An input's value, which must be within ±1, in every lane. [`times`] then multiplies by that value.
#[inline(always)]
pub fn splat_value<S: Simd>(simd: S, value: f32) -> i16x16<S> {
    let halves: i16x16<S> = f32x8::splat(simd, value).mul_add(f32::from(i16::MAX), ROUNDER).bitcast();
    halves.swizzle_dyn_within_blocks(u8x32::from_fn(simd, |byte| byte as u8 % 2))
}

/// `a · b / 2¹⁵`, rounded.
#[inline(always)]
pub fn times<S: Simd>(a: i16x16<S>, b: i16x16<S>) -> i16x16<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = a.simd.level().as_avx2() {
        use std::arch::x86_64::{__m256i, _mm256_mulhrs_epi16};
        // `fearless_simd` has no portable name for this instruction.
        fearless_simd::kernel!(
            #[inline(always)]
            fn in_one_instruction(avx2: Avx2, a: __m256i, b: __m256i) -> __m256i {
                _mm256_mulhrs_epi16(a, b)
            }
        );
        return in_one_instruction(avx2, a.into(), b.into()).simd_into(a.simd);
    }
    i16x16::from_fn(a.simd, |lane| ((i32::from(a[lane]) * i32::from(b[lane]) + (1 << 14)) >> 15) as i16)
}

/// The sigmoid less a half, to within 7e-4. It is a polynomial in `(1 − |x| / 16)⁸`, which is roughly `exp(−|x| / 2)`.
#[inline(always)]
pub fn centred_sigmoid<S: Simd, const N: usize>(sums: [i16x16<S>; N]) -> [i16x16<S>; N] {
    /// A minimax fit, from the highest power down.
    const LEADING: i16 = -2726;
    const COEFFICIENTS: [i16; 4] = [12357, -16425, -1397, 8192];
    const SIXTEEN: u16 = 16 * SUM_SCALE as u16 - 1;
    // Each step is taken for the whole tile, so that the processor always has work that waits for nothing.
    let simd = sums[0].simd;
    let mut powers = sums;
    for power in &mut powers {
        *power = (u16x16::splat(simd, SIXTEEN).saturating_sub(power.unsigned_abs()) << 1).bitcast();
    }
    for _ in 0..3 {
        for power in &mut powers {
            *power = times(*power, *power);
        }
    }
    let mut units = [i16x16::splat(simd, LEADING); N];
    for coefficient in COEFFICIENTS {
        for (unit, power) in units.iter_mut().zip(powers) {
            *unit = times(*unit, power) + coefficient;
        }
    }
    for (unit, sum) in units.iter_mut().zip(sums) {
        // Flipping every bit negates, to within the last place.
        *unit ^= sum >> 15;
    }
    units
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn the_centred_sigmoid_is_within_its_bound_at_every_sum() {
        for level in [Level::new(), Level::baseline()] {
            for sum in i16::MIN..=i16::MAX {
                let stored = dispatch!(level, simd => centred_sigmoid([i16x16::splat(simd, sum)])[0][0]);
                let (x, y) = (f32::from(sum) / SUM_SCALE, f32::from(stored) / UNIT_SCALE + 0.5);
                assert!((y - 1.0 / (1.0 + (-x).exp())).abs() < 7e-4, "{x}: {y}");
            }
        }
    }
}
