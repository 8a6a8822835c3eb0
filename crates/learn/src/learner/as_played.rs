//! Learning during the games: the weights move after every ply.

use std::ops::ControlFlow;

use tdlab_net::{Evaluator, Outputs, Vector};

use super::gradients::Prepared;
use super::updater::{EvaluatedPosition, Experience, Updater};
use super::{OptimiserState, Worker};
use crate::rule_state::Slots;
use crate::self_play::{Games, Ply, Student, play_and_learn};
use crate::{Parameters, Rule};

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
    outputs: Vec<Outputs>,
    next_outputs: Vec<Outputs>,
}

struct AsPlayed<'a, R: Rule> {
    updater: &'a Updater<'a, R>,
    worker: &'a mut Worker<R>,
    weights: &'a mut Vector,
    optimiser: &'a mut OptimiserState,
}

pub fn learn<R: Rule>(
    updater: &Updater<R>,
    worker: &mut Worker<R>,
    games: &mut dyn Games,
    weights: &mut Vector,
    optimiser: &mut OptimiserState,
) {
    worker.reset_traces(games.count() * updater.head.outputs());
    worker.as_played.before.clear();
    worker
        .as_played
        .successors
        .resize(games.count(), Successor::default());
    let mut ply = std::mem::take(&mut worker.ply);
    play_and_learn(
        games,
        &mut AsPlayed {
            updater,
            worker,
            weights,
            optimiser,
        },
        &mut ply,
    );
    worker.ply = ply;
}

impl<R: Rule> Student for AsPlayed<'_, R> {
    fn network(&mut self) -> Evaluator<'_> {
        Evaluator {
            weights: self.weights,
            pass: &mut *self.worker.pass,
        }
    }

    #[inline]
    fn learn_from(&mut self, ply: &mut Ply) -> ControlFlow<()> {
        let Self {
            updater,
            worker,
            weights,
            optimiser,
        } = self;
        // A game's first position has none before it to learn about.
        if !worker.as_played.before.games.is_empty() {
            worker.as_played.note_successors(ply);
            learn_from_ply(updater, worker, ply, weights, optimiser);
            optimiser.step(weights, &mut worker.change, updater.alpha);
        }
        std::mem::swap(&mut worker.as_played.before, ply);
        ControlFlow::Continue(())
    }
}

impl Scratch {
    fn note_successors(&mut self, after: &Ply) {
        for (at, &game) in after.games.iter().enumerate() {
            let correction = after.transitions[at].correction;
            self.successors[game] = Successor {
                value: after.values[at],
                correction,
                position: Some(at),
            };
        }
        for ending in &after.endings {
            let correction = ending.transition.correction;
            self.successors[ending.game] = Successor {
                value: ending.result,
                correction,
                position: None,
            };
        }
    }
}

/// Both values of each step come from the same weights: those that have just chosen the move.
fn learn_from_ply<R: Rule>(
    updater: &Updater<R>,
    worker: &mut Worker<R>,
    after: &Ply,
    weights: &mut Vector,
    optimiser: &OptimiserState,
) {
    let Worker {
        pass,
        second_pass,
        pool,
        change,
        traces,
        memory,
        log,
        as_played,
        ..
    } = worker;
    let Scratch {
        before,
        successors,
        outputs,
        next_outputs,
    } = as_played;
    let gradients = Prepared::new(&mut **pass, weights, before.positions.all(), outputs, pool);
    let next_gradients = R::USES_NEXT_GRADIENT.then(|| {
        Prepared::new(
            &mut **second_pass,
            weights,
            after.positions.all(),
            next_outputs,
            pool,
        )
    });
    let mut weights = if optimiser.is_plain() {
        Parameters::direct(weights)
    } else {
        Parameters::summed(weights, change, optimiser.factor(updater.alpha))
    };
    let count = updater.head.outputs();
    for (at, &game) in before.games.iter().enumerate() {
        let traces = &mut traces[game * count..][..count];
        if before.transitions[at].is_cut {
            for trace in traces.iter_mut() {
                trace.reset();
            }
        }
        let successor = successors[game];
        let experience = Experience {
            from: EvaluatedPosition {
                source: &gradients,
                position: at,
                viewpoint: before.viewpoints[at],
                outputs: outputs[at],
            },
            to: next_gradients
                .as_ref()
                .zip(successor.position)
                .map(|(source, position)| EvaluatedPosition {
                    source,
                    position,
                    viewpoint: after.viewpoints[position],
                    outputs: next_outputs[position],
                }),
            next_value: successor.value,
            correction: successor.correction,
            is_last: successor.position.is_none(),
            log,
        };
        updater
            .part
            .call(|| updater.update(&experience, traces, memory, &mut weights));
    }
}
