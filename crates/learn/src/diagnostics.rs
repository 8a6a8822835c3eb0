//! Signs of a network's health. None of them is strength.
//!
//! They come from fresh self-play with the weights frozen, so they depend on the checkpoint alone.

use std::iter::once;
use std::ops::ControlFlow;

use tdlab_core::random::{Purpose, Stream};
use tdlab_core::stats::Sample;
use tdlab_core::{Result, stop};
use tdlab_net::{Evaluator, Network, SavedNetwork};

use super::LearnerConfig;
use super::self_play::{Ply, Settings, Values, Watcher, play_and_learn};
use crate::encoded_game::EncodedGame;

pub struct Diagnostics {
    /// The root mean square of the change in expected points from one position to the next.
    pub td_error: f64,
    /// The share of first-layer units that pass almost no gradient, over the positions played. Only
    /// an `mlp` with a hidden layer has one.
    pub saturated_units: Option<f64>,
    /// Plies a game.
    pub game_length: f64,
}

pub fn diagnose(
    game: &dyn EncodedGame,
    checkpoint: &SavedNetwork,
    config: &LearnerConfig,
    games: u64,
    seed: u64,
) -> Result<Diagnostics> {
    let head = checkpoint.config.outputs;
    let mut network = Network::for_play(&checkpoint.weights);
    let mut self_play = game.self_play(head, config, Values::AfterEveryMove);
    let settings = Settings {
        exploration: config.exploration,
        deadline: None,
    };
    let mut squared_errors = Sample::default();
    let mut saturation = Sample::default();
    let mut plies = 0;
    for number in 0..games {
        let mut previous = None;
        let measure = |ply: &Ply, network: &mut Evaluator| {
            let results = ply.endings.iter().map(|ending| &ending.result);
            for value in ply.values.iter().chain(results) {
                let points = f64::from(head.points(value));
                if let Some(before) = previous.replace(points) {
                    squared_errors.add((points - before).powi(2));
                }
            }
            if let Some(share) = network
                .pass
                .saturated_share(network.weights, ply.positions.all())
            {
                saturation.add(share);
            }
            if stop::is_requested() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        self_play.begin(
            &mut once(Stream::new(seed, Purpose::Showcase, number)),
            settings,
        );
        let mut watcher = Watcher {
            network: network.evaluator(),
            see: measure,
        };
        play_and_learn(&mut *self_play, &mut watcher, &mut Ply::default());
        stop::check()?;
        plies += self_play.plies();
    }
    Ok(Diagnostics {
        td_error: if squared_errors.count() > 0 {
            squared_errors.mean().sqrt()
        } else {
            0.0
        },
        saturated_units: (saturation.count() > 0).then(|| saturation.mean()),
        game_length: plies as f64 / games as f64,
    })
}
