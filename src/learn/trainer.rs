//! One training run in memory: self-play, a learner and a device.

use std::sync::Arc;

use super::average::Average;
use super::learner::{Learner, Wave, new_learner};
use super::self_play::SelfPlay;
use super::{LearnerConfig, Optimiser};
use crate::game::{Encoder, Game, Playable};
use crate::net::{Adam, Checkpoint, Device, Engine, NetworkConfig, Snapshot, Weights};
use crate::random::{Purpose, Stream};
use crate::{Error, Result};

/// All that changes during a run. Between waves it is enough to carry on exactly.
#[derive(Clone, PartialEq, Debug)]
pub(crate) struct TrainerState {
    pub snapshot: Snapshot,
    pub average: Option<Average>,
    pub games: u64,
    pub plies: u64,
}

impl TrainerState {
    pub fn fresh(weights: Weights, config: &LearnerConfig) -> Self {
        let adam = (config.optimiser == Optimiser::Adam).then(|| Adam {
            weight_decay: config.weight_decay as f32,
            steps: 0,
            moments: [(); 2].map(|()| Weights::zeros(&weights.shape)),
        });
        let average = Average::new(&weights, config);
        Self { snapshot: Snapshot { weights, adam }, average, games: 0, plies: 0 }
    }

    /// What a checkpoint holds: the weights, or their running mean if there is one.
    pub fn checkpoint_weights(self) -> Weights {
        match self.average {
            Some(average) => average.read(self.games, &self.snapshot.weights),
            None => self.snapshot.weights,
        }
    }
}

/// Trains a network by self-play, a wave of games at a time.
///
/// ```
/// use tdlab::game::backgammon::Backgammon;
/// use tdlab::learn::{LearnerConfig, Trainer};
/// use tdlab::net::{Device, NetworkConfig};
///
/// let (network, learner) = (NetworkConfig::default(), LearnerConfig::default());
/// let mut trainer = Trainer::new(&Backgammon, &network, &learner, 20, 1, Device::Cpu)?;
/// while !trainer.is_finished() {
///     trainer.play_wave();
/// }
/// assert_eq!(trainer.checkpoint()?.games(), 20);
/// # Ok::<(), tdlab::Error>(())
/// ```
pub struct Trainer<G: Game> {
    network: NetworkConfig,
    config: LearnerConfig,
    total_games: u64,
    seed: u64,
    encoder: Arc<dyn Encoder<G>>,
    device: Device,
    /// How many failures the device had reported before this run began.
    earlier_failures: usize,
    engine: Box<dyn Engine>,
    average: Option<Average>,
    learner: Box<dyn Learner>,
    game: G,
    /// One for each part of a batch.
    waves: Vec<SelfPlay<G>>,
    games: u64,
    plies: u64,
}

impl<G: Playable> Trainer<G> {
    /// A run of `total_games` games. The seed decides the initial weights and all the dice.
    pub fn new(
        game: &G,
        network: &NetworkConfig,
        learner: &LearnerConfig,
        total_games: u64,
        seed: u64,
        device: Device,
    ) -> Result<Self> {
        Self::with_encoder(game, network.encoder(game)?, (network, learner), total_games, seed, device)
    }
}

impl<G: Game> Trainer<G> {
    /// The same with inputs of your own, which `network.inputs` merely names. Load its checkpoints with
    /// [`Checkpoint::load_with_encoder`].
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tdlab::game::backgammon::{Backgammon, Position};
    /// use tdlab::game::{Encoder, Input, Side};
    /// use tdlab::learn::{LearnerConfig, Trainer};
    /// use tdlab::net::{Device, NetworkConfig};
    ///
    /// /// Nothing but the race.
    /// struct Pips;
    ///
    /// impl Encoder<Backgammon> for Pips {
    ///     fn inputs(&self) -> usize {
    ///         2
    ///     }
    ///     fn viewpoint(&self, _: &Backgammon, _: &Position) -> Side {
    ///         Side::First
    ///     }
    ///     fn encode(&self, _: &Backgammon, position: &Position, out: &mut Vec<Input>) {
    ///         out.extend(Side::BOTH.map(|side| Input::new(side.index(), position.pips(side) as f32 / 167.0)));
    ///     }
    /// }
    ///
    /// let (mut network, learner) = (NetworkConfig::default(), LearnerConfig::default());
    /// network.inputs = "pips".into();
    /// let mut trainer = Trainer::with_encoder(&Backgammon, Arc::new(Pips), (&network, &learner), 1, 1, Device::Cpu)?;
    /// trainer.play_wave();
    /// assert!(trainer.is_finished());
    /// # Ok::<(), tdlab::Error>(())
    /// ```
    pub fn with_encoder(
        game: &G,
        encoder: Arc<dyn Encoder<G>>,
        (network, learner): (&NetworkConfig, &LearnerConfig),
        total_games: u64,
        seed: u64,
        device: Device,
    ) -> Result<Self> {
        network.check()?;
        let shape = network.shape(encoder.inputs());
        learner.check::<G>(&shape)?;
        let state = TrainerState::fresh(Weights::initial(&shape, seed), learner);
        Self::resume(game, encoder, (network, learner), total_games, seed, device, &state)
    }

