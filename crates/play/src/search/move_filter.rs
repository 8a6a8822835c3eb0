//! Which moves expectimax searches: those that look best without any search.

use tdlab_core::Result;
use tdlab_core::game::{Judgement, first_best};

/// A move that is behind by this many times [the last ply's upset](Shortlist::narrow_after_a_ply)
/// seldom catches up in the next.
const MOST_UPSETS_BEHIND: f32 = 1.5;

#[derive(Clone, Copy)]
pub struct Filter {
    /// How many moves are kept at the root, and how many below it.
    pub most_at_root: usize,
    pub most_below: usize,
    /// How far behind the best a move may be.
    pub margin: f32,
    /// The same once only the last roll's rare events are left to search, if all that is wanted is
    /// the move to play. With no such margin, the search does not go in stages at all.
    pub late_margin: f32,
}

impl Filter {
    /// For scores that are expected points.
    pub const POINTS: Self = Self {
        most_at_root: 6,
        most_below: 1,
        margin: 0.15,
        late_margin: 0.03,
    };
    /// For scores with no unit.
    pub const UNSCALED: Self = Self {
        most_at_root: 8,
        most_below: 2,
        margin: f32::INFINITY,
        late_margin: f32::INFINITY,
    };
}

/// The scores of a decision's moves, and the moves that pass the filter.
pub struct Shortlist {
    pub scores: Vec<f32>,
    /// In the judge's order, best first.
    pub kept: Vec<usize>,
}

impl Shortlist {
    /// `goes_on` says whether the game does, after the move with that index.
    pub fn of(scores: Vec<f32>, most: usize, margin: f32, goes_on: &dyn Fn(usize) -> bool) -> Self {
        let mut kept: Vec<usize> = (0..scores.len()).collect();
        // The judge's scores tie with an outright win at best, and then the win must come first.
        kept.sort_by(|&a, &b| {
            let by_score = scores[b].total_cmp(&scores[a]);
            by_score.then_with(|| goes_on(a).cmp(&goes_on(b)))
        });
        let least = scores[kept[0]] - margin;
        kept.truncate(if goes_on(kept[0]) { most } else { 1 });
        kept.retain(|&at| scores[at] >= least);
        Self { scores, kept }
    }

    pub fn kept_scores(&self) -> impl Iterator<Item = f32> {
        self.kept.iter().map(|&at| self.scores[at])
    }

    pub fn best(&self) -> usize {
        self.kept[first_best(self.kept_scores())]
    }

    /// Gives each kept move a new score, from its index and its old one. If only one is kept, it is
    /// the choice already, and is not scored.
    pub fn rescore(&mut self, mut score: impl FnMut(usize, f32) -> Result<f32>) -> Result<()> {
        if self.kept.len() > 1 {
            for &at in &self.kept {
                self.scores[at] = score(at, self.scores[at])?;
            }
        }
        Ok(())
    }

    /// Drops the moves that another ply is unlikely to rescue. The measure is the last ply's
    /// *upset*: the most that one move gained on another since the scores `before` it. A weak judge
    /// has large upsets, and so keeps more moves.
    pub fn narrow_after_a_ply(&mut self, before: &[f32]) {
        let changes = || self.kept.iter().map(|&at| self.scores[at] - before[at]);
        let upset = changes().fold(f32::MIN, f32::max) - changes().fold(f32::MAX, f32::min);
        self.narrow(MOST_UPSETS_BEHIND * upset);
    }

    /// Drops the moves that have fallen further than this behind the best.
    pub fn narrow(&mut self, margin: f32) {
        let (best, scores) = (self.best(), &self.scores);
        let is_close = |&at: &usize| at == best || scores[best] - scores[at] <= margin;
        self.kept.retain(is_close);
    }

    /// A move that was not searched keeps its distance from the best, and ranks below all that
    /// were. `old_top` is the best score before the search.
    pub fn into_scores(mut self, old_top: f32) -> Vec<f32> {
        let shift = self.kept_scores().fold(f32::MIN, f32::max) - old_top;
        let ceiling = self.kept_scores().fold(f32::MAX, f32::min).next_down();
        for (at, score) in self.scores.iter_mut().enumerate() {
            if !self.kept.contains(&at) {
                *score = (*score + shift).min(ceiling);
            }
        }
        self.scores
    }

    /// The kept moves have been searched to `plies`.
    pub fn judgements(&self, plies: u32) -> Vec<Judgement> {
        let judgement = |(at, &score)| {
            let plies = Some(if self.kept.contains(&at) { plies } else { 0 });
            Judgement { score, plies }
        };
        self.scores.iter().enumerate().map(judgement).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_more_a_ply_upsets_the_scores_the_more_moves_are_kept() {
        let kept_after = |before: [f32; 3]| {
            let mut list = Shortlist::of(vec![1.0, 0.75, 0.5], 3, 1.0, &|_| true);
            list.narrow_after_a_ply(&before);
            list.kept
        };
        assert_eq!(kept_after([0.5, 0.25, 0.0]), [0]);
        assert_eq!(kept_after([0.5, 0.5, 0.0]), [0, 1]);
        assert_eq!(kept_after([0.5, 0.25, 0.5]), [0, 1, 2]);
    }
}
