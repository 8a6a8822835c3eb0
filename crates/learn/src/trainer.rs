//! One training run in memory: self-play, a learner and a device.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tdlab_core::fault::Part;
use tdlab_core::game::{Encoder, Game, Playable, Survey, guarded};
use tdlab_core::random::{Purpose, Stream};
use tdlab_core::{Error, Result, fault};
use tdlab_net::fingerprints::Fingerprints;
use tdlab_net::{Architecture, Checkpoint, Device, Network, NetworkConfig, Weights};

use super::average::Average;
use super::footprint::Footprint;
use super::learner::{Batch, Learner};
use super::self_play::{Games, SelfPlay};
use super::{LearnerConfig, Log, TrainerState, room};

/// What a run is to learn, whatever the device.
#[derive(Clone)]
pub struct Recipe<G> {
    pub game: G,
    pub encoder: Arc<dyn Encoder<G>>,
    pub network: NetworkConfig,
    pub learner: LearnerConfig,
    pub total_games: u64,
    pub seed: u64,
}

impl<G: Game> Recipe<G> {
    pub fn checkpoint(&self, state: TrainerState) -> Result<Checkpoint<G>> {
        let games = state.games;
        let weights = state.checkpoint_weights();
        Ok(Checkpoint {
            config: self.network.clone(),
            encoder: self.encoder.clone(),
            games,
            fingerprints: Some(Fingerprints::of(&*self.survey()?, &weights)?),
            weights,
            run_key: None,
        })
    }

    pub(super) fn survey(&self) -> Result<Arc<Survey>> {
        Survey::of(&self.game, &self.network.inputs, &*self.encoder)
    }
}

