//! Which configuration is stronger, by how much, and how surely.

use serde::Serialize;

use crate::experiment::Metric;
use crate::stats::{Difference, Interval, Sample, holm, seeds_needed};

/// Past this many configurations only the leader is compared with the rest.
const ALL_PAIRS_UP_TO: usize = 50;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Test {
    pub ci95: Interval,
    pub p_value: f64,
    pub holm_ci95: Interval,
    pub holm_p_value: f64,
    pub conclusive: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    /// The group with the better mean, and the other.
    pub groups: [usize; 2],
    /// The first one's mean less the second one's.
    pub gap: f64,
    /// `None` while the noise between seeds is unknown.
    pub test: Option<Test>,
    /// For each configuration, when the test is inconclusive.
    pub seeds_needed: Option<u64>,
}

impl Comparison {
    /// Compares the samples that have scores, the leader's comparisons first. The correction always counts every
    /// pair, because the leader was picked by the same scores.
    pub fn all(scores: &[Sample], metric: &Metric) -> Vec<Self> {
        let mut ranked: Vec<usize> = (0..scores.len()).filter(|&group| scores[group].count() > 0).collect();
        ranked.sort_by(|&a, &b| {
            (metric.sign() * scores[b].mean()).total_cmp(&(metric.sign() * scores[a].mean()))
        });
        let leaders = if ranked.len() > ALL_PAIRS_UP_TO { 1 } else { ranked.len() };
        let pairs: Vec<[usize; 2]> = (0..leaders)
            .flat_map(|a| (a + 1..ranked.len()).map(move |b| [a, b]))
            .map(|pair| pair.map(|place| ranked[place]))
            .collect();

        let differences: Vec<_> =
            pairs.iter().map(|&[a, b]| Difference::between(&scores[a], &scores[b])).collect();
        let p_values: Vec<f64> = differences.iter().flatten().map(Difference::p_value).collect();
        let repeated = scores.iter().filter(|sample| sample.count() > 1).count();
        let mut corrections = holm(&p_values, repeated * repeated.saturating_sub(1) / 2).into_iter();
        let compare = |([a, b], difference): ([usize; 2], Option<Difference>)| {
            let test = difference.and_then(|difference| {
                let corrected = corrections.next()?;
                Some(Test {
                    ci95: difference.interval(1),
                    p_value: difference.p_value(),
                    holm_ci95: difference.interval(corrected.divisor),
                    holm_p_value: corrected.p_value,
                    conclusive: corrected.is_significant(),
                })
            });
            // The estimate ignores the correction, so it can fall below the seeds that have already failed to tell.
            let more_than_now = scores[a].count().min(scores[b].count()) + 1;
            let needed =
                test.filter(|test| !test.conclusive).and_then(|_| seeds_needed(&scores[a], &scores[b]));
            Self {
                groups: [a, b],
                gap: scores[a].mean() - scores[b].mean(),
                test,
                seeds_needed: needed.map(|n| n.max(more_than_now)),
            }
        };
        pairs.into_iter().zip(differences).map(compare).collect()
    }
}
