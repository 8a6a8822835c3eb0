//! What a player is.

use crate::game::{Game, Side, first_best};
use crate::{Result, Stream};

/// Anything that picks moves. It is only asked in states where a side is to decide.
pub trait Player<G: Game>: Send + Sync {
    /// A score for each of `moves`; higher is better for the side to decide.
    fn scores(&mut self, state: &G::State, moves: &[G::Move]) -> Result<Vec<f32>>;

    /// The index of the move to play: by default the first with the top score. Randomness must come
    /// from `stream`.
    fn choose(
        &mut self,
        state: &G::State,
        moves: &[G::Move],
        _stream: &mut Stream,
    ) -> Result<usize> {
        Ok(first_best(self.scores(state, moves)?))
    }

    /// Each move's own score, for showing to people. A search that leaves some moves out does
    /// search `wanted`.
    #[doc(hidden)]
    fn judge(
        &mut self,
        state: &G::State,
        moves: &[G::Move],
        _wanted: Option<G::Move>,
    ) -> Result<Vec<Judgement>> {
        let scores = self.scores(state, moves)?;
        Ok(scores.into_iter().map(Judgement::from).collect())
    }

    /// Replaces `bests` with the first best move of each decision, and its score. A network values
    /// them all at once.
    #[doc(hidden)]
    fn best_of_each(&mut self, decisions: &[Decision<G>], bests: &mut Vec<Best>) -> Result<()> {
        bests.clear();
        for Decision { state, moves } in decisions {
            let scores = self.scores(state, moves)?;
            let index = first_best(scores.iter().copied());
            let score = scores[index];
            bests.push(Best { index, score });
        }
        Ok(())
    }

    /// Whether it takes a state's scores from a table, which a search would not improve on.
    #[doc(hidden)]
    fn looks_up(&self, _state: &G::State) -> bool {
        false
    }

    /// An unlisted move that it makes when chance is about to act on its turn, if the rules let it.
    fn before_chance(&mut self, _state: &G::State) -> Result<Option<G::Move>> {
        Ok(None)
    }

    /// An unlisted move that it makes before each game, to weaken its side.
    fn handicap(&self, _side: Side) -> Option<G::Move> {
        None
    }

    /// Whether it learns from [`Player::review`], so that its games must be played one after
    /// another.
    fn remembers(&self) -> bool {
        false
    }

    /// Shows it a whole game that it has just played.
    fn review(&mut self, _moves: &[G::Move]) {}

    /// A copy for another thread.
    fn fork(&self) -> Box<dyn Player<G>>;
}

/// A state in which a side is to decide, and its legal moves.
pub struct Decision<G: Game> {
    pub state: G::State,
    pub moves: Vec<G::Move>,
}

/// The best of a decision's moves.
#[derive(Clone, Copy)]
pub struct Best {
    pub index: usize,
    pub score: f32,
}

/// A move's score, and what it rests on.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Judgement {
    pub score: f32,
    /// The look-ahead behind the score, if the player searches some moves deeper than others.
    pub plies: Option<u32>,
}

impl From<f32> for Judgement {
    fn from(score: f32) -> Self {
        Self { score, plies: None }
    }
}

/// A network with five outputs. They are `First`'s chances of a win, a win of 2 points or more, a
/// win of 3, a loss of 2 or more and a loss of 3.
pub trait Oracle<G: Game> {
    /// The outputs in a state that a move has led to.
    fn outputs(&mut self, state: &G::State) -> [f32; 5];
    /// The best of `moves`, and the outputs after it.
    fn best(&mut self, state: &G::State, moves: &[G::Move]) -> (G::Move, [f32; 5]);
    /// The outputs after each of `moves`.
    fn outputs_after(&mut self, state: &G::State, moves: &[G::Move]) -> Vec<[f32; 5]> {
        moves.iter().map(|&mv| self.best(state, &[mv]).1).collect()
    }
}

/// An [`Oracle`] that a player can keep.
pub trait OwnedOracle<G: Game>: Oracle<G> + Send + Sync {
    /// A copy for another thread.
    fn fork(&self) -> Box<dyn OwnedOracle<G>>;
}
