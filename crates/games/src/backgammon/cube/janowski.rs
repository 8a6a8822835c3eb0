//! Rick Janowski's model of the doubling cube. A position's worth is a blend of two: that with a
//! dead cube, which is never turned, and that with a live one, which is always turned at just the
//! right moment.

use tdlab_core::game::Side;

use super::Chances;
use crate::backgammon::rules::{Cube, Position, Terms};

/// With this many doublings left, a limit to the cube moves a take point by less than 0.001.
const FAR_FROM_LIMIT: u8 = 4;

/// The live cube's share of the blend. With contact, `benches/cube_efficiency.rs` fits it to the
/// champion. In a race it is GNU Backgammon's: a long one has time for a well-timed double.
pub fn cube_life(position: &Position) -> f32 {
    if !position.is_race() {
        return 0.72;
    }
    (0.55 + 0.00125 * position.pips(position.on_roll) as f32).clamp(0.6, 0.7)
}

/// A corner of the line that gives a side's worth for each chance of winning.
#[derive(Clone, Copy)]
struct Corner {
    win: f32,
    worth: f32,
}

impl Corner {
    fn for_opponent(self) -> Self {
        let (win, worth) = (1.0 - self.win, -self.worth);
        Self { win, worth }
    }
}

fn between(left: Corner, right: Corner, win: f32) -> f32 {
    left.worth + (right.worth - left.worth) * (win - left.win) / (right.win - left.win).max(1e-6)
}

/// As the game drifts, the shares of gammons among each side's wins are taken to stay as they are.
pub struct Model {
    pub terms: Terms,
    /// White's.
    pub chances: Chances,
}

impl Model {
    pub fn with_dead_cube(&self, side: Side, cube: Cube) -> f32 {
        let win = self.chances.of(side).win;
        between(self.hopeless(side, cube), self.certain(side, cube), win)
    }

    /// A side's worth, if nobody doubles at once.
    pub fn worth(&self, side: Side, cube: Cube, life: f32) -> f32 {
        life * self.with_live_cube(side, cube) + (1.0 - life) * self.with_dead_cube(side, cube)
    }

    /// The worth is linear between the chances at which the game ends.
    fn with_live_cube(&self, side: Side, cube: Cube) -> f32 {
        let win = self.chances.of(side).win;
        let (low, high) = (self.lowest(side, cube), self.highest(side, cube));
        if win < low.win {
            between(self.hopeless(side, cube), low, win)
        } else if win <= high.win {
            between(low, high, win)
        } else {
            between(high, self.certain(side, cube), win)
        }
    }

    fn certain(&self, side: Side, cube: Cube) -> Corner {
        let chances = self.chances.of(side);
        let worth = chances.worth_of_winning(side, self.terms, cube);
        Corner { win: 1.0, worth }
    }

    fn hopeless(&self, side: Side, cube: Cube) -> Corner {
        self.certain(side.opponent(), cube).for_opponent()
    }

    /// Where the game ends in a side's favour: it doubles its opponent out or, if it cannot, wins
    /// on the board.
    fn highest(&self, side: Side, cube: Cube) -> Corner {
        if !self.terms.is_cube_live_for(side, cube) {
            return self.certain(side, cube);
        }
        let win = self.cash_point(side, cube);
        let worth = self.terms.worth(side, cube.value());
        Corner { win, worth }
    }

    fn lowest(&self, side: Side, cube: Cube) -> Corner {
        self.highest(side.opponent(), cube).for_opponent()
    }

    /// The chance of winning at which a side's double is as well passed as taken.
    fn cash_point(&self, side: Side, cube: Cube) -> f32 {
        let taken = cube.taken_by(side.opponent());
        if !self.terms.is_judged_by_score() && self.terms.doublings_left(taken) >= FAR_FROM_LIMIT {
            // For money every redouble is like the last, which gives Janowski's formula.
            let [won, lost] = [side, side.opponent()]
                .map(|winner| self.certain(winner, taken).worth / taken.value() as f32);
            return (lost + 1.0) / (won + lost + 0.5);
        }
        // The redoubles stop where the cube covers the points that are needed, or reaches its
        // limit.
        let (low, high) = (self.lowest(side, taken), self.certain(side, taken));
        let share = (self.terms.worth(side, cube.value()) - low.worth) / (high.worth - low.worth);
        (low.win + share * (1.0 - low.win)).clamp(0.0, 1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn without_gammons(terms: &str, win: f32) -> Model {
        let (terms, chances) = (terms.parse().unwrap(), [win, 0.0, 0.0, 0.0, 0.0].into());
        Model { terms, chances }
    }

    #[test]
    fn the_take_point_for_money_follows_janowskis_formula() {
        // Without gammons the taker needs (L − 0.5) / (W + L + 0.5·x) = 0.5 / 2.34 of the games.
        let taken = Cube::default().taken_by(Side::Second);
        let worth = without_gammons("money", 1.0 - 0.5 / 2.34).worth(Side::First, taken, 0.68);
        assert!((worth - 1.0).abs() < 1e-5, "{worth}");
    }

    #[test]
    fn a_taker_who_may_not_redouble_needs_a_quarter_of_the_games() {
        let mut model = without_gammons("money", 0.5);
        model.terms.cube_limit = Some(1);
        assert!((model.cash_point(Side::First, Cube::default()) - 0.75).abs() < 1e-6);
    }

    #[test]
    fn the_take_points_of_a_match_follow_from_the_table() {
        let take_point =
            |terms| 1.0 - without_gammons(terms, 0.5).cash_point(Side::First, Cube::default());
        // At 2-away each the taker plays for the match, or passes to 32.3%.
        assert!((take_point("match to 5, 3-3") - 0.32264).abs() < 1e-4);
        // At 4-away against 2-away the taker redoubles at once, and so plays for the match too, or
        // passes to 18.6%.
        assert!((take_point("match to 5, 3-1") - 0.18564).abs() < 1e-4);
    }

    #[test]
    fn one_sides_gain_is_the_others_loss() {
        let cubes = [Cube::default(), Cube::default().taken_by(Side::First)];
        let for_money = ["money", "money, Jacoby rule"];
        for terms in [for_money, ["match to 7, 2-5", "match to 7, 6-3"]].concat() {
            for win in (0..=10).map(|tenths| tenths as f32 / 10.0) {
                let mut model = without_gammons(terms, win);
                model.chances = [win, 0.3 * win, 0.02 * win, 0.2 * (1.0 - win), 0.0].into();
                for cube in cubes {
                    let [white, black] = Side::BOTH.map(|side| model.worth(side, cube, 0.68));
                    assert!((white + black).abs() < 1e-4, "{terms} at {win}");
                }
            }
        }
    }
}
