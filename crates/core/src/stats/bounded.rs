//! Intervals for means that cannot leave a range, such as a share of wins.

use super::sample::{SIGNIFICANCE, students_quantile};
use super::{Interval, Sample};

/// The least and the most that a mean can be.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Bounds {
    pub least: f64,
    pub most: f64,
}

impl Bounds {
    pub const SHARE: Self = Self::new(0.0, 1.0);

    pub const fn new(least: f64, most: f64) -> Self {
        Self { least, most }
    }

    pub fn either_side_of_zero(most: f64) -> Self {
        Self { least: -most, most }
    }

    pub fn width(self) -> f64 {
        self.most - self.least
    }

    /// The bad end, if there is one. `sign` is +1 if more is better, and −1 if less is.
    pub fn worst(self, sign: f64) -> Option<f64> {
        let end = if sign > 0.0 { self.least } else { self.most };
        end.is_finite().then_some(end)
    }

    pub fn clip(self, Interval(low, high): Interval) -> Interval {
        let Self { least, most } = self;
        Interval(low.clamp(least, most), high.clamp(least, most))
    }

    /// For the scores of runs: Student's interval, within the bounds. Runs that all score the same,
    /// as when they win every game, do not prove that the next would; and without bounds, nothing
    /// says how far off it could be.
    pub fn interval_over_runs(self, scores: &Sample) -> Option<Interval> {
        if scores.variance()? == 0.0 {
            let is_bounded = self.width().is_finite();
            return is_bounded.then(|| self.allowing_for_the_unseen(scores));
        }
        Some(self.clip(scores.interval()?))
    }

    /// For the results of games, which pile up at a bound when one player is far stronger. This is
    /// Wilson's interval, for as many tosses of a coin as would be equally precise. In a long match
    /// it equals Student's.
    pub fn interval_over_games(self, results: &Sample) -> Option<Interval> {
        let (variance, count) = (results.variance()?, results.count() as f64);
        let unseen = self.allowing_for_the_unseen(results);
        if variance == 0.0 {
            return Some(unseen);
        }
        let share = (results.mean() - self.least) / self.width();
        let tosses = count * share * (1.0 - share) * self.width().powi(2) / variance;
        let z2_over_n = students_quantile(1.0 - SIGNIFICANCE / 2.0, count - 1.0).powi(2) / tosses;
        let centre = (share + z2_over_n / 2.0) / (1.0 + z2_over_n);
        let half_width = (z2_over_n * share * (1.0 - share) + z2_over_n * z2_over_n / 4.0).sqrt()
            / (1.0 + z2_over_n);
        let low = self.least + (centre - half_width) * self.width();
        let high = self.least + (centre + half_width) * self.width();
        Some(self.clip(Interval(low.min(unseen.0), high.max(unseen.1))))
    }

    /// Where the mean would be if a result at either bound were as common as it could be without
    /// having come up. For a perfect score this is Clopper and Pearson's exact interval.
    fn allowing_for_the_unseen(self, sample: &Sample) -> Interval {
        let unseen_share = 1.0 - (SIGNIFICANCE / 2.0).powf(1.0 / sample.count() as f64);
        let towards = |bound: f64| sample.mean() + unseen_share * (bound - sample.mean());
        Interval(towards(self.least), towards(self.most))
    }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{Binomial, Discrete};

    use super::*;
    use crate::stats::sample::tests::assert_near;

    fn wins(won: u64, games: u64) -> Interval {
        let results = (0..games).map(|game| f64::from(game < won)).collect();
        Bounds::SHARE.interval_over_games(&results).unwrap()
    }

    #[test]
    fn a_perfect_score_gets_the_exact_binomial_interval() {
        // scipy.stats.binomtest(10, 10).proportion_ci()
        let Interval(low, high) = wins(10, 10);
        assert_near(low, 0.691_502_892, 1e-8);
        assert_eq!(high, 1.0);
    }

    #[test]
    fn lopsided_matches_are_covered_19_times_in_20() {
        for games in [5, 20, 100] {
            let coverage = |percent: i32| {
                let chance = f64::from(percent) / 100.0;
                let covers = |Interval(low, high)| (low..=high).contains(&chance);
                let binomial = Binomial::new(chance, games).unwrap();
                let covered = (0..=games).filter(|&won| covers(wins(won, games)));
                covered.map(|won| binomial.pmf(won)).sum::<f64>()
            };
            // Counts are whole, so coverage jumps about from one chance to the next; its mean is
            // what is promised.
            let coverages: Sample = (80..100).map(coverage).collect();
            assert!(coverages.mean() >= 0.95, "{games}: {}", coverages.mean());
        }
    }

    #[test]
    fn a_long_match_gets_students_interval() {
        let results = Sample::from_iter([0.0, 0.5, 0.5, 1.0, 1.0].repeat(2000));
        let ours = Bounds::SHARE.interval_over_games(&results).unwrap();
        let students = results.interval().unwrap();
        assert!((ours.0 - students.0).abs() < 1e-4 && (ours.1 - students.1).abs() < 1e-4);
    }
}
