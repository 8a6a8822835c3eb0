//! Products of matrices.
//!
//! Most ReLUs are at zero, so a product goes by a list of the *live* units, those that are not.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x16, u32x16};

use super::blocks::{Block, LANES, Rows, each_block, floats};
use super::dispatch::dispatch;
use super::tiles::{for_each_tile, has_wide_registers, load_tile, store_tile};

/// How many sums share each load of the matrix: enough for the second-level cache to keep up with
/// the arithmetic.
pub const GROUP: usize = 6;

/// The size of the next tile for this many sums, which must all fit in the registers, when `left`
/// blocks of a row are left.
#[inline(always)]
fn group_tile_size<S: Simd, const SUMS: usize>(left: usize) -> usize {
    let registers = if has_wide_registers::<S>() { 24 } else { 6 };
    let most = registers / SUMS;
    match left {
        8.. if most >= 8 && left != 12 => 8,
        6.. if most >= 6 => 6,
        4.. if most >= 4 && left != 6 => 4,
        3.. if most >= 3 => 3,
        2.. if most >= 2 => 2,
        _ => 1,
    }
}

/// Lists the units that are not zero in some of the rows. `list` needs a place for every unit.
#[inline(always)]
pub fn live_units<'a, S: Simd, const ROWS: usize>(
    simd: S,
    rows: [&[Block]; ROWS],
    list: &'a mut [u32],
) -> &'a [u32] {
    let mut units = u32x16::from_fn(simd, |lane| lane as u32);
    let mut count = 0;
    for at in 0..rows[0].len() {
        let mut bits = u32x16::splat(simd, 0);
        for row in rows {
            bits |= row[at].load(simd).to_bits();
        }
        // The shift drops the sign of a zero.
        let is_live = (bits << 1).simd_ne(0);
        units
            .compress(is_live)
            .store_slice(&mut list[count..count + LANES]);
        count += is_live.to_bitmask().count_ones() as usize;
        units += LANES as u32;
    }
    &list[..count]
}

/// One tile of `start + Σ factor · row` for each of several sums. A term is a row's number, and its
/// factor in each sum.
#[inline(always)]
fn tile_products<S: Simd, const SUMS: usize, const N: usize>(
    simd: S,
    terms: impl Iterator<Item = (u32, [f32; SUMS])>,
    rows: Rows<'_>,
    mut sums: [[f32x16<S>; N]; SUMS],
) -> [[f32x16<S>; N]; SUMS] {
    for (row, factors) in terms {
        for (at, block) in rows.tile::<N>(row).iter().enumerate() {
            let block = block.load(simd);
            for (sums, factor) in sums.iter_mut().zip(factors) {
                sums[at] = block.mul_add(factor, sums[at]);
            }
        }
    }
    sums
}

/// The number at one place in each of several lists.
#[inline(always)]
fn column<const LISTS: usize>(lists: [&[f32]; LISTS], place: usize) -> [f32; LISTS] {
    let mut numbers = [0.0; LISTS];
    for (number, list) in numbers.iter_mut().zip(lists) {
        *number = list[place];
    }
    numbers
}

/// `out += left · right`, for `SIZE` rows of `left` and `out`.
#[inline(always)]
fn add_group_product<S: Simd, const SIZE: usize>(
    simd: S,
    out: &mut [Block],
    left: Rows<'_>,
    right: Rows<'_>,
    list: &mut [u32],
) {
    let (mut rows, mut lists) = ([&left.blocks[..0]; SIZE], [&[0.0][..]; SIZE]);
    for member in 0..SIZE {
        rows[member] = left.row(member);
        lists[member] = floats(rows[member]);
    }
    let (live, width) = (live_units(simd, rows, list), right.stride);
    for_each_tile!(
        width,
        group_tile_size::<S, SIZE>,
        [1, 2, 3, 4, 6, 8],
        |at, N| {
            let mut sums = [[f32x16::splat(simd, 0.0); N]; SIZE];
            for (member, sums) in sums.iter_mut().enumerate() {
                *sums = load_tile(simd, &out[member * width + at..]);
            }
            let terms = live.iter().map(
                #[inline(always)]
                |&unit| (unit, column(lists, unit as usize)),
            );
            let sums = tile_products(simd, terms, right.from(at), sums);
            for (member, &sums) in sums.iter().enumerate() {
                store_tile(sums, &mut out[member * width + at..]);
            }
        }
    );
}

