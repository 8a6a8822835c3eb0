//! The numbers of some runs, as `--only` takes them: `3`, or `0-99,120`.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::str::FromStr;

#[derive(Clone, Debug)]
pub struct Indices(Vec<RangeInclusive<usize>>);

impl Indices {
    pub fn contains(&self, index: usize) -> bool {
        self.0.iter().any(|range| range.contains(&index))
    }

    pub fn last(&self) -> usize {
        self.0.iter().map(|range| *range.end()).max().unwrap_or(0)
    }

    pub fn each(&self) -> BTreeSet<usize> {
        self.0.iter().cloned().flatten().collect()
    }
}

impl FromStr for Indices {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let range = |part: &str| {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            Some(first.trim().parse().ok()?..=last.trim().parse().ok()?)
                .filter(|range| !range.is_empty())
        };
        let ranges = text.split(',').map(range).collect::<Option<_>>();
        ranges
            .map(Self)
            .ok_or("expected a run's number, or several such as 0-99,120")
    }
}
