//! Which configuration is stronger, by how much, and how surely.

use serde::Serialize;

use super::welch::{Difference, holm};
use super::{Bounds, Interval, Sample, Scores};

/// Past this many configurations only the leader is compared with the rest.
const ALL_PAIRS_UP_TO: usize = 50;
const ONLY_SURVIVORS_LEAD: &str = "the configuration with the better mean diverged more often";

/// Gives the reason why a pair of groups can have no verdict, if there is one.
pub type Obstacle<'a> = &'a dyn Fn([usize; 2]) -> Option<String>;

/// How a table of comparisons is judged.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    /// +1 if more is better, −1 if less is.
    pub sign: f64,
    /// What a score can be.
    pub bounds: Bounds,
    /// How often the table is consulted as seeds are added. The looks share the 5% equally.
    pub looks: usize,
    /// A difference that is too small to matter.
    pub margin: Option<f64>,
    /// The one configuration that the others are compared with.
    pub baseline: Option<usize>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Test {
    /// As if this were the only comparison, and the only look at it.
    pub ci95: Interval,
    pub p_value: f64,
    /// Corrected for all the comparisons and all the looks.
    pub holm_ci95: Interval,
    pub holm_p_value: f64,
    pub conclusive: bool,
    /// Whether the difference is surely smaller than the margin.
    pub within_margin: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Comparison {
    /// The group that did better, and the other.
    pub groups: [usize; 2],
    /// The first one's mean less the second one's.
    pub gap: f64,
    /// How many runs of each it rests on.
    pub seeds: [u64; 2],
    /// `None` while the noise between seeds is unknown, or if the verdict is withheld.
    pub test: Option<Test>,
    /// Completes "There is no verdict, since …".
    pub withheld: Option<String>,
    /// For each configuration, when the test settles nothing.
    pub seeds_needed: Option<u64>,
    /// What the test is made from.
    difference: Option<Difference>,
}

impl Rules {
    /// The pairs to compare among `ranked`, the leader's first. With more than `most` groups, only
    /// the leader's.
    pub fn pairs(&self, ranked: &[usize], most: usize) -> Vec<[usize; 2]> {
        let mut pairs = Vec::new();
        for (place, &ahead) in ranked.iter().enumerate() {
            for &behind in &ranked[place + 1..] {
                let is_wanted = match self.baseline {
                    Some(baseline) => ahead == baseline || behind == baseline,
                    None => place == 0 || ranked.len() <= most,
                };
                if is_wanted {
                    pairs.push([ahead, behind]);
                }
            }
        }
        pairs
    }

    /// How many comparisons the correction counts. Without a baseline that is every pair, even
    /// where only the leader's are made, because the leader was picked by the same scores. Pairs
    /// that have no verdict count too, so that no verdict is taken back when they get one.
    fn family(&self, scores: &[Scores]) -> usize {
        let groups = scores.iter().filter(|scores| scores.runs() > 1).count();
        let others = groups.saturating_sub(1);
        match self.baseline {
            Some(_) => others,
            None => groups * others / 2,
        }
    }

    /// Tests the comparisons, with Holm's correction. `gaps` is what a difference can be. A test is
    /// given up if it has an obstacle, or if it could make a winner of a configuration's survivors.
    fn test(&self, all: &mut [Comparison], scores: &[Scores], gaps: Bounds, obstacle: Obstacle) {
        let (mut tested, mut p_values) = (Vec::new(), Vec::new());
        for comparison in all {
            let [ahead, behind] = comparison.groups;
            if let Some(reason) = obstacle(comparison.groups) {
                comparison.withheld = Some(reason);
            } else if scores[ahead].diverged_share() > scores[behind].diverged_share() {
                comparison.withheld = Some(ONLY_SURVIVORS_LEAD.into());
            } else if let Some(difference) = comparison.difference {
                p_values.push(difference.p_value() * self.looks as f64);
                tested.push((comparison, difference));
            }
        }
        let family = self.family(scores);
        let corrections = holm(&p_values, family);
        for ((comparison, difference), corrected) in tested.into_iter().zip(corrections) {
            // Holm's levels hold for claims of a difference only, so the margin is judged at the
            // strictest.
            let is_within = |margin: f64| {
                let Interval(low, high) = difference.interval(family * self.looks);
                -margin < low && high < margin
            };
            comparison.test = Some(Test {
                ci95: gaps.clip(difference.interval(1)),
                p_value: difference.p_value(),
                holm_ci95: gaps.clip(difference.interval(corrected.divisor * self.looks)),
                holm_p_value: corrected.p_value,
                conclusive: corrected.is_significant(),
                within_margin: self.margin.is_some_and(is_within),
            });
            if !comparison.is_settled() {
                comparison.seeds_needed = difference.seeds_needed(family);
            }
        }
    }
}

impl Comparison {
    /// Compares the configurations that have scores, by Welch's method.
    pub fn all(scores: &[Scores], rules: &Rules) -> Vec<Self> {
        Self::all_unless(scores, rules, &|_| None)
    }

    /// The same, with no verdict for the pairs that have an obstacle.
    pub fn all_unless(scores: &[Scores], rules: &Rules, obstacle: Obstacle) -> Vec<Self> {
        let worst = rules.bounds.worst(rules.sign);
        let samples: Vec<Sample> = scores.iter().map(|scores| scores.counted(worst)).collect();
        let strength = |group: usize| rules.sign * samples[group].mean();
        let mut ranked: Vec<usize> = (0..samples.len()).collect();
        ranked.retain(|&group| samples[group].count() > 0);
        ranked.sort_by(|&a, &b| strength(b).total_cmp(&strength(a)));
        let mut all = Vec::new();
        for groups in rules.pairs(&ranked, ALL_PAIRS_UP_TO) {
            let (a, b) = (&samples[groups[0]], &samples[groups[1]]);
            all.push(Self {
                groups,
                gap: a.mean() - b.mean(),
                seeds: [a.count(), b.count()],
                difference: Difference::between(a, b),
                ..Self::default()
            });
        }
        let gaps = Bounds::either_side_of_zero(rules.bounds.width());
        rules.test(&mut all, scores, gaps, obstacle);
        all
    }

    /// Compares pairs of configurations that have played each other. Each pair comes with its first
    /// group's lead in every match, which lies within the rules' bounds. `scores` only tell how
    /// many runs there are, and diverged.
    pub fn head_to_head(
        leads: &[([usize; 2], Vec<f64>)],
        scores: &[Scores],
        rules: &Rules,
        obstacle: Obstacle,
    ) -> Vec<Self> {
        let mut all = Vec::new();
        for ([a, b], leads) in leads {
            let is_behind = leads.iter().sum::<f64>() < 0.0;
            let sign = if is_behind { -1.0 } else { 1.0 };
            let leads: Sample = leads.iter().map(|lead| sign * lead).collect();
            all.push(Self {
                groups: if is_behind { [*b, *a] } else { [*a, *b] },
                gap: leads.mean(),
                seeds: [leads.count(); 2],
                difference: Difference::paired(&leads),
                ..Self::default()
            });
        }
        rules.test(&mut all, scores, rules.bounds, obstacle);
        all
    }

    pub fn is_conclusive(&self) -> bool {
        self.test.is_some_and(|test| test.conclusive)
    }

    /// Whether more seeds would be wasted on it.
    pub fn is_settled(&self) -> bool {
        self.is_conclusive() || self.test.is_some_and(|test| test.within_margin)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::RunScore;
    use crate::stats::sample::tests::{Noise, assert_near};

    fn measured(scores: impl IntoIterator<Item = f64>) -> Scores {
        scores.into_iter().map(RunScore::Measured).collect()
    }

    /// Three seeds with exactly this mean, and a standard deviation of 1.
    fn around(mean: f64) -> Scores {
        measured([mean - 1.0, mean, mean + 1.0])
    }

    fn rules(looks: usize, margin: Option<f64>) -> Rules {
        Rules {
            sign: 1.0,
            bounds: Bounds::either_side_of_zero(100.0),
            looks,
            margin,
            baseline: None,
        }
    }

    /// The share of simulated experiments in which any look at any pair makes a claim that
    /// `is_false`. Each has seven rounds of three seeds, whose scores have these means and a
    /// standard deviation of 1.
    #[expect(clippy::print_stdout, reason = "the shares are worth reading")]
    fn false_claims(means: &[f64], rules: Rules, trials: u32, is_false: fn(Test) -> bool) -> f64 {
        let mut noise = Noise::new();
        let mut goes_wrong = || {
            let mut scores = vec![Scores::default(); means.len()];
            (0..7).any(|_| {
                for (sample, mean) in scores.iter_mut().zip(means) {
                    for _ in 0..3 {
                        sample.add(RunScore::Measured(mean + noise.next()));
                    }
                }
                let all = Comparison::all(&scores, &rules);
                all.iter().filter_map(|pair| pair.test).any(is_false)
            })
        };
        let share = (0..trials).filter(|_| goes_wrong()).count() as f64 / f64::from(trials);
        let looks = rules.looks;
        println!("{means:?}, corrected for {looks} looks: {share} of {trials}");
        share
    }

    #[test]
    fn over_all_looks_two_identical_configurations_are_separated_one_time_in_twenty_at_most() {
        assert!(false_claims(&[0.0; 2], rules(7, None), 4000, |test| test.conclusive) <= 0.05);
        assert!(false_claims(&[0.0; 2], rules(1, None), 4000, |test| test.conclusive) > 0.12);
    }

    #[test]
    fn over_all_looks_six_identical_configurations_are_separated_one_time_in_twenty_at_most() {
        assert!(false_claims(&[0.0; 6], rules(7, None), 2000, |test| test.conclusive) <= 0.05);
    }

    #[test]
    fn a_difference_as_large_as_the_margin_is_seldom_called_smaller() {
        let is_called_smaller = |test: Test| test.within_margin;
        assert!(false_claims(&[0.0, 1.5], rules(7, Some(1.5)), 4000, is_called_smaller) <= 0.05);
    }

    #[test]
    fn the_seeds_that_are_said_to_be_needed_find_the_gap_four_times_in_five() {
        let mut noise = Noise::new();
        for (configurations, gap) in [(2, 2.0), (6, 1.0), (6, 2.5)] {
            let mut means = vec![0.0; configurations];
            means[0] = gap;
            let compare = |scores: Vec<Scores>| Comparison::all(&scores, &rules(1, None));
            let pilot = compare(means.iter().copied().map(around).collect());
            let seeds = pilot[0].seeds_needed.unwrap();
            let mut finds_it = || {
                let train = |mean: &f64| measured((0..seeds).map(|_| mean + noise.next()));
                let is_found = |pair: &Comparison| pair.groups == [0, 1] && pair.is_conclusive();
                let all = compare(means.iter().map(train).collect());
                all.iter().any(is_found)
            };
            let found = (0..500).filter(|_| finds_it()).count();
            assert!((400..=475).contains(&found), "{means:?}: {found} of 500");
        }
    }

    #[test]
    fn a_baseline_is_corrected_over_its_own_pairs_only() {
        let mut rules = rules(1, None);
        rules.baseline = Some(0);
        let comparisons = Comparison::all(&[0.0, 3.0, 1.0, -1.0].map(around), &rules);
        let pairs: Vec<_> = comparisons.iter().map(|pair| pair.groups).collect();
        assert_eq!(pairs, [[1, 0], [2, 0], [0, 3]]);
        let test = comparisons[0].test.unwrap();
        assert_near(test.holm_p_value, 3.0 * test.p_value, 1e-12);
    }

    #[test]
    fn a_withheld_pair_does_not_loosen_the_correction_of_the_others() {
        let scores = [90.0, 3.0, 0.0].map(around);
        let obstacle = |pair: [usize; 2]| pair.contains(&0).then(|| "of the first".into());
        let comparisons = Comparison::all_unless(&scores, &rules(1, None), &obstacle);
        for pair in &comparisons[..2] {
            assert!(pair.test.is_none() && pair.seeds_needed.is_none());
        }
        let test = comparisons[2].test.unwrap();
        assert_near(test.holm_p_value, 3.0 * test.p_value, 1e-12);
    }

    #[test]
    fn head_to_head_is_students_test_on_the_pairs_of_seeds() {
        // scipy.stats.ttest_1samp([0.31, 0.36, 0.38, 0.33, 0.41], 0).confidence_interval()
        let leads = [([0, 1], vec![-0.31, -0.36, -0.38, -0.33, -0.41])];
        let scores = [measured([0.0; 5]); 2];
        let all = Comparison::head_to_head(&leads, &scores, &rules(1, None), &|_| None);
        assert_eq!(all[0].groups, [1, 0]);
        assert_near(all[0].test.unwrap().holm_ci95.0, 0.308_801_267, 1e-7);
    }
}
