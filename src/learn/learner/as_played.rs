//! Learning during the games: the weights move after every ply.

use super::gradients::Prepared;
use super::lesson::{Lesson, Teacher, Visit};
use super::{Stepper, Worker};
use crate::learn::rule_state::Slots;
use crate::learn::self_play::{Ply, Wave};
use crate::learn::{Parameters, Rule};
use crate::net::{Evaluator, Outputs, Vector};

/// Where a game's latest move has led.
#[derive(Clone, Copy, Default)]
struct Arrival {
    value: Outputs,
    correction: Outputs,
    /// Its place among the latest ply's positions; `None` if the game has ended.
    position: Option<usize>,
}

#[derive(Default)]
pub struct Scratch {
    /// The positions `S_t`, and then `S_t+1`.
    before: Ply,
    after: Ply,
    /// For each game.
    arrivals: Vec<Arrival>,
    outputs: Vec<Outputs>,
    next_outputs: Vec<Outputs>,
}

pub fn learn<R: Rule>(
    teacher: &Teacher<R>,
    worker: &mut Worker<R>,
    wave: &mut dyn Wave,
    weights: &mut Vector,
    stepper: &mut Stepper,
) {
    worker.reset_traces(wave.games() * teacher.head.outputs());
    worker.as_played.before.clear();
    worker.as_played.arrivals.resize(wave.games(), Arrival::default());
    while wave.next_ply(&mut Evaluator { weights, pass: &mut *worker.pass }, &mut worker.as_played.after) {
        if !worker.as_played.before.games.is_empty() {
            worker.as_played.note_arrivals();
            learn_from_ply(teacher, worker, weights, stepper);
            stepper.step(weights, &mut worker.change, teacher.alpha);
        }
        std::mem::swap(&mut worker.as_played.before, &mut worker.as_played.after);
    }
}

impl Scratch {
    fn note_arrivals(&mut self) {
        let after = &self.after;
        for (at, &game) in after.games.iter().enumerate() {
            let correction = after.transitions[at].correction;
            self.arrivals[game] = Arrival { value: after.values[at], correction, position: Some(at) };
        }
        for ending in &after.endings {
            let correction = ending.transition.correction;
            self.arrivals[ending.game] = Arrival { value: ending.result, correction, position: None };
        }
    }
}

/// Both values of each step come from the same weights: those that have just chosen the move.
fn learn_from_ply<R: Rule>(
    teacher: &Teacher<R>,
    worker: &mut Worker<R>,
    weights: &mut Vector,
    stepper: &Stepper,
) {
    let Worker { pass, second_pass, pool, change, traces, memory, log, as_played, .. } = worker;
    let Scratch { before, after, arrivals, outputs, next_outputs } = as_played;
    let gradients = Prepared::new(&mut **pass, weights, before.positions.all(), outputs, pool);
    let next_gradients = R::USES_NEXT_GRADIENT
        .then(|| Prepared::new(&mut **second_pass, weights, after.positions.all(), next_outputs, pool));
    let mut weights = if stepper.is_plain() {
        Parameters::direct(weights)
    } else {
        Parameters::summed(weights, change, stepper.factor(teacher.alpha))
    };
    let count = teacher.head.outputs();
    for (at, &game) in before.games.iter().enumerate() {
        let traces = &mut traces[game * count..][..count];
        if before.transitions[at].is_cut {
            for trace in traces.iter_mut() {
                trace.reset();
            }
        }
        let arrival = arrivals[game];
        let lesson = Lesson {
            from: Visit {
                source: &gradients,
                position: at,
                viewpoint: before.viewpoints[at],
                outputs: outputs[at],
            },
            to: next_gradients.as_ref().zip(arrival.position).map(|(source, position)| Visit {
                source,
                position,
                viewpoint: after.viewpoints[position],
                outputs: next_outputs[position],
            }),
            next_value: arrival.value,
            correction: arrival.correction,
            is_last: arrival.position.is_none(),
            log,
        };
        teacher.part.call(|| teacher.teach(&lesson, traces, memory, &mut weights));
    }
}
