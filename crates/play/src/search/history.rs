//! The history heuristic. Whatever the opponent has just rolled, a side has much the same moves, and
//! most of them are as bad after one reply as after another.

use tdlab_core::Result;

/// How many of the moves that have been scored before are scored again.
const MOST_RETRIED: usize = 3;

/// The moves that one roll has allowed in some similar positions.
pub struct History<Move> {
    /// Smallest loss first.
    tried: Vec<Tried<Move>>,
}

struct Tried<Move> {
    mv: Move,
    /// How far it was behind the best move, where it was first seen.
    loss: f32,
}

impl<Move: Copy + Eq> History<Move> {
    pub fn new() -> Self {
        Self { tried: Vec::new() }
    }

    /// The best score among the moves that are new, and the few others that have done best so far.
    pub fn best_score(
        &mut self,
        legal: &[Move],
        scores_of: impl FnOnce(&[Move]) -> Result<Vec<f32>>,
    ) -> Result<f32> {
        let tried = || self.tried.iter().map(|tried| tried.mv);
        let is_new = |mv: &Move| !tried().any(|old| old == *mv);
        let mut moves: Vec<Move> = legal.iter().copied().filter(is_new).collect();
        let new_count = moves.len();
        moves.extend(tried().filter(|mv| legal.contains(mv)).take(MOST_RETRIED));

        let scores = scores_of(&moves)?;
        let best = scores.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        for (&mv, score) in moves[..new_count].iter().zip(scores) {
            let loss = best - score;
            let place = self.tried.partition_point(|old| old.loss <= loss);
            self.tried.insert(place, Tried { mv, loss });
        }
        Ok(best)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn new_moves_are_scored_beside_the_three_best_that_are_still_legal() {
        let mut history = History::new();
        let mut scored = |legal: &[u8]| {
            let mut asked = Vec::new();
            let best = history.best_score(legal, |moves| {
                asked = moves.to_vec();
                Ok(moves.iter().map(|&mv| f32::from(mv)).collect())
            });
            (asked, best.unwrap())
        };
        assert_eq!(scored(&[2, 6, 3, 5, 4]), (vec![2, 6, 3, 5, 4], 6.0));
        assert_eq!(scored(&[1, 2, 3, 4, 5, 6]), (vec![1, 6, 5, 4], 6.0));
        assert_eq!(scored(&[1, 2, 3, 5]), (vec![5, 3, 2], 5.0));
    }
}
