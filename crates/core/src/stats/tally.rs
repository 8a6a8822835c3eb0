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
        let total = |(&value, &count): (&u64, &u64)| value as f64 * count as f64;
        self.0.iter().map(total).sum::<f64>() / self.count() as f64
    }

    /// The least value that this share of them does not exceed: 0 gives the least, and 1 the most.
    pub fn quantile(&self, share: f64) -> u64 {
        let wanted = share * self.count() as f64;
        let mut seen = 0;
        for (&value, count) in &self.0 {
            seen += count;
            if seen as f64 >= wanted {
                return value;
            }
        }
        0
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
        let bin = |from, to| {
            let count = self.0.range(from..=to).map(|(_, count)| count).sum();
            Bin { from, to, count }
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
        let quantiles = [0.0, 0.5, 1.0].map(|share| tally.quantile(share));
        assert_eq!(quantiles, [1, 101, 5000]);
        assert_eq!(tally.mean(), 25_100.0 / 201.0);
        let bins = tally.histogram(5);
        let (starts, counts): (Vec<_>, Vec<_>) = bins.iter().map(|b| (b.from, b.count)).unzip();
        assert_eq!(starts, [0, 40, 80, 120, 160, 200]);
        assert_eq!(counts, [39, 40, 40, 40, 40, 2]);
    }
}
