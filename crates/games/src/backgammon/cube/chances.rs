//! A side's chances of each result, if the game is played to its end.

use serde::Serialize;
use tdlab_core::game::Side;

use crate::backgammon::rules::{Cube, Terms};

/// They are cumulative: a backgammon is also a gammon, and a gammon also a win.
#[derive(Clone, Copy, PartialEq, Debug, Default, Serialize)]
pub struct Chances {
    pub win: f32,
    pub gammon: f32,
    pub backgammon: f32,
    pub lose_gammon: f32,
    pub lose_backgammon: f32,
}

impl From<[f32; 5]> for Chances {
    fn from([win, gammon, backgammon, lose_gammon, lose_backgammon]: [f32; 5]) -> Self {
        Self {
            win,
            gammon,
            backgammon,
            lose_gammon,
            lose_backgammon,
        }
    }
}

impl Chances {
    pub fn of_result(points: i8) -> Self {
        let wins = |least: i8| f32::from(points >= least);
        let loses = |least: i8| f32::from(points <= -least);
        [wins(1), wins(2), wins(3), loses(2), loses(3)].into()
    }

    pub fn to_array(self) -> [f32; 5] {
        [
            self.win,
            self.gammon,
            self.backgammon,
            self.lose_gammon,
            self.lose_backgammon,
        ]
    }

    /// Turns White's chances into this side's.
    pub fn of(self, side: Side) -> Self {
        match side {
            Side::First => self,
            Side::Second => Self {
                win: 1.0 - self.win,
                gammon: self.lose_gammon,
                backgammon: self.lose_backgammon,
                lose_gammon: self.gammon,
                lose_backgammon: self.backgammon,
            },
        }
    }

    /// The expected points without the cube.
    pub fn points(self) -> f32 {
        2.0 * self.win - 1.0 + (self.gammon + self.backgammon)
            - (self.lose_gammon + self.lose_backgammon)
    }

    /// What a win is worth to the side whose chances these are, on average over single games,
    /// gammons and backgammons.
    pub(super) fn worth_of_winning(self, side: Side, terms: Terms, cube: Cube) -> f32 {
        let worth = |points: i32| terms.worth(side, points * cube.value());
        if !terms.counts_gammons(cube) {
            return worth(1);
        }
        let share = |chance: f32| (chance / self.win.max(1e-6)).min(1.0);
        worth(1)
            + share(self.gammon) * (worth(2) - worth(1))
            + share(self.backgammon) * (worth(3) - worth(2))
    }
}
