//! One run in memory, of any game: self-play, a learner and a device.

use std::sync::Arc;
use std::time::Instant;

use tdlab_core::random::{Purpose, Stream};
use tdlab_core::{Error, Result, fault};
use tdlab_net::gpu::failures;
use tdlab_net::{Device, Network};

use super::recipe::Recipe;
use crate::EncodedGame;
use crate::learner::{Batch, Learner};
use crate::measure::footprint::Footprint;
use crate::room;
use crate::rule_api::log::Log;
use crate::self_play::{Games, Pruning, SelfPlay};
use crate::state::average::Average;
use crate::state::past::Past;
use crate::state::trainer_state::TrainerState;

pub struct Training {
    pub recipe: Recipe,
    /// With its starts and its opponent.
    game: Arc<dyn EncodedGame>,
    past: Option<Past>,
    device: Device,
    /// How many failures the GPU had reported before this run began.
    earlier_failures: usize,
    network: Network,
    average: Option<Average>,
    /// The pruning network. It stays on the processor, whatever the device.
    pruner: Option<Network>,
    learner: Box<dyn Learner>,
    log: Log,
    /// They need not wait for each other, so threads can share a batch.
    sub_batches: Vec<Box<dyn SelfPlay>>,
    games: u64,
    plies: u64,
    /// It stays set if a fault or a stop cuts a batch short, which spoils the weights.
    is_within_a_batch: bool,
}

impl Training {
    pub fn resume(recipe: Recipe, device: Device, state: &TrainerState) -> Result<Self> {
        recipe.architecture.check_gradient()?;
        let footprint = Footprint::of(&recipe, device)?;
        room::require(footprint.trainer, footprint.spare)?;
        device.probe()?;
        let earlier_failures = failures::count();
        let network = Network::new(&state.weights, device)?;
        let mut training = Self {
            game: recipe.game.set_up(&recipe.learner)?,
            past: state.past.clone(),
            learner: recipe
                .learner
                .rule()?
                .learner(&recipe.learner, &network, state)?,
            recipe,
            device,
            earlier_failures,
            network,
            average: state.average.clone(),
            pruner: state.pruner.as_ref().map(Network::for_play),
            log: state.log.clone(),
            sub_batches: Vec::new(),
            games: state.games,
            plies: state.plies,
            is_within_a_batch: false,
        };
        training.seat_past_opponent();
        Ok(training)
    }

    fn seat_past_opponent(&mut self) {
        if let Some(past) = &self.past {
            let weights = past.opponent(self.recipe.seed, self.games).clone();
            let network = self.recipe.network_of(weights, self.games);
            self.game = self.game.against(network, self.recipe.learner.look_ahead);
            self.sub_batches.clear();
        }
    }

    /// Plays the next batch, if there is one, and learns from it. A part's fault is an error, and
    /// so is a stop that cuts the batch short.
    ///
    /// A `deadline` is for timing alone: games that outlast it are called drawn, so what is learnt
    /// is of no use.
    pub fn play_batch(&mut self, deadline: Option<Instant>) -> Result<()> {
        if self.is_finished() {
            return Ok(());
        }
        self.is_within_a_batch = true;
        let learnt = fault::catch(|| self.learn_from_batch(deadline));
        self.is_within_a_batch = learnt.is_err();
        if learnt.is_err() {
            // A device that skips some work gives nonsense, which is then no part's fault.
            self.check_device()?;
        }
        learnt
    }

    fn learn_from_batch(&mut self, deadline: Option<Instant>) -> Result<()> {
        let (config, total_games) = (&self.recipe.learner, self.recipe.total_games);
        let count = (config.batch as u64).min(total_games - self.games);
        let rates = config.rates(self.games, total_games);
        self.begin_games(count, rates.exploration, deadline);

        let mut sub_batches: Vec<&mut dyn Games> = Vec::new();
        for games in &mut self.sub_batches {
            sub_batches.push(&mut **games);
        }
        let batch = Batch {
            sub_batches: &mut sub_batches,
            rates,
            seed: self.recipe.seed,
            first_game: self.games,
        };
        self.learner.learn(&mut self.network, batch, &mut self.log);

        for games in &mut self.sub_batches {
            if games.is_abandoned() {
                return Err(Error::stopped());
            }
            self.plies += games.plies();
            if let (Some(pruner), Some(pruning)) = (&mut self.pruner, games.pruning()) {
                pruning.teach(pruner);
            }
        }
        self.games += count;
        if let Some(average) = &mut self.average {
            average.after_batch(self.games, || self.network.own_weights());
        }
        if let Some(past) = &mut self.past
            && past.after_batch(self.recipe.seed, self.games, || self.network.own_weights())
        {
            self.seat_past_opponent();
        }
        Ok(())
    }

    /// Divides the next `count` games among the sub-batches. Each game has dice of its own.
    fn begin_games(&mut self, count: u64, exploration: f64, deadline: Option<Instant>) {
        let (game, seed) = (&self.game, self.recipe.seed);
        let (head, config) = (self.recipe.network.outputs, &self.recipe.learner);
        let shares = self.learner.sub_batches(&self.network, count as usize);
        let new_games = || game.self_play(head, config, self.learner.values());
        self.sub_batches.resize_with(shares, new_games);
        if let Some(pruner) = &self.pruner {
            let weights = Arc::new(pruner.weights.clone());
            for games in &mut self.sub_batches {
                let new_pruning = || Pruning::new(pruner, config.shortlist);
                games.pruning().get_or_insert_with(new_pruning).weights = weights.clone();
            }
        }
        let first_of = |share: u64| self.games + count * share / shares as u64;
        for (share, games) in (0..).zip(&mut self.sub_batches) {
            let numbers = first_of(share)..first_of(share + 1);
            let mut dice = numbers.map(|number| Stream::new(seed, Purpose::TrainingDice, number));
            games.begin(&mut dice, exploration, deadline);
        }
    }

    pub fn games(&self) -> u64 {
        self.games
    }

    pub fn plies(&self) -> u64 {
        self.plies
    }

    /// Whether all the run's games have been played, or a batch has been cut short.
    pub fn is_finished(&self) -> bool {
        self.games >= self.recipe.total_games || self.is_within_a_batch
    }

    pub fn clear_log(&mut self) {
        self.log = Log::default();
    }

    /// Runs share a GPU's queue, so a failure puts in doubt every run that was under way.
    fn check_device(&self) -> Result<()> {
        match self.device {
            Device::Wgpu => failures::check_since(self.earlier_failures),
            Device::Cpu | Device::Ndarray => Ok(()),
        }
    }

    /// It is an error if the weights are not to be trusted.
    pub fn state(&self) -> Result<TrainerState> {
        self.check_device()?;
        if self.is_within_a_batch {
            let problem = "a batch has failed, which spoils the weights";
            return Err(Error::Failed(problem.into()));
        }
        let state = TrainerState {
            weights: self.network.own_weights(),
            optimiser: self.learner.optimiser(&self.network),
            average: self.average.clone(),
            replay: self.learner.replay(),
            past: self.past.clone(),
            pruner: self.pruner.as_ref().map(Network::own_weights),
            memory: self.learner.memory(&self.network),
            log: self.log.clone(),
            games: self.games,
            plies: self.plies,
        };
        if !state.is_finite() {
            return Err(Error::Diverged { games: self.games });
        }
        if let Some((name, mean)) = self.log.means().find(|(_, mean)| !mean.is_finite()) {
            let rule = self.recipe.learner.rule()?.part();
            return Err(Error::Failed(format!("{rule} logged {mean} as `{name}`")));
        }
        Ok(state)
    }
}
