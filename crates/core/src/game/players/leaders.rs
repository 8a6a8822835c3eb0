//! The two highest scores of a decision's moves, which say whether it is a close call.

use std::hint::select_unpredictable;

#[derive(Clone, Copy)]
pub struct Leaders {
    /// The place of the first move with the top score.
    pub best: usize,
    pub top: f32,
    pub second: f32,
}

impl Leaders {
    pub const NONE: Self = Self {
        best: 0,
        top: f32::NEG_INFINITY,
        second: f32::NEG_INFINITY,
    };

    /// The leaders after one more move. Nothing branches, since the processor could not guess which
    /// moves lead.
    #[inline(always)]
    pub fn with(self, place: usize, score: f32) -> Self {
        let is_best = score > self.top;
        let beaten = select_unpredictable(is_best, self.top, score);
        let second = select_unpredictable(beaten > self.second, beaten, self.second);
        let (best, top) = select_unpredictable(is_best, (place, score), (self.best, self.top));
        Self { best, top, second }
    }
}

/// The place of the first of the highest scores.
#[inline(always)]
pub fn first_best(scores: impl IntoIterator<Item = f32>) -> usize {
    let mut leaders = Leaders::NONE;
    for (place, score) in scores.into_iter().enumerate() {
        leaders = leaders.with(place, score);
    }
    leaders.best
}