    pub(crate) fn resume(
        game: &G,
        encoder: Arc<dyn Encoder<G>>,
        (network, config): (&NetworkConfig, &LearnerConfig),
        total_games: u64,
        seed: u64,
        device: Device,
        state: &TrainerState,
    ) -> Result<Self> {
        let learner = new_learner(config, network.outputs);
        config.check_fits(&state.snapshot.weights.shape, device)?;
        let earlier_failures = device.failures().len();
        let engine = device.engine(&state.snapshot)?;
        let (network, config) = (network.clone(), config.clone());
        Ok(Self {
            network,
            config,
            total_games,
            seed,
            encoder,
            device,
            earlier_failures,
            engine,
            average: state.average.clone(),
            learner,
            game: game.clone(),
            waves: Vec::new(),
            games: state.games,
            plies: state.plies,
        })
    }

    /// Plays the next `batch` games, or as many as are left, and learns from them.
    ///
    /// With λ-returns on the `cpu` device, the games are spread over the current rayon pool. The result does not
    /// depend on how many threads that has.
    pub fn play_wave(&mut self) {
        let Self { game, encoder, config, learner, waves, .. } = self;
        let count = (config.batch as u64).min(self.total_games.saturating_sub(self.games));
        if count == 0 {
            return;
        }
        let parts = learner.parts(&*self.engine, count as usize) as u64;
        waves.resize_with(parts as usize, || {
            SelfPlay::new(game, encoder.clone(), self.network.outputs, config, learner.needs_values())
        });
        let rates = config.rates(self.games, self.total_games);
        for (part, wave) in (0..).zip(&mut *waves) {
            wave.explore(rates.exploration);
            let numbers = self.games + count * part / parts..self.games + count * (part + 1) / parts;
            wave.begin_wave(numbers.map(|number| Stream::new(self.seed, Purpose::TrainingDice, number)));
        }

        let mut parts: Vec<_> = waves.iter_mut().map(|wave| wave as &mut dyn Wave).collect();
        learner.learn(&mut *self.engine, &mut parts, rates);
        self.games += count;
        self.plies += waves.iter().map(|wave| wave.plies).sum::<u64>();
        if let Some(average) = &mut self.average {
            average.after_wave(self.games, || self.engine.snapshot().weights);
        }
    }

    /// Games played so far.
    pub fn games(&self) -> u64 {
        self.games
    }

    /// Turns played so far, blocked ones included.
    pub fn plies(&self) -> u64 {
        self.plies
    }

    /// Whether all the run's games have been played.
    pub fn is_finished(&self) -> bool {
        self.games >= self.total_games
    }

    /// The network as it is now, averaged if [`LearnerConfig::average`] says so. It is an error if the weights have
    /// stopped being finite, or if the device has failed to do some of the work.
    pub fn checkpoint(&self) -> Result<Checkpoint<G>> {
        let weights = self.state()?.checkpoint_weights();
        Ok(Checkpoint {
            config: self.network.clone(),
            encoder: self.encoder.clone(),
            weights,
            games: self.games,
            run_key: None,
        })
    }

    pub(crate) fn state(&self) -> Result<TrainerState> {
        let snapshot = self.engine.snapshot();
        if let Some(cause) = self.device.failures().get(self.earlier_failures) {
            return Err(Error::Failed(format!("the {} device could not do its work: {cause}", self.device)));
        }
        let moments = snapshot.adam.iter().flat_map(|adam| &adam.moments);
        let mean = self.average.iter().map(|average| &average.mean);
        if !moments.chain(mean).chain([&snapshot.weights]).all(Weights::is_finite) {
            return Err(Error::Diverged { games: self.games });
        }
        Ok(TrainerState { snapshot, average: self.average.clone(), games: self.games, plies: self.plies })
    }
}
