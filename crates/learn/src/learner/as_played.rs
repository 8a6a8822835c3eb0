//! Learning during the games: the weights move after every ply.
//!
//! [`play_and_learn`] hands each ply to [`AsPlayed`]. That pairs every game's new position with its
//! last, and [`Updater::update`] shows the step between them to the rule.

use std::ops::ControlFlow;

use tdlab_net::{Evaluator, Outputs, Vector};

use super::gradients::Prepared;
use super::updater::{EvaluatedPosition, Experience, Updater};
use super::worker::Worker;
use crate::optimisers::stepper::Stepper;
use crate::rule_api::rule::Ends;
use crate::rule_api::rule_state::Slots;
use crate::self_play::{Games, Ply, Student, play_and_learn};
use crate::{Parameters, Rule};

struct AsPlayed<'a, R: Rule> {
    updater: &'a Updater<'a, R>,
    worker: &'a mut Worker<R>,
    scratch: &'a mut Scratch,
    weights: &'a mut Vector,
    optimiser: &'a mut Stepper,
}

pub fn learn<R: Rule>(
    updater: &Updater<R>,
    worker: &mut Worker<R>,
    scratch: &mut Scratch,
    games: &mut dyn Games,
    weights: &mut Vector,
    optimiser: &mut Stepper,
) {
    let count = games.count();
    worker.reset_traces(count * updater.head.outputs());
    scratch.before.clear();
    scratch.successors.resize(count, Successor::default());
    let mut ply = std::mem::take(&mut worker.lists.ply);
    let mut student = AsPlayed {
        updater,
        worker,
        scratch,
        weights,
        optimiser,
    };
    play_and_learn(games, &mut student, &mut ply);
    worker.lists.ply = ply;
}

impl<R: Rule> Student for AsPlayed<'_, R> {
    fn network(&mut self) -> Evaluator<'_> {
        Evaluator::new(self.weights, &mut *self.worker.pass)
    }

    #[inline]
    fn learn_from(&mut self, ply: &mut Ply) -> ControlFlow<()> {
        // A game's first position has none before it to learn about.
        if !self.scratch.before.games.is_empty() {
            self.scratch.note_successors(ply);
            self.show_steps_to_rule(ply);
            let (change, alpha) = (&mut self.worker.change, self.updater.alpha);
            self.optimiser.step(self.weights, change, alpha);
        }
        std::mem::swap(&mut self.scratch.before, ply);
        ControlFlow::Continue(())
    }
}

impl<R: Rule> AsPlayed<'_, R> {
    /// Both values of each step come from the same weights: those that have just chosen the move.
    fn show_steps_to_rule(&mut self, after: &Ply) {
        let (updater, worker, scratch) = (self.updater, &mut *self.worker, &mut *self.scratch);
        let (before, weights, pool) = (&scratch.before, &mut *self.weights, &worker.pool);

        // V(S_t) and ∇V(S_t) in every game, and the same of S_t+1 for a rule that wants them.
        let (positions, outputs) = (before.positions.all(), &mut worker.lists.outputs);
        let gradients = Prepared::new(&mut *worker.pass, weights, positions, outputs, pool);
        let next_gradients = R::USES_NEXT_GRADIENT.then(|| {
            let (positions, outputs) = (after.positions.all(), &mut scratch.next_outputs);
            Prepared::new(&mut *worker.second_pass, weights, positions, outputs, pool)
        });

        let mut weights = if self.optimiser.is_plain() {
            Parameters::direct(weights)
        } else {
            let factor = self.optimiser.factor(updater.alpha);
            Parameters::summed(weights, &mut worker.change, factor)
        };
        let count = updater.head.outputs();
        for (at, &game) in before.games.iter().enumerate() {
            let traces = &mut worker.traces[game * count..][..count];
            if before.transitions[at].is_cut {
                for trace in traces.iter_mut() {
                    trace.reset();
                }
            }
            let successor = scratch.successors[game];
            let next = next_gradients.as_ref().zip(successor.position);
            let experience = Experience {
                from: EvaluatedPosition {
                    source: &gradients,
                    position: at,
                    viewpoint: before.viewpoints[at],
                    outputs: outputs[at],
                },
                to: next.map(|(source, position)| EvaluatedPosition {
                    source,
                    position,
                    viewpoint: after.viewpoints[position],
                    outputs: scratch.next_outputs[position],
                }),
                next_value: successor.value,
                correction: successor.correction,
                is_last: successor.position.is_none(),
                log: &worker.log,
                ends: R::USES_KEPT_WEIGHTS.then(|| Ends {
                    from: before.position(at),
                    to: successor.position.map(|position| after.position(position)),
                    valuer: &worker.valuer,
                }),
            };
            let update = || updater.update(&experience, traces, &mut worker.memory, &mut weights);
            updater.part.call(update);
        }
    }
}

/// Where a game's latest move has led.
#[derive(Clone, Copy, Default)]
struct Successor {
    value: Outputs,
    correction: Outputs,
    /// Its place among the latest ply's positions; `None` if the game has ended.
    position: Option<usize>,
}

#[derive(Default)]
pub struct Scratch {
    /// The positions `S_t`.
    before: Ply,
    /// For each game.
    successors: Vec<Successor>,
    next_outputs: Vec<Outputs>,
}

impl Scratch {
    fn note_successors(&mut self, after: &Ply) {
        for (at, &game) in after.games.iter().enumerate() {
            self.successors[game] = Successor {
                value: after.values[at],
                correction: after.transitions[at].correction,
                position: Some(at),
            };
        }
        for ending in &after.endings {
            self.successors[ending.game] = Successor {
                value: ending.result,
                correction: ending.transition.correction,
                position: None,
            };
        }
    }
}
