//! The checkers, held in registers. Points are numbered as in `tdlab_games::backgammon`, and a set
//! of points is a bit mask.

use cubecl::prelude::*;

pub const OFF: u32 = 0;
pub const BAR: u32 = 25;
/// The set of the points from 1 to 24.
pub const POINTS: u32 = (1 << BAR) - 2;
const CHECKERS: u32 = 15;

/// One side's checkers. Bit `p` of word `k` is the `k`th binary digit of the number on point `p`.
pub type Checkers = Vector<u32, Const<4>>;

#[cube]
pub fn count_on(checkers: Checkers, point: u32) -> u32 {
    let digits = (checkers >> Checkers::new(point)) & Checkers::new(1u32);
    digits[0] + 2 * digits[1] + 4 * digits[2] + 8 * digits[3]
}

/// The set of the points, the bar and the tray with at least `count` checkers, for a count from 1
/// to 4.
#[cube]
pub fn with_at_least(checkers: Checkers, #[comptime] count: u32) -> u32 {
    let four = checkers[2] | checkers[3];
    match count {
        1 => four | checkers[1] | checkers[0],
        2 => four | checkers[1],
        3 => four | (checkers[1] & checkers[0]),
        _ => four,
    }
}

/// The points and the bar that have a checker.
#[cube]
pub fn occupied(checkers: Checkers) -> u32 {
    with_at_least(checkers, 1u32) & (POINTS | 1 << BAR)
}

/// The highest member of a set, or `OFF` if it has none.
#[cube]
pub fn rearmost(points: u32) -> u32 {
    31 - u32::leading_zeros(points | 1)
}

/// The same points as the other side numbers them.
#[cube]
pub fn mirrored(points: u32) -> u32 {
    u32::reverse_bits(points) >> (31 - BAR)
}

#[cube]
fn with_count(checkers: Checkers, point: u32, count: u32) -> Checkers {
    let mut changed = checkers;
    #[unroll]
    for digit in 0..4u32 {
        let word = checkers[digit as usize];
        changed[digit as usize] = word ^ ((((word >> point) ^ (count >> digit)) & 1) << point);
    }
    changed
}

#[cube]
pub fn moved(checkers: Checkers, from: u32, to: u32) -> Checkers {
    let lifted = with_count(checkers, from, count_on(checkers, from) - 1);
    with_count(lifted, to, count_on(lifted, to) + 1)
}

// A step is a byte: five bits for its source, and three for its die. A play has its first step
// lowest, and 0 passes.

#[cube]
pub fn step_of(play: u32, number: u32) -> u32 {
    (play >> (8 * number)) & 255
}

#[cube]
pub fn new_step(from: u32, die: u32) -> u32 {
    from | die << 5
}

#[cube]
pub fn source(step: u32) -> u32 {
    step & 31
}

#[cube]
pub fn landing(step: u32) -> u32 {
    source(step) - u32::min(source(step), step >> 5)
}

/// Both sides, as the mover sees them.
#[derive(CubeType, CubeTypeMut, Clone, Copy)]
pub struct Board {
    pub own: Checkers,
    pub opposing: Checkers,
}

#[cube]
impl Board {
    pub fn start() -> Board {
        let empty = Checkers::new(0u32);
        let checkers = with_count(
            with_count(with_count(with_count(empty, 24, 2), 13, 5), 8, 3),
            6,
            5,
        );
        Board {
            own: checkers,
            opposing: checkers,
        }
    }

    pub fn load(words: &SliceMut<u32>, at: u32) -> Board {
        let mut own = Checkers::new(0u32);
        let mut opposing = Checkers::new(0u32);
        #[unroll]
        for digit in 0..4usize {
            own[digit] = words[at as usize + digit];
            opposing[digit] = words[at as usize + 4 + digit];
        }
        Board { own, opposing }
    }

    pub fn save(&self, words: &mut SliceMut<u32>, at: u32) {
        #[unroll]
        for digit in 0..4usize {
            words[at as usize + digit] = self.own[digit];
            words[at as usize + 4 + digit] = self.opposing[digit];
        }
    }

    /// The mover's points that the opponent has not made.
    pub fn open(&self) -> u32 {
        POINTS ^ (POINTS & mirrored(with_at_least(self.opposing, 2u32)))
    }

    pub fn is_hit_on(&self, point: u32) -> bool {
        point != OFF && count_on(self.opposing, BAR - point) == 1
    }

    pub fn take_step(&mut self, step: u32) {
        self.own = moved(self.own, source(step), landing(step));
        if self.is_hit_on(landing(step)) {
            self.opposing = moved(self.opposing, BAR - landing(step), BAR);
        }
    }

    /// The board after a play, still as its mover sees it.
    pub fn after(&self, play: u32) -> Board {
        let mut board = Board {
            own: self.own,
            opposing: self.opposing,
        };
        let mut rest = play;
        while rest != 0 {
            board.take_step(rest & 255);
            rest >>= 8;
        }
        board
    }

    pub fn is_race(&self) -> bool {
        rearmost(occupied(self.own)) + rearmost(occupied(self.opposing)) < BAR
    }

    /// The points that the mover has won, or 0 if the game goes on.
    pub fn points_won(&self) -> u32 {
        let is_gammon = count_on(self.opposing, OFF) == 0;
        let is_backgammon = is_gammon && rearmost(occupied(self.opposing)) > 18;
        let points = 1 + u32::cast_from(is_gammon) + u32::cast_from(is_backgammon);
        select(count_on(self.own, OFF) == CHECKERS, points, 0u32)
    }
}
