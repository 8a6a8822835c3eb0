//! The numbers of some runs, as `--only` takes them: `3`, or `0-99,120`.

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

    /// In rising order.
    pub fn each(&self) -> Vec<usize> {
        (0..=self.last()).filter(|&it| self.contains(it)).collect()
    }
}

impl FromStr for Indices {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let range = |span: &str| {
            let (first, last) = span.split_once('-').unwrap_or((span, span));
            let range = first.trim().parse().ok()?..=last.trim().parse().ok()?;
            (!range.is_empty()).then_some(range)
        };
        let ranges: Option<_> = text.split(',').map(range).collect();
        let problem = "expected a run's number, or several such as 0-99,120";
        ranges.map(Self).ok_or(problem)
    }
}
