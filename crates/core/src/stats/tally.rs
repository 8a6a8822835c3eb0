//! How often each whole number has come up.

use std::collections::BTreeMap;

use serde::Serialize;

#[derive(Clone, Default, Debug)]
pub struct Tally(BTreeMap<u64, u64>);

/// The values from `from` to `to`, both included.
#[derive(Clone, Copy, PartialEq, Debug, Serialize)]
pub struct Bin {
    pub from: u64,
    pub to: u64,
    pub count: u64,
}

impl Tally {
    pub fn add(&mut self, value: u64) {
        *self.0.entry(value).or_default() += 1;
    }

    pub fn merge(mut self, other: Self) -> Self {
        for (value, count) in other.0 {
            *self.0.entry(value).or_default() += count;
        }
        self
    }

    pub fn count(&self) -> u64 {
        self.0.values().sum()
    }

    pub fn mean(&self) -> f64 {
        self.0
            .iter()
            .map(|(&value, &count)| value as f64 * count as f64)
            .sum::<f64>()
            / self.count() as f64
    }

    /// The least value that this share of them does not exceed: 0 gives the least, and 1 the most.
    pub fn quantile(&self, share: f64) -> u64 {
        let (wanted, mut seen) = (share * self.count() as f64, 0);
        let reached = self.0.iter().find(|&(_, count)| {
            seen += count;
            seen as f64 >= wanted
        });
        reached.map_or(0, |(&value, _)| value)
    }

    /// Up to `most` bins of one round width, which cover nearly all values, and one more for any
    /// long tail.
    pub fn histogram(&self, most: u64) -> Vec<Bin> {
        let [least, bulk, top] = [0.0, 0.99, 1.0].map(|share| self.quantile(share));
        // Some games only end after an even number of turns, which odd widths would show as a saw.
        let mut widths = (0..).flat_map(|power| [1, 2, 4].map(|digit| digit * 10u64.pow(power)));
        let width = widths
            .find(|width| bulk / width - least / width < most)
            .expect("widths grow without end");
        let bin = |from, to| Bin {
            from,
            to,
            count: self.0.range(from..=to).map(|(_, count)| count).sum(),
        };
        let even = (least / width..=bulk / width).map(|at| bin(at * width, (at + 1) * width - 1));
        let tail = (bulk / width + 1) * width;
        even.chain((tail <= top).then(|| bin(tail, top))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_summary_and_the_bins_count_every_value() {
        let mut tally = Tally::default();
        for value in (1..=200).chain([5000]) {
            tally.add(value);
        }
        assert_eq!(
            [0.0, 0.5, 1.0].map(|share| tally.quantile(share)),
            [1, 101, 5000]
        );
        assert_eq!(tally.mean(), 25_100.0 / 201.0);
        let bins = tally.histogram(5);
        assert_eq!(
            bins.iter()
                .map(|bin| (bin.from, bin.count))
                .collect::<Vec<_>>(),
            [(0, 39), (40, 40), (80, 40), (120, 40), (160, 40), (200, 2)]
        );
    }
}
