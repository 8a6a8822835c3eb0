//! Signs of a network's health. None of them is strength.
//!
//! They come from fresh self-play with the weights frozen, so they depend on the checkpoint alone.

use tdlab_core::game::Game;
use tdlab_core::random::{Purpose, Stream};
use tdlab_core::stats::Sample;
use tdlab_core::{Result, stop};
use tdlab_net::{Checkpoint, Network};

use super::LearnerConfig;
use super::self_play::{Games, Ply, SelfPlay, Values};

pub struct Diagnostics {
    /// The root mean square of the change in expected points from one position to the next.
    pub td_error: f64,
    /// The share of first-layer units that pass almost no gradient, over the positions played. Only an `mlp` with a
    /// hidden layer has one.
    pub saturated_units: Option<f64>,
    /// Plies a game.
    pub game_length: f64,
}

pub fn diagnose<G: Game>(
    game: &G,
    checkpoint: &Checkpoint<G>,
    config: &LearnerConfig,
    games: u64,
    seed: u64,
) -> Result<Diagnostics> {
    let head = checkpoint.config.outputs;
    let mut network = Network::for_play(&checkpoint.weights);
    let mut self_play = SelfPlay::new(
        game,
        checkpoint.encoder.clone(),
        head,
        config,
        Values::AfterEveryMove,
    );
    let mut ply = Ply::default();
    let mut squared_errors = Sample::default();
    let mut saturation = Sample::default();
    let mut plies = 0;
    for number in 0..games {
        self_play.begin([Stream::new(seed, Purpose::Showcase, number)].into_iter());
        let mut previous = None;
        while self_play.next_ply(&mut network.evaluator(), &mut ply) {
            stop::check()?;
            for value in ply
                .values
                .iter()
                .chain(ply.endings.iter().map(|ending| &ending.result))
            {
                let points = f64::from(head.points(value));
                if let Some(before) = previous.replace(points) {
                    squared_errors.add((points - before).powi(2));
                }
            }
            if let Some(share) = network
                .pass
                .saturated_share(&network.weights, ply.positions.all())
            {
                saturation.add(share);
            }
        }
        plies += self_play.plies;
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
