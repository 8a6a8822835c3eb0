//! The settings that may move during a run, as pure functions of its progress.

use std::f64::consts::PI;

use tdlab_core::error::Invalid;

use crate::{LearnerConfig, Schedule};

/// What one batch of games learns with.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Rates {
    pub alpha: f64,
    pub lambda: f64,
    pub exploration: f64,
}

impl LearnerConfig {
    /// The rates once `played` of a run's `total` games are over.
    #[doc(hidden)]
    pub fn rates(&self, played: u64, total: u64) -> Rates {
        let elapsed = (played as f64 / total as f64).min(1.0);
        let progress = match self.schedule {
            Schedule::Linear => elapsed,
            Schedule::Cosine => (1.0 - (PI * elapsed).cos()) / 2.0,
            Schedule::Constant => 0.0,
        };
        let between =
            |first: f64, last: Option<f64>| first + (last.unwrap_or(first) - first) * progress;
        let warmth = if played < self.warmup {
            (played + 1) as f64 / self.warmup as f64
        } else {
            1.0
        };
        Rates {
            alpha: warmth * between(self.alpha, self.final_alpha),
            lambda: between(self.lambda, self.final_lambda),
            exploration: between(self.exploration, self.final_exploration),
        }
    }

    /// The key of a setting that moves over the run. Such a run's early games depend on its length,
    /// so it cannot be extended, and its early checkpoints do not stand for shorter runs.
    #[doc(hidden)]
    pub fn scheduled_key(&self) -> Option<&'static str> {
        match self.schedule {
            Schedule::Linear | Schedule::Cosine => self.key_with_another_last_value(),
            Schedule::Constant => None,
        }
    }

    /// The key of a last value that differs from its first.
    #[doc(hidden)]
    pub fn key_with_another_last_value(&self) -> Option<&'static str> {
        let moves = |first: f64, last: Option<f64>| last.is_some_and(|last| last != first);
        if moves(self.alpha, self.final_alpha) {
            Some("learner.final_alpha")
        } else if moves(self.lambda, self.final_lambda) {
            Some("learner.final_lambda")
        } else if moves(self.exploration, self.final_exploration) {
            Some("learner.final_exploration")
        } else {
            None
        }
    }

    /// Refuses a warm-up that a run of so many games would not see the end of.
    #[doc(hidden)]
    pub fn check_warmup(&self, games: u64) -> Result<(), Invalid> {
        let Self { warmup, batch, .. } = *self;
        // The step size is set once for each batch, so a single batch would learn only at the
        // lowest.
        let reason = if warmup > games {
            format!("`games` is only {games}")
        } else if warmup > 1 && games <= batch as u64 {
            format!("all {games} games are played in one `learner.batch`")
        } else {
            return Ok(());
        };
        let problem = format!(
            "is {warmup}, but {reason}, so the step size would never reach `learner.alpha`; \
             shorten the warm-up, or play more games"
        );
        Err(Invalid::new("learner.warmup", problem))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_step_size_warms_up_and_falls_linearly() {
        let falling = LearnerConfig {
            alpha: 1.0,
            final_alpha: Some(0.5),
            ..Default::default()
        };
        let alphas = [0, 50, 100].map(|played| falling.rates(played, 100).alpha);
        assert_eq!(alphas, [1.0, 0.75, 0.5]);
        let warming = LearnerConfig {
            alpha: 1.0,
            warmup: 4,
            ..Default::default()
        };
        let alphas = [0, 1, 3, 99].map(|played| warming.rates(played, 100).alpha);
        assert_eq!(alphas, [0.25, 0.5, 1.0, 1.0]);
        assert_eq!(falling.scheduled_key(), Some("learner.final_alpha"));
        assert_eq!(warming.scheduled_key(), None);
    }

    #[test]
    fn a_cosine_moves_all_three_rates() {
        let config = LearnerConfig {
            schedule: Schedule::Cosine,
            alpha: 1.0,
            final_alpha: Some(0.0),
            lambda: 0.8,
            final_lambda: Some(0.4),
            final_exploration: Some(0.2),
            ..Default::default()
        };
        // A third of the way, the cosine is a half, so a quarter of each change is made.
        let early = config.rates(100, 300);
        let error = (early.alpha - 0.75).abs() + (early.lambda - 0.7).abs();
        assert!(error + (early.exploration - 0.05).abs() < 1e-12);
        let last = config.rates(300, 300);
        assert_eq!([last.alpha, last.lambda, last.exploration], [0.0, 0.4, 0.2]);
    }
}
