//! The 95% intervals of a match's score.

use serde_json::{Value, json};
use tdlab_core::stats::{Bounds, Interval};
use tdlab_games::GameKind;
use tdlab_play::Score;

/// A score with its intervals.
pub struct Estimate {
    pub of: Score,
    pub wins: Option<Interval>,
    pub score: Option<Interval>,
    pub points: Option<Interval>,
}

impl Estimate {
    pub fn json(&self) -> Value {
        json!({
            "win_rate": self.of.wins.mean(), "win_ci95": self.wins,
            "score": self.of.score.mean(), "score_ci95": self.score,
            "points_per_game": self.of.points.mean(), "points_ci95": self.points,
        })
    }
}

/// What the results of a game can be.
#[derive(Clone, Copy)]
pub struct Ranges {
    pub has_draws: bool,
    has_high_stakes: bool,
    points: Bounds,
}

impl Ranges {
    /// A game's points are multiplied by at most `highest_stake`.
    pub fn new(game: &GameKind, highest_stake: f64) -> Self {
        Self {
            has_draws: game.facts.has_draws,
            has_high_stakes: highest_stake > 1.0,
            points: Bounds::either_side_of_zero(highest_stake * f64::from(game.facts.max_points)),
        }
    }

    pub fn as_played(self, of: Score, is_against_itself: bool) -> Estimate {
        // A deterministic player gets exactly even with itself, and no more games could change
        // that.
        if is_against_itself && of.points.variance() == Some(0.0) && of.points.mean() == 0.0 {
            return Estimate {
                of,
                wins: of.wins.interval().map(|wins| Bounds::SHARE.clip(wins)),
                score: of.score.interval(),
                points: of.points.interval(),
            };
        }
        // Rare high stakes would swamp an allowance for unseen results, so they get Student's
        // interval.
        let points = if self.has_high_stakes && of.points.variance() > Some(0.0) {
            of.points.interval()
        } else {
            self.points.interval_over_games(&of.points)
        };
        Estimate {
            of,
            wins: Bounds::SHARE.interval_over_games(&of.wins),
            score: Bounds::SHARE.interval_over_games(&of.score),
            points,
        }
    }

    /// A luck-adjusted result can lie anywhere, but its true mean cannot.
    pub fn adjusted(self, of: Score) -> Estimate {
        Estimate {
            of,
            wins: of.wins.interval().map(|wins| Bounds::SHARE.clip(wins)),
            score: of.score.interval().map(|score| Bounds::SHARE.clip(score)),
            points: of.points.interval().map(|points| self.points.clip(points)),
        }
    }

    /// Takes each run's mean as one observation.
    pub fn over_runs(self, scores: &[Score]) -> Estimate {
        let of = Score {
            wins: scores.iter().map(|own| own.wins.mean()).collect(),
            score: scores.iter().map(|own| own.score.mean()).collect(),
            points: scores.iter().map(|own| own.points.mean()).collect(),
        };
        Estimate {
            of,
            wins: Bounds::SHARE.interval_over_runs(&of.wins),
            score: Bounds::SHARE.interval_over_runs(&of.score),
            points: self.points.interval_over_runs(&of.points),
        }
    }
}
