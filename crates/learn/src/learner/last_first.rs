//! Learning after the games, from each one's last position to its first.
//!
//! A batch's changes are summed and applied once. At batch 1 they are applied position by position
//! instead, each with the newest weights.

use std::ops::{ControlFlow, Range};

use rayon::prelude::*;
use tdlab_core::game::{InputRows, Positions, Side};
use tdlab_core::random::{Purpose, Stream};
use tdlab_net::{Evaluator, Head, Outputs, Vector};

use super::gradients::OnDemand;
use super::updater::{EvaluatedPosition, Experience, Updater};
use super::{Batch, OptimiserState, Worker};
use crate::replay::{Replay, StepTarget};
use crate::rule_state::Slots;
use crate::self_play::{Games, Ply, Transition, Watcher, play_and_learn};
use crate::{Parameters, Rule, room};

/// Nothing says beforehand how long games will be, so once a batch's take this many bytes, and at
/// each doubling, it makes sure of the room for more.
const FIRST_LOOK_FOR_ROOM: usize = 256 << 10;

/// One whole game.
#[derive(Default)]
struct Episode {
    positions: InputRows,
    viewpoints: Vec<Side>,
    /// How the game got to each position, and then to its end.
    transitions: Vec<Transition>,
    /// As targets for `First`.
    result: Outputs,
}

#[derive(Default)]
pub struct Scratch {
    episodes: Vec<Episode>,
    /// The positions of some whole games, which go through the network together.
    chunk: InputRows,
    outputs: Vec<Outputs>,
    output_gradients: Vec<Outputs>,
}

/// What the network said of a position, from that position's viewpoint.
#[derive(Clone, Copy)]
pub struct TimeStep {
    pub time: usize,
    pub viewpoint: Side,
    pub outputs: Outputs,
}

/// A step between two of some positions, or from one of them to the end.
#[derive(Clone, Copy)]
pub struct LastFirstStep<'a> {
    pub positions: Positions<'a>,
    pub from: TimeStep,
    pub to: Option<TimeStep>,
    pub target: StepTarget,
}

impl Episode {
    #[inline(always)]
    fn time_step(&self, time: usize, outputs: Outputs) -> TimeStep {
        TimeStep {
            time,
            viewpoint: self.viewpoints[time],
            outputs,
        }
    }

    #[inline(always)]
    fn step(&self, head: Head, from: TimeStep, to: Option<TimeStep>) -> LastFirstStep<'_> {
        let target = StepTarget {
            viewpoint: from.viewpoint,
            next_value: to.map_or(self.result, |to| head.reorient(to.outputs, to.viewpoint)),
            correction: self.transitions[from.time + 1].correction,
            is_last: to.is_none(),
        };
        LastFirstStep {
            positions: self.positions.all(),
            from,
            to,
            target,
        }
    }
}

impl<R: Rule> Worker<R> {
    /// Plays the batch's games to their ends, and gives them.
    fn play(
        &mut self,
        updater: &Updater<R>,
        games: &mut dyn Games,
        weights: &Vector,
    ) -> Vec<Episode> {
        let episodes = &mut self.last_first.episodes;
        episodes.resize_with(games.count(), Episode::default);
        for episode in episodes.iter_mut() {
            episode.positions.clear();
            episode.viewpoints.clear();
            episode.transitions.clear();
        }
        let (mut bytes, mut next_look) = (0, FIRST_LOOK_FOR_ROOM);
        let keep = |ply: &Ply, _: &mut Evaluator| {
            bytes +=
                size_of_val(ply.positions.all().end_to_end()) + size_of_val(&ply.transitions[..]);
            if bytes > next_look {
                next_look = 2 * bytes;
                if !room::can_grow_by(4 * bytes) {
                    // The batch's other sub_batches go on until their own first look.
                    episodes.clear();
                    updater.part.fail(
                        "keeps whole games, and these have grown too long for the memory that is left; a smaller \
                         `learner.batch` needs less",
                    );
                }
            }
            for (at, &game) in ply.games.iter().enumerate() {
                episodes[game]
                    .positions
                    .push(|out| out.extend_from_slice(ply.positions.row(at)));
                episodes[game].viewpoints.push(ply.viewpoints[at]);
                episodes[game].transitions.push(ply.transitions[at]);
            }
            for ending in &ply.endings {
                episodes[ending.game].transitions.push(ending.transition);
                episodes[ending.game].result = ending.result;
            }
            ControlFlow::Continue(())
        };
        let network = Evaluator {
            weights,
            pass: &mut *self.pass,
        };
        play_and_learn(games, &mut Watcher { network, see: keep }, &mut self.ply);
        std::mem::take(episodes)
    }

    /// [`Worker::show_rule`] for a step of a game, across whose exploratory moves nothing is passed
    /// back.
    #[inline(always)]
    fn learn_from_step(
        &mut self,
        updater: &Updater<R>,
        episode: &Episode,
        step: LastFirstStep,
        weights: &Vector,
        factor: f32,
    ) -> Outputs {
        if episode.transitions[step.from.time + 1].is_cut {
            for trace in &mut self.traces {
                trace.reset();
            }
        }
        self.show_rule(updater, step, weights, factor)
    }

