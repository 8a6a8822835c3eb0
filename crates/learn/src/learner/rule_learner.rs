//! The one learner: it shows any rule the steps of self-play, in the order that the rule asks for.

use std::sync::Arc;

use tdlab_core::fault::Part;
use tdlab_net::{Adam, Network, Weights};

use super::any_learner::{Batch, Learner};
use super::optimiser_state::OptimiserState;
use super::updater::Updater;
use super::worker::Worker;
use super::{as_played, last_first};
use crate::rule_api::rule_state::{Slot, Slots};
use crate::self_play::Values;
use crate::state::replay::Replay;
use crate::state::trainer_state::RuleMemory;
use crate::{LearnerConfig, Log, Order, Rule, TrainerState};

pub struct RuleLearner<R: Rule> {
    rule: Arc<R>,
    part: Part<'static>,
    config: LearnerConfig,
    optimiser: OptimiserState,
    replay: Option<Replay>,
    /// One for each sub-batch. Only the first has a memory that counts.
    workers: Vec<Worker<R>>,
    scratch: as_played::Scratch,
}

impl<R: Rule> RuleLearner<R> {
    pub fn new(
        rule: Arc<R>,
        part: Part<'static>,
        config: &LearnerConfig,
        network: &Network,
        state: &TrainerState,
    ) -> Self {
        let to_vector = |weights: &Weights| network.pass.to_vector(weights);
        let mut worker = Worker::<R>::new(network);
        let mut vectors = state.memory.vectors.iter().map(to_vector);
        let mut numbers = state.memory.numbers.iter().copied();
        for memory in &mut worker.memory {
            memory.visit(&mut |slot| match slot {
                Slot::Vector(vector) => *vector = vectors.next().expect("the state is this rule's"),
                Slot::Number(number) => *number = numbers.next().expect("the state is this rule's"),
            });
        }
        let mut optimiser = OptimiserState::Plain;
        if let Some(adam) = &state.adam {
            let layout = network.pass.layout(&network.architecture);
            optimiser = OptimiserState::Adam(Box::new(adam.convert(to_vector)), layout);
        }
        Self {
            rule,
            part,
            config: config.clone(),
            optimiser,
            replay: state.replay.clone(),
            workers: vec![worker],
            scratch: Default::default(),
        }
    }
}

impl<R: Rule> Learner for RuleLearner<R> {
    fn values(&self) -> Values {
        match R::ORDER {
            Order::AsPlayed => Values::AfterEveryMove,
            Order::LastFirst => Values::NotNeeded,
        }
    }

    /// Games stay together if every ply changes the weights, or if they share a memory.
    fn sub_batches(&self, network: &Network, games: usize) -> usize {
        let has_memory = R::Memory::VECTORS + R::Memory::NUMBERS > 0;
        if R::ORDER == Order::AsPlayed || has_memory {
            1
        } else {
            network.pass.sub_batches(games)
        }
    }

    fn learn(&mut self, network: &mut Network, batch: Batch, log: &mut Log) {
        let (rates, sub_batches) = (batch.rates, batch.sub_batches.len());
        let updater = Updater {
            rule: &*self.rule,
            part: self.part,
            head: network.architecture.shape.head,
            loss: self.config.loss,
            alpha: rates.alpha as f32,
            lambda: rates.lambda as f32,
            gamma: self.config.discount as f32,
            keeps_steps: self.replay.is_some(),
        };
        while self.workers.len() < sub_batches {
            self.workers.push(Worker::new(network));
        }
        let workers = &mut self.workers[..sub_batches];
        let (weights, optimiser) = (&mut network.weights, &mut self.optimiser);
        let (worker, games) = (&mut workers[0], &mut *batch.sub_batches[0]);
        match R::ORDER {
            Order::AsPlayed => {
                let scratch = &mut self.scratch;
                as_played::learn(&updater, worker, scratch, games, weights, optimiser);
            }
            Order::LastFirst if self.config.batch == 1 => {
                last_first::learn_stepwise(&updater, worker, games, weights, optimiser);
            }
            Order::LastFirst => {
                let replay = self.replay.as_mut();
                last_first::learn_at_once(&updater, workers, batch, replay, weights, optimiser);
            }
        }
        for worker in workers.iter_mut() {
            log.absorb(worker.log.get_mut());
        }
        // A run must carry on from its memory just as it would from a file of it.
        for memory in &mut workers[0].memory {
            memory.visit(&mut |slot| {
                if let Slot::Vector(vector) = slot {
                    vector.normalise();
                }
            });
        }
    }

    fn replay(&self) -> Option<Replay> {
        self.replay.clone()
    }

    fn adam(&self, network: &Network) -> Option<Adam<Weights>> {
        let OptimiserState::Adam(adam, _) = &self.optimiser else {
            return None;
        };
        Some(adam.convert(|moment| network.to_weights(moment)))
    }

    fn memory(&self, network: &Network) -> RuleMemory {
        let mut saved = RuleMemory::default();
        for mut memory in self.workers[0].memory.iter().cloned() {
            memory.visit(&mut |slot| match slot {
                Slot::Vector(vector) => saved.vectors.push(network.to_weights(vector)),
                Slot::Number(number) => saved.numbers.push(*number),
            });
        }
        saved
    }

    #[cfg(test)]
    fn freeze(&mut self, network: &Network) -> &tdlab_net::Vector {
        if !matches!(self.optimiser, OptimiserState::Frozen(_)) {
            self.optimiser = OptimiserState::Frozen(network.weights.zeros_like());
        }
        let OptimiserState::Frozen(sum) = &self.optimiser else {
            unreachable!()
        };
        sum
    }
}
