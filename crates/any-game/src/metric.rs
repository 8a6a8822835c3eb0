//! Measurements of a checkpoint that need no opponent.

use std::ops::RangeInclusive;

use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_core::game::{Game, InputRows};
use tdlab_net::{Checkpoint, Network};
use tdlab_play::{NetPlayer, Player, looking_ahead};

/// Which end of a metric's scale is the good one.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Better {
    /// As for a share of wins.
    Higher,
    /// As for an error.
    Lower,
}

/// How a run's checkpoints give it one score.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Scoring {
    /// Its last checkpoint's value.
    Last,
    /// The mean over all its checkpoints but the untrained one, which rewards learning early.
    Mean,
}

/// A number that is measured at every checkpoint. `Lab::metric` makes it a column of
/// `metrics.csv`, and a choice for `--metric`, for tuning and for `[until]`.
pub trait Metric<G: Game>: Send + Sync + 'static {
    /// The column's name: lower-case letters, digits, `_` and `-`.
    const NAME: &'static str;
    /// Which way is better.
    const BETTER: Better;
    /// How a run is scored by it.
    const SCORING: Scoring = Scoring::Last;
    /// What tables and axes call it.
    const TITLE: &'static str = Self::NAME;
    /// What its values are counted in, as in "by 0.02 points a game".
    const UNIT: &'static str = "";
    /// What its values can be. Intervals stay within this, and a value outside it fails the run.
    const RANGE: RangeInclusive<f64> = f64::NEG_INFINITY..=f64::INFINITY;
    /// The decimal places that reports show.
    const DECIMALS: usize = 3;

    /// Its value for one checkpoint. Any randomness must come from [`Subject::seed`].
    fn measure(&self, subject: &Subject<G>) -> Result<f64>;
}

/// The checkpoint that is being measured.
#[non_exhaustive]
pub struct Subject<'a, G> {
    /// Its game.
    pub game: &'a G,
    /// The checkpoint itself.
    pub checkpoint: &'a Checkpoint<G>,
    /// A seed of its own, for a [`Match`](tdlab_play::Match) or a [`Stream`](tdlab_core::Stream).
    pub seed: u64,
    /// `evaluation.look_ahead`.
    pub look_ahead: u32,
}

/// One of a network's tensors.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NamedTensor<'a> {
    /// The path to its field in the module, such as `layers.0.weight`.
    pub name: &'a str,
    /// For a `Linear` layer's weights, its inputs and then its outputs.
    pub dims: &'a [usize],
    /// Row after row.
    pub values: &'a [f32],
}

impl<'a, G: Game> Subject<'a, G> {
    /// All the network's tensors, in the module's order.
    pub fn tensors(&self) -> Vec<NamedTensor<'a>> {
        let weights = &self.checkpoint.saved.weights;
        let mut all = Vec::new();
        for (tensor, place) in weights.architecture.places() {
            all.push(NamedTensor {
                name: &tensor.name,
                dims: &tensor.dims,
                values: &weights.values[place],
            });
        }
        all
    }

    /// The one of those that is called `name`.
    pub fn tensor(&self, name: &str) -> Result<NamedTensor<'a>> {
        let all = self.tensors();
        let Some(&found) = all.iter().find(|tensor| tensor.name == name) else {
            let names = Vec::from_iter(all.iter().map(|tensor| tensor.name)).join(", ");
            refuse!("the network has no tensor `{name}`; it has: {names}");
        };
        Ok(found)
    }

    /// The last hidden layer's activations in each of some states that moves have led to. They are
    /// what the model's last dense layer reads.
    pub fn features(&self, states: &[G::State]) -> Result<Vec<Vec<f32>>> {
        let (game, encoder) = (self.game, &self.checkpoint.encoder);
        let mut positions = InputRows::default();
        for state in states {
            if game.turn(state).result().is_some() {
                refuse!("a game that is over has no features, since no network is shown it");
            }
            positions.push(|inputs| encoder.encode(game, state, inputs));
        }
        let mut network = Network::for_play(&self.checkpoint.saved.weights);
        let Some(features) = network.features(&positions) else {
            refuse!(
                "features need a model that the `cpu` device can trace, with hidden units that a \
                 dense layer reads"
            );
        };
        Ok(features)
    }

    /// The bare network.
    pub fn network(&self) -> NetPlayer<G> {
        NetPlayer::new(self.game, self.checkpoint)
    }

    /// The network as it plays the evaluation's matches, with their look-ahead.
    pub fn player(&self) -> Box<dyn Player<G>> {
        looking_ahead(self.game, self.network(), self.look_ahead)
    }
}
