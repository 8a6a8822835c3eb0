//! Bradley–Terry ratings on the Elo scale, fitted to all results at once.

use super::Interval;

const ELO_PER_LOGIT: f64 = 400.0 / std::f64::consts::LN_10;
/// The prior: each pairing also counts one drawn game, which keeps a perfect score's rating finite.
const PRIOR_GAMES: f64 = 1.0;

/// What two players scored against each other.
pub struct Pairing {
    players: [usize; 2],
    games: f64,
    /// The first player's share, with a draw as a half.
    score: f64,
}

impl Pairing {
    pub fn new(players: [usize; 2], games: f64, score: f64) -> Self {
        Self {
            players,
            games,
            score,
        }
    }
}

/// Each player's rating and its interval, with the player `anchor` fixed at zero. The pairings must
/// link every player to the anchor.
pub fn bradley_terry(players: usize, anchor: usize, pairings: &[Pairing]) -> Vec<(f64, Interval)> {
    let mut logits = vec![0.0f64; players];
    let mut covariance = Vec::new();
    // Newton's method on the log-likelihood, with the steps capped so that it cannot overshoot.
    for _ in 0..200 {
        let mut gradient = vec![0.0; players];
        let mut information = vec![vec![0.0; players]; players];
        for pairing in pairings {
            let ([a, b], games, score) = (pairing.players, pairing.games, pairing.score);
            let expected = 1.0 / (1.0 + (logits[b] - logits[a]).exp());
            let surplus = games * (score - expected) + PRIOR_GAMES * (0.5 - expected);
            let weight = (games + PRIOR_GAMES) * expected * (1.0 - expected);
            for (own, other, sign) in [(a, b, 1.0), (b, a, -1.0)] {
                if own != anchor {
                    gradient[own] += sign * surplus;
                    information[own][own] += weight;
                    information[own][other] -= if other == anchor { 0.0 } else { weight };
                }
            }
        }
        information[anchor][anchor] = 1.0;
        covariance = invert(information);
        let step = |row: &Vec<f64>| row.iter().zip(&gradient).map(|(c, g)| c * g).sum();
        let steps: Vec<f64> = covariance.iter().map(step).collect();
        let longest = steps.iter().map(|step| step.abs()).fold(0.0, f64::max);
        for (logit, step) in logits.iter_mut().zip(steps) {
            *logit += step / longest.max(1.0);
        }
        if longest < 1e-10 {
            break;
        }
    }
    covariance[anchor][anchor] = 0.0;
    let rate = |player: usize| {
        let rating = logits[player] * ELO_PER_LOGIT;
        let error = covariance[player][player].sqrt() * ELO_PER_LOGIT;
        (rating, Interval::around(rating, error, f64::INFINITY))
    };
    (0..players).map(rate).collect()
}

/// Gauss–Jordan elimination in place. A positive definite matrix needs no pivoting.
fn invert(mut matrix: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    for pivot in 0..matrix.len() {
        let scale = std::mem::replace(&mut matrix[pivot][pivot], 1.0).recip();
        for value in matrix[pivot].iter_mut() {
            *value *= scale;
        }
        let pivot_row = matrix[pivot].clone();
        for (number, row) in matrix.iter_mut().enumerate() {
            if number == pivot {
                continue;
            }
            let factor = std::mem::take(&mut row[pivot]);
            for (value, pivot_value) in row.iter_mut().zip(&pivot_row) {
                *value -= factor * pivot_value;
            }
        }
    }
    matrix
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::sample::tests::assert_near;

    #[test]
    fn known_ratings_are_recovered() {
        let truth: [f64; 4] = [120.0, 0.0, -300.0, 450.0];
        let mut pairings = Vec::new();
        for [a, b] in [[1, 0], [2, 0], [2, 1], [3, 0], [3, 1], [3, 2]] {
            let score = 1.0 / (1.0 + 10f64.powf((truth[b] - truth[a]) / 400.0));
            pairings.push(Pairing::new([a, b], 1e6, score));
        }
        for ((rating, _), expected) in bradley_terry(4, 1, &pairings).into_iter().zip(truth) {
            assert_near(rating, expected, 0.05);
        }
    }

    #[test]
    fn two_players_get_the_binomial_interval() {
        // The standard error of a logit from n even games is 2 / √n.
        let (_, interval) = bradley_terry(2, 0, &[Pairing::new([0, 1], 399.0, 0.5)])[1];
        assert_near(interval.half_width(), 1.959_964 * 0.1 * ELO_PER_LOGIT, 1e-3);
    }

    #[test]
    fn a_perfect_score_has_a_finite_rating() {
        let (rating, _) = bradley_terry(2, 1, &[Pairing::new([0, 1], 100.0, 1.0)])[0];
        assert_near(rating, 400.0 * 201f64.log10(), 1e-6);
    }
}
