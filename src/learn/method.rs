//! `learner.method`: which learning rule a run uses.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{LearnerConfig, Loss, Optimiser, Schedule, Targets};
use crate::Options;

/// Which [`Rule`](super::Rule) learns.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// The backward view: an eligibility trace for every weight, and an update at every ply.
    Traces,
    /// The forward view: after the game, each position moves towards its λ-return.
    LambdaReturn,
    /// True online TD(λ), with a dutch trace.
    TrueOnline,
    /// TD(λ) with a gradient correction.
    Tdc,
    /// One that a [`Lab`](crate::Lab) has added. [`LearnerConfig::set_rule`] says which.
    Other,
}

const BUILT_IN: [(Method, &str); 4] = [
    (Method::Traces, "traces"),
    (Method::LambdaReturn, "lambda-return"),
    (Method::TrueOnline, "true-online"),
    (Method::Tdc, "tdc"),
];

impl LearnerConfig {
    /// Chooses a rule by the name that an experiment file would give it. An unknown name is refused when training
    /// starts.
    pub fn set_rule(&mut self, name: &str) {
        (self.method, self.other_rule) = match BUILT_IN.into_iter().find(|&(_, known)| known == name) {
            Some((method, _)) => (method, String::new()),
            None => (Method::Other, name.into()),
        };
    }

    /// The rule's name in an experiment file.
    pub fn rule_name(&self) -> &str {
        let built_in = BUILT_IN.into_iter().find(|&(method, _)| method == self.method);
        built_in.map_or(&self.other_rule, |(_, name)| name)
    }
}

/// The table as a file has it, where `method` is the name of any rule. The compiler checks that no field is missing.
#[derive(Serialize, Deserialize)]
#[serde(remote = "LearnerConfig", deny_unknown_fields)]
struct Written {
    #[serde(skip, default = "not_yet_looked_up")]
    method: Method,
    #[serde(rename = "method")]
    other_rule: String,
    lambda: f64,
    final_lambda: Option<f64>,
    alpha: f64,
    final_alpha: Option<f64>,
    #[serde(default)]
    schedule: Schedule,
    #[serde(default)]
    average: f64,
    warmup: u64,
    loss: Loss,
    batch: usize,
    optimiser: Optimiser,
    weight_decay: f64,
    #[serde(default)]
    revive: bool,
    #[serde(default)]
    replay: usize,
    #[serde(default = "usual_replay_window")]
    replay_window: usize,
    targets: Targets,
    #[serde(default)]
    shortlist: usize,
    look_ahead: u32,
    discount: f64,
    exploration: f64,
    final_exploration: Option<f64>,
    random_opening: u32,
    #[serde(default, skip_serializing_if = "Options::is_empty")]
    options: Options,
}

fn usual_replay_window() -> usize {
    LearnerConfig::default().replay_window
}

fn not_yet_looked_up() -> Method {
    Method::Other
}

impl Serialize for LearnerConfig {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Written::serialize(&Self { other_rule: self.rule_name().into(), ..self.clone() }, serializer)
    }
}

impl<'de> Deserialize<'de> for LearnerConfig {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut config = Written::deserialize(deserializer)?;
        let name = std::mem::take(&mut config.other_rule);
        config.set_rule(&name);
        Ok(config)
    }
}
