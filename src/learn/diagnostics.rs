//! Signs of a network's health. None of them is strength.
//!
//! They come from fresh self-play with the weights frozen, so they depend on the checkpoint alone.

use super::LearnerConfig;
use super::learner::Wave;
use super::self_play::SelfPlay;
use crate::game::Game;
use crate::net::{Checkpoint, CpuEngine, Evaluator, Snapshot};
use crate::random::{Purpose, Stream};
use crate::stats::Sample;

const GAMES: u64 = 100;

pub struct Diagnostics {
    /// The root mean square of the change in expected points from one position to the next.
    pub td_error: f64,
    /// The share of first-layer units that pass almost no gradient, over the positions played.
    pub saturated_units: f64,
    /// Plies a game.
    pub game_length: f64,
}

pub fn diagnose<G: Game>(
    game: &G,
    checkpoint: &Checkpoint<G>,
    config: &LearnerConfig,
    seed: u64,
) -> Diagnostics {
    let head = checkpoint.config.outputs;
    let mut engine = CpuEngine::new(&Snapshot { weights: checkpoint.weights.clone(), adam: None });
    let (mut self_play, mut plies) = (SelfPlay::new(game, checkpoint.encoder.clone(), head, config, true), 0);
    let (mut squared_errors, mut saturation, mut outputs) =
        (Sample::default(), Sample::default(), Vec::new());
    for number in 0..GAMES {
        self_play.begin_wave([Stream::new(seed, Purpose::Showcase, number)].into_iter());
        let mut previous = None;
        while let Some(ply) = self_play.next_ply(&mut engine) {
            for value in ply.values.iter().chain(ply.endings.iter().map(|(.., result)| result)) {
                let points = f64::from(head.points(value));
                previous
                    .replace(points)
                    .into_iter()
                    .for_each(|before| squared_errors.add((points - before).powi(2)));
            }
            if !ply.games.is_empty() {
                engine.forward(ply.positions.all(), &mut outputs);
                saturation.add(engine.saturated_share());
            }
        }
        plies += self_play.plies;
    }
    Diagnostics {
        td_error: squared_errors.mean().sqrt(),
        saturated_units: saturation.mean(),
        game_length: plies as f64 / GAMES as f64,
    }
}
