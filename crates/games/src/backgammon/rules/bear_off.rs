//! A one-sided bear-off table: for every way to have up to 15 checkers at home, how many rolls they
//! take.
//!
//! Each side is taken to play for the fewest rolls on average, whatever the other has. The 54,264
//! entries are worked out on first use.

use std::sync::LazyLock;

use super::position::{CHECKERS, HOME_POINTS, Phase};
use super::{Dice, OFF, Position};

const POINTS: usize = HOME_POINTS as usize;
/// Fifteen checkers on the 6 point, with 21 at every roll, take 30.
const MOST_ROLLS: usize = 32;

/// The checkers on the points from 1 to 6.
type Home = [u8; POINTS];
/// The chance of needing exactly each number of rolls.
type Rolls = [f32; MOST_ROLLS];

static TABLE: LazyLock<Vec<Rolls>> = LazyLock::new(compute);

/// `PASCAL[n][k]` is the number of ways to choose `k` of `n`.
const PASCAL: [[usize; POINTS + 1]; CHECKERS as usize + POINTS] = {
    let mut triangle = [[1, 0, 0, 0, 0, 0, 0]; CHECKERS as usize + POINTS];
    let mut cell = POINTS;
    while cell < POINTS * triangle.len() {
        let (n, k) = (cell / POINTS, cell % POINTS + 1);
        triangle[n][k] = triangle[n - 1][k - 1] + triangle[n - 1][k];
        cell += 1;
    }
    triangle
};

/// A home's place in the table, by the combinatorial number system. Every step leads to a lower
/// number.
fn number(home: &Home) -> usize {
    let mut further = 0;
    let term = |(passed, &checkers): (usize, &u8)| {
        further += usize::from(checkers);
        PASCAL[further + passed][passed + 1]
    };
    home.iter().rev().enumerate().map(term).sum()
}

fn all_homes() -> Vec<Home> {
    let mut homes = vec![Home::default()];
    for point in 0..POINTS {
        let filled = |home: Home| {
            (0..=CHECKERS - home.iter().sum::<u8>()).map(move |checkers| {
                let mut home = home;
                home[point] = checkers;
                home
            })
        };
        homes = homes.into_iter().flat_map(filled).collect();
    }
    homes.sort_by_cached_key(number);
    homes
}

/// The homes that one die can lead to.
fn steps(home: Home, die: usize) -> impl Iterator<Item = Home> {
    let last = home.iter().rposition(|&checkers| checkers > 0);
    let highest = last.map_or(0, |at| at + 1);
    (die.min(highest).max(1)..=highest)
        .filter(move |point| home[point - 1] > 0)
        .map(move |point| {
            let mut next = home;
            next[point - 1] -= 1;
            if point > die {
                next[point - die - 1] += 1;
            }
            next
        })
}

fn compute() -> Vec<Rolls> {
    let mut finished = Rolls::default();
    finished[0] = 1.0;
    let (mut table, mut means) = (vec![finished], vec![0.0f32]);
    // `best[home][die][n]` is where `n + 1` steps of one die lead when they are played best.
    let mut best = vec![[[0u16; 4]; POINTS]];
    for home in all_homes().into_iter().skip(1) {
        let next: [Vec<usize>; POINTS] =
            std::array::from_fn(|die| steps(home, die + 1).map(|home| number(&home)).collect());
        // One step of `die`, and then whatever `rest` makes of it.
        let least = |die: usize, rest: &dyn Fn(usize) -> u16| {
            let ends = next[die].iter().map(|&home| rest(home));
            ends.min_by(|&a, &b| means[usize::from(a)].total_cmp(&means[usize::from(b)]))
                .expect("a die always plays")
        };
        let mut alike = [[0; 4]; POINTS];
        for (die, [first, later @ ..]) in alike.iter_mut().enumerate() {
            *first = least(die, &|home| home as u16);
            for (n, end) in later.iter_mut().enumerate() {
                *end = least(die, &|home| best[home][die][n]);
            }
        }
        let (mut rolls, mut mean) = (Rolls::default(), 1.0);
        for dice in Dice::ALL {
            let (high, low) = (usize::from(dice.high() - 1), usize::from(dice.low() - 1));
            let high_first = usize::from(least(high, &|home| best[home][low][0]));
            let low_first = usize::from(least(low, &|home| best[home][high][0]));
            let end = if dice.is_double() {
                usize::from(alike[high][3])
            } else if means[high_first] <= means[low_first] {
                high_first
            } else {
                low_first
            };
            let chance = dice.ways() as f32 / 36.0;
            mean += chance * means[end];
            for (ours, theirs) in rolls[1..].iter_mut().zip(&table[end]) {
                *ours += chance * theirs;
            }
        }
        table.push(rolls);
        means.push(mean);
        best.push(alike);
    }
    table
}

