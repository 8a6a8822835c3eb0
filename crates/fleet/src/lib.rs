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
use tdlab_core::game::Game;
use tdlab_games::backgammon::Backgammon;
use tdlab_learn::{LearnerConfig, Optimiser, Targets};
use tdlab_net::{Head, NetworkConfig};
pub use training::Training;

/// The one opponent that the device can play.
pub const OPPONENT: &str = "pubeval";

/// What a fleet needs that such a run lacks. A fleet can train it if there is nothing.
pub fn unmet_needs<G: Game>(network: &NetworkConfig, learner: &LearnerConfig) -> Vec<&'static str> {
    if TypeId::of::<G>() != TypeId::of::<Backgammon>() {
        return vec!["backgammon"];
    }
    let needs = [
        (network.has_usual_model(), "the model `mlp`"),
        (
            matches!(network.hidden[..], [..=layout::MAX_WIDTH]),
            "one hidden layer of up to 1,024 units",
        ),
        (
            matches!(&*network.inputs, "tesauro" | "mover"),
            "the inputs `tesauro` or `mover`",
        ),
        (
            matches!(network.outputs, Head::Win | Head::Points),
            "the outputs `win` or `points`",
        ),
        (
            matches!(&*learner.method, "traces" | "lambda-return"),
            "`traces` or `lambda-return`",
        ),
        (learner.batch == 1, "a batch of 1"),
        (learner.optimiser == Optimiser::Sgd, "the optimiser `sgd`"),
        (learner.targets == Targets::Sampled, "the targets `sampled`"),
    ];
    needs
        .into_iter()
        .filter(|&(is_met, _)| !is_met)
        .map(|(_, need)| need)
        .collect()
}
