//! Choosing moves by coarse outputs, with a second look at those that are too close to call.

use super::appraisal::terms;
use super::{Appraisal, Head, Outputs, first_best};
use crate::game::{Candidates, Leaders};

/// What the rounding of the outputs themselves can do to a move's worth.
const LEAST_MARGIN: f32 = 1e-6;

/// The moves of one decision that may be its best, with working memory for their second look.
#[derive(Clone, Default)]
pub(super) struct NearTies {
    /// Their numbers among all the appraisal's candidates.
    numbers: Vec<usize>,
    candidates: Candidates,
    outputs: Vec<Outputs>,
}

impl NearTies {
    /// Finds each decision's best move, when rounding may have moved two logits `logit_margin` apart. `evaluate` gives better
    /// outputs. It is also asked for every move of a decision that explores, since the learner is shown those.
    #[inline(always)]
    pub fn settle(
        &mut self,
        appraisal: &mut Appraisal,
        logit_margin: f32,
        mut evaluate: impl FnMut(&Candidates, &mut Vec<Outputs>),
    ) {
        for number in 0..appraisal.decisions.len() {
            let head = appraisal.head;
            let Leaders { best, top, second } = match head {
                Head::Points => Leaders::of(appraisal.worths(number, |outputs| Head::Points.points(outputs))),
                _ => Leaders::of(appraisal.worths(number, |outputs| head.points(outputs))),
            };
            let outputs = &appraisal.outputs[appraisal.candidates.of(number).start + best];
            let margin = match appraisal.decisions[number].exploratory_move {
                Some(_) => f32::INFINITY,
                None => LEAST_MARGIN + logit_margin * steepness(head, outputs),
            };
            appraisal.decisions[number].best = if second < top - margin {
                best
            } else {
                self.list(appraisal, number, top - margin);
                evaluate(&self.candidates, &mut self.outputs);
                self.decide(appraisal, number)
            };
        }
    }

    /// Lists the moves of a decision that are not worth less than `least`.
    fn list(&mut self, appraisal: &Appraisal, number: usize, least: f32) {
        let worths = appraisal.worths(number, |outputs| appraisal.head.points(outputs));
        self.numbers.clear();
        for (candidate, worth) in appraisal.candidates.of(number).zip(worths) {
            if worth >= least || worth.is_nan() {
                self.numbers.push(candidate);
            }
        }
        self.candidates.clear();
        self.candidates.push_subset(&appraisal.candidates, number, self.numbers.iter().copied());
    }

    /// Gives the appraisal the better outputs, and finds the best of the listed moves.
    fn decide(&self, appraisal: &mut Appraisal, number: usize) -> usize {
        for (&candidate, &outputs) in self.numbers.iter().zip(&self.outputs) {
            appraisal.outputs[candidate] = outputs;
        }
        let mover = appraisal.decisions[number].mover;
        let worths = self.candidates.kinds.iter().zip(&self.outputs).map(|(&kind, outputs)| {
            let [factor, offset] = terms(kind, mover);
            factor * appraisal.head.points(outputs) + offset
        });
        self.numbers[first_best(worths)] - appraisal.candidates.of(number).start
    }
}

/// The most that the points of these outputs move when each logit moves by 1. A win counts twice, as in the points.
#[inline(always)]
fn steepness(head: Head, outputs: &Outputs) -> f32 {
    outputs[..head.outputs()].iter().fold(head.slope(outputs[0]), |sum, &y| sum + head.slope(y))
}
