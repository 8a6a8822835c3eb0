//! Learn games by TD(λ) self-play, after Tesauro's TD-Gammon, and compare configurations honestly.
//!
//! Most work needs only the `tdlab` command and an experiment file. To try an idea of your own, add it to a [`Lab`],
//! which is that whole command with your parts in it:
//!
//! | To add | Implement | See |
//! |---|---|---|
//! | a network | [`net::Model`] | `examples/own_network.rs` |
//! | a learning rule | [`learn::Rule`] | `examples/own_rule.rs` |
//! | a game | [`game::Game`] and [`game::Playable`] | `examples/own_game.rs` |
//! | network inputs | [`game::Encoder`] | `examples/own_game.rs` |
//! | a metric | [`metric::Metric`] | `examples/random_walk.rs` |
//!
//! A program can also train with a [`learn::Trainer`], load a [`net::Checkpoint`], and have any [`play::Player`] play
//! a [`play::Match`].
//!
//! Each module imports only from those listed before it in `docs/architecture.md`.

#![warn(missing_docs)]

mod cli;
pub mod conformance;

pub use cli::Lab;
pub use tdlab_core::{Error, Interval, Options, Result, Sample, Stream};

/// What a game is to the rest of tdlab: its rules, its network inputs, its notation and its baselines.
///
/// Games have two players, zero sum, perfect information and a reward only at the end.
pub mod game {
    pub use tdlab_core::game::{
        Baseline, Candidate, Candidates, Chance, Details, Encoder, Game, Input, Launch, Launcher,
        Oracle, Pick, Playable, Program, ReferenceDecision, Side, Transcript, Turn,
    };
    pub use tdlab_games::{backgammon, chess, pentagame, pong, ultimate};
}

/// The network: its model, its checkpoints, and the devices that do its arithmetic.
pub mod net {
    pub use tdlab_net::{
        Activation, Addend, Checkpoint, Device, Gradient, Head, Model, NetworkConfig, Shape, Vector,
    };
}

/// Players, and the matches between them.
pub mod play {
    pub use tdlab_play::{
        Match, MatchResult, NetPlayer, Player, Score, load_player, looking_ahead,
    };
}

/// TD(λ): the learning rules, and the trainer that applies one to self-play.
pub mod learn {
    pub use tdlab_learn::{
        LearnerConfig, Loss, Optimiser, Order, Parameters, Rule, RuleState, Schedule, Step,
        Targets, Trainer,
    };
    pub use tdlab_net::{Addend, Gradient, Vector};
}

/// Measurements of a checkpoint that need no opponent.
pub mod metric {
    pub use tdlab_any_game::metric::{Better, Metric, Scoring, Subject};
}

/// The Burn that tdlab is built on. `#[derive(Module)]` needs this name in scope: `use tdlab::burn;`.
pub mod burn {
    pub use ::burn::*;
    pub use burn_nn as nn;
}

/// The tutorial's programs must compile.
#[cfg(doctest)]
#[doc = include_str!("../docs/extending.md")]
struct Tutorial;
