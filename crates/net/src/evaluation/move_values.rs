//! A network's opinion of the moves of some decisions. Self-play and matches choose moves through
//! it alike.

use tdlab_core::Stream;
use tdlab_core::game::{Candidate, Candidates, Encoder, Game, OpenCandidate, Side, first_best};

use crate::{Estimate, Head, Outputs};

/// More than any estimate that has not blown up, so that a move that wins at once is never passed
/// over.
const CERTAINTY: f32 = 100.0;

/// One decision. Its moves are counted from its own first.
#[derive(Clone, Copy)]
pub struct Decision {
    pub mover: Side,
    /// A move whose value is wanted even if it is not the best.
    #[cfg_attr(
        not(feature = "gpu"),
        expect(dead_code, reason = "the processor values every move")
    )]
    pub exploratory_move: Option<usize>,
    /// The answer: the first of the moves that give the mover the most points.
    pub best: usize,
}

#[derive(Clone)]
pub struct MoveValues {
    pub head: Head,
    /// Whether `Evaluator::choose` has to find the outputs of all the moves.
    pub needs_every_value: bool,
    pub(crate) candidates: Candidates,
    pub(crate) decisions: Vec<Decision>,
    /// For each candidate. After `Evaluator::choose`, only those of the best and the exploratory
    /// moves are sure to be there.
    pub(crate) outputs: Vec<Outputs>,
}

/// The factor and the offset that turn the points of a candidate's outputs into its worth to
/// `mover`.
#[inline]
pub(crate) fn terms(kind: Candidate, mover: Side) -> [f32; 2] {
    match kind {
        Candidate::Open(viewpoint) => [if viewpoint == mover { 1.0 } else { -1.0 }, 0.0],
        Candidate::Over(points) => match f32::from(points * mover.sign()) {
            won if won > 0.0 => [0.0, CERTAINTY + won],
            other => [0.0, other],
        },
    }
}

impl MoveValues {
    pub fn new(head: Head) -> Self {
        Self {
            head,
            needs_every_value: false,
            candidates: Candidates::default(),
            decisions: Vec::new(),
            outputs: Vec::new(),
        }
    }

    pub fn clear(&mut self) {
        self.candidates.clear();
        self.decisions.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.decisions.is_empty()
    }

    /// Adds the decision of a state, and gives its number.
    #[inline]
    pub fn add<G: Game>(
        &mut self,
        game: &G,
        encoder: &dyn Encoder<G>,
        state: &G::State,
        moves: &[G::Move],
        exploratory_move: Option<usize>,
    ) -> usize {
        encoder.encode_moves(game, state, moves, &mut self.candidates);
        self.decisions.push(Decision {
            mover: game.turn(state).side().unwrap_or(Side::First),
            exploratory_move,
            best: 0,
        });
        self.decisions.len() - 1
    }

    /// Has `evaluate` find every move's outputs, and finds each decision's best.
    #[inline]
    pub(crate) fn evaluate_by(&mut self, evaluate: impl FnOnce(&Candidates, &mut Vec<Outputs>)) {
        evaluate(&self.candidates, &mut self.outputs);
        for decision in 0..self.decisions.len() {
            self.settle(decision);
        }
    }

    /// Finds a decision's best move. Each head gets a loop of its own, with no branch in it.
    #[inline]
    fn settle(&mut self, number: usize) {
        self.decisions[number].best = match self.head {
            Head::Win => self.find_best(number, |outputs| Head::Win.points(outputs)),
            Head::Points => self.find_best(number, |outputs| Head::Points.points(outputs)),
            Head::Equity | Head::Linear => {
                self.find_best(number, |outputs| Head::Linear.points(outputs))
            }
        };
    }

    #[inline(always)]
    fn find_best(&self, number: usize, points: impl Fn(&Outputs) -> f32) -> usize {
        first_best(self.worths(number, points))
    }

    /// What each of a decision's moves is worth to its mover.
    #[inline(always)]
    fn worths(&self, number: usize, points: impl Fn(&Outputs) -> f32) -> impl Iterator<Item = f32> {
        let mover = self.decisions[number].mover;
        let all = self.candidates.of(number);
        let kinds = self.candidates.kinds[all.clone()].iter();
        kinds.zip(&self.outputs[all]).map(move |(&kind, outputs)| {
            let [factor, offset] = terms(kind, mover);
            factor * points(outputs) + offset
        })
    }

    #[inline]
    pub fn best(&self, decision: usize) -> usize {
        self.decisions[decision].best
    }

