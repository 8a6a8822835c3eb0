//! Whether two configurations differ. The observations are training runs, never single games.

use statrs::distribution::ContinuousCDF;

use super::sample::{SIGNIFICANCE, students_quantile, students_t};
use super::{Interval, Sample};

/// The chance with which the seeds that are said to be needed find a gap.
const POWER: f64 = 0.8;

/// The mean of one sample less that of another, by Welch's method.
#[derive(Clone, Copy, Debug)]
pub struct Difference {
    gap: f64,
    standard_error: f64,
    degrees_of_freedom: f64,
    /// The variance of the gap between one seed of each.
    variance: f64,
    /// Of the side that has fewer.
    seeds: u64,
    is_paired: bool,
}

impl Difference {
    /// `None` if either side has one observation, or if nothing varies, since the noise is then
    /// unknown.
    pub fn between(a: &Sample, b: &Sample) -> Option<Self> {
        let (count_a, count_b) = (a.count() as f64, b.count() as f64);
        let (noise_a, noise_b) = (a.variance()? / count_a, b.variance()? / count_b);
        let noise = noise_a + noise_b;
        let degrees_of_freedom =
            noise.powi(2) / (noise_a.powi(2) / (count_a - 1.0) + noise_b.powi(2) / (count_b - 1.0));
        degrees_of_freedom.is_finite().then(|| Self {
            gap: a.mean() - b.mean(),
            standard_error: noise.sqrt(),
            degrees_of_freedom,
            variance: noise_a * count_a + noise_b * count_b,
            seeds: a.count().min(b.count()),
            is_paired: false,
        })
    }

    /// The same from gaps that were measured directly, one for each pair of seeds.
    pub fn paired(gaps: &Sample) -> Option<Self> {
        let variance = gaps.variance().filter(|&variance| variance > 0.0)?;
        let count = gaps.count() as f64;
        Some(Self {
            gap: gaps.mean(),
            standard_error: (variance / count).sqrt(),
            degrees_of_freedom: count - 1.0,
            variance,
            seeds: gaps.count(),
            is_paired: true,
        })
    }

    /// About how many seeds each side needs to find a gap of the observed size four times in five,
    /// as one of a `family` of comparisons. It is more than they have, and `None` if there is no
    /// gap.
    pub fn seeds_needed(&self, family: usize) -> Option<u64> {
        let level = 1.0 - SIGNIFICANCE / family as f64 / 2.0;
        // The noise was judged from few seeds, so this quantile has their degrees of freedom.
        let allowance = students_quantile(POWER, self.degrees_of_freedom);
        let needed_with = |freedom: f64| {
            self.variance * ((students_quantile(level, freedom) + allowance) / self.gap).powi(2)
        };
        let at_least = Some(needed_with(f64::INFINITY)).filter(|&seeds| seeds < 1e15)?;
        // Two samples never show quite the same variance, so Welch's test has fewer than 2(n − 1)
        // on average.
        let is_enough = |&seeds: &u64| {
            let n = seeds as f64;
            let unpaired = 2.0 * (n - 1.0) * n / (n + 1.0);
            n >= needed_with(if self.is_paired { n - 1.0 } else { unpaired })
        };
        ((at_least as u64).max(self.seeds + 1)..).find(is_enough)
    }

    /// Two-sided, and not corrected for other comparisons.
    pub fn p_value(&self) -> f64 {
        2.0 * students_t(self.degrees_of_freedom).sf(self.gap.abs() / self.standard_error)
    }

    /// The interval at 1/`divisor` of the usual significance: 1 gives the plain 95% one.
    pub fn interval(&self, divisor: usize) -> Interval {
        let level = 1.0 - SIGNIFICANCE / divisor as f64 / 2.0;
        let half_width = students_quantile(level, self.degrees_of_freedom) * self.standard_error;
        Interval(self.gap - half_width, self.gap + half_width)
    }
}

/// One comparison after Holm's correction.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Corrected {
    pub p_value: f64,
    /// For [`Difference::interval`], which then excludes zero exactly when the comparison is
    /// significant.
    pub divisor: usize,
}

impl Corrected {
    pub fn is_significant(&self) -> bool {
        self.p_value < SIGNIFICANCE
    }
}

/// Holm's step-down correction, which keeps the chance of any false claim at 5%. The p-values are
/// some or all of a `family` of comparisons.
pub fn holm(p_values: &[f64], family: usize) -> Vec<Corrected> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut latest = Corrected {
        p_value: 0.0,
        divisor: family,
    };
    let mut corrected = vec![latest; p_values.len()];
    for (rank, index) in order.into_iter().enumerate() {
        // The procedure stops at the first comparison that fails, and the rest keep its level.
        if latest.is_significant() {
            latest.divisor = family - rank;
        }
        latest.p_value = (p_values[index] * (family - rank) as f64).clamp(latest.p_value, 1.0);
        corrected[index] = latest;
    }
    corrected
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Purpose, Stream};
    use crate::stats::sample::tests::assert_near;

    #[test]
    fn welch_matches_scipy() {
        // scipy.stats.ttest_ind(a, b, equal_var=False)
        let a = Sample::from_iter([0.31, 0.36, 0.38, 0.33, 0.41]);
        let b = Sample::from_iter([0.40, 0.42, 0.39]);
        let difference = Difference::between(&a, &b).unwrap();
        let Interval(low, high) = difference.interval(1);
        assert_near(low, -0.094_742_488, 1e-7);
        assert_near(high, 0.004_075_822, 1e-7);
        assert_near(difference.p_value(), 0.065_461_663, 1e-7);
    }

    #[test]
    fn identical_configurations_are_separated_one_time_in_twenty() {
        let mut stream = Stream::new(1, Purpose::Search, 0);
        let mut score = || (0..12).map(|_| stream.fraction()).sum::<f64>();
        let mut five_seeds = || (0..5).map(|_| score()).collect::<Sample>();
        let differences = (0..2000).map(|_| Difference::between(&five_seeds(), &five_seeds()));
        let p_values = differences.map(|difference| difference.unwrap().p_value());
        let false_claims = p_values.filter(|&p| p < SIGNIFICANCE).count();
        assert!((60..=125).contains(&false_claims), "{false_claims} of 2000");
    }

    #[test]
    fn unknown_noise_gives_no_difference() {
        for (a, b) in [(vec![1.0], [2.0, 3.0]), (vec![1.0, 1.0], [2.0, 2.0])] {
            assert!(Difference::between(&Sample::from_iter(a), &Sample::from_iter(b)).is_none());
        }
    }

    #[test]
    fn holm_steps_down_and_stays_in_order() {
        // Sorted, the factors are 4, 3, 2 and 1, and no value may fall below an earlier one.
        let plain = |corrected: Corrected| (corrected.p_value, corrected.divisor);
        let corrected = |p: &[f64]| holm(p, p.len()).into_iter().map(plain).collect::<Vec<_>>();
        let expected = [(0.5, 3), (0.03125, 4), (0.5, 3), (0.375, 3)];
        assert_eq!(corrected(&[0.25, 0.0078125, 0.375, 0.125]), expected);
        assert_eq!(corrected(&[0.75, 0.625]), [(1.0, 2), (1.0, 2)]);
    }
}
