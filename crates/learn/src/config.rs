//! The `[learner]` table of an experiment. `checks.rs` says which settings go together.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tdlab_core::Options;

/// What a step reduces.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    /// Half the squared error, as in TD-Gammon.
    Squared,
    /// Cross-entropy, which keeps learning when an output is confidently wrong.
    CrossEntropy,
}

/// What a position's value is moved towards.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Targets {
    /// The values of the positions that followed it.
    Sampled,
    /// The same, averaged over every roll that could have come: far less noisy, and far slower.
    Averaged,
    /// TD-Leaf: moves are chosen by alpha-beta search, and the leaves of the best lines stand in
    /// for the positions.
    Leaf,
}

/// How a setting moves from its first value to its last.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Schedule {
    /// At an even pace.
    #[default]
    Linear,
    /// Along half a cosine: slowly at both ends.
    Cosine,
    /// Not at all: it keeps its first value, whatever last one is set.
    Constant,
}

/// What [`LearnerConfig::opponent`] names.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Opponent<'a> {
    Itself,
    Past,
    Player(&'a str),
}

impl Opponent<'_> {
    pub const ITSELF: &'static str = "self";
    pub const PAST: &'static str = "past";
}

/// How to learn. The default is TD-Gammon's classic set-up.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LearnerConfig {
    /// The name of a [`Rule`](crate::Rule): `traces`, `lambda-return`, `true-online`, `tdc`, or one
    /// that a lab has added.
    pub method: String,
    /// From 0, which learns from the next position alone, to 1, which learns from the result alone.
    pub lambda: f64,
    /// The last λ; `None` keeps `lambda` throughout.
    pub final_lambda: Option<f64>,
    /// The first step size.
    pub alpha: f64,
    /// The last step size; `None` keeps `alpha` throughout.
    pub final_alpha: Option<f64>,
    /// How the step size, λ and exploration move to their last values.
    #[serde(default)]
    pub schedule: Schedule,
    /// Checkpoints hold a running mean of the weights over about this share of the run so far; 0
    /// takes no mean.
    #[serde(default)]
    pub average: f64,
    /// Games over which the step size first rises from zero.
    pub warmup: u64,
    /// What a step reduces.
    pub loss: Loss,
    /// Games played in lock step, whose updates are summed.
    pub batch: usize,
    /// The name of an [`Optimiser`](crate::Optimiser): `sgd`, `adam`, `muon`, or one that a lab has
    /// added.
    pub optimiser: String,
    /// With any optimiser but `sgd`, each step also shrinks the weights by this times the step
    /// size.
    pub weight_decay: f64,
    /// With Adam or Muon, whether the bias of a ReLU that has stopped firing rises until it fires
    /// again.
    #[serde(default)]
    pub revive: bool,
    /// How many earlier steps are learnt from again for each new one.
    #[serde(default)]
    pub replay: usize,
    /// From how many of the latest steps they are drawn.
    #[serde(default = "usual_replay_window")]
    pub replay_window: usize,
    /// What a position's value is moved towards.
    pub targets: Targets,
    /// With [`Targets::Averaged`], how many plays of each roll the network values, as a small
    /// pruning network picks them; 0 values them all.
    #[serde(default)]
    pub shortlist: usize,
    /// How many plies the search of [`Targets::Leaf`] looks ahead, before quiescence.
    pub look_ahead: u32,
    /// γ: what a result is worth for each ply that it is further off.
    pub discount: f64,
    /// The share of moves that are made at random. Traces are cut at them.
    pub exploration: f64,
    /// The last such share; `None` keeps `exploration` throughout.
    pub final_exploration: Option<f64>,
    /// With more than 0, each move is drawn with a chance in proportion to exp(its expected points
    /// / `temperature`). Traces are cut at any but the best.
    #[serde(default)]
    pub temperature: f64,
    /// How many of each game's first moves are made at random.
    pub random_opening: u32,
    /// Who has the other side: `self`, any player's name, or `past` for the run's own earlier
    /// networks. Except in self-play, only the positions after the network's moves are learnt from.
    #[serde(default = "usual_opponent")]
    pub opponent: String,
    /// A file of positions from which games begin, one on each line.
    pub starts: Option<PathBuf>,
    /// The share of games that begin at one of those.
    #[serde(default = "usual_start_share")]
    pub start_share: f64,
    /// The rule's own settings.
    #[serde(default, skip_serializing_if = "Options::is_empty")]
    pub options: Options,
    /// The optimiser's own settings.
    #[serde(default, skip_serializing_if = "Options::is_empty")]
    pub optimiser_options: Options,
}

fn usual_replay_window() -> usize {
    250_000
}

fn usual_opponent() -> String {
    Opponent::ITSELF.into()
}

fn usual_start_share() -> f64 {
    1.0
}

impl LearnerConfig {
    #[doc(hidden)]
    pub fn opponent(&self) -> Opponent<'_> {
        match self.opponent.trim() {
            name if name.eq_ignore_ascii_case(Opponent::ITSELF) => Opponent::Itself,
            name if name.eq_ignore_ascii_case(Opponent::PAST) => Opponent::Past,
            name => Opponent::Player(name),
        }
    }
}

impl Default for LearnerConfig {
    fn default() -> Self {
        Self {
            method: "traces".into(),
            lambda: 0.7,
            final_lambda: None,
            alpha: 0.1,
            final_alpha: None,
            schedule: Schedule::Linear,
            average: 0.0,
            warmup: 0,
            loss: Loss::Squared,
            batch: 1,
            optimiser: "sgd".into(),
            weight_decay: 0.0,
            revive: false,
            replay: 0,
            replay_window: usual_replay_window(),
            targets: Targets::Sampled,
            shortlist: 0,
            look_ahead: 0,
            discount: 1.0,
            exploration: 0.0,
            final_exploration: None,
            temperature: 0.0,
            random_opening: 0,
            opponent: usual_opponent(),
            starts: None,
            start_share: usual_start_share(),
            options: Options::default(),
            optimiser_options: Options::default(),
        }
    }
}
