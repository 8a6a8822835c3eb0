//! How the runs of one configuration count, when some of them diverged.
//!
//! To leave a diverged run out would reward a configuration for the runs that it was lucky with. So
//! it counts as the worst score that is possible. Every mean, ranking and comparison of
//! configurations gets its numbers from here.

use super::Sample;

/// What one run came to.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum RunScore {
    Measured(f64),
    Diverged,
    /// It is unfinished, failed for another cause, or has not been measured.
    Unknown,
}

/// What the runs of one configuration came to.
#[derive(Clone, Copy, Default, PartialEq, Debug)]
pub struct Scores {
    pub measured: Sample,
    pub diverged: u64,
    pub unknown: u64,
}

impl Scores {
    pub fn add(&mut self, score: RunScore) {
        match score {
            RunScore::Measured(score) => self.measured.add(score),
            RunScore::Diverged => self.diverged += 1,
            RunScore::Unknown => self.unknown += 1,
        }
    }

    pub fn runs(&self) -> u64 {
        self.measured.count() + self.diverged + self.unknown
    }

    /// The measured scores, and `worst` for each diverged run. It is empty if nothing was measured,
    /// or if a run diverged and the metric has no worst value. The configuration then has no score.
    pub fn counted(&self, worst: Option<f64>) -> Sample {
        let mut counted = self.measured;
        for _ in 0..self.diverged {
            match worst {
                Some(worst) if self.measured.count() > 0 => counted.add(worst),
                _ => return Sample::default(),
            }
        }
        counted
    }

    pub fn diverged_share(&self) -> f64 {
        self.diverged as f64 / self.runs().max(1) as f64
    }
}

impl FromIterator<RunScore> for Scores {
    fn from_iter<I: IntoIterator<Item = RunScore>>(runs: I) -> Self {
        let mut scores = Self::default();
        for run in runs {
            scores.add(run);
        }
        scores
    }
}
