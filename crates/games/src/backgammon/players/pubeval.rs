//! pubeval, Gerald Tesauro's public benchmark player: a linear score with one set of weights for
//! contact and another for races.

use std::sync::LazyLock;

use fearless_simd::{Level, dispatch};
use tdlab_core::game::{Game, Leaders};

use crate::backgammon::inputs::crowds::{Crowd, MOVES_TOGETHER, crowds_of};
use crate::backgammon::rules::{BAR, Backgammon, CHECKERS, Move, OFF, Position, mirror, points_in};

const INPUTS: usize = 122;
const OPPOSING_BAR_INPUT: usize = 120;
const OWN_OFF_INPUT: usize = 121;
/// Bearing off the last checker outranks every score that the weights can give.
const FINISHED: f32 = 1000.0;
/// Far more than the rounding error of a score.
const NEAR_TIE: f32 = 1e-3;

pub struct Weights {
    /// For each own point, the score of that many own checkers on it.
    stacks: [[f32; 16]; BAR as usize],
    /// For each own point, the score of an opposing blot on it.
    blots: [f32; BAR as usize],
    opposing_bar: f32,
    own_off: f32,
    /// For each [`Crowd`], what a checker adds by joining it.
    joining: [f32; 256],
    /// For each own point, what a hit on it adds.
    hitting: [f32; 32],
}

pub static CONTACT: LazyLock<Weights> = LazyLock::new(|| Weights::from_column(1));
pub static RACE: LazyLock<Weights> = LazyLock::new(|| Weights::from_column(2));

impl Weights {
    fn from_column(column: usize) -> Self {
        let rows = include_str!("../data/pubeval.tsv").lines().skip(1);
        let weight = |row: &str| row.split('\t').nth(column)?.parse().ok();
        let weights: Vec<f32> = rows.filter_map(weight).collect();
        assert_eq!(weights.len(), INPUTS, "the built-in table is whole");
        let (mut stacks, mut blots) = ([[0.0; 16]; BAR as usize], [0.0; BAR as usize]);
        for (point, &[blot, one, made, three, spare]) in (1..=24).rev().zip(weights.as_chunks().0) {
            blots[point] = blot;
            stacks[point] = std::array::from_fn(|count| match count {
                0 => 0.0,
                1 => one,
                2 => made,
                3 => made + three,
                _ => made + spare * (count as f32 - 3.0) / 2.0,
            });
        }
        let (opposing_bar, own_off) = (weights[OPPOSING_BAR_INPUT], weights[OWN_OFF_INPUT]);
        let (mut joining, mut hitting) = ([0.0; 256], [0.0; 32]);
        for (others, count) in (0..=Crowd::MOST_OTHERS).zip(0..) {
            joining[Crowd::new(OFF, others).index()] = own_off / f32::from(CHECKERS);
            for (point, stack) in (0..).zip(&stacks).skip(1) {
                joining[Crowd::new(point, others).index()] = stack[count + 1] - stack[count];
            }
        }
        for point in 1..usize::from(BAR) {
            hitting[point] = opposing_bar / 2.0 - blots[point];
        }
        Self {
            stacks,
            blots,
            opposing_bar,
            own_off,
            joining,
            hitting,
        }
    }

    /// The position before the play picks the weights, so that all its plays are scored on one
    /// scale.
    fn before(position: &Position) -> &'static Self {
        if position.is_race() { &RACE } else { &CONTACT }
    }

    /// Shows `visit` each move's place, and what it adds to the score unless it ends the game.
    #[inline(always)]
    fn for_each_gain(
        &self,
        position: &Position,
        moves: &[Move],
        mut visit: impl FnMut(usize, f32),
    ) {
        for (chunk, moves) in moves.chunks(MOVES_TOGETHER).enumerate() {
            let crowds = dispatch!(Level::new(), simd => crowds_of(simd, position.own(), moves));
            for (at, (mv, crowds)) in moves.iter().zip(&crowds).enumerate() {
                let mut gain = 0.0;
                for (crowds, step) in crowds.iter().zip(mv.as_play().steps()) {
                    gain += self.joining[crowds.joined.index()] - self.joining[crowds.left.index()]
                        + f32::from(step.hits) * self.hitting[usize::from(step.to)];
                }
                visit(chunk * MOVES_TOGETHER + at, gain);
            }
        }
    }

    /// The score for the side that has just moved.
    pub fn score(&self, after: &Position) -> f32 {
        let (own, opposing) = (after.opposing(), after.own());
        if own[OFF] == CHECKERS {
            return FINISHED;
        }
        let stacks =
            (1..BAR).map(|point| self.stacks[usize::from(point)][usize::from(own[point] & 15)]);
        let blots = points_in(opposing.with_at_least(1) & !opposing.with_at_least(2) & !(1 << BAR));
        let blots = blots.map(|point| self.blots[usize::from(mirror(point))]);
        stacks.sum::<f32>()
            + blots.sum::<f32>()
            + self.opposing_bar * f32::from(opposing[BAR]) / 2.0
            + self.own_off * f32::from(own[OFF]) / f32::from(CHECKERS)
    }
}

/// For a GPU: the contact terms and then the race terms, in a row for each point from `OFF` to
/// `BAR`. A row has the term for each number of own checkers, but for an opposing blot in place of
/// none. The bar's is for opposing checkers.
pub fn terms() -> Vec<[f32; 16]> {
    let mut rows = Vec::new();
    for weights in [&CONTACT, &RACE] {
        let off = |count| weights.own_off * count as f32 / f32::from(CHECKERS);
        rows.push(std::array::from_fn(off));
        for (mut row, blot) in weights.stacks.into_iter().zip(weights.blots).skip(1) {
            row[0] = blot;
            rows.push(row);
        }
        let on_bar = |count| weights.opposing_bar * count as f32 / 2.0;
        rows.push(std::array::from_fn(on_bar));
    }
    rows
}

pub fn score_move(game: &Backgammon, position: &Position, mv: Move) -> f32 {
    Weights::before(position).score(&game.after(position, mv))
}

/// The first move with the top score. Gains find it, but exact ties are common and their rounding
/// must stay that of the whole score, so whole scores settle a close call.
pub fn best_move(game: &Backgammon, position: &Position, moves: &[Move]) -> usize {
    let weights = Weights::before(position);
    let mut leaders = Leaders::NONE;
    weights.for_each_gain(position, moves, |at, gain| leaders = leaders.with(at, gain));
    let (mut best, top) = (leaders.best, leaders.top);
    let may_finish = position.may_finish();
    if top - leaders.second > NEAR_TIE && !may_finish {
        return best;
    }
    let mut top_score = f32::MIN;
    weights.for_each_gain(position, moves, |at, gain| {
        if may_finish || top - gain <= NEAR_TIE {
            let score = weights.score(&game.after(position, moves[at]));
            if score > top_score {
                (best, top_score) = (at, score);
            }
        }
    });
    best
}
