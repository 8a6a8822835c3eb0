//! Learn games by TD(λ) self-play, after Tesauro's TD-Gammon, and compare configurations honestly.
//!
//! Most work needs only the `tdlab` command and an experiment file. To try an idea of your own, add
//! it to a [`Lab`], which is that whole command with your parts in it:
//!
//! | To add | Implement | See |
//! |---|---|---|
//! | a network | [`net::Model`] | `examples/own_network.rs` |
//! | a learning rule | [`learn::Rule`] | `examples/own_rule.rs` |
//! | an optimiser | [`learn::Optimiser`] | `docs/extending.md` |
//! | a game | [`game::Game`] and [`game::Playable`] | `examples/own_game.rs` |
//! | network inputs | [`game::Encoder`] | `examples/own_game.rs` |
//! | an opponent | [`play::Player`] | `docs/extending.md` |
//! | a metric | [`metric::Metric`] | `examples/random_walk.rs` |
//!
//! A program can also train with a [`learn::Trainer`], load a [`net::Checkpoint`], and have any
//! [`play::Player`] play a [`play::Match`].
//!
//! The code is in the crates that `docs/architecture.md` lists. This one names what a lab needs of
//! them.

#![warn(missing_docs)]

pub mod conformance;
mod lab;

pub use lab::Lab;
pub use tdlab_core::{Error, Interval, Options, Result, Sample, Stream};

/// What a game is to the rest of tdlab: its rules, its network inputs, its notation and its
/// baselines.
///
/// Games have two players, zero sum, perfect information and a reward only at the end.
///
/// ```
/// use tdlab::game::{Side, backgammon::Position};
///
/// assert_eq!(Position::from_id("4HPwATDgc/ABMA")?.pips(Side::First), 167);
/// # Ok::<(), tdlab::Error>(())
/// ```
pub mod game {
    pub use tdlab_core::game::{
        Baseline, Candidate, Candidates, Chance, Colour, Details, Encoder, Game, Input, Launch,
        Launcher, Oracle, Outcome, Pick, Picture, Playable, Program, ReferenceDecision,
        ReferenceValue, Side, Transcript, Turn,
    };
    pub use tdlab_games::{backgammon, chess, pentagame, pong, ultimate};
}

/// The network: its model, its checkpoints, and the devices that do its arithmetic.
///
/// ```
/// use tdlab::game::backgammon::Backgammon;
/// use tdlab::net::Checkpoint;
/// use tdlab::play::{Match, NetPlayer, load_player};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("net.safetensors");
/// Checkpoint::champion(&Backgammon)?.save(&path)?;
/// let net = NetPlayer::new(&Backgammon, &Checkpoint::load(&Backgammon, &path)?);
/// let result = Match::new(&Backgammon, [&net, &*load_player(&Backgammon, "pubeval")?]).games(200).play()?;
/// assert!(result.raw.points.mean() > 0.0);
/// # Ok::<(), tdlab::Error>(())
/// ```
pub mod net {
    pub use tdlab_net::{
        Activation, Addend, Checkpoint, Device, FirstWeights, Gradient, Head, Model, NetworkConfig,
        Shape, Vector,
    };
}

/// Players, and the matches between them.
///
/// ```
/// use tdlab::game::backgammon::Backgammon;
/// use tdlab::play::{Match, load_player};
///
/// let (pubeval, random) = (load_player(&Backgammon, "pubeval")?, load_player(&Backgammon, "random")?);
/// let result = Match::new(&Backgammon, [&*pubeval, &*random]).games(200).play()?;
/// assert!(result.raw.wins.mean() > 0.95);
/// # Ok::<(), tdlab::Error>(())
/// ```
///
/// A player of your own needs two methods:
///
/// ```
/// use tdlab::game::Game;
/// use tdlab::game::backgammon::{Backgammon, Move, Position};
/// use tdlab::play::{Match, Player, load_player};
///
/// /// Sets the opponent as far back as it can.
/// struct Hitter;
///
/// impl Player<Backgammon> for Hitter {
///     fn scores(&mut self, position: &Position, moves: &[Move]) -> tdlab::Result<Vec<f32>> {
///         let opponent = position.on_roll().opponent();
///         Ok(moves.iter().map(|&mv| Backgammon.after(position, mv).pips(opponent) as f32).collect())
///     }
///     fn fork(&self) -> Box<dyn Player<Backgammon>> {
///         Box::new(Hitter)
///     }
/// }
///
/// let result = Match::new(&Backgammon, [&Hitter, &*load_player(&Backgammon, "pubeval")?]).games(100).play()?;
/// assert!(result.raw.wins.mean() < 0.5);
/// # Ok::<(), tdlab::Error>(())
/// ```
pub mod play {
    pub use tdlab_play::{
        Match, MatchResult, NetPlayer, Player, Score, load_player, looking_ahead,
    };
}

/// TD(λ): the learning rules, and the trainer that applies one to self-play.
///
/// ```
/// use tdlab::game::backgammon::Backgammon;
/// use tdlab::learn::{LearnerConfig, Trainer};
/// use tdlab::net::{Device, NetworkConfig};
///
/// let (network, learner) = (NetworkConfig::default(), LearnerConfig::default());
/// let mut trainer = Trainer::new(&Backgammon, &network, &learner, 20, 1, Device::Cpu)?;
/// while !trainer.is_finished() {
///     trainer.play_wave()?;
/// }
/// assert_eq!(trainer.checkpoint()?.games(), 20);
/// # Ok::<(), tdlab::Error>(())
/// ```
pub mod learn {
    pub use tdlab_learn::{
        LearnerConfig, Loss, Optimiser, Order, Parameters, Rule, RuleState, Schedule, Step,
        Targets, Trainer, Update,
    };
    pub use tdlab_net::{Addend, Alongside, Gradient, Matrix, Place, Vector};
}

/// Measurements of a checkpoint that need no opponent.
///
/// ```
/// use tdlab::game::Game;
/// use tdlab::game::backgammon::Backgammon;
/// use tdlab::metric::{Better, Metric, Subject};
///
/// /// Before the opening roll the game is even, so any other opinion is wrong.
/// struct OpeningBias;
///
/// impl Metric<Backgammon> for OpeningBias {
///     const NAME: &str = "opening_bias";
///     const BETTER: Better = Better::Lower;
///
///     fn measure(&self, subject: &Subject<Backgammon>) -> tdlab::Result<f64> {
///         Ok(subject.network().expected_points(&Backgammon.start())?.abs().into())
///     }
/// }
///
/// tdlab::Lab::new().metric(OpeningBias).install()?;
/// # Ok::<(), tdlab::Error>(())
/// ```
pub mod metric {
    pub use tdlab_any_game::metric::{Better, Metric, NamedTensor, Scoring, Subject};
}

/// The Burn that tdlab is built on. `#[derive(Module)]` needs this name in scope: `use
/// tdlab::burn;`.
pub mod burn {
    pub use ::burn::*;
    pub use burn_nn as nn;
}

/// The tutorial's programs must compile.
#[cfg(doctest)]
#[doc = include_str!("../docs/extending.md")]
struct Tutorial;