/// `out += left · right`, where `left` has `count` rows. `list` is working memory.
#[inline(never)]
pub fn add_product(
    level: Level,
    out: &mut [Block],
    left: Rows<'_>,
    right: Rows<'_>,
    count: usize,
    list: &mut Vec<u32>,
) {
    make_room(list, left.stride);
    dispatch!(level, simd => {
        let mut done = 0;
        while done < count {
            // Five go as three and two, and seven as four and three, since a row that goes alone
            // shares no loads.
            let size = match count - done {
                5 => 3,
                7 => 4,
                remaining => remaining.min(GROUP),
            };
            let (out, left) = (&mut out[done * right.stride..], left.from(done * left.stride));
            match size {
                1 => add_group_product::<_, 1>(simd, out, left, right, list),
                2 => add_group_product::<_, 2>(simd, out, left, right, list),
                3 => add_group_product::<_, 3>(simd, out, left, right, list),
                4 => add_group_product::<_, 4>(simd, out, left, right, list),
                _ => add_group_product::<_, GROUP>(simd, out, left, right, list),
            }
            done += size;
        }
    });
}

/// Gives `list` a place for every unit of a row of `width` blocks.
#[inline]
pub fn make_room(list: &mut Vec<u32>, width: usize) {
    if list.len() < width * LANES {
        list.resize(width * LANES, 0);
    }
}

/// `out += factor · leftᵀ · right`, where those two have `count` rows. Each row of `out` is written
/// once, where going row by row through the others would write it `count` times.
#[inline(never)]
pub fn add_transposed_product(
    level: Level,
    out: &mut [Block],
    factor: f32,
    [left, right]: [Rows<'_>; 2],
    count: usize,
    list: &mut Vec<u32>,
) {
    make_room(list, left.stride);
    dispatch!(level, simd => {
        let live = live_anywhere(simd, left, count, list);
        transposed_tiles(simd, out, factor, [left, right], live, count);
    });
}

#[inline(always)]
fn transposed_tiles<S: Simd>(
    simd: S,
    out: &mut [Block],
    factor: f32,
    [left, right]: [Rows<'_>; 2],
    live: &[u32],
    count: usize,
) {
    let (step, width) = (left.stride * LANES, right.stride);
    for_each_tile!(width, group_tile_size::<S, GROUP>, [1, 2, 3, 4], |at, N| {
        for group in live.chunks(GROUP) {
            let mut lists = [&[0.0][..]; GROUP];
            // In a loop of their own, the lists are seen to be of one length, and share a bounds
            // check. A short group repeats its last.
            for (member, list) in lists.iter_mut().enumerate() {
                let unit = group[member.min(group.len() - 1)] as usize;
                *list = &floats(left.blocks)[unit..][..(count - 1) * step + 1];
            }
            let terms = (0..count).map(
                #[inline(always)]
                |term| (term as u32, column(lists, term * step)),
            );
            let zeros = [[f32x16::splat(simd, 0.0); N]; GROUP];
            let sums = tile_products(simd, terms, right.from(at), zeros);
            for (member, sums) in sums.iter().enumerate() {
                let Some(&unit) = group.get(member) else {
                    break;
                };
                let row = &mut out[unit as usize * width + at..][..N];
                for (block, sum) in row.iter_mut().zip(sums) {
                    block.store(sum.mul_add(factor, block.load(simd)));
                }
            }
        }
    });
}

/// Lists the units that are not zero in some of the first `count` rows.
#[inline(always)]
fn live_anywhere<'a, S: Simd>(
    simd: S,
    rows: Rows<'_>,
    count: usize,
    list: &'a mut [u32],
) -> &'a [u32] {
    let mut any = vec![Block::default(); rows.stride];
    for row in 0..count {
        let row = rows.row(row);
        each_block!(simd, any, row => f32x16::from_bits(any.to_bits() | row.to_bits()));
    }
    live_units(simd, [&any], list)
}
