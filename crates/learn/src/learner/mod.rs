//! The one learner: it shows any rule the steps of self-play, and moves the weights as the rule
//! says.

mod as_played;
mod gradients;
mod last_first;
mod optimiser_state;
mod replayed;
mod updater;

use std::cell::RefCell;
use std::sync::Arc;

use optimiser_state::OptimiserState;
use tdlab_core::fault::Part;
use tdlab_net::{Adam, Network, Pass, Vector, VectorPool, Weights};
use updater::Updater;

use super::replay::{Replay, Steps};
use super::rule_state::{Slot, Slots};
use super::schedule::Rates;
use super::self_play::{Games, Ply, Values};
use super::state::RuleMemory;
use super::{LearnerConfig, Log, Order, Rule, TrainerState};

/// The games that are learnt from together.
pub struct Batch<'a, 'w> {
    /// Batches that need not wait for each other.
    pub sub_batches: &'a mut [&'w mut dyn Games],
    pub rates: Rates,
    /// The run's seed, and the number of the batch's first game. They decide which steps are
    /// replayed.
    pub seed: u64,
    pub first_game: u64,
}

/// A [`RuleLearner`] of any rule.
pub trait Learner: Send {
    fn values(&self) -> Values;

    /// Into how many sub-batches, which need not wait for each other, to divide a batch of this
    /// many games.
    fn sub_batches(&self, network: &Network, games: usize) -> usize;

    /// Plays one batch to its end, and learns from it.
    fn learn(&mut self, network: &mut Network, batch: Batch, log: &mut Log);

    fn replay(&self) -> Option<Replay>;

    fn adam(&self, network: &Network) -> Option<Adam<Weights>>;

    fn memory(&self, network: &Network) -> RuleMemory;

    /// From now on the weights stay put, and the changes are summed in this vector.
    #[cfg(test)]
    fn freeze(&mut self, network: &Network) -> &Vector;
}

/// What one thread learns with.
struct Worker<R: Rule> {
    pass: Box<dyn Pass>,
    /// For the gradients that the first pass does not have.
    second_pass: Box<dyn Pass>,
    pool: VectorPool,
    /// The changes that have not yet reached the weights.
    change: Vector,
    /// For each game in play, those of each output.
    traces: Vec<R::Trace>,
    /// For each output.
    memory: Vec<R::Memory>,
    log: RefCell<Log>,
    ply: Ply,
    as_played: as_played::Scratch,
    last_first: last_first::Scratch,
    /// With replay, the steps of this batch's games, and some that have been drawn from earlier
    /// ones.
    new_steps: Steps,
    old_steps: Steps,
}

impl<R: Rule> Worker<R> {
    fn new(network: &Network) -> Self {
        Self {
            pass: network.pass.fork(),
            second_pass: network.pass.fork(),
            pool: VectorPool::new(&network.weights),
            change: network.weights.zeros_like(),
            traces: Vec::new(),
            memory: vec![R::Memory::zeros(&network.weights); network.architecture.shape.outputs],
            log: RefCell::default(),
            ply: Ply::default(),
            as_played: Default::default(),
            last_first: Default::default(),
            new_steps: Steps::default(),
            old_steps: Steps::default(),
        }
    }

    /// Makes sure that there are this many traces, all at zero.
    fn reset_traces(&mut self, count: usize) {
        self.traces.truncate(count);
        for trace in &mut self.traces {
            trace.reset();
        }
        self.traces
            .resize_with(count, || R::Trace::zeros(&self.change));
    }
}

pub(super) struct RuleLearner<R: Rule> {
    rule: Arc<R>,
    part: Part<'static>,
    config: LearnerConfig,
    optimiser: OptimiserState,
    replay: Option<Replay>,
    /// One for each part of a batch. Only the first has a memory that counts.
    workers: Vec<Worker<R>>,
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
        let optimiser = state.adam.as_ref().map_or(OptimiserState::Plain, |adam| {
            OptimiserState::Adam(
                adam.convert(to_vector).into(),
                network.pass.layout(&network.architecture),
            )
        });
        Self {
            rule,
            part,
            config: config.clone(),
            optimiser,
            replay: state.replay.clone(),
            workers: vec![worker],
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
        match R::ORDER {
            Order::AsPlayed => as_played::learn(
                &updater,
                &mut workers[0],
                batch.sub_batches[0],
                weights,
                optimiser,
            ),
            Order::LastFirst if self.config.batch == 1 => {
                last_first::learn_stepwise(
                    &updater,
                    &mut workers[0],
                    batch.sub_batches[0],
                    weights,
                    optimiser,
                );
            }
            Order::LastFirst => last_first::learn_at_once(
                &updater,
                workers,
                batch,
                self.replay.as_mut(),
                weights,
                optimiser,
            ),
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
        match &self.optimiser {
            OptimiserState::Adam(adam, _) => {
                Some(adam.convert(|moment| network.to_weights(moment)))
            }
            _ => None,
        }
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
    fn freeze(&mut self, network: &Network) -> &Vector {
        if !matches!(self.optimiser, OptimiserState::Frozen(_)) {
            self.optimiser = OptimiserState::Frozen(network.weights.zeros_like());
        }
        let OptimiserState::Frozen(sum) = &self.optimiser else {
            unreachable!()
        };
        sum
    }
}
