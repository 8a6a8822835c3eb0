//! Measurements of a checkpoint that need no opponent.

use std::ops::RangeInclusive;

use tdlab_core::Result;
use tdlab_core::game::Game;
use tdlab_net::Checkpoint;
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

impl<G: Game> Subject<'_, G> {
    /// The bare network.
    pub fn network(&self) -> NetPlayer<G> {
        NetPlayer::new(self.game, self.checkpoint)
    }

    /// The network as it plays the evaluation's matches, with their look-ahead.
    pub fn player(&self) -> Box<dyn Player<G>> {
        looking_ahead(self.game, self.network(), self.look_ahead)
    }
}
