//! Many backgammon runs on one GPU at once: their dice, plays, learning, and matches against pubeval.
#![cfg_attr(not(feature = "gpu"), allow(dead_code))]

#[cfg_attr(not(feature = "gpu"), path = "no_buffers.rs")]
mod buffers;
mod client;
mod dispatcher;
mod evaluation;
mod image;
mod job;
#[cfg(feature = "gpu")]
mod kernel;
mod layout;
mod round;
mod speed;
#[cfg(all(test, feature = "gpu"))]
mod tests;
mod training;
mod weights;

use std::any::TypeId;

pub use client::{Fleet, Ticket};
pub use evaluation::Evaluation;
pub use job::{Report, Stops};
pub use speed::plies_a_second;
pub use training::Training;

use crate::game::Game;
use crate::game::backgammon::Backgammon;
use crate::learn::{LearnerConfig, Method, Optimiser, Targets};
use crate::net::{Head, NetworkConfig};

/// The one opponent that the device can play.
pub const OPPONENT: &str = "pubeval";

/// Why a fleet cannot train such a run, if it cannot. It completes "the fleet needs".
pub fn obstacle<G: Game>(network: &NetworkConfig, learner: &LearnerConfig) -> Option<&'static str> {
    let needs = [
        (TypeId::of::<G>() == TypeId::of::<Backgammon>(), "backgammon"),
        (network.has_usual_model(), "the model `mlp`"),
        (matches!(network.hidden[..], [..=layout::MAX_WIDTH]), "one hidden layer of up to 1,024 units"),
        (matches!(&*network.inputs, "tesauro" | "mover"), "the inputs `tesauro` or `mover`"),
        (matches!(network.outputs, Head::Win | Head::Points), "the outputs `win` or `points`"),
        (matches!(learner.method, Method::Traces | Method::LambdaReturn), "`traces` or `lambda-return`"),
        (learner.batch == 1, "a batch of 1"),
        (learner.optimiser == Optimiser::Sgd, "the optimiser `sgd`"),
        (learner.targets == Targets::Sampled, "the targets `sampled`"),
    ];
    needs.into_iter().find(|&(is_met, _)| !is_met).map(|(_, need)| need)
}
