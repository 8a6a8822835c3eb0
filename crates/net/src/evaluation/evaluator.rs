//! Asking a network for the values of moves.

use tdlab_core::game::{Candidate, Encoder, Game, Turn};

use crate::{MoveValues, Outputs, Pass, Vector};

/// Weights that stand still, and one thread's pass through them: all that choosing a move needs.
pub struct Evaluator<'a> {
    pub weights: &'a Vector,
    pub pass: &'a mut dyn Pass,
}

impl<'a> Evaluator<'a> {
    #[inline]
    pub fn new(weights: &'a Vector, pass: &'a mut dyn Pass) -> Self {
        Self { weights, pass }
    }

    /// Finds the best move of each decision.
    #[inline]
    pub fn choose(&mut self, move_values: &mut MoveValues) {
        if move_values.is_empty() {
            return;
        }
        if move_values.needs_every_value {
            move_values.evaluate(self);
        } else {
            self.pass.choose(self.weights, move_values);
        }
    }
}

impl MoveValues {
    /// Finds every move's outputs, and so each decision's best.
    #[inline]
    pub fn evaluate(&mut self, net: &mut Evaluator) {
        self.evaluate_by(|candidates, outputs| net.pass.evaluate(net.weights, candidates, outputs));
    }

    /// Evaluates the moves, and gives the best.
    pub fn of_moves<G: Game>(
        &mut self,
        game: &G,
        encoder: &dyn Encoder<G>,
        net: &mut Evaluator,
        state: &G::State,
        moves: &[G::Move],
    ) -> usize {
        self.clear();
        self.add(game, encoder, state, moves, None);
        self.evaluate(net);
        self.best(0)
    }

    /// `First`'s outputs in a state that a move has led to: exact if the game is over.
    pub fn of_state<G: Game>(
        &mut self,
        game: &G,
        encoder: &dyn Encoder<G>,
        net: &mut Evaluator,
        state: &G::State,
    ) -> Outputs {
        if let Turn::Over(points) = game.turn(state) {
            return self.head.targets(points);
        }
        self.clear();
        let candidates = &mut self.candidates;
        candidates.begin_decision(|inputs| encoder.encode(game, state, inputs));
        candidates.push(Candidate::Open(encoder.viewpoint(game, state)), |_| ());
        self.evaluate(net);
        self.value(0, 0)
    }
}
