//! Learning after the games, from each one's last position to its first.
//!
//! A batch's changes are summed and applied once. At batch 1 they are applied position by position
//! instead, each with the newest weights.

use std::ops::Range;

use rayon::prelude::*;
use tdlab_core::random::{Purpose, Stream};
use tdlab_net::{Evaluator, Outputs, Vector};

use super::any_learner::Batch;
use super::episode::{Episode, LastFirstStep};
use super::updater::Updater;
use super::worker::Worker;
use crate::optimisers::stepper::Stepper;
use crate::rule_api::rule_state::Slots;
use crate::self_play::{Games, Ply, Watcher, play_and_learn};
use crate::state::replay::Replay;
use crate::{Rule, room};

/// Nothing says beforehand how long games will be. So once they take this many bytes, and at each
/// doubling, the worker makes sure of the room for more.
const FIRST_LOOK_FOR_ROOM: usize = 256 << 10;

impl<R: Rule> Worker<R> {
    /// Plays the batch's games to their ends, and gives them.
    fn play(
        &mut self,
        updater: &Updater<R>,
        games: &mut dyn Games,
        weights: &Vector,
    ) -> Vec<Episode> {
        let episodes = &mut self.lists.episodes;
        episodes.resize_with(games.count(), Episode::default);
        for episode in episodes.iter_mut() {
            episode.positions.clear();
            episode.viewpoints.clear();
            episode.transitions.clear();
        }
        let (mut bytes, mut next_look) = (0, FIRST_LOOK_FOR_ROOM);
        let see = |ply: &Ply, _: &mut Evaluator| {
            bytes +=
                size_of_val(ply.positions.all().end_to_end()) + size_of_val(&ply.transitions[..]);
            if bytes > next_look {
                next_look = 2 * bytes;
                if !room::can_grow_by(4 * bytes) {
                    // The other sub-batches go on until their own first look.
                    episodes.clear();
                    updater.part.fail(
                        "keeps whole games, and these have grown too long for the memory that is \
                         left; a smaller `learner.batch` needs less",
                    );
                }
            }
            for (at, &game) in ply.games.iter().enumerate() {
                let (episode, inputs) = (&mut episodes[game], ply.positions.row(at));
                episode.positions.push(|out| out.extend_from_slice(inputs));
                episode.viewpoints.push(ply.viewpoints[at]);
                episode.transitions.push(ply.transitions[at]);
            }
            for ending in &ply.endings {
                episodes[ending.game].transitions.push(ending.transition);
                episodes[ending.game].result = ending.result;
            }
            true
        };
        let network = Evaluator::new(weights, &mut *self.pass);
        play_and_learn(games, &mut Watcher { network, see }, &mut self.lists.ply);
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

    /// Adds the changes of some whole games to `self.change`, with one pass each way through the
    /// network.
    fn learn_from_chunk(
        &mut self,
        updater: &Updater<R>,
        episodes: &[Episode],
        weights: &Vector,
        factor: f32,
    ) {
        let (chunk, outputs) = (&mut self.lists.chunk, &mut self.lists.outputs);
        chunk.clear();
        for episode in episodes {
            for inputs in episode.positions.all().iter() {
                chunk.push(|out| out.extend_from_slice(inputs));
            }
        }
        if chunk.len() == 0 {
            return;
        }
        self.pass.forward(weights, chunk.all(), outputs);
        let gradients = &mut self.lists.output_gradients;
        gradients.resize(outputs.len(), Outputs::default());

        let mut first_row = 0;
        for episode in episodes {
            self.reset_traces(updater.head.outputs());
            let mut to = None;
            for time in (0..episode.positions.len()).rev() {
                let from = episode.time_step(time, self.lists.outputs[first_row + time]);
                let step = episode.step(updater.head, from, to);
                if updater.keeps_steps {
                    let inputs = episode.positions.row(time);
                    self.lists.new_steps.push(inputs, step.target);
                }
                self.lists.output_gradients[first_row + time] =
                    self.learn_from_step(updater, episode, step, weights, factor);
                to = Some(from);
            }
            first_row += episode.positions.len();
        }
        let (chunk, gradients) = (self.lists.chunk.all(), &self.lists.output_gradients);
        self.pass
            .backward(weights, chunk, gradients, &mut self.change);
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

/// For a batch of one game.
pub fn learn_stepwise<R: Rule>(
    updater: &Updater<R>,
    worker: &mut Worker<R>,
    games: &mut dyn Games,
    weights: &mut Vector,
    optimiser: &mut Stepper,
) {
    let episodes = worker.play(updater, games, weights);
    let factor = optimiser.factor(updater.alpha);
    for episode in &episodes {
        worker.reset_traces(updater.head.outputs());
        let mut to = None;
        for time in (0..episode.positions.len()).rev() {
            let position = episode.positions.slice(time..time + 1);
            let outputs = &mut worker.lists.outputs;
            worker.pass.forward(weights, position, outputs);
            let from = episode.time_step(time, outputs[0]);
            let step = episode.step(updater.head, from, to);
            let output_gradient = worker.learn_from_step(updater, episode, step, weights, factor);
            let Worker { pass, change, .. } = worker;
            if optimiser.is_plain() {
                pass.backward_into_weights(weights, position, &output_gradient);
            } else {
                pass.backward(weights, position, &[output_gradient], change);
            }
            optimiser.step(weights, change, updater.alpha);
            to = Some(from);
        }
    }
    worker.lists.episodes = episodes;
}

/// The sub-batches are spread over the current rayon pool, and their changes are summed in order.
pub fn learn_at_once<R: Rule>(
    updater: &Updater<R>,
    workers: &mut [Worker<R>],
    batch: Batch,
    replay: Option<&mut Replay>,
    weights: &mut Vector,
    optimiser: &mut Stepper,
) {
    let factor = optimiser.factor(updater.alpha);
    let jobs = workers.par_iter_mut().zip(batch.sub_batches).enumerate();
    jobs.with_max_len(1).for_each(|(number, (worker, games))| {
        let episodes = worker.play(updater, *games, weights);
        let mut chunk = 0..0;
        while chunk.end < episodes.len() {
            chunk = next_chunk(&episodes, chunk.end, worker.pass.preferred_positions());
            worker.learn_from_chunk(updater, &episodes[chunk.clone()], weights, factor);
        }
        worker.lists.episodes = episodes;
        if let Some(replay) = &replay {
            // A batch has no more sub-batches than games, so no two of a run share a stream.
            let stream = batch.first_game + number as u64;
            let draws = Stream::new(batch.seed, Purpose::Replay, stream);
            worker.learn_from_replay(updater, replay, draws, weights, factor);
        }
    });
    if let Some(replay) = replay {
        for worker in workers.iter_mut() {
            for (inputs, target) in worker.lists.new_steps.iter() {
                replay.push(inputs, target);
            }
            worker.lists.new_steps.clear();
        }
    }
    let (first, others) = workers.split_first_mut().expect("there is a sub-batch");
    for other in others {
        first.change.absorb(1.0, &mut other.change);
    }
    optimiser.step(weights, &mut first.change, updater.alpha);
}
