//! The crowds that a play's steps leave and join. Inputs and scores change by what a checker is
//! worth in each.

use fearless_simd::prelude::*;
use fearless_simd::{u8x32, u64x4};

use crate::backgammon::rules::{Checkers, Move};

/// The most moves that [`crowds_of`] takes.
pub const MOVES_TOGETHER: usize = 32;

/// A place from `OFF` to `BAR`, and how many other checkers of the mover's are there. It indexes a
/// table of 256.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Crowd(u8);

impl Crowd {
    /// Larger crowds count as this one, since by then every further checker is worth the same.
    pub const MOST_OTHERS: u8 = 7;

    pub const fn new(point: u8, others: u8) -> Self {
        Self(point << 3 | others)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct StepCrowds {
    pub left: Crowd,
    pub joined: Crowd,
}

/// The crowds of each step of each move, as it is played on these checkers. Steps that a play lacks
/// get nonsense.
///
/// A vector holds four plays, with a byte for each point that they touch, in the order in which
/// they do. Earlier steps are allowed for by comparing those points, so no checker is moved and
/// nothing branches.
#[inline(always)]
pub fn crowds_of<S: Simd>(
    simd: S,
    own: &Checkers,
    moves: &[Move],
) -> [[StepCrowds; 4]; MOVES_TOGETHER] {
    /// For each of a play's bytes: −1 where a checker leaves, and +1 where one arrives.
    const CHANGES: u64 = u64::from_le_bytes([255, 1, 255, 1, 255, 1, 255, 1]);
    /// A checker that leaves is not one of the others.
    const ITSELF: u64 = u64::from_le_bytes([1, 0, 1, 0, 1, 0, 1, 0]);

    let checkers = own.to_vector(simd);
    let mut crowds = [[StepCrowds::default(); 4]; MOVES_TOGETHER];
    let fours = crowds.as_chunks_mut::<4>().0;
    for (first, four) in (0..moves.len()).step_by(4).zip(fours) {
        // A short four repeats its last move.
        let points_of = |member: usize| {
            let mv = moves[(first + member).min(moves.len() - 1)];
            mv.as_play().points()
        };
        let points = [points_of(0), points_of(1), points_of(2), points_of(3)];
        let points = u64x4::load_array(simd, points);
        let mut others = checkers.swizzle_dyn(bytes(points)) - bytes(u64x4::splat(simd, ITSELF));
        for shift in (8..64).step_by(8) {
            let is_same_point = bytes(points).simd_eq(bytes(points << shift));
            let earlier_changes = bytes(u64x4::splat(simd, CHANGES << shift));
            others += is_same_point.select(earlier_changes, u8x32::splat(simd, 0));
        }
        (bytes(points << 3) | others.min(Crowd::MOST_OTHERS))
            .store_slice(bytemuck::cast_slice_mut(four));
    }
    crowds
}

#[inline(always)]
fn bytes<S: Simd>(plays: u64x4<S>) -> u8x32<S> {
    plays.bitcast()
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;
    use crate::backgammon::samples::{plays, random_decisions};

    #[test]
    fn the_crowds_are_those_met_by_moving_the_checkers() {
        let (mut most_others, mut most_plays) = (0, 0);
        for position in random_decisions(40) {
            let plays = plays(&position);
            most_plays = most_plays.max(plays.len());
            let at_both_levels = |moves| [(moves, Level::new()), (moves, Level::baseline())];
            for (moves, level) in plays.chunks(MOVES_TOGETHER).flat_map(at_both_levels) {
                let crowds = dispatch!(level, simd => crowds_of(simd, position.own(), moves));
                for (mv, crowds) in moves.iter().zip(crowds) {
                    let mut own = *position.own();
                    for (step, crowds) in mv.as_play().steps().zip(crowds) {
                        own[step.from] -= 1;
                        for (point, crowd) in [(step.from, crowds.left), (step.to, crowds.joined)] {
                            let others = own[point].min(Crowd::MOST_OTHERS);
                            assert_eq!(crowd.index(), Crowd::new(point, others).index());
                            most_others = most_others.max(own[point]);
                        }
                        own[step.to] += 1;
                    }
                }
            }
        }
        assert!(most_others == 14 && most_plays > 2 * MOVES_TOGETHER);
    }
}
