//! What a run asks of its learner, whatever the rule.

use tdlab_net::Network;

use crate::Log;
use crate::rule_api::rule_state::Kept;
use crate::schedule::Rates;
use crate::self_play::{Games, Values};
use crate::state::replay::Replay;
use crate::state::trainer_state::OptimiserState;

/// The games that are learnt from together.
pub struct Batch<'a, 'w> {
    /// They need not wait for each other.
    pub sub_batches: &'a mut [&'w mut dyn Games],
    pub rates: Rates,
    /// The run's seed, and the number of the batch's first game. They decide which steps are
    /// replayed.
    pub seed: u64,
    pub first_game: u64,
}

/// A `RuleLearner` with its rule's type erased.
pub trait Learner: Send {
    fn values(&self) -> Values;

    /// Into how many sub-batches to divide a batch of this many games.
    fn sub_batches(&self, network: &Network, games: usize) -> usize;

    /// Plays one batch to its end, and learns from it.
    fn learn(&mut self, network: &mut Network, batch: Batch, log: &mut Log);

    fn replay(&self) -> Option<Replay>;

    fn optimiser(&self, network: &Network) -> OptimiserState;

    fn memory(&self, network: &Network) -> Kept;

    /// From now on the weights stay put, and the changes are summed in this vector.
    #[cfg(test)]
    fn freeze(&mut self, network: &Network) -> &tdlab_net::Vector;
}
