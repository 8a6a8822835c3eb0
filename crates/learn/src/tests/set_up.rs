//! The settings that the tests start from, and short ways to vary them and to train with them.

use super::*;

pub fn mlp(hidden: &[usize], inputs: &str, outputs: Head) -> NetworkConfig {
    NetworkConfig {
        hidden: hidden.into(),
        inputs: inputs.into(),
        outputs,
        ..Default::default()
    }
}

pub fn modern_mlp(width: usize) -> NetworkConfig {
    mlp(&[width], "mover", Head::Points)
}

pub fn classic() -> LearnerConfig {
    LearnerConfig::default()
}

pub fn modern() -> LearnerConfig {
    LearnerConfig {
        lambda: 0.3,
        loss: Loss::CrossEntropy,
        alpha: 0.08,
        final_alpha: Some(0.004),
        ..by("lambda-return")
    }
}

/// The classic settings with another rule.
pub fn by(method: &str) -> LearnerConfig {
    classic().method(method)
}

impl LearnerConfig {
    pub(crate) fn method(mut self, method: &str) -> Self {
        self.method = method.into();
        self
    }

    pub(crate) fn alpha(self, alpha: f64) -> Self {
        Self { alpha, ..self }
    }

    pub(crate) fn lambda(self, lambda: f64) -> Self {
        Self { lambda, ..self }
    }

    pub(crate) fn batch(self, batch: usize) -> Self {
        Self { batch, ..self }
    }

    pub(crate) fn loss(self, loss: Loss) -> Self {
        Self { loss, ..self }
    }

    pub(crate) fn optimised_by(mut self, optimiser: &str) -> Self {
        self.optimiser = optimiser.into();
        self
    }

    pub(crate) fn targets(self, targets: Targets) -> Self {
        Self { targets, ..self }
    }
}

pub fn train<G: Playable>(
    game: &G,
    network: &NetworkConfig,
    learner: &LearnerConfig,
    games: u64,
    device: Device,
) -> Checkpoint<G> {
    let mut trainer = Trainer::new(game, network, learner, games, 1, device).unwrap();
    while !trainer.is_finished() {
        trainer.play_wave().unwrap();
    }
    trainer.checkpoint().unwrap()
}

/// How far [`train`] has moved the weights.
pub fn change<G>(trained: Checkpoint<G>) -> Weights {
    let weights = trained.saved.weights;
    weights.plus(-1.0, &Weights::initial(&weights.architecture, 1))
}

pub fn train_on_threads(
    threads: usize,
    network: &NetworkConfig,
    learner: &LearnerConfig,
    games: u64,
) -> Weights {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let work = || train(&Backgammon, network, learner, games, Device::Cpu);
    pool.unwrap().install(work).saved.weights
}

/// The game's champion, and games for it to play against itself.
pub fn champion<G: Playable>(game: &G, config: &LearnerConfig) -> (Network, Box<dyn SelfPlay>) {
    let saved = Checkpoint::champion(game).unwrap().saved;
    let game = Encoded::new(game, &saved.config).unwrap();
    let games = game.self_play(saved.config.outputs, config, Values::AfterEveryMove);
    (Network::for_play(&saved.weights), games)
}
