//! A network's opinion of the moves of some decisions. Self-play and matches choose moves through it alike.

use std::ops::Range;

use crate::game::{Candidate, Candidates, Encoder, Game, Side, Turn};
use crate::net::{Estimate, Evaluator, Head, Outputs};

#[derive(Clone)]
pub(crate) struct Appraisal {
    pub candidates: Candidates,
    pub head: Head,
    outputs: Vec<Outputs>,
}

impl Appraisal {
    pub fn new(head: Head) -> Self {
        Self { candidates: Candidates::default(), head, outputs: Vec::new() }
    }

    pub fn evaluate(&mut self, net: &mut dyn Evaluator) {
        net.evaluate(&self.candidates, &mut self.outputs);
    }

    /// The candidate in `range` that gives `mover` the most points. A move that wins at once outranks every
    /// estimate, and the first wins a tie.
    pub fn best(&self, range: Range<usize>, mover: Side) -> usize {
        const CERTAINTY: f32 = 100.0;
        let (mut best, mut top) = (range.start, f32::NEG_INFINITY);
        let candidates = self.candidates.kinds[range.clone()].iter().zip(&self.outputs[range.clone()]);
        for (candidate, (kind, outputs)) in range.zip(candidates) {
            let score = match *kind {
                Candidate::Open(viewpoint) if viewpoint == mover => self.head.points(outputs),
                Candidate::Open(_) => -self.head.points(outputs),
                Candidate::Over(points) => match f32::from(points * mover.sign()) {
                    won if won > 0.0 => CERTAINTY + won,
                    other => other,
                },
            };
            (best, top) = std::hint::select_unpredictable(score > top, (candidate, score), (best, top));
        }
        best
    }

    /// Puts a better value, for `First`, in place of the network's.
    pub fn overrule(&mut self, candidate: usize, value: Outputs) {
        if let Candidate::Open(viewpoint) = self.candidates.kinds[candidate] {
            self.outputs[candidate] = self.head.reorient(value, viewpoint);
        }
    }

    /// A candidate's outputs from `First`'s viewpoint: exact if it ends the game.
    pub fn value(&self, candidate: usize) -> Outputs {
        match self.candidates.kinds[candidate] {
            Candidate::Open(viewpoint) => self.head.reorient(self.outputs[candidate], viewpoint),
            Candidate::Over(points) => self.head.targets(points),
        }
    }

    /// Evaluates the moves of one decision and nothing else.
    pub fn of_moves<G: Game>(
        &mut self,
        (game, encoder): (&G, &dyn Encoder<G>),
        net: &mut dyn Evaluator,
        state: &G::State,
        moves: &[G::Move],
    ) {
        self.candidates.clear();
        encoder.encode_moves(game, state, moves, &mut self.candidates);
        self.evaluate(net);
    }

    /// `First`'s outputs in a state that a move has led to: exact if the game is over.
    pub fn of_state<G: Game>(
        &mut self,
        (game, encoder): (&G, &dyn Encoder<G>),
        net: &mut dyn Evaluator,
        state: &G::State,
    ) -> Outputs {
        if let Turn::Over(points) = game.turn(state) {
            return self.head.targets(points);
        }
        self.candidates.clear();
        self.candidates.begin_decision(|inputs| encoder.encode(game, state, inputs));
        self.candidates.push(Candidate::Open(encoder.viewpoint(game, state)), |_| ());
        self.evaluate(net);
        self.value(0)
    }

    /// `side`'s prospects after a candidate.
    pub fn estimate(&self, candidate: usize, side: Side) -> Estimate {
        match self.candidates.kinds[candidate] {
            Candidate::Open(_) => self.head.estimate(&self.head.reorient(self.value(candidate), side)),
            Candidate::Over(points) => Estimate::of_result(points * side.sign()),
        }
    }
}
