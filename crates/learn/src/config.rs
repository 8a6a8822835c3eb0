//! The `[learner]` table of an experiment.

use serde::{Deserialize, Serialize};
use tdlab_core::Options;
use tdlab_core::error::{Invalid, within};
use tdlab_core::game::Chance;
use tdlab_core::registry::Kind;
use tdlab_net::{Activation, Architecture};

use super::{Order, RuleKind};

const MAX_BATCH: usize = 65_536;
const MAX_LOOK_AHEAD: u32 = 4;
const MAX_TRACE_GIB: usize = 8;
const MAX_REPLAY: usize = 64;
const MAX_REPLAY_WINDOW: usize = 2_000_000;
const MAX_SHORTLIST: usize = 64;

/// What a step reduces.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    /// Half the squared error, as in TD-Gammon.
    Squared,
    /// Cross-entropy, which keeps learning when an output is confidently wrong.
    CrossEntropy,
}

/// How a summed gradient becomes a step.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Optimiser {
    /// The step size times the gradient.
    Sgd,
    /// Adam (0.9, 0.998), with decoupled weight decay.
    Adam,
    /// Muon for the weights of the inner layers, and Adam for the rest.
    Muon,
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

/// How to learn. The default is TD-Gammon's classic set-up.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LearnerConfig {
    /// The name of a `Rule`: `traces`, `lambda-return`, `true-online`, `tdc`, or one that a lab has
    /// added.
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
    /// How a summed gradient becomes a step.
    pub optimiser: Optimiser,
    /// With Adam or Muon, each step also shrinks the weights by this times the step size.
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
    /// network picks them; 0 values them all.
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
    /// How many of each game's first moves are made at random.
    pub random_opening: u32,
    /// The rule's own settings.
    #[serde(default, skip_serializing_if = "Options::is_empty")]
    pub options: Options,
}

fn usual_replay_window() -> usize {
    250_000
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
            optimiser: Optimiser::Sgd,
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
            random_opening: 0,
            options: Options::default(),
        }
    }
}

impl LearnerConfig {
    #[doc(hidden)]
    pub fn rule(&self) -> Result<RuleKind, Invalid> {
        RuleKind::find("learner.method", &self.method)
    }

    #[doc(hidden)]
    pub fn check(&self, chance: Chance, architecture: &Architecture) -> Result<(), Invalid> {
        within("learner.lambda", self.lambda, 0.0..=1.0)?;
        if !(self.alpha as f32 > 0.0 && (self.alpha as f32).is_finite()) {
            return Err(Invalid::new(
                "learner.alpha",
                format!("must be finite and above 0, not {:?}", self.alpha),
            ));
        }
        if let Some(last) = self
            .final_alpha
            .filter(|&last| !(last >= 0.0 && (last as f32).is_finite()))
        {
            return Err(Invalid::new(
                "learner.final_alpha",
                format!("must be finite and at least 0, not {last:?}"),
            ));
        }
        within(
            "learner.final_lambda",
            self.final_lambda.unwrap_or(0.0),
            0.0..=1.0,
        )?;
        within(
            "learner.final_exploration",
            self.final_exploration.unwrap_or(0.0),
            0.0..=1.0,
        )?;
        within("learner.average", self.average, 0.0..=1.0)?;
        within("learner.batch", self.batch, 1..=MAX_BATCH)?;
        self.check_optimiser(architecture)?;
        self.check_replay()?;
        within("learner.shortlist", self.shortlist, 0..=MAX_SHORTLIST)?;
        if self.shortlist > 0 && self.targets != Targets::Averaged {
            return Err(Invalid::new(
                "learner.shortlist",
                "needs `learner.targets = \"averaged\"`",
            ));
        }
        if self.targets == Targets::Leaf && chance == Chance::Throughout {
            return Err(Invalid::new(
                "learner.targets",
                "cannot be `leaf` in a game with dice; try `averaged`",
            ));
        }
        within("learner.look_ahead", self.look_ahead, 0..=MAX_LOOK_AHEAD)?;
        if self.look_ahead > 0 && self.targets != Targets::Leaf {
            return Err(Invalid::new(
                "learner.look_ahead",
                "needs `learner.targets = \"leaf\"`",
            ));
        }
        within("learner.discount", self.discount, 0.0..=1.0)?;
        within("learner.exploration", self.exploration, 0.0..=1.0)?;
        self.check_room_for_traces(architecture)
    }

    fn check_optimiser(&self, architecture: &Architecture) -> Result<(), Invalid> {
        within("learner.weight_decay", self.weight_decay, 0.0..=1.0)?;
        for (key, is_set) in [
            ("learner.weight_decay", self.weight_decay > 0.0),
            ("learner.revive", self.revive),
        ] {
            if is_set && self.optimiser == Optimiser::Sgd {
                return Err(Invalid::new(
                    key,
                    "needs `learner.optimiser = \"adam\"` or `\"muon\"`",
                ));
            }
        }
        if self.revive
            && !(architecture.kind.has_kernels && architecture.shape.activation == Activation::Relu)
        {
            return Err(Invalid::new(
                "learner.revive",
                "needs the model `mlp`, with `network.activation = \"relu\"`",
            ));
        }
        if self.optimiser == Optimiser::Muon && !architecture.has_inner_weights() {
            let problem = "cannot be `muon` without a layer between the first and the last; \
                           use `adam`, or give an `mlp` two widths or more in `network.hidden`";
            return Err(Invalid::new("learner.optimiser", problem));
        }
        Ok(())
    }

    fn check_replay(&self) -> Result<(), Invalid> {
        within("learner.replay", self.replay, 0..=MAX_REPLAY)?;
        within(
            "learner.replay_window",
            self.replay_window,
            1..=MAX_REPLAY_WINDOW,
        )?;
        let rule = self.rule()?;
        if self.replay > 0 && (rule.order != Order::LastFirst || rule.uses_next_gradient) {
            let problem = "needs a rule that learns after the game and without the next position's gradient, \
                           such as `learner.method = \"lambda-return\"`";
            return Err(Invalid::new("learner.replay", problem));
        }
        if self.replay > 0 && self.batch == 1 {
            return Err(Invalid::new(
                "learner.replay",
                "needs a `learner.batch` of 2 or more",
            ));
        }
        Ok(())
    }

    /// Only traces grow with the batch: positions go to a device a bounded number at a time.
    fn trace_bytes_a_game(&self, architecture: &Architecture) -> Result<usize, Invalid> {
        let rule = self.rule()?;
        if rule.order != Order::AsPlayed {
            return Ok(0);
        }
        // Autodiff writes out the gradients at both ends of a step, where the kernels keep only
        // their factors.
        let vectors = rule.trace_vectors + if architecture.kind.has_kernels { 0 } else { 2 };
        Ok(size_of::<f32>() * architecture.parameters() * architecture.shape.outputs * vectors)
    }

    fn check_room_for_traces(&self, architecture: &Architecture) -> Result<(), Invalid> {
        let most = (MAX_TRACE_GIB << 30) / self.trace_bytes_a_game(architecture)?.max(1);
        if self.batch > most {
            let problem = format!(
                "needs over {MAX_TRACE_GIB} GiB of traces; with this network the most is {most}"
            );
            return Err(Invalid::new("learner.batch", problem));
        }
        Ok(())
    }
}