    /// Gives the output gradient of the rule's step along `from`'s own gradient. Any other change
    /// is added to `self.change`.
    #[inline(always)]
    pub(super) fn show_rule(
        &mut self,
        updater: &Updater<R>,
        step: LastFirstStep,
        weights: &Vector,
        factor: f32,
    ) -> Outputs {
        let LastFirstStep {
            positions,
            from,
            to,
            target,
        } = step;
        // With all of this inside the guard, the rule is compiled for the one kind of `Parameters`
        // that it gets here.
        updater.part.call(|| {
            let source = OnDemand::new(&mut *self.second_pass, weights, positions, &self.pool);
            let evaluated = |TimeStep {
                                 time,
                                 viewpoint,
                                 outputs,
                             }| EvaluatedPosition {
                source: &source,
                position: time,
                viewpoint,
                outputs,
            };
            let experience = Experience {
                from: evaluated(from),
                to: to.map(evaluated),
                next_value: target.next_value,
                correction: target.correction,
                is_last: target.is_last,
                log: &self.log,
            };
            let mut weights =
                Parameters::summed(weights, &mut self.change, factor).deferring(from.time);
            updater.update(
                &experience,
                &mut self.traces,
                &mut self.memory,
                &mut weights,
            );
            weights.output_gradient
        })
    }

    /// Adds the changes of some whole games to `self.change`, with one pass each way through the
    /// network.
    fn learn_from_chunk(
        &mut self,
        updater: &Updater<R>,
        episodes: &[Episode],
        weights: &Vector,
        factor: f32,
    ) {
        let Scratch {
            chunk,
            outputs,
            output_gradients,
            ..
        } = &mut self.last_first;
        chunk.clear();
        for inputs in episodes
            .iter()
            .flat_map(|episode| episode.positions.all().iter())
        {
            chunk.push(|out| out.extend_from_slice(inputs));
        }
        if chunk.len() == 0 {
            return;
        }
        self.pass.forward(weights, chunk.all(), outputs);
        output_gradients.resize(outputs.len(), Outputs::default());

        let mut first_row = 0;
        for episode in episodes {
            self.reset_traces(updater.head.outputs());
            let mut to = None;
            for time in (0..episode.positions.len()).rev() {
                let from = episode.time_step(time, self.last_first.outputs[first_row + time]);
                let step = episode.step(updater.head, from, to);
                if updater.keeps_steps {
                    self.new_steps
                        .push(episode.positions.row(time), step.target);
                }
                self.last_first.output_gradients[first_row + time] =
                    self.learn_from_step(updater, episode, step, weights, factor);
                to = Some(from);
            }
            first_row += episode.positions.len();
        }
        let Scratch {
            chunk,
            output_gradients,
            ..
        } = &self.last_first;
        self.pass
            .backward(weights, chunk.all(), output_gradients, &mut self.change);
    }
}

/// The next run of whole games that has at least `positions` positions, or all the rest.
fn next_chunk(episodes: &[Episode], first: usize, positions: usize) -> Range<usize> {
    let (mut end, mut count) = (first, 0);
    while end < episodes.len() && count < positions {
        count += episodes[end].positions.len();
        end += 1;
    }
    first..end
}

pub fn learn_stepwise<R: Rule>(
    updater: &Updater<R>,
    worker: &mut Worker<R>,
    games: &mut dyn Games,
    weights: &mut Vector,
    optimiser: &mut OptimiserState,
) {
    let episodes = worker.play(updater, games, weights);
    let factor = optimiser.factor(updater.alpha);
    for episode in &episodes {
        worker.reset_traces(updater.head.outputs());
        let mut to = None;
        for time in (0..episode.positions.len()).rev() {
            let position = episode.positions.slice(time..time + 1);
            worker
                .pass
                .forward(weights, position, &mut worker.last_first.outputs);
            let from = episode.time_step(time, worker.last_first.outputs[0]);
            let step = episode.step(updater.head, from, to);
            let output_gradient = worker.learn_from_step(updater, episode, step, weights, factor);
            if optimiser.is_plain() {
                worker
                    .pass
                    .backward_into_weights(weights, position.row(0), &output_gradient);
            } else {
                worker
                    .pass
                    .backward(weights, position, &[output_gradient], &mut worker.change);
            }
            optimiser.step(weights, &mut worker.change, updater.alpha);
            to = Some(from);
        }
    }
    worker.last_first.episodes = episodes;
}

/// The sub_batches are spread over the current rayon pool, and their changes are summed in order.
pub fn learn_at_once<R: Rule>(
    updater: &Updater<R>,
    workers: &mut [Worker<R>],
    batch: Batch,
    replay: Option<&mut Replay>,
    weights: &mut Vector,
    optimiser: &mut OptimiserState,
) {
    let factor = optimiser.factor(updater.alpha);
    let Batch {
        sub_batches,
        seed,
        first_game,
        ..
    } = batch;
    workers
        .par_iter_mut()
        .zip(sub_batches)
        .enumerate()
        .with_max_len(1)
        .for_each(|(number, (worker, games))| {
            let episodes = worker.play(updater, *games, weights);
            let mut chunk = 0..0;
            while chunk.end < episodes.len() {
                chunk = next_chunk(&episodes, chunk.end, worker.pass.preferred_positions());
                worker.learn_from_chunk(updater, &episodes[chunk.clone()], weights, factor);
            }
            worker.last_first.episodes = episodes;
            if let Some(replay) = &replay {
                // A batch has no more sub_batches than games, so no two sub_batches of a run share
                // a stream.
                let draws = Stream::new(seed, Purpose::Replay, first_game + number as u64);
                worker.learn_from_replay(updater, replay, draws, weights, factor);
            }
        });
    if let Some(replay) = replay {
        for worker in workers.iter_mut() {
            for (inputs, target) in worker.new_steps.iter() {
                replay.push(inputs, target);
            }
            worker.new_steps.clear();
        }
    }
    let (first, others) = workers.split_first_mut().expect("a batch has a part");
    for other in others {
        first.change.absorb(1.0, &mut other.change);
    }
    optimiser.step(weights, &mut first.change, updater.alpha);
}