/// Trains a network by self-play, a batch of games at a time.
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
    recipe: Recipe<G>,
    device: Device,
    /// How many failures the device had reported before this run began.
    earlier_failures: usize,
    network: Network,
    average: Option<Average>,
    /// It stays on the processor, whatever the device.
    pruner: Option<Network>,
    learner: Box<dyn Learner>,
    log: Log,
    /// One for each part of a batch.
    waves: Vec<SelfPlay<G>>,
    games: u64,
    plies: u64,
    /// What a model, a rule or an encoder did wrong. It ends the run.
    fault: Option<String>,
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
        Self::with_encoder(
            game,
            network.encoder(game)?,
            (network, learner),
            total_games,
            seed,
            device,
        )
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
        let encoder = guarded(&network.inputs, encoder)?;
        let architecture = Architecture::new(network, encoder.inputs())?;
        learner.check::<G>(&architecture)?;
        let weights = fault::catch(|| Weights::initial(&architecture, seed))?;
        let recipe = Recipe {
            game: game.clone(),
            encoder,
            network: NetworkConfig {
                options: architecture.options.clone(),
                ..network.clone()
            },
            learner: learner.clone(),
            total_games,
            seed,
        };
        Self::resume(recipe, device, &TrainerState::fresh(weights, learner)?)
    }

    #[doc(hidden)]
    pub fn resume(recipe: Recipe<G>, device: Device, state: &TrainerState) -> Result<Self> {
        let rule = recipe.learner.rule()?.configure(&recipe.learner.options)?;
        let footprint = Footprint::of(&recipe, &state.weights.architecture, device)?;
        room::require(footprint.trainer, footprint.spare)?;
        device.probe()?;
        let earlier_failures = device.failures().len();
        let network = fault::catch(|| Network::new(&state.weights, device))??;
        Ok(Self {
            learner: (rule.new_learner)(&recipe.learner, &network, state),
            recipe,
            device,
            earlier_failures,
            network,
            average: state.average.clone(),
            pruner: state.pruner.as_ref().map(Network::for_play),
            log: state.log.clone(),
            waves: Vec::new(),
            games: state.games,
            plies: state.plies,
            fault: None,
        })
    }

    /// Plays the next `batch` games, or as many as are left, and learns from them.
    ///
    /// With λ-returns, the games are spread over the current rayon pool. The result does not depend on how many
    /// threads that has. A fault of the model, the rule or the encoder finishes the run, and
    /// [`Trainer::checkpoint`] then returns it.
    pub fn play_wave(&mut self) {
        self.play_batch_until(None);
    }

    /// The same, but games that outlast `patience` are called drawn. What is learnt then is of no use.
    #[doc(hidden)]
    pub fn play_batch_for_timing(&mut self, patience: Duration) {
        self.play_batch_until(Some(Instant::now() + patience));
    }

    fn play_batch_until(&mut self, deadline: Option<Instant>) {
        if !self.is_finished() {
            self.fault = fault::catch(|| self.learn_from_wave(deadline))
                .err()
                .map(|fault| fault.to_string());
        }
    }

    fn learn_from_wave(&mut self, deadline: Option<Instant>) {
        let Self {
            recipe,
            network,
            pruner,
            learner,
            waves,
            ..
        } = self;
        let config = &recipe.learner;
        let count = (config.batch as u64).min(recipe.total_games - self.games);
        let parts = learner.parts(network, count as usize) as u64;
        waves.resize_with(parts as usize, || {
            SelfPlay::new(
                &recipe.game,
                recipe.encoder.clone(),
                recipe.network.outputs,
                config,
                learner.values(),
            )
        });
        let rates = config.rates(self.games, recipe.total_games);
        let pruner_weights = pruner
            .as_ref()
            .map(|pruner| Arc::new(pruner.weights.clone()));
        for (part, wave) in (0..).zip(&mut *waves) {
            if let Some((pruner, weights)) = pruner.as_ref().zip(pruner_weights.clone()) {
                wave.use_pruner(pruner, weights);
            }
            wave.explore(rates.exploration);
            wave.deadline = deadline;
            let numbers =
                self.games + count * part / parts..self.games + count * (part + 1) / parts;
            wave.begin(
                numbers.map(|number| Stream::new(recipe.seed, Purpose::TrainingDice, number)),
            );
        }

        let mut parts: Vec<_> = waves
            .iter_mut()
            .map(|wave| wave as &mut dyn Games)
            .collect();
        let batch = Batch {
            parts: &mut parts,
            rates,
            seed: recipe.seed,
            first_game: self.games,
        };
        learner.learn(network, batch, &mut self.log);
        if let Some(pruner) = pruner {
            for wave in waves.iter_mut() {
                wave.teach_pruner(pruner);
            }
        }
        self.games += count;
        self.plies += waves.iter().map(|wave| wave.plies).sum::<u64>();
        if let Some(average) = &mut self.average {
            average.after_batch(self.games, || network.to_weights(&network.weights));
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

    /// Whether all the run's games have been played, or a fault has ended it.
    pub fn is_finished(&self) -> bool {
        self.games >= self.recipe.total_games || self.fault.is_some() || self.is_abandoned()
    }

    /// The network as it is now, averaged if [`LearnerConfig::average`] says so. It is an error if the weights have
    /// stopped being finite, if a part has had a fault, or if the device has failed to do some of the work.
    pub fn checkpoint(&self) -> Result<Checkpoint<G>> {
        self.recipe.checkpoint(self.state()?)
    }

    /// Whether a signal has cut a batch short, which spoils the weights.
    #[doc(hidden)]
    pub fn is_abandoned(&self) -> bool {
        self.waves.iter().any(|wave| wave.is_abandoned)
    }

    #[doc(hidden)]
    pub fn clear_log(&mut self) {
        self.log = Log::default();
    }

    #[doc(hidden)]
    pub fn state(&self) -> Result<TrainerState> {
        // A device that skips some work gives nonsense, which is then no part's fault.
        if let Some(cause) = self.device.failures().get(self.earlier_failures) {
            return Err(Error::Failed(format!(
                "the {} device could not do its work: {cause}",
                self.device
            )));
        }
        if self.is_abandoned() {
            return Err(Error::stopped());
        }
        if let Some(fault) = &self.fault {
            return Err(Error::Failed(fault.clone()));
        }
        let state = TrainerState {
            weights: self.network.to_weights(&self.network.weights),
            adam: self.learner.adam(&self.network),
            average: self.average.clone(),
            replay: self.learner.replay(),
            pruner: self
                .pruner
                .as_ref()
                .map(|pruner| pruner.to_weights(&pruner.weights)),
            memory: self.learner.memory(&self.network),
            log: self.log.clone(),
            games: self.games,
            plies: self.plies,
        };
        if !state.is_finite() {
            return Err(Error::Diverged { games: self.games });
        }
        if let Some((name, mean)) = self.log.means().find(|(_, mean)| !mean.is_finite()) {
            let rule = Part {
                kind: "rule",
                name: &self.recipe.learner.method,
            };
            return Err(Error::Failed(format!("{rule} logged {mean} as `{name}`")));
        }
        Ok(state)
    }
}
