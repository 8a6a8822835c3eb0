//! Signs of a network's health. None of them is strength.
//!
//! They come from fresh self-play with the weights frozen, so they depend on the checkpoint alone.

use tdlab_core::random::{Purpose, Stream};
use tdlab_core::stats::Sample;
use tdlab_core::{Result, stop};
use tdlab_net::{Evaluator, Network, SavedNetwork};

use crate::LearnerConfig;
use crate::self_play::encoded_game::EncodedGame;
use crate::self_play::{Ply, Values, watch_one_game};

pub struct Diagnostics {
    /// The root mean square of the change in expected points from one position to the next.
    pub td_error: f64,
    /// The share of first-layer units that pass almost no gradient, over the positions played. Only
    /// plain dense layers, with a hidden one, have it.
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

    let exploration = config.exploration;
    let mut squared_errors = Sample::default();
    let mut saturation = Sample::default();
    let mut plies = 0;
    for number in 0..games {
        let mut previous = None;
        let measure = &mut |ply: &Ply, net: &mut Evaluator| {
            let results = ply.endings.iter().map(|ending| &ending.result);
            for value in ply.values.iter().chain(results) {
                let points = f64::from(head.points(value));
                if let Some(before) = previous.replace(points) {
                    squared_errors.add((points - before).powi(2));
                }
            }
            if let Some(share) = net.pass.saturated_share(net.weights, ply.positions.all()) {
                saturation.add(share);
            }
            !stop::is_requested()
        };
        let dice = Stream::new(seed, Purpose::Showcase, number);
        watch_one_game(&mut *self_play, &mut network, dice, exploration, measure);
        stop::check()?;
        plies += self_play.plies();
    }
    let mean = |sample: &Sample| (sample.count() > 0).then(|| sample.mean());
    Ok(Diagnostics {
        td_error: mean(&squared_errors).map_or(0.0, f64::sqrt),
        saturated_units: mean(&saturation),
        game_length: plies as f64 / games as f64,
    })
}
