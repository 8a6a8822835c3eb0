//! The self-play loop of Tesauro's "Temporal Difference Learning and TD-Gammon" (1995).

use std::ops::ControlFlow;

use tdlab_net::{Evaluator, MoveValues};

use super::ply::Ply;

/// Plays some games to their ends, side by side, with the student's network on both sides.
///
/// In the paper there is one game at a time, which is `learner.batch = 1`. With a
/// `learner.opponent`, the other side's moves are part of rolling the dice.
#[inline]
pub fn play_and_learn(games: &mut dyn Games, student: &mut impl Student, ply: &mut Ply) {
    while !games.are_over() {
        ply.clear();
        let mut network = student.network();

        // Roll the dice, and list the position that each legal move would lead to.
        let moves = games.roll_and_list_moves(&mut network, ply);

        // Value those positions. The best move is the one whose position suits the mover best.
        network.choose(moves);

        // Make it. The ply now holds the new position, or the result if the game has ended.
        games.make_moves(&mut network, ply);

        // Move the value of the position before towards this one. In `rules/traces.rs`, that is:
        //
        //     δ = Y(t+1) − Y(t)       the result stands in for the last Y
        //     e ← λe + ∇Y(t)
        //     w ← w + αδe
        //
        // A forward view, such as `rules/lambda_return.rs`, keeps the ply until the game is over.
        if student.learn_from(ply).is_break() {
            return;
        }
    }
}

/// Games that are played in lock step: a ply is one move in each that is still going.
pub trait Games: Send {
    /// How many there were at the start.
    fn count(&self) -> usize;

    fn are_over(&self) -> bool;

    /// Takes every game to its next decision, and gives the moves that need a value.
    fn roll_and_list_moves(&mut self, network: &mut Evaluator, ply: &mut Ply) -> &mut MoveValues;

    /// Makes each game's best move, unless it is time to explore, and adds the outcome to `ply`.
    fn make_moves(&mut self, network: &mut Evaluator, ply: &mut Ply);
}

/// Whoever owns the network that plays. For `traces` it is `AsPlayed`, in `learner/as_played.rs`.
pub trait Student {
    fn network(&mut self) -> Evaluator<'_>;

    /// It may keep the ply's contents. `Break` ends the games.
    fn learn_from(&mut self, ply: &mut Ply) -> ControlFlow<()>;
}