/// The chance that the side on roll is off first, if all checkers are home and no gammon is left to
/// play for.
pub(super) fn roller_wins(position: &Position) -> Option<f32> {
    let sides = [position.own(), position.opposing()];
    // A full home bears off a checker within two rolls, in which the other side takes at most
    // eight.
    let is_safe = |side: usize| sides[side][OFF] > 0 || sides[1 - side][OFF] < CHECKERS - 8;
    let is_covered = |side: usize| sides[side].rearmost() <= HOME_POINTS && is_safe(side);
    if !(is_covered(0) && is_covered(1)) || matches!(position.phase, Phase::Over(_)) {
        return None;
    }
    let [own, opposing] =
        sides.map(|side| &TABLE[number(&std::array::from_fn(|at| side[at as u8 + 1]))]);
    // The roller wins a tie, since it rolls first.
    let (mut wins, mut no_sooner) = (0.0, 0.0);
    for (ours, theirs) in own.iter().zip(opposing).rev() {
        no_sooner += theirs;
        wins += ours * no_sooner;
    }
    Some(wins.min(1.0))
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use tdlab_core::game::{Game, Side};

    use super::*;
    use crate::backgammon::rules::{Backgammon, Move};

    fn mean_rolls(home: Home) -> f32 {
        let chances = (0..).zip(TABLE[number(&home)]);
        chances.map(|(rolls, chance)| rolls as f32 * chance).sum()
    }

    /// The fewest rolls on average, by trying every play that the rules list.
    fn by_the_rules(home: Home, known: &mut HashMap<Home, f32>) -> f32 {
        if let Some(&mean) = known.get(&home) {
            return mean;
        }
        let (mut position, mut plays, mut mean) = (Position::start(), Vec::new(), 1.0);
        position.sides = Default::default();
        for (point, checkers) in (1..).zip(home) {
            position.sides[0][point] = checkers;
        }
        position.sides[1][1] = 1;
        for dice in Dice::ALL {
            let rolled = Backgammon.after(&position, Move::Roll(Side::First, dice));
            Backgammon.moves(&rolled, &mut plays);
            let mut least = f32::MAX;
            for &play in &plays {
                let end = Backgammon.after(&rolled, play).sides[0];
                least = least.min(by_the_rules(
                    std::array::from_fn(|at| end[at as u8 + 1]),
                    known,
                ));
            }
            mean += dice.ways() as f32 / 36.0 * least;
        }
        known.insert(home, mean);
        mean
    }

    #[test]
    fn the_table_agrees_with_the_move_generator() {
        let mut known = HashMap::from([(Home::default(), 0.0)]);
        by_the_rules([0, 1, 1, 2, 2, 3], &mut known);
        assert!(known.len() > 2000);
        for (home, mean) in known {
            assert!((mean_rolls(home) - mean).abs() < 1e-4, "{home:?}");
        }
    }

    #[test]
    fn known_figures_come_out() {
        assert_eq!(TABLE.len(), 54_264);
        // GNU Backgammon's one-sided database gives 12.266 rolls for fifteen checkers on the 6
        // point.
        assert!((mean_rolls([0, 0, 0, 0, 0, 15]) - 12.266).abs() < 1e-3);
        // Two checkers on the 5 and 2 points come off in 19 rolls of 36.
        let wins = roller_wins(&Position::from_id("AQAAiAAAAAAAAA").unwrap());
        assert!((wins.unwrap() - 19.0 / 36.0).abs() < 1e-6);
        assert_eq!(roller_wins(&Position::start()), None);
    }
}