    /// Draws a move by the softmax of what each is worth to the mover. It needs every move's
    /// outputs.
    pub fn draw(&self, decision: usize, temperature: f64, dice: &mut Stream) -> usize {
        let best = self.best(decision);
        let worths = || self.worths(decision, |outputs| self.head.points(outputs));
        // A forced move takes no dice, so that it is no matter whether a rule has it valued.
        if self.candidates.of(decision).len() == 1 {
            return best;
        }
        let top = worths().fold(f32::NEG_INFINITY, f32::max);
        let odds = || worths().map(|worth| (f64::from(worth - top) / temperature).exp());
        let mut ticket = dice.fraction() * odds().sum::<f64>();
        let holds_the_ticket = |odds: f64| {
            ticket -= odds;
            ticket < 0.0
        };
        odds().position(holds_the_ticket).unwrap_or(best)
    }

    /// The mover's expected points after the best move.
    pub fn best_score(&self, decision: usize) -> f32 {
        let Decision { mover, best, .. } = self.decisions[decision];
        self.estimate_in(decision, best, mover).points
    }

    fn estimate_in(&self, decision: usize, index: usize, side: Side) -> Estimate {
        let head = self.head;
        match self.candidates.kinds[self.candidates.of(decision).start + index] {
            Candidate::Open(_) => head.estimate(&head.reorient(self.value(decision, index), side)),
            Candidate::Over(points) => Estimate::of_result(points * side.sign()),
        }
    }

    /// A move's outputs from `First`'s viewpoint: exact if it ends the game.
    #[inline]
    pub fn value(&self, decision: usize, index: usize) -> Outputs {
        let candidate = self.candidates.of(decision).start + index;
        match self.candidates.kinds[candidate] {
            Candidate::Open(viewpoint) => self.head.reorient(self.outputs[candidate], viewpoint),
            Candidate::Over(points) => self.head.targets(points),
        }
    }
}

/// For a GPU's proof.
impl MoveValues {
    /// How far the best moves and their outputs are from those of `expected`, which has the same
    /// decisions with every move's outputs. It is infinite for nonsense.
    pub fn gap_to(&self, expected: &Self) -> f32 {
        let mut gaps = Vec::new();
        for (number, &Decision { best, .. }) in self.decisions.iter().enumerate() {
            if best >= self.candidates.of(number).len() {
                return f32::INFINITY;
            }
            let points = |index| self.head.points(&expected.value(number, index));
            gaps.push(points(best) - points(expected.best(number)));
            let (found, right) = (self.value(number, best), expected.value(number, best));
            gaps.extend((0..self.head.outputs()).map(|k| found[k] - right[k]));
        }
        let size = |gap: f32| {
            if gap.is_nan() {
                f32::INFINITY
            } else {
                gap.abs()
            }
        };
        gaps.into_iter().map(size).fold(0.0, f32::max)
    }
}

/// For a shortlist. Both need every move's outputs.
impl MoveValues {
    /// Replaces `listed` with the same decisions, each with only its `length` best moves.
    pub fn shortlist(&self, length: usize, listed: &mut Self) {
        let mut scores = Vec::with_capacity(self.candidates.kinds.len());
        listed.clear();
        for (number, &decision) in self.decisions.iter().enumerate() {
            let all = self.candidates.of(number);
            scores.clear();
            scores.extend(self.worths(number, |outputs| self.head.points(outputs)));
            listed.decisions.push(Decision {
                exploratory_move: None,
                best: 0,
                ..decision
            });
            let best_first = (0..length.min(all.len())).map(|_| {
                let best = first_best(scores.iter().copied());
                scores[best] = f32::NEG_INFINITY;
                all.start + best
            });
            listed
                .candidates
                .push_subset(&self.candidates, number, best_first);
        }
    }

    /// The moves after which the game goes on, with their outputs. `turn` picks the decision,
    /// counting round and round.
    pub fn open_moves_of_one_decision(
        &self,
        turn: usize,
    ) -> impl Iterator<Item = (OpenCandidate<'_>, Outputs)> {
        let picked = turn.checked_rem(self.decisions.len()).into_iter();
        let open = picked.flat_map(|decision| self.candidates.open_of(decision));
        open.map(|candidate| (candidate, self.outputs[candidate.number]))
    }
}

/// For a single decision, after [`MoveValues::of_moves`].
impl MoveValues {
    /// Puts better values, for `First`, in place of the network's, and gives the best move then.
    pub fn overrule(&mut self, better: impl Fn(usize) -> Option<Outputs>) -> usize {
        for (index, &kind) in self.candidates.kinds.iter().enumerate() {
            if let (Candidate::Open(viewpoint), Some(value)) = (kind, better(index)) {
                self.outputs[index] = self.head.reorient(value, viewpoint);
            }
        }
        self.settle(0);
        self.best(0)
    }

    /// `side`'s prospects after a move.
    pub fn estimate(&self, index: usize, side: Side) -> Estimate {
        self.estimate_in(0, index, side)
    }

    /// The mover's expected points after each move. An estimate above an outright win is the
    /// network's error.
    pub fn scores(&self) -> Vec<f32> {
        let (mover, top) = (self.decisions[0].mover, self.best_score(0));
        let score = |index| self.estimate(index, mover).points.min(top);
        (0..self.outputs.len()).map(score).collect()
    }
}
