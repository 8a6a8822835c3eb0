//! Which seed stands for a configuration, when one is to be watched.

use std::cmp::Reverse;

use crate::sorting::order;

/// What decides it, of one run.
#[derive(Clone, Copy)]
pub struct Seed {
    /// How many checkpoints it has kept.
    pub checkpoints: usize,
    pub score: Option<f64>,
}

/// The seeds' places. Those that have kept most checkpoints lead, and among them the one whose
/// score is nearest the middle.
pub fn most_typical_first(seeds: &[Seed]) -> Vec<usize> {
    let score = |at: usize| seeds[at].score.unwrap_or(f64::MIN);
    let by_score = order(seeds.len(), &|a, b| score(a).total_cmp(&score(b)));
    let merit = |rank: usize| {
        let kept = seeds[by_score[rank]].checkpoints;
        (Reverse(kept), rank.abs_diff(seeds.len() / 2))
    };
    let ranks = order(seeds.len(), &|a, b| merit(a).cmp(&merit(b)));
    ranks.into_iter().map(|rank| by_score[rank]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_with_checkpoints_to_show_beats_the_middle_one() {
        let first = |kept: [usize; 3]| {
            let seed = |(checkpoints, score)| Seed {
                checkpoints,
                score: Some(score),
            };
            most_typical_first(&Vec::from_iter(
                kept.into_iter().zip([0.9, 0.1, 0.5]).map(seed),
            ))[0]
        };
        assert_eq!([first([4, 4, 4]), first([4, 1, 1])], [2, 0]);
    }
}
