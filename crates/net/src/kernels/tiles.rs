//! Tiles: a few blocks of a row, held in registers while other rows stream past.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::blocks::{Block, LANES};

/// Whether a block fits one register, as with AVX-512. There are then registers for 32 blocks, and
/// otherwise for 8.
#[inline(always)]
pub fn has_wide_registers<S: Simd>() -> bool {
    S::f32s::LEN >= LANES
}

/// The size of the next tile, when this many blocks of a row are left. A kernel that sums *across*
/// a row must use this one, so that its rounding is the same on every processor.
#[inline(always)]
pub fn narrow_tile_size(left: usize) -> usize {
    match left {
        1 => 1,
        2 | 3 => 2,
        _ if left.is_multiple_of(5) => 5,
        _ => 4,
    }
}

/// The same, but larger if this processor has the registers.
#[inline(always)]
pub fn tile_size<S: Simd>(left: usize) -> usize {
    if left.is_multiple_of(8) && has_wide_registers::<S>() {
        8
    } else {
        narrow_tile_size(left)
    }
}

/// Covers a row with tiles, whose sizes `$next` picks from `$sizes`. `$body` sees the tile's first
/// block as `$at`, and its size as the constant `$size`.
macro_rules! for_each_tile {
    ($width:expr, |$at:ident, $size:ident| $body:expr) => {
        for_each_tile!($width, tile_size::<S>, [1, 2, 4, 5, 8], |$at, $size| $body)
    };
    ($width:expr, $next:expr, [$($sizes:literal),+], |$at:ident, $size:ident| $body:expr) => {
        let mut $at = 0;
        while $at < $width {
            $at += match $next($width - $at) {
                $($sizes => {
                    const $size: usize = $sizes;
                    $body;
                    $size
                })+
                _ => unreachable!("every size is listed"),
            };
        }
    };
}

pub(crate) use for_each_tile;

#[inline(always)]
pub fn load_tile<S: Simd, const N: usize>(simd: S, blocks: &[Block]) -> [f32x16<S>; N] {
    let mut tile = [f32x16::splat(simd, 0.0); N];
    for (vector, block) in tile.iter_mut().zip(&blocks[..N]) {
        *vector = block.load(simd);
    }
    tile
}

#[inline(always)]
pub fn add_to_tile<S: Simd, const N: usize>(
    simd: S,
    tile: &mut [f32x16<S>; N],
    factor: f32,
    blocks: &[Block],
) {
    for (sum, block) in tile.iter_mut().zip(&blocks[..N]) {
        *sum = block.load(simd).mul_add(factor, *sum);
    }
}

#[inline(always)]
pub fn store_tile<S: Simd, const N: usize>(tile: [f32x16<S>; N], blocks: &mut [Block]) {
    for (block, &vector) in blocks[..N].iter_mut().zip(&tile) {
        block.store(vector);
    }
}
