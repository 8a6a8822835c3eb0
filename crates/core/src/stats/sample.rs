//! The mean of independent observations, and how sure it is.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

pub(super) const SIGNIFICANCE: f64 = 0.05;

/// A 95% confidence interval: its low end, then its high end.
#[derive(Clone, Copy, PartialEq, Debug, Serialize)]
pub struct Interval(pub f64, pub f64);

impl Interval {
    /// Student's interval around an estimate.
    #[doc(hidden)]
    pub fn around(estimate: f64, standard_error: f64, degrees_of_freedom: f64) -> Self {
        let quantile = students_quantile(1.0 - SIGNIFICANCE / 2.0, degrees_of_freedom);
        let half_width = quantile * standard_error;
        Self(estimate - half_width, estimate + half_width)
    }

    #[doc(hidden)]
    pub fn half_width(self) -> f64 {
        (self.1 - self.0) / 2.0
    }
}

pub(super) fn students_quantile(level: f64, degrees_of_freedom: f64) -> f64 {
    // It is slow to find for huge samples, where it equals the normal one anyway.
    if degrees_of_freedom > 1e5 {
        Normal::standard().inverse_cdf(level)
    } else {
        students_t(degrees_of_freedom).inverse_cdf(level)
    }
}

pub(super) fn students_t(degrees_of_freedom: f64) -> StudentsT {
    StudentsT::new(0.0, 1.0, degrees_of_freedom).expect("two observations give a degree of freedom")
}

/// A running mean and variance, by Welford's method.
#[derive(Clone, Copy, Default, PartialEq, Debug)]
pub struct Sample {
    count: u64,
    mean: f64,
    squared_deviations: f64,
}

impl Sample {
    #[doc(hidden)]
    pub fn add(&mut self, value: f64) {
        self.count += 1;
        let deviation = value - self.mean;
        self.mean += deviation / self.count as f64;
        self.squared_deviations += deviation * (value - self.mean);
    }

    /// With this added to each observation.
    #[doc(hidden)]
    #[must_use]
    pub fn shifted(mut self, by: f64) -> Self {
        self.mean += by;
        self
    }

    /// How many observations there are.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Their mean.
    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// Their unbiased variance; `None` with fewer than two.
    pub fn variance(&self) -> Option<f64> {
        (self.count > 1).then(|| self.squared_deviations / (self.count - 1) as f64)
    }

    /// Student's interval for the mean; `None` with fewer than two observations.
    pub fn interval(&self) -> Option<Interval> {
        let count = self.count as f64;
        let standard_error = (self.variance()? / count).sqrt();
        Some(Interval::around(self.mean, standard_error, count - 1.0))
    }
}

impl FromIterator<f64> for Sample {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut sample = Self::default();
        for value in values {
            sample.add(value);
        }
        sample
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::random::{Purpose, Stream};

    #[track_caller]
    pub fn assert_near(found: f64, expected: f64, bound: f64) {
        assert!((found - expected).abs() < bound, "{found} for {expected}");
    }

    /// Standard normal numbers, the same in every test run.
    pub struct Noise(Stream);

    impl Noise {
        pub fn new() -> Self {
            Self(Stream::new(1, Purpose::Search, 0))
        }

        pub fn next(&mut self) -> f64 {
            Normal::standard().inverse_cdf(self.0.fraction())
        }
    }

    #[test]
    fn the_interval_matches_scipy() {
        // scipy.stats.ttest_1samp([0.31, 0.36, 0.38, 0.33, 0.41], 0).confidence_interval()
        let sample = Sample::from_iter([0.31, 0.36, 0.38, 0.33, 0.41]);
        let Interval(low, high) = sample.interval().unwrap();
        assert_near(low, 0.308_801_267, 1e-7);
        assert_near(high, 0.407_198_733, 1e-7);
    }

    #[test]
    fn one_observation_gives_no_interval() {
        assert_eq!(Sample::from_iter([0.5]).interval(), None);
    }
}
