//! The one learner: it shows any rule the steps of self-play, in the order that the rule asks for.

use std::sync::Arc;

use tdlab_core::fault::Part;
use tdlab_net::Network;

use super::any_learner::{Batch, Learner};
use super::updater::Updater;
use super::worker::Worker;
use super::{as_played, last_first};
use crate::optimisers::stepper::Stepper;
use crate::rule_api::rule_state::{Kept, Slots};
use crate::self_play::Values;
use crate::state::replay::Replay;
use crate::state::trainer_state::OptimiserState;
use crate::{LearnerConfig, Log, Order, Rule, TrainerState};

pub struct RuleLearner<R: Rule> {
    rule: Arc<R>,
    part: Part<'static>,
    config: LearnerConfig,
    optimiser: Stepper,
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
        optimiser: Stepper,
    ) -> Self {
        let mut worker = Worker::<R>::new(network);
        state.memory.restore(&mut worker.memory, network);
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
        for memory in &mut workers[0].memory {
            memory.normalise();
        }
    }

    fn replay(&self) -> Option<Replay> {
        self.replay.clone()
    }

    fn optimiser(&self, network: &Network) -> OptimiserState {
        self.optimiser.state(network)
    }

    fn memory(&self, network: &Network) -> Kept {
        Kept::of(&self.workers[0].memory, network)
    }

    #[cfg(test)]
    fn freeze(&mut self, network: &Network) -> &tdlab_net::Vector {
        self.optimiser
            .frozen
            .get_or_insert_with(|| network.weights.zeros_like())
    }
}
