//! The working memory of a sub-batch.

use std::cell::RefCell;

use tdlab_core::game::InputRows;
use tdlab_net::{Network, Outputs, Pass, Vector, VectorPool};

use super::episode::Episode;
use crate::rule_api::rule_state::Slots;
use crate::rule_api::valuer::Valuer;
use crate::self_play::Ply;
use crate::state::replay::Steps;
use crate::{Log, Rule};

/// What one thread learns with.
pub struct Worker<R: Rule> {
    pub pass: Box<dyn Pass>,
    /// For the gradients that the first pass does not have.
    pub second_pass: Box<dyn Pass>,
    pub pool: VectorPool,
    pub valuer: RefCell<Valuer>,
    /// The changes that have not yet reached the weights.
    pub change: Vector,
    /// For each game in play, those of each output.
    pub traces: Vec<R::Trace>,
    /// For each output.
    pub memory: Vec<R::Memory>,
    pub log: RefCell<Log>,
    pub lists: Lists,
}

/// They are kept from batch to batch, so that learning need not allocate.
#[derive(Default)]
pub struct Lists {
    pub ply: Ply,
    pub episodes: Vec<Episode>,
    /// The positions of some whole games, which go through the network together.
    pub chunk: InputRows,
    pub outputs: Vec<Outputs>,
    pub output_gradients: Vec<Outputs>,
    /// With replay, the steps of this batch's games, and some drawn from earlier ones.
    pub new_steps: Steps,
    pub old_steps: Steps,
}

impl<R: Rule> Worker<R> {
    pub fn new(network: &Network) -> Self {
        Self {
            pass: network.pass.fork(),
            second_pass: network.pass.fork(),
            pool: VectorPool::new(&network.weights),
            valuer: RefCell::new(Valuer::new(network)),
            change: network.weights.zeros_like(),
            traces: Vec::new(),
            memory: vec![R::Memory::zeros(&network.weights); network.architecture.shape.outputs],
            log: RefCell::default(),
            lists: Lists::default(),
        }
    }

    /// Makes sure that there are this many traces, all at zero.
    pub fn reset_traces(&mut self, count: usize) {
        self.traces.truncate(count);
        for trace in &mut self.traces {
            trace.reset();
        }
        self.traces
            .resize_with(count, || R::Trace::zeros(&self.change));
    }
}
