//! Signs of a network's health. None of them is strength.
//!
//! They come from fresh self-play with the weights frozen, from the game's own start. So they
//! depend on the checkpoint alone, and not on whom it was trained against.

use tdlab_core::game::{Input, InputRows};
use tdlab_core::random::{Purpose, Stream};
use tdlab_core::stats::Sample;
use tdlab_core::{Result, stop};
use tdlab_net::{Evaluator, Network, SavedNetwork};

use super::rank::effective_rank;
use crate::LearnerConfig;
use crate::self_play::encoded_game::EncodedGame;
use crate::self_play::{Ply, Values, watch_one_game};

/// No effective rank can be higher than this.
const POSITIONS_FOR_THE_RANK: usize = 1024;

pub struct Diagnostics {
    /// The root mean square of the change in expected points from one position to the next.
    pub td_error: f64,
    /// The share of the first activation's units that pass almost no gradient, over the positions
    /// played. This and the rank need a traced model with hidden units.
    pub saturated_units: Option<f64>,
    /// Plies a game.
    pub game_length: f64,
    /// The square root of the sum of the trained parameters' squares.
    pub weight_norm: f64,
    /// Of the last hidden layer's activations, over a sample of the positions played.
    pub effective_rank: Option<f64>,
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
    let mut positions = Reservoir::new(Stream::new(seed, Purpose::Other, 0));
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
            for inputs in ply.positions.all().iter() {
                positions.offer(inputs);
            }
            !stop::is_requested()
        };
        let dice = Stream::new(seed, Purpose::Showcase, number);
        watch_one_game(&mut *self_play, &mut network, dice, exploration, measure);
        stop::check()?;
        plies += self_play.plies();
    }
    let features = network.features(&positions.into_rows());
    let mean = |sample: &Sample| (sample.count() > 0).then(|| sample.mean());
    Ok(Diagnostics {
        td_error: mean(&squared_errors).map_or(0.0, f64::sqrt),
        saturated_units: mean(&saturation),
        game_length: plies as f64 / games as f64,
        weight_norm: checkpoint.weights.trained_norm(),
        effective_rank: features.and_then(|rows| effective_rank(&rows)),
    })
}

/// An even sample of the positions that it has been offered.
struct Reservoir {
    kept: Vec<Vec<Input>>,
    offered: usize,
    stream: Stream,
}

impl Reservoir {
    fn new(stream: Stream) -> Self {
        Self {
            kept: Vec::new(),
            offered: 0,
            stream,
        }
    }

    fn offer(&mut self, inputs: &[Input]) {
        self.offered += 1;
        if self.kept.len() < POSITIONS_FOR_THE_RANK {
            self.kept.push(inputs.into());
        } else if let Some(kept) = self.kept.get_mut(self.stream.below(self.offered)) {
            inputs.clone_into(kept);
        }
    }

    fn into_rows(self) -> InputRows {
        let mut rows = InputRows::default();
        for inputs in self.kept {
            rows.push(|row| row.extend(inputs));
        }
        rows
    }
}
