//! Bradley–Terry ratings on the Elo scale, fitted to all results at once.

use super::Interval;

const ELO_PER_LOGIT: f64 = 400.0 / std::f64::consts::LN_10;
/// The prior: each pairing also counts one drawn game, which keeps a perfect score's rating finite.
const PRIOR_GAMES: f64 = 1.0;

/// What two players scored against each other.
pub struct Pairing {
    pub players: [usize; 2],
    pub games: f64,
    /// The first player's share, with a draw as a half.
    pub score: f64,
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
        for &Pairing {
            players: [a, b],
            games,
            score,
        } in pairings
        {
            let expected = 1.0 / (1.0 + (logits[b] - logits[a]).exp());
            let surplus = games * (score - expected) + PRIOR_GAMES * (0.5 - expected);
            let weight = (games + PRIOR_GAMES) * expected * (1.0 - expected);
            for (own, other, sign) in [(a, b, 1.0), (b, a, -1.0)]
                .into_iter()
                .filter(|(own, ..)| *own != anchor)
            {
                gradient[own] += sign * surplus;
                information[own][own] += weight;
                information[own][other] -= if other == anchor { 0.0 } else { weight };
            }
        }
        information[anchor][anchor] = 1.0;
        covariance = invert(information);
        let steps: Vec<f64> = covariance
            .iter()
            .map(|row| row.iter().zip(&gradient).map(|(c, g)| c * g).sum())
            .collect();
        let longest = steps
            .iter()
            .fold(0.0, |longest, step| step.abs().max(longest));
        for (logit, step) in logits.iter_mut().zip(steps) {
            *logit += step / longest.max(1.0);
        }
        if longest < 1e-10 {
            break;
        }
    }
    let rate = |player: usize| {
        let error = if player == anchor {
            0.0
        } else {
            covariance[player][player].sqrt()
        };
        let rating = logits[player] * ELO_PER_LOGIT;
        (
            rating,
            Interval::around(rating, error * ELO_PER_LOGIT, f64::INFINITY),
        )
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
        for (_, row) in matrix
            .iter_mut()
            .enumerate()
            .filter(|(number, _)| *number != pivot)
        {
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

    #[test]
    fn known_ratings_are_recovered() {
        let truth: [f64; 4] = [120.0, 0.0, -300.0, 450.0];
        let pairings: Vec<_> = (0..4)
            .flat_map(|a| (0..a).map(move |b| [a, b]))
            .map(|[a, b]| Pairing {
                players: [a, b],
                games: 1e6,
                score: 1.0 / (1.0 + 10f64.powf((truth[b] - truth[a]) / 400.0)),
            })
            .collect();
        for ((rating, _), expected) in bradley_terry(4, 1, &pairings).into_iter().zip(truth) {
            assert!((rating - expected).abs() < 0.05, "{rating} for {expected}");
        }
    }

    #[test]
    fn two_players_get_the_binomial_interval() {
        // The standard error of a logit from n even games is 2 / √n.
        let (_, interval) = bradley_terry(
            2,
            0,
            &[Pairing {
                players: [0, 1],
                games: 399.0,
                score: 0.5,
            }],
        )[1];
        assert!((interval.half_width() - 1.959_964 * 0.1 * ELO_PER_LOGIT).abs() < 1e-3);
    }

    #[test]
    fn a_perfect_score_has_a_finite_rating() {
        let (rating, _) = bradley_terry(
            2,
            1,
            &[Pairing {
                players: [0, 1],
                games: 100.0,
                score: 1.0,
            }],
        )[0];
        assert!((rating - 400.0 * 201f64.log10()).abs() < 1e-6, "{rating}");
    }
}
